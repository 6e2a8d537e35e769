/** Samples one table and describes what lies in it: its zones, each column's buckets and placement, and its B-trees. */
import { startsOf } from "../../../data/layout/permutation";
import { placementNumbers } from "../../../data/placement/encoding";
import { chooseFeatures } from "../../../data/placement/features";
import { fitPlacement } from "../../../data/placement/fit";
import type { SampledRows } from "../../../data/placement/sampled-rows";
import { bucketAt } from "../../../data/placement/placement";
import { isOncePerPage, switchShare } from "../../../data/placement/switches";
import {
  packedLength,
  type StoredColumn,
  type StoredHeap,
  type StoredIndex,
  type Zone,
} from "../../../sources/snapshot/sample-format";
import type { Session } from "../../session";
import type { ColumnRow } from "../statistics";
import { bucketColumn, type BucketedColumn, type PlannedColumn } from "./column";
import { deadShareOf, inferredGaps } from "./dead-leaves";
import { blocksNotAllVisible, walkIndex, type IndexRow, type Step } from "./indexes";
import { summarizeWalk } from "./leaves";
import { isRising, type IndexedTable } from "./plan";
import { readBlocks, type BlockRows, type Source } from "./rows";
import { planBlocks, zonesOf, type BlockPlan } from "./zones";

export interface TableJob {
  table: IndexedTable;
  source: Source;
  columns: readonly PlannedColumn[];
  isLookup: boolean;
  maxBlocks: number;
  /** The B-trees that may be walked, and their blocks. */
  walkable: readonly { index: IndexRow; blocks: number }[];
}

export interface Room {
  /** How many characters a column may take, and how many it took. */
  allowanceFor(column: PlannedColumn): number;
  spend(column: PlannedColumn, characters: number): void;
}

export interface DescribedColumn extends Omit<StoredColumn, "kind" | "schema" | "table" | "values"> {
  /** Its listed values, not yet hidden, in the form of a row of pg_stats. */
  listed: Pick<BucketedColumn, "common" | "bounds"> & { row: ColumnRow };
}

export interface TableSample {
  heap: Omit<StoredHeap, "kind" | "schema" | "table">;
  columns: DescribedColumn[];
  indexes: Omit<StoredIndex, "kind" | "schema" | "table">[];
}

export interface Reading {
  plan: BlockPlan;
  rows: BlockRows;
  isAllVisible: Uint8Array;
  walks: Map<IndexRow, Step[]>;
}

/** Where a table has never been counted, a page is taken to hold this many rows. */
const GUESSED_ROWS_PER_PAGE = 100;
/** A B-tree this small is as its rules would build it, near enough. */
const LEAST_WALKED_BLOCKS = 8;

/** All that is asked of the server. `onStep` is given the share that is done. */
export async function readTable(session: Session, job: TableJob, onStep: (share: number) => void): Promise<Reading> {
  const { table, source, columns } = job;
  // Planning any query on the table reads each index's metapage.
  const maxBlocks = Math.max(1, job.maxBlocks - table.indexes.length);
  const estimate = { pages: table.pages, rows: table.rows < 0 ? table.pages * GUESSED_ROWS_PER_PAGE : table.rows };
  const plan = planBlocks(estimate, columns.length, maxBlocks);
  const rows = await readBlocks(session, source, plan.extents, columns, onStep);
  // A walk may visit any heap block, so it is within the limit only if all of them have been read already.
  const walks = new Map<IndexRow, Step[]>();
  let left = plan.isWhole ? maxBlocks - table.pages : 0;
  for (const { index, blocks } of job.walkable.toSorted((a, b) => a.blocks - b.blocks)) {
    const steps = blocks >= LEAST_WALKED_BLOCKS && (left -= blocks) >= 0 && (await walkIndex(session, source, index));
    if (steps) walks.set(index, steps);
  }
  return { plan, rows, walks, isAllVisible: await visibilityOf(session, job, plan, rows, walks) };
}

/** As an index-only scan finds it. Without one, the pages that pg_class counts as all-visible are taken to be the oldest. */
async function visibilityOf(
  session: Session,
  { table, source }: TableJob,
  { extents }: BlockPlan,
  { ages }: BlockRows,
  walks: Reading["walks"],
): Promise<Uint8Array> {
  const correlationOf = ({ keys }: IndexRow): number =>
    Math.abs(Number(table.columns.find(({ attname }) => attname === keys[0])?.correlation ?? 0));
  const [index] = [...walks.keys()]
    .filter(({ predicate }) => predicate === null)
    .sort((a, b) => correlationOf(b) - correlationOf(a));
  const isAllVisible = new Uint8Array(ages.length);
  if (index) {
    const { heapFetches, live } = walks.get(index)!.at(-1)!;
    if (heapFetches < live) isAllVisible.fill(1);
    if (heapFetches > 0 && heapFetches < live)
      for (const block of await blocksNotAllVisible(session, source, index)) isAllVisible[block] = 0;
    return isAllVisible;
  }
  const weights = extents.flatMap(({ blocks, zoneBlocks }) => Array<number>(blocks).fill(zoneBlocks / blocks));
  // An empty page is either new or was emptied lately, since inserts soon fill those that VACUUM has freed.
  const ageOf = (page: number): number => (ages[page] === Infinity ? -1 : ages[page]!);
  let left = table.allVisiblePages;
  for (const page of [...ages.keys()].sort((a, b) => ageOf(b) - ageOf(a) || a - b)) {
    isAllVisible[page] = Number(left >= weights[page]! / 2);
    left -= weights[page]!;
  }
  return isAllVisible;
}

