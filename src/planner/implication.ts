/** Whether conditions imply another, as far as PostgreSQL 18's predtest.c can prove it. */
import { operands, type Comparator, type Expression } from "../expression/expression";
import { isStrict, negate } from "../expression/logic";
import { constant, isConstant } from "../expression/nodes";
import { walker } from "../expression/tree";
import { BOOL } from "../types/types";
import { compareValues, SATISFIES } from "../types/values";
import { countWork } from "../common/work";
import { equal } from "../expression/lists";

/** A longer IN list is not taken apart. */
const MAX_SAOP_ARRAY_SIZE = 100;

/** The planner's own work for one step of a proof, in the units of countWork. */
const PROOF_WORK = 10;

/**
 * predicate_implied_by: whether the predicate holds in every row that passes all the clauses. False means only that
 * there is no proof.
 */
export function implies(clauses: Expression[], predicate: Expression): boolean {
  return proves({ kind: "and", type: BOOL, args: clauses }, predicate);
}

export function impliesAll(clauses: Expression[], predicates: Expression[]): boolean {
  return predicates.every((predicate) => implies(clauses, predicate));
}

/** predicate_implied_by_recurse: takes AND and OR apart on both sides, then compares simple clauses. */
function proves(given: Expression, wanted: Expression): boolean {
  countWork(PROOF_WORK);
  if (equal(given, wanted)) return true;
  const clause = expanded(given);
  const predicate = expanded(wanted);
  if (clause.kind === "or") {
    const goals = predicate.kind === "or" ? predicate.args : [predicate];
    return clause.args.every((arm) => goals.some((goal) => proves(arm, goal)));
  }
  if (predicate.kind === "and") return predicate.args.every((part) => proves(clause, part));
  if (predicate.kind === "or" && predicate.args.some((arm) => proves(clause, arm))) return true;
  if (clause.kind === "and") return clause.args.some((part) => proves(part, predicate));
  if (isTruthOf(clause, predicate)) return true;
  if (predicate.kind === "nullTest") return predicate.negated && isStrictFor(clause, predicate.args[0]);
  if (clause.kind !== "comparison" || predicate.kind !== "comparison") return false;
  const [[left, a], [right, b]] = [clause.args, predicate.args];
  if (!equal(left, right)) return false;
  // A proof must hold whenever the plan runs, so it cannot rest on now() or a setting.
  if (isConstant(a) && isConstant(b) && !a.unfolded && !b.unfolded)
    return boundImplies(clause.operator, predicate.operator, compareValues(a.value, b.value));
  return equal(a, b) && boundImplies(clause.operator, predicate.operator, 0);
}

/** An index tests `flag` as `flag = true`, and `NOT flag` as `flag = false`. */
function isTruthOf(clause: Expression, predicate: Expression): boolean {
  if (clause.kind !== "comparison" || clause.operator !== "=") return false;
  const [operand, truth] = clause.args;
  if (!isConstant(truth) || typeof truth.value !== "boolean") return false;
  return equal(predicate, truth.value ? operand : negate(operand));
}

/** An IN list as an OR of equalities, and NOT IN as an AND of inequalities. */
function expanded(node: Expression): Expression {
  if (node.kind !== "in" || node.values.length > MAX_SAOP_ARRAY_SIZE || node.values.includes(null)) return node;
  const [operand] = node.args;
  const operator = node.negated ? "<>" : "=";
  const args = node.values.map((value): Expression => ({
    kind: "comparison",
    type: BOOL,
    operator,
    args: [operand, constant(operand.type, value)],
  }));
  return { kind: node.negated ? "and" : "or", type: BOOL, args };
}

/** Does `x given a` imply `x wanted b`, where `order` compares a with b? */
function boundImplies(given: Comparator, wanted: Comparator, order: number): boolean {
  if (given === "=") return SATISFIES[wanted](order);
  if (given === "<>") return wanted === "<>" && order === 0;
  if (wanted !== "<>" && wanted[0] !== given[0]) return false;
  if (order === 0) return !given.endsWith("=") || wanted === given;
  return SATISFIES[given](order);
}

/** clause_is_strict_for: whether the expression is NULL whenever the operand is. */
function isStrictFor(expression: Expression, operand: Expression): boolean {
  return walker<boolean>((node, walk) => {
    if (equal(node, operand)) return true;
    return isStrict(node) && operands(node).some(walk);
  })(expression);
}
