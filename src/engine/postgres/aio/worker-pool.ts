/**
 * Processes that take reads from one queue, do one blocking read at a time, and sleep when the queue is empty. These are
 * PostgreSQL's I/O workers (IoWorkerMain() in method_worker.c), and the kernel threads behind io_uring (io-wq.c).
 * Workers share the cores that the backends leave free. Omitted: time slices, priorities and hyper-threading.
 */
import type { ReadProgress, Kernel, OpenFiles } from "../../linux/kernel";
import type { Core, Machine, Process } from "../../process";
import type { Read } from "./method";

export interface PoolOptions {
  readonly workers: number;
  /** Set if a backlog can add workers. */
  readonly growth?: { readonly maxWorkers: number; readonly intervalUs: number };
  /** Called once for each worker. */
  readonly openFiles: () => OpenFiles;
  /** The most idle workers that a worker wakes when it leaves reads in the queue. */
  readonly fanOut: number;
  /** Whether the worker verifies checksums, or leaves that to the backend. */
  readonly verifies: boolean;
}

interface Worker {
  readonly openFiles: OpenFiles;
  /** Infinite while it is awake. */
  idleSinceUs: number;
}

export class WorkerPool {
  /** In the order of submission. */
  private readonly queue: Read[] = [];
  private readonly workers: Worker[];
  /** Those that a single backend leaves free. */
  private readonly spareCores: Core[];
  /** The read that a backend is sleeping on. Only the backend whose step is running can be asleep. */
  private awaited: Read | undefined;
  private nextLaunchAtUs = 0;

  constructor(
    private readonly machine: Machine,
    private readonly kernel: Kernel,
    private readonly options: PoolOptions,
  ) {
    const spareCpus = Math.min(machine.settings["scanlens.cpus"] - 1, options.growth?.maxWorkers ?? options.workers);
    this.spareCores = Array.from({ length: spareCpus }, () => ({ freeAtUs: 0 }));
    this.workers = Array.from({ length: options.workers }, () => ({ openFiles: options.openFiles(), idleSinceUs: 0 }));
  }

  get queued(): number {
    return this.queue.length;
  }

  enqueue(read: Read): void {
    const { queue } = this;
    let at = queue.length;
    for (; at > 0 && queue[at - 1]!.submittedAtUs > read.submittedAtUs; at--) queue[at] = queue[at - 1]!;
    queue[at] = read;
  }

  /** A backend wakes an idle worker, if there is one. */
  signal(backend: Process): void {
    const { signalUs } = this.machine.host;
    if (this.wakeIdleWorker(backend.nowUs + signalUs)) backend.spendOnHandoff(signalUs);
  }

  /** Puts the read's owner to sleep until it is done, and counts that time by what the read was waiting for. */
  sleepOn(read: Read): void {
    const { owner } = read;
    const { host } = this.machine;
    this.awaited = read;
    read.runToEnd();
    owner.spendOnHandoff(owner.until(read.startedAtUs));
    owner.waitForDevice(read.dataAtUs);
    owner.spendOnHandoff(owner.until(read.resumedAtUs));
    this.kernel.spend(owner, owner.until(read.doneAtUs));
    owner.spendOnHandoff(host.signalUs + host.wakeUpUs);
    owner.catchUp();
    owner.spendOnHandoff(owner.until(owner.core.freeAtUs));
    this.awaited = undefined;
  }

  /** Wakes the lowest-numbered worker that is idle at that time, or else the first that is known to fall idle later. */
  private wakeIdleWorker(signalledAtUs: number): boolean {
    let chosen: Worker | undefined;
    let freeAtUs = Infinity;
    for (const worker of this.workers) {
      if (Math.max(worker.idleSinceUs, signalledAtUs) >= freeAtUs) continue;
      chosen = worker;
      freeAtUs = Math.max(worker.idleSinceUs, signalledAtUs);
    }
    if (!chosen) return false;
    chosen.idleSinceUs = Infinity;
    this.takeReadAt(chosen, Math.max(freeAtUs, signalledAtUs + this.machine.host.wakeUpUs));
    return true;
  }

  private takeReadAt(worker: Worker, atUs: number): void {
    this.machine.clock.schedule(atUs, () => this.takeRead(worker, atUs));
  }

