/** The rows of each node of one plan, and the values of its subplans. */
import { lazy, memoize } from "../../common/lazy";
import { operands, type Expression } from "../../expression/expression";
import { subexpressions } from "../../expression/tree";
import type { Aggregate, Append, Join, Plan, Result, SubPlan } from "../../planner/plan";
import {
  aliasesIn,
  aliasesOf,
  isPerWorker,
  isTableScan,
  outerAliasesOf,
  ownExpressionsOf,
  plansIn,
  scopeOf,
  subPlanName,
  type TableScan,
} from "../../planner/plan-walk";
import { AppendRows, Concatenation } from "./concatenation";
import { Beliefs } from "../expressions/data-reader";
import { Evaluator, type Reader } from "./evaluator";
import { Expansion, keeping } from "./expansion";
import { aggregator, Groups } from "./groups";
import { joinRows, outerDrivenRows } from "../nodes/join/join-rows";
import { matcher } from "./matcher";
import { isRank, Numbered, Slice, Sorted } from "./order";
import { take, type Rows } from "./rows";
import { ListRows } from "./list";
import { RowSetCache } from "./row-set-cache";
import { TableRows } from "./scan";
import { NO_ROW, weighing, withSlot } from "./tuple";

const PROBED_MATCHES = 128;

export class Contents {
  readonly beliefs: Beliefs;
  readonly evaluator: Evaluator;
  readonly rowsOf = memoize((plan: Plan): Rows => this.gated(this.ungated(plan), plan));
  /** A node's rows, supposing that its one-time filter holds. */
  readonly ungated = memoize((plan: Plan): Rows => this.build(plan));
  /** A scan's rows, before the conditions that run a subplan for each. */
  readonly tableRowsOf = memoize((plan: TableScan) => {
    const filter = plan.filter.filter((condition) => !this.needsSubPlan(plan, condition));
    return new TableRows(this.evaluator, { ...plan, filter });
  });
  readonly appendRowsOf = memoize((plan: Append) => new AppendRows(this.evaluator, plan, this.rowsOf));
  /** A nested loop is always driven by its outer side. */
  readonly loopRowsOf = memoize((plan: Join) => outerDrivenRows(this.evaluator, plan, this.rowsOf));
  /** An aggregate's groups, before HAVING. */
  readonly groupsOf = memoize((plan: Aggregate) => {
    const { groupKeys: keys, strategy, input } = plan;
    const grouping = { keys, scope: scopeOf(plan), aggregates: plan.aggregates, plain: strategy === "Plain" };
    return new Groups(this.evaluator, this.rowsOf(input), grouping);
  });
  readonly gateOf = memoize((plan: Plan) => {
    const { oneTimeFilter = [] } = plan;
    return oneTimeFilter.length > 0 ? this.evaluator.test(oneTimeFilter, scopeOf(plan), 1) : undefined;
  });
  private readonly subPlans = new Map<string, SubPlan>();

  constructor(
    private readonly root: Plan,
    cache = new RowSetCache(),
  ) {
    this.beliefs = new Beliefs(cache);
    for (const plan of plansIn(root))
      for (const subPlan of plan.subPlans ?? []) this.subPlans.set(subPlan.name, subPlan);
    this.evaluator = new Evaluator(root, this.beliefs, (part, scope) => this.computed(part, scope));
  }

  /** The subplans that an expression calls. */
  subPlansIn(expression: Expression): SubPlan[] {
    return subexpressions(expression).flatMap((part) => this.subPlans.get(subPlanName(part) ?? "") ?? []);
  }

  /** Whether a scan's condition has a subquery whose answer depends on the scanned row. */
  needsSubPlan({ alias }: TableScan, condition: Expression): boolean {
    return subexpressions(condition).some((part) => {
      const subPlan = this.subPlans.get(subPlanName(part) ?? "");
      return subPlan && (aliasesOf(part, alias).has(alias) || outerAliasesOf(subPlan.plan).has(alias));
    });
  }

