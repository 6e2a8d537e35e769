/**
 * Every way to scan a table, in the order of set_plain_rel_pathlist in PostgreSQL 18's allpaths.c. Order breaks ties.
 */
import { accessMethodOf } from "../../access/methods";
import { forHeap } from "../../schema/tablespace";
import { cheapestFirst, qualCost } from "../cost";
import { impliesAll } from "../implication";
import type { SeqScan } from "../plan";
import { bitmapHeapScan, chooseAnd, indexBitmap } from "./bitmap";
import { orBitmaps } from "./bitmap-or";
import { indexPaths } from "./index-scan";
import type { ScanRel, ScanPath } from "./scan-rel";
import { tidPaths } from "./tid";

export function scanPaths(relation: ScanRel): ScanPath[] {
  const indexed = relation.table.indexes
    .filter((index) => impliesAll(relation.clauses, index.predicate))
    .flatMap((index) => indexPaths(relation, index));
  const promotable = relation.clauses.filter((clause) => !relation.leakyClauses.includes(clause));
  const restrictions = promotable.filter((clause) => !relation.joinClauses.includes(clause));
  const bitmaps = [
    // An index that is scanned only for its order is of no use to a bitmap.
    ...indexed
      .filter(
        ({ order, search }) => accessMethodOf(search.index).getBitmap && (order.length === 0 || search.selectivity < 1),
      )
      .map(({ search }) => indexBitmap(relation, search)),
    // An arm of an OR may use the scan's own conditions too, but no other join clause.
    ...orBitmaps(relation, restrictions),
    ...orBitmaps(
      relation,
      promotable.filter((clause) => clause.kind === "or" && !restrictions.includes(clause)),
      restrictions,
    ),
  ];
  return [
    ...tidPaths(relation),
    seqScan(relation),
    ...indexed.flatMap(({ scan }) => scan ?? []),
    ...(bitmaps.length > 0 ? [bitmapHeapScan(relation, chooseAnd(relation, bitmaps))] : []),
  ];
}

function seqScan({ table, alias, clauses, rows, settings }: ScanRel): ScanPath {
  const { statistics } = table;
  const { startup, perRow } = qualCost(clauses, settings);
  const cpuCost = (settings.cpu_tuple_cost + perRow) * statistics.rows;
  const plan: SeqScan = {
    type: "Seq Scan",
    table,
    alias,
    filter: cheapestFirst(clauses),
    startupCost: startup,
    totalCost: startup + cpuCost + forHeap(settings, table).seq_page_cost * statistics.pages,
    rows,
    widthBytes: 0,
    disabledNodes: Number(!settings.enable_seqscan),
  };
  return { plan, order: [], cpuCost, heapPages: statistics.pages };
}
