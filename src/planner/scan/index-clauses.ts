/** Which conditions a B-tree can test, as in PostgreSQL 18's match_clause_to_indexcol. */
import type { Index, IndexKey } from "../../schema/catalog";
import { sortsByBytes, withoutCollate } from "../../expression/collation";
import { operands, type Comparator, type Constant, type Expression } from "../../expression/expression";
import { constant, isConstant } from "../../expression/nodes";
import { isVolatile } from "../../expression/tree";
import { BOOL, TEXT } from "../../types/types";
import { compareValues } from "../../types/values";
import { equal, hasOwnColumns, type NodeOf } from "../expressions";
import type { ScanKey } from "../plan";
import { afterPrefix, byteComparison, likePattern } from "../selectivity/pattern";
import { isPatternKey } from "../selectivity/variable";

export interface IndexClause {
  /** The condition as the query has it. */
  source: Expression;
  scanKeys: ScanKey[];
  /** The keys let through rows that the condition does not. */
  lossy: boolean;
}

type Match = Omit<IndexClause, "source">;

/** In the order of the index's keys. */
export function matchClauses(index: Pick<Index, "keys">, clauses: Expression[]): IndexClause[] {
  const matches = [...new Set(clauses)].flatMap((source) => {
    const match = index.keys.map((_, key) => matchKey(index, key, source)).find(Boolean);
    return match ? [{ ...match, source }] : [];
  });
  return matches.sort((a, b) => a.scanKeys[0]!.key - b.scanKeys[0]!.key);
}

function matchKey(index: Pick<Index, "keys">, key: number, clause: Expression): Match | undefined {
  const indexKey = index.keys[key]!;
  const { expression } = indexKey;
  const truth = requiredTruth(clause, expression);
  if (truth !== undefined) return exact(compared(key, expression, "=", constant(BOOL, truth)));
  if (clause.kind === "or") return matchOr(key, indexKey, clause);
  const [operand] = operands(clause);
  // LIKE is the same in every deterministic collation.
  const indexed = clause.kind === "call" ? withoutCollate(expression) : expression;
  if (!operand || !(equal(operand, expression) || equal(operand, indexed))) return undefined;
  switch (clause.kind) {
    case "comparison":
      return isSearchable(indexKey, clause)
        ? exact(compared(key, expression, clause.operator, clause.args[1]))
        : matchRuntime(key, indexKey, clause);
    case "in":
      return clause.negated ? undefined : exact({ key, clause, kind: "equal", values: clause.values });
    case "nullTest":
      return exact({ key, clause, kind: "null", negated: clause.negated });
    case "rowComparison":
      return matchRow(index, key, clause);
    case "call":
      return matchLike(key, indexKey, clause);
    default:
      return undefined;
  }
}

function exact(scanKey: ScanKey): Match {
  return { scanKeys: [scanKey], lossy: false };
}

type Search = NodeOf<"comparison"> & { operator: Exclude<Comparator, "<>">; args: [Expression, Constant] };

function isSearchable(key: IndexKey, clause: Expression): clause is Search {
  if (clause.kind !== "comparison" || clause.operator === "<>") return false;
  const [left, right] = clause.args;
  return equal(left, key.expression) && isConstant(right) && (clause.operator === "=" || !isPatternKey(key));
}

/** The value is a parameter or a subquery's, and so known only when the scan starts. */
function matchRuntime(key: number, indexKey: IndexKey, clause: NodeOf<"comparison">): Match | undefined {
  const {
    operator,
    args: [, value],
  } = clause;
  if (operator === "<>" || hasOwnColumns(value) || isVolatile(value) || (operator !== "=" && isPatternKey(indexKey)))
    return undefined;
  return exact({ key, clause, kind: "runtime", operator, value });
}

function compared(key: number, operand: Expression, operator: Search["operator"], other: Constant): ScanKey {
  const clause: Expression = { kind: "comparison", type: BOOL, operator, args: [operand, other] };
  const { value } = other;
  return operator === "="
    ? { key, clause, kind: "equal", values: [value] }
    : { key, clause, kind: "bound", operator, value };
}

/** The value that the clause demands of a boolean operand. */
export function requiredTruth(clause: Expression, operand: Expression): boolean | undefined {
  if (equal(clause, operand)) return true;
  if (clause.kind !== "not" && clause.kind !== "call") return undefined;
  const test = clause.kind === "call" ? clause.name : "IS FALSE";
  if (test !== "IS TRUE" && test !== "IS FALSE") return undefined;
  return equal(clause.args[0]!, operand) ? test === "IS TRUE" : undefined;
}

/** Arms that differ only in their constants become one search with an array. */
function matchOr(key: number, indexKey: IndexKey, clause: Expression & { args: Expression[] }): Match | undefined {
  const arms = clause.args;
  if (!arms.every((arm) => isSearchable(indexKey, arm))) return undefined;
  const { operator } = arms[0]!;
  if (arms.some((arm) => arm.operator !== operator)) return undefined;
  const values = arms.map(({ args }) => args[1].value);
  if (operator === "=") {
    const list: Expression = { kind: "in", type: BOOL, negated: false, args: [indexKey.expression], values };
    return exact({ key, clause: list, kind: "equal", values });
  }
  const value = values.sort(compareValues).at(operator.startsWith("<") ? -1 : 0) ?? null;
  return exact({ key, clause, kind: "bound", operator, value });
}

/** The fields that follow the index's keys. If some are left over, the bound has to include equality. */
function matchRow(index: Pick<Index, "keys">, key: number, clause: NodeOf<"rowComparison">): Match | undefined {
  const width = clause.args.length / 2;
  const bounds: Constant[] = [];
  for (const [i, bound] of clause.args.slice(width).entries()) {
    const next = index.keys[key + i];
    if (!next || isPatternKey(next) || !equal(next.expression, clause.args[i]!) || !isConstant(bound)) break;
    bounds.push(bound);
  }
  if (!bounds[0]) return undefined;
  const lossy = bounds.length < width;
  const operator = !lossy ? clause.operator : clause.operator.startsWith("<") ? "<=" : ">=";
  if (bounds.length === 1) return { scanKeys: [compared(key, clause.args[0]!, operator, bounds[0])], lossy };
  const shortened = { ...clause, operator, args: [...clause.args.slice(0, bounds.length), ...bounds] };
  return {
    scanKeys: [{ key, clause: shortened, kind: "row", operator, values: bounds.map(({ value }) => value) }],
    lossy,
  };
}

export function servesPrefixes(key: IndexKey): boolean {
  return isPatternKey(key) || sortsByBytes(key.expression);
}

/** Strings with a prefix lie together only in byte order, which a collation other than C does not promise. */
function matchLike(key: number, indexKey: IndexKey, clause: NodeOf<"call">): Match | undefined {
  const pattern = likePattern(clause);
  if (!pattern || pattern.negated) return undefined;
  const { prefix, rest } = pattern;
  const { expression } = indexKey;
  const bound = (operator: ">=" | "<", value: string): ScanKey => ({
    key,
    clause: isPatternKey(indexKey)
      ? byteComparison(operator, expression, value)
      : compared(key, expression, operator, constant(TEXT, value)).clause,
    kind: "bound",
    operator,
    value,
  });
  if (rest.length === 0) return { scanKeys: [compared(key, expression, "=", constant(TEXT, prefix))], lossy: true };
  if (prefix === "" || !servesPrefixes(indexKey)) return undefined;
  return { scanKeys: [bound(">=", prefix), bound("<", afterPrefix(prefix))], lossy: true };
}
