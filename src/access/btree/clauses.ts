/** Which clauses a B-tree can test, as in match_clause_to_indexcol in PostgreSQL 18's indxpath.c. */
import { LAST_CHARACTER, textOrder } from "../../types/collation";
import { withoutCollate } from "../../expression/collation";
import { operands, type Constant, type Expression } from "../../expression/expression";
import { constant, isConstant } from "../../expression/nodes";
import { equal, type NodeOf } from "../../expression/lists";
import { afterPrefix, byteComparison, likePattern } from "../../expression/like-prefix";
import type { Index, IndexKey } from "../../schema/catalog";
import { BOOL, TEXT } from "../../types/types";
import { compareValues } from "../../types/values";
import {
  comparisonKey,
  exactMatch,
  isPatternKey,
  matchArray,
  matchComparison,
  requiredTruth,
  servesPrefixes,
  type ClauseMatch,
  type ScanKey,
} from "../scan-key";
import { array } from "../../expression/functions/containers";

export function matchClause(index: Index, key: number, clause: Expression): ClauseMatch | undefined {
  const indexKey = index.keys[key]!;
  const { expression } = indexKey;
  const truth = requiredTruth(clause, expression);
  if (truth !== undefined) return exactMatch(comparisonKey(key, expression, "=", constant(BOOL, truth)));
  if (clause.kind === "or") return matchOr(key, indexKey, clause);
  const [operand] = operands(clause);
  // LIKE is the same in every deterministic collation.
  const indexed = clause.kind === "call" ? withoutCollate(expression) : expression;
  if (!operand || !(equal(operand, expression) || equal(operand, indexed))) return undefined;
  switch (clause.kind) {
    case "comparison": {
      const scanKey = matchOperator(key, indexKey, clause);
      return scanKey && exactMatch(scanKey);
    }
    case "in":
      return clause.negated ? undefined : exactMatch({ key, clause, kind: "equal", values: clause.values });
    case "nullTest":
      return exactMatch({ key, clause, kind: "null", negated: clause.negated });
    case "rowComparison":
      return matchRow(index, key, clause);
    case "call": {
      const scanKey = matchArray(indexKey, key, clause);
      return scanKey ? exactMatch(scanKey) : matchLike(key, indexKey, clause);
    }
    default:
      return undefined;
  }
}

/** A pattern operator class has the usual =, but not the usual < and >. */
function matchOperator(key: number, indexKey: IndexKey, clause: Expression): ScanKey | undefined {
  const isInClass = clause.kind === "comparison" && (clause.operator === "=" || !isPatternKey(indexKey));
  return isInClass ? matchComparison(indexKey, key, clause) : undefined;
}

/** match_orclause_to_indexcol: arms that differ only in their constants become one search with an array. */
function matchOr(
  key: number,
  indexKey: IndexKey,
  clause: Expression & { args: Expression[] },
): ClauseMatch | undefined {
  const arms = clause.args.map((arm) => matchOperator(key, indexKey, arm));
  if (arms.every((arm) => arm?.kind === "equal")) {
    const values = arms.flatMap((arm) => arm.values);
    const list: Expression = { kind: "in", type: BOOL, negated: false, args: [indexKey.expression], values };
    return exactMatch({ key, clause: list, kind: "equal", values });
  }
  if (arms.every((arm) => arm?.kind === "equal" || (arm?.kind === "runtime" && arm.operator === "="))) {
    const value = array(clause.args.map((arm) => operands(arm)[1]!));
    return exactMatch({ key, clause, kind: "runtime", operator: "= ANY", value });
  }
  if (!arms.every((arm) => arm?.kind === "bound")) return undefined;
  const { operator } = arms[0]!;
  if (arms.some((arm) => arm.operator !== operator)) return undefined;
  const values = arms.map((arm) => arm.value).sort(compareValues);
  const loosest = values.at(operator.startsWith("<") ? -1 : 0) ?? null;
  return exactMatch({ key, clause, kind: "bound", operator, value: loosest });
}

/** expand_indexqual_rowcompare: uses the leading fields that are index keys. If any is left over, < becomes <=. */
function matchRow(index: Index, key: number, clause: NodeOf<"rowComparison">): ClauseMatch | undefined {
  const width = clause.args.length / 2;
  const bounds: Constant[] = [];
  for (const [i, bound] of clause.args.slice(width).entries()) {
    const next = index.keys[key + i];
    if (!next || isPatternKey(next) || !equal(next.expression, clause.args[i]!) || !isConstant(bound)) break;
    bounds.push(bound);
  }
  if (!bounds[0]) return undefined;
  const lossy = bounds.length < width;
  const inclusive = clause.operator.startsWith("<") ? "<=" : ">=";
  const operator = lossy ? inclusive : clause.operator;
  if (bounds.length === 1) return { scanKeys: [comparisonKey(key, clause.args[0]!, operator, bounds[0])], lossy };
  const shortened = { ...clause, operator, args: [...clause.args.slice(0, bounds.length), ...bounds] };
  return {
    scanKeys: [{ key, clause: shortened, kind: "row", operator, values: bounds.map(({ value }) => value) }],
    lossy,
  };
}

/** match_pattern_prefix: turns the fixed prefix of a pattern into a range. */
function matchLike(key: number, indexKey: IndexKey, clause: NodeOf<"call">): ClauseMatch | undefined {
  const pattern = likePattern(clause);
  if (!pattern || pattern.negated) return undefined;
  const { prefix, rest } = pattern;
  const { expression } = indexKey;
  const bound = (operator: ">=" | "<", value: string): Extract<ScanKey, { kind: "bound" }> => ({
    key,
    clause: isPatternKey(indexKey)
      ? byteComparison(operator, expression, value)
      : comparisonKey(key, expression, operator, constant(TEXT, value)).clause,
    kind: "bound",
    operator,
    value,
  });
  if (rest.length === 0)
    return { scanKeys: [comparisonKey(key, expression, "=", constant(TEXT, prefix))], lossy: true };
  if (prefix === "" || !servesPrefixes(indexKey)) return undefined;
  const upper = bound("<", afterPrefix(prefix));
  // A pattern index is modelled in its column's order, where the next code point may not be the next character.
  const inLocale = textOrder(expression.type) !== undefined;
  return {
    scanKeys: [bound(">=", prefix), inLocale ? { ...upper, value: prefix + LAST_CHARACTER } : upper],
    lossy: true,
  };
}
