/** The files that DDL writes whole, and the catalog rows that record them: index_build(), ATRewriteTable() and their kin. */
import { HEAP_RECORD_BYTES } from "../../access/heap/write";
import { accessMethodOf } from "../../access/methods";
import { PageWriter, type Written } from "../../access/page-writer";
import { LINE_POINTER_BYTES } from "../../data/heap/tuple";
import type { Changes } from "../../engine/postgres/wal";
import type { MaintenanceWork } from "../../planner/plan";
import { rowsPerPage } from "../../planner/utility/steps";
import type { Table } from "../../schema/catalog";
import { BLOCK_BYTES } from "../../settings/profile";
import type { Execution } from "../execution";
import { readBlocks } from "./read-blocks";

type Work<Kind> = MaintenanceWork & { kind: Kind };

/** What a page of a new index holds, at the usual fillfactor. */
const BUILT_PAGE_BYTES = 0.88 * BLOCK_BYTES;
/** The ring of BAS_BULKWRITE, which takes no more than an eighth of shared buffers. */
const BULK_WRITE_RING_BLOCKS = 2048;

/** Each returns the blocks that it adds. */
export function buildIndex(execution: Execution, { table, index, workers }: Work<"Build">): number {
  const { backend, host } = execution;
  const { cpuUs, sortedBytes, isBuffered, recordBytes } = accessMethodOf(index).buildWork(index, host);
  const { pages } = index.statistics;
  // Only a build that sorts is shared among workers.
  const participants = sortedBytes === undefined ? 1 : 1 + workers;
  backend.spend(cpuUs / participants + (participants > 1 ? host.parallelLaunchUs : 0));
  spillSort(execution, sortedBytes ?? 0);
  logNewFile(
    execution,
    table,
    { name: index.name, kind: "index" },
    {
      ...(isBuffered ? { dirtied: pages, extended: pages } : { written: pages }),
      ...(recordBytes === undefined
        ? { images: pages, imageBytes: pages * BUILT_PAGE_BYTES }
        : { records: index.statistics.rows, recordBytes }),
    },
  );
  return pages;
}

export function writeHeap(execution: Execution, work: Work<"Rewrite" | "Fill">, rows: number): number {
  const { table, tupleBytes, isByRow, isSorted } = work;
  const { backend, host, settings } = execution;
  const blocks = Math.ceil(rows / rowsPerPage(table, tupleBytes));
  const buffered = isByRow ? Math.min(BULK_WRITE_RING_BLOCKS, settings.shared_buffers / 8) : 0;
  const sortUs = isSorted ? host.sortRowUs + Math.log2(Math.max(2, rows)) * host.sortComparisonUs : 0;
  backend.spend(rows * (host.heapWriteUs + sortUs));
  if (isSorted) spillSort(execution, rows * tupleBytes);
  logNewFile(
    execution,
    table,
    { name: table.whole.name, kind: "table" },
    {
      written: Math.max(0, blocks - buffered),
      ...(isByRow
        ? {
            dirtied: blocks,
            extended: blocks,
            records: rows,
            recordBytes: rows * (tupleBytes + HEAP_RECORD_BYTES.insert),
          }
        : { images: blocks, imageBytes: rows * (tupleBytes + LINE_POINTER_BYTES) }),
    },
  );
  // The builds that follow find the end of the new heap in the caches.
  const { heap } = table.data;
  execution.file(heap, "heap", heap.blocks, {
    inSharedBuffers: (block) => block >= heap.blocks - buffered,
    inPageCache: (block) => heap.blocks <= settings["scanlens.page_cache"] && block < heap.blocks,
  });
  return blocks + (work.old ? copyToast(execution, work.old) : 0);
}

/** SET TABLESPACE copies the blocks as they are, and leaves the indexes. */
export function copyRelation(execution: Execution, table: Table): number {
  return copyBlocks(execution, table, table.data, "table") + copyToast(execution, table);
}

function copyToast(execution: Execution, table: Table): number {
  return table.data.toast ? copyBlocks(execution, table, table.data.toast, "TOAST") : 0;
}

function copyBlocks(
  execution: Execution,
  table: Table,
  data: Pick<Table["data"], "heap">,
  kind: Written["kind"],
): number {
  const { blocks } = data.heap;
  readBlocks(execution, execution.heapFile(data), blocks, execution.host.heapPageUs);
  logNewFile(
    execution,
    table,
    { name: table.whole.name, kind },
    { written: blocks, images: blocks, imageBytes: blocks * BLOCK_BYTES },
  );
  return blocks;
}

/** With wal_level = minimal, a file that its own transaction has made is synced, and not logged. */
function logNewFile(
  execution: Execution,
  { isUnlogged }: Table,
  named: Pick<Written, "name" | "kind">,
  changes: Changes,
): void {
  const isLogged = !isUnlogged && execution.settings.wal_level !== "minimal";
  new PageWriter(execution, execution.file(named, "heap", 0), named, isLogged).count(changes);
}

function spillSort(execution: Execution, bytes: number): void {
  if (bytes > execution.settings.maintenance_work_mem * 1024) execution.spill(bytes, bytes);
}

/** How many indexes each catalog has, where that is not two. */
const CATALOG_INDEXES: Partial<Record<string, number>> = { pg_class: 3, pg_constraint: 5, pg_trigger: 3 };
/** How full a catalog's page is, and the size of a row's record, as pg_walinspect shows them. */
const CATALOG_PAGE_BYTES = 5400;
const CATALOG_RECORD_BYTES = 100;

/** A new row changes a page of the catalog, and in each of its indexes a leaf under the root. */
export function updateCatalogs(execution: Execution, catalogs: readonly string[]): void {
  execution.backend.spend(execution.host.utilityUs);
  const named = { name: "system catalogs", kind: "catalog" } as const;
  for (const catalog of catalogs) {
    const indexes = CATALOG_INDEXES[catalog] ?? 2;
    const pages = new PageWriter(execution, execution.file({ catalog }, "heap", 1 + 2 * indexes), named, true);
    for (let block = 0; block <= 2 * indexes; block++) pages.read(block);
    for (let block = 0; block <= indexes; block++)
      pages.change(block, CATALOG_RECORD_BYTES, CATALOG_PAGE_BYTES, "inBulk");
  }
}
