/**
 * A backend's I/O handles and batches, as in pgaio_io_stage() and pgaio_submit_staged() in aio.c. It also counts I/O
 * time.
 */
import type { BlockRange, Kernel } from "../../linux/kernel";
import { ioMaxConcurrency } from "../limits";
import type { Process } from "../../process";
import { IoUringMethod } from "./io-uring";
import type { IoMethod, Read } from "./method";
import { SyncIo } from "./sync";
import { WorkerMethod } from "./worker";
import type { WorkerPool } from "./worker-pool";

/** PGAIO_SUBMIT_BATCH_SIZE */
const SUBMIT_BATCH_SIZE = 32;

export class Aio {
  readonly asynchronous: boolean;
  /** Whether read streams prefetch with posix_fadvise(), which they do under sync unless the I/O is direct. */
  readonly takesAdvice: boolean;
  private readonly sync: SyncIo;
  private readonly method: IoMethod | undefined;
  private readonly maxHandles: number;
  /** Reads that hold a handle, oldest first. Complete ones are cleared out only when handles run short. */
  private readonly handles: Read[] = [];
  private staged: Read[] = [];

  constructor(
    private readonly process: Process,
    private readonly kernel: Kernel,
    ioWorkers: WorkerPool,
  ) {
    this.sync = new SyncIo(process, kernel);
    this.method = this.chooseMethod(ioWorkers);
    this.asynchronous = this.method !== undefined;
    this.takesAdvice = !this.asynchronous && kernel.takesAdvice;
    this.maxHandles = ioMaxConcurrency(process.settings);
  }

  /** The backend does the read itself, and all of it counts as I/O time. */
  perform(read: Read): void {
    const { process } = this;
    const { counters } = process;
    const startUs = process.nowUs;
    this.sync.read(read);
    counters.ioTimeUs += process.nowUs - startUs;
  }

  advise(range: BlockRange): void {
    if (this.kernel.takesAdvice) this.sync.advise(range);
  }

  /** Stages the read. It is submitted with its batch, or as soon as the backend must wait. */
  start(read: Read): void {
    if (this.handles.length === this.maxHandles) this.freeHandle();
    this.handles.push(read);
    this.staged.push(read);
    if (this.staged.length === SUBMIT_BATCH_SIZE) this.submitStaged();
  }

  /** Outside a batch, submitting is part of starting, and so counts as I/O time. */
  startAlone(read: Read): void {
    const { process } = this;
    const { counters } = process;
    const startUs = process.nowUs;
    this.start(read);
    this.submitStaged();
    counters.ioTimeUs += process.nowUs - startUs;
  }

  submitStaged(): void {
    if (this.staged.length === 0) return;
    const { process } = this;
    const reads = this.staged;
    this.staged = [];
    process.catchUp();
    for (const read of reads) read.submittedAtUs = process.nowUs;
    this.method?.submit(reads);
  }

  /** pgaio_wref_wait(), for a read of any backend. Returns whether this one had to sleep. */
  wait(read: Read): boolean {
    if (this.isComplete(read)) return false;
    if (read.owner !== this.process) {
      this.submitStaged();
      read.runToEnd();
      return this.waitForOther(read.doneAtUs);
    }
    this.submitStaged();
    return !this.isComplete(read) && this.method !== undefined && this.method.wait(read);
  }

  /** Sleeps until another backend's read ends, as WaitIO() does. Returns false if it already has. */
  waitForOther(doneAtUs: number): boolean {
    const { process } = this;
    if (doneAtUs <= process.nowUs) return false;
    process.waitForDevice(doneAtUs);
    process.spendOnHandoff(process.host.wakeUpUs);
    return true;
  }

  /** The wait of the scan that asked for the read: the only part of an asynchronous read that counts as I/O time. */
  consume(read: Read): boolean {
    const { process } = this;
    const { counters } = process;
    process.catchUp();
    const startUs = process.nowUs;
    const slept = this.wait(read);
    counters.ioTimeUs += process.nowUs - startUs;
    return slept;
  }

  isComplete(read: Read): boolean {
    this.process.catchUp();
    if (read.owner !== this.process) return read.doneAtUs <= this.process.nowUs;
    return this.method?.isComplete(read) ?? true;
  }

  /** Under sync there is none, because nothing is ever submitted. */
  private chooseMethod(ioWorkers: WorkerPool): IoMethod | undefined {
    const { process, kernel, sync } = this;
    switch (process.settings.io_method) {
      case "sync":
        return undefined;
      case "worker":
        return new WorkerMethod(process, ioWorkers, sync);
      case "io_uring":
        return new IoUringMethod(process, kernel, sync);
    }
  }

  /** pgaio_io_wait_for_free() */
  private freeHandle(): void {
    const { handles } = this;
    this.process.catchUp();
    const done = handles.findIndex((read) => this.method!.isComplete(read));
    if (done > 0) handles.splice(done, 1);
    else if (done === 0) handles.shift();
    else this.wait(handles.shift()!);
  }
}
