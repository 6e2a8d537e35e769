/**
 * Date and time functions, after timestamp.c. They compute as if in UTC, and `inLocalTime` adapts them to the session's
 * time zone.
 */
import * as PlainDate from "temporal-polyfill/fns/PlainDate";
import { Unsupported } from "../../common/unsupported";
import { fixedZone, sessionZone, zoneByAbbreviationOrName, type TimeZone } from "../../types/time-zone";
import { unitsInConstant } from "./calendar";
import { castTo } from "../cast";
import {
  civilDate,
  DAY_US,
  HOUR_US,
  midnightUs,
  MINUTE_US,
  MONTH_US,
  SECOND_US,
  timeOfDayUs,
  validMidnightUs,
} from "../../types/datetime";
import type { Apply, DataType, Expression, Value } from "../expression";
import { isConstant, rememberLast, strictCall, type Implementation } from "../nodes";
import { finite } from "../../types/numbers";
import { INTERVAL, inTimeZone, TEXT, TIMESTAMPTZ } from "../../types/types";
import { define, type Builder, type Signature } from "./signature";

const WEEK_US = 7 * DAY_US;
const FIRST_MONDAY_US = 4 * DAY_US;
const UNITS_US = new Map(
  Object.entries({
    microsecond: 1,
    millisecond: 1000,
    second: SECOND_US,
    minute: MINUTE_US,
    hour: HOUR_US,
    day: DAY_US,
  }),
);
const UNITS_MONTHS = new Map(Object.entries({ month: 1, quarter: 3, year: 12, decade: 120 }));

function unitName(text: string): string {
  const lower = text.toLowerCase();
  return lower.endsWith("s") ? lower.slice(0, -1) : lower;
}

/** date_bin(): rounds down to a whole number of strides from the origin. */
function bin(strideUs: number, us: number, originUs: number): number | null {
  return strideUs > 0 ? originUs + Math.floor((us - originUs) / strideUs) * strideUs : null;
}

function dateTrunc(field: string, us: number): number | null {
  const unit = unitName(field);
  if (unit === "week") return bin(WEEK_US, us, FIRST_MONDAY_US);
  const months = UNITS_MONTHS.get(unit);
  if (months === undefined) return bin(UNITS_US.get(unit) ?? 0, us, 0);
  const { year, month } = civilDate(us);
  return finite(midnightUs(0, Math.floor((12 * year + month - 1) / months) * months + 1, 1));
}

function dayOfWeek(us: number): number {
  return new Date(Math.floor(us / 1000)).getUTCDay();
}

/** The fields of extract(), each from a timestamp in microseconds since 1970. */
export const FIELDS = {
  epoch: (us) => us / SECOND_US,
  year: (us) => civilDate(us).year,
  quarter: (us) => Math.ceil(civilDate(us).month / 3),
  month: (us) => civilDate(us).month,
  day: (us) => civilDate(us).day,
  hour: (us) => Math.floor(timeOfDayUs(us) / HOUR_US),
  minute: (us) => Math.floor((timeOfDayUs(us) % HOUR_US) / MINUTE_US),
  second: (us) => (timeOfDayUs(us) % MINUTE_US) / SECOND_US,
  millisecond: (us) => (timeOfDayUs(us) % MINUTE_US) / 1000,
  microsecond: (us) => timeOfDayUs(us) % MINUTE_US,
  dow: dayOfWeek,
  isodow: (us) => dayOfWeek(us) || 7,
  doy: isoField(PlainDate.dayOfYear),
  week: isoField(PlainDate.weekOfYear),
  isoyear: isoField(PlainDate.yearOfWeek),
  decade: (us) => Math.floor(civilDate(us).year / 10),
  century: (us) => Math.ceil(civilDate(us).year / 100),
} satisfies Record<string, (us: number) => number>;

/** NaN for an infinity, and beyond the calendar's range. */
function isoField(fieldOf: (date: PlainDate.Record) => number | undefined): (us: number) => number {
  return (us) => {
    const { year, month, day } = civilDate(us);
    return Number.isNaN(year) ? NaN : (fieldOf(PlainDate.create(year, month, day)) ?? NaN);
  };
}

