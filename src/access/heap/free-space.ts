/**
 * The room on a table's pages, and what its free space map says of that: RelationGetBufferForTuple() in hio.c. A table's
 * description gives each page's rows, but not their sizes, so these are all taken to be of the mean size.
 */
import { uniform } from "../../common/random";
import { align, HEAP_TUPLE_HEADER_BYTES, LINE_POINTER_BYTES } from "../../data/heap/tuple";
import type { Table } from "../../schema/catalog";
import { BLOCK_BYTES } from "../../settings/profile";
import { defaultWidthBytes, typeStorage } from "../../types/types";

/** A page, less its header. */
export const HEAP_ROOM_BYTES = 8168;
/** FSM_CAT_STEP: the map rounds a page's room down to this. */
const MAP_STEP_BYTES = 32;
/** The mean size is known only so well, so a page with less room than this share is taken to have been filled. */
const SIZE_ERROR = 0.05;
/** The search for a page looks at no more than this many, spread over the table. */
const SEARCHED_BLOCKS = 2 ** 16;
const COMPARED_PAGES = 8;

export class FreeSpace {
  /** What fillfactor keeps for the new versions of a page's own rows. */
  readonly reservedBytes: number;
  private readonly taken = new Map<number, number>();
  private searched = 0;

  constructor(
    private readonly table: Table,
    private readonly meanTupleBytes: number,
  ) {
    this.reservedBytes = (BLOCK_BYTES * (100 - table.fillfactor)) / 100;
  }

  /** Once the page has been pruned, which any visit does to one that is nearly full. */
  on(block: number): number {
    const room =
      block >= this.table.data.heap.blocks ? HEAP_ROOM_BYTES : (this.unfilled(block) ?? this.leftOver(block));
    return room - (this.taken.get(block) ?? 0);
  }

  take(block: number, tupleBytes: number): void {
    this.taken.set(block, (this.taken.get(block) ?? 0) + tupleBytes + LINE_POINTER_BYTES);
  }

  /** Whether a row from elsewhere may go there. An empty page takes any. */
  admits(block: number, tupleBytes: number): boolean {
    const free = this.on(block);
    return free === HEAP_ROOM_BYTES || free >= tupleBytes + LINE_POINTER_BYTES + this.reservedBytes;
  }

  /** The next page that the map offers, and after those the last. Undefined if the table must be extended. */
  find(tupleBytes: number): number | undefined {
    const { heap } = this.table.data;
    const step = Math.ceil(heap.blocks / SEARCHED_BLOCKS);
    const needed = align(tupleBytes + this.reservedBytes, MAP_STEP_BYTES);
    for (; this.searched < heap.blocks; this.searched += step) {
      const block = this.searched;
      if (tupleBytes >= this.meanTupleBytes && this.unfilled(block) === undefined) continue;
      // Only VACUUM records the room that dead rows leave. Otherwise the map has what was left when the page filled up.
      const isRecorded = heap.isAllVisible(block) || this.leftOver(block) + this.reservedBytes >= needed;
      if (isRecorded && this.on(block) >= needed && this.admits(block, tupleBytes)) return block;
    }
    return heap.blocks > 0 && this.admits(heap.blocks - 1, tupleBytes) ? heap.blocks - 1 : undefined;
  }

  /** A page's room, unless it has been filled, and so has less than a mean row takes. */
  private unfilled(block: number): number | undefined {
    const { heap, dead } = this.table.data;
    const rows = dead
      ? heap.rowsOn(block).filter((row) => !dead.has(row)).length
      : heap.firstRowOf(block + 1) - heap.firstRowOf(block);
    const unused = HEAP_ROOM_BYTES - rows * (this.meanTupleBytes + LINE_POINTER_BYTES);
    const isFilled = unused < this.meanTupleBytes + SIZE_ERROR * HEAP_ROOM_BYTES && block < heap.blocks - 1;
    return isFilled ? undefined : Math.max(0, unused);
  }

  /** A page was full when the next row did not fit. Where the pages around it hold as many rows, those are all of one size. */
  private leftOver(block: number): number {
    const { heap } = this.table.data;
    const rowsOn = (page: number): number => heap.firstRowOf(page + 1) - heap.firstRowOf(page);
    const rowBytes = this.meanTupleBytes + LINE_POINTER_BYTES;
    const unused = HEAP_ROOM_BYTES - this.reservedBytes - rowsOn(block) * rowBytes;
    const first = Math.max(0, Math.min(block, heap.blocks - 1 - COMPARED_PAGES));
    const rows = rowsOn(block);
    let isRegular = true;
    for (let page = first; isRegular && page < Math.min(first + COMPARED_PAGES, heap.blocks); page++)
      isRegular = rowsOn(page) === rows;
    return isRegular && unused >= 0 && unused < rowBytes
      ? unused
      : uniform(21, block) * Math.min(rowBytes, HEAP_ROOM_BYTES);
  }
}

/** The size of a row whose fields take these bytes. A field of 0 is NULL, and a fraction stands for a mean. */
export function tupleBytesOf({ attributes }: Pick<Table, "attributes">, fieldBytes: readonly number[]): number {
  const bitmapBytes = fieldBytes.includes(0) && attributes.length > 8 ? align(Math.ceil(attributes.length / 8) - 1) : 0;
  const dataBytes = attributes.reduce((offset, { type }, at) => {
    const { lengthBytes, alignBytes } = typeStorage(type);
    return (fieldBytes[at] === lengthBytes ? align(offset, alignBytes) : offset) + fieldBytes[at]!;
  }, 0);
  return HEAP_TUPLE_HEADER_BYTES + bitmapBytes + align(dataBytes);
}

/** What each column takes in a typical row. */
export function meanFieldBytes({ attributes, statistics }: Table): number[] {
  return attributes.map(({ name, type, generated }) => {
    if (generated?.stored === false) return 0;
    const { averageWidthBytes = defaultWidthBytes(type), nullFraction = 0 } =
      statistics.of({ kind: "column", name, type }) ?? {};
    const { lengthBytes } = typeStorage(type);
    return (lengthBytes > 0 ? lengthBytes : averageWidthBytes) * (1 - nullFraction);
  });
}
