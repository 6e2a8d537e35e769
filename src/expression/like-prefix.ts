/**
 * The fixed prefix of a LIKE pattern, and the bounds that it gives an index, as in PostgreSQL 18's like_support.c.
 * Omitted: regular expressions that LIKE could not express.
 */
import type { Call, Expression, Value } from "./expression";
import { constant, strictCall } from "./nodes";
import { applyOperator } from "./operators";
import { BOOL, TEXT } from "../types/types";
import { compareValues, SATISFIES } from "../types/values";
import { asLike } from "./as-like";

export interface Pattern {
  /** What every match starts with. */
  prefix: string;
  /** The wildcards and characters after it. None means that only the prefix matches. */
  rest: string[];
  negated: boolean;
  /** Whether a value has the pattern, negated or not. */
  matches: (value: Value) => boolean;
}

/** pattern_fixed_prefix(). Undefined unless the call matches a constant pattern. */
export function likePattern({ name, args: [operand, pattern] }: Call): Pattern | undefined {
  const text = pattern?.kind === "constant" ? asLike(name, String(pattern.value)) : undefined;
  if (!operand || text === undefined) return undefined;
  const like = applyOperator(name.endsWith("*") ? "~~*" : "~~", [operand, constant(TEXT, text)]);
  const tokens = text.match(/\\?./gsu) ?? [];
  const variable = name.endsWith("*") ? /^[%_]|[a-z]|\P{ASCII}/iu : /^[%_]/;
  const found = tokens.findIndex((token) => variable.test(token));
  const fixed = found < 0 ? tokens.length : found;
  const prefix = tokens.slice(0, fixed).map((token) => token.replace(/^\\/, ""));
  return {
    prefix: prefix.join(""),
    rest: tokens.slice(fixed),
    negated: name.startsWith("!"),
    matches: (value) => like.kind === "call" && like.apply?.(value, text) === true,
  };
}

/** make_greater_string: a bound above everything with the prefix. */
export function afterPrefix(prefix: string): string {
  return prefix.slice(0, -1) + String.fromCharCode(Math.min(0xffff, prefix.charCodeAt(prefix.length - 1) + 1));
}

/** The operators of text_pattern_ops, ~>=~ and ~<~. */
export function byteComparison(operator: ">=" | "<", operand: Expression, bound: string): Expression {
  const passes = (a: Value, b: Value): boolean => SATISFIES[operator](compareValues(a, b));
  return strictCall(`~${operator}~`, BOOL, [operand, constant(TEXT, bound)], passes);
}

export function isByteComparison({ name }: Call): boolean {
  return /^~[<>]=?~$/.test(name);
}
