/** Index and index-only scans: PostgreSQL 18's build_index_paths, cost_index and create_indexscan_plan. */
import type { Index } from "../../schema/catalog";
import { forHeap } from "../../schema/tablespace";
import type { Expression } from "../../expression/expression";
import { cheapestFirst, clampRows, qualCost } from "../cost";
import { collect, includes } from "../expressions";
import { implies } from "../implication";
import { expressionsOf, reversed } from "../pathkeys";
import type { IndexScan, ScanKey, SortKey } from "../plan";
import { isPatternKey } from "../selectivity/variable";
import { btreeCost, pagesFetched, type IndexCost } from "../../access/btree/cost";
import { matchClauses, requiredTruth, type IndexClause } from "./index-clauses";
import type { Relation, ScanPath } from "./relation";

/** Later keys blur the order that the first key's correlation promises. */
const MULTI_COLUMN_CORRELATION = 0.75;

/** An index and what is looked up in it, for an index scan or a bitmap. */
export interface IndexSearch extends IndexCost {
  index: Index;
  clauses: IndexClause[];
  scanKeys: ScanKey[];
}

export function searchIndex(relation: Relation, index: Index, clauses: IndexClause[]): IndexSearch {
  const scanKeys = clauses.flatMap((clause) => clause.scanKeys);
  return { ...btreeCost(relation, index, scanKeys), index, clauses, scanKeys };
}

/** The scans of one index that are of any use. Its predicate must be known to hold. */
export function indexPaths(relation: Relation, index: Index): (ScanPath & { search: IndexSearch })[] {
  const conditions = relation.clauses.filter((clause) => !implies(index.predicate, clause));
  const clauses = matchClauses(index, conditions);
  const indexOnly =
    relation.settings.enable_indexonlyscan && !!relation.targets && covers(index, [...relation.targets, ...conditions]);
  const order = indexOrder(relation, index);
  const directions = [
    { backward: false, order: relation.usefulOrder(order) },
    { backward: true, order: relation.usefulOrder(order.map(reversed)) },
  ];
  const usefulUnordered = clauses.length > 0 || index.predicate.length > 0 || indexOnly;
  const useful = directions.filter((each) => each.order.length > 0 || (usefulUnordered && !each.backward));
  if (useful.length === 0) return [];
  const search = searchIndex(relation, index, clauses);
  const path = indexScan(relation, search, conditions, indexOnly);
  return useful.map(({ backward, order }) => ({ ...path, plan: { ...path.plan, backward }, order, search }));
}

/** An expression's value is in the index too, but the planner looks only for plain columns. */
function covers(index: Index, needed: Expression[]): boolean {
  const keys = expressionsOf(index.keys);
  return collect("column", needed).every(
    (column) => column.relation !== undefined || index.include.includes(column.name) || includes(keys, column),
  );
}

function indexOrder(relation: Relation, index: Index): SortKey[] {
  if (index.keys.some(isPatternKey)) return [];
  // `WHERE flag` makes no equivalence, but fixes the key all the same.
  const isFixedBoolean = ({ expression }: SortKey): boolean =>
    !relation.isOrderedBy(expression) &&
    relation.clauses.some((clause) => requiredTruth(clause, expression) !== undefined);
  return index.keys.filter((key) => !isFixedBoolean(key));
}

function indexScan(
  relation: Relation,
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
  return { plan, order: [], cpuCost, heapPages, indexPages: search.leaves };
}

/** Between a random read for each row and one sequential run, by the square of the correlation. */
function heapCost(
  relation: Relation,
  { index, selectivity }: IndexSearch,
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
  const run = Math.ceil(Math.ceil(selectivity * pages) * visited);
  // From loop to loop, even a run's pages are met at random.
  const best =
    loops > 1
      ? readsFor(Math.ceil(selectivity * pages)) * random_page_cost
      : run > 0
        ? random_page_cost + (run - 1) * seq_page_cost
        : 0;
  const first = index.keys[0]!;
  // ANALYZE measures the correlation for the default order only.
  const correlation = isPatternKey(first) ? 0 : (statistics.of(first.expression)?.correlation ?? 0);
  return worst + (correlation * (index.keys.length > 1 ? MULTI_COLUMN_CORRELATION : 1)) ** 2 * (best - worst);
}
