/** Merge joins: PostgreSQL 18's sort_inner_and_outer, generate_mergejoin_paths and cost_mergejoin. */
import type { ColumnStatistics } from "../../schema/catalog";
import type { Expression, Value } from "../../expression/expression";
import { roundHalfEven } from "../../types/numbers";
import { compareValues } from "../../types/values";
import { clampRows, qualCost } from "../cost";
import { equal } from "../expressions";
import { Level } from "../level";
import { cheapest, cheapestToStart, type Path } from "../path";
import { commonKeys, pathKeys } from "../pathkeys";
import type { Plan, Sort, SortKey } from "../plan";
import { ascending } from "../query/query";
import { inequalityShare } from "../selectivity/histogram";
import { ordered } from "../upper/sort";
import { joinPath, keyShare, otherThan, runCost, type Key, type Pairing } from "./pairing";
import { freePaths } from "./rel";
import { overflowCost, store } from "./store";

/** The part of a sorted input that overlaps the other's values. */
interface Extent {
  start: number;
  end: number;
}

const WHOLE: Extent = { start: 0, end: 1 };

export function mergeJoins(pairing: Pairing, outers: readonly Path[]): Path[] {
  const { level, inner, keys, type, wanted } = pairing;
  const needsAll = type === "Full" || type.startsWith("Right");
  const isBarred =
    pairing.outer.lateral ||
    inner.lateral ||
    type === "Right Semi" ||
    (needsAll && keys.length < pairing.matching.length);
  if (keys.length === 0 || isBarred) return [];
  const inners = freePaths(inner);
  const free = outers.filter(({ params, workers }) => !params && !workers);
  const canonical = (expression: Expression): Expression =>
    pathKeys(level, [ascending(expression)])[0]?.expression ?? expression;
  const named = keys.map((key) => ({ key, outer: canonical(key.outer), inner: canonical(key.inner) }));
  // An order names any one of the expressions that are equal, but a Sort must name the one that its input has.
  const sorted = (side: "outer" | "inner", path: Path, order: SortKey[]): Path => {
    const result = ordered(level, path, order, true)[0]!;
    if (result === path) return path;
    const own = order.map((sortKey) => ({
      ...sortKey,
      expression: named.find((each) => equal(each[side], sortKey.expression))?.key[side] ?? sortKey.expression,
    }));
    return { ...result, plan: { ...(result.plan as Sort), keys: own } };
  };
  const keysFor = (order: readonly SortKey[]): (Key & { direction: SortKey })[] => {
    const found = order.map((direction) =>
      named
        .filter(({ outer }) => equal(outer, direction.expression))
        .map(({ key: { outer, inner, clause } }) => ({ outer, inner, clause, direction })),
    );
    const end = found.findIndex(({ length }) => length === 0);
    return (end < 0 ? found : found.slice(0, end)).flat();
  };
  const own = pathKeys(
    level,
    keys.map((key) => ascending(key.outer)),
  );
  const bestOrder = [...keysFor(wanted.preferred).map(({ direction }) => direction), ...own];
  const sortedOuters = own.length > 0 ? [sorted("outer", cheapest(free), pathKeys(level, bestOrder))] : [];
  return [...sortedOuters, ...free].flatMap((outer) => {
    const used = keysFor(outer.order);
    if (used.length === 0 || (needsAll && used.length < keys.length)) return [];
    const order = pathKeys(
      level,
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
    return [...new Set(choices)].map((each) => mergeJoin(pairing, outer, each, used, used[0]!.direction.descending));
  });
}

function mergeJoin(pairing: Pairing, outer: Path, inner: Path, used: readonly Key[], descending: boolean): Path {
  const { level, type, early } = pairing;
  const { settings } = level;
  const keys = used.map((key) => ({ outer: key.outer, inner: key.inner, clause: key.clause }));
  const extents = type === "Full" ? [WHOLE, WHOLE] : cachedOverlap(level, keys[0]!, descending);
  const ofOuter = partOf(outer.plan, type === "Left" || type === "Anti" ? WHOLE : extents[0]!);
  const ofInner = partOf(inner.plan, type.startsWith("Right") ? WHOLE : extents[1]!);
  const joinFilter = otherThan(pairing, keys);
  const pairs = clampRows(outer.plan.rows * inner.plan.rows * keyShare(level, keys));

  // For each outer row with the same key, the inner side goes back to that key's first row.
  const goesBack = !(early && joinFilter.length + pairing.filter.length === 0);
  const passes = 1 + (goesBack && !outer.isUniquified ? Math.max(0, pairs - inner.plan.rows) / ofInner.rows : 0);
  const [bare, stored] = [
    ofInner.runCost * passes,
    ofInner.runCost + settings.cpu_operator_cost * ofInner.rows * passes,
  ];
  const canGoBack = /^(Index (Only )?Scan|Sort)$/.test(inner.plan.type);
  const isSpilled = inner.plan.type === "Sort" && overflowCost(settings, inner.plan) > 0;
  const stores = goesBack && (!canGoBack || (settings.enable_material && (stored < bare || isSpilled)));

  const keyCost = qualCost(
    keys.map(({ clause }) => clause),
    settings,
  ).perRow;
  const rest = qualCost([...joinFilter, ...pairing.filter], settings);
  const startupCost =
    ofOuter.startupCost + ofInner.startupCost + rest.startup + keyCost * (ofOuter.skipped + ofInner.skipped * passes);
  const comparing = keyCost * (ofOuter.rows - ofOuter.skipped + (ofInner.rows - ofInner.skipped) * passes);
  const totalCost =
    startupCost +
    ofOuter.runCost +
    (stores ? stored : bare) +
    comparing +
    (settings.cpu_tuple_cost + rest.perRow) * pairs;
  const { plan } = inner;
  const input = stores
    ? {
        ...inner,
        plan: store("Materialize", plan, plan.startupCost, plan.totalCost + settings.cpu_operator_cost * plan.rows),
      }
    : inner;
  const disabled = !settings.enable_mergejoin && type !== "Full";
  return joinPath(pairing, outer, input, { type: "Merge Join", keys, joinFilter, startupCost, totalCost, disabled });
}

function partOf(plan: Plan, { start, end }: Extent): Record<"skipped" | "rows" | "startupCost" | "runCost", number> {
  const all = Math.max(1, plan.rows);
  const [skipped, rows] = [roundHalfEven(all * start), clampRows(all * end)];
  return {
    skipped,
    rows,
    startupCost: plan.startupCost + (runCost(plan) * skipped) / all,
    runCost: (runCost(plan) * (rows - skipped)) / all,
  };
}

/** By the clause, ascending and then descending. */
const overlaps = new WeakMap<Expression, (Extent[] | undefined)[]>();

/** cached_scansel */
function cachedOverlap(level: Level, key: Key, descending: boolean): Extent[] {
  const known = overlaps.get(key.clause) ?? [];
  overlaps.set(key.clause, known);
  return (known[Number(descending)] ??= overlapOf(level, key, descending));
}

/** mergejoinscansel: the join starts at the later of the two first values, and stops at the earlier of the last. */
function overlapOf(level: Level, key: Key, descending: boolean): Extent[] {
  const variables = [key.outer, key.inner].map((side) => level.examine(side));
  const ranges = variables.map(({ statistics }) => statistics && extremesOf(statistics));
  if (!ranges.every((range) => range !== undefined)) return [WHOLE, WHOLE];
  const [a, b] = variables.map((variable, side) => {
    const [least, greatest] = ranges[1 - side]!;
    return descending
      ? { start: inequalityShare(variable, ">", greatest), end: inequalityShare(variable, ">=", least) }
      : { start: inequalityShare(variable, "<", least), end: inequalityShare(variable, "<=", greatest) };
  }) as [Extent, Extent];
  // Only one side can start late, and only one stop early.
  return [[a, b] as const, [b, a] as const].map(([own, other]) => {
    const extent = { start: own.start > other.start ? own.start : 0, end: own.end < other.end ? own.end : 1 };
    return extent.start < extent.end ? extent : WHOLE;
  });
}

/** get_variable_range */
function extremesOf({ histogram, mostCommon }: ColumnStatistics): [Value, Value] | undefined {
  const values = [...histogram, ...mostCommon.map(({ value }) => value)].sort(compareValues);
  return values.length > 0 ? [values[0]!, values.at(-1)!] : undefined;
}
