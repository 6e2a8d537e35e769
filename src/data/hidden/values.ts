/**
 * A default snapshot holds stand-ins in place of a column's values. They sort as the values do, and a value has the
 * same stand-in in every column. A common value also has a fingerprint, by which a query's constant finds it.
 */
import { textMarker } from "../../types/collation";
import { unmarked } from "../../types/marked";
import { isNumber } from "../../types/types";
import { toDouble } from "../../types/values";
import type { Comparator, DataType, Value } from "../../expression/expression";
import { seedOf } from "../../common/random";
import { hexAt } from "../layout/stand-in";
import { patternShare } from "./patterns";

export interface HiddenValues {
  /** Of a ranked value only its order is known. A rounded number or time is close to its stand-in. */
  kind: "ranked" | "rounded";
  /** The stand-ins of the common values. */
  common: ReadonlySet<Value>;
  /** Undefined unless the snapshot recognizes the value. A stand-in stands for itself. */
  standInOf: (value: Value) => Value | undefined;
  /** Of ranked text, as patterns.ts reads them. */
  patternShares?: readonly number[];
}

export const FINGERPRINT_DIGITS = 6;

/** Part of the snapshot format. It is so short that it cannot give a value back, whatever the hash's strength. */
export function fingerprint(salt: string, type: DataType, value: Value): string {
  const spelled = isNumber(type) ? String(toDouble(value)) : unmarked(value);
  const text = type.name === "citext" ? spelled.toLowerCase() : spelled;
  return (seedOf(salt + text + salt) >>> 8).toString(16).padStart(FINGERPRINT_DIGITS, "0");
}

/** The marks tell a stand-in from a constant that a user wrote. No version of uuid has these middle groups. */
export const TEXT_MARK = "¤";
const TEXT_MARK_BYTES = 2;
const UUID_MARK = "-0dd0-0dd0-";

export function isStandIn(value: Value): boolean {
  if (typeof value !== "string") return false;
  const text = unmarked(value);
  return text.slice(0, 2).includes(TEXT_MARK) || text.startsWith(UUID_MARK, 13);
}

/** The stand-in for the value of this rank among `ranks`. `widthBytes` is as pg_stats counts it, with the header. */
export function rankedStandIn(type: DataType, rank: number, ranks: number, widthBytes: number): string {
  const fraction = (rank + 0.5) / ranks;
  if (type.name === "uuid") return `${hexAt(fraction, 12).replace(/.{8}/, "$&-")}${UUID_MARK}000000000000`;
  const digits = (widthBytes - 1) * (type.name === "bytea" ? 2 : 1) - TEXT_MARK_BYTES;
  const text = TEXT_MARK + hexAt(fraction, Math.max(ranks.toString(16).length, digits));
  if (type.element) return `{${text}}`;
  return type.name === "json" || type.name === "jsonb" ? `"${text}"` : textMarker(type)(text);
}

/** For a column that is made of several, such as a partitioned table's. */
export function mergedHidden(parts: readonly (HiddenValues | undefined)[]): HiddenValues | undefined {
  const all = [...new Set(parts)].filter((part) => part !== undefined);
  if (all.length < 2) return all[0];
  return {
    ...all[0]!,
    common: new Set(all.flatMap(({ common }) => [...common])),
    standInOf: (value) => all.reduce<Value | undefined>((found, part) => found ?? part.standInOf(value), undefined),
  };
}

/** Sorts after a stand-in that it is appended to, and before the next. */
export const JUST_AFTER = " ";

/** Where `value` lies among the stand-ins, for `column operator value`. Undefined if nothing tells. */
export function placed(hidden: HiddenValues | undefined, operator: Comparator, value: Value): Value | undefined {
  const standIn = hidden?.standInOf(value);
  if (standIn !== undefined || hidden?.kind !== "ranked" || typeof value !== "string") return standIn ?? value;
  if (operator !== "<") return undefined;
  // The range of a prefix ends where its last character is one greater, and the prefix may be a common value.
  const prefix = hidden.standInOf(value.slice(0, -1) + String.fromCharCode(value.charCodeAt(value.length - 1) - 1));
  return prefix === undefined ? undefined : String(prefix) + JUST_AFTER;
}

/** The common values that a constant spells, whatever its case and any wildcards around it. */
export function commonValuesIn({ common, standInOf }: HiddenValues, constant: string): string[] {
  const text = constant.replace(/^%+|%+$/g, "");
  const spellings = [text, text.toLowerCase(), text.toUpperCase(), text.charAt(0).toUpperCase() + text.slice(1)];
  return [...new Set(spellings)].filter((each) => common.has(standInOf(each) ?? null));
}

/** Further characters change nothing, even among billions of rows. */
const PLACED_CHARACTERS = 12;
/** A shorter prefix has a fair share of the alphabet as it is. */
const LEAST_PREFIX_LENGTH = 3;
const ALPHABETS = [
  { first: "a", size: 26 },
  { first: "A", size: 26 },
  { first: "0", size: 10 },
];

/** The share of values before a constant. An upper bound may end a prefix's range, so it takes in what a prefix matches. */
export function assumedShareBelow(
  hidden: HiddenValues | undefined,
  type: DataType,
  operator: Comparator,
  constant: string,
): number {
  const text = unmarked(constant);
  const mayEndPrefix = operator === "<" && text.length >= LEAST_PREFIX_LENGTH;
  const ofPrefix = mayEndPrefix ? patternShare(hidden?.patternShares, "prefix", text.length) : 0;
  return Math.min(1, evenShareBelow(type, text) + ofPrefix);
}

/** If the values are spread evenly over the letters or the digits. */
function evenShareBelow(type: DataType, constant: string): number {
  if (type.name === "uuid") return parseInt(constant.replaceAll("-", "").slice(0, PLACED_CHARACTERS), 16) / 16 ** 12;
  return Array.from(constant.slice(0, PLACED_CHARACTERS)).reduceRight((rest, character) => {
    const { first, size } = ALPHABETS.find((alphabet) => character >= alphabet.first) ?? ALPHABETS.at(-1)!;
    return Math.min(1, Math.max(0, (character.charCodeAt(0) - first.charCodeAt(0) + rest) / size));
  }, 0);
}
