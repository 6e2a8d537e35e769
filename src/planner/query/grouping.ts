/** The rules of GROUP BY and HAVING. */
import { operands, type ColumnReference, type Expression } from "../../expression/expression";
import { isVolatile, rewrite, walker } from "../../expression/tree";
import { isUnknown } from "../../types/types";
import { attempt, Unsupported } from "../../common/unsupported";
import { equal, hasAggregates, includes, qualified, unique } from "../expressions";
import { expressionsOf } from "../pathkeys";
import type { SortKey } from "../plan";
import { isNotNullColumn } from "../simplify";
import { ascending, type Query, type Range } from "./query";

/** A condition on the group keys alone is cheaper before grouping. */
export function withHaving(query: Query, conditions: readonly Expression[]): Query {
  const early = conditions.filter((condition) => !hasAggregates(condition) && !isVolatile(condition));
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

/** Grouping needs no particular order, so it takes that of ORDER BY as far as it can. */
export function inOrderOf(orderBy: SortKey[], expressions: Expression[]): SortKey[] {
  const stranger = orderBy.findIndex(({ expression }) => !includes(expressions, expression));
  const leading = expressionsOf(orderBy.slice(0, stranger < 0 ? undefined : stranger));
  return unique([...leading, ...expressions]).map(
    (expression) => orderBy.find((key) => equal(key.expression, expression)) ?? ascending(expression),
  );
}

/** The shortest key of the column's table that is among the expressions. */
function decidingKey(
  { relation }: ColumnReference,
  expressions: Expression[],
  ranges: readonly Range[],
): Expression[] | undefined {
  const range = ranges.find(({ alias }) => alias === relation);
  if (range?.kind !== "table") return undefined;
  return range.table.uniqueKeys
    .filter((key) => key.every((column) => isNotNullColumn(column, range.table)))
    .map((key) => key.map((column) => qualified(column, range.alias)))
    .filter((key) => key.every((column) => includes(expressions, column)))
    .sort((a, b) => a.length - b.length)[0];
}

/** remove_useless_groupby_columns: a key decides every other column. */
export function withoutDependents(groupBy: Expression[], ranges: readonly Range[]): Expression[] {
  return groupBy.filter(
    (each) => each.kind !== "column" || includes(decidingKey(each, groupBy, ranges) ?? [each], each),
  );
}

/** An unknown function of ungrouped columns can only be an aggregate of the user's own. */
export function withOwnAggregates(expression: Expression, groupBy: Expression[], ranges: readonly Range[]): Expression {
  return rewrite(expression, (part) => {
    if (part.kind === "aggregate") return part;
    if (part.kind !== "call" || !isUnknown(part.type) || !/^\w+$/.test(part.name) || part.over || hasAggregates(part))
      return undefined;
    const isUngrouped = attempt(() => checkGrouping([part], groupBy, ranges)) instanceof Unsupported;
    return isUngrouped
      ? { kind: "aggregate", type: part.type, name: part.name, distinct: false, args: part.args }
      : undefined;
  });
}

export function checkGrouping(
  expressions: readonly Expression[],
  groupBy: Expression[],
  ranges: readonly Range[],
): void {
  if (groupBy.some(hasAggregates)) throw new Unsupported("aggregate functions are not allowed in GROUP BY");
  const check = walker<unknown>((each, walk) => {
    if (each.kind === "aggregate" || includes(groupBy, each)) return;
    if (
      each.kind === "column" &&
      ranges.some(({ alias }) => alias === each.relation) &&
      !decidingKey(each, groupBy, ranges)
    )
      throw new Unsupported(
        `column "${each.relation!}.${each.name}" must appear in the GROUP BY clause or be used in an aggregate function`,
      );
    operands(each).forEach(walk);
  });
  expressions.forEach(check);
}
