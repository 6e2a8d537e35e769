/**
 * Comments that state what a table is like:
 *
 *     -- scanlens: orders rows=10M all_visible=90%
 *     -- scanlens: orders.customer_id distinct=50k layout=scattered
 */
import type { DataType } from "../../expression/expression";
import { isNumber, typeLabel, withoutModifiers } from "../../types/types";
import { readValue, toDouble } from "../../types/values";
import { suggestion } from "../../common/suggestion";
import { alternatives } from "../../settings/values";
import { Unsupported } from "../../common/unsupported";
import type { Attribute } from "../../schema/catalog";
import { describeShape } from "../../data/derive/guess";
import type { Column } from "../../data/layout/column";
import { seedOf } from "../../common/random";
import { reshaped, type Layout, type Shape } from "../../data/layout/shape";
import { MAX_ROWS_PER_PAGE } from "../../data/heap/packing";

const HINT_VERSION = 1;

export interface Hint {
  /** A table's name, then a column's if the options are a column's. */
  path: string[];
  isForColumn: boolean;
  options: ReadonlyMap<string, string>;
  source: string;
}

export interface TableHints {
  rows?: { value: number; source: string };
  allVisible?: { value: number; source: string };
  columns: ReadonlyMap<string, { shape: Shape; source: string }>;
}

export const NO_HINTS: TableHints = { columns: new Map() };

const TABLE_OPTIONS = ["rows", "all_visible"];
const COLUMN_OPTIONS = ["layout", "distinct", "nulls", "width", "min", "max"];
const PLAIN_LAYOUTS = ["ascending", "descending", "scattered", "cyclic"] as const;
const MULTIPLIERS: Readonly<Record<string, number>> = { "": 1, k: 1e3, m: 1e6, b: 1e9, g: 1e9, t: 1e12 };
const MAX_ROWS = MAX_ROWS_PER_PAGE * 2 ** 32;
const MAX_WIDTH_BYTES = 2 ** 20;