/** `pause` is called between columns, each of which may take a second. */
export async function describeTable(
  job: TableJob,
  reading: Reading,
  room: Room,
  pause: (share: number) => Promise<void>,
): Promise<TableSample> {
  const { plan, rows, isAllVisible, walks } = reading;
  const rowsByPage = new Uint16Array(isAllVisible.length);
  for (const page of rows.pages) rowsByPage[page]! += 1;
  const zones = zonesOf(plan, { rows: rowsByPage, isAllVisible });
  const placing = { rows: zones.reduce((sum, zone) => sum + zone.rows, 0), scale: plan.scale };
  const sample = sampledRows(plan, zones, rows.pages, rowsByPage);
  const isListed = job.isLookup && plan.isWhole && plan.scale === 1;

  const done = new Map<string, BucketedColumn & { name: string }>();
  const columns: DescribedColumn[] = [];
  for (const [at, planned] of placing.rows > 0 ? job.columns.entries() : []) {
    await pause(at / job.columns.length);
    const { name, row } = planned;
    const allowance = room.allowanceFor(planned);
    const column = bucketColumn(planned, rows.columns[at]!, sample, placing, allowance);
    const { stored: buckets, common, bounds, spread } = column;
    const shared = job.table.indexes.flatMap((index) => (index.columns.includes(name) ? index.columns : []));
    const preferred = new Set(shared.flatMap((each) => done.get(each) ?? []));
    const features = isListed ? [] : chooseFeatures(column, [...done.values()], preferred, sample);
    const layout = isListed
      ? { bucketsByRow: [...column.ranks].map((rank) => bucketAt(column.buckets, rank)) }
      : { placement: placementNumbers(fitPlacement(column, features, sample, allowance - column.characters)) };
    room.spend(planned, column.characters + packedLength(layout.placement ?? layout.bucketsByRow));
    columns.push({
      column: name,
      after: features.map((each) => each.name),
      buckets,
      spread,
      switches: job.table.indexes.some(({ keys }) => keys[0] === name) ? switchShare(column, rows.pages) : undefined,
      isOncePerPage: (planned.isKey && isOncePerPage(column, rows.pages)) || undefined,
      ...layout,
      listed: { row, common, bounds },
    });
    done.set(name, { ...column, name });
  }
  const indexes = [...walks].map(([{ name, keys }, steps]) => ({
    index: name,
    ...summarizeWalk(
      steps,
      zones.map((zone) => ({ ...zone, blocks: zone.blocks * plan.scale })),
      (key, text) =>
        job.columns.some((each) => each.name === keys[key] && each.fetch !== "nulls")
          ? done.get(keys[key]!)?.rankOf(text)
          : undefined,
    ),
  }));
  const deadShare = deadShareOf(zones);
  for (const { index, blocks } of job.walkable) {
    const leading = index.keys.slice(0, -1).map((name) => done.get(name)?.ranks);
    const last = job.columns.find(({ name }) => name === index.keys.at(-1));
    if (walks.has(index) || !last || !isRising(job.table, last) || !leading.every((ranks) => ranks !== undefined))
      continue;
    const gaps = inferredGaps(leading, deadShare * blocks);
    if (gaps.length > 0) indexes.push({ index: index.name, stretches: [], gaps });
  }
  return {
    heap: { blocks: job.table.pages, sampledBlocks: rowsByPage.length, scale: plan.scale, zones },
    columns,
    indexes,
  };
}

/** The rows of an extent are spread over the zone that it stands for. */
function sampledRows(
  { extents, scale, isWhole }: BlockPlan,
  zones: readonly Zone[],
  pages: Uint32Array,
  rowsByPage: Uint16Array,
): SampledRows {
  const firstPages = startsOf(extents.map(({ blocks }) => blocks));
  const firstRows = startsOf([...rowsByPage]);
  const zoneRows = zones.length === extents.length ? zones.map(({ rows }) => rows) : [pages.length];
  const firstPlaces = startsOf(zoneRows);
  const sample = {
    places: new Uint32Array(pages.length),
    pages,
    weights: new Float64Array(rowsByPage.length),
    zones: new Uint32Array(rowsByPage.length),
    isWhole,
  };
  for (const [at, { blocks, zoneBlocks }] of extents.entries()) {
    sample.weights.fill(zoneBlocks / blocks / scale, firstPages[at], firstPages[at + 1]);
    sample.zones.fill(isWhole ? 0 : at, firstPages[at], firstPages[at + 1]);
    const [from, to] = [firstRows[firstPages[at]!]!, firstRows[firstPages[at + 1]!]!];
    for (let row = from; row < to; row++)
      sample.places[row] = firstPlaces[at]! + ((row - from) * zoneRows[at]!) / (to - from);
  }
  return sample;
}
