/**
 * What GiST and SP-GiST share: a tree whose every page covers a part of the keys' space. gistScanPage and spgWalk read each
 * page whose part meets what is sought. gistcostestimate and spgcostestimate are the same.
 */
import type { Index, IndexKey } from "../../schema/catalog";
import { extentKind } from "../../types/extent";
import { typeCategory } from "../../types/types";
import type { Expression } from "../../expression/expression";
import { exactMatch, matchComparison, matchEquality, type ClauseMatch, type ScanKey } from "../scan-key";
import { searchIn } from "../../expression/search/elements";
import { equal } from "../../expression/lists";
import { hasRegionOperator } from "../../expression/search/regions";
import type { IndexCost, IndexPlannerInfo } from "../am";
import { genericCost, indexTuples, PAGE_OPERATORS, searchesFor } from "../generic-cost";
import { counter, seedOfSearch, type BeginWalk } from "../unordered";
import { scattered, startsOf } from "../../data/layout/permutation";

export interface SpatialIndex extends Index {
  /** The entries that a page above the leaves has. */
  fanOut: number;
}

/** Why such an index is not modelled, if it is not. A scalar key needs btree_gist. */
export function whyNotSpatial({ keys }: Pick<Index, "keys">): string | undefined {
  const isModelled = ({ expression: { type }, operatorClass = "" }: IndexKey): boolean =>
    extentKind(type) !== undefined || (typeCategory(type) !== "other" && !operatorClass.includes("trgm"));
  return keys.every(isModelled)
    ? undefined
    : "of GiST and SP-GiST indexes, only those on ranges, networks, shapes and scalars are modelled";
}

export function matchSpatial(index: Index, key: number, clause: Expression): ClauseMatch | undefined {
  const indexKey = index.keys[key]!;
  const search = searchIn(clause);
  if (search && equal(search.operand, indexKey.expression) && hasRegionOperator(search.operand.type, search.operator))
    return exactMatch({ key, clause, kind: "operator" });
  const isOrdered = extentKind(indexKey.expression.type) !== "range";
  const scanKey =
    matchEquality(indexKey, key, clause) ?? (isOrdered ? matchComparison(indexKey, key, clause) : undefined);
  return scanKey && exactMatch(scanKey);
}

export function isSpatialDistance({ keys }: Index, distance: Expression): boolean {
  const search = searchIn(distance);
  return search?.operator === "<->" && keys.some(({ expression }) => equal(expression, search.operand));
}

/** The planner takes each page to lead to this many. */
const GUESSED_FAN_OUT = 100;

export function spatialCost(
  planner: IndexPlannerInfo,
  index: Index,
  scanKeys: ScanKey[],
  orderBy: Expression[],
): IndexCost {
  const searches = searchesFor(scanKeys);
  const cost = genericCost(planner, index, scanKeys, { searches, distances: orderBy.length });
  const height = Math.floor(Math.log(Math.max(1, index.statistics.pages)) / Math.log(GUESSED_FAN_OUT));
  const operators = Math.ceil(Math.log(Math.max(1, indexTuples(planner, index)))) + (height + 1) * PAGE_OPERATORS;
  const descentCost = operators * planner.settings.cpu_operator_cost;
  return { ...cost, startupCost: descentCost, totalCost: cost.totalCost + searches * descentCost };
}

/**
 * The pages of one level that a region meets, if its entries would fill `filled` of them. Pages and region are taken to be
 * squares, so the region reaches half a page further on each side. A range is a point in the plane of its two bounds.
 */
function pagesMet(filled: number, all: number): number {
  return Math.min(all, Math.round((Math.sqrt(filled) + 1) ** 2));
}

export function spatialWalk(index: SpatialIndex): BeginWalk {
  const { pages: size, rows } = index.statistics;
  // From the leaves up to the root, which is the first block.
  const levels = [Math.max(1, Math.round(size * (1 - 1 / index.fanOut)))];
  while (levels.at(-1)! > 1) levels.push(Math.ceil(levels.at(-1)! / index.fanOut));
  const starts = startsOf(levels.toReversed()).slice(0, -1).reverse();
  const batchRows = Math.max(1, Math.round(rows / levels[0]!));
  return (scan, pages) => {
    const seed = seedOfSearch(scan);
    const readers = levels.map((count, level) => {
      const order = scattered(count, seed + level);
      const visit = (ordinal: number): void => {
        pages.read(starts[level]! + order.rowAt(ordinal));
        pages.test(level === 0 ? batchRows : levels[level - 1]! / count);
      };
      return counter(visit, pagesMet(1, count));
    });
    const readFor = (entries: number): void => {
      for (let level = levels.length - 1; level >= 0; level--)
        readers[level]!(pagesMet((entries * levels[level]!) / Math.max(1, rows), levels[level]!));
    };
    // In order of distance, only as many pages are read as it takes to be sure of the next row.
    return { batchRows: scan.orderBy ? 1 : batchRows, readFor };
  };
}
