/**
 * The layout that an import's sample shows. `correlation` is 1 for a table that is only nearly sorted, and near 0
 * whether rows lie alone, in runs or in cycles. Runs of TIDs in index order tell them apart.
 */
import { entriesOf } from "../../data/layout/index-entries";
import type { ColumnStatistics } from "../../schema/catalog";
import type { Heap } from "../../data/heap/heap";
import { groupAround, columnFromRanks, nonNullRows, type Column } from "../../data/layout/column";
import { jitter } from "../../data/layout/jitter";
import {
  compose,
  concatenated,
  cyclic,
  IDENTITY,
  invert,
  reversed,
  scattered,
  scatteredRuns,
  randomSplit,
  spread,
  type Permutation,
} from "../../data/layout/permutation";
import { seedOf } from "../../common/random";
import { RowSet } from "../../data/layout/row-set";
import { keyOn } from "../../data/layout/sort";
import { returnsOf, tally, type Tally } from "../../data/layout/tally";
import type { Sample } from "./observation";

interface Context {
  heap: Heap;
  statistics: ColumnStatistics;
  source: string;
}

/** The column that `build` makes from statistics, with the groups of equal values and the layout that the sample shows. */
export function sampledColumn(sample: Sample, context: Context, build: (of: ColumnStatistics) => Column): Column {
  const { heap, statistics, source } = context;
  const distinct = distinctOf(sample, statistics, heap.rows);
  const column = build({ ...statistics, distinct });
  if (nonNullRows(column) < 2) return column;
  const layout = fitLayout(sample, column, { ...context, statistics: { ...statistics, distinct } });
  const { label, random = false } = layout;
  const order = wholeOrder(layout, column, sample);
  const name = `${sample.table}.${sample.column}`;
  const text = `${name} lies ${label}, going by ${sample.runs} sampled runs of TIDs.`;
  const traits = { ...column, random, assumptions: [{ text, source }] };
  return order === column.order
    ? { ...column, ...traits }
    : columnFromRanks(traits, column.rows, quantileUnder(layout, column), order);
}

/** ANALYZE reads whole pages, so it finds too few values where equal ones lie together. Runs count them directly. */
function distinctOf(
  { runs, entries, values }: Sample,
  { distinct, nullFraction }: ColumnStatistics,
  rows: number,
): number {
  // A run ends, on average, halfway through its last value.
  const seen = (1 - nullFraction) * rows * (values === entries ? 1 : (values - runs / 2) / entries);
  const isTelling = values >= 4 * runs && seen > 1.1 * countOf(distinct, rows);
  return isTelling ? Math.round(seen) : distinct;
}

function countOf(distinct: number, rows: number): number {
  return Math.max(1, Math.round(distinct < 0 ? -distinct * rows : distinct));
}

interface Layout {
  order: Permutation;
  /** Follows "lies". */
  label: string;
  random?: boolean;
  /** Each run of so many rows is one value. */
  groupRows?: number;
}

/** Any layout but the column's own leaves its NULLs to be dealt at random. */
function wholeOrder({ order }: Layout, column: Column, sample: Sample): Permutation {
  const share = nonNullRows(column) / column.rows;
  if (order === column.order || share === 1) return order;
  return compose(order, randomSplit(column.rows, [share, 1 - share], seedOf(sample.column)));
}

function quantileUnder({ groupRows }: Layout, column: Column): Column["quantile"] {
  const [{ quantile }, values] = [column, nonNullRows(column)];
  return groupRows ? (rank) => quantile(rank < values ? rank - (rank % groupRows) : rank) : quantile;
}

interface Trial extends Layout {
  tally: Tally;
  misfit: number;
}

/** A misfit that the sample's own noise explains. */
const CLOSE_ENOUGH = 0.15;
const REFINEMENTS = 4;

/** Samples each kind of layout as the server's table was sampled, and keeps the one whose counts come nearest. */
function fitLayout(sample: Sample, column: Column, context: Context): Layout {
  const { rows } = column;
  const seed = seedOf(`${sample.table}.${sample.column}`);
  const attempt = trialOf(sample, column, context);
  const nearest = (trials: Trial[]): Trial => trials.reduce((best, next) => (next.misfit < best.misfit ? next : best));
  const withNoise = (base: Layout, widthRows: number): Trial =>
    attempt({
      groupRows: base.groupRows,
      order: compose(
        jitter(rows, (share) => share * widthRows, seed),
        base.order,
      ),
      label: `${base.label}, with rows displaced by up to ${roughly(widthRows)} places`,
    });
  /** Scales the noise until a count that grows with it is the sample's. */
  const refined = (base: Trial, widthRows: number, countIn: (tally: Tally) => number): Trial[] => {
    const trials = [base];
    const wanted = countIn(sample) - countIn(base.tally);
    for (let [power, before] = [1, 0]; wanted > 0 && trials.length <= REFINEMENTS;) {
      trials.push(withNoise(base, Math.min(rows, widthRows)));
      const factor = wanted / Math.max(wanted / 8, countIn(trials.at(-1)!.tally) - countIn(base.tally));
      if (Math.abs(factor - 1) < 0.02) break;
      // A step that has overshot is followed by a shorter one.
      if (before * Math.log(factor) < 0) power *= before / (before - Math.log(factor));
      before = Math.log(factor);
      widthRows *= factor ** power;
    }
    return trials;
  };

  const given = attempt({ order: column.order, label: "as its correlation suggests", random: column.random });
  if (given.misfit < CLOSE_ENOUGH) return given;
  const trials = plainLayouts(sample, rows, context.statistics, seed).map((layout) => attempt(layout));
  const rowsPerBlock = rows / context.heap.blocks;
  const narrow = [...new Set([trials[0]!, nearest(trials)])].flatMap((base) =>
    refined(base, rowsPerBlock / 2, (counts) => returnsOf(counts) / counts.entries),
  );
  const best = nearest([given, ...narrow]);
  const wide =
    best.misfit < CLOSE_ENOUGH ? [] : refined(trials[0]!, 4 * sample.jump * rowsPerBlock, ({ jump }) => jump);
  return nearest([best, ...wide]);
}

