/**
 * The `heap`, `column` and `index` comments of a snapshot, in which an import records what it found in a table's
 * blocks. This file has their types, writes them, and validates them as they are read. See docs/snapshot-format.md.
 */
import * as v from "valibot";
import { decode, encode } from "vlq";
import type { DeadEntries } from "../../access/scan";

/** A larger table is described at a fraction of its size, which bounds the time and memory of placing a column. */
export const MAX_PLACED_ROWS = 2 ** 20;
/** A table may have outgrown the count of rows that its scale was chosen by. */
const MAX_STORED_ROWS = 2 ** 24;

interface OfTable {
  schema: string;
  table: string;
}

/** A stretch of the heap whose pages are alike. */
export interface Zone {
  blocks: number;
  /** Live ones. */
  rows: number;
  allVisibleBlocks: number;
}

export interface StoredHeap extends OfTable {
  kind: "heap";
  blocks: number;
  sampledBlocks: number;
  /** Each zone is really this many times as long, and so is each bucket. */
  scale: number;
  zones: Zone[];
}

/**
 * A bucket is a stretch of a column's sorted values. It holds one common value, a range up to and including a bound, an
 * open range up to the next common value, or the NULLs.
 */
const BUCKET_KINDS = ["common", "bound", "open", "null"] as const;
export type BucketKind = (typeof BUCKET_KINDS)[number];

export interface StoredBucket {
  kind: BucketKind;
  rows: number;
  /** In the whole table, whatever its scale. */
  distinct: number;
}

export interface StoredColumn extends OfTable {
  kind: "column";
  column: string;
  /** The columns that its placement depends on. */
  after: string[];
  /** A value in a range has from so many to so many times the range's mean rows. */
  spread: [number, number];
  /** The common values and the bounds, as the arguments of pg_restore_attribute_stats would give them. */
  values: Record<string, string>;
  buckets: StoredBucket[];
  /** For an indexed column: the share of an index scan's steps within a range that go to another heap page. */
  switches?: number;
  /** No page holds a value twice. */
  isOncePerPage?: boolean;
  /** Which rows hold which bucket: rules in the form of placement/encoding.ts, or for a lookup table a plain list. */
  placement?: number[];
  bucketsByRow?: number[];
}

/** A run of B-tree leaves that hold no live entry. */
export interface StoredGap {
  /** The ranks, at the table's scale, of the values that the entry after it begins with. */
  before: number[] | "end";
  leaves: number;
  unkilled?: DeadEntries;
}

export interface StoredIndex extends OfTable {
  kind: "index";
  index: string;
  stretches: { entries: number; leaves: number }[];
  gaps: StoredGap[];
}

export type StoredSample = StoredHeap | StoredColumn | StoredIndex;

export function packedLength(numbers: number[]): number {
  return encode(numbers).length;
}

/** Long lists of integers are packed as in a source map, which takes a third of the room. */
export function sampleComment(sample: StoredSample): string {
  const { kind, ...fields } = sample;
  return `-- scanlens: ${kind} ${JSON.stringify({ ...fields, ...packedFields(sample) })}`;
}

function packedFields(sample: StoredSample): object {
  switch (sample.kind) {
    case "heap":
      return {
        zones: encode(sample.zones.flatMap(({ blocks, rows, allVisibleBlocks }) => [blocks, rows, allVisibleBlocks])),
      };
    case "column": {
      const { buckets, placement, bucketsByRow } = sample;
      return {
        buckets: encode(buckets.flatMap(bucketNumbers)),
        placement: placement && encode(placement),
        bucketsByRow: bucketsByRow && encode(bucketsByRow),
      };
    }
    case "index":
      return {
        stretches: encode(sample.stretches.flatMap(({ entries, leaves }) => [entries, leaves])),
      };
  }
}

/** VLQ holds 31 bits. A range of a huge table may have more values, so the count is written as a fraction of this. */
const MAX_PACKED = 2 ** 30;

/** A common value is just its rows. Any other bucket is minus its kind, its rows and its distinct values. */
function bucketNumbers({ kind, rows, distinct }: StoredBucket): number[] {
  if (kind === "common") return [rows];
  return [-BUCKET_KINDS.indexOf(kind), rows, distinct < MAX_PACKED ? distinct : -Math.round(distinct / 2 ** 16)];
}

function bucketsFrom(numbers: number[]): unknown[] {
  const buckets = [];
  for (let at = 0; at < numbers.length; at += numbers[at]! >= 0 ? 1 : 3) {
    const [first = 0, rows, distinct = 0] = numbers.slice(at, at + 3);
    if (first >= 0) buckets.push({ kind: "common", rows: first, distinct: 1 });
    else buckets.push({ kind: BUCKET_KINDS[-first], rows, distinct: distinct < 0 ? -distinct * 2 ** 16 : distinct });
  }
  return buckets;
}

const ofTable = { schema: v.string(), table: v.string() };
const count = v.pipe(v.number(), v.safeInteger(), v.minValue(0));
const positive = v.pipe(count, v.minValue(1));
const ratio = v.pipe(v.number(), v.minValue(0));
const Packed = v.pipe(v.string(), v.regex(/^[\w+/]*$/), v.excludes("_"), v.transform(decode));

/** A packed list of records that have these fields. */
function packedRecords<const Entries extends v.ObjectEntries>(
  entries: Entries,
): v.GenericSchema<string, v.InferOutput<v.ObjectSchema<Entries, undefined>>[]> {
  const names = Object.keys(entries);
  const recordsOf = (numbers: number[]): unknown[] =>
    Array.from({ length: Math.ceil(numbers.length / names.length) }, (_, record) =>
      Object.fromEntries(names.map((name, field) => [name, numbers[record * names.length + field]])),
    );
  return v.pipe(Packed, v.transform(recordsOf), v.array(v.object(entries)));
}

export const STORED_SAMPLES = [
  v.object({
    kind: v.literal("heap"),
    ...ofTable,
    blocks: count,
    sampledBlocks: positive,
    scale: positive,
    zones: v.pipe(
      packedRecords({ blocks: positive, rows: count, allVisibleBlocks: count }),
      v.check((zones) => zones.reduce((sum, { rows }) => sum + rows, 0) <= MAX_STORED_ROWS),
    ),
  }),
  v.object({
    kind: v.literal("column"),
    ...ofTable,
    column: v.string(),
    after: v.array(v.string()),
    spread: v.strictTuple([ratio, ratio]),
    values: v.record(v.string(), v.string()),
    buckets: v.pipe(
      Packed,
      v.transform(bucketsFrom),
      v.array(v.object({ kind: v.picklist(BUCKET_KINDS), rows: count, distinct: positive })),
    ),
    switches: v.optional(v.pipe(ratio, v.maxValue(1))),
    isOncePerPage: v.optional(v.boolean()),
    placement: v.optional(Packed),
    bucketsByRow: v.optional(Packed),
  }),
  v.object({
    kind: v.literal("index"),
    ...ofTable,
    index: v.string(),
    stretches: packedRecords({ entries: count, leaves: count }),
    gaps: v.array(
      v.object({
        before: v.union([v.array(count), v.literal("end")]),
        leaves: positive,
        unkilled: v.optional(v.object({ entries: count, fromBlock: count, toBlock: count })),
      }),
    ),
  }),
] as const;
