/**
 * A scan's prefetch statistics: those of EXPLAIN (IO) in PostgreSQL 19, and what limited the distance, for the report.
 */
import type { Process } from "../process";

export interface Prefetching {
  /** When it began to prefetch. If it never did, `whyNot` gives the reason. */
  startUs?: number;
  whyNot?: string;
  /** The blocks pinned or being read ahead, as a mean over the blocks used. */
  distance?: number;
  /** What most often ended a look-ahead. Absent if the stream mostly had the distance that it wanted. */
  limit?: Limit;
  /** Blocks that were asked for and not used. */
  unusedBlocks?: number;
  /** The share of several runs in which it prefetched. */
  shareOfRuns?: number;
}

export type Limit = "concurrency" | "pins";

/** It belongs to a scan node, which may begin many streams. */
export class PrefetchStats {
  /** The sums, which sampling extrapolates. */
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

  constructor(private readonly process: Process) {}

  /** A block is handed to the scan. */
  noteDistance(distance: number): void {
    const { process, tally } = this;
    this.startUs ??= process.elapsedUs;
    process.trace.noteDistance(distance);
    this.maxDistance = Math.max(this.maxDistance, distance);
    tally.streamBuffers += 1;
    tally.streamDistanceSum += distance;
  }

  noteIo(blocks: number, inProgress: number): void {
    const { counters } = this.process;
    counters.streamIos += 1;
    counters.streamIoBlocks += blocks;
    this.tally.streamIos += 1;
    this.tally.streamIoBlocks += blocks;
    this.tally.streamInProgressSum += inProgress;
  }

  noteWait(): void {
    this.tally.streamIoWaits += 1;
  }

  noteLimit(limit: Limit | undefined): void {
    if (limit === "concurrency") this.tally.concurrencyLimited += 1;
    else if (limit === "pins") this.tally.pinLimited += 1;
  }

  noteReset(): void {
    this.droppedBlocks += this.blocksAhead;
    this.blocksAhead = 0;
    this.process.trace.noteDistance(0);
  }

  /** Undefined if it never began. */
  prefetching(): Prefetching | undefined {
    const { startUs } = this;
    if (startUs === undefined) return undefined;
    const { streamBuffers, streamDistanceSum, concurrencyLimited, pinLimited } = this.tally;
    const commonerLimit = concurrencyLimited >= pinLimited ? "concurrency" : "pins";
    const limit = concurrencyLimited + pinLimited > streamBuffers / 2 ? commonerLimit : undefined;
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
