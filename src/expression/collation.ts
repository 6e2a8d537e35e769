/** COLLATE, after parse_collate.c. A collation decides how text sorts, and which indexes serve a comparison. */
import { isByteOrder, textMarker, textOrder } from "../types/collation";
import { unmarked } from "../types/marked";
import { TEXT, typeCategory } from "../types/types";
import type { DataType, Expression, Value } from "./expression";
import { constant, isConstant } from "./nodes";

/** In another collation than its own, a column is another expression, and so no longer matches its index. */
export function collated(expression: Expression, collation: string): Expression {
  const operand = withoutCollate(expression);
  if ((operand.type.collation ?? "default") === collation) return operand;
  return relabel(operand, collation, [constant(TEXT, collation)]);
}

/** The expression in the collation of a column or an operand that it meets. EXPLAIN does not show this. */
export function inCollationOf(expression: Expression, { collation }: DataType): Expression {
  const { type } = expression;
  const sortsAlike = typeCategory(type) !== "text" || textOrder(type) === textOrder({ ...type, collation });
  return sortsAlike ? expression : relabel(expression, collation, []);
}

function relabel(operand: Expression, collation: string | undefined, shown: Expression[]): Expression {
  const type = { ...operand.type, collation };
  const mark = textMarker(type);
  const apply = (value: Value): Value =>
    value === null || typeCategory(type) !== "text" ? value : mark(unmarked(value));
  if (!isConstant(operand)) return { kind: "call", name: "collate", type, args: [operand, ...shown], apply };
  return { ...operand, type, value: apply(operand.value) };
}

export function withoutCollate(expression: Expression): Expression {
  return expression.kind === "call" && expression.name === "collate" ? expression.args[0]! : expression;
}

export function sortsByBytes({ type }: Expression): boolean {
  return isByteOrder(type.collation);
}
