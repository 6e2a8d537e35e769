/**
 * The selectivity of conditions, which is the share of rows that pass them: clauselist_selectivity in PostgreSQL 18's
 * clausesel.c.
 */
import { DEFAULT_INEQ_SEL } from "../../data/matching";
import {
  isParam,
  operands,
  type Call,
  type Comparator,
  type Expression,
  type Value,
} from "../../expression/expression";
import { isConstant } from "../../expression/nodes";
import { expressionKey } from "../../expression/tree";
import { sum } from "../cost";
import { hasColumns } from "../../expression/lists";
import { SUBPLAN, type Inequality } from "../plan";
import { inequalitySelectivity, sampledSelectivity } from "./histogram";
import { equalJoinSelectivity } from "./join";
import { DEFAULT_MATCH_SEL, patternSelectivity, triedOnHiddenValues } from "./like";
import { isByteComparison, likePattern } from "../../expression/like-prefix";
import {
  clampProbability,
  equalSelectivity,
  isRanked,
  nullFractionOf,
  type SelectivityScope,
  type VariableStatData,
} from "./variable";
import { extendedSelectivity } from "./extended";
import { isLeakproofNode } from "../leakproof";
import { GUESSED_ARRAY_LENGTH } from "../../access/scan-key";
import { searchSelectivity } from "./search";
import { decidingKind, hasOperator, searchIn } from "../../expression/search/elements";
import { hasRegionOperator } from "../../expression/search/regions";

const DEFAULT_RANGE_INEQ_SEL = 0.005;
const DEFAULT_EQ_SEL = 0.005;
const DEFAULT_UNK_SEL = 0.005;
const DEFAULT_MATCHING_SEL = 0.01;
const DEFAULT_FUNCTION_SEL = 0.3333333;

/** The selectivities of a lower and an upper bound on the same expression. */
interface RangeQueryClause {
  operand: Expression;
  lower?: number;
  upper?: number;
}

export function selectivity(scope: SelectivityScope, clauses: readonly Expression[]): number {
  const independent = (some: readonly Expression[]): number => independentSelectivity(scope, some);
  return scope.extended?.length && clauses.length > 1
    ? extendedSelectivity(scope.extended, clauses, independent)
    : independent(clauses);
}

/** Conditions are taken to be independent, except for bounds on the same expression. */
function independentSelectivity(scope: SelectivityScope, clauses: readonly Expression[]): number {
  const ranges = new Map<string, RangeQueryClause>();
  let product = 1;
  for (const clause of clauses) {
    const share = clauseSelectivity(scope, clause);
    const side = boundedSide(scope, clause);
    if (!side) {
      product *= share;
      continue;
    }
    const operand = operands(clause)[0]!;
    const range = ranges.get(expressionKey(operand)) ?? { operand };
    ranges.set(expressionKey(operand), { ...range, [side]: Math.min(share, range[side] ?? 1) });
  }
  return [...ranges.values()].reduce((total, range) => total * rangeSelectivity(scope, range), product);
}

/** Which end of a range the clause sets, if it compares a column with a constant. */
function boundedSide(scope: SelectivityScope, clause: Expression): "lower" | "upper" | undefined {
  if (clause.kind !== "comparison" && !(clause.kind === "call" && isByteComparison(clause))) return undefined;
  const operator = clause.kind === "comparison" ? clause.operator : clause.name;
  const [operand, bound] = operands(clause);
  if (operator === "=" || operator === "<>" || !scope.varies(operand!) || hasColumns(bound!)) return undefined;
  return operator.includes("<") ? "upper" : "lower";
}

function rangeSelectivity(scope: SelectivityScope, { operand, lower, upper }: RangeQueryClause): number {
  if (lower === undefined || upper === undefined) return lower ?? upper ?? 1;
  if (lower === DEFAULT_INEQ_SEL || upper === DEFAULT_INEQ_SEL) return DEFAULT_RANGE_INEQ_SEL;
  // Both bounds have left the NULLs out.
  const share = upper + lower - 1 + isNullSelectivity(scope.examine(operand));
  // Just below zero is a tight range and rounding; far below, the estimates are not to be trusted.
  if (share > 0) return share;
  return share < -0.01 ? DEFAULT_RANGE_INEQ_SEL : 1e-10;
}

/** statistic_proc_security_check */
function withoutValues({ examine, varies }: SelectivityScope): SelectivityScope {
  const hidden = (variable: VariableStatData): VariableStatData => ({
    ...variable,
    statistics: variable.statistics && {
      ...variable.statistics,
      mostCommon: [],
      histogram: [],
      hidden: undefined,
      elements: undefined,
    },
  });
  return { varies, examine: (expression) => hidden(examine(expression)) };
}

function clauseSelectivity(scope: SelectivityScope, clause: Expression): number {
  if (scope.isRestricted && !isLeakproofNode(clause)) return clauseSelectivity(withoutValues(scope), clause);
  switch (clause.kind) {
    case "constant":
      return Number(clause.value === true);
    case "and":
      return selectivity(scope, clause.args);
    case "or":
      return anyOf(clause.args.map((arm) => clauseSelectivity(scope, arm)));
    case "not":
      return 1 - clauseSelectivity(scope, clause.args[0]!);
    case "comparison":
      return comparisonSelectivity(scope, clause.operator, ...clause.args);
    case "rowComparison":
      return comparisonSelectivity(scope, clause.operator, clause.args[0]!, clause.args[clause.args.length / 2]!);
    case "in":
      return listSelectivity(scope.examine(clause.args[0]), clause.values, clause.negated);
    case "nullTest": {
      const share = isNullSelectivity(scope.examine(clause.args[0]));
      return clause.negated ? 1 - share : share;
    }
    case "call":
      return callSelectivity(scope, clause);
    default:
      return booleanSelectivity(scope.examine(clause));
  }
}

