/** Bitmap scans: choose_bitmap_and in PostgreSQL 18's indxpath.c, and their costs from costsize.c. */
import { forHeap } from "../../schema/tablespace";
import type { Expression } from "../../expression/expression";
import { junction } from "../../expression/logic";
import { BOOL } from "../../types/types";
import { cheapestFirst, clampRows, qualCost, sum } from "../cost";
import { includes, unique } from "../../expression/lists";
import { implies } from "../implication";
import type { Bitmap, BitmapHeapScan, Estimate } from "../plan";
import { pagesFetched, type IndexSearch } from "./index-search";
import type { ScanRel, ScanPath } from "./scan-rel";

/** What tbm_calculate_entries reckons for a page of the bitmap. */
const BITMAP_ENTRY_BYTES = 64;
/** Operators charged for merging two bitmaps, and for setting a row's bit. */
const MERGE_OPERATORS = 100;
const ROW_OPERATORS = 0.1;

export interface BitmapPath {
  plan: Bitmap;
  cost: number;
  selectivity: number;
  indexPages: number;
  /** The query's conditions, and the index predicates, that went into it. */
  sources: Expression[];
  predicates: Expression[];
  /** What holds for each row on an exact page. */
  guarantees: Expression[];
  /** What is tested for each row on a lossy page. */
  recheck: Expression[];
}

/** A Bitmap Index Scan, with the cost that cost_bitmap_tree_node gives it. */
export function indexBitmap(relation: ScanRel, search: IndexSearch): BitmapPath {
  const { index, scanKeys, selectivity, totalCost } = search;
  const sources = search.clauses.map(({ source }) => source);
  const predicates = index.predicate;
  const implicit = predicates.filter((part) => !implies(sources, part));
  return {
    plan: { type: "Bitmap Index Scan", index, scanKeys, ...estimate(relation, selectivity, 0, totalCost) },
    cost: totalCost + ROW_OPERATORS * relation.settings.cpu_operator_cost * relation.rows,
    selectivity,
    sources,
    predicates,
    indexPages: index.statistics.pages,
    guarantees: [...scanKeys.map(({ clause }) => clause), ...implicit],
    recheck: [...sources, ...implicit],
  };
}

function estimate({ table }: ScanRel, selectivity: number, startupCost: number, totalCost: number): Estimate {
  return {
    startupCost,
    totalCost,
    rows: clampRows(selectivity * table.statistics.rows),
    widthBytes: 0,
    disabledNodes: 0,
  };
}

/** cost_bitmap_and_node and cost_bitmap_or_node. Selectivities multiply under an AND, and add under an OR. */
export function combine(relation: ScanRel, type: "BitmapAnd" | "BitmapOr", inputs: BitmapPath[]): BitmapPath {
  const isAnd = type === "BitmapAnd";
  const shares = inputs.map((input) => input.selectivity);
  const selectivity = isAnd ? shares.reduce((a, b) => a * b) : Math.min(1, sum(shares));
  // Under an OR, an index scan adds to the bitmap that is already there.
  const merges = inputs.slice(1).filter(({ plan }) => isAnd || plan.type !== "Bitmap Index Scan").length;
  const cost = sum(inputs.map((input) => input.cost)) + merges * MERGE_OPERATORS * relation.settings.cpu_operator_cost;
  const joined = (lists: Expression[][]): Expression[] =>
    isAnd ? unique(lists.flat()) : [{ kind: "or", type: BOOL, args: lists.map((list) => junction("and", list)) }];
  return {
    plan: { type, inputs: inputs.map(({ plan }) => plan), ...estimate(relation, selectivity, cost, cost) },
    cost,
    selectivity,
    indexPages: sum(inputs.map(({ indexPages }) => indexPages)),
    sources: inputs.flatMap(({ sources }) => sources),
    predicates: inputs.flatMap(({ predicates }) => predicates),
    guarantees: joined(inputs.map(({ guarantees }) => guarantees)),
    recheck: joined(inputs.map(({ recheck }) => recheck)),
  };
}

/**
 * choose_bitmap_and: starts from each bitmap in turn, and adds costlier ones if they lower the total. The list must not
 * be empty.
 */
