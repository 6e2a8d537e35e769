/**
 * interval. A value is its length in microseconds with months of 30 days, which is how interval_cmp() orders them.
 * pgsql-ast-parser reads the units that it knows; the rest are rewritten into those.
 */
import { parseIntervalLiteral } from "pgsql-ast-parser";
import { lazy } from "../../common/lazy";
import { clockUs, DAY_US, formatClock, HOUR_US, MINUTE_US, MONTH_US, SECOND_US } from "../datetime";
import type { TypeFamily } from "../value";

export interface Interval {
  /** The whole length, months included. */
  us: number;
  months: number;
  /** How much was written in days, which tells '1 day' from '24 hours'. If absent, all the whole days. */
  days?: number;
}

const NUMBER = String.raw`[+-]?(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?`;
const QUANTITY = new RegExp(`^(${NUMBER}) ?([a-z]*)$`);
const OTHER_UNITS = new RegExp(String.raw`(${NUMBER}) ?(w|weeks?|us|usecs?|microseconds?)\b`, "g");
const CLOCK = /([+-]?)\b(\d+):(\d\d?)(?::(\d\d?(?:\.\d*)?))?/;

const YEARS_IN: Record<string, number> = { dec: 10, cen: 100, mil: 1000 };
const LONG_UNITS = new RegExp(String.raw`(${NUMBER}) ?(decades?|century|centuries|millennium|millennia)\b`, "g");

/** `(i || ' days')::interval` is read for every sampled row, so the usual units are parsed once and then scaled. */
const UNITS = new Map(
  ["second", "minute", "min", "hour", "day", "week", "month", "year", "millisecond", "microsecond"].flatMap((unit) => {
    const one = lazy(() => readFields(`1 ${unit}`));
    return [unit, `${unit}s`].map((name) => [name, one] as const);
  }),
);

export function readInterval(text: string): Interval | undefined {
  const quantity = QUANTITY.exec(text.toLowerCase());
  if (!quantity) return readFields(text);
  const name = quantity[2] === "" ? "second" : quantity[2]!;
  const unit = UNITS.get(name)?.() ?? readFields(`1 ${name}`);
  if (!unit) return undefined;
  const count = Number(quantity[1]);
  const months = Math.trunc(unit.months * count) + 0;
  const us = Math.round(unit.us * count);
  return unit.months === 0 && unit.days === 0 ? { us, months, days: 0 } : { us, months };
}

function readFields(text: string): Interval | undefined {
  if (/^P[\dT]/.test(text)) return withParser(text);
  let extraUs = 0;
  let weekDays = 0;
  const lower = text.toLowerCase();
  const rest = lower
    .replace(/^@|\bago$|,/g, " ")
    .replace(/(?<=[a-df-z])(?=\d)/g, " ")
    .replace(/^(\d+)-(\d+)\b/, "$1 years $2 months")
    .replace(LONG_UNITS, (_all, count: string, unit: string) => `${Number(count) * YEARS_IN[unit.slice(0, 3)]!} years`)
    .replace(CLOCK, (_all, sign: string, hours: string, minutes: string, seconds?: string) => {
      extraUs += (sign === "-" ? -1 : 1) * clockUs(hours, minutes, seconds);
      return "";
    })
    .replace(OTHER_UNITS, (_all, count: string, unit: string) => {
      if (unit.startsWith("w")) weekDays += 7 * Number(count);
      else extraUs += Number(count);
      return "";
    })
    .replaceAll("+", "")
    .trim();
  const fields = rest === "" && /\d/.test(text) ? { us: 0, months: 0 } : withParser(rest);
  const sign = lower.endsWith("ago") ? -1 : 1;
  if (!fields) return undefined;
  const us = sign * Math.round(fields.us + extraUs + weekDays * DAY_US) + 0;
  return { us, months: sign * fields.months + 0, days: sign * Math.trunc((fields.days ?? 0) + weekDays) + 0 };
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
    return {
      us: Math.round(allMonths * MONTH_US + days * DAY_US + timeUs),
      months: Math.trunc(allMonths),
      days: Math.trunc(days + (allMonths % 1) * 30),
    };
  } catch {
    return undefined;
  }
}

export function formatInterval({ us, months, days }: Interval): string {
  const restUs = us - months * MONTH_US;
  const day = days ?? Math.trunc(restUs / DAY_US);
  const timeUs = restUs - day * DAY_US;
  const counts = { year: Math.trunc(months / 12), mon: months % 12, day };
  const fields = Object.entries(counts)
    .filter(([, count]) => count !== 0)
    .map(([unit, count]) => `${String(count)} ${unit}${count === 1 ? "" : "s"}`);
  if (timeUs !== 0 || fields.length === 0) fields.push((timeUs < 0 ? "-" : "") + formatClock(Math.abs(timeUs)));
  return fields.join(" ");
}

export const INTERVAL_TYPES: TypeFamily = {
  interval: {
    category: "interval",
    lengthBytes: 16,
    alignBytes: 8,
    label: "interval",
    unequalImages: true,
    read: (text) => readInterval(text.trim())?.us,
    print: (us) => formatInterval({ us: Number(us), months: 0 }),
  },
};
