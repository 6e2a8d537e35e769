/**
 * Resolves WHERE. EXISTS, NOT EXISTS and IN become semi and anti joins, as by pull_up_sublinks in PostgreSQL 18's
 * prepjointree.c.
 */
import { compare } from "../../expression/comparison";
import type { Expression } from "../../expression/expression";
import { negate } from "../../expression/logic";
import { isVolatile } from "../../expression/tree";
import type { Term } from "../../sql/syntax";
import { Unsupported } from "../../common/unsupported";
import { collect } from "../../expression/lists";
import type { PlannerGlobal } from "../planner-global";
import { joinNode } from "./from";
import type { ParseState } from "./names";
import {
  fromList,
  isSimple,
  outerColumnsOf,
  preservedRanges,
  rangesOf,
  type FromList,
  type JoinNode,
  type JoinTree,
  type Query,
} from "./query";
import { bindCondition, bindTerm } from "./terms";
import { subqueryRange } from "./range";
import { subPlanCall } from "./subplan";
import { resolveServer } from "../../settings/settings";
import { isConstant } from "../../expression/nodes";
import { implies } from "../implication";
import { BOOL } from "../../types/types";

/** Adds WHERE to the FROM items. A subquery that cannot become a join stays a condition, as a subplan. */
export function withWhere(items: JoinTree[], where: Term | undefined, pstate: ParseState): FromList {
  let from = fromList(items);
  const conditions: Expression[] = [];
  for (const term of where ? termConjuncts(where) : []) {
    const link = sublinkIn(term, pstate);
    const join = link && (link.operand ? inJoin(from, link, link.operand, pstate.glob) : existsJoin(from, link));
    if (join) {
      from = fromList([join]);
    } else if (link) {
      const test = subPlanCall(pstate, link.query, link.operand ? "any" : "exists", link.operand);
      conditions.push(link.negated ? negate(test) : test);
    } else {
      conditions.push(...bindCondition("WHERE", term, pstate));
    }
  }
  return { ...from, where: conditions };
}

function termConjuncts(term: Term): Term[] {
  return term.kind === "operator" && term.name === "AND" ? term.args.flatMap(termConjuncts) : [term];
}

/** With an operand it is IN, and otherwise EXISTS. */
interface Sublink {
  query: Query;
  operand?: Expression;
  negated: boolean;
}

function sublinkIn(term: Term, pstate: ParseState): Sublink | undefined {
  const negated = term.kind === "operator" && term.name === "NOT";
  const test = negated ? term.args[0]! : term;
  if (test.kind !== "operator" && test.kind !== "function") return undefined;
  const link = test.args.at(-1);
  const isIn = test.args.length === 2 && (test.name === "IN" || test.name === "= ANY");
  if (isIn && negated && !resolveServer(pstate.glob.settings).joinsNotIn) return undefined;
  if (link?.kind !== "subquery" || !(isIn || test.name === "exists")) return undefined;
  return {
    query: pstate.bindQuery(link.select, pstate),
    negated,
    operand: isIn ? bindTerm(test.args[0]!, pstate) : undefined,
  };
}

function refersTo(tree: JoinTree, expressions: readonly Expression[]): boolean {
  return collect("column", expressions).some(({ relation }) => rangesOf(tree).some(({ alias }) => alias === relation));
}

/** A subquery can become a join if it is simple, and only its WHERE refers to the outer query. */
function canFlatten(left: FromList, query: Query): boolean {
  return (
    isSimple(query) && !refersTo(left, outerColumnsOf({ ...query, targets: [], from: { ...query.from, where: [] } }))
  );
}

/** convert_EXISTS_sublink_to_join. Undefined if the subquery must stay a subplan. */
function existsJoin(left: FromList, { query, negated }: Sublink): JoinNode | undefined {
  const bare = { ...query, distinct: [], orderBy: [], targets: [], limit: query.limit > 0 ? Infinity : 0 };
  if (!canFlatten(left, bare) || !refersTo(left, query.from.where) || query.from.where.some(isVolatile))
    return undefined;
  return joinNode(negated ? "Anti" : "Semi", left, query.from, []);
}

/** convert_ANY_sublink_to_join. Undefined if the subquery must stay a subplan. */
function inJoin(
  left: FromList,
  { query, negated }: Sublink,
  operand: Expression,
  glob: PlannerGlobal,
): JoinNode | undefined {
  if (!refersTo(left, [operand]) || isVolatile(operand)) return undefined;
  if (
    refersTo(left, outerColumnsOf(query)) &&
    !(resolveServer(glob.settings).joinsCorrelatedIn && canFlatten(left, query))
  )
    return undefined;
  const fields = operand.kind === "call" && operand.name === "row" ? operand.args : [operand];
  // With a NULL on either side, NOT IN is not true where an anti join would return the row.
  const hasNoNulls = (): boolean =>
    fields.every((field) => isNeverNull(field, { ...left, where: [] })) &&
    query.outputs.every(({ expression }) => !query.groupingSets && isNeverNull(expression, query.from));
  if (negated && !hasNoNulls()) return undefined;
  const { tree, names } = subqueryRange(query, "ANY_subquery", glob);
  if (fields.length !== names.outputs.length)
    throw new Unsupported(`subquery has too ${fields.length > names.outputs.length ? "few" : "many"} columns`);
  return joinNode(
    negated ? "Anti" : "Semi",
    left,
    tree,
    fields.map((field, at) => compare("=", field, names.outputs[at]!.expression)),
  );
}

/** expr_is_nonnullable, for constants and columns. A column may also be kept from NULL by a condition of WHERE. */
function isNeverNull(expression: Expression, from: FromList): boolean {
  if (expression.kind !== "column") return isConstant(expression) && expression.value !== null;
  const range = preservedRanges(from).find(({ alias }) => alias === expression.relation);
  const isDeclared =
    range?.kind === "table" && range.table.attributes.some(({ name, notNull }) => notNull && name === expression.name);
  return isDeclared || implies(from.where, { kind: "nullTest", type: BOOL, negated: true, args: [expression] });
}
