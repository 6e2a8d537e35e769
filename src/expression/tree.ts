/** Walks over expressions. */
import { operands, type DataType, type Expression, type Value } from "./expression";

const VOLATILE = new Set([
  "random",
  "random_normal",
  "gen_random_uuid",
  "uuidv4",
  "uuid_generate_v4",
  "uuidv7",
  "gen_random_bytes",
  "nextval",
]);

/** The expression and everything in it, parents first. */
export function subexpressions(expression: Expression): Expression[] {
  const found: Expression[] = [];
  const visit = (node: Expression): void => {
    found.push(node);
    operands(node).forEach(visit);
    if (node.kind === "aggregate" && node.filter) visit(node.filter);
  };
  visit(expression);
  return found;
}

export function columnsOf(expression: Expression): Set<string> {
  return new Set(subexpressions(expression).flatMap((node) => (node.kind === "column" ? [node.name] : [])));
}

export function isVolatile(expression: Expression): boolean {
  return subexpressions(expression).some((node) => node.kind === "call" && VOLATILE.has(node.name));
}

/** `args` must match the old operands in number and type. Nothing is folded. */
export function withOperands(expression: Expression, args: readonly Expression[]): Expression {
  const unchanged = operands(expression).every((operand, position) => operand === args[position]);
  return unchanged ? expression : ({ ...expression, args } as Expression);
}

/** Replaces from the top down, and does not look inside a replacement. Untouched parts keep their identity. */
export function rewrite(expression: Expression, replace: (node: Expression) => Expression | undefined): Expression {
  const replacement = replace(expression);
  if (replacement) return replacement;
  const result = withOperands(
    expression,
    operands(expression).map((operand) => rewrite(operand, replace)),
  );
  if (result.kind !== "aggregate" || !result.filter) return result;
  const filter = rewrite(result.filter, replace);
  return filter === result.filter ? result : { ...result, filter };
}

const keys = new WeakMap<Expression, string>();

/** Equal for expressions of equal structure, and so for any two calls of random(). */
export function expressionKey(expression: Expression): string {
  let key = keys.get(expression);
  if (key === undefined) {
    key = `${headKey(expression)}(${operands(expression).map(expressionKey).join(",")})`;
    keys.set(expression, key);
  }
  return key;
}

function headKey(node: Expression): string {
  switch (node.kind) {
    case "constant":
      return `${valueKey(node.value)}:${typeKey(node.type)}${node.months ? `:${String(node.months)}` : ""}`;
    case "column":
      return `column ${JSON.stringify(node.name)}${node.relation === undefined ? "" : JSON.stringify(node.relation)}`;
    case "call":
      return `call ${JSON.stringify(node.name)}:${typeKey(node.type)}${node.over ? JSON.stringify(node.over) : ""}`;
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

function valueKey(value: Value): string {
  return typeof value === "string" ? JSON.stringify(value) : String(value);
}

function typeKey(type: DataType): string {
  return type.name + (type.modifiers?.join(".") ?? "");
}
