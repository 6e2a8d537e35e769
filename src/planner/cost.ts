/** What the cost functions share, from PostgreSQL 18's costsize.c. */
import { CachedField } from "../common/lazy";
import { isParam, writtenOperands, type Call, type Expression } from "../expression/expression";
import { roundHalfEven } from "../types/numbers";
import { typeCategory } from "../types/types";
import type { Settings } from "../settings/settings";
import type { NodeOf } from "../expression/lists";
import type { Estimate } from "./plan";
import { align, HEAP_TUPLE_HEADER_BYTES } from "../data/heap/tuple";
import { GUESSED_ARRAY_LENGTH } from "../access/scan-key";

/** From this length on, an IN list is put in a hash table. */
const MIN_ARRAY_SIZE_FOR_HASHED_SAOP = 9;
/** The calls that the executor evaluates itself, and that cost_qual_eval does not charge for. */
const FREE_CALLS = /^(subplan|coalesce|array|row|subscript|IS (NOT )?(TRUE|FALSE|UNKNOWN))$/;

/** The built-in functions whose procost is not 1, and that cost. */
const TEXT_SEARCH = /^(\w*to_ts(vector|query)|ts_headline)$/;
const TEXT_SEARCH_OPERATORS = 100;

export interface QualCost {
  startup: number;
  perRow: number;
}

/** clamp_row_est: a row estimate is a whole number, and at least 1. */
export function clampRows(rows: number): number {
  return rows > 1 ? roundHalfEven(rows) : 1;
}

export function sum(numbers: readonly number[]): number {
  return numbers.reduce((total, each) => total + each, 0);
}

/** relation_byte_size */
export function relationBytes(rows: number, widthBytes: number): number {
  return rows * (align(widthBytes) + HEAP_TUPLE_HEADER_BYTES);
}

/** What evaluating an expression takes. An aggregate's arguments are charged to its node. */
interface Evaluation {
  operators: number;
  /** The values of IN lists that are put in a hash table once. */
  hashedValues: number;
  subqueries: QualCost;
}

const FREE_EVALUATION: Evaluation = { operators: 0, hashedValues: 0, subqueries: { startup: 0, perRow: 0 } };

/** Caches each expression's Evaluation. Expressions never change, so an entry cannot go stale. */
const evaluations = new CachedField<Expression, Evaluation>();

function evaluationOf(node: Expression): Evaluation {
  if (node.kind === "column" || node.kind === "aggregate" || isParam(node)) return FREE_EVALUATION;
  let evaluation = evaluations.get(node);
  if (!evaluation) {
    const below = evaluationOfAll(writtenOperands(node));
    evaluation = {
      operators: node.kind === "call" && node.over ? 0 : ownOperators(node) + below.operators,
      hashedValues: (node.kind === "in" && isHashed(node) ? node.values.length : 0) + below.hashedValues,
      subqueries: (node.kind === "call" ? node.cost : undefined) ?? below.subqueries,
    };
    evaluations.set(node, evaluation);
  }
  return evaluation;
}

/** An equal expression that costs nothing, because a node below has computed it. */
export function precomputed(expression: Expression): Expression {
  const copy = { ...expression };
  evaluations.set(copy, FREE_EVALUATION);
  return copy;
}

function evaluationOfAll(expressions: readonly Expression[]): Evaluation {
  const all = { operators: 0, hashedValues: 0, subqueries: { startup: 0, perRow: 0 } };
  for (const expression of expressions) {
    const { operators, hashedValues, subqueries } = evaluationOf(expression);
    all.operators += operators;
    all.hashedValues += hashedValues;
    all.subqueries.startup += subqueries.startup;
    all.subqueries.perRow += subqueries.perRow;
  }
  return all;
}

/** The operators evaluated for each row, as cost_qual_eval counts them. */
export function countOperators(expressions: readonly Expression[]): number {
  return evaluationOfAll(expressions).operators;
}

function ownOperators(node: Expression): number {
  switch (node.kind) {
    case "constant":
      // What depends on now() is folded here, but a server computes it for each row.
      return node.unfolded ? countOperators([node.unfolded]) : 0;
    case "comparison":
      return 1;
    case "rowComparison":
      return node.args.length / 2;
    case "in":
      // A hash and a comparison, or else half the list.
      return isHashed(node) ? 2 : node.values.length / 2;
    case "call":
      return callOperators(node);
    default:
      return 0;
  }
}

function callOperators({ name, type, args, definition }: Call): number {
  if (definition) return definition.cost;
  if (FREE_CALLS.test(name)) return 0;
  if (/ (ANY|ALL)$/.test(name)) return GUESSED_ARRAY_LENGTH / 2;
  if (name !== "cast") return TEXT_SEARCH.test(name) ? TEXT_SEARCH_OPERATORS : 1;
  // Most casts to and from text go through an output and an input function.
  const categories = [type, args[0]!.type].map(typeCategory);
  return categories.filter((each) => each === "text").length === 1 && categories[1] !== "boolean" ? 2 : 1;
}

/** convert_saop_to_hashed_saop needs one hash function for both sides, which smallint and a list of integers lack. */
function isHashed({ values, args }: NodeOf<"in">): boolean {
  return values.length >= MIN_ARRAY_SIZE_FOR_HASHED_SAOP && args[0].type.name !== "int2";
}

export function hashMemBytes({ work_mem, hash_mem_multiplier }: Settings): number {
  return Math.floor(work_mem * hash_mem_multiplier * 1024);
}

export function nextPowerOfTwo(value: number): number {
  return 2 ** Math.ceil(Math.log2(value));
}

/** cost_qual_eval: what evaluating these expressions costs once, and for each row. */
export function qualCost(expressions: readonly Expression[], { cpu_operator_cost }: Settings): QualCost {
  const { operators, hashedValues, subqueries } = evaluationOfAll(expressions);
  return {
    startup: hashedValues * cpu_operator_cost + subqueries.startup,
    perRow: operators * cpu_operator_cost + subqueries.perRow,
  };
}

/** Adds the cost of evaluating something for each of the node's rows. */
export function charge<Node extends Estimate>(node: Node, { startup, perRow }: QualCost): Node {
  return { ...node, startupCost: node.startupCost + startup, totalCost: node.totalCost + startup + perRow * node.rows };
}

/** order_qual_clauses: the cheapest test goes first. */
export function cheapestFirst(clauses: Expression[]): Expression[] {
  const subqueries = (clause: Expression): number => evaluationOf(clause).subqueries.perRow;
  return clauses.toSorted((a, b) => subqueries(a) - subqueries(b) || countOperators([a]) - countOperators([b]));
}
