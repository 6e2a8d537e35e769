/** nodeIndexscan.c and nodeIndexonlyscan.c. heap-fetch.ts fetches the TIDs that the access method returns. */
import { spread } from "../../../data/layout/permutation";
import type { IndexScan } from "../../../planner/plan";
import { runScan } from "../../../sampling/extrapolation";
import { openIndex } from "../../../access/methods";
import type { DeadEntries, TupleScan } from "../../../access/scan";
import type { Prefetching } from "../../../engine/postgres/prefetching";
import { pagesOf } from "../../rows/heap-order";
import type { BoundScan } from "../../expressions/parameters";
import { filterUs } from "../../expressions/cpu-time";
import type { Batch } from "../../index-fetch/heap-fetch";
import { beginIndexFetch } from "../../index-fetch/index-fetch";
import { Node, type Details } from "../node";
import { readAheadUsedLater, residencyAfter, type ScanHistory } from "../../../sampling/revisits";
import { tableScanRows, type Operator } from "../operator";

/** Testing a row against a condition takes about as long to simulate as this many index entries. */
const TEST_WORK = 3;
/** The entries just behind the scan from which the use of read-ahead is estimated. */
const RECENT_ENTRIES = 1000;
/** The pages sampled to find the share that was in shared buffers at the start. */
const PROBED_PAGES = 1000;

/** By chance, a wait is this many times the mean in one case of 3,000. */
const FAR_SAMPLES = 8;

export const indexScan: Operator<IndexScan> = {
  rows: tableScanRows,
  init: (plan, { execution }) => new IndexScanNode(execution, plan),
};

class IndexScanNode extends Node<IndexScan> {
  private readonly index = openIndex(this.plan);
  private readonly heapFetch = beginIndexFetch(this.execution, this.plan, {
    next: () => this.readBatch(),
    prefetch: (distance) => this.cursor.prefetch?.(distance),
  });
  private readonly filterUs = filterUs(this.execution, this.plan.table, this.plan.filter);
  private readonly tally = { searches: 0, removed: 0, dead: 0, killed: 0, cutShort: 0 };
  private bound!: BoundScan;
  private cursor!: TupleScan;

  protected override begin(): void {
    const { execution, plan } = this;
    this.bound = execution.planRows.tableRowsOf(plan).boundTo(this.parameters);
    const scan = { ...this.bound, context: execution, instrument: this.tally };
    this.cursor = this.index.beginScan(scan, plan.type === "Index Only Scan");
    if (this.totals.loops > 1) this.heapFetch.rescan();
    // The result is not needed yet, but matching the conditions records their assumptions.
    else this.bound.entries();
  }

  protected produce(wanted: number): number {
    const { heapFetch } = this;
    let found = wanted === 1 ? this.fetchRows(1) : 0;
    if (found === wanted) return found;
    const { usage, settings } = this.execution;
    const { heapReads } = usage;
    const isFirst = heapReads + usage.heapHits === 0;
    const whole = runScan(this.execution, {
      progress: () => heapFetch.progress,
      tallies: () => this.sums(),
      step: (sampling) => {
        if (!heapFetch.hasRow && !heapFetch.nextBatch()) return false;
        found += this.fetchRows(sampling ? Infinity : wanted - found);
        return sampling || found < wanted;
      },
      stop: () => this.progressAfter(this.returned + wanted, this.returned + found),
      jump: (progress, length) => this.jump(progress, length),
      isNearlyInHeapOrder: !this.index.isRandom && this.totals.loops === 1,
      readAheadUsedLater: () =>
        readAheadUsedLater(settings, this.historyAt(heapFetch.progress, RECENT_ENTRIES), this.cursor.length),
    });
    if (whole) return found;
    const left = this.bound.rows().size - this.returned;
    this.correctReads(usage.heapReads - heapReads, isFirst && wanted > left && this.tally.killed === 0);
    return Math.max(0, Math.min(wanted, left));
  }

  /** If shared buffers hold all of a scan's pages, each is read exactly once. This corrects the extrapolation to that. */
  private correctReads(reads: number, isComplete: boolean): void {
    const { execution, plan } = this;
    const { heap } = plan.table.data;
    const pages = isComplete && plan.type === "Index Scan" ? pagesOf(heap, this.bound.entries()) : undefined;
    if ((pages?.count ?? heap.blocks) > execution.settings.shared_buffers) return;
    const { residency } = execution.heapFile(plan.table.data);
    const probes = pages ? spread(pages.count, PROBED_PAGES).map((at) => pages.blockAt(at)) : [];
    const absent = probes.filter((block) => !residency.inSharedBuffers(block)).length / (probes.length || 1);
    const excess = reads - (pages ? absent * pages.count : Math.min(reads, heap.blocks));
    const moved = Math.max(excess, -execution.usage.heapHits);
    execution.usage.addEstimate({ heapReads: -moved, heapHits: moved });
  }

