/** Turns an expression into a function of the row's number, with SQL's three-valued logic. */
import { checkRoomFor, countWork } from "../common/work";
import { operands, type Apply, type Comparator, type Expression, type Value } from "./expression";
import { subexpressions, walker } from "./tree";
import { compareValues, keyOfValue, SATISFIES } from "../types/values";

export type RowFunction = (row: number) => Value;

/** Making this many characters of text counts as one unit of the work budget. */
const CHARACTERS_PER_STEP = 16;
/** How many copies of a text value may be in memory at once, for the memory budget. */
const MAX_TEXT_COPIES = 16;

/**
 * `known` is asked first at every node, and is the only source of columns' values. Undefined if some part cannot be
 * computed.
 */
export function compile(
  expression: Expression,
  known: (node: Expression) => RowFunction | undefined,
): RowFunction | undefined {
  const shared = sharedNodes(expression);
  let evaluation = 0;
  const oncePerEvaluation = (compute: RowFunction): RowFunction => {
    let [computedIn, value]: [number, Value] = [-1, null];
    return (row) => {
      if (computedIn !== evaluation) value = compute(row);
      computedIn = evaluation;
      return value;
    };
  };
  let nodes = 0;
  const compiled = walker<RowFunction | undefined>((node, walk) => {
    nodes += 1;
    const given = known(node);
    if (given) return given;
    if (node.kind === "call" && node.definition)
      return node.args.length > node.definition.arity ? walk(node.args.at(-1)!) : undefined;
    const args: RowFunction[] = [];
    for (const operand of operands(node)) {
      const arg = walk(operand);
      if (!arg) return undefined;
      args.push(arg);
    }
    const compute = combine(node, args);
    return compute && shared.has(node) ? oncePerEvaluation(compute) : compute;
  })(expression);
  return (
    compiled &&
    ((row) => {
      countWork(nodes);
      evaluation += 1;
      return compiled(row);
    })
  );
}

/** The operations that are an operand more than once. */
function sharedNodes(expression: Expression): Set<Expression> {
  const [seen, shared] = [new Set<Expression>(), new Set<Expression>()];
  for (const node of subexpressions(expression))
    for (const operand of operands(node)) if ("args" in operand) (seen.has(operand) ? shared : seen).add(operand);
  return shared;
}

function combine(node: Expression, args: RowFunction[]): RowFunction | undefined {
  switch (node.kind) {
    case "constant": {
      const { value } = node;
      return () => value;
    }
    case "column":
    case "aggregate":
      return undefined;
    case "call":
      return node.apply && withTextWorkCounted(compileCall(node.apply, args));
    case "comparison":
      return comparison(node.operator, args[0]!, args[1]!);
    case "rowComparison":
      return rowComparison(node.operator, args);
    case "in":
      return compileIn(args[0]!, new Set(node.values.map(keyOfValue)), node.negated);
    case "nullTest":
      return compileCall((value) => (value === null) !== node.negated, args);
    case "not":
      return compileCall((value) => (value === null ? null : !value), args);
    case "and":
    case "or":
      return junction(node.kind === "or", args);
    case "case":
      return compileCase(args);
  }
}

/** Text can double in length with each operation, so its length counts against the limits on work and memory. */
function withTextWorkCounted(compute: RowFunction): RowFunction {
  return (row) => {
    const value = compute(row);
    if (typeof value === "string") {
      countWork(value.length / CHARACTERS_PER_STEP);
      checkRoomFor(value.length * MAX_TEXT_COPIES);
    }
    return value;
  };
}

function compileCall(apply: Apply, args: RowFunction[]): RowFunction {
  const [a, b, c, more] = args;
  if (!a) return () => apply();
  if (!b) return (row) => apply(a(row));
  if (!c) return (row) => apply(a(row), b(row));
  if (!more) return (row) => apply(a(row), b(row), c(row));
  const values = args.map((): Value => null);
  return (row) => {
    for (let i = 0; i < args.length; i++) values[i] = args[i]!(row);
    return apply(...values);
  };
}

function comparison(operator: Comparator, left: RowFunction, right: RowFunction): RowFunction {
  const satisfies = SATISFIES[operator];
  return (row) => {
    const a = left(row);
    const b = right(row);
    return a === null || b === null ? null : satisfies(compareValues(a, b));
  };
}

function rowComparison(operator: Comparator, fields: RowFunction[]): RowFunction {
  const satisfies = SATISFIES[operator];
  const width = fields.length / 2;
  return (row) => {
    let order = 0;
    for (let i = 0; i < width && order === 0; i++) {
      const a = fields[i]!(row);
      const b = fields[width + i]!(row);
      if (a === null || b === null) return null;
      order = compareValues(a, b);
    }
    return satisfies(order);
  };
}

function compileIn(operand: RowFunction, values: Set<Value>, negated: boolean): RowFunction {
  const whenAbsent = values.has(null) ? null : negated;
  return (row) => {
    const value = operand(row);
    if (value === null) return null;
    return values.has(keyOfValue(value)) ? !negated : whenAbsent;
  };
}

/** AND or OR, which stops at the first operand that decides it. */
function junction(decisive: boolean, args: RowFunction[]): RowFunction {
  return (row) => {
    let result: Value = !decisive;
    for (const arg of args) {
      const value = arg(row);
      if (value === decisive) return decisive;
      if (value === null) result = null;
    }
    return result;
  };
}

function compileCase(args: RowFunction[]): RowFunction {
  const last = args.length - 1;
  return (row) => {
    for (let i = 0; i < last; i += 2) if (args[i]!(row) === true) return args[i + 1]!(row);
    return args[last]!(row);
  };
}
