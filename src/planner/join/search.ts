/** The order of a level's joins: PostgreSQL 18's make_one_rel and standard_join_search. */
import { memoize } from "../../common/lazy";
import type { Settings } from "../../settings/settings";
import { Unsupported } from "../../common/unsupported";
import { baseRel, parameterizedPaths } from "../base/rel";
import { resultPlan } from "../base/request";
import { pagesOf } from "../base/table";
import type { JoinList, Relids } from "../conditions";
import { sum } from "../cost";
import { Level } from "../level";
import { gatherPaths } from "../parallel";
import { cheapest, compareTotals, survivors } from "../path";
import { joinRels } from "./join";
import { freePaths, type Rel, type Search } from "./rel";

/** Beyond this many, the cheapest join is taken at each step. PostgreSQL searches on up to 11, and then guesses too. */
const MAX_SEARCHED = 8;

/** With one range, it has every path that was offered. */
export function scansAndJoins(search: Search): Rel {
  const { level } = search;
  const { ranges, conditions, considerStartup, settings } = level;
  if (ranges.length === 0) return oneRow(level);
  level.pages = sum(ranges.map((range) => pagesOf(level, range)));
  const alone = ranges.map((range) => baseRel(search, range));
  if (alone.length === 1) return alone[0]!;
  const rels = alone.map((rel, at) => {
    const paths = survivors([...rel.paths, ...parameterizedPaths(search, ranges[at]!, rel)], considerStartup);
    return withGathers(settings, { ...rel, paths, partial: survivors(rel.partial, false) }, considerStartup);
  });
  const joined = (list: JoinList): Rel => {
    const items = list.map((item) => (typeof item === "number" ? rels[Math.log2(item)]! : joined(item)));
    if (items.length > MAX_SEARCHED)
      level.root.assumptions.add(
        `Joins of more than ${MAX_SEARCHED} tables are ordered greedily, so the server's order may differ.`,
      );
    const rel = items.length > MAX_SEARCHED ? greedily(search, items) : exhaustively(search, items);
    if (!rel)
      throw new Unsupported(
        "this combination of LATERAL and outer joins, or a FULL JOIN with no equality, is not modelled",
      );
    return rel;
  };
  return joined(conditions.joinList);
}

function oneRow({ settings, query }: Level): Rel {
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

function withGathers(settings: Settings, rel: Rel, considerStartup: boolean): Rel {
  return { ...rel, paths: survivors([...rel.paths, ...gatherPaths(settings, rel.partial)], considerStartup) };
}

/** Rels with no condition between them are joined only if one of them has none at all, or nothing else is left. */
function areWorthJoining({ level: { conditions } }: Search, a: Rel, b: Rel, all: Relids): boolean {
  const isLoner = ({ relids }: Rel): boolean => !conditions.areRelated(relids, all & ~relids);
  return (
    conditions.areRelated(a.relids, b.relids) ||
    (a.lateral & b.relids) + (b.lateral & a.relids) > 0 ||
    isLoner(a) ||
    isLoner(b)
  );
}

function exhaustively(search: Search, items: Rel[]): Rel | undefined {
  const { settings, considerStartup, ranges } = search.level;
  const all = items.reduce((relids, item) => relids | item.relids, 0);
  const bySize = [[], items];
  for (let size = 2; size <= items.length; size++) {
    const found = new Map<Relids, Rel>();
    for (const isPicky of [true, false]) {
      for (let small = 1; 2 * small <= size; small++)
        for (const [at, a] of bySize[size - small]!.entries())
          for (const b of bySize[small]!.slice(2 * small === size ? at + 1 : 0)) {
            if (a.relids & b.relids || (isPicky && !areWorthJoining(search, a, b, all))) continue;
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

function greedily(search: Search, items: Rel[]): Rel | undefined {
  const all = items.reduce((relids, item) => relids | item.relids, 0);
  const joinOf = memoize(
    ([a, b]: [Rel, Rel]) => joinRels(search, a, b, undefined),
    ([a, b]) => `${a.relids} ${b.relids}`,
  );
  let left = items;
  while (left.length > 1) {
    const pairs = left.flatMap((a, at) => left.slice(at + 1).map((b): [Rel, Rel] => [a, b]));
    const related = pairs.filter(([a, b]) => areWorthJoining(search, a, b, all)).flatMap((pair) => joinOf(pair) ?? []);
    const joins = related.length > 0 ? related : pairs.flatMap((pair) => joinOf(pair) ?? []);
    const [best] = joins.sort((a, b) => compareTotals(cheapest(freePaths(a)).plan, cheapest(freePaths(b)).plan));
    if (!best) return undefined;
    left = [...left.filter(({ relids }) => !(relids & best.relids)), best];
  }
  return left[0];
}
