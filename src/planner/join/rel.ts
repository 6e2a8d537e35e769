/**
 * RelOptInfo, as in pathnodes.h: one or more joined relations with their best paths. Also the state of the join search.
 */
import { memoize } from "../../common/lazy";
import type { Call, Expression } from "../../expression/expression";
import { isVolatile } from "../../expression/tree";
import { isSubset, type Relids } from "../conditions";
import { collect, hasColumns, isEquality, unique } from "../../expression/lists";
import type { PlannerInfo } from "../planner-info";
import type { Path } from "../path";
import { expressionsOf, pathKeys, type WantedOrders } from "../pathkeys";
import { SUBPLAN } from "../plan";
import { ascending, conditionsIn, lateralColumnsOf, outerColumnsOf } from "../query/query";

export interface RelOptInfo {
  relids: Relids;
  /** lateral_relids: the other relations that it refers to. It can only be the inner side of a join with them. */
  lateral: Relids;
  rows: number;
  widthBytes: number;
  paths: Path[];
  /** The paths that the workers under a Gather can share. */
  partial: Path[];
}

/** What stays the same throughout the join search of one query level. */
export interface JoinSearch {
  root: PlannerInfo;
  wanted: WantedOrders;
  /** The columns of these ranges that are needed once they are joined. */
  columnsOf(relids: Relids): Expression[];
  /** The orders that are still of use once these ranges are joined: pathkeys_useful_for_merging. */
  wantedAbove(relids: Relids): WantedOrders;
  mayBeParallel: boolean;
}

/** The paths that need no parameters, apart from LATERAL references. */
export function unparameterizedPaths({ paths, lateral }: RelOptInfo): Path[] {
  return paths.filter(({ params = 0 }) => params === lateral);
}

/**
 * Works out which columns and which orders each set of joined relations must still supply to the joins and steps above
 * it.
 */
export function beginJoinSearch(root: PlannerInfo, wanted: WantedOrders, targets: readonly Expression[]): JoinSearch {
  const { conditions, relidsOf, ranges, glob, query, settings } = root;
  // `by` is the set of relations that must be joined before the columns are used. -1 has every bit set, so the select
  // list's columns are needed to the end.
  const uses = [
    { by: -1, of: targets },
    ...conditions.clauses.map(({ relids, expression }) => ({ by: relids, of: [expression] })),
    ...root.equivalences
      .filter((members) => !members.some((member) => root.isFixed(member)))
      .map((members) => ({ by: members.reduce((all, member) => all | relidsOf(member), 0), of: members })),
    ...ranges.map((range) => ({ by: relidsOf(range), of: lateralColumnsOf(range) })),
  ].map(({ by, of }) => ({ by, columns: collect("column", of) }));
  const equalities = conditions.clauses.flatMap(({ expression }) => (isEquality(expression) ? [expression.args] : []));
  const joining = [...root.equivalences, ...equalities].map((sides) => ({
    by: sides.reduce((all, side) => all | relidsOf(side), 0),
    keys: sides.flatMap((side) => expressionsOf(pathKeys(root, [ascending(side)]))),
  }));
  const everything = [...query.targets, ...conditionsIn(query.from)];
  const isRestricted = (part: Call): boolean => isVolatile(part) || (part.name === SUBPLAN && hasColumns(part));
  return {
    root,
    wanted,
    columnsOf: memoize((relids) =>
      unique(
        uses.flatMap(({ by, columns }) =>
          isSubset(by, relids) ? [] : columns.filter((column) => relidsOf(column) & relids),
        ),
      ),
    ),
    wantedAbove: memoize((relids) => ({
      ...wanted,
      mergeable: unique(joining.flatMap(({ by, keys }) => (isSubset(by, relids) ? [] : keys))),
    })),
    mayBeParallel:
      settings.max_parallel_workers_per_gather > 0 &&
      !glob.isParallelUnsafe &&
      outerColumnsOf(query).length === 0 &&
      !collect("call", conditionsIn(query.from)).some(isRestricted) &&
      !everything.some(isVolatile),
  };
}
