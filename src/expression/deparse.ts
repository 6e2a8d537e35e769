/** Expressions as PostgreSQL 18's EXPLAIN spells them (ruleutils.c). */
import { countWork } from "../common/work";
import {
  isParam,
  operands,
  writtenOperands,
  type Call,
  type Constant,
  type DataType,
  type Expression,
  type Value,
  type Written,
} from "./expression";
import { quoteIdentifier } from "./identifier";
import { formatInterval } from "../types/families/interval";
import { expandedSize, subexpressions, withOperands } from "./tree";
import { arrayOf, INT4, isUnknown, TEXT, typeLabel, withoutModifiers } from "../types/types";
import { formatArray, formatValue } from "../types/values";

export { quoteIdentifier };

const KEYWORD = /^(current_(date|time|timestamp|user|role)|localtime(stamp)?|(session_)?user)$/;

/** These look like calls but are SQL syntax, so their names are never quoted. */
const CONSTRUCTS = new Set(["coalesce", "greatest", "least", "nullif", "row"]);

export function deparseConjuncts(conditions: readonly Expression[]): string {
  const joined = conditions.map(deparse).join(" AND ");
  return conditions.length > 1 ? `(${joined})` : joined;
}

/**
 * Stacked views can repeat a subexpression billions of times. An operand whose text would repeat more nodes than this
 * is printed as "…".
 */
const MAX_REPEATED_NODES = 1000;
const DEPARSE_WORK = 50;

export function deparse(expression: Expression): string {
  const isTooLong = (node: Expression): boolean =>
    expandedSize(node) - subexpressions(node).length > MAX_REPEATED_NODES;
  if (!isTooLong(expression)) return deparseNode(expression);
  const abridged = operands(expression).map((operand): Expression =>
    isTooLong(operand) ? { kind: "call", name: "…", type: operand.type, args: [] } : operand,
  );
  return deparseNode(withOperands(expression, abridged));
}

function deparseNode(node: Expression): string {
  countWork(DEPARSE_WORK);
  switch (node.kind) {
    case "constant":
      return node.unfolded ? deparseNode(node.unfolded) : deparseConstant(node);
    case "column":
      return (node.relation === undefined ? "" : `${quoteIdentifier(node.relation)}.`) + quoteIdentifier(node.name);
    case "call":
      return deparseCall(node);
    case "comparison":
      return `(${asText(node.args[0])} ${node.operator} ${asText(node.args[1])})`;
    case "rowComparison": {
      const fields = node.args.map(asText);
      const left = fields.splice(0, fields.length / 2);
      return `(ROW(${left.join(", ")}) ${node.operator} ROW(${fields.join(", ")}))`;
    }
    case "in":
      return `(${asText(node.args[0])} ${node.negated ? "<> ALL" : "= ANY"} (${deparseList(node.written ?? listOf(node.args[0].type, node.values))}))`;
    case "nullTest":
      return `(${deparseNode(node.args[0])} IS ${node.negated ? "NOT " : ""}NULL)`;
    case "not":
      return `(NOT ${list(node.args)})`;
    case "and":
    case "or":
      return `(${node.args.map(deparseNode).join(` ${node.kind.toUpperCase()} `)})`;
    case "case":
      return `CASE ${deparseCaseBranches(node.args)} END`;
    case "aggregate": {
      const filter = node.filter ? ` FILTER (WHERE ${deparseNode(node.filter)})` : "";
      return `${node.name}(${node.distinct ? "DISTINCT " : ""}${node.args.map(asText).join(", ") || "*"})${filter}`;
    }
  }
}

function list(args: readonly Expression[]): string {
  return args.map(deparseNode).join(", ");
}

function deparseCaseBranches(args: readonly Expression[]): string {
  const keyword = (i: number): string => (i === args.length - 1 ? "ELSE" : ["WHEN", "THEN"][i % 2]!);
  return args.map((arg, i) => `${keyword(i)} ${deparseNode(arg)}`).join(" ");
}

