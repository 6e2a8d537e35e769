/**
 * The unreleased index prefetching patches (indexbatch.c, heapam_indexscan.c). A second position runs ahead of the scan
 * through a ring of leaf batches, and feeds the heap blocks that it passes to a read stream.
 *
 *     ring    [ 7 7 9 4 ] [ 4 8 2 ] [ 5 5 1 … ]      the stream is asked for 9, 4, 8, 2, 5
 *                   ▲ scan            ▲ prefetch
 *
 * Only consecutive repeats are dropped. Leaves are never prefetched: the look-ahead reads the next one itself.
 * Omitted: the visibility look-ups that an index-only scan makes ahead of need before it has a stream.
 */
import type { IndexScan } from "../../planner/plan";
import type { IndexPrefetchRules } from "../../settings/servers";
import type { RelationFile } from "../../engine/backend";
import type { Execution } from "../execution";
import type { Prefetching } from "../../engine/postgres/prefetching";
import type { ReadStream } from "../../engine/postgres/read-stream";
import { HeapFetch, type Batch, type Leaves } from "./heap-fetch";
import { startingRule, type ScanCounts } from "./starting-rule";

/** INDEX_SCAN_MAX_BATCHES */
const RING_BATCHES = 64;
/** The December 2025 patch gives up after this many batches, if it is then fewer than this many items ahead. */
const GIVE_UP = { batches: 20, items: 7 };

export class StreamFetch extends HeapFetch {
  private readonly rule = startingRule(this.execution.settings);
  private counts: ScanCounts = { batches: 0, rows: 0, heapBlocks: 0, heapReads: 0 };
  private started = false;
  private stream: ReadStream | undefined;
  /** The batches after the scan's own. The prefetch position is in the last, or with none in the scan's. */
  private ring: Batch[] = [];
  /** Undefined until the stream first asks, and once the scan has overtaken it. */
  private prefetchItem: number | undefined;
  private prefetchBlock: number | undefined;
  private paused = false;
  private giveUpCheck: "pending" | "passed" | "failed";

  constructor(
    execution: Execution,
    plan: IndexScan,
    leaves: Leaves,
    private readonly rules: IndexPrefetchRules,
  ) {
    super(execution, plan, leaves);
    this.giveUpCheck = rules.givesUp ? "pending" : "passed";
  }

  override nextRows(most: number): number {
    const count = super.nextRows(most);
    this.counts.rows += count;
    return count;
  }

  /** A stream that exists is used from the first block on. */
  override rescan(): void {
    super.rescan();
    this.counts = { batches: 0, rows: 0, heapBlocks: 0, heapReads: 0 };
    this.clearRing();
    this.stream?.reset();
  }

  override jump(progress: number, heapFile: RelationFile): void {
    super.jump(progress, heapFile);
    this.clearRing();
    this.stats.blocksAhead = 0;
    this.endStream();
  }

  override end(): void {
    this.endStream();
    super.end();
  }

  override prefetching(): Prefetching {
    const allVisible = this.indexOnly && this.tally.fetches === 0;
    return super.prefetching() ?? { whyNot: allVisible ? "needs no heap block" : this.rule.whyNot };
  }

  protected override takeBatch(): Batch | undefined {
    if (this.ring.length === 0) this.prefetchItem = undefined;
    if (this.paused) this.stream?.resume();
    this.paused = false;
    const batch = this.ring.shift() ?? super.takeBatch();
    if (batch?.rows.length) this.counts.batches += 1;
    return batch;
  }

  protected override read(block: number): void {
    const { counters } = this.execution.backend;
    this.started ||= this.rule.isMet(this.counts);
    if (this.started && this.readFromStream(block)) return;
    const { heapReads } = counters;
    super.read(block);
    this.counts.heapBlocks += 1;
    this.counts.heapReads += counters.heapReads - heapReads;
  }

  /** The prefetch position has already read the visibility map for the rows that it has passed. */
  protected override isAllVisible(block: number): boolean {
    const passed = this.prefetchItem !== undefined && (this.ring.length > 0 || this.prefetchItem >= this.item);
    return passed ? this.plan.table.data.heap.isAllVisible(block) : super.isAllVisible(block);
  }

  /** Returns false once prefetching has been given up and the stream is empty. */
  private readFromStream(block: number): boolean {
    if (this.giveUpCheck === "failed" && !this.stream) return false;
    this.releaseHeap();
    this.stream ??= this.execution.backend.beginReadStream(
      this.heapFile,
      () => this.nextBlock(),
      "index",
      this.stats,
      this.plan.table,
    );
    let got = this.stream.next();
    if (got === undefined && this.giveUpCheck === "failed") {
      this.endStream();
      return false;
    }
    if (got === undefined) {
      this.stream.reset();
      got = this.stream.next();
    }
    if (got !== block) throw new Error(`the scan needs block ${block}, and its stream gave ${got}`);
    return true;
  }

  /** The stream's callback. Its first block is the one that the scan needs at that moment. */
  private nextBlock(): number | undefined {
    if (this.prefetchItem === undefined || (this.ring.length === 0 && this.prefetchItem < this.item)) {
      this.prefetchItem = this.item;
      return (this.prefetchBlock = this.blocks[this.item]);
    }
    for (let advanced = false; ;) {
      const blocks = this.ring.length > 0 ? this.ring[this.ring.length - 1]!.blocks : this.blocks;
      while (this.prefetchItem + 1 < blocks.length) {
        const block = blocks[++this.prefetchItem]!;
        if (block === this.prefetchBlock || (this.indexOnly && super.isAllVisible(block))) continue;
        return (this.prefetchBlock = block);
      }
      const batch: Batch | undefined = this.mayAdvance(advanced) ? this.leaves.next() : undefined;
      if (!batch) return undefined;
      this.ring.push(batch);
      this.prefetchItem = -1;
      advanced ||= batch.rows.length > 0;
    }
  }

  /** The stream also pauses after a leaf with no new heap block. Otherwise it might read the rest of the index. */
  private mayAdvance(advanced: boolean): boolean {
    const { ring, rules } = this;
    if (this.giveUpCheck === "pending" && this.counts.batches + ring.length - 1 > GIVE_UP.batches)
      this.giveUpCheck = ring.length === 0 && this.rows.length - this.item < GIVE_UP.items ? "failed" : "passed";
    const isFull = ring.length + 1 === RING_BATCHES;
    this.paused = rules.pauses && (isFull || advanced);
    return this.giveUpCheck !== "failed" && !isFull && !this.paused;
  }

  private clearRing(): void {
    this.ring = [];
    this.prefetchItem = undefined;
    this.paused = false;
  }

  private endStream(): void {
    this.stream?.end();
    this.stream = undefined;
  }
}
