/** Whether a relation has at most one row for given values: rel_is_distinct_for in PostgreSQL 18's analyzejoins.c. */
import type { Expression } from "../../expression/expression";
import { collect, equal, includes, isEquality, qualified } from "../../expression/lists";
import { columnsOfQuery, setFunctionsOf, type RangeTblEntry } from "./query";

/** The lists of columns that identify a row: a table's unique indexes, or a subquery's DISTINCT or GROUP BY. */
export function uniqueKeysOfRange(range: RangeTblEntry): Expression[][] {
  if (range.kind === "table")
    return range.table.uniqueKeys.map((key) => key.map((each) => qualified(each, range.alias)));
  if (range.kind === "setOperation" && !range.command.endsWith("All"))
    return [columnsOfQuery(range.alias, range.arms[0])];
  if (range.kind !== "subquery" || range.calls || range.query.groupingSets || setFunctionsOf(range.query).length > 0)
    return [];
  const { query, alias } = range;
  const columns = columnsOfQuery(alias, query);
  return [...(query.distinct.length > 0 ? [query.distinct] : []), ...(query.grouped ? [query.groupBy] : [])]
    .map((keys) =>
      keys.map((key) => columns[query.outputs.findIndex(({ expression }) => equal(expression, key.expression))]),
    )
    .filter((key) => key.every((column) => column !== undefined));
}

/** Whether the conditions equate every column of some unique key with a value from outside the relation. */
export function isUniqueFor(range: RangeTblEntry, conditions: readonly Expression[]): boolean {
  const isOutside = (side: Expression): boolean =>
    collect("column", [side]).every(({ relation }) => relation !== range.alias);
  const fixed = conditions.flatMap((each) =>
    isEquality(each) ? each.args.filter((_, at) => isOutside(each.args[1 - at]!)) : [],
  );
  return uniqueKeysOfRange(range).some((key) => key.every((part) => includes(fixed, part)));
}
