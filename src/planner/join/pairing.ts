/** Two rels about to be joined, one of them as the outer side, and the estimates that every method shares. */
import type { Expression } from "../../expression/expression";
import { isSubset, type Clause, type Relids, type SpecialJoin } from "../conditions";
import { clampRows } from "../cost";
import { includes, isEquality } from "../expressions";
import { Level } from "../level";
import { parallelDivisor } from "../parallel";
import type { Path } from "../path";
import { usefulKeys, type WantedOrders } from "../pathkeys";
import type { Estimate, Join, JoinType } from "../plan";
import { selectivity } from "../selectivity/clauses";
import { semiJoinShare } from "../selectivity/join";
import type { Rel } from "./rel";

export interface Key {
  outer: Expression;
  inner: Expression;
  clause: Expression;
}

export interface Pairing {
  level: Level;
  wanted: WantedOrders;
  result: Rel;
  outer: Rel;
  inner: Rel;
  type: JoinType;
  /** Those that decide a match, and those that then filter the result of an outer join. */
  matching: Clause[];
  filter: Expression[];
  /** The equalities among the former that have one side from each. */
  keys: Key[];
  innerUnique: boolean;
  /** Where the search stops at the first match: the share of outer rows that have one, and how soon it comes. */
  early?: { matchedShare: number; scanShare: number };
}

export function keysOf(level: Level, clauses: readonly Clause[], outer: Relids, inner: Relids): Key[] {
  return clauses.flatMap(({ expression: clause }) => {
    if (!isEquality(clause)) return [];
    const [a, b] = [outer, inner].map((side) =>
      clause.args.find((arg) => level.varies(arg) && isSubset(level.relidsOf(arg), side)),
    );
    return a && b ? { outer: a, inner: b, clause: level.conditions.equalityOf(a)(b) } : [];
  });
}

/** The share of all pairs that the clauses keep. A foreign key of several columns counts as one condition. */
export function pairShare(level: Level, clauses: readonly Clause[], a: Relids, b: Relids): number {
  const keys = clauses.map((clause) => keysOf(level, [clause], a, b)[0]);
  const sides = keys.map((key) => (key ? [key.outer, key.inner] : []));
  for (const range of level.ranges)
    for (const { columns, references } of range.kind === "table"
      ? range.table.foreignKeys.filter((key) => key.columns.length > 1)
      : []) {
      const places = columns.map((name) =>
        sides.findIndex((pair) =>
          pair.some((each) => each.kind === "column" && each.relation === range.alias && each.name === name),
        ),
      );
      const isWithReferenced = (at: number): boolean =>
        sides[at]?.some((each) => level.examine(each).table === references()) ?? false;
      if (places.every(isWithReferenced))
        return (
          pairShare(
            level,
            clauses.filter((_, at) => !places.includes(at)),
            a,
            b,
          ) / Math.max(1, references().statistics.rows)
        );
    }
  return selectivity(
    level,
    clauses.map(({ expression }) => expression),
  );
}

/** The share of outer rows that the clauses find a match for. */
export function matchShare(level: Level, clauses: readonly Clause[], outer: Rel, inner: Rel): number {
  return clauses.reduce((share, clause) => {
    const [key] = keysOf(level, [clause], outer.relids, inner.relids);
    if (!key) return share * selectivity(level, [clause.expression]);
    const variable = level.examine(key.inner);
    return (
      share *
      semiJoinShare(level.examine(key.outer), variable, Math.min(inner.rows, level.keptRows(variable) || inner.rows))
    );
  }, 1);
}

/** What the inner side of a semi join must be made unique on, to be joined as any other. Undefined if it cannot be. */
export function semiKeys(level: Level, { on, right }: SpecialJoin): Expression[] | undefined {
  const across = on.filter((each) => level.relidsOf(each) & right && !isSubset(level.relidsOf(each), right));
  const keys = keysOf(
    level,
    across.map((expression) => ({ expression, relids: 0, source: expression })),
    ~right,
    right,
  );
  return keys.length > 0 && keys.length === across.length ? keys.map(({ inner }) => inner) : undefined;
}

export function joinPath(
  pairing: Pairing,
  outer: Path,
  inner: Path,
  node: Pick<Join, "type" | "keys" | "joinFilter" | "startupCost" | "totalCost" | "parallelAware"> & {
    disabled: boolean;
  },
): Path {
  const { level, result, type, filter, innerUnique, wanted } = pairing;
  const { params = 0, workers, enforces } = outer;
  const share = workers
    ? 1 / parallelDivisor(level.settings, workers)
    : params
      ? outer.plan.rows / pairing.outer.rows
      : 1;
  const plan: Join = {
    type: node.type,
    keys: node.keys,
    joinFilter: node.joinFilter,
    startupCost: node.startupCost,
    totalCost: node.totalCost,
    joinType: type,
    outer: outer.plan,
    inner: inner.plan,
    innerUnique,
    filter,
    rows: clampRows(result.rows * share),
    widthBytes: result.widthBytes,
    disabledNodes: outer.plan.disabledNodes + inner.plan.disabledNodes + Number(node.disabled),
  };
  if (node.parallelAware) plan.parallelAware = true;
  const keepsOrder = node.type !== "Hash Join" && type !== "Full" && !type.startsWith("Right");
  return { plan, order: keepsOrder ? usefulKeys(outer.order, wanted) : [], params, workers, enforces };
}

export function runCost({ startupCost, totalCost }: Pick<Estimate, "startupCost" | "totalCost">): number {
  return totalCost - startupCost;
}

/** The conditions that are left once the keys have matched. */
export function otherThan({ matching }: Pairing, keys: readonly Key[]): Expression[] {
  const used = keys.map(({ outer, inner }) => [outer, inner]);
  const isKey = (clause: Expression): boolean =>
    isEquality(clause) && used.some((sides) => sides.every((side) => includes(clause.args, side)));
  return matching.map(({ expression }) => expression).filter((clause) => !isKey(clause));
}

/** approx_tuple_count's share of all pairs. */
export function keyShare(level: Level, keys: readonly Key[]): number {
  return keys.reduce((share, { clause }) => share * level.shareOf(clause), 1);
}
