/** Every way to scan a table, in the order in which PostgreSQL 18's set_plain_rel_pathlist offers them. */
import { charge, cheapestFirst, qualCost } from "../cost";
import { impliesAll } from "../implication";
import type { Path } from "../path";
import type { WantedOrders } from "../pathkeys";
import type { Result, SeqScan } from "../plan";
import { type Relation, widthBytes } from "../relation";
import { bitmapHeapScan, chooseAnd, indexBitmap } from "./bitmap";
import { orBitmaps } from "./bitmap-or";
import { indexPaths } from "./index-scan";

const NO_ROWS: Result = {
  type: "Result",
  initPlans: [],
  empty: true,
  startupCost: 0,
  totalCost: 0,
  rows: 0,
  widthBytes: 0,
  disabledNodes: 0,
};

export function scanPaths(relation: Relation, wanted: WantedOrders): Path[] {
  if (relation.empty) return [{ plan: NO_ROWS, order: [] }];
  const indexed = relation.table.indexes
    .filter((index) => impliesAll(relation.clauses, index.predicate))
    .flatMap((index) => indexPaths(relation, index, wanted));
  const bitmaps = [
    // An index that is scanned only for its order is of no use to a bitmap.
    ...indexed
      .filter(({ order, search }) => order.length === 0 || search.selectivity < 1)
      .map(({ search }) => indexBitmap(relation, search)),
    ...orBitmaps(relation, relation.clauses),
  ];
  const paths = [{ plan: seqScan(relation), order: [] }, ...indexed];
  if (bitmaps.length === 0) return paths;
  return [...paths, { plan: bitmapHeapScan(relation, chooseAnd(relation, bitmaps)), order: [] }];
}

function seqScan({ table, alias, clauses, rows, settings }: Relation): SeqScan {
  const { statistics } = table;
  const { startup, perRow } = qualCost(clauses, settings);
  return {
    type: "Seq Scan",
    table,
    alias,
    filter: cheapestFirst(clauses),
    startupCost: startup,
    totalCost:
      startup + (settings.cpu_tuple_cost + perRow) * statistics.rows + settings.seq_page_cost * statistics.pages,
    rows,
    widthBytes: 0,
    disabledNodes: Number(!settings.enable_seqscan),
  };
}

/** Scans compete bare. Only then do they get the cost and width of what they produce. */
export function project(relation: Relation, { plan, order }: Path): Path {
  const { targets, settings, empty } = relation;
  // An empty scan has no width, unless it has to compute something.
  if (empty && targets.every(({ kind }) => kind === "column")) return { plan, order };
  return { plan: { ...charge(plan, qualCost(targets, settings)), widthBytes: widthBytes(relation, targets) }, order };
}
