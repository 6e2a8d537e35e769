/** A backend's I/O handles, batches and timing, as in PostgreSQL 18's aio.c. */
import type { Settings } from "../../../settings/settings";
import type { BlockRange, Kernel } from "../../linux/kernel";
import { ioMaxConcurrency } from "../limits";
import type { Machine } from "../../machine";
import { IoUringMethod } from "./io-uring";
import type { IoMethod, Read } from "./method";
import { SyncIo } from "./sync";
import { WorkerMethod } from "./worker";

const SUBMIT_BATCH_SIZE = 32;

type MethodClass = new (machine: Machine, kernel: Kernel, sync: SyncIo) => IoMethod;

/** Under sync nothing is ever submitted. */
const METHODS: Record<Settings["io_method"], MethodClass | undefined> = {
  sync: undefined,
  worker: WorkerMethod,
  io_uring: IoUringMethod,
};

export class Aio {
  readonly asynchronous: boolean;
  /** Advice is how sync prefetches, and it needs somewhere to put the blocks. */
  readonly takesAdvice: boolean;
  private readonly sync: SyncIo;
  private readonly method: IoMethod | undefined;
  private readonly maxHandles: number;
  /** Reads that hold a handle, oldest first. Complete ones are cleared out only when handles run short. */
  private readonly handles: Read[] = [];
  private staged: Read[] = [];

  constructor(
    private readonly machine: Machine,
    private readonly kernel: Kernel,
  ) {
    const Method = METHODS[machine.settings.io_method];
    this.sync = new SyncIo(machine, kernel);
    this.method = Method && new Method(machine, kernel, this.sync);
    this.asynchronous = this.method !== undefined;
    this.takesAdvice = !this.asynchronous && kernel.takesAdvice;
    this.maxHandles = ioMaxConcurrency(machine.settings);
  }

  /** The backend does the read itself, and all of it counts as I/O time. */
  perform(read: Read): void {
    const { clock, counters } = this.machine;
    const startUs = clock.nowUs;
    this.sync.read(read);
    counters.ioTimeUs += clock.nowUs - startUs;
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
    const { clock, counters } = this.machine;
    const startUs = clock.nowUs;
    this.start(read);
    this.submitStaged();
    counters.ioTimeUs += clock.nowUs - startUs;
  }

  submitStaged(): void {
    if (this.staged.length === 0) return;
    const { clock } = this.machine;
    const reads = this.staged;
    this.staged = [];
    clock.catchUp();
    for (const read of reads) read.submittedAtUs = clock.nowUs;
    this.method?.submit(reads);
  }

  /** Returns whether the backend had to sleep. */
  wait(read: Read): boolean {
    if (this.isComplete(read)) return false;
    this.submitStaged();
    return !this.isComplete(read) && this.method !== undefined && this.method.wait(read);
  }

  /** The wait of the scan that asked for the read: the only part of an asynchronous read that counts as I/O time. */
  consume(read: Read): boolean {
    const { clock, counters } = this.machine;
    clock.catchUp();
    const startUs = clock.nowUs;
    const slept = this.wait(read);
    counters.ioTimeUs += clock.nowUs - startUs;
    return slept;
  }

  isComplete(read: Read): boolean {
    this.machine.clock.catchUp();
    return this.method?.isComplete(read) ?? true;
  }

  private freeHandle(): void {
    const { handles } = this;
    this.machine.clock.catchUp();
    const done = handles.findIndex((read) => this.method!.isComplete(read));
    if (done > 0) handles.splice(done, 1);
    else if (done === 0) handles.shift();
    else this.wait(handles.shift()!);
  }
}
