/** The rows that each node of one plan returns. Each node's are described when they are first asked for. */
import { memoize } from "../../common/lazy";
import { operands, type Expression } from "../../expression/expression";
import { rewrite, subexpressions } from "../../expression/tree";
import type { Plan, SubPlan } from "../../planner/plan";
import {
  aliasesOf,
  isTableScan,
  outerAliasesOf,
  plansIn,
  scopeOf,
  subPlanName,
  type TableScan,
} from "../../planner/plan-walk";
import { DataReader } from "../expressions/data-reader";
import { Concatenation } from "./concatenation";
import { Evaluator, type Reader, type Test } from "../expressions/evaluator";
import { filterRows } from "./flat-map";
import type { RowSetCache } from "./row-set-cache";
import { take, type Rows } from "./rows";
import { TableRows } from "./table-rows";
import { NO_ROW } from "./tuple";
import { compareValues } from "../../types/values";
import { BOOL } from "../../types/types";
import { constant } from "../../expression/nodes";

/** What only the operators know. */
interface Definitions {
  rowsOf: (plan: Plan, planRows: PlanRows) => Rows;
  /** Reads a part that a node computes, such as an aggregate. Undefined if its value cannot be computed. */
  valueOf: (part: Expression, scope: string, planRows: PlanRows) => Reader | undefined;
}

type Builder<P extends Plan, R extends Rows> = (plan: P, planRows: PlanRows) => R;

/** A hashed subquery with more rows than this is probed for each row instead. */
const MAX_LISTED_ROWS = 4096;

export class PlanRows {
  readonly dataReader: DataReader;
  readonly evaluator: Evaluator;
  /** A node's rows. There are none where its one-time filter fails. */
  readonly rowsOf = memoize((plan: Plan): Rows => {
    const [rows, isNeeded] = [this.rowsIfRun(plan), this.oneTimeFilterOf(plan)];
    return isNeeded ? new Concatenation([rows], this.evaluator.slotOf("one-time filter"), { isNeeded }) : rows;
  });
  /** `x IN (SELECT …)` becomes a list where the subquery has few rows, so that the table tells exactly which rows pass. */
  private readonly withLists = memoize((condition: Expression): Expression =>
    rewrite(condition, (part) => {
      const { test, runs, operator, output, plan } = this.subPlanOf(part) ?? {};
      const operand = operands(part)[1];
      if (test !== "any" || runs !== "once" || operator !== undefined || !plan || operand?.kind !== "column")
        return undefined;
      const isFew = outerAliasesOf(plan).size === 0 && this.rowsOf(plan).size(NO_ROW) <= MAX_LISTED_ROWS;
      const read = isFew && output?.type.name === operand.type.name && this.evaluator.value(output, scopeOf(plan));
      if (!read) return undefined;
      const values = [...new Set(take(this.rowsOf(plan).run(NO_ROW, 0), MAX_LISTED_ROWS).map(read))].sort(
        compareValues,
      );
      return values.length > 0
        ? { kind: "in", type: BOOL, args: [operand], values, negated: false }
        : constant(BOOL, false);
    }),
  );

  /** A scan's rows, before the conditions that run a subplan for each. */
  readonly tableRowsOf = memoize((plan: TableScan) => {
    const filter = plan.filter.filter((condition) => !this.needsSubPlan(plan, condition)).map(this.withLists);
    return new TableRows(this.evaluator, { ...plan, filter });
  });
  readonly oneTimeFilterOf = memoize((plan: Plan) => {
    const { oneTimeFilter = [] } = plan;
    return oneTimeFilter.length > 0 ? this.evaluator.test(oneTimeFilter, scopeOf(plan), 1) : undefined;
  });
  private readonly subPlans = new Map<string, SubPlan>();
  private readonly built = memoize((build: Builder<never, Rows>) =>
    memoize((plan: Plan) => build(plan as never, this)),
  );

  constructor(
    readonly root: Plan,
    cache: RowSetCache,
    private readonly definitions: Definitions,
  ) {
    for (const plan of plansIn(root))
      for (const subPlan of plan.subPlans ?? []) this.subPlans.set(subPlan.name, subPlan);
    this.dataReader = new DataReader(cache);
    this.evaluator = new Evaluator(root, this.dataReader, (part, scope) => definitions.valueOf(part, scope, this));
  }

  /** A node's rows, supposing that its one-time filter holds. */
  rowsIfRun(plan: Plan): Rows {
    return this.definitions.rowsOf(plan, this);
  }

  /** Calls `build` once for each plan, so that a node and its parent share one description and its samples. */
  cached<P extends Plan, R extends Rows>(build: Builder<P, R>, plan: P): R {
    return this.built(build)(plan) as R;
  }

  /** Those of `rows` that pass some of a node's conditions. */
  filtered(rows: Rows, plan: Plan, conditions: readonly Expression[]): Rows {
    return conditions.length === 0 ? rows : filterRows(rows, this.evaluator.test(conditions, scopeOf(plan)));
  }

  /** One of a node's conditions. Where a subquery only gives it a value, the scan's own rows tell who passes. */
  testOf(plan: Plan, condition: Expression): Test {
    if (!isTableScan(plan) || this.subPlansIn(condition).length === 0 || this.needsSubPlan(plan, condition))
      return this.evaluator.test([condition], scopeOf(plan));
    const [conditionsAt, rowOf] = [
      this.tableRowsOf(plan).parameters.conditions([this.withLists(condition)]),
      this.evaluator.rowOf(plan.alias),
    ];
    return (tuple) => this.dataReader.versions(plan.table, conditionsAt(tuple)).has(rowOf(tuple)!);
  }

  /** The subplan that a call stands for, if it does. */
  subPlanOf(call: Expression): SubPlan | undefined {
    return this.subPlans.get(subPlanName(call) ?? "");
  }

  subPlansIn(expression: Expression): SubPlan[] {
    return subexpressions(expression).flatMap((part) => this.subPlanOf(part) ?? []);
  }

  /** Whether a scan's condition has a subquery whose answer depends on the scanned row. */
  needsSubPlan({ alias }: TableScan, condition: Expression): boolean {
    return subexpressions(this.withLists(condition)).some((part) => {
      const subPlan = this.subPlanOf(part);
      return subPlan && (aliasesOf(part, alias).has(alias) || outerAliasesOf(subPlan.plan).has(alias));
    });
  }
}
