/**
 * to_char() with the common patterns of formatting.c. Any other pattern is copied as it stands, which keeps the
 * result's width about right.
 */
import { toDouble } from "../../types/decimal";
import type { Value } from "../expression";
import { MONTH_NAMES, zeroPad } from "../../types/datetime";
import { formatValue } from "../../types/values";
import { define, type Signature } from "./signature";
import { FIELDS } from "./time";

const DAY_NAMES = "Sunday Monday Tuesday Wednesday Thursday Friday Saturday".split(" ");
/** Without FM, names of months and days are padded to the length of "September" and "Wednesday". */
const PADDED_NAME_LENGTH = 9;

const hour12 = (us: number): number => FIELDS.hour(us) % 12 || 12;

/** Longer patterns come before their prefixes. */
const NUMERIC_FIELDS = new Map<string, [digits: number, field: (us: number) => number]>([
  ["YYYY", [4, FIELDS.year]],
  ["IYYY", [4, FIELDS.isoyear]],
  ["YY", [2, (us) => FIELDS.year(us) % 100]],
  ["MM", [2, FIELDS.month]],
  ["DDD", [3, FIELDS.doy]],
  ["DD", [2, FIELDS.day]],
  ["HH24", [2, FIELDS.hour]],
  ["HH12", [2, hour12]],
  ["HH", [2, hour12]],
  ["MI", [2, FIELDS.minute]],
  ["SS", [2, (us) => Math.floor(FIELDS.second(us))]],
  ["MS", [3, (us) => Math.floor(FIELDS.millisecond(us)) % 1000]],
  ["US", [6, (us) => FIELDS.microsecond(us) % 1e6]],
  ["IW", [2, FIELDS.week]],
  ["Q", [1, FIELDS.quarter]],
]);

const PATTERN = new RegExp(`"([^"]*)"|(FM)?(MONTH|MON|DAY|DY|AM|PM|${[...NUMERIC_FIELDS.keys()].join("|")})`, "gi");

function formatMoment(us: number, template: string): string {
  return template.replace(PATTERN, (_match, quoted: string | undefined, fill: string | undefined, pattern: string) => {
    if (quoted !== undefined) return quoted;
    const number = NUMERIC_FIELDS.get(pattern.toUpperCase());
    return number ? zeroPad(number[1](us), fill ? 0 : number[0]) : formatName(us, pattern, !fill);
  });
}

/** Prints a month's name, a day's name or AM/PM, in the same case as the pattern. */
function formatName(us: number, pattern: string, padded: boolean): string {
  const upper = pattern.toUpperCase();
  const full = (upper.startsWith("MON") ? MONTH_NAMES[FIELDS.month(us) - 1] : DAY_NAMES[FIELDS.dow(us)]) ?? "";
  let name = upper === "MON" || upper === "DY" ? full.slice(0, 3) : full.padEnd(padded ? PADDED_NAME_LENGTH : 0);
  if (upper === "AM" || upper === "PM") name = FIELDS.hour(us) < 12 ? "AM" : "PM";
  if (pattern === upper) return name.toUpperCase();
  return pattern === pattern.toLowerCase() ? name.toLowerCase() : name;
}

/** Handles the patterns 9, 0, comma, decimal point and FM. A number that does not fit prints as # signs. */
function formatNumber(given: Value, template: string): string {
  const value = toDouble(given);
  const fill = /fm/i.test(template);
  return template
    .replace(/fm/i, "")
    .replace(/([09][09,]*)(?:[.D]([09]{1,100}))?/, (picture, whole: string, fraction?: string) => {
      const places = fraction?.length ?? 0;
      const [digits = "", decimals = ""] = formatValue({ name: "numeric", modifiers: [0, places] }, given)
        .replace("-", "")
        .split(".");
      const slots = whole.replaceAll(",", "");
      if (digits.length > slots.length) return (fill ? "" : " ") + picture.replace(/[09]/g, "#");
      const zeros = slots.includes("0") ? slots.length - slots.indexOf("0") : 0;
      const padded = (digits === "0" && fraction ? "" : digits).padStart(zeros, "0");
      const signed = (value < 0 ? "-" : "") + (whole.includes(",") ? padded.replace(/\B(?=(\d{3})+$)/g, ",") : padded);
      const kept = fill ? decimals.replace(/0+$/, "").padEnd((fraction?.lastIndexOf("0") ?? 0) + 1, "0") : decimals;
      return (fill ? signed : signed.padStart(whole.length + 1)) + (fraction ? `.${kept}` : "");
    });
}

export const TO_CHAR: Signature[] = [
  ...define("to_char", "timestamptz text -> text | timestamp text -> text", formatMoment),
  ...define(
    "to_char",
    "int4 text -> text | int8 text -> text | numeric text -> text | float8 text -> text",
    formatNumber,
  ),
];
