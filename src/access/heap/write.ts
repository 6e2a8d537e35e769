/** heap_insert(), heap_update(), heap_delete() and heap_lock_tuple() in PostgreSQL 18's heapam.c, with the TOAST table's share. */
import type { Table } from "../../schema/catalog";
import { PageWriter, type WriteContext } from "../page-writer";
import { FreeSpace, HEAP_ROOM_BYTES, meanFieldBytes, tupleBytesOf } from "./free-space";
import { CHUNK_BYTES } from "./toast";
import { lazy } from "../../common/lazy";
import { LINE_POINTER_BYTES } from "../../data/heap/tuple";
import { BLOCK_BYTES } from "../../settings/profile";

/** The size of each WAL record, apart from the tuple that it holds, as pg_walinspect shows them. */
export const HEAP_RECORD_BYTES = { insert: 31, multiInsert: -14, update: 50, samePage: 70, mark: 54 };
/** A chunk's own header, and its entry in the index, with their records. */
const CHUNK_RECORD_BYTES = 130;

/** A row's new version. */
export interface NewTuple {
  bytes: number;
  /** Of those, the fields that differ from the old version's. */
  changedBytes: number;
  outOfLineBytes: number;
}

export class HeapWriter {
  readonly fieldBytes: number[];
  private readonly pages: PageWriter;
  private readonly space: FreeSpace;
  private readonly locked = new Set<number>();
  /** smgr_targblock */
  private target: number | undefined;
  private toastBytes = 0;

  private readonly toast = lazy(() => {
    const { context, table } = this;
    const heap = table.data.toast?.heap;
    const file = context.file(heap ?? this, "heap", heap?.blocks ?? 0);
    return new PageWriter(context, file, { name: table.whole.name, kind: "TOAST" }, !table.isUnlogged);
  });

  constructor(
    private readonly context: WriteContext,
    private readonly table: Table,
  ) {
    const { heap } = table.data;
    this.fieldBytes = meanFieldBytes(table);
    this.space = new FreeSpace(table, tupleBytesOf(table, this.fieldBytes));
    this.pages = new PageWriter(
      context,
      context.file(heap, "heap", heap.blocks),
      { name: table.whole.name, kind: "table" },
      !table.isUnlogged,
    );
  }

  /** Returns the row's block. COPY logs a page's rows together. */
  insert(tuple: NewTuple, isCopied = false): number {
    this.context.backend.spend(this.context.host.heapWriteUs);
    this.store(tuple.outOfLineBytes);
    return this.place(tuple.bytes, tuple.bytes + HEAP_RECORD_BYTES[isCopied ? "multiInsert" : "insert"]);
  }

  /** Returns the new version's block. On the old one's page, the record has only what differs. */
  update(row: number, tuple: NewTuple, changed: Iterable<string>): number {
    const block = this.table.data.heap.blockOf(row);
    this.removeChunks(row, changed);
    this.store(tuple.outOfLineBytes);
    if (this.space.on(block) < tuple.bytes + LINE_POINTER_BYTES) {
      this.mark(block, HEAP_RECORD_BYTES.mark);
      return this.place(tuple.bytes, tuple.bytes + HEAP_RECORD_BYTES.update);
    }
    this.mark(block, tuple.changedBytes + HEAP_RECORD_BYTES.samePage);
    this.space.take(block, tuple.bytes);
    return block;
  }

  delete(row: number): void {
    this.mark(this.table.data.heap.blockOf(row), HEAP_RECORD_BYTES.mark);
    this.removeChunks(row, this.table.data.toast?.columns ?? []);
  }

  /** A transaction that holds the lock already has nothing to write. */
  lock(row: number): void {
    if (!this.locked.has(row)) this.mark(this.table.data.heap.blockOf(row), HEAP_RECORD_BYTES.mark);
    this.locked.add(row);
  }

  /** For a row that no scan has found. */
  fetch(row: number): void {
    this.pages.read(this.table.data.heap.blockOf(row));
  }

  /** The scan has just read the page. */
  private mark(block: number, recordBytes: number): void {
    const { backend, host } = this.context;
    backend.countHit(this.pages.file);
    backend.spend(host.heapWriteUs);
    this.pages.change(block, recordBytes, BLOCK_BYTES - this.space.on(block));
  }

  private place(tupleBytes: number, recordBytes: number): number {
    const { space, pages } = this;
    if (this.target === undefined || !space.admits(this.target, tupleBytes))
      this.target = space.find(tupleBytes) ?? pages.extend();
    pages.read(this.target);
    space.take(this.target, tupleBytes);
    pages.change(this.target, recordBytes, BLOCK_BYTES - space.on(this.target));
    return this.target;
  }

  /** New chunks go to the end of the TOAST table, and of its index. */
  private store(bytes: number): void {
    if (bytes === 0) return;
    const chunks = Math.ceil(bytes / CHUNK_BYTES);
    const pagesBefore = Math.ceil(this.toastBytes / HEAP_ROOM_BYTES);
    const extended = Math.ceil((this.toastBytes += bytes) / HEAP_ROOM_BYTES) - pagesBefore;
    this.context.backend.spend(chunks * (this.context.host.heapWriteUs + this.context.host.indexInsertUs));
    this.toast().count(
      { dirtied: extended, extended, records: 2 * chunks, recordBytes: bytes + chunks * CHUNK_RECORD_BYTES },
      "byRow",
    );
  }

  private removeChunks(row: number, columns: Iterable<string>): void {
    const { toast } = this.table.data;
    for (const column of toast ? columns : []) {
      const { from = 0, to = 0 } = toast!.chunksOf(column, row) ?? {};
      for (let chunk = from; chunk < to; chunk++) {
        this.toast().read(toast!.heap.blockOf(chunk));
        this.toast().change(toast!.heap.blockOf(chunk), HEAP_RECORD_BYTES.mark, BLOCK_BYTES);
      }
    }
  }
}
