/**
 * Grouping and aggregates, like ExecAgg() in nodeAgg.c. Group (nodeGroup.c) and Unique (nodeUnique.c) are its sorted
 * strategy with no aggregates. Omitted: spilled batches that spill again.
 */
import { lazy } from "../../../common/lazy";
import { operands, type Expression } from "../../../expression/expression";
import type { Aggregate } from "../../../planner/plan";
import { isPerWorker, scopeOf } from "../../../planner/plan-walk";
import type { PlanRows } from "../../rows/plan-rows";
import { Groups } from "../../rows/groups";
import { inputUs, isVarlena, uncachedShare, varlenasUs } from "../../expressions/cpu-time";
import { Node, type Details } from "../node";
import { sortComparisonUs } from "./sort";
import { spilledBytes } from "./tuple-sizes";
import type { Operator } from "../operator";
import { Rows } from "../../rows/rows";
import { Concatenation } from "../../rows/concatenation";

/** About what hash_agg_entry_size adds to a group's key, and for each aggregate. */
const HASH_ENTRY_BYTES = 48;
const TRANSITION_BYTES = 16;

export const aggregate: Operator<Aggregate> = {
  rows(plan, planRows) {
    // The Finalize node groups the original rows. Only AggregateNode counts the partial groups.
    if (isPerWorker(plan)) return planRows.rowsOf(plan.input);
    return planRows.filtered(planRows.cached(groupsOf, plan), plan, plan.having);
  },
  init: (plan, { execution, inputs }) => new AggregateNode(execution, plan, inputs(plan.input)),
  inputExpressions: (plan) => (plan.partialMode === "Finalize" ? [] : plan.aggregates),
};

/** The groups before HAVING. Omitted: the NULLs that a grouping set has for the keys that it leaves out. */
function groupsOf(plan: Aggregate, { evaluator, rowsOf }: PlanRows): Rows {
  const { groupKeys, groupingSets, aggregates, strategy, input } = plan;
  const groupsBy = (keys: Expression[], plain: boolean): Rows =>
    new Groups(evaluator, rowsOf(input), { keys, scope: scopeOf(plan), aggregates, plain });
  if (!groupingSets) return groupsBy(groupKeys, strategy === "Plain");
  return new Concatenation(
    groupingSets.map((keys) => groupsBy(keys, keys.length === 0)),
    evaluator.slotOf("grouping set"),
  );
}

function isHashed({ strategy }: Aggregate): boolean {
  return strategy === "Hashed" || strategy === "Mixed";
}

class AggregateNode extends Node<Aggregate> {
  private readonly rowUs = this.findRowUs();
  private readonly tally = { removed: 0 };
  private diskBytes = 0;
  private consumed = 0;
  /** The groups, and those of them that pass HAVING. */
  private counts!: () => { groups: number; kept: number };

  protected override begin(): void {
    super.begin();
    this.consumed = 0;
    this.counts = lazy(() => this.count());
  }

  protected produce(wanted: number): number {
    const total = this.returned + wanted;
    const isFirst = this.consumed === 0;
    const rows = this.children[0]!.next(this.inputFor(total) - this.consumed);
    this.execution.backend.spend(rows * this.rowUs);
    this.consumed += rows;
    const { groups, kept } = this.counts();
    if (isFirst && isHashed(this.plan)) this.fillHashTable(groups);
    this.sortArguments(rows, groups);
    const seen = this.plan.strategy === "Plain" || this.plan.groupingSets ? groups : Math.min(groups, this.consumed);
    const returned = Math.min(total, kept, seen) - this.returned;
    const removed = kept > 0 ? (returned * (groups - kept)) / kept : seen;
    this.tally.removed += removed;
    this.execution.backend.spend((returned + removed) * this.execution.host.groupUs);
    return returned;
  }

  private count(): { groups: number; kept: number } {
    const { execution, plan, parameters } = this;
    const { planRows, participants } = execution;
    const groups = plan.strategy === "Plain" ? 1 : planRows.cached(groupsOf, plan).size(parameters);
    if (!isPerWorker(plan))
      return { groups, kept: plan.having.length > 0 ? planRows.rowsOf(plan).size(parameters) : groups };
    // Each process makes a group of its own if it meets any of the group's rows.
    const groupRows = plan.strategy === "Plain" ? Infinity : planRows.rowsOf(plan.input).size(parameters) / groups;
    const partial = Math.round(groups * participants * (1 - (1 - 1 / participants) ** groupRows)) || 0;
    return { groups: partial, kept: partial };
  }

  /**
   * How many input rows it takes to return `total` groups. An aggregate must see the first row of the next group,
   * whereas Group and Unique return a group at its own first row.
   */
  private inputFor(total: number): number {
    const { plan } = this;
    if (plan.strategy !== "Sorted" || total === Infinity || total > this.counts().kept) return Infinity;
    const { groups, kept } = this.counts();
    const finished = (total * groups) / kept - (plan.type === "Aggregate" ? 0 : 1);
    return Math.round((finished * this.execution.planRows.rowsOf(plan.input).size(this.parameters)) / groups) + 1;
  }

  private findRowUs(): number {
    const { host } = this.execution;
    const { groupKeys, groupingSets, aggregates, input } = this.plan;
    const groupingUs = isHashed(this.plan) ? host.hashRowUs : groupKeys.length * host.operatorUs;
    const argumentsUs = inputUs(this.execution, input, [...groupKeys, ...aggregates.flatMap(operands)]);
    const varlenaStates = aggregates.filter((call) => isVarlena(call) && operands(call).some(isVarlena)).length;
    const transitionsUs = aggregates.length * host.aggregateRowUs + varlenaStates * host.varlenaUs;
    return argumentsUs + (groupingSets?.length ?? 1) * (groupingUs + varlenasUs(host, groupKeys) + transitionsUs);
  }

  /** An aggregate with DISTINCT or ORDER BY sorts each group's arguments, unless its input comes in that order. */
  private sortArguments(rows: number, groups: number): void {
    const { execution, plan } = this;
    if (plan.input.type === "Sort" || plan.input.type === "Index Only Scan") return;
    const { backend, host } = execution;
    const comparisons = Math.log2(Math.max(1, rows / (groups || 1)));
    for (const call of plan.aggregates)
      if (call.kind === "aggregate" && (call.distinct || call.order?.length))
        backend.spend(rows * comparisons * sortComparisonUs(host, call.args));
  }

  /** Once the table is full, the rows of new groups go to disk, and are aggregated afterwards. */
  private fillHashTable(groups: number): void {
    const { execution, plan, consumed } = this;
    const entryBytes = plan.input.widthBytes + HASH_ENTRY_BYTES + plan.aggregates.length * TRANSITION_BYTES;
    const share = Math.max(0, 1 - (execution.hashMemBytes * execution.participants) / (groups * entryBytes));
    this.diskBytes = spilledBytes(share * consumed, plan.input);
    execution.spill(this.diskBytes, this.diskBytes);
    const { backend, host } = execution;
    const missesUs = consumed * uncachedShare(host, (1 - share) * groups * entryBytes) * host.hashProbeUs;
    backend.spend(missesUs + share * consumed * this.rowUs);
  }

  protected override sums(): object[] {
    return [this.tally];
  }

  protected override details(): Details {
    return {
      ...(this.plan.having.length > 0 && { "Rows Removed by Filter": this.tally.removed }),
      ...(isHashed(this.plan) && { "Disk Usage": Math.ceil(this.diskBytes / 1024) }),
    };
  }
}
