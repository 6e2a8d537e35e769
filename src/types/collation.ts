/**
 * The order of text. The database's default collation is taken to sort by code point, as C does. Any other is left to
 * ICU, which also stands in for glibc's locales. A collation whose name is no locale sorts as ICU's root locale does.
 */
import { marked } from "./marked";
import type { DataType } from "./value";

/** citext compares the lower case of its values. */
export const CASELESS_ORDER = "~";
/** English has no rules beyond those of ICU's root locale, which Intl cannot be asked for by name. */
const ROOT_LOCALE = "en";

/** Strings with a common prefix then lie together, so a plain index serves LIKE. */
export function isByteOrder(collation = "default"): boolean {
  return /^(C(\.utf-?8)?|POSIX|ucs_basic|pg_c_utf8|pg_unicode_fast)$/i.test(collation);
}

/** The mark that the type's values carry. Undefined if they sort by code point. */
export function textOrder({ name, collation = "default" }: DataType): string | undefined {
  if (name === "citext") return CASELESS_ORDER;
  if (collation === "default" || isByteOrder(collation)) return undefined;
  const locale = /^([a-z]{2,3}(?:[-_][A-Z][a-z]{3})?(?:[-_][A-Z]{2})?)(?:-x-icu|\..+|@.+)?$/.exec(collation)?.[1];
  return locale === undefined || locale === "und" ? ROOT_LOCALE : locale.replaceAll("_", "-");
}

/** In ICU's order this character follows all others, so a prefix with it appended follows all that have the prefix. */
export const LAST_CHARACTER = "\uffff";

/** Makes values of the type from plain text. */
export function textMarker(type: DataType): (text: string) => string {
  const order = textOrder(type);
  return order === undefined ? (text) => text : (text) => marked(order, text);
}

/** Like varstr_cmp() in a deterministic collation: texts that the locale takes for equal are ordered by their bytes. */
export function compareTexts(order: string, a: string, b: string): number {
  if (order === CASELESS_ORDER) return compareCodePoints(a.toLowerCase(), b.toLowerCase());
  return a.localeCompare(b, order) || compareCodePoints(a, b);
}

function compareCodePoints(a: string, b: string): number {
  return Number(a > b) - Number(a < b);
}
