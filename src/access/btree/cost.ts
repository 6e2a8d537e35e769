/** The cost of searching a B-tree: btcostestimate in PostgreSQL 18's selfuncs.c. */
import type { Index } from "../../schema/catalog";
import { resolveServer } from "../../settings/settings";
import { roundHalfEven } from "../../types/numbers";
import type { IndexCost, IndexPlannerInfo } from "../am";
import { genericCost, indexTuples, PAGE_OPERATORS } from "../generic-cost";
import { arrayLength, isArrayKey, isPatternKey, type ScanKey } from "../scan-key";
import type { BtreeIndex } from "./build";

/** Below this selectivity, btcostestimate does not trust a range to hold its share of the distinct values. */
const DEFAULT_RANGE_INEQ_SEL = 0.005;
/** Later keys weaken the first key's correlation by this factor. */
const MULTI_COLUMN_CORRELATION = 0.75;

/** The keys that decide which leaves are read (indexBoundQuals), and how often the tree is descended (num_sa_scans). */
interface Search {
  bounds: ScanKey[];
  descents: number;
}

export function costEstimate(planner: IndexPlannerInfo, index: BtreeIndex, scanKeys: ScanKey[]): IndexCost {
  const { table, settings } = planner;
  const { pages, levels } = index.statistics;
  const search = boundingKeys(planner, index, scanKeys);
  // Descents that land on the same or neighbouring leaves are merged.
  const most = resolveServer(settings).advancesArrayKeys ? Math.ceil(pages * 0.3333333) : Infinity;
  const descents = Math.max(1, Math.min(search.descents, most));
  const entries = isUniqueLookup(index, scanKeys)
    ? 1
    : roundHalfEven((planner.selectivity(search.bounds) * table.statistics.rows) / descents);
  const cost = genericCost(planner, index, scanKeys, { searches: descents, entries });
  const tuples = indexTuples(planner, index);
  const comparisons = tuples > 1 ? Math.ceil(Math.log2(tuples)) : 0;
  const descentCost = (comparisons + levels * PAGE_OPERATORS) * settings.cpu_operator_cost;
  return {
    ...cost,
    startupCost: descentCost,
    totalCost: cost.totalCost + descents * descentCost,
    correlation: correlationOf(planner, index),
  };
}

/** btcost_correlation. ANALYZE measures the correlation for the default operator class only. */
function correlationOf({ table }: IndexPlannerInfo, { keys }: Index): number {
  const first = keys[0]!;
  const correlation = isPatternKey(first) ? 0 : (table.statistics.of(first.expression)?.correlation ?? 0);
  return correlation * (first.descending ? -1 : 1) * (keys.length > 1 ? MULTI_COLUMN_CORRELATION : 1);
}

function isUniqueLookup(index: Index, scanKeys: ScanKey[]): boolean {
  const isPlain = (each: ScanKey): boolean => !isArrayKey(each) && each.kind !== "row" && !isNullSearch(each);
  const isFixed = (key: number): boolean => scanKeys.some((each) => each.key === key && isEqualKey(each));
  return index.unique && scanKeys.every(isPlain) && index.keys.every((_, key) => isFixed(key));
}

function isEqualKey(scanKey: ScanKey): boolean {
  return scanKey.kind === "equal" || (scanKey.kind === "runtime" && scanKey.operator.startsWith("="));
}

function isNullSearch(scanKey: ScanKey): boolean {
  return scanKey.kind === "null" && !scanKey.negated;
}

/** A key bounds the scan if each column before it is fixed by an equality, or can be skipped through value by value. */
function boundingKeys(planner: IndexPlannerInfo, index: Index, scanKeys: ScanKey[]): Search {
  const search: Search = { bounds: [], descents: 1 };
  let skips = 1;
  for (const key of index.keys.keys()) {
    const here = scanKeys.filter((each) => each.key === key);
    if (here.length > 0) {
      search.bounds.push(...here);
      search.descents *= here.reduce((product, each) => product * arrayLength(each), skips);
      skips = 1;
    }
    if (search.bounds.length === scanKeys.length || here.some(({ kind }) => kind === "row")) break;
    if (here.some((each) => isEqualKey(each) || isNullSearch(each))) continue;
    if (!resolveServer(planner.settings).skipScan) break;
    skips *= valuesSkipped(planner, index, key, here);
    if (search.descents * skips > index.statistics.pages) break;
  }
  return search;
}

/** The values of a key that a skip scan steps through. Infinity if the estimate is too doubtful to rely on. */
function valuesSkipped(planner: IndexPlannerInfo, index: Index, key: number, range: ScanKey[]): number {
  const distinct = planner.distinctValues(index.keys[key]!.expression) ?? Infinity;
  // One more descent finds the first value.
  if (range.length === 0 || distinct === Infinity) return distinct + 1;
  const share = planner.selectivity(range);
  return share < DEFAULT_RANGE_INEQ_SEL ? Infinity : Math.max(1, roundHalfEven(distinct * share));
}