/** varchar has no operators of its own, and EXPLAIN shows it relabelled. */
function asText(operand: Expression): string {
  if (operand.type.name !== "varchar") return deparseNode(operand);
  return operand.kind === "constant" ? deparseNode({ ...operand, type: TEXT }) : `(${deparseNode(operand)})::text`;
}

function quote(text: string): string {
  return `'${text.replaceAll("'", "''")}'`;
}

/** A constant goes bare only if it would be read back as the same type. */
function deparseConstant(node: Constant): string {
  const { value, months = 0, days } = node;
  if (value === null) return `NULL::${typeLabel(node.type)}`;
  if (typeof value === "boolean") return String(value);
  const { type, text } = node.written ?? {
    type: node.type,
    text:
      node.type.name === "interval"
        ? formatInterval({ us: Number(value), months, days })
        : formatValue(node.type, value),
  };
  if (type.name === "int4" && !text.startsWith("-")) return text;
  if (type.name === "numeric" && /^\d+\./.test(text)) return type.modifiers ? `${text}::${typeLabel(type)}` : text;
  return isUnknown(type) ? quote(text) : `${quote(text)}::${typeLabel(type)}`;
}

/** The element type of an IN list of literals, where it differs from the operand's type. */
const LITERAL_TYPES: Partial<Record<string, DataType>> = { int2: INT4, varchar: TEXT };

function listOf(operand: DataType, values: readonly Value[]): Written {
  const element = LITERAL_TYPES[operand.name] ?? withoutModifiers(operand);
  return { type: arrayOf(element), text: formatArray(element, values) };
}

function deparseList({ type, text }: Written): string {
  return type.element && isUnknown(type.element) ? quote(text) : `${quote(text)}::${typeLabel(type)}`;
}

function deparseCall(node: Call): string {
  const { name, type, spelledAsCall, over } = node;
  const args = writtenOperands(node);
  const [first, second] = args;
  if (isParam(node) || name === "…") return name;
  if (name === "array") return `ARRAY[${list(args)}]`;
  if (over) return `${name}() OVER w1`;
  if (name === "row_number") return "row_number() OVER ()";
  if (name === "subplan" && first?.kind === "constant") return `(${String(first.value)})`;
  if (CONSTRUCTS.has(name)) return `${name.toUpperCase()}(${list(args)})`;
  if (!first) return KEYWORD.test(name) ? name.toUpperCase() : `${quoteIdentifier(name)}()`;
  if (name === "collate" && !second) return deparseNode(first);
  if (name === "case") return `CASE ${deparseNode(first)} ${deparseCaseBranches(args.slice(1))} END`;
  if (spelledAsCall) return `${type.name}(${deparseNode(first)})`;
  if (name === "cast") return `(${deparseNode(first)})::${typeLabel(type)}`;
  const isOperator = /^(IS |[-+*/<>=~!@#%^&|`?])/.test(name);
  if (isOperator && !second)
    return name.startsWith("IS ") ? `(${deparseNode(first)} ${name})` : `(${name} ${deparseNode(first)})`;
  return (
    (second && deparseBinary(name, isOperator, first, second)) ??
    `${quoteIdentifier(name)}(${args.map(asText).join(", ")})`
  );
}

function deparseBinary(name: string, isOperator: boolean, left: Expression, right: Expression): string | undefined {
  if (/ (ANY|ALL)$/.test(name)) return `(${asText(left)} ${name} (${deparseNode(right)}))`;
  if (isOperator) return `(${asText(left)} ${name} ${asText(right)})`;
  if (name === "collate" && right.kind === "constant")
    return `(${deparseNode(left)} COLLATE ${quoteIdentifier(String(right.value))})`;
  if (name === "field" && right.kind === "constant")
    return `(${deparseNode(left)}).${quoteIdentifier(String(right.value))}`;
  if (name === "subscript")
    return `${left.kind === "column" ? deparseNode(left) : `(${deparseNode(left)})`}[${deparseNode(right)}]`;
  if (name === "timezone") return `(${deparseNode(right)} AT TIME ZONE ${deparseNode(left)})`;
  if (name === "extract" && left.kind === "constant")
    return `EXTRACT(${String(left.value)} FROM ${deparseNode(right)})`;
  return undefined;
}