const FIELDS_BY_NAME = new Map(Object.entries(FIELDS));

function extract(field: string, us: number): number | null {
  return finite(FIELDS_BY_NAME.get(unitName(field))?.(us) ?? NaN);
}

/**
 * extract() and date_part() of an interval, like interval_part_common(). Months are known only for a constant. Any
 * other interval is split into whole days and the time that is left.
 */
export function extractFromInterval(name: string, type: DataType): Builder {
  return ([field, span]) => {
    if (!field || span?.type.name !== INTERVAL.name) return undefined;
    const months = isConstant(span) ? unitsInConstant("months", span) : 0;
    return strictCall(name, type, [castTo(field, TEXT), span], (text: string, us: number) => {
      const days = isConstant(span) ? unitsInConstant("days", span) : Math.trunc(us / DAY_US);
      return intervalField(unitName(text), months, days, us - months * MONTH_US - days * DAY_US);
    });
  };
}

function intervalField(unit: string, months: number, days: number, timeUs: number): number | null {
  const years = Math.trunc(months / 12) + 0;
  switch (unit) {
    case "epoch":
      return ((365.25 * years + 30 * (months % 12) + days) * DAY_US + timeUs) / SECOND_US;
    case "year":
      return years;
    case "month":
      return (months % 12) + 0;
    case "day":
      return days + 0;
    case "hour":
      return Math.trunc(timeUs / HOUR_US) + 0;
    default:
      return UNITS_US.has(unit) ? Math.sign(timeUs) * (extract(unit, Math.abs(timeUs)) ?? 0) + 0 : null;
  }
}

function makeInterval(years = 0, months = 0, weeks = 0, days = 0, hours = 0, minutes = 0, seconds = 0): number {
  return (12 * years + months) * MONTH_US + weeks * WEEK_US + days * DAY_US + sinceMidnightUs(hours, minutes, seconds);
}

function sinceMidnightUs(hours: number, minutes: number, seconds: number): number {
  return hours * HOUR_US + minutes * MINUTE_US + Math.round(seconds * SECOND_US);
}

function makeTimestamp(
  year: number,
  month: number,
  day: number,
  hours: number,
  minutes: number,
  seconds: number,
): Value {
  return finite((validMidnightUs(year, month, day) ?? NaN) + sinceMidnightUs(hours, minutes, seconds));
}

const add = (a: number, b: number): number => a + b;
const subtract = (a: number, b: number): number => a - b;
const SHIFTS = "timestamptz interval -> timestamptz | timestamp interval -> timestamp | interval interval -> interval";

