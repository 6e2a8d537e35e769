/** COLLATE. It decides which indexes serve a comparison or an order, as in PostgreSQL. Values still sort by code point. */
import type { Expression } from "./expression";
import { constant, isConstant } from "./nodes";
import { TEXT } from "../types/types";

const BYTE_ORDERS = ["C", "POSIX", "ucs_basic", "pg_c_utf8", "pg_unicode_fast"];

/** In another collation than its own, a column is another expression, and so no longer matches its index. */
export function collated(expression: Expression, collation: string): Expression {
  const operand = withoutCollate(expression);
  if (isConstant(operand) || (operand.type.collation ?? "default") === collation) return operand;
  const type = { ...operand.type, collation };
  return { kind: "call", name: "collate", type, args: [operand, constant(TEXT, collation)], apply: (value) => value };
}

export function withoutCollate(expression: Expression): Expression {
  return expression.kind === "call" && expression.name === "collate" ? expression.args[0]! : expression;
}

/** Strings with a common prefix then lie together, so a plain index serves LIKE. */
export function sortsByBytes({ type }: Expression): boolean {
  return BYTE_ORDERS.includes(type.collation ?? "default");
}