  private readBatch(): Batch | undefined {
    const { cursor, execution, plan } = this;
    const batch = cursor.getTuples();
    if (!batch) {
      this.tally.cutShort += Number((plan.mostRows ?? Infinity) < plan.table.data.heap.rows);
      return undefined;
    }
    const { rows, blocks, dead, killed = 0 } = batch;
    for (const entries of dead ?? []) this.visitDead(entries);
    execution.backend.spend(rows.length * execution.host.indexEntryUs);
    execution.effort.items += rows.length + killed;
    this.tally.killed += killed;
    if (cursor.exact) return { rows, blocks, progress: cursor.progress };
    execution.effort.items += rows.length * TEST_WORK;
    const matching = rows.filter(this.bound.entries().has);
    return {
      rows: matching,
      blocks: matching.map((row) => plan.table.data.heap.blockOf(row)),
      progress: cursor.progress,
    };
  }

  /** Only the heap can tell that these entries are dead. Such pages are never all-visible. */
  private visitDead({ entries, fromBlock, toBlock }: DeadEntries): void {
    const { backend, host } = this.execution;
    const file = this.execution.heapFile(this.plan.table.data);
    for (let block = fromBlock; block < toBlock; block++) backend.release(backend.readBuffer(file, block));
    backend.spend(entries * (host.indexEntryUs + host.heapFetchUs) + (toBlock - fromBlock) * host.heapPageUs);
    this.tally.dead += entries;
    this.heapFetch.tally.fetches += entries;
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
        else if (plan.table.data.dead?.has(row)) tally.dead += 1;
        else tally.removed += 1;
      }
    }
    return found;
  }

  /** Where the scan has found `total` rows: at its rate so far, unless a sample of them shows otherwise. */
  private progressAfter(total: number, found: number): number {
    const { cursor, index } = this;
    const rows = this.bound.rows();
    if (total > rows.size) return cursor.length;
    const sample = rows.sample.toSorted((a, b) => index.compareRows(a, b));
    const progressOf = (at: number): number => {
      if (at < 0) return 0;
      return at < sample.length ? cursor.progressOf(sample[at]!) : cursor.length;
    };
    const expected = (total / rows.size) * sample.length;
    const margin = sample.length === rows.size ? 0 : 1 + 2 * Math.sqrt(expected);
    const [earliest, latest] = [Math.floor(expected - 1 - margin), Math.ceil(expected - 1 + margin)].map(progressOf);
    const atThisRate = (this.heapFetch.progress * total) / found;
    if (atThisRate >= earliest! && atThisRate <= latest!) return atThisRate;
    if (expected >= 1) return progressOf(Math.floor(expected - 1));
    // The rows come before the first that was sampled. If that is far off, they are as dense as those just after it.
    const spacing = (progressOf(FAR_SAMPLES) - progressOf(0)) / FAR_SAMPLES;
    return progressOf(0) > FAR_SAMPLES * spacing ? progressOf(0) - (1 - expected) * spacing : 0;
  }

  private historyAt(progress: number, windowLength: number): ScanHistory {
    const { cursor, index, plan } = this;
    const rowAt = (at: number): number | undefined => cursor.rowAt(at);
    return { heap: plan.table.data.heap, order: index, entries: this.bound.entries(), rowAt, progress, windowLength };
  }

  private jump(progress: number, windowLength: number): void {
    const { cursor, execution } = this;
    const { table } = this.plan;
    cursor.jump(progress);
    const past = this.historyAt(progress, windowLength);
    this.heapFetch.jump(
      cursor.progress,
      execution.backend.open(
        "heap",
        table.data.heap.blocks,
        residencyAfter(execution.settings, execution.heapFile(table.data), past),
      ),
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
      ...(this.tally.cutShort > 0 && { "Searches Cut Short": this.tally.cutShort }),
      ...(this.tally.dead > 0 && { "Dead Rows Visited": this.tally.dead }),
      ...(this.tally.killed > 0 && { "Dead Index Entries Skipped": this.tally.killed }),
      ...this.heapFetch.stats.details(),
    };
  }
}
