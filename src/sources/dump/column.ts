/** Builds the simplest column for which ANALYZE would give a row of pg_stats: its values, and their order in the heap. */
import { SAMPLE_ROWS } from "../analyze";
import type { ColumnStatistics } from "../../schema/catalog";
import { columnFromRanks, type Column } from "../../data/layout/column";
import { correlated, type CorrelatedLayout } from "../../data/layout/correlation";
import { cyclic } from "../../data/layout/permutation";
import { withNulls } from "../../data/layout/shape";
import { distinctCount, distribution, type ColumnFacts } from "./distribution";

export interface Inference extends Omit<ColumnFacts, "rows"> {
  /** "orders.total" */
  name: string;
  source: string;
  /** It numbers the rows within each group of a key, as `line` does in (order_id, line). */
  counts?: boolean;
}

/** A float4 near 1 has steps of 6e-8, and pg_stats' sum loses a few. */
const PERFECT_CORRELATION = 1 - 3e-7;

export function inferredColumn(statistics: ColumnStatistics, inference: Inference): Column {
  const { name, type, tableRows, seed, source } = inference;
  const { nullFraction, correlation } = statistics;
  const layout = layoutOf(statistics, inference);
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
  const evidence = { kind: "statistics", correlation, common } as const;
  const traits = { type, random: layout.random, fidelity, assumptions, hidden: statistics.hidden, evidence };
  return columnFromRanks(
    traits,
    tableRows,
    values === tableRows ? quantile : (rank) => (rank < values ? quantile(rank) : null),
    order,
  );
}

/**
 * ANALYZE sorts equal values by their place in the heap, so ties alone give a correlation: the sum of the squares of
 * their shares. Only what goes beyond that is order.
 */
function layoutOf(statistics: ColumnStatistics, { tableRows, seed, counts }: Inference): CorrelatedLayout {
  const { correlation, nullFraction, mostCommon } = statistics;
  const shares = mostCommon.map(({ frequency }) => frequency / (1 - nullFraction));
  const distinct = distinctCount(statistics, tableRows) || tableRows;
  const others = Math.max(1, distinct - shares.length);
  const rest = Math.max(0, 1 - shares.reduce((sum, share) => sum + share, 0));
  const moment = (power: number): number =>
    shares.reduce((sum, share) => sum + share ** power, others * (rest / others) ** power);
  const [ofScattered, ofDescending] = [moment(2), 2 * moment(3) - 1];
  const room = correlation > ofScattered ? 1 - ofScattered : ofScattered - ofDescending;
  const beyondTies = room > 1e-6 ? (correlation - ofScattered) / room : 1;
  const sampleRows = Math.min(SAMPLE_ROWS, tableRows) * (1 - nullFraction) * room;
  const order = Math.abs(beyondTies) > PERFECT_CORRELATION ? Math.sign(beyondTies) : beyondTies;
  const layout = correlated(tableRows, order, sampleRows, seed);
  if (!counts || !layout.random || distinct > tableRows) return layout;
  return { order: cyclic(tableRows, { length: distinct, phase: 0 }), random: false, label: "in a cycle" };
}