const NAME = String.raw`(?:"(?:[^"]|"")+"|[^\s".=]+)`;
const TARGET = new RegExp(String.raw`^\s*(${NAME}(?:\.${NAME}){0,2})(?=\s|$)`);
const OPTION = /^[\s,]*(\w+)\s*=\s*(?:'([^']*)'|([^\s']*[^\s',]))/;
const EXAMPLE = `"orders rows=10M" or "orders.status distinct=3"`;

/** Throws Unsupported, with the reason. */
export function parseHint(version: number, text: string, source: string): Hint {
  if (version > HINT_VERSION) throw new Unsupported(`this hint has version ${version}, which needs a newer Scanlens`);
  const subject = TARGET.exec(text);
  const options = new Map<string, string>();
  let rest = text.slice(subject?.[0].length);
  for (let option; (option = OPTION.exec(rest)); rest = rest.slice(option[0].length))
    options.set(option[1]!.toLowerCase(), option[2] ?? option[3]!);
  if (!subject || options.size === 0)
    throw new Unsupported(`a hint is a table or column and its options, as in ${EXAMPLE}`);
  if (rest.trim() !== "") throw new Unsupported(`expected option=value in the hint, but found "${rest.trim()}"`);

  const path = subject[1]!.match(new RegExp(NAME, "g"))!.map(unquoted);
  const isForColumn = !TABLE_OPTIONS.some((name) => options.has(name));
  for (const name of options.keys()) checkOption(name, isForColumn);
  if (isForColumn && path.length === 1)
    throw new Unsupported(`these options describe a column: write ${subject[1]}.COLUMN`);
  return { path, isForColumn, options, source };
}

function unquoted(name: string): string {
  return name.startsWith('"') ? name.slice(1, -1).replaceAll('""', '"') : name.toLowerCase();
}

function checkOption(name: string, isForColumn: boolean): void {
  const all = [...TABLE_OPTIONS, ...COLUMN_OPTIONS];
  if (!all.includes(name))
    throw new Unsupported(`unknown hint option "${name}"${suggestion(name, all) || `; use ${alternatives(all)}`}`);
  if (!isForColumn && COLUMN_OPTIONS.includes(name))
    throw new Unsupported(`"${name}" describes a column, so it needs a hint apart from the table's`);
}

/** A later hint overrides only the options that it names. */
export function withHint(hints: TableHints, hint: Hint, attributes: readonly Attribute[]): TableHints {
  const { options, source } = hint;
  const read = <T>(name: string, parse: (text: string, name: string) => T): T | undefined =>
    options.has(name) ? parse(options.get(name)!, name) : undefined;
  if (!hint.isForColumn) {
    const [rows, share] = [read("rows", parseCount), read("all_visible", parseShare)];
    return {
      ...hints,
      ...(rows !== undefined && { rows: { value: rows, source } }),
      ...(share !== undefined && { allVisible: { value: share, source } }),
    };
  }
  const name = hint.path.at(-1)!;
  const attribute = attributes.find((each) => each.name === name);
  const names = attributes.map((each) => each.name);
  if (!attribute) throw new Unsupported(`the hint's column "${name}" does not exist${suggestion(name, names)}`);
  const stated = Object.entries({
    layout: read("layout", parseLayout),
    distinct: read("distinct", parseCount),
    nullShare: read("nulls", parseShare),
    widthBytes: read("width", (text, option) => parseCount(text, option, MAX_WIDTH_BYTES)),
    min: read("min", (text, option) => parseBound(text, option, attribute.type)),
    max: read("max", (text, option) => parseBound(text, option, attribute.type)),
  }).filter(([, value]) => value !== undefined);
  const shape: Shape = { ...hints.columns.get(name)?.shape, ...Object.fromEntries(stated) };
  if ((shape.min ?? -Infinity) > (shape.max ?? Infinity)) throw new Unsupported("the hint's min is above its max");
  return { ...hints, columns: new Map(hints.columns).set(name, { shape, source }) };
}

/** The column as its hint has it, if there is one. */
export function hinted(table: { name: string; hints: TableHints }, name: string, column: Column): Column {
  const hint = table.hints.columns.get(name);
  if (!hint) return column;
  const result = reshaped(column, hint.shape, seedOf(`${table.name}.${name}`));
  const text = `${table.name}.${name} is taken to have ${describeShape(result, hint.shape, "where its load put them")}.`;
  return { ...result, assumptions: [...(hint.shape.layout ? [] : column.assumptions), { text, source: hint.source }] };
}

function invalid(text: string, name: string, expected: string): Unsupported {
  return new Unsupported(`invalid value "${text}" for hint option ${name}: it must be ${expected}`);
}

function parseCount(text: string, name: string, max = MAX_ROWS): number {
  const [, digits = "", suffix = ""] = /^(\d[\d_,]*(?:\.\d+)?(?:e\d+)?)([kmbgt]?)$/.exec(text.toLowerCase()) ?? [];
  const count = Math.round(Number(digits.replace(/[_,]/g, "")) * MULTIPLIERS[suffix]!);
  if (count >= 1 && count <= max) return count;
  throw invalid(text, name, `a count from 1 to ${max.toLocaleString("en-US")}, such as 500 or 20k`);
}

function parseShare(text: string, name: string): number {
  const [, digits, percent] = /^(\d*\.?\d+)(%?)$/.exec(text) ?? [];
  const share = Number(digits) / (percent ? 100 : 1);
  if (share <= 1) return share;
  throw invalid(text, name, "a share from 0% to 100%");
}

function parseLayout(text: string, name: string): Layout {
  const plain = PLAIN_LAYOUTS.find((kind) => kind === text.toLowerCase());
  if (plain) return { kind: plain };
  const [, kind, rows] = /^(runs|noisy)\((.+)\)$/.exec(text.toLowerCase()) ?? [];
  if (kind === "runs" || kind === "noisy") return { kind, rows: parseCount(rows!, `${name}=${kind}`) };
  throw invalid(text, name, alternatives([...PLAIN_LAYOUTS, "runs(ROWS)", "noisy(ROWS)"]));
}

function parseBound(text: string, name: string, type: DataType): number {
  const value = readValue(withoutModifiers(type), text);
  const bound = value !== undefined && (typeof value === "number" || isNumber(type)) ? toDouble(value) : NaN;
  if (Number.isFinite(bound)) return bound;
  throw invalid(text, name, `a number, date or time that fits the column's type, ${typeLabel(type)}`);
}
