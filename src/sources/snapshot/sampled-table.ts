/** Fills a table's data from a snapshot's sample of it: the zones of its heap, its columns, and its B-trees' dead leaves. */
import type { IndexInfo } from "../../access/am";
import { CachedField, lazy, memoize } from "../../common/lazy";
import { seedOf } from "../../common/random";
import { Unsupported } from "../../common/unsupported";
import { countKeptBytes } from "../../common/work";
import type { HeapSegment } from "../../data/heap/heap";
import { columnFromRanks, nonNullRows, ranksOf, type Column, type Evidence } from "../../data/layout/column";
import { startsOf } from "../../data/layout/permutation";
import { readPlacement } from "../../data/placement/encoding";
import { isRandom, placeRows } from "../../data/placement/place";
import { bucketAt, type Buckets } from "../../data/placement/placement";
import { placedFrom, repeatedZones, sortedBy, type Placed } from "../../data/placement/repeat";
import { matchSwitches } from "../../data/placement/switches";
import type { DataType, Value } from "../../expression/expression";
import { bucketValues, type BucketValues } from "./bucket-values";
import type { StoredColumn, StoredHeap, StoredIndex } from "./sample-format";

export interface TableSample {
  heap: StoredHeap;
  columns: ReadonlyMap<string, StoredColumn>;
}

/** What the rest of the snapshot knows of a column. */
export interface ColumnContext {
  name: string;
  type: DataType;
  source: string;
  /** The column as pg_stats alone describes it. */
  inferred: () => Column;
  /** The key that it references. */
  referenced: Column | undefined;
}

export function sampledRowsOf({ zones, scale }: StoredHeap): number {
  return scale * zones.reduce((sum, { rows }) => sum + rows, 0);
}

/** Throws Unsupported unless the column fits the table and those described before it. */
export function withSampledColumn(sample: TableSample | undefined, stored: StoredColumn): TableSample {
  const { column, after, buckets, placement, bucketsByRow } = stored;
  const rows = buckets.reduce((sum, bucket) => sum + bucket.rows, 0);
  const fits =
    sample !== undefined &&
    rows * sample.heap.scale === sampledRowsOf(sample.heap) &&
    !sample.columns.has(column) &&
    after.every((name) => sample.columns.has(name)) &&
    (placement !== undefined || (bucketsByRow?.length === rows && bucketsByRow.every((bucket) => bucket in buckets)));
  if (!fits) throw new Unsupported(`the sample of column "${column}" does not fit that of its table`);
  // So that a damaged one is refused where it stands.
  if (placement) readPlacement(placement, 1 + after.length);
  return { ...sample, columns: new Map(sample.columns).set(column, stored) };
}

export function segmentsOf({ zones, scale, blocks: tableBlocks }: StoredHeap): HeapSegment[] {
  const rest = tableBlocks - scale * zones.reduce((sum, { blocks }) => sum + blocks, 0);
  const scaled = zones.map(({ blocks, rows, allVisibleBlocks }) => ({
    rows: rows * scale,
    density: { itemsPerPage: rows / blocks },
    ...(rows === 0 && { emptyBlocks: blocks * scale }),
    allVisibleShare: allVisibleBlocks / blocks,
  }));
  return rest > 0
    ? [...scaled, { ...scaled.at(-1)!, rows: 0, density: { itemsPerPage: 0 }, emptyBlocks: rest }]
    : scaled;
}

/** Each state of a table, such as with an index that advice tries, shares the one placement of a column. */
const placedRows = new CachedField<StoredColumn, Placed>();

/** Returns a function that builds a column, or gives undefined for one that the sample does not describe. */
export function sampledColumns({ heap, columns }: TableSample): (context: ColumnContext) => Column | undefined {
  const { zones, scale, sampledBlocks, blocks } = heap;
  const zoneStarts = startsOf(zones.map(({ rows }) => rows));
  const pages = lazy(() => pagesOf(heap, zoneStarts));
  const placementOf = memoize((stored: StoredColumn) => readPlacement(stored.placement!, 1 + stored.after.length));
  const placed = (name: string): Placed => {
    const stored = columns.get(name)!;
    if (!placedRows.get(stored)) placedRows.set(stored, place(stored));
    return placedRows.get(stored)!;
  };
  const place = (stored: StoredColumn): Placed => {
    const { bucketsByRow, after, table, column: name, switches, isOncePerPage } = stored;
    if (bucketsByRow) return sortedBy(bucketsByRow, stored.buckets.length);
    const features = after.map((other) => ({ placed: () => placed(other), buckets: bucketsOf(columns.get(other)!) }));
    const others = { pages: pages(), features, isOncePerPage };
    const rows = placeRows(placementOf(stored), bucketsOf(stored), others, seedOf(`${table}.${name}`));
    return placedFrom(
      switches === undefined ? rows : matchSwitches(rows, bucketsOf(stored), { ...others, scale }, switches),
    );
  };

  return ({ name, type, source, inferred, referenced }) => {
    const stored = columns.get(name);
    if (!stored) return undefined;
    const hasValues = stored.buckets.some(({ kind }) => kind === "common" || kind === "bound");
    const values = hasValues ? bucketValues(type, stored, scale, referenced) : undefined;
    if (hasValues && !values) return undefined;
    const rows = sampledRowsOf(heap);
    const order = lazyOrder(() => repeatedZones(placed(name), zoneStarts, scale));
    if (!values) return columnFromRanks(inferred(), rows, withSampledNulls(inferred(), stored, scale), order);
    const share = sampledBlocks / blocks;
    const text = `${stored.table} is described from ${sampledBlocks.toLocaleString("en-US")} of its ${blocks.toLocaleString("en-US")} blocks.`;
    const traits = {
      type,
      random: !stored.bucketsByRow && stored.after.length === 0 && isScattered(placementOf(stored)),
      fidelity:
        stored.buckets.every(({ kind }) => kind === "common" || kind === "null") && share === 1 ? "derived" : "sampled",
      assumptions: share < 1 ? [{ text, source }] : [],
      hidden: values.hidden,
      evidence: evidenceOf(heap, stored, values),
    } as const;
    return columnFromRanks(traits, rows, values.quantile, order);
  };
}

