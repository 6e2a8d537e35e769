/** Finds the rows that satisfy a condition, as against the planner's estimate. Every kind of scan uses it, so all agree. */
import { firstWhere } from "../common/search";
import { BOOL } from "../types/types";
import { compile } from "../expression/evaluate";
import type { Comparator, Expression, Value } from "../expression/expression";
import { expressionKey, rewrite, subexpressions } from "../expression/tree";
import { compareValues, keyOfValue } from "../types/values";
import { standInFor, withStandIns } from "./hidden/constants";
import { isStandIn } from "./hidden/values";
import { nearestValue, nonNullRows, ranksOf, type Column, type RankRange } from "./layout/column";
import { seedOf, uniform } from "../common/random";
import { RowSet } from "./layout/row-set";
import { foundBy, type SearchedRows } from "./search/searchable";
import { extentKind, extentOf } from "../types/extent";
import { spread } from "./layout/permutation";

/** PostgreSQL's guess at an inequality with an unknown bound, which also serves for any condition that is opaque. */
export const DEFAULT_INEQ_SEL = 1 / 3;

/** The share of rows that pass a condition which cannot be evaluated. */
export type GuessShare = (condition: Expression) => number;

export function matching(table: SearchedRows, conditions: readonly Expression[], guessShare: GuessShare): RowSet {
  const { rows } = table.heap;
  const ranked = new Map<Column, { ranges: RankRange[]; conditions: Expression[] }>();
  const others: RowSet[] = [];
  for (const condition of conditions.map((each) => withExistingValues(table, each))) {
    const searched = foundBy(table, condition);
    const found = searched ? undefined : rankRanges(table, condition);
    if (searched) {
      others.push(searched.rows);
    } else if (found) {
      const earlier = ranked.get(found.column) ?? { ranges: [{ from: 0, to: rows }], conditions: [] };
      const ranges = intersectRanges(earlier.ranges, found.ranges);
      ranked.set(found.column, { ranges, conditions: [...earlier.conditions, condition] });
    } else if (condition.kind === "or") {
      others.push(RowSet.union(condition.args.map((arm) => matching(table, [arm], guessShare))));
    } else if (condition.kind === "and") {
      others.push(matching(table, condition.args, guessShare));
    } else {
      const bound = condition.kind === "rowComparison" ? [leadingBound(condition)] : [];
      others.push(
        matching(table, bound, guessShare).where(
          rowTest(table, condition) ?? byChance(condition, guessShare(condition)),
        ),
      );
    }
  }
  const exact = [...ranked].map(([column, { ranges, conditions: args }]) => {
    // A script's column may have a formula for its values, which is quicker than finding a row's rank.
    const byValue = column.evidence
      ? undefined
      : rowTest(table, args.length > 1 ? { kind: "and", type: BOOL, args } : args[0]!);
    return RowSet.ranked(rows, column.order, ranges, byValue ?? rankTest(column, ranges));
  });
  return [...exact, ...others].reduce((all, set) => all.intersect(set), RowSet.all(rows));
}

/** Undefined where the values are not known well enough: a function of them, or a pattern over invented text. */
function rowTest(table: SearchedRows, condition: Expression): RowSet["has"] | undefined {
  const inventsText = (part: Expression): boolean =>
    part.kind === "call" && part.args.some((operand) => isInventedText(table.column(operand))) && !table.column(part);
  if (subexpressions(condition).some(inventsText)) return undefined;
  const evaluate = compile(condition, (part) => table.column(part)?.valueAt);
  return evaluate && ((row) => evaluate(row) === true);
}

function rankTest({ order }: Column, ranges: readonly RankRange[]): RowSet["has"] {
  const { from, to } = ranges[0] ?? { from: 0, to: 0 };
  return (row) => {
    const rank = order.rankOf(row);
    if (rank < to || ranges.length < 2) return rank >= from && rank < to;
    return rank >= (ranges[firstWhere(1, ranges.length, (at) => ranges[at]!.to > rank)]?.from ?? Infinity);
  };
}

const PARSED_VALUES = 16;

function isInventedText(column: Column | undefined): boolean {
  if (column?.hidden?.kind === "ranked") return true;
  // Text that was made up between the values of a sample is no address or shape.
  if (column?.fidelity === "stand-in" && extentKind(column.type) && !column.evidence)
    return spread(nonNullRows(column), PARSED_VALUES).some((rank) => !extentOf(column.type, column.quantile(rank)));
  return column?.fidelity === "guess" && typeof column.quantile(0) === "string";
}

function byChance(condition: Expression, share: number): RowSet["has"] {
  const seed = seedOf(expressionKey(condition));
  return (row) => uniform(seed, row) < share;
}

