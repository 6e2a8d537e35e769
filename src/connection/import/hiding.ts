/** Replaces the values in statistics with ranks, fingerprints and rounded numbers. See docs/snapshot-format.md. */
import { fingerprint, FINGERPRINT_DIGITS } from "../../data/hidden/values";
import { joinArray, splitArray } from "../../types/array-literal";
import type { DataType, Value } from "../../expression/expression";
import { isNumber, TEXT, typeCategory } from "../../types/types";
import { compareValues, formatValue, readValue, toDouble } from "../../types/values";
import { patternShares } from "./pattern-shares";
import { commonSteps, multiple, roundedBounds } from "./rounding";
import type { ColumnRow, ValueArguments } from "./statistics";
import { SAMPLE_ROWS } from "../../sources/analyze";

export interface Secrecy {
  salt: string;
  /** The user has asked for this column's values. */
  isShown: (column: ColumnRow) => boolean;
  /** The constants in list partitions' bounds. The schema shows them anyway, and a row is routed by them. */
  listedBounds: ReadonlySet<string>;
}

/** An allow-list: a type that is not named here is ranked. An enum's labels are part of the schema. */
const SHOWN_TYPES = /^(bool|enum)$/;
const ROUNDED_TYPES = /^(int[248]|oid|numeric|float[48]|money|date|time(stamp)?(tz)?|interval)$/;
/** ANALYZE lists no wider value. */
const WIDTH_THRESHOLD = 1024;
/** Enough to tell a number from most others that round alike, and too few to find it among them. */
const LONE_NUMBER_DIGITS = 2;
/** Where in its step a number's stand-in lies. It is not round, so that no query is likely to name it. */
const OFFSET_IN_STEP = 0.618;
const OFFSETS_PER_STEP = 1000;

interface Listed {
  value: Value;
  /** Set if the value is left as it is. */
  shown?: string;
}

interface Parsed {
  row: ColumnRow;
  type: DataType;
  common: Listed[];
  bounds: Listed[];
}

export function valueArguments(columns: readonly ColumnRow[], secrecy: Secrecy): Map<ColumnRow, ValueArguments> {
  const result = new Map<ColumnRow, ValueArguments>();
  const [numbers, others] = [new Map<string, Parsed[]>(), new Map<string, Parsed[]>()];
  for (const row of columns) {
    const { most_common_vals, histogram_bounds } = row;
    if (secrecy.isShown(row) || SHOWN_TYPES.test(row.type) || (most_common_vals ?? histogram_bounds) === null) {
      result.set(row, {
        most_common_vals: most_common_vals ?? undefined,
        histogram_bounds: histogram_bounds ?? undefined,
      });
      continue;
    }
    const column = parsed(row, secrecy);
    // Columns that a join can compare must agree on their stand-ins.
    const category = typeCategory(column.type);
    const family = category === "other" ? row.type : category;
    const families = ROUNDED_TYPES.test(row.type) ? numbers : others;
    if (!families.get(family)?.push(column)) families.set(family, [column]);
  }
  for (const family of numbers.values()) for (const [row, all] of rounded(family, secrecy.salt)) result.set(row, all);
  for (const family of others.values()) for (const [row, all] of ranked(family, secrecy.salt)) result.set(row, all);
  for (const row of columns)
    if (row.most_common_elems) result.set(row, { ...result.get(row), ...commonElements(row, secrecy) });
  return result;
}

function parsed(row: ColumnRow, { listedBounds }: Secrecy): Parsed {
  const type = { name: row.type };
  const listOf = (literal: string | null): Listed[] =>
    splitArray(literal ?? "{}").map((text) => {
      const exact =
        readValue(typeCategory(type) === "text" && type.name !== "bpchar" ? TEXT : type, text ?? "") ?? null;
      // All text is ranked in one order, whatever its column's. Numbers are rounded as doubles.
      const value = exact !== null && isNumber(type) ? toDouble(exact) : exact;
      return text !== null && listedBounds.has(text) ? { value, shown: text } : { value };
    });
  return { row, type, common: listOf(row.most_common_vals), bounds: listOf(row.histogram_bounds) };
}

