/** nodeIndexscan.c and nodeIndexonlyscan.c. heap-fetch.ts turns the leaves that are found here into heap rows. */
import { spread } from "../../data/layout/permutation";
import type { IndexScan } from "../../planner/plan";
import { resolveServer } from "../../settings/settings";
import { run } from "../../sampling/extrapolation";
import { LeafCursor } from "../../access/btree/scan/leaf-cursor";
import { leafRows } from "../../access/btree/scan/leaf-rows";
import { OrientedBtree } from "../../access/btree/scan/oriented";
import type { Prefetching } from "../../engine/postgres/prefetching";
import { pagesOf } from "../rows/heap-order";
import type { BoundScan } from "../rows/parameters";
import { filterUs } from "./filter";
import type { Batch } from "../index-fetch/heap-fetch";
import { beginIndexFetch } from "../index-fetch/index-fetch";
import { Node, type Details } from "./node";
import { laterUse, residencyAfter, type Past } from "../../sampling/revisits";

/** Testing a row against a condition takes about as long to simulate as this many index entries. */
const TEST_WORK = 3;
const RECENT_ENTRIES = 1000;
const PROBED_PAGES = 1000;

export class IndexScanNode extends Node<IndexScan> {
  private readonly tree = new OrientedBtree(this.plan.index, this.plan.backward);
  private readonly heapFetch = beginIndexFetch(this.execution, this.plan, {
    next: () => this.readLeaf(),
    prefetch: (distance) => this.cursor.prefetch(distance),
  });
  private readonly filterUs = filterUs(this.execution, this.plan.table, this.plan.filter);
  private readonly keepsLists = resolveServer(this.execution.settings).postingListsAscendBackward;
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
    execution.effort.items += this.tree.sortRowsFor(this.bound.scanKeys) / 4;
    if (this.totals.loops > 1) this.heapFetch.rescan();
    // Matching the conditions notes what has to be assumed of them.
    else this.bound.entries();
  }

  protected produce(wanted: number): number {
    const { heapFetch } = this;
    let found = wanted === 1 ? this.fetchRows(1) : 0;
    if (found === wanted) return found;
    const { counters } = this.execution.backend;
    const { heapReads } = counters;
    const isFirst = heapReads + counters.heapHits === 0;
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
      weaves: !this.tree.btree.keys[0]!.column.random && this.totals.loops === 1,
      laterUse: () => laterUse(this.execution, this.pastAt(heapFetch.progress, RECENT_ENTRIES), this.cursor.length),
    });
    if (whole) return found;
    const left = this.bound.rows().size - this.returned;
    this.settleReads(counters.heapReads - heapReads, isFirst && wanted > left);
    return Math.max(0, Math.min(wanted, left));
  }

  /** Shared buffers that hold all of a scan's pages read each once, which windows give only roughly. */
  private settleReads(reads: number, isComplete: boolean): void {
    const { execution, plan } = this;
    const { heap } = plan.table;
    const pages = isComplete && plan.type === "Index Scan" ? pagesOf(heap, this.bound.entries()) : undefined;
    if ((pages?.count ?? heap.blocks) > execution.settings.shared_buffers) return;
    const { residency } = execution.heapFile(plan.table);
    const probes = pages ? spread(pages.count, PROBED_PAGES).map((at) => pages.blockAt(at)) : [];
    const absent = probes.filter((block) => !residency.inSharedBuffers(block)).length / (probes.length || 1);
    const excess = reads - (pages ? absent * pages.count : Math.min(reads, heap.blocks));
    const { counters } = execution.backend;
    const moved = Math.max(excess, -counters.heapHits);
    counters.heapReads -= moved;
    counters.heapHits += moved;
  }

  private readLeaf(): Batch | undefined {
    const { cursor } = this;
    const parts = cursor.next();
    if (!parts) return undefined;
    const { execution, tree, plan, keepsLists } = this;
    const found = parts.map((part) => leafRows(tree, plan.table.heap, part, keepsLists));
    const { rows, blocks } =
      found.length === 1
        ? found[0]!
        : { rows: found.flatMap((each) => each.rows), blocks: found.flatMap((each) => each.blocks) };
    execution.backend.spend(rows.length * execution.host.indexEntryUs);
    execution.effort.items += rows.length;
    if (cursor.keyRanges.exact) return { rows, blocks, progress: cursor.progress };
    execution.effort.items += rows.length * TEST_WORK;
    const matching = rows.filter(this.bound.entries().has);
    return { rows: matching, blocks: matching.map((row) => plan.table.heap.blockOf(row)), progress: cursor.progress };
  }

  /** Works through the batch, and returns how many rows passed. */
  private fetchRows(wanted: number): number {
    const { heapFetch, tally, plan } = this;
    const { backend, host, effort } = this.execution;
    const passing = this.bound.passing();
    const [{ isAll }, rowUs] = [passing, host.indexRowUs + this.filterUs];
    let found = 0;
    while (found < wanted && heapFetch.hasRow) {
      const count = heapFetch.nextRows(wanted - found);
      backend.spend(count * rowUs);
      if (isAll) {
        found += count;
        continue;
      }
      effort.items += count * TEST_WORK;
      for (let at = heapFetch.item + 1 - count; at <= heapFetch.item; at++) {
        const row = heapFetch.rows[at]!;
        if (passing.has(row)) found += 1;
        else if (plan.table.dead?.has(row)) tally.dead += 1;
        else tally.removed += 1;
      }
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

  private pastAt(progress: number, windowLength: number): Past {
    const { cursor, tree, plan } = this;
    const rowAt = (at: number): number | undefined => tree.rowFrom(cursor.positionAt(at));
    return { heap: plan.table.heap, tree, entries: this.bound.entries(), rowAt, progress, windowLength };
  }

  private jump(progress: number, windowLength: number): void {
    const { cursor, execution } = this;
    const { table } = this.plan;
    cursor.jump(progress);
    const past = this.pastAt(progress, windowLength);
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
