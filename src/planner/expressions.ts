/** Lists of expressions as sets, by structure. */
import type { Expression } from "../expression/expression";
import { expressionKey, subexpressions } from "../expression/tree";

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
