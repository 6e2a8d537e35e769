/**
 * One PostgreSQL backend, and all that plan nodes see of the engine. Its pins, read streams, I/O handles and counters
 * are its own. The caches and the device are the Server's, and other backends may be using them (see clients.ts).
 */
import { forHeap, type Placed } from "../schema/tablespace";
import { resolveServer, type Settings } from "../settings/settings";
import { assert } from "./assert";
import { elapsedUs, hitsOf, readsOf, type Counters } from "./counters";
import { AdvisedReads } from "./postgres/advised-reads";
import { Aio } from "./postgres/aio/aio";
import { BufferManager } from "./postgres/buffer-manager";
import { Ring, type Buffer } from "./postgres/buffer-pool";
import { ringBuffers, usesRing } from "./postgres/limits";
import { PrefetchStats } from "./postgres/prefetching";
import { ReadStream, type BlockReader, type NextBlock, type StreamKind } from "./postgres/read-stream";
import { Process } from "./process";
import { RelationFile, type FileKind, type Residency } from "./relation-file";
import type { Server } from "./server";
import type { Trace } from "./trace";
import { PlainReads } from "./postgres/plain-reads";
import { countChanges, type Changes } from "./postgres/wal";

export type { Buffer, FileKind, RelationFile, Residency };

/** The relative error that adding up millions of doubles in two orders can leave. */
const ROUNDING_ERROR = 1e-6;

export class Backend {
  readonly process: Process;
  readonly counters: Readonly<Counters>;
  readonly trace: Trace;
  private readonly aio: Aio;
  private readonly buffers: BufferManager;

  /** `settings` are the server's, with whatever this session has SET. Only a parallel worker has a `leader`. */
  constructor(
    private readonly server: Server,
    settings: Settings = server.settings,
    leader?: Backend,
  ) {
    this.process = new Process(server, settings, leader?.process);
    this.counters = this.process.counters;
    this.trace = this.process.trace;
    this.aio = new Aio(this.process, server.kernel, server.ioWorkers);
    this.buffers = new BufferManager(this.process, server.bufferPool, this.aio);
  }

  /** The time since it started. */
  get nowUs(): number {
    return this.process.elapsedUs;
  }

  /** Each call makes a new file. Backends share a relation's cached blocks by using the same one. */
  open(kind: FileKind, blocks: number, residency: Residency): RelationFile {
    return new RelationFile(kind, blocks, residency);
  }

  /** The executor's own CPU time. */
  spend(cpuUs: number): void {
    this.process.spendCpu(cpuUs);
  }

  /** Counts a value fetched from TOAST, and the buffer accesses that it took. */
  countDetoast(accesses: number): void {
    this.process.counters.toastValues += 1;
    this.process.counters.toastAccesses += accesses;
  }

  /** An access to a page that is known to be in shared buffers. */
  countHit({ kind }: RelationFile): void {
    this.buffers.requestedBlocks += 1;
    this.process.counters[kind === "index" ? "indexHits" : "heapHits"] += 1;
    this.process.spendCpu(this.process.host.bufferHitUs);
  }

  /** Counts changes to pages, and returns their bytes of WAL. */
  change(changes: Changes): number {
    return countChanges(this.process, changes);
  }

  /** ReadBuffer(): a hit or a synchronous read. The buffer stays pinned until it is released. */
  readBuffer(file: RelationFile, block: number): Buffer {
    return this.buffers.readBuffer(file, block);
  }

  release(buffer: Buffer): void {
    this.buffers.release(buffer);
  }

  /** PrefetchBuffer(): advises the kernel that a block will soon be read. */
  prefetchBuffer(file: RelationFile, block: number): void {
    this.buffers.prefetchBuffer(file, block);
  }

  /** Tells the kernel that sampling leaves out the blocks of an ascending scan between `from` and `to`. */
  skip(file: RelationFile, from: number, to: number): void {
    this.server.kernel.skip(this.process, file, from, to);
  }

  /** Each scan node needs its own. */
  prefetchStats(): PrefetchStats {
    return new PrefetchStats(this.process);
  }

  /** Begins a read stream, or what an older server has in its place. */
  beginReading(
    file: RelationFile,
    nextBlock: NextBlock,
    kind: StreamKind | "sample",
    stats: PrefetchStats,
    table: Placed = {},
  ): BlockReader {
    const settings = forHeap(this.process.settings, table);
    const { readStream, bitmapStream } = resolveServer(settings);
    if (kind === "sample" || (kind === "sequential" && !readStream))
      return new PlainReads(this.buffers, file, nextBlock, this.ringFor(file));
    return kind === "bitmap" && !bitmapStream
      ? new AdvisedReads(this.buffers, { kind, file, nextBlock, ring: undefined, stats, settings })
      : this.beginReadStream(file, nextBlock, kind, stats, table);
  }

  private ringFor({ blocks }: RelationFile): Ring | undefined {
    const { settings } = this.process;
    return usesRing(settings, blocks) ? new Ring(ringBuffers(settings)) : undefined;
  }

  /** read_stream_begin_relation() */
  beginReadStream(
    file: RelationFile,
    nextBlock: NextBlock,
    kind: StreamKind,
    stats: PrefetchStats,
    table: Placed = {},
  ): ReadStream {
    const { settings } = this.process;
    const ring = kind === "sequential" ? this.ringFor(file) : undefined;
    return new ReadStream(this.process, this.buffers, this.aio, {
      kind,
      file,
      nextBlock,
      ring,
      stats,
      settings: forHeap(settings, table),
    });
  }

  /** Exits, and checks for leaks as AtEOXact_Buffers() does. End every stream and release every buffer first. */
  end(): void {
    const { buffers, counters, process, server } = this;
    const reads = readsOf(counters);
    assert(buffers.pinnedBuffers === 0, "a backend ended with buffers still pinned");
    assert(hitsOf(counters) + reads === buffers.requestedBlocks, "each block asked for must be a hit or a read");
    assert(
      counters.fromPageCache + counters.fromReadAhead + counters.fromDevice === reads,
      "each block read must come from the page cache, read-ahead or the device",
    );
    assert(
      Math.abs(elapsedUs(counters) - process.elapsedUs) <= ROUNDING_ERROR * process.nowUs,
      "a backend's times must add up to the time elapsed",
    );
    server.clock.advanceTo(process.nowUs);
  }
}
