/** The share of a table's rows that pass conditions: PostgreSQL 18's clausesel.c. Omitted: extended statistics. */
import { DEFAULT_INEQ_SEL } from "../../data/matching";
import { operands, type Call, type Comparator, type Expression, type Value } from "../../expression/expression";
import { isConstant } from "../../expression/nodes";
import { expressionKey } from "../../expression/tree";
import { GUESSED_ARRAY_LENGTH, sum } from "../cost";
import { hasColumns } from "../expressions";
import { SUBPLAN, type Inequality } from "../plan";
import { inequalityShare, sampledShare } from "./histogram";
import { equalJoinShare } from "./join";
import { DEFAULT_MATCH_SEL, patternShare } from "./like";
import { isByteComparison, likePattern } from "./pattern";
import { clampShare, equalShare, isRanked, nullShare, type Subject, type Variable } from "./variable";

const DEFAULT_RANGE_INEQ_SEL = 0.005;
const DEFAULT_EQ_SEL = 0.005;
const DEFAULT_UNK_SEL = 0.005;
const DEFAULT_MATCHING_SEL = 0.01;
const DEFAULT_FUNCTION_SEL = 0.3333333;

interface Range {
  operand: Expression;
  lower?: number;
  upper?: number;
}

/** Conditions are taken to be independent, except for bounds on the same expression. */
export function selectivity(subject: Subject, clauses: readonly Expression[]): number {
  const ranges = new Map<string, Range>();
  let product = 1;
  for (const clause of clauses) {
    const share = clauseShare(subject, clause);
    const side = boundedSide(subject, clause);
    if (!side) {
      product *= share;
      continue;
    }
    const operand = operands(clause)[0]!;
    const range = ranges.get(expressionKey(operand)) ?? { operand };
    ranges.set(expressionKey(operand), { ...range, [side]: Math.min(share, range[side] ?? 1) });
  }
  return [...ranges.values()].reduce((total, range) => total * rangeShare(subject, range), product);
}

function boundedSide(subject: Subject, clause: Expression): "lower" | "upper" | undefined {
  const operator =
    clause.kind === "comparison"
      ? clause.operator
      : clause.kind === "call" && isByteComparison(clause)
        ? clause.name
        : "=";
  const [operand, bound] = operands(clause);
  if (operator === "=" || operator === "<>" || !subject.varies(operand!) || hasColumns(bound!)) return undefined;
  return operator.includes("<") ? "upper" : "lower";
}

function rangeShare(subject: Subject, { operand, lower, upper }: Range): number {
  if (lower === undefined || upper === undefined) return lower ?? upper ?? 1;
  if (lower === DEFAULT_INEQ_SEL || upper === DEFAULT_INEQ_SEL) return DEFAULT_RANGE_INEQ_SEL;
  // Both bounds have left the NULLs out.
  const share = upper + lower - 1 + isNullShare(subject.examine(operand));
  // Just below zero is a tight range and rounding; far below, the estimates are not to be trusted.
  return share > 0 ? share : share < -0.01 ? DEFAULT_RANGE_INEQ_SEL : 1e-10;
}

function clauseShare(subject: Subject, clause: Expression): number {
  switch (clause.kind) {
    case "constant":
      return Number(clause.value === true);
    case "and":
      return selectivity(subject, clause.args);
    case "or":
      return anyOf(clause.args.map((arm) => clauseShare(subject, arm)));
    case "not":
      return 1 - clauseShare(subject, clause.args[0]!);
    case "comparison":
      return comparisonShare(subject, clause.operator, ...clause.args);
    case "rowComparison":
      return comparisonShare(subject, clause.operator, clause.args[0]!, clause.args[clause.args.length / 2]!);
    case "in":
      return listShare(subject.examine(clause.args[0]), clause.values, clause.negated);
    case "nullTest": {
      const share = isNullShare(subject.examine(clause.args[0]));
      return clause.negated ? 1 - share : share;
    }
    case "call":
      return callShare(subject, clause);
    default:
      return booleanShare(subject.examine(clause));
  }
}

