/**
 * String functions and LIKE, after varlena.c, oracle_compat.c and like_match.c. Positions count UTF-16 units, so a
 * character beyond U+FFFF counts twice.
 */
import { joinArray } from "../../types/array-literal";
import { castTo, isLiteral, textOf } from "../cast";
import type { Apply, Expression, Value } from "../expression";
import { quoteIdentifier } from "../identifier";
import { call, onPlainText, rememberLast, strictCall, withCollationOf } from "../nodes";
import { utf8Bytes } from "../../types/families/text";
import { BOOL, isUnknown, TEXT, typeCategory, withoutModifiers } from "../../types/types";
import { formatValue } from "../../types/values";
import { define, noSuchOperator, type Builder, type Signature } from "./signature";

/** Well under the longest string that JavaScript can hold, so that a few can still be joined. */
const MAX_LENGTH = 2 ** 26;

function pad(side: "padStart" | "padEnd"): (text: string, length: number, fill?: string) => Value {
  return (text, length, fill = " ") =>
    length > MAX_LENGTH ? null : text[side](length, fill).slice(0, Math.max(0, length));
}

function trim(left: boolean, right: boolean): (text: string, characters?: string) => string {
  return (text, characters = " ") => {
    let start = 0;
    let end = text.length;
    while (left && start < end && characters.includes(text.charAt(start))) start++;
    while (right && start < end && characters.includes(text.charAt(end - 1))) end--;
    return text.slice(start, end);
  };
}

function substring(text: string, from: number, count = Infinity): Value {
  return count < 0 ? null : text.slice(Math.max(0, from - 1), Math.max(0, from - 1 + count));
}

function split(text: string, separator: string): string[] {
  return separator === "" ? [text] : text.split(separator);
}

function replace(text: string, from: string, to: string): Value {
  const parts = split(text, from);
  return text.length + parts.length * to.length > MAX_LENGTH ? null : parts.join(to);
}

function translate(text: string, from: string, to: string): string {
  return Array.from(text, (character) =>
    from.includes(character) ? to.charAt(from.indexOf(character)) : character,
  ).join("");
}

function encode(bytes: string, format: string): Value {
  const hex = bytes.slice(2);
  if (format === "hex") return hex;
  const binary = (hex.match(/../g) ?? []).map((byte) => String.fromCharCode(parseInt(byte, 16))).join("");
  if (format === "base64") return btoa(binary).replace(/.{76}/g, "$&\n");
  return format === "escape" ? binary : null;
}

function toHex(bits: number): (value: number | bigint) => Value {
  return (value) => (Number.isInteger(Number(value)) ? BigInt.asUintN(bits, BigInt(value)).toString(16) : null);
}

export const TEXT_FUNCTIONS: Signature[] = [
  // The C collation changes the case of ASCII letters only, but most databases have another.
  define("lower", "text -> text", (text: string) => text.toLowerCase()),
  define("upper", "text -> text", (text: string) => text.toUpperCase()),
  define("initcap", "text -> text", (text: string) =>
    text.toLowerCase().replace(/(?<![\p{L}\d])\p{L}/gu, (letter) => letter.toUpperCase()),
  ),
  define(
    "length char_length character_length",
    "text -> int4 | bpchar -> int4",
    (text: string) => Array.from(text).length,
  ),
  define("length octet_length", "bytea -> int4", (bytes: string) => bytes.length / 2 - 1),
  define("octet_length", "text -> int4", utf8Bytes),
  define("repeat", "text int4 -> text", (text: string, count: number) =>
    text.length * count <= MAX_LENGTH ? text.repeat(Math.max(0, count)) : null,
  ),
  define("lpad", "text int4 text? -> text", pad("padStart")),
  define("rpad", "text int4 text? -> text", pad("padEnd")),
  define("left", "text int4 -> text", (text: string, count: number) => text.slice(0, count)),
  define("right", "text int4 -> text", (text: string, count: number) => (count === 0 ? "" : text.slice(-count))),
  define("substr substring", "text int4 int4? -> text", substring),
  define("substring", "text text -> text"),
  define("replace", "text text text -> text", replace),
  define("translate", "text text text -> text", translate),
  define("btrim", "text text? -> text", trim(true, true)),
  define("ltrim", "text text? -> text", trim(true, false)),
  define("rtrim", "text text? -> text", trim(false, true)),
  define("strpos position", "text text -> int4", (text: string, part: string) => text.indexOf(part) + 1),
  define("starts_with ^@", "text text -> bool", (text: string, prefix: string) => text.startsWith(prefix)),
  define("chr", "int4 -> text", (code: number) =>
    Number.isInteger(code) && code > 0 && code <= 0x10ffff ? String.fromCodePoint(code) : null,
  ),
  define("ascii", "text -> int4", (text: string) => text.codePointAt(0) ?? 0),
  define("reverse", "text -> text", (text: string) => Array.from(text).reverse().join("")),
  define("split_part", "text text int4 -> text", (text: string, separator: string, field: number) =>
    field === 0 ? null : (split(text, separator).at(field > 0 ? field - 1 : field) ?? ""),
  ),
  define("string_to_array", "text text -> _text", (text: string, separator: string) =>
    joinArray(text === "" ? [] : split(text, separator)),
  ),
  define("to_hex", "int4 -> text", toHex(32)),
  define("to_hex", "int8 -> text", toHex(64)),
  define("encode", "bytea text -> text", encode),
  define("decode convert_to", "text text -> bytea"),
  define("regexp_replace", "text text text text? -> text"),
  define("~ ~* !~ !~*", "text text -> bool"),
  define("like_escape", "text text -> text", (pattern: string, escape: string) => withBackslashes(pattern, escape)),
].flat();

