/** The rows of a set-returning function whose arguments are known. */
import type { Call, Constant, Expression, Value } from "../../expression/expression";
import { returnsSet, seriesOf, type SeriesContext } from "./series";
import { setFunctionOf } from "../../expression/functions/sets";
import { isNull } from "../../expression/nodes";
import { attempt, Unsupported } from "../../common/unsupported";
import { isConstant } from "../../expression/nodes";

export interface FunctionRows {
  rows: number;
  valueAt: (row: number, column: number) => Value;
}

const NO_ROWS: FunctionRows = { rows: 0, valueAt: () => null };

/** Whether `functionRows` can work out this function. */
export function isComputedSet(expression: Expression): expression is Call {
  return returnsSet(expression) || setFunctionOf(expression)?.compute !== undefined;
}

/** Undefined where the function would fail, or is not computed. */
export function functionRows(call: Call, args: Constant[]): FunctionRows | undefined {
  if (args.some(isNull)) return NO_ROWS;
  const listed = setFunctionOf(call)?.compute?.(args);
  if (listed) return { rows: listed.length, valueAt: (row, column) => listed[row]?.[column] ?? null };
  if (!returnsSet(call)) return undefined;
  const context: SeriesContext = {
    source: "the query",
    resize: (length) => length,
    derive: () => {
      throw new Unsupported("the argument is no constant");
    },
  };
  const column = attempt(() => seriesOf({ ...call, args }, context));
  return column instanceof Unsupported ? undefined : { rows: column.rows, valueAt: column.valueAt };
}

/** expression_returns_set_rows() in clauses.c: exact for a series or an array of constants, and otherwise prorows. */
export function expectedRows(call: Expression): number {
  if (returnsSet(call)) {
    const [first] = call.args;
    if (call.name === "unnest" && first?.kind === "call" && first.name === "array") return first.args.length;
    const known = call.args.every(isConstant) ? functionRows(call, call.args) : undefined;
    if (known) return known.rows;
  }
  return setFunctionOf(call)?.rows ?? 1;
}
