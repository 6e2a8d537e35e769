/**
 * The TOAST table and its index, as heaptoast.c and toast_internals.c fill them. Chunks follow the order of their rows,
 * and each row is taken to begin where rows of the mean size would have it begin.
 */
import { INT8 } from "../../types/types";
import { Btree, BTREE_FILLFACTOR } from "../btree/pages/btree";
import type { Toast } from "../../data/table-data";
import { Heap } from "../../data/heap/heap";
import { columnFromRanks, plainTraits } from "../../data/layout/column";
import { IDENTITY, ordinals, spread } from "../../data/layout/permutation";
import { RowSet } from "../../data/layout/row-set";
import { keyOn } from "../../data/layout/sort";
import { lazy } from "../../common/lazy";
import { pack } from "../../data/heap/packing";
import { align } from "../../data/heap/tuple";

export const CHUNK_BYTES = 1996;
/** The tuple's header, chunk_id, chunk_seq and the length word. */
const CHUNK_HEADER_BYTES = 36;
const SAMPLE_ROWS = 128;
const PACKED_CHUNKS = 2048;

/** `outOfLineAt` gives the stored bytes of a row's values that were moved out, by column. */
export function toastOf(rows: number, outOfLineAt: (row: number) => ReadonlyMap<string, number>): Toast | undefined {
  const sample = spread(rows, SAMPLE_ROWS).map(outOfLineAt);
  const sizes = sample.flatMap((values) => [...values.values()].flatMap(chunkSizes));
  if (sizes.length === 0) return undefined;
  const chunksPerRow = sizes.length / sample.length;
  const chunks = Math.ceil(rows * chunksPerRow);
  const tupleBytes = (chunk: number): number => align(CHUNK_HEADER_BYTES + sizes[chunk % sizes.length]!);
  const { density } = pack(Math.min(chunks, PACKED_CHUNKS), tupleBytes, { fillfactor: 100, usesFreeSpaceMap: true });
  const index = lazy((): Toast["index"] => {
    // An OID and an int4 take the room of one int8.
    const key = keyOn(columnFromRanks(plainTraits(INT8), chunks, IDENTITY.rowAt, IDENTITY), {
      descending: false,
      nullsFirst: false,
    });
    const contents = { members: RowSet.all(chunks), keys: [key], included: [] };
    const btree = new Btree(contents, { fillfactor: BTREE_FILLFACTOR, deduplicate: false, grown: true });
    return {
      blocks: btree.blocks,
      blocksFor(from, to) {
        const blocks = btree.pathTo(btree.paging.leafAt(from));
        for (let leaf = btree.paging.leafAt(from) + 1; leaf <= btree.paging.leafAt(to - 1); leaf++)
          blocks.push(btree.blockOf(0, leaf));
        return blocks;
      },
    };
  });
  return {
    heap: new Heap([{ rows: chunks, density: { itemsPerPage: density.itemsPerPage }, allVisibleShare: 0 }]),
    get index() {
      return index();
    },
    columns: new Set(sample.flatMap((values) => [...values.keys()])),
    chunksOf(column, row) {
      let from = Math.floor(row * chunksPerRow);
      for (const [name, bytes] of outOfLineAt(row)) {
        const count = Math.ceil(bytes / CHUNK_BYTES);
        const to = Math.min(chunks, from + count);
        if (name === column) return { from: Math.max(0, to - count), to, bytes };
        from = to;
      }
      return undefined;
    },
  };
}

function chunkSizes(bytes: number): number[] {
  return ordinals(Math.ceil(bytes / CHUNK_BYTES)).map((chunk) => Math.min(CHUNK_BYTES, bytes - chunk * CHUNK_BYTES));
}
