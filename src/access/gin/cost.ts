/** The cost of searching a GIN index: gincostestimate in PostgreSQL 18's selfuncs.c. */
import { BLOCK_BYTES } from "../../settings/profile";
import type { GinIndex } from "./build";
import type { ScanKey } from "../scan-key";
import { entriesOf, needsFullScan, type ElementQuery } from "../../expression/search/element-query";
import { elementQuery, searchIn } from "../../expression/search/elements";
import type { IndexCost, IndexPlannerInfo } from "../am";
import { indexTuples, PAGE_OPERATORS } from "../generic-cost";
import { resolveServer } from "../../settings/settings";

/** gincost_pattern takes a prefix to stand for this many entries. */
const ENTRIES_PER_PREFIX = 100;
/** It takes a TID to need three bytes. */
const TIDS_PER_PAGE = Math.floor(BLOCK_BYTES / 3);

/** Undefined where the value that a key looks for is not known. */
export function queryOfKey(index: GinIndex, { key, clause }: ScanKey): ElementQuery | undefined {
  const search = searchIn(clause);
  return search && elementQuery(index.kinds[key]!, search);
}

/** A key that cannot rule out any row needs the whole index, unless another key can. */
export function readsWholeIndex(queries: readonly (ElementQuery | undefined)[]): boolean {
  return queries.every((query) => query && needsFullScan(query));
}

export function costEstimate(planner: IndexPlannerInfo, index: GinIndex, scanKeys: ScanKey[]): IndexCost {
  const { settings, loops } = planner;
  const { cpu_operator_cost, cpu_index_tuple_cost, random_page_cost } = settings;
  const { entryPages, dataPages, pendingPages, entries } = index.layout();
  const queries = scanKeys.map((scanKey) => queryOfKey(index, scanKey));
  const sought = queries.flatMap((query) => (query ? entriesOf(query).map(({ kind }) => kind) : ["element"]));
  const prefixes = readsWholeIndex(queries) ? 0 : sought.filter((kind) => kind === "prefix").length;
  const searches = readsWholeIndex(queries) ? entries : sought.length;
  const selectivity = planner.selectivity(scanKeys);
  const tuples = selectivity * indexTuples(planner, index);

  const partialShare = Math.min(1, (prefixes * ENTRIES_PER_PREFIX) / entries);
  const entryVisits =
    pendingPages + Math.ceil(searches * Math.round(entryPages ** 0.15)) + Math.ceil(entryPages * partialShare);
  const partialVisits = Math.ceil(dataPages * partialShare);
  const exactVisits = Math.max(
    Math.ceil((dataPages * (searches - prefixes)) / entries),
    Math.ceil(tuples / TIDS_PER_PAGE),
  );
  const readCost = (visits: number, pages: number): number =>
    random_page_cost * (loops > 1 ? planner.pagesFetched(visits * loops, pages) / loops : visits);

  const descents = searches * Math.ceil(Math.log2(entries));
  const pagesCost = (operators: number): number =>
    resolveServer(settings).costsGinPages ? operators * cpu_operator_cost : 0;
  const startupCost =
    pagesCost(descents + PAGE_OPERATORS * (entryVisits + partialVisits + searches)) +
    readCost(entryVisits, entryPages) +
    readCost(partialVisits, dataPages);
  // The descent and the entry pages are charged a second time to the total.
  const totalCost =
    startupCost +
    pagesCost(descents + PAGE_OPERATORS * (entryVisits + exactVisits)) +
    searches * scanKeys.length * cpu_operator_cost +
    readCost(exactVisits, dataPages) +
    tuples * cpu_index_tuple_cost;
  return { startupCost, totalCost, selectivity, correlation: 0, pages: exactVisits };
}
