/** Turns one column's sampled values into buckets, and into the ranks from which its placement is fitted. */
import { firstWhere } from "../../../common/search";
import type { SampledColumn, SampledRows } from "../../../data/placement/sampled-rows";
import { startsOf } from "../../../data/layout/permutation";
import { TEXT_MARK } from "../../../data/hidden/values";
import type { DataType, Value } from "../../../expression/expression";
import { isOnNumberLine } from "../../../sources/snapshot/bucket-values";
import { distinctCount } from "../../../sources/dump/distribution";
import { columnStatistics } from "../../../sources/dump/statistics";
import type { StoredBucket } from "../../../sources/snapshot/sample-format";
import { splitArray } from "../../../types/array-literal";
import { isMoment, typeCategory } from "../../../types/types";
import { compareValues, formatValue, readValue } from "../../../types/values";
import type { ColumnRow } from "../statistics";
import { chooseBuckets, spreadOfValues, type Bucket, type Counted, type Limits, type Prior } from "./buckets";
import type { SampledTexts, WantedColumn } from "./rows";
import { MAX_ZONES } from "./zones";

/** A column that is to be described. */
export interface PlannedColumn extends WantedColumn {
  type: DataType;
  /** Its row of pg_stats. The figures are null if it has none. */
  row: ColumnRow;
  /** It is in an index or a foreign key, so queries find rows by it. */
  isKey: boolean;
  /** Every value is listed: it is the key of a lookup table, or a name in one whose values are shown. */
  listsAll: boolean;
  isShown: boolean;
  /** Values that stay as they are although the column is hidden. */
  shownValues: ReadonlySet<string>;
}

export interface BucketedColumn extends SampledColumn {
  stored: StoredBucket[];
  /** As text: the values of the "common" buckets, and of the "bound" ones. */
  common: string[];
  bounds: string[];
  spread: [number, number];
  /** About what the buckets and their values take in the snapshot. */
  characters: number;
  /** The first rank of a value, which need not have been sampled. */
  rankOf: (text: string | null) => number;
}

/** The rows of the table as it will be placed, and how many real ones each stands for. */
export interface Placing {
  rows: number;
  scale: number;
}

/** Fewer rows change no prediction, and a fingerprint of so rare a value could single someone out. */
const LEAST_COMMON_ROWS = 5;
/** So that a range does not tell one row's number. */
const LEAST_RANGE_ROWS = 20;
/** The ranges of a column that is a key, and of one that is not. The latter is pg_stats' default. */
const KEY_RANGES = 512;
const OTHER_RANGES = 100;
/** Common values of a column that is not a key, or is a time: ranges serve those nearly as well. */
const OTHER_COMMON_VALUES = 300;
/** What a bucket takes in the snapshot beside its value: its counts and its split. */
const BUCKET_CHARACTERS = 12;
const RANK_AND_FINGERPRINT_CHARACTERS = 13;
const QUOTE_CHARACTERS = 4;
/** If a stretch of blocks shows this many values, their runs are short enough to be counted from it. */
const VALUES_PER_ZONE = 8;

