/** Index and index-only scans: build_index_paths in PostgreSQL 18's indxpath.c, and cost_index in costsize.c. */
import { accessMethodOf } from "../../access/methods";
import { isArrayKey, isPatternKey, requiredTruth } from "../../access/scan-key";
import type { Index } from "../../schema/catalog";
import { forHeap } from "../../schema/tablespace";
import type { Expression } from "../../expression/expression";
import { cheapestFirst, clampRows, qualCost } from "../cost";
import { collect, includes } from "../../expression/lists";
import { implies } from "../implication";
import { expressionsOf, reversed } from "../pathkeys";
import type { IndexScan, SortKey } from "../plan";
import { matchClauses, pagesFetched, searchIndex, type IndexSearch } from "./index-search";
import type { ScanPath, ScanRel } from "./scan-rel";
import { resolveServer } from "../../settings/settings";

/** A search of an index, with the index scan that would run it, if the access method has index scans. */
export interface IndexPath {
  search: IndexSearch;
  order: SortKey[];
  scan: ScanPath | undefined;
}

/** The searches of one index that are of any use. Its predicate must be known to hold. */
export function indexPaths(relation: ScanRel, index: Index): IndexPath[] {
  const { advancesArrayKeys, searchesOrAsArray } = resolveServer(relation.settings);
  const conditions = relation.clauses.filter((clause) => !implies(index.predicate, clause));
  const clauses = matchClauses(
    index,
    conditions.filter(
      (clause) => !relation.leakyClauses.includes(clause) && (searchesOrAsArray || clause.kind !== "or"),
    ),
  );
  // Searching for each value of a later key in turn loses the index's order, so the list may also be left to the filter.
  const inOrder = clauses.filter(
    ({ scanKeys }) => advancesArrayKeys || !scanKeys.some((each) => each.key > 0 && isArrayKey(each)),
  );
  return [
    ...pathsWith(relation, index, conditions, inOrder, true),
    ...(inOrder.length < clauses.length ? pathsWith(relation, index, conditions, clauses, false) : []),
  ];
}

function pathsWith(
  relation: ScanRel,
  index: Index,
  conditions: Expression[],
  clauses: IndexSearch["clauses"],
  isOrdered: boolean,
): IndexPath[] {
  const method = accessMethodOf(index);
  const indexOnly =
    relation.settings.enable_indexonlyscan &&
    method.canReturn &&
    !!relation.targets &&
    covers(index, [...relation.targets, ...conditions]);
  const distances = distanceOrder(relation, index);
  const keys = method.canOrder && isOrdered ? keyOrder(relation, index) : [];
  const directions = [
    { backward: false, order: relation.usefulOrder([...keys, ...distances]) },
    { backward: true, order: relation.usefulOrder(keys.map(reversed)) },
  ];
  const usefulUnordered = clauses.length > 0 || index.predicate.length > 0 || indexOnly;
  const useful = directions.filter((each) => each.order.length > 0 || (usefulUnordered && !each.backward));
  if (useful.length === 0) return [];
  const orderBy = expressionsOf(distances);
  const search = searchIndex(relation, index, clauses, orderBy);
  if (search.totalCost === Infinity) return [];
  const canScan = method.open && (method.canSearchArray || !search.scanKeys.some(isArrayKey));
  const path = canScan ? indexScan(relation, search, conditions, indexOnly) : undefined;
  const approximate = method.mostRows && { mostRows: method.mostRows(index, relation.settings) };
  return useful.map(({ backward, order }) => ({
    search,
    order,
    scan: path && {
      ...path,
      plan: { ...path.plan, backward, ...(orderBy.length > 0 && { orderBy }), ...approximate },
      order,
    },
  }));
}

/** match_pathkeys_to_index: the leading keys of the query's order that are distances which the index can sort by. */
function distanceOrder(relation: ScanRel, index: Index): SortKey[] {
  const method = accessMethodOf(index);
  const order = method.canOrderBy ? relation.queryOrder() : [];
  const end = order.findIndex((key) => key.descending || key.nullsFirst || !method.canOrderBy!(index, key.expression));
  return end < 0 ? order : order.slice(0, end);
}

/** check_index_only. An expression's value is in the index too, but only plain columns count. */
function covers(index: Index, needed: Expression[]): boolean {
  const keys = expressionsOf(index.keys);
  return collect("column", needed).every(
    (column) => column.relation !== undefined || index.include.includes(column.name) || includes(keys, column),
  );
}

/** build_index_pathkeys */
function keyOrder(relation: ScanRel, index: Index): SortKey[] {
  if (index.keys.some(isPatternKey)) return [];
  // indexcol_is_bool_constant_for_query: `WHERE flag` makes the key constant, as `flag = true` would.
  const isFixedBoolean = ({ expression }: SortKey): boolean =>
    !relation.isOrderedBy(expression) &&
    relation.clauses.some((clause) => requiredTruth(clause, expression) !== undefined);
  return index.keys.filter((key) => !isFixedBoolean(key));
}

function indexScan(
  relation: ScanRel,
  search: IndexSearch,
  conditions: Expression[],
  indexOnly: boolean,
): ScanPath & { plan: IndexScan } {
  const { table, alias, rows, settings } = relation;
  const { index, scanKeys, clauses } = search;
  const unchecked = conditions.filter((each) => !clauses.some(({ source, lossy }) => source === each && !lossy));
  const filter = qualCost(unchecked, settings);
  const fetched = clampRows(search.selectivity * table.statistics.rows);
  const cpuCost = filter.startup + (settings.cpu_tuple_cost + filter.perRow) * fetched;
  const checked = scanKeys.map(({ clause }) => clause);
  const plan: IndexScan = {
    type: indexOnly ? "Index Only Scan" : "Index Scan",
    table,
    alias,
    index,
    backward: false,
    scanKeys,
    filter: cheapestFirst(unchecked.filter((clause) => !implies(checked, clause))),
    startupCost: search.startupCost + filter.startup,
    totalCost: search.totalCost + heapCost(relation, search, fetched, indexOnly) + cpuCost,
    rows,
    widthBytes: 0,
    disabledNodes: Number(!settings.enable_indexscan),
  };
  const heapPages = indexOnly
    ? undefined
    : pagesFetched(relation, index.statistics.pages, fetched, table.statistics.pages);
  return { plan, order: [], cpuCost, heapPages, indexPages: search.pages };
}

/**
 * The cost of the heap fetches in cost_index. It lies between one random read for each row and one sequential pass, by
 * the square of the correlation.
 */
function heapCost(
  relation: ScanRel,
  { index, selectivity, correlation }: IndexSearch,
  fetched: number,
  indexOnly: boolean,
): number {
  const { statistics } = relation.table;
  const { random_page_cost, seq_page_cost } = forHeap(relation.settings, relation.table);
  const { pages, allVisiblePages } = statistics;
  const visited = indexOnly && pages > 0 ? 1 - Math.min(1, allVisiblePages / pages) : 1;
  const { loops } = relation;
  const readsFor = (fetches: number): number =>
    Math.ceil(pagesFetched(relation, index.statistics.pages, fetches * loops, pages) * visited) / loops;
  const worst = readsFor(fetched) * random_page_cost;
  const sequentialPages = Math.ceil(Math.ceil(selectivity * pages) * visited);
  const sequential = sequentialPages > 0 ? random_page_cost + (sequentialPages - 1) * seq_page_cost : 0;
  // A scan that is repeated is charged random reads even if the index is perfectly correlated.
  const best = loops > 1 ? readsFor(Math.ceil(selectivity * pages)) * random_page_cost : sequential;
  return worst + correlation ** 2 * (best - worst);
}