export const TIME_FUNCTIONS: Signature[] = [
  define("+", `${SHIFTS} | interval timestamptz -> timestamptz | interval timestamp -> timestamp`, add),
  define("+", "date int4 -> date | int4 date -> date", add),
  define("+", "date interval -> timestamp | date time -> timestamp", (days: number, us: number) => days * DAY_US + us),
  define("+", "interval date -> timestamp", (us: number, days: number) => days * DAY_US + us),
  define("+", "time interval -> time", (a: number, b: number) => timeOfDayUs(a + b)),
  define("-", `${SHIFTS} | date int4 -> date | date date -> int4 | time time -> interval`, subtract),
  define("-", "timestamptz timestamptz -> interval | timestamp timestamp -> interval", subtract),
  define("-", "date interval -> timestamp", (days: number, us: number) => days * DAY_US - us),
  define("-", "time interval -> time", (a: number, b: number) => timeOfDayUs(a - b)),
  define("-", "interval -> interval", (us: number) => 0 - us),
  define("*", "interval float8 -> interval | float8 interval -> interval", (a: number, b: number) =>
    finite(Math.round(a * b) + 0),
  ),
  define("/", "interval float8 -> interval", (us: number, divisor: number) => finite(Math.round(us / divisor) + 0)),
  define("date_trunc", "text timestamptz -> timestamptz | text timestamp -> timestamp", dateTrunc),
  define("date_trunc", "text timestamptz text -> timestamptz", (field: string, us: number, name: string) => {
    const zone = zoneByAbbreviationOrName(name);
    return zone ? truncateIn(zone, field, us) : null;
  }),
  define(
    "date_bin",
    "interval timestamptz timestamptz -> timestamptz | interval timestamp timestamp -> timestamp",
    bin,
  ),
  ...Object.entries({ extract: "numeric", date_part: "float8" }).flatMap(([name, type]) => [
    define(name, `text timestamptz -> ${type} | text timestamp -> ${type} | text time -> ${type}`, extract),
    define(name, `text date -> ${type}`, (field: string, days: number) => extract(field, days * DAY_US)),
  ]),
  define("to_timestamp", "float8 -> timestamptz", (seconds: number) => Math.round(seconds * SECOND_US)),
  define("to_timestamp", "text text -> timestamptz"),
  define("to_date", "text text -> date"),
  define("age", "timestamptz timestamptz? -> interval"),
  define("make_interval", "int4? int4? int4? int4? int4? int4? float8? -> interval", makeInterval),
  define("make_date", "int4 int4 int4 -> date", (year: number, month: number, day: number) =>
    finite((validMidnightUs(year, month, day) ?? NaN) / DAY_US),
  ),
  define("make_time", "int4 int4 float8 -> time", sinceMidnightUs),
  define("make_timestamp", "int4 int4 int4 int4 int4 float8 -> timestamp", makeTimestamp),
  define("make_timestamptz", "int4 int4 int4 int4 int4 float8 -> timestamptz", makeTimestamp),
].flat();

/**
 * date_trunc() in a time zone, like timestamptz_trunc_internal(). A unit shorter than a day keeps the UTC offset, so
 * that the hour that repeats when the clocks go back stays two distinct hours.
 */
function truncateIn(zone: TimeZone, field: string, us: number): Value {
  const localUs = zone.toLocal(us);
  const truncated = dateTrunc(field, localUs);
  if (truncated === null) return null;
  return (UNITS_US.get(unitName(field)) ?? DAY_US) < DAY_US ? us - (localUs - truncated) : zone.toInstant(truncated);
}

/** The signature's implementation, for a session in this zone. */
export function inLocalTime(
  { name, parameters, implementation }: Signature,
  timeZone: string | undefined,
): Implementation | undefined {
  const isZoned =
    name === "make_timestamptz" || (parameters.length === 2 && parameters.some((type) => type.name === "timestamptz"));
  if (timeZone === undefined || !isZoned) return implementation;
  const [zone, apply] = [sessionZone(timeZone), implementation as Apply];
  switch (name) {
    case "date_trunc":
      return (field: string, us: number) => truncateIn(zone, field, us);
    case "extract":
    case "date_part":
      return (field: string, us: number) => extract(field, unitName(field) === "epoch" ? us : zone.toLocal(us));
    case "to_char":
      return (us: number, template: string) => apply(zone.toLocal(us), template);
    case "make_timestamptz":
      return (...fields: number[]) => finite(zone.toInstant(Number(apply(...fields) ?? NaN)));
    default:
      return implementation;
  }
}

/** AT TIME ZONE: converts a timestamptz to the zone's local timestamp, or the reverse. */
export function atTimeZone([given, moment]: Expression[]): Expression | undefined {
  if (!given || !moment) return undefined;
  const zone = given.type.name === INTERVAL.name ? given : castTo(given, TEXT);
  const named = rememberLast(zoneByAbbreviationOrName);
  if (isConstant(zone) && typeof zone.value === "string" && !named(zone.value))
    throw new Unsupported(`time zone "${zone.value}" not recognized`);
  const isLocal = moment.type.name === "timestamp";
  const type = inTimeZone(isLocal ? TIMESTAMPTZ : { name: "timestamp" }, moment.type.timeZone);
  const args = [zone, isLocal ? moment : castTo(moment, TIMESTAMPTZ)];
  return strictCall("timezone", type, args, (which: string | number, us: number) => {
    const found = typeof which === "string" ? named(which) : fixedZone(which);
    return found?.[isLocal ? "toInstant" : "toLocal"](us) ?? null;
  });
}
