/** What an io_method must do, as IoMethodOps in PostgreSQL 18's aio_internal.h. */
import type { BlockRange } from "../../linux/kernel";
import type { Machine } from "../../machine";
import type { RelationFile } from "../../relation-file";

/** PgAioHandle. Each time is infinite until it is known. */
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
    readonly file: RelationFile,
    readonly block: number,
    readonly blocks: number,
  ) {}
}

export interface IoMethod {
  submit(reads: readonly Read[]): void;
  /** Whether the backend can tell, without asking the kernel, that the blocks are ready and verified. */
  isComplete(read: Read): boolean;
  /** Blocks the backend until an incomplete read is complete. Returns whether it had to sleep. */
  wait(read: Read): boolean;
}

/** Whoever completes a read verifies its blocks. */
export function verifyUs({ host, settings }: Machine, read: Read): number {
  return settings.data_checksums ? read.blocks * host.checksumBlockUs : 0;
}
