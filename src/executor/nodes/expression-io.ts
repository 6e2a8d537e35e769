/**
 * The part of a node's expressions that needs I/O: subplans, and values that are stored out of line. It stands over the
 * node, from which the conditions of that kind have been taken, and the two report as one.
 */
import type { ColumnReference, Expression } from "../../expression/expression";
import type { Plan } from "../../planner/plan";
import { scopeOf } from "../../planner/plan-walk";
import type { Execution } from "../execution";
import type { Test } from "../rows/evaluator";
import { Expansion, keeping } from "../rows/expansion";
import type { Tuple } from "../rows/tuple";
import { detoasters, valuesNeededBy } from "./detoast";
import type { Instrumentation, Node } from "./node";
import { RowLoop } from "./per-row-node";
import type { SubPlanState } from "./subplan";

export type Chore = (tuple: Tuple) => void;

export interface Work {
  /** The node as it runs without `conditions`. */
  bare: Plan;
  atStart?: readonly SubPlanState[];
  /** Tested in turn, each after its chores. */
  conditions?: readonly { condition: Expression; chores: readonly Chore[] }[];
  /** For each row that passes. */
  chores: readonly Chore[];
  /** Those that report under this node. */
  subPlans?: readonly SubPlanState[];
}

/** What evaluating some expressions on a row takes. */
export function choresOf(
  execution: Execution,
  expressions: readonly Expression[],
  scope: string,
  subPlans: readonly SubPlanState[],
): Chore[] {
  const called = new Set(expressions.flatMap((expression) => execution.contents.subPlansIn(expression)));
  const repeated = subPlans.filter(({ subPlan }) => subPlan.runs === "each" && called.has(subPlan));
  const columns: ColumnReference[] = expressions.flatMap(valuesNeededBy);
  return [
    ...repeated.map(
      (state): Chore =>
        (tuple) =>
          state.evaluate(tuple),
    ),
    ...detoasters(execution, columns, scope),
  ];
}

export class EvaluationNode extends RowLoop<Plan> {
  protected readonly rows: Expansion;
  private readonly tests: { passes: Test; chores: readonly Chore[] }[];
  private readonly tally = { removed: 0 };
  private isShut = false;
  private ready = 0;

  constructor(
    execution: Execution,
    plan: Plan,
    input: Node,
    private readonly work: Work,
  ) {
    super(execution, plan, [input, ...(work.subPlans ?? []).map(({ node }) => node)]);
    const { contents } = execution;
    this.projectionUs = 0;
    this.tests = (work.conditions ?? []).map(({ condition, chores }) => ({
      passes: contents.evaluator.test([condition], scopeOf(plan)),
      chores,
    }));
    this.rows = new Expansion(
      contents.ungated(work.bare),
      keeping((tuple) => this.tests.every(({ passes }) => passes(tuple))),
    );
  }

  protected override begin(): void {
    super.begin();
    for (const state of this.work.atStart ?? []) state.evaluate(this.parameters);
    this.isShut = this.execution.contents.gateOf(this.plan)?.(this.parameters) === false;
  }

  protected override produce(wanted: number): number {
    if (this.isShut) return 0;
    return this.tests.length + this.work.chores.length > 0 ? super.produce(wanted) : this.children[0]!.next(wanted);
  }

  protected visit(tuple: Tuple): void {
    const perform = (chores: readonly Chore[]): void => chores.forEach((chore) => chore(tuple));
    const isKept = this.tests.every(({ passes, chores }) => {
      perform(chores);
      return passes(tuple);
    });
    if (isKept) perform(this.work.chores);
    else this.tally.removed += 1;
    this.ready = Number(isKept);
  }

  protected resume(): number {
    const { ready } = this;
    this.ready = 0;
    return ready;
  }

  protected override sums(): object[] {
    return [this.tally];
  }

  override instrumentation(): Instrumentation {
    const own = super.instrumentation();
    const [{ details, prefetching, children }, ...subPlans] = own.children as [Instrumentation, ...Instrumentation[]];
    const removed = this.tests.length > 0 && {
      "Rows Removed by Filter": Number(details["Rows Removed by Filter"] ?? 0) + this.tally.removed,
    };
    return { ...own, details: { ...details, ...removed }, prefetching, children: [...children, ...subPlans] };
  }
}

/** The same for an aggregate's arguments. It stands under the aggregate, which is charged for it. */
export class ArgumentsNode extends EvaluationNode {
  override tallies(): object[] {
    return this.children[0]!.tallies();
  }

  override instrumentation(): Instrumentation {
    return this.children[0]!.instrumentation();
  }

  override end(): void {
    this.children[0]!.end();
  }
}
