/**
 * One PostgreSQL backend on an otherwise idle server: all that the plan nodes see of the I/O stack.
 *
 *   read stream ─► buffer manager ─► sync | worker | io_uring ─► kernel: page cache, read-ahead ─► device
 */
import { forHeap, type Placed } from "../schema/tablespace";
import type { HostProfile } from "../settings/host";
import type { DeviceProfile } from "../settings/profile";
import { resolveServer, type Settings } from "../settings/settings";
import { AdvisedReads } from "./postgres/advised-reads";
import { Aio } from "./postgres/aio/aio";
import { BufferManager } from "./postgres/buffer-manager";
import { Ring, type Buffer } from "./postgres/buffer-pool";
import { Clock } from "./clock";
import { zeroCounters, type Counters } from "./counters";
import { Kernel } from "./linux/kernel";
import { ringBuffers, usesRing } from "./postgres/limits";
import type { Machine } from "./machine";
import { PrefetchStats } from "./postgres/prefetching";
import { ReadStream, type BlockReader, type NextBlock, type StreamKind } from "./postgres/read-stream";
import { RelationFile, type FileKind, type Residency } from "./relation-file";
import { Trace } from "./trace";

export { zeroCounters };
export type { BlockReader, Buffer, Counters, FileKind, RelationFile, Residency };

export class Backend {
  readonly counters: Counters = zeroCounters();
  private readonly clock = new Clock(this.counters);
  readonly trace = new Trace(this.clock);
  private readonly machine: Machine;
  private readonly kernel: Kernel;
  private readonly aio: Aio;
  private readonly buffers: BufferManager;
  private startedAtUs = 0;

  constructor(settings: Settings, device: DeviceProfile, host: HostProfile) {
    this.machine = { settings, host, clock: this.clock, counters: this.counters, trace: this.trace };
    this.kernel = new Kernel(this.machine, device);
    this.aio = new Aio(this.machine, this.kernel);
    this.buffers = new BufferManager(this.machine, this.aio);
  }

  get nowUs(): number {
    return this.clock.nowUs - this.startedAtUs;
  }

  /** Each call makes a new file: keep it for a second run. */
  open(kind: FileKind, blocks: number, residency: Residency): RelationFile {
    return new RelationFile(kind, blocks, residency);
  }

  /** The executor's own CPU time. */
  spend(cpuUs: number): void {
    this.clock.spendCpu(cpuUs);
  }

  /** A hit or a synchronous read. The buffer stays pinned until it is released. */
  readBuffer(file: RelationFile, block: number): Buffer {
    return this.buffers.readBuffer(file, block);
  }

  release(buffer: Buffer): void {
    this.buffers.release(buffer);
  }

  /** Says that a block will soon be read. */
  prefetchBuffer(file: RelationFile, block: number): void {
    this.buffers.prefetchBuffer(file, block);
  }

  /** Says that an ascending scan is being extrapolated from one block to another. */
  skip(file: RelationFile, from: number, to: number): void {
    this.kernel.skip(file, from, to);
  }

  /** One for each scan. */
  prefetchStats(): PrefetchStats {
    return new PrefetchStats(this.counters, this.trace, () => this.nowUs);
  }

  /** A read stream, unless this server's scans of that kind have none. */
  beginReading(
    file: RelationFile,
    nextBlock: NextBlock,
    kind: StreamKind,
    stats: PrefetchStats,
    table: Placed = {},
  ): BlockReader {
    const settings = forHeap(this.machine.settings, table);
    return kind === "bitmap" && !resolveServer(settings).bitmapStream
      ? new AdvisedReads(this.machine, this.buffers, { kind, file, nextBlock, ring: undefined, stats, settings })
      : this.beginReadStream(file, nextBlock, kind, stats, table);
  }

  beginReadStream(
    file: RelationFile,
    nextBlock: NextBlock,
    kind: StreamKind,
    stats: PrefetchStats,
    table: Placed = {},
  ): ReadStream {
    const { settings } = this.machine;
    const ring = kind === "sequential" && usesRing(settings, file.blocks) ? new Ring(ringBuffers(settings)) : undefined;
    return new ReadStream(this.machine, this.buffers, this.aio, {
      kind,
      file,
      nextBlock,
      ring,
      stats,
      settings: forHeap(settings, table),
    });
  }

  /** Lets the machine fall idle, then counts from zero with the caches as they are. End every stream first. */
  restart(): void {
    this.clock.runAllEvents();
    this.clock.waitForDevice(this.kernel.device.idleAtUs);
    this.startedAtUs = this.clock.nowUs;
    Object.assign(this.counters, zeroCounters());
    this.trace.reset();
  }
}
