/** heap_vacuum_rel() in PostgreSQL 18's vacuumlazy.c, and acquire_sample_rows() in analyze.c. Omitted: freezing, and cost delays. */
import { HEAP_ROOM_BYTES, meanFieldBytes, tupleBytesOf } from "../../access/heap/free-space";
import { PageWriter, pagesHit, type Written } from "../../access/page-writer";
import type { Heap } from "../../data/heap/heap";
import { LINE_POINTER_BYTES } from "../../data/heap/tuple";
import { ordinals, spread } from "../../data/layout/permutation";
import type { Table } from "../../schema/catalog";
import { BLOCK_BYTES } from "../../settings/profile";
import type { Execution } from "../execution";
import { readBlocks } from "./read-blocks";

/** SKIP_PAGES_THRESHOLD: a shorter run of all-visible pages is read all the same. */
const SKIP_PAGES = 32;
/** BYPASS_THRESHOLD_PAGES: with dead rows on a smaller share of the pages, the indexes are left alone. */
const BYPASS_SHARE = 0.02;
/** The default of vacuum_buffer_usage_limit. */
const RING_BLOCKS = 256;
/** The records that prune a page and mark it all-visible, and what each dead row adds to them. */
const PAGE_RECORD_BYTES = 120;
const DEAD_RECORD_BYTES = 2;
const SAMPLE_BLOCKS = 512;

export function vacuum(execution: Execution, table: Table): void {
  const { host, settings } = execution;
  const { heap, dead } = table.data;
  const rowBytes = tupleBytesOf(table, meanFieldBytes(table)) + LINE_POINTER_BYTES;
  const sample = spread(heap.blocks, SAMPLE_BLOCKS);
  const scale = heap.blocks / Math.max(1, sample.length);
  // Where the dead rows are not described, they are taken to fill what the live ones leave of a page.
  const pages = sample
    .filter((block) => !heap.isAllVisible(block))
    .map((block) => {
      const rows = heap.rowsOn(block);
      const room = Math.floor((HEAP_ROOM_BYTES * table.fillfactor) / 100 / rowBytes);
      const live = dead ? rows.filter((row) => !dead.has(row)).length : rows.length;
      return { live, dead: dead ? rows.length - live : Number(2 * live < room) * (room - live) };
    });
  const total = (of: (page: (typeof pages)[0]) => number): number =>
    scale * pages.reduce((sum, page) => sum + of(page), 0);
  const [changed, deadRows, withDead] = [
    total(() => 1),
    total((page) => page.dead),
    total((page) => Number(page.dead > 0)),
  ];
  const rewritten = (
    named: Pick<Written, "name" | "kind">,
    dirtied: number,
    imageBytes: number,
    recordBytes: number,
  ): void => {
    const images = settings.full_page_writes && imageBytes > 0 ? { images: dirtied, imageBytes } : {};
    const changes = { dirtied, written: Math.max(0, dirtied - RING_BLOCKS), records: dirtied, recordBytes, ...images };
    new PageWriter(execution, execution.file(named, "heap", 0), named, !table.isUnlogged).count(changes);
  };
  // A page is imaged when its first hint bit is set, with the dead rows that no one has pruned yet.
  const deadBytes = dead ? rowBytes : LINE_POINTER_BYTES;
  const own = { name: table.whole.name, kind: "table" } as const;
  const heapRecords = (count: number): number => count * PAGE_RECORD_BYTES + deadRows * DEAD_RECORD_BYTES;

  const read = Math.round(scale * sample.filter((block) => !isSkipped(heap, block)).length);
  readBlocks(
    execution,
    execution.heapFile(table.data),
    read,
    (host.heapFetchUs * (heap.rows + deadRows)) / Math.max(1, heap.blocks),
  );
  rewritten(
    own,
    changed,
    total((page) => page.live * rowBytes + page.dead * deadBytes),
    heapRecords(changed),
  );
  if (withDead <= BYPASS_SHARE * heap.blocks) return;

  for (const index of table.indexes) {
    const { pages: blocks, rows } = index.statistics;
    const deadEntries = (deadRows * rows) / Math.max(1, heap.rows);
    readBlocks(
      execution,
      execution.file({ index }, "index", blocks, execution.cacheState("index")),
      blocks,
      (host.heapFetchUs * (rows + deadEntries)) / blocks,
    );
    const dirtied = pagesHit(blocks, deadEntries);
    const liveShare = rows / Math.max(1, rows + deadEntries);
    rewritten(
      { name: index.name, kind: "index" },
      dirtied,
      dirtied * liveShare * BLOCK_BYTES,
      dirtied * PAGE_RECORD_BYTES + deadEntries * DEAD_RECORD_BYTES,
    );
  }
  // The ring has long since lost the pages that the second pass goes back to. Their images are in the WAL already.
  const again = execution.file({ table }, "heap", heap.blocks, {
    ...execution.cacheState("heap"),
    inPageCache: () => heap.blocks <= settings["scanlens.page_cache"],
  });
  const evicted = Math.round(Math.max(0, withDead - RING_BLOCKS));
  readBlocks(execution, again, evicted, host.heapPageUs);
  rewritten(own, evicted, 0, heapRecords(withDead));
}

function isSkipped(heap: Heap, block: number): boolean {
  const first = block - (block % SKIP_PAGES);
  return ordinals(Math.min(SKIP_PAGES, heap.blocks - first)).every((at) => heap.isAllVisible(first + at));
}

/** 300 times default_statistics_target. */
const SAMPLE_ROWS = 30_000;

/** It reads as many blocks as it wants rows, and sorts those rows by each column. */
export function analyze(execution: Execution, { data, attributes }: Table): void {
  const { backend, host } = execution;
  const { blocks, rows } = data.heap;
  const [read, kept] = [Math.min(blocks, SAMPLE_ROWS), Math.min(rows, SAMPLE_ROWS)];
  readBlocks(execution, execution.heapFile(data), read, (host.heapFetchUs * rows) / Math.max(1, blocks), blocks / read);
  backend.spend(attributes.length * kept * (host.sortRowUs + Math.log2(Math.max(2, kept)) * host.sortComparisonUs));
}