export function chooseAnd(relation: ScanRel, bitmaps: BitmapPath[]): BitmapPath {
  const sorted = cheapestOfEachKind(bitmaps).sort((a, b) => a.cost - b.cost || a.selectivity - b.selectivity);
  const scanCost = (bitmap: BitmapPath): number => heapScanCost(relation, bitmap).totalCost;
  const candidates = sorted.map((first, position) => {
    let inputs = [first];
    let best = first;
    for (const next of sorted.slice(position + 1)) {
      if (isRedundant(next, conditionsOf(best))) continue;
      const extended = combine(relation, "BitmapAnd", [...inputs, next]);
      if (scanCost(extended) < scanCost(best)) [inputs, best] = [[...inputs, next], extended];
    }
    return best;
  });
  return candidates.reduce((best, each) => (scanCost(each) < scanCost(best) ? each : best));
}

function conditionsOf({ sources, predicates }: BitmapPath): Expression[] {
  return [...sources, ...predicates];
}

/** Among bitmaps that test the same conditions, only the cheapest is of interest. */
function cheapestOfEachKind(bitmaps: BitmapPath[]): BitmapPath[] {
  const within = (a: BitmapPath, b: BitmapPath): boolean =>
    conditionsOf(a).every((each) => includes(conditionsOf(b), each));
  const kept: BitmapPath[] = [];
  for (const bitmap of bitmaps) {
    const duplicate = kept.findIndex((other) => within(bitmap, other) && within(other, bitmap));
    if (duplicate < 0) kept.push(bitmap);
    else if (bitmap.cost < kept[duplicate]!.cost) kept[duplicate] = bitmap;
  }
  return kept;
}

/** A condition used twice would have its selectivity counted twice. */
function isRedundant(bitmap: BitmapPath, used: Expression[]): boolean {
  return (
    conditionsOf(bitmap).some((each) => includes(used, each)) || bitmap.predicates.some((part) => implies(used, part))
  );
}

/** create_bitmap_scan_plan: the conditions that the bitmap does not guarantee become the Filter. */
export function bitmapHeapScan(relation: ScanRel, bitmap: BitmapPath): ScanPath {
  const { table, alias, rows, clauses, settings } = relation;
  const filter = clauses.filter((clause) => !implies(bitmap.guarantees, clause));
  const { cpuCost, heapPages, ...costs } = heapScanCost(relation, bitmap);
  const plan: BitmapHeapScan = {
    type: "Bitmap Heap Scan",
    table,
    alias,
    bitmap: bitmap.plan,
    recheck: bitmap.recheck.filter((clause) => !filter.includes(clause)),
    filter: cheapestFirst(filter),
    ...costs,
    rows,
    widthBytes: 0,
    disabledNodes: Number(!settings.enable_bitmapscan),
  };
  return { plan, order: [], cpuCost, heapPages };
}

/** cost_bitmap_heap_scan. It charges every condition for every row, as if all pages were lossy. */
function heapScanCost(
  relation: ScanRel,
  { cost, selectivity, indexPages }: BitmapPath,
): Record<"startupCost" | "totalCost" | "cpuCost" | "heapPages", number> {
  const { settings, table, loops } = relation;
  const { random_page_cost, seq_page_cost } = forHeap(settings, table);
  const { rows } = table.statistics;
  const size = Math.max(1, table.statistics.pages);
  const matches = clampRows(selectivity * rows);
  const touched = Math.min(size, (2 * size * matches) / (2 * size + matches));
  const entries = Math.floor((settings.work_mem * 1024) / BITMAP_ENTRY_BYTES);
  const lossy = touched > entries ? 1 - Math.floor(entries / 2) / touched : 0;
  const fetched = clampRows(rows * (selectivity * (1 - lossy) + lossy));
  const pages = Math.min(
    size,
    Math.ceil(loops > 1 ? pagesFetched(relation, indexPages, matches * loops, size) / loops : touched),
  );
  const pageCost = random_page_cost - (pages < 2 ? 0 : (random_page_cost - seq_page_cost) * Math.sqrt(pages / size));
  const conditions = qualCost(relation.clauses, settings);
  const startupCost = cost + conditions.startup;
  const cpuCost = (settings.cpu_tuple_cost + conditions.perRow) * fetched;
  return { startupCost, totalCost: startupCost + pages * pageCost + cpuCost, cpuCost, heapPages: pages };
}
