/** The cost of searching a B-tree: PostgreSQL 18's btcostestimate and genericcostestimate. */
import type { Index } from "../../schema/catalog";
import { forIndex } from "../../schema/tablespace";
import type { Expression } from "../../expression/expression";
import { roundHalfEven } from "../../types/numbers";
import { resolveServer } from "../../settings/settings";
import { implies } from "../../planner/implication";
import type { ScanKey } from "../../planner/plan";
import { DEFAULT_RANGE_INEQ_SEL, selectivity } from "../../planner/selectivity/clauses";
import { knownDistinct } from "../../planner/selectivity/variable";
import type { Relation } from "../../planner/scan/relation";

/** Operators charged for each page on the way down. */
const DEFAULT_PAGE_CPU_MULTIPLIER = 50;

export interface IndexCost {
  startupCost: number;
  totalCost: number;
  /** The share of the table's rows that the index returns. */
  selectivity: number;
  /** Read in one descent. */
  leaves: number;
}

/** The keys that decide which leaves are read, and how often the tree is descended. */
interface Search {
  bounds: ScanKey[];
  descents: number;
}

export function btreeCost(relation: Relation, index: Index, scanKeys: ScanKey[]): IndexCost {
  const { table, loops } = relation;
  const settings = forIndex(relation.settings, table, index);
  const { pages, levels } = index.statistics;
  const tableRows = table.statistics.rows;
  const rows = index.predicate.length > 0 ? Math.min(index.statistics.rows, tableRows) : tableRows;
  const search = boundingKeys(relation, index, scanKeys);
  // Descents that land on the same or neighbouring leaves are merged.
  const descents = Math.max(1, Math.min(search.descents, Math.ceil(pages * 0.3333333)));
  const share = indexShare(relation, index, scanKeys);
  const perDescent = (of: number): number => roundHalfEven((of * tableRows) / descents);
  const estimated = isUniqueLookup(index, scanKeys)
    ? 1
    : perDescent(indexShare(relation, index, search.bounds)) || perDescent(share);
  const entries = Math.max(1, Math.min(estimated, rows));
  const leaves =
    pages > 1 && rows > 1 ? Math.ceil((entries * (pages - Number(!resolveServer(settings).costsMetapage))) / rows) : 1;
  const fetched =
    descents * loops > 1 ? pagesFetched(relation, pages, leaves * descents * loops, pages) / loops : leaves;
  const entryCost = settings.cpu_index_tuple_cost + settings.cpu_operator_cost * scanKeys.length;
  const comparisons = rows > 1 ? Math.ceil(Math.log2(rows)) : 0;
  const descentCost = (comparisons + levels * DEFAULT_PAGE_CPU_MULTIPLIER) * settings.cpu_operator_cost;
  return {
    startupCost: descentCost,
    totalCost: fetched * settings.random_page_cost + entries * descents * entryCost + descents * descentCost,
    selectivity: share,
    leaves,
  };
}

/** A partial index also tests its predicate, as far as the keys have not. */
function indexShare(relation: Relation, index: Index, scanKeys: ScanKey[]): number {
  const clauses = scanKeys.map(({ clause }) => clause);
  return selectivity(relation, [...index.predicate.filter((part) => !implies(clauses, part)), ...clauses]);
}

function isUniqueLookup(index: Index, scanKeys: ScanKey[]): boolean {
  const isPlain = (each: ScanKey): boolean => !isArray(each.clause) && each.kind !== "row" && !isNullSearch(each);
  const isFixed = (key: number): boolean => scanKeys.some((each) => each.key === key && isEqualKey(each));
  return index.unique && scanKeys.every(isPlain) && index.keys.every((_, key) => isFixed(key));
}

function isEqualKey(scanKey: ScanKey): boolean {
  return scanKey.kind === "equal" || (scanKey.kind === "runtime" && scanKey.operator === "=");
}

function isArray(clause: Expression): boolean {
  return clause.kind === "in" || clause.kind === "or";
}

function arrayLength({ clause }: ScanKey): number {
  return clause.kind === "in" ? clause.values.length : clause.kind === "or" ? clause.args.length : 1;
}

function isNullSearch(scanKey: ScanKey): boolean {
  return scanKey.kind === "null" && !scanKey.negated;
}

/** A key bounds the scan if each column before it is fixed by an equality, or can be skipped through value by value. */
function boundingKeys(relation: Relation, index: Index, scanKeys: ScanKey[]): Search {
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
    if (!resolveServer(relation.settings).skipScan) break;
    skips *= valuesSkipped(relation, index, key, here);
    if (search.descents * skips > index.statistics.pages) break;
  }
  return search;
}

/** Infinity where the estimate is too doubtful to count on skipping. */
function valuesSkipped(relation: Relation, index: Index, key: number, range: ScanKey[]): number {
  const distinct = knownDistinct({ ...relation.examine(index.keys[key]!.expression), unique: false }) ?? Infinity;
  // One more descent finds the first value.
  if (range.length === 0 || distinct === Infinity) return distinct + 1;
  const share = indexShare(relation, index, range);
  return share < DEFAULT_RANGE_INEQ_SEL ? Infinity : Math.max(1, roundHalfEven(distinct * share));
}

/** Mackert and Lohman's estimate of the reads that `fetches` at random from `pages` cause, with a share of the cache. */
export function pagesFetched(
  { queryPages, settings }: Relation,
  indexPages: number,
  fetches: number,
  pages: number,
): number {
  const size = Math.max(1, pages);
  const competing = Math.max(1, queryPages + indexPages);
  const cached = Math.max(1, Math.ceil((settings.effective_cache_size * size) / competing));
  const touched = (2 * size * fetches) / (2 * size + fetches);
  if (size <= cached) return Math.min(size, Math.ceil(touched));
  const untilFull = (2 * size * cached) / (2 * size - cached);
  return Math.ceil(fetches <= untilFull ? touched : cached + ((fetches - untilFull) * (size - cached)) / size);
}
