/** What passes between the executor and an access method when an index gets an entry, or is built. */
import type { Value } from "../expression/expression";
import type { Index, Table } from "../schema/catalog";
import type { PageWriter, WriteContext } from "./page-writer";
import { BLOCK_BYTES } from "../settings/profile";
import { uniform } from "../common/random";

export interface NewEntry {
  /** By key. Undefined where it is not known. */
  values: readonly (Value | undefined)[];
  /** Its key is greater than any before, as a sequence's or a clock's is. */
  isLast: boolean;
  /** The heap block of the new version. */
  block: number;
  /** That of the old version, if it has the same key. */
  oldBlock?: number | undefined;
  /** Differs from row to row. */
  seed: number;
}

export interface InsertDesc {
  context: WriteContext;
  table: Table;
  pages: PageWriter;
}

export interface Inserter {
  /** aminsert */
  insert(entry: NewEntry): void;
  /** For ON CONFLICT: the row that has this key. */
  find?(values: readonly Value[]): number | undefined;
  /** Does what was put off to the statement's end. Each insert since the last call stands for `scale` of them. */
  finish?(scale: number): void;
}

/** What ambuild does after the scan of the heap. */
export interface BuildWork {
  cpuUs: number;
  /** The bytes that go through a sort. */
  sortedBytes?: number;
  /** Its pages go through shared buffers. Otherwise they are written straight to the file. */
  isBuffered?: boolean;
  /** Set if it logs each entry. Otherwise it logs each finished page. */
  recordBytes?: number;
}

/** An index's WAL record, apart from the entry. */
export const INDEX_RECORD_BYTES = 48;

/** For a method whose pages are not modelled one by one: reads so many pages, and changes the last ones. */
export function insertOnPages(
  { statistics }: Index,
  { pages }: InsertDesc,
  seed: number,
  { read, changed = 1, usedShare }: { read: number; changed?: number; usedShare: number },
): void {
  const entryBytes = (usedShare * BLOCK_BYTES * statistics.pages) / Math.max(1, statistics.rows);
  for (let visit = 0; visit < read; visit++) {
    const block = Math.floor(uniform(seed, visit) * statistics.pages);
    pages.read(block);
    if (visit >= read - changed)
      pages.change(block, INDEX_RECORD_BYTES + Math.min(entryBytes, BLOCK_BYTES) / changed, usedShare * BLOCK_BYTES);
  }
  if (uniform(seed + 1, read) * statistics.rows < statistics.pages) pages.extend();
}
