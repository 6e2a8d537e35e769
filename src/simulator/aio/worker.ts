/**
 * io_method = worker, as in PostgreSQL 18's method_worker.c. At most io_workers reads reach the kernel at once, and
 * each worker has its own descriptors, so read-ahead sees only its share of a scan. Omitted: other backends' reads.
 */
import type { Kernel } from "../kernel";
import type { Machine } from "../machine";
import type { IoMethod, Read } from "./method";
import type { SyncIo } from "./sync";
import { WorkerPool } from "./worker-pool";

/** A ring of 64 with one entry kept empty. */
const QUEUE_CAPACITY = 63;
const WAKEUP_FANOUT = 2;

export class WorkerMethod implements IoMethod {
  private readonly pool: WorkerPool;

  constructor(
    machine: Machine,
    kernel: Kernel,
    private readonly sync: SyncIo,
  ) {
    this.pool = new WorkerPool(machine, kernel, {
      workers: machine.settings.io_workers,
      openFiles: () => new Map(),
      fanOut: WAKEUP_FANOUT,
      verifies: true,
    });
  }

  submit(reads: readonly Read[]): void {
    const room = QUEUE_CAPACITY - this.pool.queued;
    for (const read of reads.slice(0, room)) this.pool.enqueue(read);
    this.pool.signal();
    for (const read of reads.slice(room)) this.sync.read(read);
  }

  isComplete(read: Read): boolean {
    return read.doneAtUs < Infinity;
  }

  wait(read: Read): boolean {
    this.pool.sleepOn(read);
    return true;
  }
}
