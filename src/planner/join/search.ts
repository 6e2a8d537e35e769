/** Searches for the best join order: make_one_rel and standard_join_search in PostgreSQL 18's allpaths.c. */
import { memoize } from "../../common/lazy";
import type { Settings } from "../../settings/settings";
import { Unsupported } from "../../common/unsupported";
import { baseRel, parameterizedPaths } from "../base/rel";
import { resultPlan } from "../base/request";
import { pagesOf } from "../base/table";
import type { JoinList, Relids } from "../conditions";
import { sum } from "../cost";
import type { PlannerInfo } from "../planner-info";
import { gatherPaths } from "../parallel";
import { cheapest, compareTotals, addPaths } from "../path";
import { joinRels } from "./join";
import { unparameterizedPaths, type RelOptInfo, type JoinSearch } from "./rel";

/** Larger joins are ordered greedily. PostgreSQL searches exhaustively up to 11 relations, and then uses GEQO. */
const MAX_SEARCHED = 8;

/** The relation that joins the whole FROM clause. If that is a single table, even its losing paths are returned. */
export function makeOneRel(search: JoinSearch): RelOptInfo {
  const { root } = search;
  const { ranges, conditions, considerStartup, settings } = root;
  if (ranges.length === 0) return resultRel(root);
  root.pages = sum(ranges.map((range) => pagesOf(root, range)));
  const baseRels = ranges.map((range) => baseRel(search, range));
  if (baseRels.length === 1) return baseRels[0]!;
  const rels = baseRels.map((rel, at) => {
    const paths = addPaths([...rel.paths, ...parameterizedPaths(search, ranges[at]!, rel)], considerStartup);
    return withGathers(settings, { ...rel, paths, partial: addPaths(rel.partial, false) }, considerStartup);
  });
  const joined = (list: JoinList): RelOptInfo => {
    const items = list.map((item) => (typeof item === "number" ? rels[Math.log2(item)]! : joined(item)));
    if (items.length > MAX_SEARCHED)
      root.glob.assumptions.add(
        `Joins of more than ${MAX_SEARCHED} tables are ordered greedily, so the server's order may differ.`,
      );
    const rel = items.length > MAX_SEARCHED ? greedyJoinSearch(search, items) : standardJoinSearch(search, items);
    if (!rel)
      throw new Unsupported(
        "this combination of LATERAL and outer joins, or a FULL JOIN with no equality, is not modelled",
      );
    return rel;
  };
  return joined(conditions.joinList);
}

/** For a SELECT without FROM. */
function resultRel({ settings, query }: PlannerInfo): RelOptInfo {
  const oneTimeFilter = query.from.where;
  return {
    relids: 0,
    lateral: 0,
    rows: 1,
    widthBytes: 0,
    paths: [{ plan: { ...resultPlan(settings, false), oneTimeFilter }, order: [] }],
    partial: [],
  };
}

function withGathers(settings: Settings, rel: RelOptInfo, considerStartup: boolean): RelOptInfo {
  return { ...rel, paths: addPaths([...rel.paths, ...gatherPaths(settings, rel.partial)], considerStartup) };
}

/** As in join_search_one_level, a cross join is tried at first only for a relation that has no join clause at all. */
function areWorthJoining({ root: { conditions } }: JoinSearch, a: RelOptInfo, b: RelOptInfo, all: Relids): boolean {
  const hasNoJoinClause = ({ relids }: RelOptInfo): boolean => !conditions.areRelated(relids, all & ~relids);
  return (
    conditions.areRelated(a.relids, b.relids) ||
    (a.lateral & b.relids) + (b.lateral & a.relids) > 0 ||
    hasNoJoinClause(a) ||
    hasNoJoinClause(b)
  );
}

/** Dynamic programming: finds the best paths for each set of two relations, then of three, and so on. */
function standardJoinSearch(search: JoinSearch, items: RelOptInfo[]): RelOptInfo | undefined {
  const { settings, considerStartup, ranges } = search.root;
  const all = items.reduce((relids, item) => relids | item.relids, 0);
  const bySize = [[], items];
  for (let size = 2; size <= items.length; size++) {
    const found = new Map<Relids, RelOptInfo>();
    for (const needsJoinClause of [true, false]) {
      for (let small = 1; 2 * small <= size; small++)
        for (const [at, a] of bySize[size - small]!.entries())
          for (const b of bySize[small]!.slice(2 * small === size ? at + 1 : 0)) {
            if (a.relids & b.relids || (needsJoinClause && !areWorthJoining(search, a, b, all))) continue;
            const rel = joinRels(search, a, b, found.get(a.relids | b.relids));
            if (rel) found.set(rel.relids, rel);
          }
      if (found.size > 0) break;
    }
    bySize.push(
      [...found.values()].map((rel) =>
        rel.relids === 2 ** ranges.length - 1 ? rel : withGathers(settings, rel, considerStartup),
      ),
    );
  }
  return bySize.at(-1)![0];
}

/** Makes the cheapest possible join, again and again, until one relation is left. */
function greedyJoinSearch(search: JoinSearch, items: RelOptInfo[]): RelOptInfo | undefined {
  const all = items.reduce((relids, item) => relids | item.relids, 0);
  const joinOf = memoize(
    ([a, b]: [RelOptInfo, RelOptInfo]) => joinRels(search, a, b, undefined),
    ([a, b]) => `${a.relids} ${b.relids}`,
  );
  let left = items;
  while (left.length > 1) {
    const pairs = left.flatMap((a, at) => left.slice(at + 1).map((b): [RelOptInfo, RelOptInfo] => [a, b]));
    const related = pairs.filter(([a, b]) => areWorthJoining(search, a, b, all)).flatMap((pair) => joinOf(pair) ?? []);
    const joins = related.length > 0 ? related : pairs.flatMap((pair) => joinOf(pair) ?? []);
    const [best] = joins.sort((a, b) =>
      compareTotals(cheapest(unparameterizedPaths(a)).plan, cheapest(unparameterizedPaths(b)).plan),
    );
    if (!best) return undefined;
    left = [...left.filter(({ relids }) => !(relids & best.relids)), best];
  }
  return left[0];
}