/** The probability that at least one of some independent conditions holds. */
function anyOf(shares: number[]): number {
  return shares.reduce((a, b) => a + b - a * b, 0);
}

function isNullSelectivity({ statistics }: VariableStatData): number {
  return statistics?.nullFraction ?? DEFAULT_UNK_SEL;
}

function booleanSelectivity(variable: VariableStatData): number {
  return variable.statistics ? equalSelectivity(variable, true) : 0.5;
}

function comparisonSelectivity(
  scope: SelectivityScope,
  operator: Comparator,
  left: Expression,
  right: Expression,
): number {
  const isEquality = operator === "=" || operator === "<>";
  if (scope.varies(left) === scope.varies(right)) {
    const [a, b] = [scope.examine(left), scope.examine(right)];
    if (!isEquality) return DEFAULT_INEQ_SEL;
    const share = a.alias === b.alias ? DEFAULT_EQ_SEL : equalJoinSelectivity(a, b);
    return operator === "=" ? share : 1 - share;
  }
  const [operand, other] = scope.varies(left) ? [left, right] : [right, left];
  const variable = scope.examine(operand);
  const value = isConstant(other) ? other.value : undefined;
  if (isEquality) return operator === "=" ? equalSelectivity(variable, value) : unequalSelectivity(variable, value);
  return value === undefined ? DEFAULT_INEQ_SEL : inequalitySelectivity(variable, operator, value);
}

function unequalSelectivity(variable: VariableStatData, value: Value | undefined): number {
  return value === null ? 0 : clampProbability(1 - equalSelectivity(variable, value) - nullFractionOf(variable));
}

/** scalararraysel: the values are taken to differ, unless that gives an impossible share. */
function listSelectivity(variable: VariableStatData, values: Value[], negated: boolean): number {
  const hits = values.map((value) =>
    negated ? 1 - unequalSelectivity(variable, value) : equalSelectivity(variable, value),
  );
  const share = sum(hits) <= 1 ? sum(hits) : anyOf(hits);
  return negated ? 1 - share : share;
}

/** A function, or an operator other than a plain comparison. Most get the default of their estimator in PostgreSQL. */
function callSelectivity(scope: SelectivityScope, call: Call): number {
  const { name, apply } = call;
  const [left, right] = call.args;
  if (isParam(call)) return 0.5;
  if (!left || call.definition) return DEFAULT_FUNCTION_SEL;
  if (name === SUBPLAN) return 0.5;
  if (name === "IS DISTINCT FROM") return 1 - comparisonSelectivity(scope, "=", left, right!);
  if (name.startsWith("IS ")) return truthTestSelectivity(scope, name, left);
  if (name === "coalesce") return booleanSelectivity(scope.examine(call));
  const pattern = likePattern(call);
  if (pattern) {
    const variable = scope.examine(left);
    return (
      (isRanked(variable) && !pattern.prefix ? triedOnHiddenValues(variable, call) : undefined) ??
      patternSelectivity(variable, pattern)
    );
  }
  const searched = searchSelectivity(scope, call);
  if (searched !== undefined) return searched;
  if (isByteComparison(call) && right?.kind === "constant") {
    const variable = scope.examine(left);
    if (isRanked(variable)) return inequalitySelectivity(variable, name.slice(1, -1) as Inequality, right.value);
    return sampledSelectivity(variable, (value) => apply?.(value, right.value) === true);
  }
  if (name === "= ANY") return Math.min(1, GUESSED_ARRAY_LENGTH * equalSelectivity(scope.examine(left), undefined));
  if (/^!?~/.test(name)) return name.startsWith("!") ? 1 - DEFAULT_MATCH_SEL : DEFAULT_MATCH_SEL;
  return /^\w/.test(name) ? DEFAULT_FUNCTION_SEL : DEFAULT_MATCHING_SEL;
}

/** Whether the clause's operator has an estimator of its own in PostgreSQL, for which a default stands in here. */
export function isGuessed(call: Call): boolean {
  const search = searchIn(call);
  const kind = search && decidingKind(search);
  const isSearch =
    search &&
    (hasRegionOperator(search.operand.type, call.name) ||
      (kind && kind !== "trigram" && hasOperator(kind, search.operator)));
  return call.type.name === "bool" && !/^[\w$:=]/.test(call.name) && !likePattern(call) && !isSearch;
}

/** booltestsel */
function truthTestSelectivity(scope: SelectivityScope, test: string, operand: Expression): number {
  const variable = scope.examine(operand);
  const nulls = nullFractionOf(variable);
  const trues = variable.statistics ? equalSelectivity(variable, true) : clauseSelectivity(scope, operand);
  const known = test.endsWith("TRUE") ? trues : 1 - trues - nulls;
  const share = test.endsWith("UNKNOWN") ? isNullSelectivity(variable) : known;
  return clampProbability(test.startsWith("IS NOT") ? 1 - share : share);
}