/** Each takes its one parameter straight from the counts. The first is plain order. */
function plainLayouts(sample: Sample, rows: number, statistics: ColumnStatistics, seed: number): Layout[] {
  const { runs, entries, stretches } = sample;
  const falls = statistics.correlation < 0;
  const ordered = { order: falls ? reversed(rows) : IDENTITY, label: `in ${falls ? "descending" : "ascending"} order` };
  const breakShare = (stretches - runs) / entries;
  const runRows = Math.ceil(Math.min(rows / 16, 1 / breakShare));
  const passes = Math.max(2, Math.round(stretches / runs));
  // Each row that was moved away costs a switch there and one back.
  const movedShare = Math.min(0.5, returnsOf(sample) / entries / 2);
  const inCycles = (length: number): Layout => ({
    order: compose(cyclic(rows, { length, phase: 0 }), ordered.order),
    label: `in cycles of ${roughly(length)} rows`,
  });
  const apart = (
    share: number,
    where: string,
    move: (dealt: ReturnType<typeof randomSplit>) => Permutation,
  ): Layout[] =>
    share > 0 && share <= 0.5
      ? [
          {
            order: compose(move(randomSplit(rows, [1 - share, share], seed)), ordered.order),
            label: `${ordered.label}, but for ${roughly(100 * share)}% of the rows, which lie ${where}`,
          },
        ]
      : [];
  return [
    ordered,
    { order: scattered(rows, seed), label: "scattered", random: true },
    {
      order: scatteredRuns(rows, { length: runRows, phase: 0 }, seed),
      label: `in runs of ${roughly(runRows)} rows`,
      // A run that straddled two values would be visited twice.
      groupRows: Math.abs(Math.log(sample.values / stretches)) < CLOSE_ENOUGH ? runRows : undefined,
    },
    inCycles(Math.min(rows, countOf(statistics.distinct, rows))),
    inCycles(Math.ceil(rows / passes)),
    ...apart(movedShare, "at the end", invert),
    ...apart(breakShare, "anywhere", (dealt) => {
      const kept = dealt.starts[1]!;
      const partlyScattered = concatenated([0, kept], [IDENTITY, scattered(rows - kept, seed)]);
      return compose(dealt, compose(partlyScattered, invert(dealt)));
    }),
  ];
}

function trialOf(sample: Sample, column: Column, context: Context): (layout: Layout) => Trial {
  const { rows } = column;
  const { heap, statistics } = context;
  const values = nonNullRows(column);
  const starts = spread(values, sample.runs).map((rank) => groupAround(column, rank).from);
  const length = Math.ceil(sample.entries / sample.runs);
  return (layout) => {
    const order = wholeOrder(layout, column, sample);
    const key = keyOn(columnFromRanks(column, rows, quantileUnder(layout, column), order), {
      descending: false,
      nullsFirst: false,
    });
    const entries = entriesOf(RowSet.all(rows), [key], 0, rows);
    const counts = tally(
      starts.map((from) => {
        const run: number[] = [];
        entries.collect(from, Math.min(values, from + length), run);
        return run.map((row) => (row * heap.blocks) / rows);
      }),
    );
    const drift = Math.abs(correlationOf(order, values, rows) - statistics.correlation);
    // Ties raise pg_stats' correlation, and `order` leaves them unsorted, so it only tells order from none.
    return { ...layout, tally: counts, misfit: misfitOf(counts, sample) + Math.max(0, drift - 0.5) };
  };
}

/** Reads and returns are what a scan pays for, so they weigh most. */
function misfitOf(ours: Tally, real: Tally): number {
  const apart = (countIn: (counts: Tally) => number, slack: number): number =>
    Math.abs(Math.log((countIn(ours) / ours.entries + slack) / (countIn(real) / real.entries + slack)));
  const blocks = real.blocks / real.entries;
  return (
    2 * apart((counts) => counts.blocks, 0) +
    apart(returnsOf, blocks / 50) +
    apart((counts) => counts.stretches, blocks / 10) / 2 +
    apart((counts) => counts.strides, blocks / 2) / 2 +
    Math.abs(Math.log(ours.jump / real.jump)) / 4
  );
}

/** Spearman's, between rank and row. */
function correlationOf(order: Permutation, values: number, rows: number): number {
  const ranks = spread(values, 256);
  const squares = ranks.reduce((sum, rank) => sum + (rank / values - order.rowAt(rank) / rows) ** 2, 0);
  return 1 - (6 * squares) / ranks.length;
}

function roughly(value: number): string {
  return value.toLocaleString("en-US", { maximumSignificantDigits: 2 });
}