/** Undefined for a list with nothing in it. */
function arrayOf(items: readonly (string | number | undefined)[]): string | undefined {
  if (items.every((item) => item === undefined)) return undefined;
  return joinArray(items.map((item) => (item === undefined ? null : String(item))));
}

function* ranked(columns: readonly Parsed[], salt: string): Generator<[ColumnRow, ValueArguments]> {
  // A stand-in is as wide as a column's average, which says nothing of the one value.
  const widths = new Map<Value, number>();
  for (const { row, common, bounds } of columns)
    for (const { value } of [...common, ...bounds])
      widths.set(value, Math.min(widths.get(value) ?? WIDTH_THRESHOLD, Number(row.avg_width)));
  const ranks = new Map([...widths.keys()].sort(compareValues).map((value, rank) => [value, rank]));

  for (const { row, type, common, bounds } of columns) {
    const ofHidden = <T>(list: Listed[], get: (value: Value) => T): (T | undefined)[] =>
      list.map(({ value, shown }) => (shown === undefined ? get(value) : undefined));
    const ranksOf = (list: Listed[]): string | undefined =>
      list.length > 0
        ? joinArray(ofHidden(list, (value) => ranks.get(value)).map((rank) => rank?.toString() ?? null))
        : undefined;
    const widthsOf = (list: Listed[]): string | undefined =>
      list.every(({ value }) => widths.get(value) === Number(row.avg_width))
        ? undefined
        : arrayOf(ofHidden(list, (value) => widths.get(value)));
    const plain = {
      most_common_vals: arrayOf(common.map(({ shown }) => shown)),
      histogram_bounds: arrayOf(bounds.map(({ shown }) => shown)),
    };
    const fingerprints = arrayOf(ofHidden(common, (value) => fingerprint(salt, type, value)));
    const hidden = [...common, ...bounds].some(({ shown }) => shown === undefined) && {
      ranks: String(ranks.size),
      most_common_ranks: ranksOf(common),
      most_common_widths: widthsOf(common),
      most_common_fingerprints: fingerprints,
      salt: fingerprints && salt,
      histogram_ranks: ranksOf(bounds),
      histogram_widths: widthsOf(bounds),
      pattern_shares: arrayOf((typeCategory(type) === "text" && patternShares(textsOf([...common, ...bounds]))) || []),
    };
    yield [row, { ...plain, ...hidden }];
  }
}

interface StandIn {
  value: number;
  step: number;
  fingerprintDigits: number;
}

function* rounded(columns: readonly Parsed[], salt: string): Generator<[ColumnRow, ValueArguments]> {
  const standIns = roundedStandIns(columns);
  // A key keeps the number that its foreign keys have for it.
  const keys = new Set(columns.flatMap(({ row, common }) => (row.isForeignKey ? numbersOf(common) : [])));
  for (const { row, type, common, bounds } of columns) {
    const textOf = (value: Value): string | undefined => (value === null ? undefined : formatValue(type, value));
    const readable = bounds.filter(({ value }) => value !== null);
    const newBounds = roundedBounds(type, numbersOf(readable)).map((near, at) => {
      const { value, shown } = readable[at]!;
      if (row.areBoundsRounded) return value;
      return shown !== undefined || keys.has(Number(value)) ? (standIns.get(value)?.value ?? value) : near;
    });
    const own = common.map(({ value }) => standIns.get(value));
    const fingerprints = arrayOf(
      common.map(({ value }, at) => own[at] && fingerprint(salt, type, value).slice(0, own[at].fingerprintDigits)),
    );
    yield [
      row,
      {
        most_common_vals: arrayOf(common.map(({ value }, at) => textOf(own[at]?.value ?? value))),
        most_common_steps: arrayOf(own.map((standIn) => standIn?.step)),
        most_common_fingerprints: fingerprints,
        salt: fingerprints && salt,
        histogram_bounds: arrayOf(newBounds.sort(compareValues).map(textOf)),
      },
    ];
  }
}