/** A value that a query looks up is assumed to exist. Where the values are invented, one of them takes its place. */
export function existingValue(column: Column, sought: Value): Value {
  const value = standInFor(column, "=", sought);
  // A join has brought it from a column that is hidden, while this one is not.
  const isForeign = !column.hidden && isStandIn(value);
  if ((column.fidelity === "derived" && !isForeign) || value === null) return value;
  if (column.evidence?.kind === "sample" && !isForeign)
    return column.evidence.areKeys ? value : column.evidence.nearest(value);
  if (column.fidelity === "sampled" && !isForeign)
    return isNearlyComplete(column) ? value : nearestValue(column, value);
  const { from, to } = ranksOf(column, value);
  const values = nonNullRows(column);
  return from < to || values === 0 ? value : column.quantile(Math.floor(uniform(5, seedOf(String(value))) * values));
}

/** A key that a join brings may have no children. One that the query itself names is taken to have some. */
export function namedValue(column: Column, sought: Value): Value {
  const { evidence } = column;
  if (sought === null) return null;
  if (evidence?.kind === "sample" && evidence.areKeys) return evidence.nearest(standInFor(column, "=", sought));
  return isNearlyComplete(column) ? nearestValue(column, sought) : sought;
}

function isNearlyComplete({ fidelity, evidence }: Column): boolean {
  return fidelity === "sampled" && evidence?.kind === "statistics" && evidence.isNearlyComplete;
}

function withExistingValues(table: SearchedRows, condition: Expression): Expression {
  const translated = withStandIns(condition, (operand) => [table.column(operand) ?? []].flat());
  return withSoughtValues(table, translated, existingValue);
}

/** Replaces each constant that an equality or a list looks for in a column. */
export function withSoughtValues(
  table: SearchedRows,
  condition: Expression,
  replace: typeof existingValue,
): Expression {
  return rewrite(condition, (part) => {
    const column = part.kind === "in" || part.kind === "comparison" ? table.column(part.args[0]) : undefined;
    if (!column) return undefined;
    if (part.kind === "in") return { ...part, values: part.values.map((value) => replace(column, value)) };
    if (part.kind !== "comparison" || !["=", "<>"].includes(part.operator)) return undefined;
    const [left, right] = part.args;
    if (right.kind !== "constant") return undefined;
    const value = replace(column, right.value);
    return Object.is(value, right.value) ? undefined : { ...part, args: [left, { ...right, value }] };
  });
}

/** `(a, b) > (1, 2)` implies `a >= 1`. */
function leadingBound({ type, operator, args }: Extract<Expression, { kind: "rowComparison" }>): Expression {
  return {
    kind: "comparison",
    type,
    operator: operator.startsWith("<") ? "<=" : ">=",
    args: [args[0]!, args[args.length / 2]!],
  };
}

function rankRanges(table: SearchedRows, condition: Expression): { column: Column; ranges: RankRange[] } | undefined {
  const subject = ["comparison", "in", "nullTest", "not"].includes(condition.kind) && "args" in condition;
  const column = table.column(subject ? condition.args[0] : condition);
  if (!column) return undefined;
  const values: RankRange = { from: 0, to: nonNullRows(column) };
  const equalTo = (list: readonly Value[]): RankRange[] =>
    [...new Set(list.map(keyOfValue))]
      .filter((value) => value !== null)
      .sort(compareValues)
      .map((value) => ranksOf(column, value));
  const rangesOf = (): RankRange[] | undefined => {
    switch (condition.kind) {
      case "nullTest":
        return [condition.negated ? values : { from: values.to, to: column.rows }];
      case "in":
        if (!condition.negated) return equalTo(condition.values);
        return condition.values.includes(null) ? [] : gapsBetween(equalTo(condition.values), values);
      case "comparison": {
        const right = condition.args[1];
        if (right.kind !== "constant") return undefined;
        return equalTo([right.value]).flatMap((equal) => compared(condition.operator, equal, values));
      }
      default:
        return equalTo([condition.kind !== "not"]);
    }
  };
  const ranges = rangesOf();
  return ranges && { column, ranges };
}

function compared(operator: Comparator, equal: RankRange, values: RankRange): RankRange[] {
  const [below, above] = gapsBetween([equal], values);
  const parts = {
    "<": [below],
    "<=": [below, equal],
    "=": [equal],
    ">=": [equal, above],
    ">": [above],
    "<>": [below, above],
  };
  return parts[operator] as RankRange[];
}

function gapsBetween(ranges: readonly RankRange[], whole: RankRange): RankRange[] {
  return [...ranges, undefined].map((next, at) => ({
    from: ranges[at - 1]?.to ?? whole.from,
    to: next?.from ?? whole.to,
  }));
}

function intersectRanges(left: readonly RankRange[], right: readonly RankRange[]): RankRange[] {
  const both: RankRange[] = [];
  for (let l = 0, r = 0; l < left.length && r < right.length;) {
    const [from, to] = [Math.max(left[l]!.from, right[r]!.from), Math.min(left[l]!.to, right[r]!.to)];
    if (from < to) both.push({ from, to });
    if (left[l]!.to === to) l++;
    else r++;
  }
  return both;
}
