/** Invents a column whose expression cannot be worked out, and words the assumption for the report. */
import type { DataType, Expression } from "../../expression/expression";
import { formatValue } from "../../types/values";
import { Unsupported } from "../../common/unsupported";
import { countDistinct, nonNullRows, type Column } from "../layout/column";
import { inventedColumn, usualShape, type Layout, type Shape } from "../layout/shape";
import { derive } from "./derive";
import type { Derivation } from "./formula";

/** `subject` names the column in the assumption's text. `expression` may throw Unsupported too. */
export function deriveOrGuess(
  subject: string,
  type: DataType,
  expression: () => Expression,
  derivation: Derivation,
  nowUs: number,
): Column {
  try {
    return derive(expression(), derivation);
  } catch (error) {
    if (!(error instanceof Unsupported)) throw error;
    const shape = usualShape(type, derivation.rows, nowUs);
    const column = inventedColumn(type, derivation.rows, shape, derivation.nextSeed());
    const text = `${subject} could not be worked out (${error.message}), and is assumed to have ${describeShape(column, shape)}.`;
    return { ...column, assumptions: [{ text, source: derivation.source }] };
  }
}

/** "200 distinct values from 1 to 200, scattered over the table" */
export function describeShape(column: Column, { layout }: Shape, otherwise = "scattered over the table"): string {
  const values = nonNullRows(column);
  const [min, max] = [column.quantile(0), column.quantile(Math.max(0, values - 1))];
  const show = (value: typeof min): string => formatValue(column.type, value);
  const range = typeof min === "number" || typeof min === "bigint" ? ` from ${show(min)} to ${show(max)}` : "";
  const nulls = values < column.rows ? ` and ${Math.round(100 * (1 - values / column.rows))}% NULLs` : "";
  const distinct = countDistinct(column).toLocaleString("en-US");
  return `${distinct} distinct values${range}${nulls}, ${layout ? describeLayout(layout) : otherwise}`;
}

function describeLayout(layout: Layout): string {
  switch (layout.kind) {
    case "ascending":
    case "descending":
      return `stored in ${layout.kind} order`;
    case "scattered":
      return "scattered over the table";
    case "cyclic":
      return "repeating in a cycle";
    case "runs":
      return `stored in runs of ${layout.rows} rows`;
    case "noisy":
      return `stored in order to within ${layout.rows} rows`;
  }
}