  /**
   * A backend that is ahead of the others may have submitted the next read in this worker's future. One worker must stay
   * awake for it, and the rest are left free for earlier reads.
   */
  private takeRead(worker: Worker, atUs: number): void {
    const read = this.queue[0];
    if (read && read.submittedAtUs <= atUs) this.startRead(worker, this.queue.shift()!, atUs);
    else if (read && this.isOnlyOneAwake(worker)) this.takeReadAt(worker, read.submittedAtUs);
    else worker.idleSinceUs = atUs;
  }

  private isOnlyOneAwake(worker: Worker): boolean {
    return this.workers.every((other) => other === worker || other.idleSinceUs < Infinity);
  }

  private startRead(worker: Worker, read: Read, atUs: number): void {
    const { host } = this.machine;
    // Up to one wake-up of the delay is hand-off, which an idle worker would have needed too.
    read.owner.counters.workerQueueUs += Math.max(0, atUs - read.submittedAtUs - host.signalUs - host.wakeUpUs);
    read.startedAtUs = this.wakeOthers(read, atUs);
    const enteredAtUs = this.useCore(read, read.startedAtUs, host.systemCallUs);
    this.continueRead(worker, read, this.kernel.read(worker.openFiles, read, enteredAtUs), enteredAtUs);
  }

  /** The worker sleeps each time that the kernel lacks the next page. */
  private continueRead(worker: Worker, read: Read, { cpuUs, dataAtUs, resume }: ReadProgress, atUs: number): void {
    const { clock, host } = this.machine;
    const issuedAtUs = this.useCore(read, atUs, cpuUs);
    read.dataAtUs = dataAtUs;
    clock.schedule(Math.max(issuedAtUs, dataAtUs), (readyAtUs) => {
      read.resumedAtUs = dataAtUs > issuedAtUs ? this.useCore(read, readyAtUs, host.contextSwitchUs) : readyAtUs;
      if (resume) this.continueRead(worker, read, resume(read.resumedAtUs), read.resumedAtUs);
      else this.copy(worker, read);
    });
  }

  /** Returns when the worker is free to go on with its own read. */
  private wakeOthers(read: Read, atUs: number): number {
    const { signalUs } = this.machine.host;
    let nowUs = atUs;
    for (let wakeUps = Math.min(this.options.fanOut, this.queue.length); wakeUps > 0; wakeUps--) {
      if (this.wakeIdleWorker(nowUs + signalUs)) nowUs = this.useCore(read, nowUs, signalUs);
      else this.grow(nowUs);
    }
    return nowUs;
  }

  /** With every worker busy and more reads queued than there are workers, the postmaster is asked for another. */
  private grow(atUs: number): void {
    const { growth, openFiles } = this.options;
    const { workers, machine } = this;
    if (!growth || workers.length >= growth.maxWorkers || this.queue.length <= workers.length) return;
    if (atUs < this.nextLaunchAtUs) return;
    this.nextLaunchAtUs = atUs + growth.intervalUs;
    const worker = { openFiles: openFiles(), idleSinceUs: Infinity };
    workers.push(worker);
    this.takeReadAt(worker, atUs + machine.host.forkUs);
  }

  private copy(worker: Worker, read: Read): void {
    const cpuUs = this.kernel.copyUs(read.blocks) + (this.options.verifies ? read.verifyUs : 0);
    this.machine.clock.schedule(this.useCore(read, read.resumedAtUs, cpuUs), (doneAtUs) => {
      this.complete(worker, read, doneAtUs);
    });
  }

  private complete(worker: Worker, read: Read, atUs: number): void {
    read.doneAtUs = atUs;
    read.owner.trace.noteRead(read.submittedAtUs, atUs);
    if (read === this.awaited) this.takeReadAt(worker, this.useCore(read, atUs, this.machine.host.signalUs));
    else this.takeRead(worker, atUs);
  }

  /**
   * Returns when a worker's CPU work on a read is done. Beside a single backend, it runs on a spare core or on that
   * backend's while it sleeps. With neither, it holds up the backend.
   */
  private useCore(read: Read, atUs: number, cpuUs: number): number {
    const { cores } = this.machine;
    if (cores.areShared) return cores.take(atUs, cpuUs) + cpuUs;
    let core = this.awaited?.owner.core;
    for (const spare of this.spareCores) {
      if (!core || Math.max(spare.freeAtUs, atUs) <= Math.max(core.freeAtUs, atUs)) core = spare;
    }
    if (!core) read.owner.spendOnHandoff(cpuUs);
    core ??= read.owner.core;
    core.freeAtUs = Math.max(core.freeAtUs, atUs) + cpuUs;
    return core.freeAtUs;
  }
}
