/** nodeSort.c, nodeIncrementalSort.c and tuplesort.c in PostgreSQL 18. Omitted: the I/O of temporary files. */
import { align } from "../../catalog/tuple";
import type { Sort } from "../../planner/plan";
import { groupsOf } from "./aggregate";
import { Node, type Details } from "./node";

/** A minimal tuple's header, and in memory its SortTuple too. */
const TUPLE_HEADER_BYTES = 16;
const SORT_TUPLE_BYTES = 24;
/** The array that every sort starts with. */
const INITIAL_BYTES = 1024 * SORT_TUPLE_BYTES;
/** DEFAULT_MIN_GROUP_SIZE */
const MIN_BATCH_ROWS = 32;

export class SortNode extends Node<Sort> {
  private sorted = 0;
  private method: Details = {};

  protected produce(wanted: number): number {
    const total = this.totals.rows + wanted;
    if (this.plan.presortedKeys > 0) this.sortGroups(total);
    else if (this.totals.loops === 0) this.method = this.sort(this.children[0]!.next(Infinity), Infinity);
    return Math.min(total, this.sorted) - this.totals.rows;
  }

  /** It reads to the end of a group, and one row more to see that it is the end. */
  private sortGroups(total: number): void {
    if (total <= this.sorted) return;
    const { keys, presortedKeys, bound = Infinity } = this.plan;
    const source = this.source();
    const presorted = keys.slice(0, presortedKeys).map(({ expression }) => expression);
    const groupRows = source.rows.size / Math.max(1, groupsOf(this.execution, source, presorted));
    const needed = Math.max(total, Math.min(MIN_BATCH_ROWS, bound));
    const rows = Math.ceil(Math.ceil(needed / groupRows) * groupRows) + 1 || 1;
    this.sort(this.children[0]!.next(rows - this.sorted), Math.max(groupRows, MIN_BATCH_ROWS));
  }

  private sort(rows: number, batchRows: number): Details {
    const { backend, host, settings } = this.execution;
    const { bound = Infinity, widthBytes } = this.plan;
    const tupleBytes = align(TUPLE_HEADER_BYTES + widthBytes);
    const fits = (count: number): boolean => count * (tupleBytes + SORT_TUPLE_BYTES) <= settings.work_mem * 1024;
    const batch = Math.min(rows, batchRows);
    const isTopN = fits(bound) && (batch > 2 * bound || (batch > bound && !fits(batch)));
    const kept = isTopN ? bound : batch;
    // Most rows lose their one comparison with the top of a bounded heap, and are never copied in.
    const entering = isTopN ? Math.min(rows, bound * (2 + Math.log(rows / bound))) : rows;
    backend.spend(rows * host.sortRowUs + (rows + entering * Math.log2(Math.max(1, kept))) * host.sortComparisonUs);
    this.sorted += rows;

    const described = (method: string, bytes: number, type: string): Details => ({
      "Sort Method": method,
      "Sort Space Used": Math.ceil(bytes / 1024),
      "Sort Space Type": type,
    });
    const memoryBytes = kept * tupleBytes + Math.max(INITIAL_BYTES, kept * SORT_TUPLE_BYTES);
    if (fits(kept)) return described(isTopN ? "top-N heapsort" : "quicksort", memoryBytes, "Memory");
    const text = "The sort outgrows work_mem. The I/O of its temporary files is not counted, so the time is too low.";
    this.execution.assume({ text, source: "not modelled" });
    return described("external merge", kept * tupleBytes, "Disk");
  }

  protected override details(): Details {
    return this.method;
  }
}
