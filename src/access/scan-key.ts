/** A condition in the form in which an index tests it, like ScanKeyData in skey.h. */
import { sortsByBytes } from "../expression/collation";
import type { Constant, Expression, Value } from "../expression/expression";
import { isConstant } from "../expression/nodes";
import { isVolatile } from "../expression/tree";
import { equal, hasOwnColumns, isEquality } from "../expression/lists";
import type { IndexKey } from "../schema/catalog";
import { BOOL } from "../types/types";

export type Inequality = "<" | "<=" | ">" | ">=";

/** `key` numbers the index's keys from 0, and `clause` is what EXPLAIN shows as the Index Cond. */
export type ScanKey = { key: number; clause: Expression } & (
  | { kind: "equal"; values: Value[] }
  | { kind: "bound"; operator: Inequality; value: Value }
  /** A row comparison, which covers this key and those after it. */
  | { kind: "row"; operator: Inequality; values: Value[] }
  | { kind: "null"; negated: boolean }
  /** Its value comes from an outer row or a subplan. At each rescan it becomes an "equal" or a "bound". */
  | { kind: "runtime"; operator: "=" | "= ANY" | Inequality; value: Expression }
  /** Any other operator, such as @>. Only the access method knows what the clause means. */
  | { kind: "operator" }
);

export interface ClauseMatch {
  scanKeys: ScanKey[];
  /** The keys let through rows that the clause does not, so it stays in the filter. */
  lossy: boolean;
}

export function exactMatch(scanKey: ScanKey): ClauseMatch {
  return { scanKeys: [scanKey], lossy: false };
}

/** The scan key for `operand operator constant`. */
export function comparisonKey(key: number, operand: Expression, operator: "=" | Inequality, other: Constant): ScanKey {
  const clause: Expression = { kind: "comparison", type: BOOL, operator, args: [operand, other] };
  const { value } = other;
  return operator === "="
    ? { key, clause, kind: "equal", values: [value] }
    : { key, clause, kind: "bound", operator, value };
}

/** match_opclause_to_indexcol for =, <, <=, > and >=. The other side must not change during the scan. */
export function matchComparison(
  { expression }: Pick<IndexKey, "expression">,
  key: number,
  clause: Expression,
): ScanKey | undefined {
  if (clause.kind !== "comparison" || !equal(clause.args[0], expression)) return undefined;
  const { operator } = clause;
  const value = clause.args[1];
  // A name, such as current_user, brings the C collation to the comparison.
  const changesCollation = value.type.name === "name" && expression.type.name !== "name" && !sortsByBytes(expression);
  if (operator === "<>" || changesCollation) return undefined;
  if (isConstant(value)) return comparisonKey(key, expression, operator, value);
  return hasOwnColumns(value) || isVolatile(value) ? undefined : { key, clause, kind: "runtime", operator, value };
}

/** match_saopclause_to_indexcol, for an array that is known only when the scan starts. */
export function matchArray(
  { expression }: Pick<IndexKey, "expression">,
  key: number,
  clause: Expression,
): ScanKey | undefined {
  const [operand, value] = clause.kind === "call" && clause.name === "= ANY" ? clause.args : [];
  if (!operand || !value || !equal(operand, expression) || hasOwnColumns(value) || isVolatile(value)) return undefined;
  return { key, clause, kind: "runtime", operator: "= ANY", value };
}

/** `key = value`, `key IN (…)` or `key = ANY (…)`. */
export function matchEquality(indexKey: IndexKey, key: number, clause: Expression): ScanKey | undefined {
  if (clause.kind === "in")
    return !clause.negated && equal(clause.args[0], indexKey.expression)
      ? { key, clause, kind: "equal", values: clause.values }
      : undefined;
  return isEquality(clause) ? matchComparison(indexKey, key, clause) : matchArray(indexKey, key, clause);
}

export function isArrayKey({ clause }: ScanKey): boolean {
  return clause.kind === "in" || clause.kind === "or" || (clause.kind === "call" && clause.name === "= ANY");
}

/** estimate_array_length's default. */
export const GUESSED_ARRAY_LENGTH = 10;

/** estimate_array_length: the values that a key looks for. */
export function arrayLength({ clause }: ScanKey): number {
  if (clause.kind === "in") return clause.values.length;
  if (clause.kind === "or") return clause.args.length;
  return clause.kind === "call" && clause.name === "= ANY" ? GUESSED_ARRAY_LENGTH : 1;
}

/** match_boolean_index_clause: the value that a clause such as `flag` or `flag IS FALSE` demands of a boolean. */
export function requiredTruth(clause: Expression, operand: Expression): boolean | undefined {
  if (equal(clause, operand)) return true;
  if (clause.kind !== "not" && clause.kind !== "call") return undefined;
  const test = clause.kind === "call" ? clause.name : "IS FALSE";
  if (test !== "IS TRUE" && test !== "IS FALSE") return undefined;
  return equal(clause.args[0]!, operand) ? test === "IS TRUE" : undefined;
}

/** text_pattern_ops and its kin order by bytes, which serves LIKE and equality, but not < or ORDER BY. */
export function isPatternKey(key: IndexKey): boolean {
  return key.operatorClass?.endsWith("_pattern_ops") ?? false;
}

/** Strings with one prefix lie together only in byte order, which no collation but C promises. */
export function servesPrefixes(key: IndexKey): boolean {
  return isPatternKey(key) || sortsByBytes(key.expression);
}
