/** How far a scan read ahead, from when, and what held it back; or why it never did. */
import type { Counters } from "../counters";
import type { Trace } from "../trace";

export interface Prefetching {
  startUs?: number;
  whyNot?: string;
  /** Blocks in hand or on their way, as a mean over the blocks used. */
  distance?: number;
  /** What most often ended a look-ahead. With none, the scan was as far ahead as it had cause to be. */
  limit?: Limit;
  /** Blocks that were asked for and not used. */
  unusedBlocks?: number;
  /** Of several runs, those in which it prefetched. */
  shareOfRuns?: number;
}

export type Limit = "concurrency" | "pins";

/** One scan's share of the backend's sums, and the rest of what EXPLAIN (IO) shows. It outlives the scan's streams. */
export class PrefetchStats {
  readonly tally = {
    streamBuffers: 0,
    streamDistanceSum: 0,
    streamIos: 0,
    streamIoWaits: 0,
    streamIoBlocks: 0,
    streamInProgressSum: 0,
    concurrencyLimited: 0,
    pinLimited: 0,
  };
  startUs: number | undefined;
  /** The most buffers that its stream may pin. 0 if it has had none. */
  capacity = 0;
  maxDistance = 0;
  /** Blocks asked for and then dropped, and those that would be if the scan ended now. */
  droppedBlocks = 0;
  blocksAhead = 0;

  constructor(
    private readonly counters: Counters,
    private readonly trace: Trace,
    private readonly nowUs: () => number,
  ) {}

  /** A block is handed to the scan. */
  noteDistance(distance: number): void {
    const { counters, tally } = this;
    this.startUs ??= this.nowUs();
    this.trace.noteDistance(distance);
    this.maxDistance = Math.max(this.maxDistance, distance);
    counters.streamBuffers += 1;
    tally.streamBuffers += 1;
    counters.streamDistanceSum += distance;
    tally.streamDistanceSum += distance;
  }

  noteIo(blocks: number, inProgress: number): void {
    for (const sums of [this.counters, this.tally]) {
      sums.streamIos += 1;
      sums.streamIoBlocks += blocks;
      sums.streamInProgressSum += inProgress;
    }
  }

  noteWait(): void {
    this.counters.streamIoWaits += 1;
    this.tally.streamIoWaits += 1;
  }

  noteLimit(limit: Limit | undefined): void {
    if (limit === "concurrency") this.tally.concurrencyLimited += 1;
    else if (limit === "pins") this.tally.pinLimited += 1;
  }

  noteReset(): void {
    this.droppedBlocks += this.blocksAhead;
    this.blocksAhead = 0;
    this.trace.noteDistance(0);
  }

  /** Undefined if it never began. */
  prefetching(): Prefetching | undefined {
    const { startUs } = this;
    if (startUs === undefined) return undefined;
    const { streamBuffers, streamDistanceSum, concurrencyLimited, pinLimited } = this.tally;
    const commoner = concurrencyLimited >= pinLimited ? "concurrency" : "pins";
    const limit = concurrencyLimited + pinLimited > streamBuffers / 2 ? commoner : undefined;
    return {
      startUs,
      distance: streamDistanceSum / streamBuffers,
      limit,
      unusedBlocks: this.droppedBlocks + this.blocksAhead,
    };
  }

  /** EXPLAIN (IO), which is shown for any read stream, whatever the server's version. */
  details(): Record<string, number> {
    const { streamBuffers, streamDistanceSum, streamIos, streamIoWaits, streamIoBlocks, streamInProgressSum } =
      this.tally;
    if (this.capacity === 0) return {};
    return {
      "Average Prefetch Distance": streamDistanceSum / Math.max(1, streamBuffers),
      "Max Prefetch Distance": this.maxDistance,
      "Prefetch Capacity": this.capacity,
      "I/O Count": streamIos,
      "I/O Waits": streamIoWaits,
      "Average I/O Size": streamIoBlocks / Math.max(1, streamIos),
      "Average I/Os In Progress": streamInProgressSum / Math.max(1, streamIos),
    };
  }
}
