/** A column's values, from rank to value, out of its common values, its histogram and its count of distinct values. */
import { textOrder } from "../../types/collation";
import type { DataType, Value } from "../../expression/expression";
import { isNumber, typeCategory } from "../../types/types";
import { compareValues, toDouble } from "../../types/values";
import { scaleOf } from "../../types/families/numeric";
import { numberLine } from "../../types/number-line";
import { SAMPLE_ROWS, SAMPLE_ROWS_PER_BUCKET } from "../analyze";
import type { ColumnStatistics } from "../../schema/catalog";
import { isStandIn } from "../../data/hidden/values";
import { nonNullRows, ranksOf, type Column } from "../../data/layout/column";
import { piecewise, startsOf } from "../../data/layout/permutation";
import { looksUniform } from "../../data/layout/sample";
import { firstWhere } from "../../common/search";
import { inventedColumn } from "../../data/layout/shape";
import { spreadFractions, spreadIntegers, type Population } from "./numbers";
import { spreadTexts } from "./texts";

export interface ColumnFacts {
  type: DataType;
  /** The rows that are not NULL. */
  rows: number;
  tableRows: number;
  seed: number;
  /** The width to give values that have to be invented. */
  widthBytes: number;
  /** The key that the column references, among whose values its own must be. */
  referenced?: Column;
}

type Common = ColumnStatistics["mostCommon"];

export function distinctCount({ distinct }: ColumnStatistics, tableRows: number): number {
  return Math.round(distinct < 0 ? -distinct * tableRows : distinct);
}

export function distribution(statistics: ColumnStatistics, facts: ColumnFacts): Pick<Column, "quantile" | "fidelity"> {
  const { rows, tableRows, seed } = facts;
  const { histogram, mostCommon, nullFraction } = statistics;
  // A type that cannot be compared has no count.
  const stated =
    statistics.distinct <= -0.999 * (1 - nullFraction) ? rows : distinctCount(statistics, tableRows) || rows;
  const distinct = Math.min(rows, stated);
  const isComplete = histogram.length < 2 && mostCommon.length >= distinct;
  // A longer histogram shows that the statistics target, and with it the sample, was raised.
  const sampled = Math.max(SAMPLE_ROWS, SAMPLE_ROWS_PER_BUCKET * (histogram.length - 1));
  const sampleRows = Math.min(rows, (sampled * rows) / tableRows);
  const shares = mostCommon.map(({ value, frequency }) => ({ value, frequency: frequency / (1 - nullFraction) }));
  const common = (sampleRows < rows ? withoutSamplingNoise(shares, distinct, sampleRows, isComplete) : shares).toSorted(
    (a, b) => compareValues(a.value, b.value),
  );
  const ends = startsOf(common.map(({ frequency }) => frequency));
  const scale = rows / (isComplete ? ends.at(-1)! : Math.max(1, ends.at(-1)!));
  const commonBefore = ends.map((end) => Math.round(end * scale));
  const restRows = rows - commonBefore.at(-1)!;
  const rest = uncommonValues(histogram, facts, {
    rows: restRows,
    distinct: distinct === rows ? restRows : Math.max(1, Math.min(restRows, distinct - common.length)),
    sampleRows: (sampleRows * restRows) / rows,
    seed,
  });
  const ofPart = histogram.length + common.length > 0 ? "sampled" : "guess";
  const fidelity = isComplete ? "derived" : ofPart;
  if (common.length === 0) return { quantile: rest, fidelity };

  // Stretches of uncommon values take turns with the common ones.
  const restBefore = common.map(({ value }) =>
    firstWhere(0, restRows, (rank) => compareValues(rest(rank), value) >= 0),
  );
  const starts = [
    0,
    ...restBefore.flatMap((before, at) => [before + commonBefore[at]!, before + commonBefore[at + 1]!]),
  ];
  const quantile = piecewise(starts, (piece, at) =>
    piece % 2 === 1 ? common[piece >> 1]!.value : rest((restBefore[(piece >> 1) - 1] ?? 0) + at),
  );
  return { quantile, fidelity };
}

/** Of many equally common values, some stand out in a sample by luck. A number among them is left to the histogram. */
function withoutSamplingNoise(common: Common, distinct: number, sampleRows: number, isComplete: boolean): Common {
  const even = ({ value }: Common[number]): Common[number] => ({ value, frequency: 1 / distinct });
  if (isComplete)
    return looksUniform(
      common.map(({ frequency }) => frequency * sampleRows),
      distinct,
    )
      ? common.map(even)
      : common;
  // Bernstein's bound on the greatest of so many Poisson counts.
  const [mean, log] = [sampleRows / distinct, Math.log(20 * distinct)];
  const lucky = mean + Math.sqrt(2 * mean * log) + log / 3;
  if (common.some(({ frequency }) => frequency * sampleRows > lucky)) return common;
  return ["number", "bigint"].includes(typeof common[0]?.value) && distinct > 2 * common.length ? [] : common.map(even);
}

function uncommonValues(
  histogram: readonly Value[],
  facts: ColumnFacts,
  population: Population,
): (rank: number) => Value {
  const { type, referenced, widthBytes, seed } = facts;
  const keys = referenced ? nonNullRows(referenced) : 0;
  if (population.rows === 0) return () => null;
  // Stand-ins say nothing of where real values lie, and the other way round.
  if (
    referenced &&
    keys > 0 &&
    textOrder(referenced.type) === textOrder(type) &&
    (histogram.length < 2 || histogram.some(isStandIn) === isStandIn(referenced.quantile(keys - 1)))
  ) {
    const ranks = histogram.length < 2 ? [0, keys - 1] : histogram.map((value) => ranksOf(referenced, value).from);
    const rankAt = spreadIntegers(ranks, population);
    return (rank) => referenced.quantile(Math.max(0, Math.min(keys - 1, rankAt(rank))));
  }
  if (typeof histogram[1] === "string" && !isNumber(type)) return spreadTexts(histogram as string[], population);
  const bounds = histogram.filter((value) => typeof value !== "boolean" && Number.isFinite(toDouble(value)));
  if (bounds.length < 2)
    return inventedColumn(type, population.rows, { distinct: population.distinct, widthBytes }, seed).quantile;
  const { positionOf, valueAt } = numberLine(type, bounds[0]!);
  const positionAt = spreadNumbers(type, bounds.map(positionOf), population);
  return (rank) => valueAt(positionAt(rank));
}

function spreadNumbers(type: DataType, bounds: readonly number[], population: Population): (rank: number) => number {
  const scale = typeCategory(type) === "fractional" ? scaleOf(type) : 0;
  if (scale === undefined) return spreadFractions(bounds, population);
  const unitsAt = spreadIntegers(
    bounds.map((value) => Math.round(value * 10 ** scale)),
    population,
  );
  return scale === 0 ? unitsAt : (rank) => unitsAt(rank) / 10 ** scale;
}
