/** Asks an index's access method which clauses it can test, and what the search costs. */
import type { IndexCost, IndexPlannerInfo } from "../../access/am";
import { accessMethodOf } from "../../access/methods";
import type { ClauseMatch, ScanKey } from "../../access/scan-key";
import type { Expression } from "../../expression/expression";
import type { Index } from "../../schema/catalog";
import { forIndex } from "../../schema/tablespace";
import { implies } from "../implication";
import { selectivity } from "../selectivity/clauses";
import { knownDistinct } from "../selectivity/variable";
import type { ScanRel } from "./scan-rel";

export interface IndexClause extends ClauseMatch {
  /** The clause as the query has it. */
  source: Expression;
}

/** An index and what is looked up in it: the part of an IndexPath that an index scan and a bitmap scan share. */
export interface IndexSearch extends IndexCost {
  index: Index;
  clauses: IndexClause[];
  scanKeys: ScanKey[];
}

/** match_clauses_to_index in indxpath.c. The result is in the order of the index's keys. */
export function matchClauses(index: Index, clauses: Expression[]): IndexClause[] {
  const method = accessMethodOf(index);
  const matches = [...new Set(clauses)].flatMap((source) => {
    const match = index.keys.map((_, key) => method.matchClause(index, key, source)).find(Boolean);
    return match ? [{ ...match, source }] : [];
  });
  return matches.sort((a, b) => a.scanKeys[0]!.key - b.scanKeys[0]!.key);
}

export function searchIndex(
  relation: ScanRel,
  index: Index,
  clauses: IndexClause[],
  orderBy: Expression[] = [],
): IndexSearch {
  const scanKeys = clauses.flatMap((clause) => clause.scanKeys);
  const cost = accessMethodOf(index).costEstimate(plannerInfoFor(relation, index), index, scanKeys, orderBy);
  return { ...cost, index, clauses, scanKeys };
}

/** What an access method's amcostestimate may ask of the planner. */
function plannerInfoFor(relation: ScanRel, index: Index): IndexPlannerInfo {
  const { table, settings, loops } = relation;
  const { pages } = index.statistics;
  return {
    table,
    loops,
    settings: forIndex(settings, table, index),
    selectivity(scanKeys) {
      // add_predicate_to_index_quals
      const clauses = scanKeys.map(({ clause }) => clause);
      return selectivity(relation, [...index.predicate.filter((part) => !implies(clauses, part)), ...clauses]);
    },
    distinctValues: (expression) => knownDistinct({ ...relation.examine(expression), unique: false }),
    pagesFetched: (visits, part = pages) => pagesFetched(relation, part, visits, part),
  };
}

/** index_pages_fetched in costsize.c: the reads that so many random fetches from `pages` cause (Mackert and Lohman). */
export function pagesFetched(
  { queryPages, settings }: ScanRel,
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
