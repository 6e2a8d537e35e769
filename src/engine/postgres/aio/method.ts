/** What an io_method must do, as IoMethodOps in PostgreSQL 18's aio_internal.h. */
import type { BlockRange } from "../../linux/kernel";
import type { Process } from "../../process";
import type { RelationFile } from "../../relation-file";

const PAGES_PER_BLOCK = 2;
/** do_fault_around() in Linux maps 16 pages at a read fault, which takes about as long as two write faults. */
const READ_FAULT_SHARE = 2 / 16;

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
    /** Those that go into buffers which the owner has never used. */
    private readonly untouchedBlocks: number,
  ) {}

  /** The owner's page faults if it copies the blocks itself. A write faults on each page. */
  get writeFaultsUs(): number {
    return this.untouchedBlocks * PAGES_PER_BLOCK * this.owner.settings["scanlens.page_fault"];
  }

  /** Those if an I/O worker copies them, and the owner only reads them. */
  get readFaultsUs(): number {
    return this.writeFaultsUs * READ_FAULT_SHARE;
  }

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
