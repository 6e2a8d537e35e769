/** A set of ranges, joined, and the best ways found to get its rows: PostgreSQL's RelOptInfo. */
import { memoize } from "../../common/lazy";
import type { Call, Expression } from "../../expression/expression";
import { isVolatile } from "../../expression/tree";
import { isSubset, type Relids } from "../conditions";
import { collect, hasColumns, isEquality, unique } from "../expressions";
import { Level } from "../level";
import type { Path } from "../path";
import { expressionsOf, pathKeys, type WantedOrders } from "../pathkeys";
import { SUBPLAN } from "../plan";
import { ascending, conditionsIn, lateralColumnsOf, outerColumnsOf } from "../query/query";

export interface Rel {
  relids: Relids;
  /** The ranges outside it that it refers to, and so can only be the inner side of. */
  lateral: Relids;
  rows: number;
  widthBytes: number;
  paths: Path[];
  partial: Path[];
}

/** What a search for joins works with. */
export interface Search {
  level: Level;
  wanted: WantedOrders;
  /** The columns of these ranges that are needed once they are joined. */
  columnsOf(relids: Relids): Expression[];
  /** The orders that are still of use once these ranges are joined: pathkeys_useful_for_merging. */
  wantedAbove(relids: Relids): WantedOrders;
  mayBeParallel: boolean;
}

/** Those that need no parameter but the LATERAL ones. */
export function freePaths({ paths, lateral }: Rel): Path[] {
  return paths.filter(({ params = 0 }) => params === lateral);
}

export function searchOf(level: Level, wanted: WantedOrders, targets: readonly Expression[]): Search {
  const { conditions, relidsOf, ranges, root, query, settings } = level;
  const uses = [
    { by: -1, of: targets },
    ...conditions.clauses.map(({ relids, expression }) => ({ by: relids, of: [expression] })),
    ...level.equivalences
      .filter((members) => !members.some((member) => level.isFixed(member)))
      .map((members) => ({ by: members.reduce((all, member) => all | relidsOf(member), 0), of: members })),
    ...ranges.map((range) => ({ by: relidsOf(range), of: lateralColumnsOf(range) })),
  ].map(({ by, of }) => ({ by, columns: collect("column", of) }));
  const equalities = conditions.clauses.flatMap(({ expression }) => (isEquality(expression) ? [expression.args] : []));
  const joining = [...level.equivalences, ...equalities].map((sides) => ({
    by: sides.reduce((all, side) => all | relidsOf(side), 0),
    keys: sides.flatMap((side) => expressionsOf(pathKeys(level, [ascending(side)]))),
  }));
  const everything = [...query.targets, ...conditionsIn(query.from)];
  const isRestricted = (part: Call): boolean => isVolatile(part) || (part.name === SUBPLAN && hasColumns(part));
  return {
    level,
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
      !root.writes &&
      outerColumnsOf(query).length === 0 &&
      !collect("call", conditionsIn(query.from)).some(isRestricted) &&
      !everything.some(isVolatile),
  };
}
