/**
 * Dates and times, as datetime.c reads and prints them with DateStyle "ISO, MDY". A date is days since 1970, a
 * timestamp is microseconds since then, and a time is microseconds since midnight. A timetz is kept in UTC.
 */
import {
  civilDate,
  clockUs,
  DAY_US,
  formatClock,
  HOUR_US,
  MONTH_NAMES,
  roundFraction,
  timeOfDayUs,
  validMidnightUs,
  zeroPad,
} from "../datetime";
import { fixedZone, sessionZone, zoneByAbbreviationOrName, type TimeZone } from "../time-zone";
import type { DataType, TypeDefinition, TypeFamily, Value } from "../value";

const DATE_FORMS = [
  /^(?<year>\d{4,6})[-/.](?<month>\d\d?)[-/.](?<day>\d\d?)/,
  /^(?<year>\d{4})(?<month>\d\d)(?<day>\d\d)/,
  /^(?<month>\d\d?)[-/](?<day>\d\d?)[-/](?<year>\d{4})/,
  /^(?<month>[a-z]{3,9})[ -](?<day>\d\d?),?[ -](?<year>\d{4})/,
  /^(?<day>\d\d?)[ -](?<month>[a-z]{3,9})[ -](?<year>\d{4})/,
];
const TIME_FORM = /^(?:(\d\d?):([0-5]?\d)(?::(\d\d?(?:\.\d*)?))? ?([ap]m\b)?)? ?([+-][\d:]+|[a-z][\w/+-]*)?$/;
const SPECIAL_MOMENTS = new Map([
  ["epoch", 0],
  ["infinity", Infinity],
  ["+infinity", Infinity],
  ["-infinity", -Infinity],
]);

/** What the clock shows, and its zone if the text names one. */
interface Reading {
  localUs: number;
  zone?: TimeZone;
}

function readZone(text: string): TimeZone | undefined {
  if (!/^[+-]/.test(text)) return zoneByAbbreviationOrName(text);
  const [, sign, hours, minutes, seconds] = /^([+-])(\d\d?)(?::?(\d\d))?(?::(\d\d))?$/.exec(text) ?? [];
  return sign === undefined ? undefined : fixedZone((sign === "-" ? -1 : 1) * clockUs(hours, minutes, seconds));
}

function readClock(text: string): Reading | undefined {
  const match = TIME_FORM.exec(text);
  if (!match) return undefined;
  const [, hours, minutes, seconds, half, zoneText] = match;
  const us = clockUs(hours, minutes, seconds);
  if (us > DAY_US) return undefined;
  const localUs = half ? (us % (12 * HOUR_US)) + (half === "pm" ? 12 * HOUR_US : 0) : us;
  if (zoneText === undefined) return { localUs };
  const zone = readZone(zoneText);
  return zone && { localUs, zone };
}

function readDateAndClock(text: string): Reading | undefined {
  const match = DATE_FORMS.find((form) => form.test(text))?.exec(text);
  if (!match?.groups) {
    const localUs = SPECIAL_MOMENTS.get(text);
    return localUs === undefined ? undefined : { localUs, zone: fixedZone(0) };
  }
  const { year, month = "", day } = match.groups;
  const monthNumber = Number(month) || MONTH_NAMES.findIndex((name) => name.toLowerCase().startsWith(month)) + 1;
  const midnight = validMidnightUs(Number(year), monthNumber, Number(day));
  const clock = readClock(text.slice(match[0].length).replace(/^(t| +)/, ""));
  return midnight === undefined || !clock ? undefined : { ...clock, localUs: midnight + clock.localUs };
}

function readError(text: string): string | undefined {
  if (/^\d{4}-\d\d?-\d\d?$/.test(text)) return `date/time field value out of range: "${text}"`;
  const zone = /\d ?([a-z]+\/[\w/+-]+)$/.exec(text.toLowerCase())?.[1];
  return zone === undefined || readZone(zone) ? undefined : `time zone "${zone}" not recognized`;
}

function formatDate(us: number): string {
  const { year, month, day } = civilDate(us);
  return `${zeroPad(year, 4)}-${zeroPad(month)}-${zeroPad(day)}`;
}

function formatTimestamp(us: number): string {
  return `${formatDate(us)} ${formatClock(timeOfDayUs(us))}`;
}

function formatInstant(us: number, { timeZone }: DataType): string {
  const localUs = sessionZone(timeZone).toLocal(us);
  const offset = formatClock(Math.abs(localUs - us)).replace(/(:00)+$/, "");
  return formatTimestamp(localUs) + (localUs < us ? "-" : "+") + offset;
}

/** `valueOf` decides what becomes of a zone in the text. A type without one ignores it, as PostgreSQL does. */
function moment(
  valueOf: (reading: Reading, type: DataType) => Value,
  format: (value: number, type: DataType) => string,
): Pick<TypeDefinition, "read" | "readError" | "print"> {
  return {
    read: (text, type) => {
      const reading = readDateAndClock(text.trim().toLowerCase());
      return reading && valueOf(reading, type);
    },
    readError,
    print: (value, type) => (Number.isFinite(value) ? format(Number(value), type) : String(value).toLowerCase()),
  };
}

function readTime(text: string): Reading | undefined {
  return text.includes(":") ? readClock(text.trim().toLowerCase()) : undefined;
}

export const DATETIME_TYPES: TypeFamily = {
  date: {
    category: "date",
    lengthBytes: 4,
    alignBytes: 4,
    ...moment(
      ({ localUs }) => Math.floor(localUs / DAY_US),
      (days) => formatDate(days * DAY_US),
    ),
  },
  timestamp: {
    category: "timestamp",
    lengthBytes: 8,
    alignBytes: 8,
    label: "timestamp% without time zone",
    ...moment(({ localUs }, { modifiers }) => roundFraction(localUs, modifiers?.[0]), formatTimestamp),
  },
  timestamptz: {
    category: "timestamp",
    lengthBytes: 8,
    alignBytes: 8,
    label: "timestamp% with time zone",
    ...moment(
      ({ localUs, zone }, { modifiers, timeZone }) =>
        roundFraction((zone ?? sessionZone(timeZone)).toInstant(localUs), modifiers?.[0]),
      formatInstant,
    ),
  },
  time: {
    category: "time",
    lengthBytes: 8,
    alignBytes: 8,
    label: "time% without time zone",
    read: (text) => readTime(text)?.localUs,
    print: (us) => formatClock(Number(us)),
  },
  timetz: {
    category: "time",
    lengthBytes: 12,
    alignBytes: 8,
    label: "time% with time zone",
    read: (text) => {
      const reading = readTime(text);
      return reading?.zone?.toInstant(reading.localUs) ?? reading?.localUs;
    },
    print: (us) => `${formatClock(Number(us))}+00`,
  },
};
