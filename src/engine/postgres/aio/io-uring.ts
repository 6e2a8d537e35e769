/**
 * io_method = io_uring, as in PostgreSQL's method_io_uring.c. The backend issues reads and verifies them itself;
 * once several buffered reads are in flight, further ones go to kernel threads (IOSQE_ASYNC), which do the copying.
 * From 19 so do large ones.
 * Omitted: the cost of creating those threads.
 */
import { resolveServer } from "../../../settings/settings";
import type { Issued, Kernel } from "../../linux/kernel";
import { ioMaxConcurrency } from "../limits";
import type { Machine } from "../../machine";
import { verifyUs, type IoMethod, type Read } from "./method";
import type { SyncIo } from "./sync";
import { WorkerPool } from "./worker-pool";

/** Linux's bound on io-wq threads for regular files, unless the ring is smaller. */
const THREADS_PER_CPU = 4;

/** "inline" reads finish in the backend, which still owes the copy if it had to wait for the device. */
type Path = "thread" | "inline" | "copied";

export class IoUringMethod implements IoMethod {
  /** Submitted and not yet reaped. */
  private readonly inFlight = new Map<Read, Path>();
  private readonly threads: WorkerPool;

  constructor(
    private readonly machine: Machine,
    private readonly kernel: Kernel,
    private readonly sync: SyncIo,
  ) {
    const { settings } = machine;
    this.threads = new WorkerPool(machine, kernel, {
      workers: Math.min(ioMaxConcurrency(settings), THREADS_PER_CPU * settings["scanlens.cpus"]),
      openFiles: () => sync.openFiles,
      fanOut: 0,
      verifies: false,
    });
  }

  submit(reads: readonly Read[]): void {
    const { clock, host, settings } = this.machine;
    const { inFlight, blocks } = resolveServer(settings).uringOffload;
    this.kernel.spend(host.systemCallUs);
    for (const read of reads) {
      clock.catchUp();
      const offload = !this.kernel.direct && (this.inFlight.size >= inFlight || read.blocks >= blocks);
      this.inFlight.set(read, offload ? this.offload(read) : this.issue(read));
    }
  }

  isComplete(read: Read): boolean {
    return read.doneAtUs < Infinity && !this.inFlight.has(read);
  }

  wait(read: Read): boolean {
    const { clock, host } = this.machine;
    const sleeps = read.doneAtUs > clock.nowUs;
    if (sleeps) {
      if (this.inFlight.get(read) === "thread") this.threads.sleepOn(read);
      else this.sleepOn(read);
      this.kernel.spend(host.systemCallUs);
      clock.catchUp();
    }
    this.reap(Math.max(clock.nowUs, read.doneAtUs));
    return sleeps;
  }

  private offload(read: Read): Path {
    this.threads.enqueue(read);
    this.threads.signal();
    return "thread";
  }

  private issue(read: Read): Path {
    const { clock } = this.machine;
    const issued = this.kernel.read(this.sync.openFiles, read, clock.nowUs);
    this.follow(read, issued, clock.nowUs);
    if (read.doneAtUs > clock.nowUs) return "inline";
    this.kernel.spend(this.kernel.copyUs(read.blocks));
    return "copied";
  }

  /** When a page that the read stopped at arrives, the kernel interrupts the backend to go on with it. */
  private follow(read: Read, { cpuUs, dataAtUs, resume }: Issued, atUs: number): void {
    const { clock, trace } = this.machine;
    this.kernel.spend(cpuUs);
    if (resume) clock.schedule(dataAtUs, (readyAtUs) => this.follow(read, resume(readyAtUs), readyAtUs));
    else {
      read.doneAtUs = Math.max(dataAtUs, atUs + cpuUs);
      trace.noteRead(read.submittedAtUs, read.doneAtUs);
    }
  }

  private sleepOn(read: Read): void {
    const { clock } = this.machine;
    while (read.doneAtUs === Infinity) clock.runNextEvent();
    clock.waitForDevice(read.doneAtUs);
  }

  /** Takes every completion that is ready, not just the one waited for. */
  private reap(atUs: number): void {
    const { clock } = this.machine;
    for (const [read, path] of this.inFlight) {
      if (read.doneAtUs > atUs) continue;
      if (path === "inline") this.kernel.spend(this.kernel.copyUs(read.blocks));
      clock.spendCpu(verifyUs(this.machine, read));
      this.inFlight.delete(read);
    }
  }
}
