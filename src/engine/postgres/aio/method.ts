/** What an io_method must do, as IoMethodOps in PostgreSQL 18's aio_internal.h. */
import type { BlockRange } from "../../linux/kernel";
import type { Process } from "../../process";
import type { RelationFile } from "../../relation-file";

/** One read in progress, like PgAioHandle. Each time is infinite until it is known. */
export class Read implements BlockRange {
  submittedAtUs = Infinity;
  /** When a process took it to the kernel. */
  startedAtUs = Infinity;
  dataAtUs = Infinity;
  /** When that process ran again, and began to copy. */
  resumedAtUs = Infinity;
  /** When the data is in its buffers. */
  doneAtUs = Infinity;

  constructor(
    readonly owner: Process,
    readonly file: RelationFile,
    readonly block: number,
    readonly blocks: number,
  ) {}

  /** The CPU time for its checksums, which falls to whichever process completes it. */
  get verifyUs(): number {
    const { host, settings } = this.owner;
    return settings.data_checksums ? this.blocks * host.checksumBlockUs : 0;
  }

  /**
   * Lets the I/O workers and the kernel run on until its end is known. The caller then counts the time that it slept.
   */
  runToEnd(): void {
    while (this.doneAtUs === Infinity) this.owner.machine.clock.runNextEvent();
  }
}

export interface IoMethod {
  submit(reads: readonly Read[]): void;
  /** Whether the backend can tell, without asking the kernel, that the blocks are ready and verified. */
  isComplete(read: Read): boolean;
  /** Blocks the backend until an incomplete read is complete. Returns whether it had to sleep. */
  wait(read: Read): boolean;
}
