/**
 * Walks over expressions. A view's column is one node wherever it is named, so a few stacked views can stand for a tree
 * of billions of nodes. Every walk must therefore visit a node once, however many parents it has.
 */
import { CachedField } from "../common/lazy";
import { checkRoomFor, countWork } from "../common/work";
import {
  isParam,
  operands,
  writtenOperands,
  type Call,
  type DataType,
  type Expression,
  type Value,
} from "./expression";
import { VOLATILE_FUNCTIONS } from "./functions/built-in";

/** What visiting one node counts against the work budget. */
const NODE_WORK = 6;
/** The cost of one node, with its key and its entries in the sets that walks make. */
const NODE_BYTES = 1024;

/** A recursive function over expressions that works out its result for each node once. */
export function walker<T>(visit: (node: Expression, walk: (node: Expression) => T) => T): (node: Expression) => T {
  const results = new Map<Expression, T>();
  const walk = (node: Expression): T => {
    if (results.has(node)) return results.get(node) as T;
    countWork(NODE_WORK);
    checkRoomFor(NODE_BYTES * results.size);
    const result = visit(node, walk);
    results.set(node, result);
    return result;
  };
  return walk;
}

/** The expression and everything in it, each node once, in the order in which a descent first meets them. */
export function subexpressions(expression: Expression): Expression[] {
  if (!("args" in expression)) return [expression];
  if (hasOnlyLeaves(expression)) return [expression, ...operands(expression)];
  const found = new Set<Expression>();
  const visit = (node: Expression): void => {
    if (found.has(node)) return;
    found.add(node);
    checkRoomFor(NODE_BYTES * found.size);
    operands(node).forEach(visit);
    if (node.kind === "aggregate" && node.filter) visit(node.filter);
  };
  visit(expression);
  countWork(NODE_WORK * found.size);
  return [...found];
}

/** Most conditions are this simple, and a loop binds them for each of its rows, so their walks keep no record. */
function hasOnlyLeaves(node: Expression): boolean {
  const args = operands(node);
  return node.kind !== "aggregate" && args.length <= 2 && args[0] !== args[1] && args.every((arg) => !("args" in arg));
}

/** The nodes that PostgreSQL holds for it, which has a copy wherever a node is shared here. */
export function expandedSize(expression: Expression): number {
  return walker<number>((node, walk) => operands(node).reduce((size, operand) => size + walk(operand), 1))(expression);
}

export function columnsOf(expression: Expression): Set<string> {
  return new Set(subexpressions(expression).flatMap((node) => (node.kind === "column" ? [node.name] : [])));
}

export function isVolatile(expression: Expression): boolean {
  if (!("args" in expression)) return false;
  return walker<boolean>((node, walk) => {
    if (node.kind === "call" && (node.definition?.volatile ?? VOLATILE_FUNCTIONS.has(node.name))) return true;
    const filter = node.kind === "aggregate" && node.filter ? [node.filter] : [];
    return !isParam(node) && [...writtenOperands(node), ...filter].some(walk);
  })(expression);
}

/** The nodes that evaluating it may evaluate: all but those behind a Param. */
export function evaluatedParts(expression: Expression): Expression[] {
  const found: Expression[] = [];
  walker<unknown>((node, walk) => {
    found.push(node);
    if (node.kind === "aggregate" && node.filter) walk(node.filter);
    if (!isParam(node)) operands(node).forEach(walk);
  })(expression);
  return found;
}

const READS_TIME_ZONE = /^([+-]|cast|date_trunc|date_part|extract|to_char|make_timestamptz)$/;

export function readsTimeZone(node: Call): boolean {
  const zoned = node.type.name !== "interval" && [node, ...node.args].some(({ type }) => type.name === "timestamptz");
  const namesZone = node.name === "date_trunc" && node.args.length === 3;
  return zoned && !namesZone && READS_TIME_ZONE.test(node.name);
}

