/** The part of a cost estimate that most access methods share: genericcostestimate in PostgreSQL 18's selfuncs.c. */
import type { Index } from "../schema/catalog";
import { resolveServer } from "../settings/settings";
import { roundHalfEven } from "../types/numbers";
import type { IndexCost, IndexPlannerInfo } from "./am";
import { arrayLength, type ScanKey } from "./scan-key";

/** The planner takes an index that is not partial to have an entry for each of the table's rows. */
export function indexTuples({ table }: IndexPlannerInfo, index: Index): number {
  return index.predicate.length > 0 ? Math.min(index.statistics.rows, table.statistics.rows) : table.statistics.rows;
}

/** A method may say how many searches it makes (num_sa_scans), and how many entries each visits (numIndexTuples). */
export function genericCost(
  planner: IndexPlannerInfo,
  index: Index,
  scanKeys: readonly ScanKey[],
  { searches = 1, entries = 0, distances = 0 } = {},
): IndexCost {
  const { table, settings, loops } = planner;
  const tuples = indexTuples(planner, index);
  const selectivity = planner.selectivity(scanKeys);
  const estimated = entries || roundHalfEven((selectivity * table.statistics.rows) / searches);
  const visited = Math.max(1, Math.min(estimated, tuples));
  const size = index.statistics.pages;
  const dataPages = resolveServer(settings).costsMetapage ? size : size - 1;
  const pages = size > 1 && tuples > 1 ? Math.ceil((visited * dataPages) / tuples) : 1;
  const fetched = searches * loops > 1 ? planner.pagesFetched(pages * searches * loops) / loops : pages;
  const entryCost = settings.cpu_index_tuple_cost + settings.cpu_operator_cost * (scanKeys.length + distances);
  const totalCost = fetched * settings.random_page_cost + visited * searches * entryCost;
  return { startupCost: 0, totalCost, selectivity, correlation: 0, pages };
}

/** DEFAULT_PAGE_CPU_MULTIPLIER: the operators charged for each page that a search looks through. */
export const PAGE_OPERATORS = 50;

/** num_sa_scans, for a method that searches once for each value of a list. */
export function searchesFor(scanKeys: readonly ScanKey[]): number {
  return scanKeys.reduce((product, scanKey) => product * arrayLength(scanKey), 1);
}