export function bucketColumn(
  planned: PlannedColumn,
  sampled: SampledTexts,
  sample: SampledRows,
  placing: Placing,
  allowance: number,
): BucketedColumn {
  const { type, row, fetch } = planned;
  const { read, print } = codecOf(planned);
  const { values, codes } = inOrder(sampled, read);
  const [rows, zones, lastZones] = [Float64Array, Uint32Array, Int32Array].map(
    (List) => new List(values.length + 1),
  ) as [Float64Array, Uint32Array, Int32Array];
  for (let at = 0; at < codes.length; at++) {
    const code = codes[at]!;
    const page = sample.pages[at]!;
    rows[code]! += sample.weights[page]! * placing.scale;
    if (lastZones[code] !== sample.zones[page]! + 1) zones[code]! += 1;
    lastZones[code] = sample.zones[page]! + 1;
  }
  const counted = { type, values, rows: rows.subarray(0, -1), zones: zones.subarray(0, -1) };
  const tableRows = placing.rows * placing.scale;
  const isThin = !sample.isWhole && row.null_frac !== null;
  const nullRows = isThin ? Math.max(Number(row.null_frac) * tableRows, rows.at(-1)! / 2) : rows.at(-1)!;
  const prior = isThin ? priorOf(planned, counted, read, tableRows, tableRows - nullRows, codes.length) : undefined;
  const ofValues: Bucket[] =
    fetch === "nulls"
      ? [{ kind: "open", value: null, rows: tableRows - nullRows, distinct: 1, end: values.length }]
      : chooseBuckets(counted, limitsOf(planned, counted, allowance), prior);
  const nulls: Bucket = { kind: "null", value: null, rows: nullRows, distinct: 1, end: values.length + 1 };
  const buckets = nullRows > 0 ? [...ofValues, nulls] : ofValues;

  const sizes = apportioned(
    buckets.map((bucket) => bucket.rows),
    placing.rows,
  );
  const starts = startsOf(sizes);
  const firstRanks = new Uint32Array(values.length + 1).fill(placing.rows - 1);
  for (const [at, { end }] of buckets.entries()) {
    const from = buckets[at - 1]?.end ?? 0;
    const before = startsOf([...rows.subarray(from, end)]);
    for (let code = from; code < end; code++)
      firstRanks[code] = Math.min(
        placing.rows - 1,
        starts[at]! + (sizes[at]! * before[code - from]!) / before.at(-1)! + 1e-6,
      );
  }
  const stored = buckets.map(({ kind, distinct }, at) => ({
    kind,
    rows: sizes[at]!,
    distinct: Math.max(1, Math.min(distinct, sizes[at]! * placing.scale)),
  }));
  const textsOf = (kind: Bucket["kind"]): string[] =>
    buckets.flatMap((each) => (each.kind === kind ? print(each.value) : []));
  const [common, bounds] = [textsOf("common"), textsOf("bound")];
  return {
    characters: [...common, ...bounds].reduce((sum, text) => sum + charactersOf(planned, text), 3 * stored.length),
    buckets: { starts, distinct: stored.map(({ distinct }) => distinct), hasNulls: nullRows > 0 },
    codes,
    ranks: codes.map((code) => firstRanks[code]!),
    stored,
    common,
    bounds,
    spread: spreadOfValues(counted, ofValues),
    rankOf: (text) => firstRanks[firstWhere(0, values.length, (at) => compareValues(values[at]!, read(text)) >= 0)]!,
  };
}

/** Hidden text sorts as its stand-ins will: after a mark, which a value that stays shown lacks. */
function codecOf({ type, fetch, isShown, shownValues }: PlannedColumn): {
  read: (text: string | null) => Value;
  print: (value: Value) => string;
} {
  if (fetch === "nulls") return { read: (text) => text, print: String };
  if (isShown || typeCategory(type) !== "text")
    return {
      read: (text) => (text === null ? null : (readValue(type, text) ?? null)),
      print: (value) => formatValue(type, value),
    };
  const plain = { name: type.name === "bpchar" ? "bpchar" : "text" };
  const marked = (text: string): string => (shownValues.has(text) ? text : TEXT_MARK + text);
  return {
    read: (text) => (text === null ? null : marked(readValue(plain, text) as string)),
    print: (value) => (shownValues.has(value as string) ? String(value) : String(value).slice(TEXT_MARK.length)),
  };
}

/** Numbers the values in their order, with NULL after them all. */
function inOrder(
  { texts, codes }: SampledTexts,
  read: (text: string | null) => Value,
): { values: Value[]; codes: Uint32Array } {
  const found = texts.map(read);
  const values: Value[] = [];
  const places = new Uint32Array(texts.length);
  for (const at of [...found.keys()].sort((a, b) => compareValues(found[a]!, found[b]!))) {
    const value = found[at] as Value;
    if (value !== null && (values.length === 0 || compareValues(values.at(-1)!, value) !== 0)) values.push(value);
    places[at] = values.length - Number(value !== null);
  }
  return { values, codes: codes.map((code) => places[code]!) };
}