/** The planner and joins often want only a column's values, which are far quicker to come by than its order. */
function lazyOrder(build: () => Column["order"]): Column["order"] {
  let order: Column["order"] | undefined;
  return { rowAt: (rank) => (order ??= build()).rowAt(rank), rankOf: (row) => (order ??= build()).rankOf(row) };
}

function isScattered({ levels, follows }: ReturnType<typeof readPlacement>): boolean {
  return !follows && levels.length > 0 && levels.every(isRandom);
}

function bucketsOf({ buckets }: StoredColumn): Buckets {
  return {
    starts: startsOf(buckets.map(({ rows }) => rows)),
    distinct: buckets.map(({ distinct }) => distinct),
    hasNulls: buckets.at(-1)!.kind === "null",
  };
}

/** The page of each row before the zones are repeated, by the same rule as Paging's. */
function pagesOf({ zones }: StoredHeap, zoneStarts: readonly number[]): Uint32Array {
  countKeptBytes(4 * zoneStarts.at(-1)!);
  const pages = new Uint32Array(zoneStarts.at(-1)!);
  let firstPage = 0;
  for (const [zone, { blocks, rows }] of zones.entries()) {
    for (let row = 0; row < rows; row++) pages[zoneStarts[zone]! + row] = firstPage + ((row + 0.5) * blocks) / rows;
    firstPage += blocks;
  }
  return pages;
}

/** For a column of which the sample tells only where the NULLs are. */
function withSampledNulls(inferred: Column, { buckets }: StoredColumn, scale: number): Column["quantile"] {
  const values = buckets[0]!.kind === "null" ? 0 : buckets[0]!.rows * scale;
  const inferredValues = nonNullRows(inferred);
  return (rank) => (rank < values ? inferred.quantile(Math.floor((rank * inferredValues) / values)) : null);
}

function evidenceOf(
  { scale, sampledBlocks, blocks }: StoredHeap,
  stored: StoredColumn,
  { quantile, areKeys }: BucketValues,
): Evidence {
  const { buckets, spread } = stored;
  const starts = startsOf(buckets.map(({ rows }) => rows * scale));
  const column = { rows: starts.at(-1)!, quantile };
  const rangeAt = (rank: number): StoredColumn["buckets"][number] | undefined => {
    const bucket = buckets[bucketAt({ starts }, rank)]!;
    return bucket.kind === "open" || (bucket.kind === "bound" && bucket.distinct > 1) ? bucket : undefined;
  };
  return {
    kind: "sample",
    blocks: sampledBlocks,
    share: sampledBlocks / blocks,
    areKeys,
    rowsPerValue(rank) {
      const { rows, distinct } = buckets[bucketAt({ starts }, rank)]!;
      const mean = (rows * scale) / distinct;
      return distinct === 1 ? [mean, mean] : [mean * spread[0], mean * spread[1]];
    },
    nearest(value): Value {
      const { from, to } = ranksOf(column, value);
      if (from < to || from === column.rows || (from === 0 && typeof value !== "string")) return value;
      // The gap before a common value belongs to an open range, and the gap after it to the next range.
      if (rangeAt(from)) return quantile(from);
      return from > 0 && rangeAt(from - 1)?.kind === "open" ? quantile(from - 1) : value;
    },
  };
}

/** `keys` are the index's key columns, and `scale` the table's. A VACUUM deletes the leaves that are all dead. */
export function leavesOf(
  { stretches, gaps }: StoredIndex,
  keys: () => (Column | undefined)[],
  scale: number,
  isVacuumed: boolean,
): Pick<IndexInfo, "stretches" | "gaps"> {
  const valuesOf = (ranks: readonly number[]): Value[] =>
    ranks.map((rank, key) => keys()[key]?.quantile(Math.min(keys()[key]!.rows - 1, rank * scale)) ?? null);
  return {
    stretches: stretches.length > 0 ? stretches : undefined,
    gaps: () =>
      isVacuumed ? [] : gaps.map((gap) => ({ ...gap, before: gap.before === "end" ? "end" : valuesOf(gap.before) })),
  };
}
