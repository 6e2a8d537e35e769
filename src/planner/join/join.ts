/** Joins two rels in every legal way: PostgreSQL 18's join_is_legal, make_join_rel and add_paths_to_joinrel. */
import { resolveServer } from "../../settings/settings";
import { isSubset, type SpecialJoin } from "../conditions";
import { clampRows } from "../cost";
import { Level } from "../level";
import { cheapest, survivors, type Path } from "../path";
import type { JoinType } from "../plan";
import { isUniqueFor } from "../query/uniqueness";
import { selectivity } from "../selectivity/clauses";
import { estimateGroups } from "../selectivity/groups";
import { aggregate } from "../upper/aggregate";
import { hashJoins } from "./hash-join";
import { mergeJoins } from "./merge-join";
import { nestedLoops } from "./nested-loop";
import { keysOf, matchShare, pairShare, semiKeys, type Pairing } from "./pairing";
import { freePaths, type Rel, type Search } from "./rel";

/** `left` and `right` are the special join's sides, if this is one. */
interface Legal {
  left: Rel;
  right: Rel;
  special?: SpecialJoin;
  /** The semi join's left side is not all there, so its right side can be joined only once it is made unique. */
  uniqueOnly?: boolean;
}

function legalJoin(level: Level, a: Rel, b: Rel): Legal | undefined {
  const both = a.relids | b.relids;
  if ((a.lateral | b.lateral) & ~both || (a.lateral && b.lateral)) return undefined;
  let found: Legal | undefined;
  for (const special of level.conditions.specialJoins) {
    const { type, left, right } = special;
    const guarded = type === "Full" ? left | right : right;
    const isInside = isSubset(both, right) || (type === "Full" && isSubset(both, left));
    const isDone = [a, b].some(
      ({ relids }) =>
        isSubset(left | right, relids) || (type === "Semi" && isSubset(right, relids) && relids !== right),
    );
    if (!(guarded & both) || isInside || isDone) continue;
    const [outer, inner] = a.relids === right ? [b, a] : [a, b];
    const uniqueOnly = !isSubset(left, outer.relids);
    if (found || inner.relids !== right || (uniqueOnly && !(type === "Semi" && semiKeys(level, special))))
      return undefined;
    found = { left: outer, right: inner, special, uniqueOnly };
  }
  return found ?? { left: a, right: b };
}

/** Adds to the paths of `known`, if the same ranges have been joined in another way. Undefined if they may not be. */
export function joinRels(search: Search, a: Rel, b: Rel, known: Rel | undefined): Rel | undefined {
  const { level } = search;
  const legal = legalJoin(level, a, b);
  if (!legal) return undefined;
  const { left, right, special, uniqueOnly } = legal;
  const clauses = level.conditions.between(left.relids, right.relids);
  const isOuter = special && special.type !== "Semi";
  const matching = isOuter ? clauses.filter(({ of }) => of === special) : clauses;
  const filter = clauses.filter((clause) => !matching.includes(clause)).map(({ expression }) => expression);
  const isUnique = (rel: Rel): boolean => {
    const range = level.rangeOf(rel.relids);
    return (
      !!range &&
      isUniqueFor(range, [
        ...matching.map(({ expression }) => expression),
        ...level.conditions.restrictionsOf(rel.relids),
      ])
    );
  };
  // reduce_unique_semijoins
  const type = !special || (special.type === "Semi" && isUnique(right) && !uniqueOnly) ? "Inner" : special.type;
  const distinct = type === "Semi" ? uniquified(level, right, special!) : undefined;

  const share = pairShare(level, matching, left.relids, right.relids);
  const matched = type === "Semi" || type === "Anti" ? matchShare(level, matching, left, right) : share;
  const pairs = left.rows * (uniqueOnly ? distinct! : right).rows * share;
  const sizes = {
    Inner: pairs,
    Left: Math.max(pairs, left.rows),
    Full: Math.max(pairs, left.rows, right.rows),
    Semi: uniqueOnly ? pairs : left.rows * matched,
    Anti: left.rows * (1 - matched),
  };
  const relids = left.relids | right.relids;
  const result = known ?? {
    relids,
    lateral: 0,
    rows: clampRows(sizes[type] * selectivity(level, filter)),
    widthBytes: level.widthBytes(search.columnsOf(relids)),
    paths: [],
    partial: [],
  };

  const pair = (outer: Rel, inner: Rel, as: JoinType): Path[] => {
    const innerUnique = as !== "Semi" && as !== "Anti" && (inner === distinct || isUnique(inner));
    const matchedShare = as === "Semi" || as === "Anti" || type === "Semi" ? matched : share;
    const matches = matchedShare > 0 ? Math.max(1, (share * inner.rows) / matchedShare) : 1;
    const early =
      innerUnique || as === "Semi" || as === "Anti" ? { matchedShare, scanShare: 2 / (matches + 1) } : undefined;
    const keys = keysOf(level, matching, outer.relids, inner.relids);
    return outer.lateral
      ? []
      : pathsOf({
          level,
          wanted: search.wantedAbove(relids),
          result,
          outer,
          inner,
          type: as,
          matching,
          filter,
          keys,
          innerUnique,
          early,
        });
  };
  const found = [
    ...(uniqueOnly ? [] : [...pair(left, right, type), ...pair(right, left, MIRRORED[type])]),
    ...(distinct ? [...pair(left, distinct, "Inner"), ...pair(distinct, left, "Inner")] : []),
  ];
  const paths = survivors(
    found.filter(({ workers }) => !workers),
    level.considerStartup,
    result.paths,
  );
  const partial = survivors(
    found.filter(({ workers }) => workers),
    false,
    result.partial,
  );
  const { lateral, rows, widthBytes } = result;
  return paths.some(({ params }) => !params) ? { relids, lateral, rows, widthBytes, paths, partial } : known;
}

const MIRRORED = { Inner: "Inner", Left: "Right", Full: "Full", Semi: "Right Semi", Anti: "Right Anti" } as const;

/** A join keeps its outer side's parameters only within the right side of a special join, which is joined whole. */
function pathsOf(pairing: Pairing): Path[] {
  const { level, outer, result, type } = pairing;
  if (type === "Right Semi" && !resolveServer(level.settings).rightSemiJoin) return [];
  const around = level.conditions.specialJoins.filter(({ right }) => isSubset(result.relids, right));
  const outers = outer.paths.filter(({ params = 0 }) => params === 0 || around.some(({ right }) => !(params & right)));
  return [
    ...mergeJoins(pairing, outers),
    ...nestedLoops(pairing, [...outers, ...outer.partial]),
    ...hashJoins(pairing),
  ];
}

/** create_unique_path, by hashing. */
function uniquified(level: Level, rel: Rel, semi: SpecialJoin): Rel | undefined {
  const keys = semiKeys(level, semi);
  if (!keys || rel.lateral) return undefined;
  const groups = estimateGroups(level, keys, rel.rows);
  const plan = aggregate(level.settings, "Hashed", cheapest(freePaths(rel)).plan, { keys, aggregates: [], groups });
  return { ...rel, rows: groups, paths: [{ plan, order: [], params: 0, isUniquified: true }], partial: [] };
}
