/**
 * Merge joins: sort_inner_and_outer and generate_mergejoin_paths in PostgreSQL 18's joinpath.c, and
 * final_cost_mergejoin in costsize.c.
 */
import type { ColumnStatistics } from "../../schema/catalog";
import type { Expression, Value } from "../../expression/expression";
import { roundHalfEven } from "../../types/numbers";
import { compareValues } from "../../types/values";
import { clampRows, qualCost } from "../cost";
import { equal } from "../../expression/lists";
import type { PlannerInfo } from "../planner-info";
import { cheapest, cheapestToStart, type Path } from "../path";
import { commonKeys, pathKeys } from "../pathkeys";
import type { Plan, Sort, SortKey } from "../plan";
import { ascending } from "../query/query";
import { inequalitySelectivity } from "../selectivity/histogram";
import { ordered } from "../upper/sort";
import {
  isRightJoin,
  joinPath,
  keySelectivity,
  clausesOtherThan,
  runCost,
  type JoinKey,
  type JoinPair,
} from "./join-pair";
import { unparameterizedPaths } from "./rel";
import { overflowCost, store } from "./store";

/** The part of a sorted input that overlaps the other's values. */
interface ScanFraction {
  start: number;
  end: number;
}

const WHOLE: ScanFraction = { start: 0, end: 1 };

/** The nodes that can return to a marked row, from ExecSupportsMarkRestore. */
const SUPPORTS_MARK_RESTORE: ReadonlySet<Plan["type"]> = new Set(["Index Scan", "Index Only Scan", "Sort"]);

/**
 * Tries the cheapest outer path with a Sort, and each outer path that already has a useful order. Each is paired with a
 * sorted inner path, and with the best inner paths that need no sort.
 */
export function mergeJoins(joinPair: JoinPair, outers: readonly Path[]): Path[] {
  const { root, inner, keys, type, wanted } = joinPair;
  const needsAllClauses = type === "Full" || isRightJoin(type);
  const isImpossible =
    joinPair.outer.lateral ||
    inner.lateral ||
    type === "Right Semi" ||
    (needsAllClauses && keys.length < joinPair.matching.length);
  if (keys.length === 0 || isImpossible) return [];
  const inners = unparameterizedPaths(inner);
  const unparameterized = outers.filter(({ params, workers }) => !params && !workers);
  const canonical = (expression: Expression): Expression =>
    pathKeys(root, [ascending(expression)])[0]?.expression ?? expression;
  const named = keys.map((key) => ({ key, outer: canonical(key.outer), inner: canonical(key.inner) }));
  // A pathkey may name any member of an equivalence class, but a Sort must name the member that its input has.
  const sorted = (side: "outer" | "inner", path: Path, order: SortKey[]): Path => {
    const result = ordered(root, path, order, true)[0]!;
    if (result === path) return path;
    const own = order.map((sortKey) => ({
      ...sortKey,
      expression: named.find((each) => equal(each[side], sortKey.expression))?.key[side] ?? sortKey.expression,
    }));
    return { ...result, plan: { ...(result.plan as Sort), keys: own } };
  };
  const keysFor = (order: readonly SortKey[]): (JoinKey & { direction: SortKey })[] => {
    const found = order.map((direction) =>
      named
        .filter(({ outer }) => equal(outer, direction.expression))
        .map(({ key: { outer, inner, clause } }) => ({ outer, inner, clause, direction })),
    );
    const end = found.findIndex(({ length }) => length === 0);
    return (end < 0 ? found : found.slice(0, end)).flat();
  };
  const own = pathKeys(
    root,
    keys.map((key) => ascending(key.outer)),
  );
  const bestOrder = [...keysFor(wanted.preferred).map(({ direction }) => direction), ...own];
  const sortedOuters = own.length > 0 ? [sorted("outer", cheapest(unparameterized), pathKeys(root, bestOrder))] : [];
  return [...sortedOuters, ...unparameterized].flatMap((outer) => {
    const used = keysFor(outer.order);
    if (used.length === 0 || (needsAllClauses && used.length < keys.length)) return [];
    const order = pathKeys(
      root,
      used.map(({ inner: expression, direction: { descending, nullsFirst } }) => ({
        expression,
        descending,
        nullsFirst,
      })),
    );
    const presorted = inners.filter((path) => commonKeys(order, path.order) === order.length);
    const choices = [
      sorted("inner", cheapest(inners), order),
      ...(presorted.length > 0 ? [cheapest(presorted), cheapestToStart(presorted)] : []),
    ];
    return [...new Set(choices)].map((each) => mergeJoin(joinPair, outer, each, used, used[0]!.direction.descending));
  });
}