function anyOf(shares: number[]): number {
  return shares.reduce((a, b) => a + b - a * b, 0);
}

function isNullShare({ statistics }: Variable): number {
  return statistics?.nullFraction ?? DEFAULT_UNK_SEL;
}

function booleanShare(variable: Variable): number {
  return variable.statistics ? equalShare(variable, true) : 0.5;
}

function comparisonShare(subject: Subject, operator: Comparator, left: Expression, right: Expression): number {
  const isEquality = operator === "=" || operator === "<>";
  if (subject.varies(left) === subject.varies(right)) {
    const [a, b] = [subject.examine(left), subject.examine(right)];
    if (isEquality && a.alias !== b.alias) return operator === "=" ? equalJoinShare(a, b) : 1 - equalJoinShare(a, b);
    return isEquality ? (operator === "=" ? DEFAULT_EQ_SEL : 1 - DEFAULT_EQ_SEL) : DEFAULT_INEQ_SEL;
  }
  const [operand, other] = subject.varies(left) ? [left, right] : [right, left];
  const variable = subject.examine(operand);
  const value = isConstant(other) ? other.value : undefined;
  if (isEquality) return operator === "=" ? equalShare(variable, value) : unequalShare(variable, value);
  return value === undefined ? DEFAULT_INEQ_SEL : inequalityShare(variable, operator, value);
}

function unequalShare(variable: Variable, value: Value | undefined): number {
  return value === null ? 0 : clampShare(1 - equalShare(variable, value) - nullShare(variable));
}

/** scalararraysel: the values are taken to differ, unless that gives an impossible share. */
function listShare(variable: Variable, values: Value[], negated: boolean): number {
  const hits = values.map((value) => (negated ? 1 - unequalShare(variable, value) : equalShare(variable, value)));
  const share = sum(hits) <= 1 ? sum(hits) : anyOf(hits);
  return negated ? 1 - share : share;
}

function callShare(subject: Subject, call: Call): number {
  const { name, apply } = call;
  const [left, right] = call.args;
  if (!left) return DEFAULT_FUNCTION_SEL;
  if (name === SUBPLAN) return 0.5;
  if (name === "IS DISTINCT FROM") return 1 - comparisonShare(subject, "=", left, right!);
  if (name.startsWith("IS ")) return truthTestShare(subject, name, left);
  if (name === "coalesce") return booleanShare(subject.examine(call));
  const pattern = likePattern(call);
  if (pattern) return patternShare(subject.examine(left), pattern);
  if (isByteComparison(call) && right?.kind === "constant") {
    const variable = subject.examine(left);
    if (isRanked(variable)) return inequalityShare(variable, name.slice(1, -1) as Inequality, right.value);
    return sampledShare(variable, (value) => apply?.(value, right.value) === true);
  }
  if (name === "= ANY") return Math.min(1, GUESSED_ARRAY_LENGTH * equalShare(subject.examine(left), undefined));
  if (/^!?~/.test(name)) return name.startsWith("!") ? 1 - DEFAULT_MATCH_SEL : DEFAULT_MATCH_SEL;
  return /^\w/.test(name) ? DEFAULT_FUNCTION_SEL : DEFAULT_MATCHING_SEL;
}

/** Whether the clause's operator has an estimator of its own in PostgreSQL, for which a default stands in here. */
export function isGuessed(call: Call): boolean {
  return call.type.name === "bool" && !/^\w/.test(call.name) && !likePattern(call);
}

/** booltestsel */
function truthTestShare(subject: Subject, test: string, operand: Expression): number {
  const variable = subject.examine(operand);
  const nulls = nullShare(variable);
  const trues = variable.statistics ? equalShare(variable, true) : clauseShare(subject, operand);
  const share = test.endsWith("UNKNOWN") ? isNullShare(variable) : test.endsWith("TRUE") ? trues : 1 - trues - nulls;
  return clampShare(test.startsWith("IS NOT") ? 1 - share : share);
}
