/** Helpers for lists of expressions, which compare them by structure as PostgreSQL's equal() does. */
import { COMMUTED } from "./comparison";
import type { Expression } from "./expression";
import { expressionKey, isVolatile, rewrite, subexpressions } from "./tree";

export function equal(a: Expression, b: Expression): boolean {
  return a === b || expressionKey(a) === expressionKey(b);
}

export function includes(list: readonly Expression[], expression: Expression): boolean {
  return list.some((member) => equal(member, expression));
}

export function unique<Node extends Expression>(list: readonly Node[]): Node[] {
  return [...new Map(list.map((member) => [expressionKey(member), member])).values()];
}

export type NodeOf<Kind> = Expression & { kind: Kind };

/** The distinct nodes of one kind anywhere in the list. */
export function collect<Kind extends Expression["kind"]>(kind: Kind, list: readonly Expression[]): NodeOf<Kind>[] {
  return unique(list.flatMap(subexpressions).filter((node): node is NodeOf<Kind> => node.kind === kind));
}

export function hasColumns(expression: Expression): boolean {
  return subexpressions(expression).some((node) => node.kind === "column");
}

export function hasAggregates(expression: Expression): boolean {
  return subexpressions(expression).some((node) => node.kind === "aggregate");
}

/** In a scan's conditions, its own columns have no alias. */
export function hasOwnColumns(expression: Expression): boolean {
  return subexpressions(expression).some((node) => node.kind === "column" && node.relation === undefined);
}

/** Gives this alias to each column that has none. */
export function qualified(expression: Expression, alias: string): Expression {
  return rewrite(expression, (part) =>
    part.kind === "column" && part.relation === undefined ? { ...part, relation: alias } : undefined,
  );
}

/** Takes this alias off each column that has it. */
export function unqualified(expression: Expression, alias: string): Expression {
  return rewrite(expression, (part) =>
    part.kind === "column" && part.relation === alias ? { ...part, relation: undefined } : undefined,
  );
}

/**
 * Restates a condition for the scan of this alias: its own columns lose the alias, and go to the left of a comparison.
 */
export function local(expression: Expression, alias: string): Expression {
  const own = unqualified(expression, alias);
  if (own.kind !== "comparison" || hasOwnColumns(own.args[0]) || !hasOwnColumns(own.args[1])) return own;
  return { ...own, operator: COMMUTED[own.operator], args: [own.args[1], own.args[0]] };
}

export function isEquality(clause: Expression): clause is NodeOf<"comparison"> & { operator: "=" } {
  return clause.kind === "comparison" && clause.operator === "=" && !isVolatile(clause);
}

/** Replaces each of `columns` with the expression at the same position in `by`. */
export function substituted(
  expression: Expression,
  columns: readonly Expression[],
  by: readonly Expression[],
): Expression {
  return rewrite(expression, (part) =>
    part.kind === "column" ? by[columns.findIndex((column) => equal(column, part))] : undefined,
  );
}
