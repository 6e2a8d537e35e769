/** What a B-tree can hold without CREATE INDEX, or some later INSERT, failing. */
import type { Table } from "../../schema/catalog";
import { spread } from "../../data/layout/permutation";
import { deparse } from "../../expression/deparse";
import { operands, type Call, type DataType, type Expression } from "../../expression/expression";
import { maximumBytes } from "../../types/storage";
import { subexpressions } from "../../expression/tree";
import { defaultWidthBytes, payloadBytes, TEXT, typeCategory, typeLabel, typeStorage } from "../../types/types";
import { sum } from "../../planner/cost";
import { collect } from "../../expression/lists";
import { formatCount } from "../../report/format";
import { align } from "../../data/heap/tuple";

/** BTMaxItemSize, with 8 kB pages. */
const MAX_TUPLE_BYTES = 2704;
/** IndexTupleData and the bitmap of NULLs, aligned. */
const HEADER_BYTES = 16;
const MAXALIGN_BYTES = 8;
const INDEX_MAX_KEYS = 32;
/** A key that has no declared limit must have room for this many times its longest known value. */
const HEADROOM = 10;
const WIDTH_PROBES = 200;

/** Beside numbers, times, strings and enums, the scalars that have a default B-tree operator class. */
const OTHER_KEY_TYPES = new Set("bytea inet cidr macaddr macaddr8 bit varbit char pg_lsn tid xid8".split(" "));
/** A header, the family, the prefix length and an IPv6 address. */
const INET_BYTES = 22;
const MD5_BYTES = 36;

/** Why the expression cannot be a key. Undefined if it can. */
export function whyNotKey(table: Table, key: Expression): string | undefined {
  const { type } = key;
  if (!isSafeToEvaluate(key)) return "it is not known to be immutable and free of errors";
  if (typeCategory(type) === "other" && !OTHER_KEY_TYPES.has(type.name))
    return `a B-tree cannot hold every value of type ${typeLabel(type)}`;
  if (tupleLimit(table, [key], [])) return undefined;
  return `its values are long, and one over ${formatCount(MAX_TUPLE_BYTES)} bytes would make an INSERT fail`;
}

/**
 * Undefined for an index whose tuples may be too large. Included columns must fit whatever they hold. A key such as a
 * text column has no such bound, and passes if its values are far shorter than the room; `warning` then says so.
 */
export function tupleLimit(
  table: Table,
  keys: readonly Expression[],
  included: readonly Expression[],
): { warning?: string } | undefined {
  const roomBeside = (columns: readonly Expression[]): number =>
    MAX_TUPLE_BYTES - HEADER_BYTES - sum(columns.map((each) => align(maxBytes(each))));
  if (keys.length + included.length > INDEX_MAX_KEYS) return undefined;
  if (roomBeside([...keys, ...included]) >= 0) return {};

  const isFixed = ({ type }: Expression): boolean => typeStorage(type).lengthBytes > 0;
  if (!included.every(isFixed)) return undefined;
  const unbounded = keys.filter((key) => !isFixed(key));
  const roomBytes = roomBeside([...keys, ...included].filter(isFixed)) - MAXALIGN_BYTES * unbounded.length;
  if (HEADROOM * sum(unbounded.map((key) => longestKnownBytes(table, key))) > roomBytes) return undefined;
  const what = `${unbounded.map(deparse).join(" and ")} ${unbounded.length > 1 ? "take" : "takes"}`;
  return { warning: `A row cannot be written if ${what} over ${formatCount(roomBytes)} bytes when compressed.` };
}

function maxBytes(expression: Expression): number {
  const { type } = expression;
  const { lengthBytes } = typeStorage(type);
  if (lengthBytes > 0) return lengthBytes;
  if (type.name === "inet" || type.name === "cidr") return INET_BYTES;
  if (expression.kind === "call" && expression.name === "md5") return MD5_BYTES;
  return maximumBytes(type) ?? Infinity;
}

/** An expression is taken to be as long as the strings in it. Nothing is known of a field of a document. */
function longestKnownBytes(table: Table, key: Expression): number {
  const widths = collect("column", [key]).map((reference) => {
    if (reference.type.name === "jsonb") return defaultWidthBytes(TEXT);
    if (table.data.toast?.columns.has(reference.name)) return Infinity;
    const { rows, quantile, type } = table.data.column(reference)!;
    const sampled = spread(rows, WIDTH_PROBES).map((rank) => payloadBytes(type, quantile(rank)));
    return Math.max(table.statistics.of(reference)?.averageWidthBytes ?? 0, ...sampled);
  });
  return Math.min(sum(widths), maxBytes(key));
}

/**
 * An index's expressions and predicate must be immutable. They are also computed for every row that is written, so one
 * that can raise an error, as a division or a cast from text can, would make writes fail.
 */
export function isSafeToEvaluate(expression: Expression): boolean {
  return subexpressions(expression).every((node) => {
    switch (node.kind) {
      case "constant":
        return !node.unfolded;
      case "call":
        return isSafeCall(node);
      case "comparison":
      case "rowComparison":
      case "in":
        return !dependsOnTimeZone(node);
      case "aggregate":
        return false;
      default:
        return true;
    }
  });
}

/** A timestamptz is compared with a date or a timestamp in the session's zone. */
function dependsOnTimeZone(comparison: Expression): boolean {
  const types = [comparison, ...operands(comparison)].flatMap((node): DataType[] => {
    if ("written" in node && node.written) return [node.written.type.element ?? node.written.type];
    return node === comparison ? [] : [node.type];
  });
  return types.some(({ name }) => name === "timestamptz") && types.some(({ name }) => /^(date|timestamp)$/.test(name));
}

const TEXT_CALLS = /^(lower|upper|[blr]trim|md5|(char_)?length|left|right|reverse|split_part|!?~~\*?)$/;

function isSafeCall({ name, args, type }: Call): boolean {
  const [first, second] = args;
  if (!first) return false;
  const from = typeCategory(first.type);
  if (TEXT_CALLS.test(name)) return from === "text" && args.slice(1).every(({ kind }) => kind === "constant");
  switch (name) {
    case "collate":
    case "coalesce":
    case "greatest":
    case "least":
    case "nullif":
    case "IS TRUE":
    case "IS NOT TRUE":
    case "IS FALSE":
    case "IS NOT FALSE":
      return true;
    case "||":
      return args.every((arg) => typeCategory(arg.type) === "text");
    case "->":
    case "->>":
    case "#>":
    case "#>>":
      return first.type.name === "jsonb";
    case "%":
      return second?.kind === "constant";
    case "to_tsvector":
      return first.kind === "constant" && second !== undefined;
    case "timezone":
      return first.kind === "constant";
    case "date_trunc":
    case "date_part":
    case "extract":
      return first.kind === "constant" && /^(date|timestamp)$/.test(second?.type.name ?? "");
    case "cast":
      return isSafeCast(first.type, type);
    default:
      return false;
  }
}

function isSafeCast(from: DataType, to: DataType): boolean {
  const category = typeCategory(from);
  if (typeCategory(to) === "text") return category === "text" || category === "integer" || category === "uuid";
  if (category === "integer") return /^(int8|numeric|float8)$/.test(to.name) && !to.modifiers;
  return from.name === "timestamp" && to.name === "date";
}