function textsOf(list: readonly Listed[]): string[] {
  return list.map(({ value }) => value).filter((value) => typeof value === "string");
}

function numbersOf(list: readonly Listed[]): number[] {
  return list.map(({ value }) => value).filter((value) => typeof value === "number");
}

/** For each common value that is not round already. It takes the finest step that any of its columns needs. */
function roundedStandIns(columns: readonly Parsed[]): Map<Value, StandIn> {
  const found = new Map<number, { step: number; unit: number }>();
  for (const { row, type, common, bounds } of columns) {
    const values = numbersOf(common.filter(({ shown }) => shown === undefined)).filter(Number.isFinite);
    const steps = commonSteps({ type, common: values, bounds: numbersOf(bounds), isForeignKey: row.isForeignKey });
    const unit = unitOf(type, row.most_common_vals ?? "");
    for (const [at, value] of values.entries())
      if (steps[at]! < (found.get(value)?.step ?? Infinity)) found.set(value, { step: steps[at]!, unit });
  }

  const alike = new Map<string, number[]>();
  for (const [value, { step }] of found) {
    if (multiple(Math.round(value / step), step) === value) continue;
    const key = `${step} ${Math.floor(value / step)}`;
    if (!alike.get(key)?.push(value)) alike.set(key, [value]);
  }
  const standIns = new Map<Value, StandIn>();
  for (const values of alike.values())
    for (const [at, value] of values.sort((a, b) => a - b).entries()) {
      const { step, unit } = found.get(value)!;
      const grain = Math.max(unit, step / (OFFSETS_PER_STEP * 10 ** Math.ceil(Math.log10(values.length))));
      const steps = Math.floor(value / step) + (at + OFFSET_IN_STEP) / values.length;
      const fingerprintDigits = values.length === 1 ? LONE_NUMBER_DIGITS : FINGERPRINT_DIGITS;
      standIns.set(value, { value: multiple(Math.floor(steps * (step / grain)), grain), step, fingerprintDigits });
    }
  return standIns;
}

/** The least difference that a column keeps. The server prints a numeric with all the places of its scale. */
function unitOf(type: DataType, literal: string): number {
  if (type.name.startsWith("float")) return 0;
  if (typeCategory(type) !== "fractional") return 1;
  return Number(`1e-${(literal.match(/(?<=\.)\d+/g) ?? []).reduce((most, { length }) => Math.max(most, length), 0)}`);
}

/** An element that ANALYZE met in fewer rows than this is left out, since its fingerprint would tell of those few. */
export const LEAST_ELEMENT_ROWS = 8;

function commonElements(row: ColumnRow, { isShown, salt }: Secrecy): ValueArguments {
  const frequencies = splitArray(row.most_common_elem_freqs!).map(Number);
  const kept = splitArray(row.most_common_elems!)
    .map((element, at) => ({ element: String(element), frequency: frequencies[at]! }))
    .filter(({ frequency }) => isShown(row) || frequency * SAMPLE_ROWS >= LEAST_ELEMENT_ROWS)
    .map(({ element, frequency }) => ({ text: isShown(row) ? element : fingerprint(salt, TEXT, element), frequency }))
    // The server's order is that of the elements.
    .sort((a, b) => (isShown(row) ? 0 : b.frequency - a.frequency || (a.text < b.text ? -1 : 1)));
  if (kept.length === 0) return {};
  const listed = joinArray(kept.map(({ text }) => text));
  return {
    ...(isShown(row) ? { most_common_elems: listed } : { most_common_elem_fingerprints: listed, salt }),
    most_common_elem_freqs: isShown(row)
      ? row.most_common_elem_freqs!
      : joinArray(kept.map(({ frequency }) => frequency.toPrecision(3))),
  };
}
