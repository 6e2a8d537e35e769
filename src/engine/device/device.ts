/**
 * A block device. A request waits its turn under the IOPS and throughput caps, then takes a latency, which grows with
 * the requests already in service, plus its transfer time.
 * Omitted: variance, burst credits, and the block layer's merging and reordering of requests. Writes are in postgres/wal.ts.
 */
import FlatQueue from "flatqueue";
import { BLOCK_BYTES, type DeviceProfile } from "../../settings/profile";
import type { Counters } from "../counters";
import type { Process } from "../process";
import type { RelationFile } from "../relation-file";

export class Device {
  /** Callers split larger reads. */
  readonly maxRequestBlocks: number;
  /** When the requests in service end. */
  private readonly inService = new FlatQueue<undefined>();
  /** The earliest start that each cap allows the next request. */
  private nextByIopsUs = 0;
  private nextByBandwidthUs = 0;
  private busyUntilUs = 0;
  private lastFile: RelationFile | undefined;
  private lastEndBlock = 0;
  /** The size of the latest operation, as the IOPS cap counts them. */
  private mergedBytes = 0;

  constructor(private readonly profile: DeviceProfile) {
    this.maxRequestBlocks = Math.floor((profile.maxRequestKb * 1024) / BLOCK_BYTES);
  }

  /** When all requests so far will have ended, and the caps will let another start at once. */
  get idleAtUs(): number {
    return Math.max(this.busyUntilUs, this.nextByIopsUs, this.nextByBandwidthUs);
  }

  /** Returns the time at which the data has arrived. The request is counted for `owner`. */
  submit(owner: Process, file: RelationFile, block: number, blocks: number, atUs: number): number {
    const { readLatencyUs, sequentialLatencyUs, transferMbPerSecond, parallelism } = this.profile;
    const bytes = blocks * BLOCK_BYTES;
    // A disk's head passes over a short gap, when that is quicker than a seek.
    const gapBytes = this.moveHead(file, block, blocks) * BLOCK_BYTES;
    const passingUs = sequentialLatencyUs + gapBytes / transferMbPerSecond;
    const seeks = passingUs >= readLatencyUs;

    const startUs = this.admit(owner.counters, seeks ? bytes : gapBytes + bytes, this.merge(gapBytes, bytes), atUs);
    const latencyUs = (seeks ? readLatencyUs : passingUs) * (1 + this.inServiceAt(startUs) / parallelism);
    const doneUs = startUs + latencyUs + Math.max(0, bytes - BLOCK_BYTES) / transferMbPerSecond;
    this.inService.push(undefined, doneUs);
    this.count(owner, bytes, atUs, doneUs);
    return doneUs;
  }

  /** Returns the blocks skipped forwards since the last request. */
  private moveHead(file: RelationFile, block: number, blocks: number): number {
    const gap = file === this.lastFile && block >= this.lastEndBlock ? block - this.lastEndBlock : Infinity;
    this.lastFile = file;
    this.lastEndBlock = block + blocks;
    return gap;
  }

  /** Returns whether the IOPS cap counts the request as part of the one before it, as EBS does with adjacent ones. */
  private merge(gapBytes: number, bytes: number): boolean {
    const joins = gapBytes === 0 && this.mergedBytes + bytes <= 1024 * (this.profile.maxMergedKb ?? 0);
    this.mergedBytes = joins ? this.mergedBytes + bytes : bytes;
    return joins;
  }

  /** Returns when the caps let the request start. */
  private admit(counters: Counters, bytes: number, isMerged: boolean, atUs: number): number {
    const turnUs = isMerged ? 0 : this.nextByIopsUs;
    const startUs = Math.max(atUs, turnUs, this.nextByBandwidthUs);
    counters.deviceQueuedUs += startUs - atUs;
    if (turnUs >= this.nextByBandwidthUs) counters.deviceIopsWaitUs += startUs - atUs;
    else counters.deviceBandwidthWaitUs += startUs - atUs;
    if (!isMerged) this.nextByIopsUs = startUs + 1e6 / this.profile.maxIops;
    this.nextByBandwidthUs = startUs + bytes / this.profile.maxMbPerSecond;
    return startUs;
  }

  private inServiceAt(atUs: number): number {
    while ((this.inService.peekValue() ?? Infinity) <= atUs) this.inService.pop();
    return this.inService.length;
  }

  private count({ counters, trace }: Process, bytes: number, atUs: number, doneUs: number): void {
    counters.deviceRequests += 1;
    counters.deviceBytes += bytes;
    counters.deviceResponseUs += doneUs - atUs;
    counters.deviceBusyUs += Math.max(0, doneUs - Math.max(atUs, this.busyUntilUs));
    this.busyUntilUs = Math.max(this.busyUntilUs, doneUs);
    trace.noteDeviceRequest(atUs, doneUs);
  }
}
