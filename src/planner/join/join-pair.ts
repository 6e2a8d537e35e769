/**
 * An outer and an inner relation that are about to be joined, and the estimates that all join methods share. Compare
 * JoinPathExtraData in pathnodes.h, and calc_joinrel_size_estimate in costsize.c.
 */
import type { Expression } from "../../expression/expression";
import { isSubset, type RestrictInfo, type Relids, type SpecialJoinInfo } from "../conditions";
import { clampRows } from "../cost";
import { includes, isEquality } from "../../expression/lists";
import type { PlannerInfo } from "../planner-info";
import { parallelDivisor } from "../parallel";
import type { Path } from "../path";
import { usefulKeys, type WantedOrders } from "../pathkeys";
import type { Estimate, Join, JoinType } from "../plan";
import { selectivity } from "../selectivity/clauses";
import { semiJoinSelectivity } from "../selectivity/join";
import type { RelOptInfo } from "./rel";

/** An equality that a hash or merge join can use, with its two sides. */
export interface JoinKey {
  outer: Expression;
  inner: Expression;
  clause: Expression;
}

export interface JoinPair {
  root: PlannerInfo;
  wanted: WantedOrders;
  result: RelOptInfo;
  outer: RelOptInfo;
  inner: RelOptInfo;
  type: JoinType;
  /** The clauses that decide whether two rows match. */
  matching: RestrictInfo[];
  /** The clauses that are applied to the result of an outer join. */
  filter: Expression[];
  /** The equalities in `matching` that have one outer and one inner side. */
  keys: JoinKey[];
  innerUnique: boolean;
  /**
   * SemiAntiJoinFactors, for a join that stops at the first match: the share of outer rows that have one, and the share
   * of the inner rows that is scanned to find it.
   */
  semiFactors?: { matchedShare: number; scanShare: number };
}

/** The equalities among the clauses that have one side in each of the two relations. */
export function keysOf(root: PlannerInfo, clauses: readonly RestrictInfo[], outer: Relids, inner: Relids): JoinKey[] {
  return clauses.flatMap(({ expression: clause }) => {
    if (!isEquality(clause)) return [];
    const [a, b] = [outer, inner].map((side) =>
      clause.args.find((arg) => root.varies(arg) && isSubset(root.relidsOf(arg), side)),
    );
    return a && b ? { outer: a, inner: b, clause: root.conditions.equalityOf(a)(b) } : [];
  });
}

/**
 * The selectivity of join clauses. A foreign key of several columns counts as one, as in
 * get_foreign_key_join_selectivity.
 */
export function joinSelectivity(root: PlannerInfo, clauses: readonly RestrictInfo[], a: Relids, b: Relids): number {
  // A clause of an equivalence class stands for the equality of any two of its members.
  const sides = clauses.map((clause) => {
    const [key] = keysOf(root, [clause], a, b);
    if (!key) return [];
    return Array.isArray(clause.source) ? (clause.source as Expression[]) : [key.outer, key.inner];
  });
  for (const range of root.ranges) {
    if (range.kind !== "table" || !(root.relidsOf(range) & (a | b))) continue;
    const otherSide = root.relidsOf(range) & a ? b : a;
    for (const { columns, references } of range.table.foreignKeys.filter((key) => key.columns.length > 1)) {
      const places = columns.map((name) =>
        sides.findIndex((members) =>
          members.some((each) => each.kind === "column" && each.relation === range.alias && each.name === name),
        ),
      );
      const isReferenced = (each: Expression): boolean =>
        (root.relidsOf(each) & otherSide) !== 0 && root.examine(each).table === references();
      if (!places.every((at) => sides[at]?.some(isReferenced))) continue;
      const others = clauses.filter((_, at) => !places.includes(at));
      return joinSelectivity(root, others, a, b) / Math.max(1, references().statistics.rows);
    }
  }
  const whole = clauses.flatMap(({ expression, extractedSelectivity }) => (extractedSelectivity ? [] : [expression]));
  return clauses.reduce(
    (share, { expression, extractedSelectivity }) =>
      extractedSelectivity ? share * Math.min(1, root.selectivityOf(expression) / extractedSelectivity) : share,
    selectivity(root, whole),
  );
}

/** The share of outer rows that the clauses find a match for. */
export function matchSelectivity(
  root: PlannerInfo,
  clauses: readonly RestrictInfo[],
  outer: RelOptInfo,
  inner: RelOptInfo,
): number {
  return clauses.reduce((share, clause) => {
    const [key] = keysOf(root, [clause], outer.relids, inner.relids);
    if (!key) return share * selectivity(root, [clause.expression]);
    const variable = root.examine(key.inner);
    return (
      share *
      semiJoinSelectivity(
        root.examine(key.outer),
        variable,
        Math.min(inner.rows, root.keptRows(variable) || inner.rows),
      )
    );
  }, 1);
}

/**
 * compute_semijoin_info: what a semi join's inner side must be made unique on to allow an inner join, if that is
 * possible.
 */
export function semiKeys(root: PlannerInfo, { on, right }: SpecialJoinInfo): Expression[] | undefined {
  const across = on.filter((each) => root.relidsOf(each) & right && !isSubset(root.relidsOf(each), right));
  const keys = keysOf(
    root,
    across.map((expression) => ({ expression, relids: 0, source: expression })),
    ~right,
    right,
  );
  return keys.length > 0 && keys.length === across.length ? keys.map(({ inner }) => inner) : undefined;
}

/** The fields and the row estimate that the paths of all join methods have in common. */
export function joinPath(
  joinPair: JoinPair,
  outer: Path,
  inner: Path,
  node: Pick<Join, "type" | "keys" | "joinFilter" | "startupCost" | "totalCost" | "parallelAware"> & {
    disabled: boolean;
  },
): Path {
  const { root, result, type, filter, innerUnique, wanted } = joinPair;
  const { params = 0, workers, enforces } = outer;
  // A partial or parameterized outer path yields only a part of the join's rows.
  const parameterizedShare = params ? outer.plan.rows / joinPair.outer.rows : 1;
  const share = workers ? 1 / parallelDivisor(root.settings, workers) : parameterizedShare;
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
  const keepsOrder = node.type !== "Hash Join" && type !== "Full" && !isRightJoin(type);
  return { plan, order: keepsOrder ? usefulKeys(outer.order, wanted) : [], params, workers, enforces };
}

export function isRightJoin(type: JoinType): boolean {
  return type === "Right" || type === "Right Semi" || type === "Right Anti";
}

export function runCost({ startupCost, totalCost }: Pick<Estimate, "startupCost" | "totalCost">): number {
  return totalCost - startupCost;
}

/** The conditions that are left once the keys have matched. */
export function clausesOtherThan({ matching }: JoinPair, keys: readonly JoinKey[]): Expression[] {
  const used = keys.map(({ outer, inner }) => [outer, inner]);
  const isKey = (clause: Expression): boolean =>
    isEquality(clause) && used.some((sides) => sides.every((side) => includes(clause.args, side)));
  return matching.map(({ expression }) => expression).filter((clause) => !isKey(clause));
}

/** The selectivity of the keys alone, as in approx_tuple_count. */
export function keySelectivity(root: PlannerInfo, keys: readonly JoinKey[]): number {
  return keys.reduce((share, { clause }) => share * root.selectivityOf(clause), 1);
}