  private build(plan: Plan): Rows {
    const { evaluator, rowsOf } = this;
    switch (plan.type) {
      case "Seq Scan":
      case "Index Scan":
      case "Index Only Scan":
      case "Tid Scan":
      case "Bitmap Heap Scan":
        return this.filtered(
          this.tableRowsOf(plan),
          plan,
          plan.filter.filter((each) => this.needsSubPlan(plan, each)),
        );
      case "Values Scan":
      case "Function Scan":
        return this.filtered(new ListRows(evaluator.slotOf(plan.alias), plan.listRows), plan, plan.filter);
      case "Subquery Scan":
      case "CTE Scan":
        return this.filtered(rowsOf(plan.input), plan, plan.filter);
      case "Nested Loop":
        return this.loopRowsOf(plan);
      case "Hash Join":
      case "Merge Join":
        return joinRows(evaluator, plan, rowsOf);
      case "Append":
      case "Merge Append":
        return this.appendRowsOf(plan);
      case "Sort":
      case "Incremental Sort":
        return new Sorted(rowsOf(plan.input), evaluator.order(plan.keys, scopeOf(plan)));
      case "Limit":
        return new Slice(rowsOf(plan.input), plan.offset, plan.count);
      case "Aggregate":
      case "Group":
      case "Unique":
        // The partial groups of parallel workers are the executor's concern.
        if (isPerWorker(plan)) return rowsOf(plan.input);
        return this.filtered(this.groupsOf(plan), plan, plan.having);
      case "WindowAgg":
        return new Numbered(evaluator, rowsOf(plan.input), plan);
      case "Result":
        if (plan.initPlans.length > 0) return this.extremes(plan);
        return new ListRows(evaluator.slotOf("no table"), plan.empty ? 0 : 1);
      default:
        return rowsOf(plan.input);
    }
  }

  private filtered(rows: Rows, plan: Plan, conditions: readonly Expression[]): Rows {
    if (conditions.length === 0) return rows;
    return new Expansion(rows, keeping(this.evaluator.test(conditions, scopeOf(plan))));
  }

  /** Unless a one-time filter holds, there are none. */
  private gated(rows: Rows, plan: Plan): Rows {
    const isNeeded = this.gateOf(plan);
    return isNeeded ? new Concatenation([rows], this.evaluator.slotOf("one-time filter"), { isNeeded }) : rows;
  }

  /** min and max are those of the few rows that their plans find, whichever of those plans found each. */
  private extremes(plan: Result): Rows {
    const { evaluator } = this;
    const own = aliasesIn(plan);
    const slots = plansIn(plan).flatMap((scan) => (isTableScan(scan) ? [evaluator.slotOf(scan.alias)] : []));
    const firsts = new Concatenation(plan.initPlans.map(this.rowsOf), evaluator.slotOf("min and max"));
    const members = new Expansion(firsts, (tuple) => {
      const row = slots.map((slot) => tuple.slots[slot]).find((each) => each !== undefined);
      return [
        plan.initPlans.length < slots.length ? tuple : slots.reduce((all, slot) => withSlot(all, slot, row, 1), tuple),
      ];
    });
    const scope = scopeOf(plan);
    const aggregates = plansIn(this.root)
      .flatMap(ownExpressionsOf)
      .flatMap(subexpressions)
      .filter((part) => part.kind === "aggregate" && [...aliasesOf(part, scope)].some((alias) => own.has(alias)));
    return new Groups(evaluator, members, { keys: [], scope, aggregates, plain: true });
  }

  private computed(part: Expression, scope: string): Reader | undefined {
    const subPlan = this.subPlans.get(subPlanName(part) ?? "");
    if (subPlan) return this.subPlanValue(subPlan, operands(part)[1], scope);
    if (!isRank(part) && !aggregator(this.evaluator, part, scope)) return undefined;
    const slot = this.evaluator.slotOf(part);
    return ({ slots }) => slots[slot] ?? null;
  }

  private subPlanValue(subPlan: SubPlan, operand: Expression | undefined, scope: string): Reader | undefined {
    const { evaluator } = this;
    const { plan, test, output } = subPlan;
    const [rows, independent] = [this.rowsOf(plan), outerAliasesOf(plan).size === 0];
    if (test === "any" && output && operand && subPlan.operator === undefined) {
      const probes = { scope, keys: fieldsOf(operand) };
      const matches = matcher(evaluator, { rows, scope: scopeOf(plan), keys: fieldsOf(output), independent }, probes);
      return (tuple) => matches(tuple, PROBED_MATCHES).length > 0;
    }
    const read = test === "exists" ? () => true : test === "scalar" && output && evaluator.value(output, scopeOf(plan));
    if (!read) return undefined;
    const valueFor: Reader = (outer) => {
      const [first] = take(rows.run(weighing(outer, 1), 0), 1);
      return first ? read(first) : test === "exists" ? false : null;
    };
    return independent ? lazy(() => valueFor(NO_ROW)) : valueFor;
  }
}

function fieldsOf(expression: Expression): readonly Expression[] {
  return expression.kind === "call" && expression.name === "row" ? expression.args : [expression];
}