/** The session's time zone, which the binder leaves in the type of every date and timestamp. */
export function timeZoneOf(expressions: readonly Expression[]): string | undefined {
  return expressions.find(({ type }) => type.timeZone !== undefined)?.type.timeZone;
}

/** `args` must match the old operands in number and type. Nothing is folded. */
export function withOperands(expression: Expression, args: readonly Expression[]): Expression {
  const unchanged = operands(expression).every((operand, position) => operand === args[position]);
  return unchanged ? expression : ({ ...expression, args } as Expression);
}

/** Replaces from the top down, and does not look inside a replacement. Untouched parts keep their identity. */
export function rewrite(expression: Expression, replace: (node: Expression) => Expression | undefined): Expression {
  if (!("args" in expression)) return replace(expression) ?? expression;
  if (hasOnlyLeaves(expression))
    return (
      replace(expression) ??
      withOperands(
        expression,
        operands(expression).map((leaf) => replace(leaf) ?? leaf),
      )
    );
  return walker<Expression>((node, walk) => {
    const replacement = replace(node);
    if (replacement) return replacement;
    const result = withOperands(node, operands(node).map(walk));
    if (result.kind !== "aggregate" || !result.filter) return result;
    const filter = walk(result.filter);
    return filter === result.filter ? result : { ...result, filter };
  })(expression);
}

const MAX_KEY_LENGTH = 512;

const keys = new CachedField<Expression, string>();

/** Equal for expressions of equal structure, and so for any two calls of random(). */
export function expressionKey(expression: Expression): string {
  let key = keys.get(expression);
  if (key === undefined) {
    key = `${headKey(expression)}(${writtenOperands(expression).map(expressionKey).join(",")})`;
    countWork(NODE_WORK + key.length / 8);
    if (key.length > MAX_KEY_LENGTH) key = digest(key);
    keys.set(expression, key);
  }
  return key;
}

/** Four 32-bit hashes, each with its own odd multiplier. */
function digest(text: string): string {
  const hashes = [0x9e3779b1, 0x85ebca6b, 0xc2b2ae35, 0x27d4eb2f].map((multiplier) => {
    let hash = text.length;
    for (let at = 0; at < text.length; at++) {
      hash = Math.imul(hash ^ text.charCodeAt(at), multiplier);
      hash ^= hash >>> 15;
    }
    return hash;
  });
  return `#${hashes.join("#")}`;
}

function headKey(node: Expression): string {
  switch (node.kind) {
    case "constant":
      return `${valueKey(node.value)}:${typeKey(node.type)}${node.months ? `:${String(node.months)}` : ""}`;
    case "column":
      return `column ${JSON.stringify(node.name)}${node.relation === undefined ? "" : JSON.stringify(node.relation)}`;
    case "call":
      return `call ${JSON.stringify(node.name)}:${typeKey(node.type)}${settingsKey(node)}`;
    case "comparison":
    case "rowComparison":
      return node.operator;
    case "in":
      return `${node.negated ? "not " : ""}in [${node.values.map(valueKey).join(",")}]`;
    case "nullTest":
      return node.negated ? "not null" : "null";
    case "aggregate":
      return `aggregate ${node.name}${node.distinct ? " distinct" : ""} ${node.filter ? expressionKey(node.filter) : ""}`;
    default:
      return node.kind;
  }
}

/** What decides a call's result, beside its name and its arguments. */
function settingsKey(node: Call): string {
  if (node.over) return JSON.stringify(node.over);
  if (node.field !== undefined) return String(node.field);
  if (node.name === "collate") return node.type.collation ?? "";
  const timeZone = readsTimeZone(node) ? timeZoneOf([node, ...node.args]) : undefined;
  return timeZone === undefined
    ? ""
    : timeZone + node.args.map((arg) => (arg.kind === "constant" ? arg.days : "")).join();
}

function valueKey(value: Value): string {
  return typeof value === "string" ? JSON.stringify(value) : String(value);
}

function typeKey(type: DataType): string {
  return type.name + (type.modifiers?.join(".") ?? "");
}
