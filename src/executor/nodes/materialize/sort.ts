/** nodeSort.c, nodeIncrementalSort.c and tuplesort.c in PostgreSQL 18. */
import { lazy } from "../../../common/lazy";
import type { Sort } from "../../../planner/plan";
import { scopeOf } from "../../../planner/plan-walk";
import { Groups } from "../../rows/groups";
import { Node, type Details } from "../node";
import { tapeBytes, tupleBytes } from "./tuple-sizes";

const SORT_TUPLE_BYTES = 24;
/** The array that every sort starts with. */
const INITIAL_BYTES = 1024 * SORT_TUPLE_BYTES;
/** DEFAULT_MIN_GROUP_SIZE */
const MIN_BATCH_ROWS = 32;
/** What each run takes in a merge, and the fewest and most that are merged at once. */
const MERGE = { bytes: 278_528, min: 6, max: 500 };

export class SortNode extends Node<Sort> {
  private readonly presortedGroups = lazy(() => {
    const { plan } = this;
    const { evaluator, rowsOf } = this.execution.contents;
    const keys = plan.keys.slice(0, plan.presortedKeys).map(({ expression }) => expression);
    return new Groups(evaluator, rowsOf(plan.input), { keys, scope: scopeOf(plan), aggregates: [], plain: false });
  });
  private sorted = 0;
  private method: Details = {};

  protected override begin(): void {
    super.begin();
    this.sorted = 0;
    if (this.plan.presortedKeys === 0) this.method = this.sort(this.children[0]!.next(Infinity), Infinity);
  }

  protected produce(wanted: number): number {
    const total = this.returned + wanted;
    if (this.plan.presortedKeys > 0 && total > this.sorted) this.sortGroups(total);
    return Math.min(total, this.sorted) - this.returned;
  }

  /** It reads to the end of a group, and one row more to see that it is the end. */
  private sortGroups(total: number): void {
    const { bound = Infinity } = this.plan;
    const groups = this.presortedGroups();
    const groupRows = groups.input.size(this.parameters) / Math.max(1, groups.size(this.parameters));
    const needed = Math.max(total, Math.min(MIN_BATCH_ROWS, bound));
    const rows = Math.ceil(Math.ceil(needed / groupRows) * groupRows) + 1 || 1;
    this.sort(this.children[0]!.next(rows - this.sorted), Math.max(groupRows, MIN_BATCH_ROWS));
  }

  private sort(rows: number, batchRows: number): Details {
    const { execution, plan } = this;
    const { backend, host, workMemBytes, participants } = execution;
    const { bound = Infinity } = plan;
    const memoryFor = (count: number): number => count * (tupleBytes(plan) + SORT_TUPLE_BYTES);
    const fits = (count: number): boolean => memoryFor(count) <= workMemBytes;
    const batch = Math.min(rows / participants, batchRows);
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
    const memoryBytes = kept * tupleBytes(plan) + Math.max(INITIAL_BYTES, kept * SORT_TUPLE_BYTES);
    if (fits(kept)) return described(isTopN ? "top-N heapsort" : "quicksort", memoryBytes, "Memory");
    // Each pass writes every row and reads it back. The last one is merged as its rows are asked for.
    const order = Math.max(MERGE.min, Math.min(MERGE.max, Math.floor(workMemBytes / MERGE.bytes)));
    const passes = Math.ceil(Math.log(memoryFor(kept) / workMemBytes) / Math.log(order));
    execution.spill(
      passes * tapeBytes(rows, plan),
      (passes - 1) * tapeBytes(rows, plan) + tapeBytes(Math.min(rows, bound), plan),
    );
    return described("external merge", tapeBytes(kept, plan), "Disk");
  }

  protected override details(): Details {
    return this.method;
  }
}
