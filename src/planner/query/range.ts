/** Makes range table entries of subqueries, and gives FROM items their names. */
import type { DataType } from "../../expression/expression";
import { named, type FromItem, type Namespace } from "./names";
import { columnsOfQuery, fromList, isSimple, plainQuery, type Query } from "./query";
import { PlannerGlobal } from "../planner-global";
import { expressionKey } from "../../expression/tree";

export function namesOf(alias: string, columns: readonly { name: string; type: DataType }[]): Namespace {
  return named(
    alias,
    columns.map(({ name, type }) => ({ name, expression: { kind: "column", type, name, relation: alias } })),
  );
}

/**
 * Merges a simple subquery into the query around it. Any other, and a materialized CTE, becomes a range table entry
 * that is planned apart.
 */
export function subqueryRange(query: Query, name: string, glob: PlannerGlobal, cteName?: string): FromItem {
  if (cteName === undefined && isSimple(query)) return { tree: query.from, names: named(name, query.outputs) };
  const alias = glob.newAlias(name);
  return { tree: { kind: "subquery", alias, query, cteName }, names: definedBy(query, name, alias, glob) };
}

/** The names of a range whose columns stand for the query's. */
export function definedBy(query: Query, name: string, alias: string, glob: PlannerGlobal): Namespace {
  const names = namesOfQuery(name, alias, query);
  for (const [at, { expression }] of names.outputs.entries())
    glob.definitions.set(expressionKey(expression), query.outputs[at]!.expression);
  return names;
}

/** The UNION ALL of some queries, with the first one's names for its columns. */
export function appendRange(arms: Query[], glob: PlannerGlobal): FromItem {
  const alias = glob.newAlias("union");
  return { tree: { kind: "append", alias, arms }, names: namesOfQuery(alias, alias, arms[0]!) };
}

export function namesOfQuery(name: string, alias: string, query: Query): Namespace {
  return named(
    name,
    columnsOfQuery(alias, query).map((expression, at) => ({ name: query.outputs[at]!.name, expression })),
  );
}

/** `SELECT * FROM item`. */
export function wholeItem({ tree, names }: FromItem): Query {
  return plainQuery(fromList([tree]), names.outputs);
}
