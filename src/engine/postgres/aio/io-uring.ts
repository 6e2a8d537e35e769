/**
 * io_method = io_uring, as in pgaio_uring_submit() and pgaio_uring_wait_one() in method_io_uring.c. The backend issues
 * reads and verifies them itself. Once several buffered reads are in flight, further ones go to kernel threads
 * (IOSQE_ASYNC), which do the copying. From 19 so do large ones.
 * Omitted: the cost of creating those threads.
 */
import { resolveServer } from "../../../settings/settings";
import type { ReadProgress, Kernel } from "../../linux/kernel";
import { ioMaxConcurrency } from "../limits";
import type { Process } from "../../process";
import type { IoMethod, Read } from "./method";
import type { SyncIo } from "./sync";
import { WorkerPool } from "./worker-pool";

/** Linux's bound on io-wq threads for regular files, unless the ring is smaller. */
const THREADS_PER_CPU = 4;

/**
 * Who copies the data: a kernel "thread", the backend when it reaps the read ("inline"), or the backend at once
 * ("copied").
 */
type Path = "thread" | "inline" | "copied";

export class IoUringMethod implements IoMethod {
  /** Submitted and not yet reaped. */
  private readonly inFlight = new Map<Read, Path>();
  private readonly threads: WorkerPool;

  constructor(
    private readonly process: Process,
    private readonly kernel: Kernel,
    private readonly sync: SyncIo,
  ) {
    const { settings } = process;
    this.threads = new WorkerPool(process.machine, kernel, {
      workers: Math.min(ioMaxConcurrency(settings), THREADS_PER_CPU * settings["scanlens.cpus"]),
      openFiles: () => sync.openFiles,
      fanOut: 0,
      verifies: false,
    });
  }

  submit(reads: readonly Read[]): void {
    const { process } = this;
    const { host, settings } = process;
    const { inFlight, blocks } = resolveServer(settings).uringOffload;
    this.kernel.spend(process, host.systemCallUs);
    for (const read of reads) {
      this.kernel.spend(process, read.writeFaultsUs);
      process.catchUp();
      const offload = !this.kernel.direct && (this.inFlight.size >= inFlight || read.blocks >= blocks);
      this.inFlight.set(read, offload ? this.offload(read) : this.issue(read));
    }
  }

  isComplete(read: Read): boolean {
    return read.doneAtUs < Infinity && !this.inFlight.has(read);
  }

  wait(read: Read): boolean {
    const { process } = this;
    const { host } = process;
    const sleeps = read.doneAtUs > process.nowUs;
    if (sleeps) {
      if (this.inFlight.get(read) === "thread") this.threads.sleepOn(read);
      else {
        read.runToEnd();
        process.waitForDevice(read.doneAtUs);
      }
      this.kernel.spend(process, host.systemCallUs);
      process.catchUp();
    }
    this.reap(Math.max(process.nowUs, read.doneAtUs));
    return sleeps;
  }

  private offload(read: Read): Path {
    this.threads.enqueue(read);
    this.threads.signal(this.process);
    return "thread";
  }

  private issue(read: Read): Path {
    const { process } = this;
    const issued = this.kernel.read(this.sync.openFiles, read, process.nowUs);
    this.continueRead(read, issued, process.nowUs);
    if (read.doneAtUs > process.nowUs) return "inline";
    this.kernel.spend(process, this.kernel.copyUs(read.blocks));
    return "copied";
  }

  /** When a page that the read stopped at arrives, the kernel interrupts the backend to go on with it. */
  private continueRead(read: Read, { cpuUs, dataAtUs, resume }: ReadProgress, atUs: number): void {
    const { process } = this;
    const { trace } = process;
    this.kernel.spend(process, cpuUs);
    if (resume)
      process.machine.clock.schedule(dataAtUs, (readyAtUs) => this.continueRead(read, resume(readyAtUs), readyAtUs));
    else {
      read.doneAtUs = Math.max(dataAtUs, atUs + cpuUs);
      trace.noteRead(read.submittedAtUs, read.doneAtUs);
    }
  }

  /** Takes every completion that is ready, not just the one waited for. */
  private reap(atUs: number): void {
    const { process } = this;
    for (const [read, path] of this.inFlight) {
      if (read.doneAtUs > atUs) continue;
      if (path === "inline") this.kernel.spend(process, this.kernel.copyUs(read.blocks));
      process.spendCpu(read.verifyUs);
      this.inFlight.delete(read);
    }
  }
}
