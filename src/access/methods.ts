/** The index access methods that are modelled, like pg_am. To add one, add a folder here and a line to the table. */
import type { Index, Table } from "../schema/catalog";
import type { IndexAm } from "./am";
import { brinHandler } from "./brin/handler";
import { btreeHandler } from "./btree/handler";
import type { OpenIndex, ScanDirection } from "./scan";
import { hashHandler } from "./hash/handler";
import { ginHandler } from "./gin/handler";
import { gistHandler } from "./gist/handler";
import { spgistHandler } from "./spgist/handler";
import { hnswHandler } from "./hnsw/handler";
import { ivfflatHandler } from "./ivfflat/handler";

/** By the name that follows USING. */
export const ACCESS_METHODS: ReadonlyMap<string, IndexAm> = new Map<string, IndexAm>([
  ["btree", btreeHandler],
  ["brin", brinHandler],
  ["hash", hashHandler],
  ["gin", ginHandler],
  ["gist", gistHandler],
  ["spgist", spgistHandler],
  ["hnsw", hnswHandler],
  ["ivfflat", ivfflatHandler],
]);

/** A table lists only those of its indexes whose method is modelled. */
export function accessMethodOf(index: Pick<Index, "method">): IndexAm {
  return ACCESS_METHODS.get(index.method)!;
}

/** For the index of an index scan, which the planner makes only if the method has `open`. */
export function openIndex(scan: { index: Index; table: Table } & ScanDirection): OpenIndex {
  return accessMethodOf(scan.index).open!(scan.index, scan.table.data, scan);
}
