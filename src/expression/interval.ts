/** Intervals as text. pgsql-ast-parser reads the units that it knows; the rest are rewritten into those. */
import { parseIntervalLiteral } from "pgsql-ast-parser";
import { clockUs, DAY_US, formatClock, HOUR_US, MINUTE_US, MONTH_US, SECOND_US } from "./datetime";

export interface Interval {
  /** The whole length, months included. */
  us: number;
  months: number;
}

const NUMBER = String.raw`[+-]?(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?`;
const QUANTITY = new RegExp(`^(${NUMBER}) ?([a-z]*)$`);
const OTHER_UNITS = new RegExp(String.raw`(${NUMBER}) ?(w|weeks?|us|usecs?|microseconds?)\b`, "g");
const CLOCK = /([+-]?)\b(\d+):(\d\d?)(?::(\d\d?(?:\.\d*)?))?/;

const units = new Map<string, Interval>();

export function readInterval(text: string): Interval | undefined {
  // `(i || ' days')::interval` is read for every sampled row, so one unit is parsed once and scaled.
  const quantity = QUANTITY.exec(text.toLowerCase());
  if (!quantity) return readFields(text);
  const name = quantity[2] === "" ? "s" : quantity[2]!;
  const unit = units.get(name) ?? readFields(`1 ${name}`);
  if (!unit) return undefined;
  units.set(name, unit);
  const count = Number(quantity[1]);
  const months = Math.trunc(unit.months * count) + 0;
  return { us: Math.round(unit.us * count), months };
}

function readFields(text: string): Interval | undefined {
  if (/^P[\dT]/.test(text)) return withParser(text);
  let extraUs = 0;
  const lower = text.toLowerCase();
  const rest = lower
    .replace(/^@|\bago$|,/g, " ")
    .replace(CLOCK, (_all, sign: string, hours: string, minutes: string, seconds?: string) => {
      extraUs += (sign === "-" ? -1 : 1) * clockUs(hours, minutes, seconds);
      return "";
    })
    .replace(OTHER_UNITS, (_all, count: string, unit: string) => {
      extraUs += Number(count) * (unit.startsWith("w") ? 7 * DAY_US : 1);
      return "";
    })
    .replaceAll("+", "")
    .trim();
  const fields = rest === "" && /\d/.test(text) ? { us: 0, months: 0 } : withParser(rest);
  const sign = lower.endsWith("ago") ? -1 : 1;
  return fields && { us: sign * Math.round(fields.us + extraUs) + 0, months: sign * fields.months + 0 };
}

function withParser(text: string): Interval | undefined {
  try {
    const {
      years = 0,
      months = 0,
      days = 0,
      hours = 0,
      minutes = 0,
      seconds = 0,
      milliseconds = 0,
    } = parseIntervalLiteral(text);
    const allMonths = 12 * years + months;
    const timeUs = hours * HOUR_US + minutes * MINUTE_US + seconds * SECOND_US + milliseconds * 1000;
    return { us: Math.round(allMonths * MONTH_US + days * DAY_US + timeUs), months: Math.trunc(allMonths) };
  } catch {
    return undefined;
  }
}

export function formatInterval({ us, months }: Interval): string {
  const restUs = us - months * MONTH_US;
  const timeUs = restUs % DAY_US;
  const counts = { year: Math.trunc(months / 12), mon: months % 12, day: Math.trunc(restUs / DAY_US) };
  const fields = Object.entries(counts)
    .filter(([, count]) => count !== 0)
    .map(([unit, count]) => `${String(count)} ${unit}${count === 1 ? "" : "s"}`);
  if (timeUs !== 0 || fields.length === 0) fields.push((timeUs < 0 ? "-" : "") + formatClock(Math.abs(timeUs)));
  return fields.join(" ");
}