/** Restates a LIKE pattern with the usual escape character. */
function withBackslashes(pattern: string, escape: string): string {
  let result = "";
  for (let i = 0; i < pattern.length; i++) {
    const character = pattern.charAt(i);
    if (character === escape) result += `\\${pattern.charAt(++i)}`;
    else result += character === "\\" ? "\\\\" : character;
  }
  return result;
}

/** The pieces between percent signs are matched from left to right, each at its first place, so nothing backtracks. */
function likeMatcher(pattern: string, flags: string): (text: string) => boolean {
  const sources = ["^"];
  for (const [token] of pattern.matchAll(/\\?./gsu)) {
    if (token === "%") sources.push("");
    else
      sources.push(
        sources.pop()! + (token === "_" ? "." : token.replace(/^\\(?=.)/su, "").replace(/[$()*+.?[\\\]^{|}]/, "\\$&")),
      );
  }
  const pieces = sources.map(
    (source, i) => new RegExp(i === sources.length - 1 ? `${source}$` : source, `gsu${flags}`),
  );
  return (text) => {
    let position = 0;
    for (const piece of pieces) {
      piece.lastIndex = position;
      if (!piece.test(text)) return false;
      position = piece.lastIndex;
    }
    return true;
  };
}

/** Binds an operator that LIKE stands for: `~~`, with `*` for ILIKE and `!` for NOT. */
function like(name: string): Builder {
  return ([operand, pattern]) => {
    if (!operand || !pattern) return undefined;
    const ignoresCase = name.endsWith("*") || operand.type.name === "citext";
    const matcher = rememberLast((source) => likeMatcher(source, ignoresCase ? "i" : ""));
    const negated = name.startsWith("!");
    const { type } = operand;
    if (typeCategory(type) !== "text" && typeCategory(type) !== "other") throw noSuchOperator(name, [operand, pattern]);
    // A char(n) is matched with its padding.
    const args = [typeCategory(type) === "text" ? operand : castTo(operand, TEXT), castTo(pattern, TEXT)];
    return strictCall(
      name,
      BOOL,
      args,
      (text: string, source: string) => matcher(source)(formatValue(type, text)) !== negated,
    );
  };
}

const concatenate: Builder = (args) => {
  const types = args.map(({ type }) => type);
  const container = types.find(
    (type) => type.element !== undefined || type.name === "jsonb" || type.name === "tsvector",
  );
  if (container) return call("||", container, args);
  const bytea = types.find(({ name }) => name === "bytea");
  if (bytea && types.every((type) => type.name === "bytea" || isUnknown(type))) {
    return strictCall(
      "||",
      withoutModifiers(bytea),
      args.map((arg) => castTo(arg, bytea)),
      (a: string, b: string) => a + b.slice(2),
    );
  }
  return strictCall(
    "||",
    TEXT,
    args.map((arg) => castTo(arg, TEXT)),
    (a: string, b: string) => (a.length + b.length > 2 * MAX_LENGTH ? null : a + b),
  );
};

/** Binds a function such as concat(), which takes arguments of any type and prints each of them as text. */
function overText(name: string, compute: (texts: (string | null)[]) => Value): Builder {
  return (given) => {
    const args = given.map((arg): Expression => (isLiteral(arg) ? castTo(arg, TEXT) : arg));
    const printers = args.map(({ type }) =>
      type.name === "bool" ? (value: Value) => formatValue(type, value) : textOf(type),
    );
    const apply: Apply = (...values) =>
      compute(values.map((value, i) => (value === null ? null : printers[i]!(value))));
    const type = withCollationOf(args, TEXT);
    return call(name, type, args, onPlainText(apply, args, type));
  };
}

function format([template, ...texts]: (string | null)[]): Value {
  let next = 0;
  const field = (_all: string, position: string | undefined, left: string, width: string, style: string): string => {
    if (style === "%") return "%";
    if (position !== undefined) next = Number(position) - 1;
    const text = texts[next++] ?? null;
    const literal = text === null ? "NULL" : `'${text.replaceAll("'", "''")}'`;
    const shown = { L: literal, I: quoteIdentifier(text ?? "") }[style] ?? text ?? "";
    return left ? shown.padEnd(Number(width)) : shown.padStart(Number(width));
  };
  return template?.replace(/%(?:(\d+)\$)?(-?)(\d{0,6})([sIL%])/g, field) ?? null;
}

export const TEXT_BUILDERS: Record<string, Builder> = {
  "||": concatenate,
  ...Object.fromEntries(["~~", "~~*", "!~~", "!~~*"].map((name) => [name, like(name)])),
  concat: overText("concat", (texts) => texts.join("")),
  concat_ws: overText("concat_ws", ([separator, ...texts]) =>
    typeof separator === "string" ? texts.filter((text) => text !== null).join(separator) : null,
  ),
  format: overText("format", format),
};
