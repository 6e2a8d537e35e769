/** Builds the simplest column for which ANALYZE would give a row of pg_stats: its values, and their order in the heap. */
import type { ColumnStatistics } from "../../schema/catalog";
import { columnFromRanks, type Column } from "../../data/layout/column";
import { withNulls } from "../../data/layout/shape";
import { distinctCount, distribution, type ColumnFacts } from "./distribution";
import { layoutOf, type InferredLayout } from "./layout";

export interface Inference extends Omit<ColumnFacts, "rows"> {
  /** "orders.total" */
  name: string;
  source: string;
  /** Where the table's other columns have had a say in it. */
  layout?: InferredLayout;
}

/** A join then takes the values that are not listed to be absent, and so misses 1% of the rows at most. */
const NEARLY_ALL_ROWS = 0.99;

export function inferredColumn(statistics: ColumnStatistics, inference: Inference): Column {
  const { name, type, tableRows, seed, source } = inference;
  const { nullFraction, correlation } = statistics;
  const layout = inference.layout ?? layoutOf(statistics, tableRows, seed);
  const { order, values } = layout.random
    ? { order: layout.order, values: Math.round(tableRows * (1 - nullFraction)) }
    : withNulls(tableRows, layout.order, nullFraction, seed);
  const { quantile, fidelity } =
    values > 0
      ? distribution(statistics, { ...inference, rows: values })
      : { quantile: () => null, fidelity: "derived" as const };
  const hidden = layout.random ? "runs and cycles" : "local disorder";
  const text = `${name} is taken to lie ${layout.label}, from its correlation of ${Number(correlation.toFixed(6))}. That number hides ${hidden}, which an import from the server would find.`;
  const assumptions = values > 0 && quantile(0) !== quantile(values - 1) ? [{ text, source }] : [];
  const common = new Set(statistics.mostCommon.map(({ value }) => value));
  const commonShare = statistics.mostCommon.reduce((sum, { frequency }) => sum + frequency, nullFraction);
  const isNearlyComplete =
    !statistics.hidden && commonShare >= NEARLY_ALL_ROWS && 2 * common.size > distinctCount(statistics, tableRows);
  const evidence = { kind: "statistics", correlation: layout.correlation, common, isNearlyComplete } as const;
  const traits = { type, random: layout.random, fidelity, assumptions, hidden: statistics.hidden, evidence };
  return columnFromRanks(
    traits,
    tableRows,
    values === tableRows ? quantile : (rank) => (rank < values ? quantile(rank) : null),
    order,
  );
}
