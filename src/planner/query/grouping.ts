/** Checks GROUP BY and HAVING as parse_agg.c does, and simplifies them as the planner does. */
import { writtenOperands, type ColumnReference, type Expression } from "../../expression/expression";
import { isVolatile, rewrite, walker } from "../../expression/tree";
import { isUnknown } from "../../types/types";
import { attempt, Unsupported } from "../../common/unsupported";
import { equal, hasAggregates, includes, qualified, unique } from "../../expression/lists";
import { expressionsOf } from "../pathkeys";
import type { SortKey } from "../plan";
import { isNotNullColumn } from "../simplify";
import { ascending, type Query, type RangeTblEntry } from "./query";

/** Adds conditions to HAVING. Those with no aggregate move to WHERE, where they are cheaper. */
export function withHaving(query: Query, conditions: readonly Expression[]): Query {
  const early = conditions.filter((each) => !query.groupingSets && !hasAggregates(each) && !isVolatile(each));
  const late =
    query.grouped && query.groupBy.length === 0
      ? conditions
      : conditions.filter((condition) => !early.includes(condition));
  return {
    ...query,
    from: { ...query.from, where: [...query.from.where, ...early] },
    having: [...query.having, ...late],
  };
}

/** preprocess_groupclause: grouping needs no particular order, so it takes that of ORDER BY as far as it can. */
export function inOrderOf(orderBy: SortKey[], expressions: Expression[]): SortKey[] {
  const firstUngrouped = orderBy.findIndex(({ expression }) => !includes(expressions, expression));
  const leading = expressionsOf(orderBy.slice(0, firstUngrouped < 0 ? undefined : firstUngrouped));
  return unique([...leading, ...expressions]).map(
    (expression) => orderBy.find((key) => equal(key.expression, expression)) ?? ascending(expression),
  );
}

/** The shortest unique key of the column's table that is among the expressions. The column depends on it. */
function determiningKey(
  { relation }: ColumnReference,
  expressions: Expression[],
  ranges: readonly RangeTblEntry[],
): Expression[] | undefined {
  const range = ranges.find(({ alias }) => alias === relation);
  if (range?.kind !== "table") return undefined;
  return range.table.uniqueKeys
    .filter((key) => key.every((column) => isNotNullColumn(column, range.table)))
    .map((key) => key.map((column) => qualified(column, range.alias)))
    .filter((key) => key.every((column) => includes(expressions, column)))
    .sort((a, b) => a.length - b.length)[0];
}

/** remove_useless_groupby_columns: drops the columns that depend on a unique key which is also grouped by. */
export function withoutDependents(groupBy: Expression[], ranges: readonly RangeTblEntry[]): Expression[] {
  return groupBy.filter(
    (each) => each.kind !== "column" || includes(determiningKey(each, groupBy, ranges) ?? [each], each),
  );
}

/**
 * Turns each unknown function of ungrouped columns into an aggregate. In a valid query it can only be a user-defined
 * one.
 */
export function withUserAggregates(
  expression: Expression,
  groupBy: Expression[],
  ranges: readonly RangeTblEntry[],
): Expression {
  return rewrite(expression, (part) => {
    if (part.kind === "aggregate") return part;
    if (
      part.kind !== "call" ||
      !isUnknown(part.type) ||
      !/^\w+$/.test(part.name) ||
      part.over ||
      part.definition ||
      hasAggregates(part)
    )
      return undefined;
    const isUngrouped = attempt(() => checkGrouping([part], groupBy, ranges)) instanceof Unsupported;
    return isUngrouped
      ? { kind: "aggregate", type: part.type, name: part.name, distinct: false, args: part.args }
      : undefined;
  });
}

/** check_ungrouped_columns: a column outside an aggregate must be grouped by, or depend on a unique key that is. */
export function checkGrouping(
  expressions: readonly Expression[],
  groupBy: Expression[],
  ranges: readonly RangeTblEntry[],
): void {
  if (groupBy.some(hasAggregates)) throw new Unsupported("aggregate functions are not allowed in GROUP BY");
  const check = walker<unknown>((each, walk) => {
    if (each.kind === "aggregate" || includes(groupBy, each)) return;
    if (
      each.kind === "column" &&
      ranges.some(({ alias }) => alias === each.relation) &&
      !determiningKey(each, groupBy, ranges)
    )
      throw new Unsupported(
        `column "${each.relation!}.${each.name}" must appear in the GROUP BY clause or be used in an aggregate function`,
      );
    writtenOperands(each).forEach(walk);
  });
  expressions.forEach(check);
}
