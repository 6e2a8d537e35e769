/** nodeAgg.c, nodeGroup.c and nodeUnique.c in PostgreSQL 18. Omitted: hash tables that spill. */
import { countGroups } from "../../catalog/grouping";
import { lazy } from "../../catalog/lazy";
import { operands, type Expression } from "../../expression/expression";
import type { Aggregate } from "../../planner/plan";
import type { Execution } from "../execution";
import { filterUs } from "./filter";
import { Node, type Source } from "./node";

/** The planner's default for an inequality, which is what most HAVING conditions are. */
const HAVING_SHARE = 1 / 3;
/** About what hash_agg_entry_size adds to a group's key. */
const HASH_ENTRY_BYTES = 64;

export function groupsOf(execution: Execution, { table, rows }: Source, keys: readonly Expression[]): number {
  if (rows.size === 0 || keys.length === 0) return Math.min(1, rows.size);
  const { groups, assumptions } = countGroups(table, rows, keys);
  for (const assumption of assumptions) execution.assume(assumption);
  return groups;
}

export class AggregateNode extends Node<Aggregate> {
  private readonly groups = lazy(() => {
    const { strategy, groupKeys } = this.plan;
    return strategy === "Plain" ? 1 : groupsOf(this.execution, this.source(), groupKeys);
  });
  private consumed = 0;
  private exhausted = false;

  protected produce(wanted: number): number {
    const total = this.totals.rows + wanted;
    const share = this.havingShare();
    const needed = this.inputFor(total / share) - this.consumed;
    if (!this.exhausted && needed > 0) {
      const rows = this.children[0]!.next(needed);
      this.execution.backend.spend(rows * this.rowUs());
      this.consumed += rows;
      this.exhausted = rows < needed;
    }
    const groups = this.plan.strategy === "Plain" ? 1 : Math.min(this.groups(), this.consumed);
    this.noteSpill(groups);
    return Math.min(total, Math.ceil(groups * share)) - this.totals.rows;
  }

  /** Sorted input is needed up to the first row of the next group. With nothing to aggregate, that row is the result. */
  private inputFor(groups: number): number {
    if (this.plan.strategy !== "Sorted" || groups > this.groups()) return Infinity;
    const finished = this.plan.type === "Aggregate" ? groups : groups - 1;
    return Math.round((finished * this.source().rows.size) / this.groups()) + 1;
  }

  private rowUs(): number {
    const { host } = this.execution;
    const { strategy, groupKeys, aggregates } = this.plan;
    const groupingUs = strategy === "Hashed" ? host.hashRowUs : groupKeys.length * host.operatorUs;
    const argumentsUs = filterUs(this.execution, this.source().table, [...groupKeys, ...aggregates.flatMap(operands)]);
    return groupingUs + argumentsUs + aggregates.length * host.aggregateRowUs;
  }

  private havingShare(): number {
    if (this.plan.having.length === 0) return 1;
    this.execution.assume({
      text: "Each HAVING condition is taken to keep a third of the groups.",
      source: "not modelled",
    });
    return HAVING_SHARE ** this.plan.having.length;
  }

  private noteSpill(groups: number): void {
    const { work_mem, hash_mem_multiplier } = this.execution.settings;
    const bytes = groups * (this.plan.widthBytes + HASH_ENTRY_BYTES);
    if (this.plan.strategy !== "Hashed" || bytes <= work_mem * hash_mem_multiplier * 1024) return;
    const text =
      "The hash table outgrows work_mem. The I/O of its temporary files is not counted, so the time is too low.";
    this.execution.assume({ text, source: "not modelled" });
  }
}
