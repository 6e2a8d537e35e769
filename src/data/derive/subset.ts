/** A column over some of its rows: those that a WHERE keeps, a partition takes, or a DELETE leaves. */
import type { Expression } from "../../expression/expression";
import { INT8 } from "../../types/types";
import {
  isConstant,
  columnFromRanks,
  listedColumn,
  plainTraits,
  traitsOf,
  type Column,
  type RankRange,
} from "../layout/column";
import { correlated, rankCorrelation } from "../layout/correlation";
import { IDENTITY, piecewise, scattered, startsOf, type Permutation } from "../layout/permutation";
import type { RowSet } from "../layout/row-set";
import { Formula } from "./formula";
import { inFewRuns, monotonic, periodic } from "./runs";

export interface Kept {
  rows: RowSet;
  /** The same rows, as ranks in some order. A column in that order keeps exactly the right values. */
  ranks?: { order: Permutation; ranges: readonly RankRange[] };
}

const LISTED_ROWS = 4096;
/** If a sample has this many rows for each distinct value, it is taken to have every value. */
const MIN_SAMPLED_PER_VALUE = 16;

/**
 * Keeps the layout exactly if the rows are few, or the column is ascending or random. Consecutive rows keep their
 * cycles and runs. Of any other layout only the correlation is kept, and an assumption says so.
 */
export function subset(column: Column, kept: Kept, seed: number, source: string): Column {
  const { size, candidates } = kept.rows;
  if (size === column.rows) return column;
  if (isConstant(column)) return columnFromRanks(column, size, column.quantile, IDENTITY);
  if (candidates <= LISTED_ROWS || size === 0)
    return listedColumn(
      column,
      size === 0
        ? []
        : kept.rows
            .list()
            .sort((a, b) => a - b)
            .map(column.valueAt),
    );

  const oldRank = originalRanks(column, kept);
  const quantile: Column["quantile"] = (rank) => column.quantile(oldRank(rank));
  if (column.order === IDENTITY) return columnFromRanks(column, size, quantile, IDENTITY);
  if (column.random) return columnFromRanks(column, size, quantile, scattered(size, seed));
  const stretch = kept.ranks?.order === IDENTITY && kept.ranks.ranges.length === 1 ? kept.ranks.ranges[0] : undefined;
  const same = stretch && sliceOfRows(column, stretch, source);
  if (same) return same;

  const { sample } = kept.rows;
  const layout = correlated(size, rankCorrelation(sample, sample.map(column.order.rankOf)), sample.length, seed);
  const text = `Of a column whose rows were thinned out or routed, only the correlation is kept: it lies ${layout.label}.`;
  const assumptions = [...column.assumptions, { text, source }];
  return columnFromRanks({ ...column, random: layout.random, assumptions }, size, quantile, layout.order);
}

/** From a row's rank in the subset to its rank in the whole column. */
function originalRanks({ order, quantile }: Column, { rows, ranks }: Kept): (rank: number) => number {
  if (ranks?.order === order) {
    const starts = startsOf(ranks.ranges.map(({ from, to }) => to - from)).slice(0, -1);
    return piecewise(starts, (range, at) => ranks.ranges[range]!.from + at);
  }
  const occupancy = rows.occupancy(order);
  const sampled = occupancy.isEven ? [] : rows.sample.map(order.rankOf).sort((a, b) => a - b);
  // Interpolation would bring back a few rows of a value that has gone.
  if (new Set(sampled.map(quantile)).size * MIN_SAMPLED_PER_VALUE < sampled.length)
    return (rank) => sampled[Math.floor((rank * sampled.length) / rows.size)]!;
  return (rank) => Math.min(rows.tableRows - 1, Math.floor(occupancy.positionOf(rank + 0.5)));
}

/** Consecutive rows keep their cycles and runs. To find them, the column is treated as a function of the row number. */
function sliceOfRows(column: Column, { from, to }: RankRange, source: string): Column | undefined {
  const rows = to - from;
  const rowNumber = columnFromRanks(plainTraits(INT8), rows, (row) => from + row, IDENTITY);
  const lookUp: Expression = {
    kind: "call",
    name: "value",
    type: column.type,
    args: [{ kind: "column", name: "row", type: INT8 }],
    apply: (row) => column.valueAt(Number(row)),
  };
  const formula = new Formula(lookUp, [rowNumber], {
    rows,
    rowsBefore: 0,
    source,
    known: () => undefined,
    nextSeed: () => 0,
  });
  const found = monotonic(formula) ?? periodic(formula) ?? inFewRuns(formula);
  return found && { ...found, ...traitsOf(column) };
}
