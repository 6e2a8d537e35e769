/**
 * io_method = worker, as in PostgreSQL's method_worker.c. Each worker does one read at a time, and has its own
 * descriptors, so read-ahead sees only its share of a scan. From 19 the pool starts small, and a backlog makes it grow.
 * Omitted: idle workers' exit, and 19's rule that a worker often woken in vain wakes no other.
 */
import { resolveServer } from "../../../settings/settings";
import type { Kernel } from "../../linux/kernel";
import { ioWorkers } from "../limits";
import type { Machine, Process } from "../../process";
import type { IoMethod, Read } from "./method";
import type { SyncIo } from "./sync";
import { WorkerPool } from "./worker-pool";

/** A ring of 64 with one entry kept empty. */
const QUEUE_CAPACITY = 63;

/** The server's I/O workers, which all its backends share. */
export function startIoWorkers(machine: Machine, kernel: Kernel): WorkerPool {
  const { settings } = machine;
  const { min, max } = ioWorkers(settings);
  return new WorkerPool(machine, kernel, {
    workers: min,
    growth: { maxWorkers: max, intervalUs: 1000 * settings.io_worker_launch_interval },
    openFiles: () => new Map(),
    fanOut: resolveServer(settings).workerFanOut,
    verifies: true,
  });
}

export class WorkerMethod implements IoMethod {
  constructor(
    private readonly process: Process,
    private readonly pool: WorkerPool,
    private readonly sync: SyncIo,
  ) {}

  /** pgaio_worker_submit(). The backend itself does the reads for which the queue has no room. */
  submit(reads: readonly Read[]): void {
    const room = QUEUE_CAPACITY - this.pool.queued;
    for (let at = 0; at < Math.min(room, reads.length); at++) {
      this.pool.enqueue(reads[at]!);
      this.process.spendCpu(reads[at]!.readFaultsUs);
    }
    this.pool.signal(this.process);
    for (let at = room; at < reads.length; at++) this.sync.read(reads[at]!);
  }

  isComplete(read: Read): boolean {
    return read.doneAtUs <= this.process.nowUs;
  }

  wait(read: Read): boolean {
    this.pool.sleepOn(read);
    return true;
  }
}