function isRanked({ type, isShown }: PlannedColumn): boolean {
  return !isShown && !isOnNumberLine(type);
}

/** A rounded value may bring a step and a fingerprint, and its stand-in more digits. */
function charactersOf(planned: PlannedColumn, text: string): number {
  if (isRanked(planned)) return RANK_AND_FINGERPRINT_CHARACTERS;
  const isExact = planned.isShown || /^-?\d{1,6}$/.test(text);
  return text.length + (isExact ? 1 : RANK_AND_FINGERPRINT_CHARACTERS) + (text.includes(" ") ? QUOTE_CHARACTERS : 0);
}

/** Two thirds of the allowance is for the buckets, and the rest for the rules that place them. */
function limitsOf(planned: PlannedColumn, { values }: Counted, allowance: number): Limits {
  const { type, isKey, isShown, listsAll } = planned;
  const rounds = !isShown && isOnNumberLine(type);
  if (listsAll)
    return {
      commonValues: Infinity,
      leastCommonRows: isRanked(planned) ? 2 : 1,
      ranges: Infinity,
      leastRangeRows: 1,
      rounds,
    };
  const characters = charactersOf(planned, formatValue(type, values[values.length >> 1] ?? null));
  const room = Math.floor((2 * allowance) / 3 / (characters + BUCKET_CHARACTERS));
  const ranges = Math.max(1, Math.min(isKey && isOnNumberLine(type) ? KEY_RANGES : OTHER_RANGES, room >> 1));
  const commonValues = isKey && !isMoment(type) ? room : Math.min(room, OTHER_COMMON_VALUES);
  // A rank tells nothing of a value, so where there is room the rare ones are listed too, and joins find just those.
  const listsRare = !isOnNumberLine(type) && values.length <= commonValues;
  return {
    commonValues,
    leastCommonRows: isOnNumberLine(type) || isRanked(planned) ? LEAST_COMMON_ROWS : 1,
    ranges: listsRare ? Infinity : ranges,
    leastRangeRows: listsRare ? 1 : LEAST_RANGE_ROWS,
    rounds,
  };
}

function priorOf(
  { type, row }: PlannedColumn,
  { values, zones }: Counted,
  read: (text: string | null) => Value,
  tableRows: number,
  valueRows: number,
  sampledRows: number,
): Prior {
  const listOf = (literal: string | null): (string | null)[] => splitArray(literal ?? "{}");
  const frequencies = listOf(row.most_common_freqs).map(Number);
  const believed = distinctCount(columnStatistics(type, new Map([["n_distinct", row.n_distinct!]])), tableRows);
  // ANALYZE finds too few values where equal ones lie together. Haas and Stokes' estimate over stretches does not.
  const sightings = zones.reduce((sum, count) => sum + count, 0);
  const once = zones.reduce((sum, count) => sum + Number(count === 1), 0);
  const estimate = values.length / (1 - ((1 - sampledRows / tableRows) * once) / sightings);
  const isTelling = values.length >= VALUES_PER_ZONE * MAX_ZONES && estimate > believed;
  return {
    tableRows,
    valueRows,
    distinct: Math.max(values.length, isTelling ? estimate : believed),
    mostCommon: listOf(row.most_common_vals)
      .map((text, at) => ({ value: read(text), frequency: frequencies[at]! }))
      .filter(({ value }) => value !== null),
    histogram: listOf(row.histogram_bounds)
      .map(read)
      .filter((value) => value !== null)
      .sort(compareValues),
  };
}

/** Whole numbers in these proportions that add up to `total`. None that has any weight is 0, if that can be helped. */
function apportioned(weights: readonly number[], total: number): number[] {
  const before = startsOf(weights);
  let left = weights.filter((weight) => weight > 0).length;
  let end = 0;
  return weights.map((weight, at) => {
    if (weight <= 0) return 0;
    const start = end;
    end = Math.max(
      start,
      Math.min(total - --left, Math.max(start + 1, Math.round((before[at + 1]! * total) / before.at(-1)!))),
    );
    return end - start;
  });
}
