/** nodeIndexscan.c and nodeIndexonlyscan.c. heap-fetch.ts turns the leaves that are found here into heap rows. */
import type { IndexScan } from "../../planner/plan";
import { resolveServer } from "../../settings/settings";
import { run } from "../extrapolation";
import { LeafCursor } from "../nbtree/leaf-cursor";
import { OrientedBtree, type Range } from "../nbtree/oriented";
import type { Prefetching } from "../prefetching";
import type { BoundScan } from "../rows/parameters";
import { filterUs } from "./filter";
import type { Batch } from "./heap-fetch";
import { beginIndexFetch } from "./index-fetch";
import { Node, type Details } from "./node";
import { residencyAfter } from "./revisits";

export class IndexScanNode extends Node<IndexScan> {
  private readonly tree = new OrientedBtree(this.plan.index, this.plan.backward);
  private readonly heapFetch = beginIndexFetch(this.execution, this.plan, {
    next: () => this.readLeaf(),
    prefetch: (distance) => this.cursor.prefetch(distance),
  });
  private readonly filterUs = filterUs(this.execution, this.plan.table, this.plan.filter);
  private readonly tally = { searches: 0, removed: 0, dead: 0 };
  private bound!: BoundScan;
  private cursor!: LeafCursor;

  protected override begin(): void {
    const { execution, plan } = this;
    this.bound = execution.contents.tableRowsOf(plan).boundTo(this.parameters);
    this.cursor = new LeafCursor(
      execution,
      this.tree,
      this.bound.scanKeys,
      this.tally,
      plan.type === "Index Only Scan",
    );
    if (this.totals.loops > 1) this.heapFetch.rescan();
    // Matching the conditions notes what has to be assumed of them.
    else this.bound.entries();
  }

  protected produce(wanted: number): number {
    const { heapFetch } = this;
    let found = wanted === 1 ? this.fetchRows(1) : 0;
    if (found === wanted) return found;
    const whole = run(this.execution, {
      progress: () => heapFetch.progress,
      tallies: () => this.sums(),
      step: (sampling) => {
        if (!heapFetch.hasRow && !heapFetch.nextBatch()) return false;
        found += this.fetchRows(sampling ? Infinity : wanted - found);
        return sampling || found < wanted;
      },
      stop: () => this.progressAfter(this.returned + wanted, this.returned + found),
      jump: (progress, length) => this.jump(progress, length),
    });
    return whole ? found : Math.max(0, Math.min(wanted, this.bound.rows().size - this.returned));
  }

  private readLeaf(): Batch | undefined {
    const { cursor } = this;
    const parts = cursor.next();
    if (!parts) return undefined;
    const rows = parts.length === 1 ? this.rowsIn(parts[0]!) : parts.flatMap((part) => this.rowsIn(part));
    this.execution.backend.spend(rows.length * this.execution.host.indexEntryUs);
    this.execution.effort.items += rows.length;
    const matching = cursor.keyRanges.exact ? rows : rows.filter(this.bound.entries().has);
    return { rows: matching, progress: cursor.progress };
  }

  private rowsIn(part: Range): number[] {
    const rows = this.tree.rowsIn(part);
    if (!this.plan.backward) return rows;
    const keepsLists = resolveServer(this.execution.settings).postingListsAscendBackward;
    return keepsLists ? this.tree.btree.postingLists(rows).reverse().flat() : rows.reverse();
  }

  /** Works through the batch, and returns how many rows passed. */
  private fetchRows(wanted: number): number {
    const { heapFetch, tally } = this;
    const { backend, host } = this.execution;
    const passes = this.bound.passing().has;
    let found = 0;
    while (found < wanted && heapFetch.hasRow) {
      const row = heapFetch.nextRow();
      backend.spend(host.indexRowUs + this.filterUs);
      if (passes(row)) found += 1;
      else if (this.plan.table.dead?.has(row)) tally.dead += 1;
      else tally.removed += 1;
    }
    return found;
  }

  /** Where the scan has found `total` rows: at its rate so far, unless a sample of them shows otherwise. */
  private progressAfter(total: number, found: number): number {
    const { cursor, tree } = this;
    const rows = this.bound.rows();
    if (total > rows.size) return cursor.length;
    const sample = rows.sample.toSorted((a, b) => tree.compareRows(a, b));
    const progressOf = (at: number): number =>
      at < 0 ? 0 : at >= sample.length ? cursor.length : cursor.progressAt(tree.positionOf(sample[at]!));
    const expected = (total / rows.size) * sample.length;
    const margin = sample.length === rows.size ? 0 : 1 + 2 * Math.sqrt(expected);
    const [earliest, latest] = [Math.floor(expected - 1 - margin), Math.ceil(expected - 1 + margin)].map(progressOf);
    const atThisRate = (this.heapFetch.progress * total) / found;
    return atThisRate >= earliest! && atThisRate <= latest! ? atThisRate : progressOf(Math.floor(expected - 1));
  }

  private jump(progress: number, windowLength: number): void {
    const { cursor, execution, tree } = this;
    const { table } = this.plan;
    cursor.jump(progress);
    const rowAt = (at: number): number | undefined => tree.rowFrom(cursor.positionAt(at));
    const past = { heap: table.heap, tree, entries: this.bound.entries(), rowAt, progress, windowLength };
    this.heapFetch.jump(
      cursor.progress,
      execution.backend.open("heap", table.heap.blocks, residencyAfter(execution, execution.heapFile(table), past)),
    );
  }

  protected override sums(): object[] {
    return [this.tally, this.heapFetch.tally, this.heapFetch.stats.tally];
  }

  override end(): void {
    this.heapFetch.end();
  }

  protected override prefetching(): Prefetching | undefined {
    return this.heapFetch.prefetching();
  }

  protected override details(): Details {
    const { type, scanKeys, filter } = this.plan;
    return {
      ...(scanKeys.length > 0 && { "Rows Removed by Index Recheck": 0 }),
      ...(filter.length > 0 && { "Rows Removed by Filter": this.tally.removed }),
      ...(type === "Index Only Scan" && { "Heap Fetches": this.heapFetch.tally.fetches }),
      "Index Searches": this.tally.searches,
      ...(this.tally.dead > 0 && { "Dead Rows Visited": this.tally.dead }),
      ...this.heapFetch.stats.details(),
    };
  }
}