/** initial_cost_mergejoin and final_cost_mergejoin, which also decides whether the inner side gets a Materialize. */
function mergeJoin(joinPair: JoinPair, outer: Path, inner: Path, used: readonly JoinKey[], descending: boolean): Path {
  const { root, type, semiFactors } = joinPair;
  const { settings } = root;
  const keys = used.map((key) => ({ outer: key.outer, inner: key.inner, clause: key.clause }));
  const fractions = type === "Full" ? [WHOLE, WHOLE] : cachedOverlap(root, keys[0]!, descending);
  const ofOuter = partOf(outer.plan, type === "Left" || type === "Anti" ? WHOLE : fractions[0]!);
  const ofInner = partOf(inner.plan, isRightJoin(type) ? WHOLE : fractions[1]!);
  const joinFilter = clausesOtherThan(joinPair, keys);
  const pairs = clampRows(outer.plan.rows * inner.plan.rows * keySelectivity(root, keys));

  // For each outer row with the same key, the inner side goes back to that key's first row.
  const restoresMark = !(semiFactors && joinFilter.length + joinPair.filter.length === 0);
  const rescanRatio =
    1 + (restoresMark && !outer.isUniquified ? Math.max(0, pairs - inner.plan.rows) / ofInner.rows : 0);
  const [bareInnerCost, materializedInnerCost] = [
    ofInner.runCost * rescanRatio,
    ofInner.runCost + settings.cpu_operator_cost * ofInner.rows * rescanRatio,
  ];
  const canRestoreMark = SUPPORTS_MARK_RESTORE.has(inner.plan.type);
  const isSpilled = inner.plan.type === "Sort" && overflowCost(settings, inner.plan) > 0;
  const needsMaterialize =
    restoresMark &&
    (!canRestoreMark || (settings.enable_material && (materializedInnerCost < bareInnerCost || isSpilled)));

  const keyCost = qualCost(
    keys.map(({ clause }) => clause),
    settings,
  ).perRow;
  const rest = qualCost([...joinFilter, ...joinPair.filter], settings);
  const startupCost =
    ofOuter.startupCost +
    ofInner.startupCost +
    rest.startup +
    keyCost * (ofOuter.skipped + ofInner.skipped * rescanRatio);
  const comparing = keyCost * (ofOuter.rows - ofOuter.skipped + (ofInner.rows - ofInner.skipped) * rescanRatio);
  const totalCost =
    startupCost +
    ofOuter.runCost +
    (needsMaterialize ? materializedInnerCost : bareInnerCost) +
    comparing +
    (settings.cpu_tuple_cost + rest.perRow) * pairs;
  const { plan } = inner;
  const input = needsMaterialize
    ? {
        ...inner,
        plan: store("Materialize", plan, plan.startupCost, plan.totalCost + settings.cpu_operator_cost * plan.rows),
      }
    : inner;
  const disabled = !settings.enable_mergejoin && type !== "Full";
  return joinPath(joinPair, outer, input, { type: "Merge Join", keys, joinFilter, startupCost, totalCost, disabled });
}

/** The rows and costs of the part of an input that the join reads. The rows that it skips count as startup cost. */
function partOf(
  plan: Plan,
  { start, end }: ScanFraction,
): Record<"skipped" | "rows" | "startupCost" | "runCost", number> {
  const all = Math.max(1, plan.rows);
  const [skipped, rows] = [roundHalfEven(all * start), clampRows(all * end)];
  return {
    skipped,
    rows,
    startupCost: plan.startupCost + (runCost(plan) * skipped) / all,
    runCost: (runCost(plan) * (rows - skipped)) / all,
  };
}

/** cached_scansel: remembers `overlapOf` for each merge clause and direction. */
function cachedOverlap(root: PlannerInfo, key: JoinKey, descending: boolean): ScanFraction[] {
  const known = root.mergeScanFractions.get(key.clause) ?? [];
  root.mergeScanFractions.set(key.clause, known);
  return (known[Number(descending)] ??= overlapOf(root, key, descending));
}

/** mergejoinscansel: the join starts at the later of the two first values, and stops at the earlier of the last. */
function overlapOf(root: PlannerInfo, key: JoinKey, descending: boolean): ScanFraction[] {
  const variables = [key.outer, key.inner].map((side) => root.examine(side));
  const ranges = variables.map(({ statistics }) => statistics && extremesOf(statistics));
  if (!ranges.every((range) => range !== undefined)) return [WHOLE, WHOLE];
  const [a, b] = variables.map((variable, side) => {
    const [least, greatest] = ranges[1 - side]!;
    return descending
      ? { start: inequalitySelectivity(variable, ">", greatest), end: inequalitySelectivity(variable, ">=", least) }
      : { start: inequalitySelectivity(variable, "<", least), end: inequalitySelectivity(variable, "<=", greatest) };
  }) as [ScanFraction, ScanFraction];
  // Only one side can start late, and only one stop early.
  return [[a, b] as const, [b, a] as const].map(([own, other]) => {
    const fraction = { start: own.start > other.start ? own.start : 0, end: own.end < other.end ? own.end : 1 };
    return fraction.start < fraction.end ? fraction : WHOLE;
  });
}

/** get_variable_range */
function extremesOf({ histogram, mostCommon }: ColumnStatistics): [Value, Value] | undefined {
  const values = [...histogram, ...mostCommon.map(({ value }) => value)].sort(compareValues);
  return values.length > 0 ? [values[0]!, values.at(-1)!] : undefined;
}
