/** Typed expressions, after names are resolved, casts made explicit and constants folded. */
import type { Comparator, DataType, Value } from "../types/value";

export type { Comparator, DataType, Value };

export interface Constant {
  kind: "constant";
  type: DataType;
  value: Value;
  /** How much of an interval was written in months and years, which `value` counts as 30 days each. */
  months?: number;
  /** How much of an interval was written in days and weeks. If absent, all its whole days. */
  days?: number | undefined;
  /** How PostgreSQL prints it, where `value` does not tell: 1.50, or a timestamp converted to compare with a date. */
  written?: Written;
  /** What PostgreSQL leaves for the executor, and so shows and charges for: `now() - '1 day'::interval`. */
  unfolded?: Expression;
}

export interface Written {
  type: DataType;
  text: string;
}

export interface ColumnReference {
  kind: "column";
  type: DataType;
  name: string;
  /** The alias of its scan, unique in the query. Absent in a query on one table, and for a scan's own columns. */
  relation?: string;
}

export interface Direction {
  descending: boolean;
  nullsFirst: boolean;
}

/** A function, an arithmetic or pattern operator ("+", "%", "||", "~~"), "cast", "subscript" or "case". */
export interface Call {
  kind: "call";
  type: DataType;
  name: string;
  args: Expression[];
  /** Absent where the arguments do not decide the result (random, generate_series) or it is not computed (md5). */
  apply?: Apply;
  /** A cast that was written as a call: `date(created_at)`. */
  spelledAsCall?: boolean;
  /** A subquery's, in the planner's units. */
  cost?: { startup: number; perRow: number };
  /** Which column of its subquery's row it stands for, if not all. */
  field?: number;
  /** Of a function that the user has defined. What follows its first `arity` arguments is its body, and last its result. */
  definition?: { arity: number; cost: number; volatile: boolean; leakproof: boolean; setRows?: number };
  /** A window function. Its last arguments are the window's PARTITION BY and ORDER BY expressions. */
  over?: { partitions: number; order: Direction[]; frameEnd?: "row" | "partition" };
}

export type Expression =
  | Constant
  | ColumnReference
  | Call
  /** A constant stands on the right. Both sides compare by `compareValues`. */
  | { kind: "comparison"; type: DataType; operator: Comparator; args: [Expression, Expression] }
  /** The left row's fields, then the right row's. Equality of rows becomes AND. */
  | { kind: "rowComparison"; type: DataType; operator: "<" | "<=" | ">" | ">="; args: Expression[] }
  /** IN and = ANY over constants; negated, NOT IN and <> ALL. */
  | { kind: "in"; type: DataType; negated: boolean; args: [Expression]; values: Value[]; written?: Written }
  | { kind: "nullTest"; type: DataType; negated: boolean; args: [Expression] }
  /** AND and OR are flattened, and NOT is pushed down as far as it goes. */
  | { kind: "and" | "or" | "not"; type: DataType; args: Expression[] }
  /** Each condition followed by its result, then the ELSE. */
  | { kind: "case"; type: DataType; args: Expression[] }
  /** With an `order`, its last arguments are the expressions of its ORDER BY. */
  | {
      kind: "aggregate";
      type: DataType;
      name: string;
      distinct: boolean;
      args: Expression[];
      filter?: Expression;
      order?: Direction[];
    };

export type Apply = (...args: Value[]) => Value;

export function operands(expression: Expression): readonly Expression[] {
  return "args" in expression ? expression.args : [];
}

/** The operands as the query has them, without the body of a function. */
export function writtenOperands(expression: Expression): readonly Expression[] {
  const arity = expression.kind === "call" ? expression.definition?.arity : undefined;
  return arity === undefined ? operands(expression) : operands(expression).slice(0, arity);
}

/**
 * A Param: `$1` in a generic plan, or a variable in a function's body. Its value is computed elsewhere, from its one
 * argument, and the planner does not know it.
 */
export function isParam(expression: Expression): boolean {
  return expression.kind === "call" && /^[$:]/.test(expression.name);
}
