/**
 * Processes that take reads from one queue, do one blocking read at a time, and sleep when the queue is empty:
 * PostgreSQL's I/O workers, and the kernel threads behind io_uring.
 * Workers share the cores that the backend leaves free. Omitted: time slices, priorities and hyper-threading.
 */
import type { Issued, Kernel, OpenFiles } from "../../linux/kernel";
import type { Machine } from "../../machine";
import { verifyUs, type Read } from "./method";

export interface PoolOptions {
  readonly workers: number;
  /** Set if a backlog can add workers. */
  readonly growth?: { readonly maxWorkers: number; readonly intervalUs: number };
  /** Called once for each worker. */
  readonly openFiles: () => OpenFiles;
  /** The most sleepers that a worker wakes when it leaves reads in the queue. */
  readonly fanOut: number;
  readonly verifies: boolean;
}

interface Core {
  freeAtUs: number;
}

interface Worker {
  readonly openFiles: OpenFiles;
  asleep: boolean;
}

export class WorkerPool {
  private readonly queue: Read[] = [];
  private readonly workers: Worker[];
  private readonly backendCore: Core = { freeAtUs: 0 };
  private readonly spareCores: Core[];
  /** The read that the backend sleeps on. */
  private awaited: Read | undefined;
  private nextLaunchAtUs = 0;

  constructor(
    private readonly machine: Machine,
    private readonly kernel: Kernel,
    private readonly options: PoolOptions,
  ) {
    const spareCpus = Math.min(machine.settings["scanlens.cpus"] - 1, options.growth?.maxWorkers ?? options.workers);
    this.spareCores = Array.from({ length: spareCpus }, () => ({ freeAtUs: 0 }));
    this.workers = Array.from({ length: options.workers }, () => ({ openFiles: options.openFiles(), asleep: true }));
  }

  get queued(): number {
    return this.queue.length;
  }

  enqueue(read: Read): void {
    this.queue.push(read);
  }

  /** The backend wakes the lowest-numbered sleeper, if there is one. */
  signal(): void {
    const { clock, host } = this.machine;
    if (this.wakeSleeper(clock.nowUs + host.signalUs)) clock.spendOnHandoff(host.signalUs);
  }

  /** Puts the backend to sleep until the read is done, and books its time by what the read was waiting for. */
  sleepOn(read: Read): void {
    const { clock, host } = this.machine;
    this.awaited = read;
    while (read.doneAtUs === Infinity) clock.runNextEvent();
    clock.spendOnHandoff(clock.until(read.startedAtUs));
    clock.waitForDevice(read.dataAtUs);
    clock.spendOnHandoff(clock.until(read.resumedAtUs));
    this.kernel.spend(clock.until(read.doneAtUs));
    clock.spendOnHandoff(host.signalUs + host.wakeUpUs);
    clock.catchUp();
    clock.spendOnHandoff(clock.until(this.backendCore.freeAtUs));
    this.awaited = undefined;
  }

  private wakeSleeper(signalledAtUs: number): boolean {
    const worker = this.workers.find(({ asleep }) => asleep);
    if (!worker) return false;
    worker.asleep = false;
    this.machine.clock.schedule(signalledAtUs + this.machine.host.wakeUpUs, (atUs) => {
      this.takeRead(worker, atUs);
    });
    return true;
  }

  private takeRead(worker: Worker, atUs: number): void {
    const { counters, host } = this.machine;
    const read = this.queue.shift();
    worker.asleep = !read;
    if (!read) return;
    // Up to one wake-up of the delay is hand-off, which a free worker would have needed too.
    counters.workerQueueUs += Math.max(0, atUs - read.submittedAtUs - host.signalUs - host.wakeUpUs);

    read.startedAtUs = this.wakeOthers(atUs);
    const enteredAtUs = this.run(read.startedAtUs, host.systemCallUs);
    this.follow(worker, read, this.kernel.read(worker.openFiles, read, enteredAtUs), enteredAtUs);
  }

  /** The worker sleeps each time that the kernel lacks the next page. */
  private follow(worker: Worker, read: Read, { cpuUs, dataAtUs, resume }: Issued, atUs: number): void {
    const { clock, host } = this.machine;
    const issuedAtUs = this.run(atUs, cpuUs);
    read.dataAtUs = dataAtUs;
    clock.schedule(Math.max(issuedAtUs, dataAtUs), (readyAtUs) => {
      read.resumedAtUs = dataAtUs > issuedAtUs ? this.run(readyAtUs, host.contextSwitchUs) : readyAtUs;
      if (resume) this.follow(worker, read, resume(read.resumedAtUs), read.resumedAtUs);
      else this.copy(worker, read);
    });
  }

  private wakeOthers(atUs: number): number {
    const { signalUs } = this.machine.host;
    let nowUs = atUs;
    for (let wakeUps = Math.min(this.options.fanOut, this.queue.length); wakeUps > 0; wakeUps--) {
      if (this.wakeSleeper(nowUs + signalUs)) nowUs = this.run(nowUs, signalUs);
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
    const worker = { openFiles: openFiles(), asleep: false };
    workers.push(worker);
    machine.clock.schedule(atUs + machine.host.forkUs, (readyAtUs) => {
      this.takeRead(worker, readyAtUs);
    });
  }

  private copy(worker: Worker, read: Read): void {
    const cpuUs = this.kernel.copyUs(read.blocks) + (this.options.verifies ? verifyUs(this.machine, read) : 0);
    this.machine.clock.schedule(this.run(read.resumedAtUs, cpuUs), (doneAtUs) => {
      this.complete(worker, read, doneAtUs);
    });
  }

  private complete(worker: Worker, read: Read, atUs: number): void {
    const { clock, host, trace } = this.machine;
    read.doneAtUs = atUs;
    trace.noteRead(read.submittedAtUs, atUs);
    if (read !== this.awaited) this.takeRead(worker, atUs);
    else {
      clock.schedule(this.run(atUs, host.signalUs), (freeAtUs) => {
        this.takeRead(worker, freeAtUs);
      });
    }
  }

  /** Returns when a core has done a worker's work. On a machine with one core, that holds up the backend. */
  private run(atUs: number, cpuUs: number): number {
    let core = (this.awaited ? undefined : this.spareCores[0]) ?? this.backendCore;
    for (const spare of this.spareCores) {
      if (Math.max(spare.freeAtUs, atUs) <= Math.max(core.freeAtUs, atUs)) core = spare;
    }
    if (core === this.backendCore && !this.awaited) this.machine.clock.spendOnHandoff(cpuUs);
    core.freeAtUs = Math.max(core.freeAtUs, atUs) + cpuUs;
    return core.freeAtUs;
  }
}
