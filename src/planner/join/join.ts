/**
 * Joins two relations in every legal way: join_is_legal and make_join_rel in PostgreSQL 18's joinrels.c, and
 * add_paths_to_joinrel in joinpath.c.
 */
import { resolveServer } from "../../settings/settings";
import { isSubset, type SpecialJoinInfo } from "../conditions";
import { clampRows } from "../cost";
import type { PlannerInfo } from "../planner-info";
import { cheapest, addPaths, type Path } from "../path";
import type { JoinType } from "../plan";
import { isUniqueFor } from "../query/uniqueness";
import { selectivity } from "../selectivity/clauses";
import { estimateGroups } from "../selectivity/groups";
import { aggregate } from "../upper/aggregate";
import { hashJoins } from "./hash-join";
import { mergeJoins } from "./merge-join";
import { nestedLoops } from "./nested-loop";
import { keysOf, matchSelectivity, joinSelectivity, semiKeys, type JoinPair } from "./join-pair";
import { unparameterizedPaths, type RelOptInfo, type JoinSearch } from "./rel";

/** `left` and `right` are the special join's sides, if this is one. */
interface LegalJoin {
  left: RelOptInfo;
  right: RelOptInfo;
  special?: SpecialJoinInfo;
  /** The semi join's left side is incomplete, so its right side can be joined only after it has been made unique. */
  uniqueOnly?: boolean;
}

/**
 * join_is_legal: finds the one outer, semi or anti join that joining these two performs, if any. Undefined if joining
 * them now would break the order that such a join or a LATERAL reference needs.
 */
function legalJoin(root: PlannerInfo, a: RelOptInfo, b: RelOptInfo): LegalJoin | undefined {
  const both = a.relids | b.relids;
  if ((a.lateral | b.lateral) & ~both || (a.lateral && b.lateral)) return undefined;
  let found: LegalJoin | undefined;
  for (const special of root.conditions.specialJoins) {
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
    if (found || inner.relids !== right || (uniqueOnly && !(type === "Semi" && semiKeys(root, special))))
      return undefined;
    found = { left: outer, right: inner, special, uniqueOnly };
  }
  return found ?? { left: a, right: b };
}

/** `known` holds the paths found so far for the same set of relations. Returns undefined if the join is not legal. */
export function joinRels(
  search: JoinSearch,
  a: RelOptInfo,
  b: RelOptInfo,
  known: RelOptInfo | undefined,
): RelOptInfo | undefined {
  const { root } = search;
  const legal = legalJoin(root, a, b);
  if (!legal) return undefined;
  const { left, right, special, uniqueOnly } = legal;
  const clauses = root.conditions.between(left.relids, right.relids);
  const isOuter = special && special.type !== "Semi";
  const matching = isOuter ? clauses.filter(({ of }) => of === special) : clauses;
  const filter = clauses.filter((clause) => !matching.includes(clause)).map(({ expression }) => expression);
  const isUnique = (rel: RelOptInfo): boolean => {
    const range = root.rangeOf(rel.relids);
    return (
      !!range &&
      isUniqueFor(range, [
        ...matching.map(({ expression }) => expression),
        ...root.conditions.restrictionsOf(rel.relids),
      ])
    );
  };
  // As in reduce_unique_semijoins, a semi join to a unique key is an inner join.
  const type = !special || (special.type === "Semi" && isUnique(right) && !uniqueOnly) ? "Inner" : special.type;
  const uniquified = type === "Semi" ? uniqueRel(root, right, special!) : undefined;

  const pairSelectivity = joinSelectivity(root, matching, left.relids, right.relids);
  const matched = type === "Semi" || type === "Anti" ? matchSelectivity(root, matching, left, right) : pairSelectivity;
  const pairs = left.rows * (uniqueOnly ? uniquified! : right).rows * pairSelectivity;
  // The row estimates of calc_joinrel_size_estimate.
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
    rows: clampRows(sizes[type] * selectivity(root, filter)),
    widthBytes: root.widthBytes(search.columnsOf(relids)),
    paths: [],
    partial: [],
  };

  const pathsWithSides = (outer: RelOptInfo, inner: RelOptInfo, as: JoinType): Path[] => {
    const innerUnique = as !== "Semi" && as !== "Anti" && (inner === uniquified || isUnique(inner));
    const matchedShare = as === "Semi" || as === "Anti" || type === "Semi" ? matched : pairSelectivity;
    const matches = matchedShare > 0 ? Math.max(1, (pairSelectivity * inner.rows) / matchedShare) : 1;
    const semiFactors =
      innerUnique || as === "Semi" || as === "Anti" ? { matchedShare, scanShare: 2 / (matches + 1) } : undefined;
    const keys = keysOf(root, matching, outer.relids, inner.relids);
    return outer.lateral
      ? []
      : pathsOf({
          root,
          wanted: search.wantedAbove(relids),
          result,
          outer,
          inner,
          type: as,
          matching,
          filter,
          keys,
          innerUnique,
          semiFactors,
        });
  };
  const found = [
    ...(uniqueOnly ? [] : [...pathsWithSides(left, right, type), ...pathsWithSides(right, left, MIRRORED[type])]),
    ...(uniquified ? [...pathsWithSides(left, uniquified, "Inner"), ...pathsWithSides(uniquified, left, "Inner")] : []),
  ];
  const paths = addPaths(
    found.filter(({ workers }) => !workers),
    root.considerStartup,
    result.paths,
  );
  const partial = addPaths(
    found.filter(({ workers }) => workers),
    false,
    result.partial,
  );
  const { lateral, rows, widthBytes } = result;
  return paths.some(({ params }) => !params) ? { relids, lateral, rows, widthBytes, paths, partial } : known;
}

/** The join type once the outer and inner sides are swapped. */
const MIRRORED = { Inner: "Inner", Left: "Right", Full: "Full", Semi: "Right Semi", Anti: "Right Anti" } as const;

/** The paths of every join method. The outer path may be parameterized only inside the right side of a special join. */
function pathsOf(joinPair: JoinPair): Path[] {
  const { root, outer, result, type } = joinPair;
  const { rightSemiJoin, rightAntiJoin } = resolveServer(root.settings);
  if ((type === "Right Semi" && !rightSemiJoin) || (type === "Right Anti" && !rightAntiJoin)) return [];
  const around = root.conditions.specialJoins.filter(({ right }) => isSubset(result.relids, right));
  const outers = outer.paths.filter(({ params = 0 }) => params === 0 || around.some(({ right }) => !(params & right)));
  return [
    ...mergeJoins(joinPair, outers),
    ...nestedLoops(joinPair, [...outers, ...outer.partial]),
    ...hashJoins(joinPair),
  ];
}

/** create_unique_path: the relation with its duplicates removed by hashing. */
function uniqueRel(root: PlannerInfo, rel: RelOptInfo, semi: SpecialJoinInfo): RelOptInfo | undefined {
  const keys = semiKeys(root, semi);
  if (!keys || rel.lateral) return undefined;
  const groups = estimateGroups(root, keys, rel.rows);
  const plan = aggregate(root.settings, "Hashed", cheapest(unparameterizedPaths(rel)).plan, {
    keys,
    aggregates: [],
    groups,
  });
  return { ...rel, rows: groups, paths: [{ plan, order: [], params: 0, isUniquified: true }], partial: [] };
}
