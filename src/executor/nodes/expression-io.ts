/**
 * Evaluates those of a node's expressions that need I/O: subplans, and values that are stored out of line. PostgreSQL
 * does that in ExecQual() and ExecProject(). Here a wrapper does it row by row, so that the node under it can go on
 * passing counts of rows. EXPLAIN shows the two as one node. The wrapper also tests the one-time filter.
 */
import type { Expression } from "../../expression/expression";
import type { Plan } from "../../planner/plan";
import type { Execution } from "../execution";
import type { Test } from "../expressions/evaluator";
import { filterRows, type FlatMapRows } from "../rows/flat-map";
import type { Tuple } from "../rows/tuple";
import type { Instrumentation, Node } from "./node";
import { PerRowNode } from "./per-row-node";
import type { SubPlanState } from "./subplan";
import type { IoStep } from "../expressions/io-steps";

interface IoExpressions {
  /** The plan of the wrapped node, without `conditions`. */
  inputPlan: Plan;
  /** Before the first row. */
  atStart?: readonly IoStep[];
  /** Tested in turn, each after its steps. */
  conditions?: readonly { condition: Expression; steps: readonly IoStep[] }[];
  /** For each row that passes. */
  steps: readonly IoStep[];
  /** The subplans that EXPLAIN shows under this node. */
  subPlans?: readonly SubPlanState[];
}

export class ExpressionIoNode extends PerRowNode<Plan> {
  protected readonly rows: FlatMapRows;
  private readonly tests: { passes: Test; steps: readonly IoStep[] }[];
  private readonly tally = { removed: 0 };
  private isSkipped = false;
  private ready = 0;

  constructor(
    execution: Execution,
    plan: Plan,
    input: Node,
    private readonly expressions: IoExpressions,
  ) {
    super(execution, plan, [input, ...(expressions.subPlans ?? []).map(({ node }) => node)]);
    const { planRows } = execution;
    this.projectionUs = 0;
    this.tests = (expressions.conditions ?? []).map(({ condition, steps }) => ({
      passes: planRows.testOf(plan, condition),
      steps,
    }));
    this.rows = filterRows(planRows.rowsIfRun(expressions.inputPlan), (tuple) =>
      this.tests.every(({ passes }) => passes(tuple)),
    );
  }

  protected override begin(): void {
    super.begin();
    for (const step of this.expressions.atStart ?? []) step(this.parameters);
    this.isSkipped = this.execution.planRows.oneTimeFilterOf(this.plan)?.(this.parameters) === false;
  }

  protected override produce(wanted: number): number {
    if (this.isSkipped) return 0;
    return this.tests.length + this.expressions.steps.length > 0
      ? super.produce(wanted)
      : this.children[0]!.next(wanted);
  }

  protected visit(tuple: Tuple): void {
    const perform = (steps: readonly IoStep[]): void => steps.forEach((step) => step(tuple));
    const isKept = this.tests.every(({ passes, steps }) => {
      perform(steps);
      return passes(tuple);
    });
    if (isKept) perform(this.expressions.steps);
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
    const [{ details, prefetching, guessed, children }, ...subPlans] = own.children as [
      Instrumentation,
      ...Instrumentation[],
    ];
    const removed = this.tests.length > 0 && {
      "Rows Removed by Filter": Number(details["Rows Removed by Filter"] ?? 0) + this.tally.removed,
    };
    return { ...own, details: { ...details, ...removed }, prefetching, guessed, children: [...children, ...subPlans] };
  }
}

/** The same for expressions on a node's input, such as an aggregate's arguments. The node above is charged for them. */
export class InputIoNode extends ExpressionIoNode {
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
