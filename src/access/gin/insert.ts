/** gininsert() in PostgreSQL 18's gininsert.c, and the pending list of ginfast.c, which is emptied when it passes its limit. */
import type { GinIndex } from "./build";
import {
  INDEX_RECORD_BYTES,
  insertOnPages,
  type BuildWork,
  type InsertDesc,
  type Inserter,
  type NewEntry,
} from "../insert";
import { isStandIn } from "../../data/hidden/values";
import { elementsOf } from "../../expression/search/elements";
import { PAGE_ROOM_BYTES } from "../size";
import { pagesHit } from "../page-writer";
import { scattered } from "../../data/layout/permutation";
import { BLOCK_BYTES } from "../../settings/profile";
import { mix } from "../../common/random";
import type { HostProfile } from "../../settings/host";

/** The record that appends to the list holds the whole metapage. */
const PENDING_RECORD_BYTES = 140;
/** The mean share of a page that is in use. */
const FILL = 0.65;
/** A TID in a posting list. */
const POSTING_BYTES = 3;

export function beginInsert(index: GinIndex, desc: InsertDesc): Inserter {
  const { context, pages } = desc;
  const { entryPages, dataPages, pendingPages, entries, rowEntries, rowBytes, pendingLimitPages, levels } =
    index.layout();
  const entriesIn = ({ values, oldBlock }: NewEntry): number =>
    oldBlock === undefined && values.every((value) => value !== undefined && !isStandIn(value))
      ? values.reduce((sum: number, value, key) => sum + Math.max(1, elementsOf(index.kinds[key]!, value!).length), 0)
      : rowEntries;
  const entryBytes = rowBytes / Math.max(rowEntries, Number.EPSILON);
  let [listBytes, addedEntries] = [pendingPages * PAGE_ROOM_BYTES, 0];

  /** Each different element is one search of the entry tree, which rewrites its entry or adds to its posting tree. */
  function merge(count: number): void {
    const different = pagesHit(entries, count);
    const touched = Math.round(pagesHit(entryPages, different) + pagesHit(dataPages, different));
    const recordBytes =
      (different * (INDEX_RECORD_BYTES + (FILL * PAGE_ROOM_BYTES * entryPages) / entries) + count * POSTING_BYTES) /
      Math.max(1, touched);
    const order = scattered(entryPages + dataPages, addedEntries);
    for (let at = 0; at < touched; at++) {
      pages.read(1 + order.rowAt(at));
      pages.change(1 + order.rowAt(at), recordBytes, FILL * BLOCK_BYTES, "inBulk");
    }
    context.backend.spend(count * context.host.ginEntryUs + different * levels.length * context.host.indexPageUs);
  }

  return {
    insert(entry) {
      const count = entriesIn(entry);
      context.backend.spend(count * context.host.ginEntryUs + context.host.indexInsertUs);
      if (pendingLimitPages === 0) {
        for (let at = 0; at < count; at++)
          insertOnPages(index, desc, mix(entry.seed, at), { read: 1, usedShare: FILL });
        return;
      }
      addedEntries += count;
      pages.read(0);
      pages.change(0, PENDING_RECORD_BYTES + count * entryBytes, 0);
    },
    finish(scale) {
      if (pendingLimitPages === 0 || addedEntries === 0) return;
      const [before, limitBytes] = [listBytes, pendingLimitPages * PAGE_ROOM_BYTES];
      listBytes += scale * addedEntries * entryBytes;
      // The pages of an emptied list are used again.
      const extended =
        Math.ceil(Math.min(listBytes, limitBytes) / PAGE_ROOM_BYTES) - Math.ceil(before / PAGE_ROOM_BYTES);
      pages.count({ dirtied: Math.max(0, extended), extended: Math.max(0, extended) });
      const cleanups = Math.floor(listBytes / limitBytes);
      if (cleanups > 0) {
        for (let at = 0; at < pendingPages; at++) pages.read(1 + entryPages + dataPages + at);
        pages.count({ dirtied: pendingPages });
        const first = { ...context.backend.counters };
        merge(limitBytes / entryBytes);
        // The later ones are like the first, and find their pages changed already.
        const { walBytes, walImageBytes, walRecords, cpuUs } = context.backend.counters;
        const recordBytes = walBytes - walImageBytes - (first.walBytes - first.walImageBytes);
        pages.count({
          records: (cleanups - 1) * (walRecords - first.walRecords),
          recordBytes: (cleanups - 1) * recordBytes,
        });
        context.backend.spend((cleanups - 1) * (cpuUs - first.cpuUs));
      }
      [listBytes, addedEntries] = [listBytes % limitBytes, 0];
    },
  };
}

/** ginbuild collects the entries in memory, and logs the pages when they are finished. */
export function buildWork(index: GinIndex, host: HostProfile): BuildWork {
  return { cpuUs: index.statistics.rows * index.layout().rowEntries * host.ginEntryUs, isBuffered: true };
}
