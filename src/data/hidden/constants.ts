/** A query's constants, as they compare with a column of stand-ins. */
import { unmarked } from "../../types/marked";
import { keyOfValue } from "../../types/values";
import type { Comparator, Expression, Value } from "../../expression/expression";
import { rewrite, withOperands } from "../../expression/tree";
import { groupAround, nonNullRows, type Column } from "../layout/column";
import { seedOf, uniform } from "../../common/random";
import { assumedShareBelow, JUST_AFTER, placed } from "./values";

/** What takes the place of `value` in `column operator value`. */
export function standInFor(column: Column, operator: Comparator, value: Value): Value {
  const { hidden, type, quantile } = column;
  const known = placed(hidden, operator, value);
  if (known !== undefined || typeof value !== "string") return known ?? value;
  const values = nonNullRows(column);
  if (values === 0) return value;
  if (operator === "=" || operator === "<>") return uncommonValue(column, values, value);
  const near = quantile(Math.min(values - 1, Math.floor(assumedShareBelow(hidden, type, operator, value) * values)));
  // An upper bound takes in its value, so that a narrow range, such as a prefix's, is not empty.
  return operator.startsWith("<") ? String(near) + JUST_AFTER : near;
}

/** A value that is not common is taken to exist, unless the common ones are all that the column has. */
function uncommonValue(column: Column, values: number, value: string): Value {
  const { common } = column.hidden!;
  if (column.fidelity === "derived") return value;
  let rank = Math.floor(uniform(5, seedOf(unmarked(keyOfValue(value)))) * values);
  for (let passed = 0; passed <= common.size; passed++) {
    if (!common.has(column.quantile(rank))) return column.quantile(rank);
    rank = groupAround(column, rank).to % values;
  }
  return value;
}

/** For an operand that stands for several columns: one for each partition. */
export function standInAmong(columns: readonly Column[], operator: Comparator, value: Value): Value {
  const hidden = columns.filter((column) => column.hidden);
  const column = hidden.find((each) => each.hidden!.standInOf(value) !== undefined) ?? hidden[0];
  return column ? standInFor(column, operator, value) : value;
}

/** `columnsOf` gives the columns that an operand stands for. Parts that do not change keep their identity. */
export function withStandIns(condition: Expression, columnsOf: (operand: Expression) => Column[]): Expression {
  return rewrite(condition, (part) => {
    if (part.kind === "in") {
      const columns = columnsOf(part.args[0]);
      if (!columns.some(({ hidden }) => hidden)) return undefined;
      return { ...part, values: part.values.map((value) => standInAmong(columns, "=", value)) };
    }
    if (part.kind !== "comparison" && part.kind !== "rowComparison") return undefined;
    const width = part.args.length / 2;
    const args = part.args.map((side, at) => {
      if (at < width || side.kind !== "constant") return side;
      const value = standInAmong(columnsOf(part.args[at - width]!), part.operator, side.value);
      return Object.is(value, side.value) ? side : { ...side, value };
    });
    const translated = withOperands(part, args);
    return translated === part ? undefined : translated;
  });
}
