/** The set-returning functions that loads are made of: generate_series and unnest. */
import { intervalAdder } from "../../expression/functions/calendar";
import { numberLine } from "../../types/number-line";
import type { Call, Expression, Value } from "../../expression/expression";
import { TEXT } from "../../types/types";
import { arrayElements, toDouble } from "../../types/values";
import { Unsupported } from "../../common/unsupported";
import type { Assumption } from "../../common/assumption";
import { columnFromRanks, listedColumn, plainTraits, type Column } from "./column";
import { IDENTITY, reversed, spread } from "./permutation";
import { firstNear } from "../../common/search";

export interface SeriesContext {
  source: string;
  /** Returns the length to use for a series, which a rows hint may change. */
  resize: (length: number) => number;
  /** An argument that differs from row to row. */
  derive: (argument: Expression) => Column;
}

const MEAN_SAMPLE_ROWS = 1024;
/** Allows for the rounding error of a fractional step. */
const TOLERANCE = 1e-9;

export function returnsSet(expression: Expression): expression is Call {
  return expression.kind === "call" && (expression.name === "generate_series" || expression.name === "unnest");
}

export function seriesOf(call: Call, context: SeriesContext): Column {
  return call.name === "unnest" ? unnest(call) : generateSeries(call, context);
}

function unnest({ args: [array, ...others] }: Call): Column {
  if (array?.kind !== "constant" || others.length > 0)
    throw new Unsupported("unnest is followed only over one constant array");
  const element = array.type.element ?? TEXT;
  return listedColumn(plainTraits(element), array.value === null ? [] : arrayElements(element, String(array.value)));
}

function generateSeries({ type, args }: Call, context: SeriesContext): Column {
  const text = "A generate_series whose bounds vary is taken to have its mean length for every row.";
  const assumptions: Assumption[] = args.every(({ kind }) => kind === "constant")
    ? []
    : [{ text, source: context.source }];
  const [first = NaN, last = NaN, increment = NaN] = args.map((argument) => meanOf(argument, context));
  const line = numberLine(type, first);
  const [start, stop, step] = [line.positionOf(first), line.positionOf(last), toDouble(increment)];
  if (step === 0) throw new Unsupported("step size cannot equal zero");

  const byCalendar = intervalAdder(type, args[2]!);
  const positionAt = (row: number): number => (byCalendar ? byCalendar(start, step, row) : start + row * step);
  const valueAt = (row: number): Value => line.valueAt(positionAt(row));
  const length = byCalendar
    ? firstNear(0, Number.MAX_SAFE_INTEGER, (row) => !((stop - positionAt(row)) * step >= 0))
    : Math.max(0, Math.floor((stop - start) / step + 1 + TOLERANCE));
  if (!Number.isSafeInteger(length))
    throw new Unsupported("generate_series has no end, or more rows than a table holds");

  const rows = context.resize(length);
  const traits = { ...plainTraits(type), assumptions };
  if (step > 0) return columnFromRanks(traits, rows, valueAt, IDENTITY);
  return columnFromRanks(traits, rows, (rank) => valueAt(rows - 1 - rank), reversed(rows));
}

function meanOf(argument: Expression, { derive }: SeriesContext): Value {
  if (argument.kind === "constant") return argument.value ?? NaN;
  const { rows, quantile } = derive(argument);
  const sample = spread(rows, MEAN_SAMPLE_ROWS).map((rank) => toDouble(quantile(rank)));
  return Math.round(sample.reduce((sum, value) => sum + value, 0) / sample.length);
}
