/** Date and time functions, in UTC. Only an interval whose months are known when it is bound follows the calendar. */
import { castTo } from "../cast";
import {
  addMonths,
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
import type { Expression, Value } from "../expression";
import { isConstant, strictCall } from "../nodes";
import { finite } from "../../types/numbers";
import { INTERVAL, isNumber, TEXT, TIMESTAMPTZ, typeCategory } from "../../types/types";
import { define, type Signature } from "./signature";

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

function dayOfYear(us: number): number {
  return Math.floor((us - midnightUs(civilDate(us).year, 1, 1)) / DAY_US) + 1;
}

/** An ISO week belongs to the year of its Thursday. */
function thursdayUs(us: number): number {
  return us + (4 - (dayOfWeek(us) || 7)) * DAY_US;
}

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
  doy: dayOfYear,
  week: (us) => Math.ceil(dayOfYear(thursdayUs(us)) / 7),
  isoyear: (us) => civilDate(thursdayUs(us)).year,
  decade: (us) => Math.floor(civilDate(us).year / 10),
  century: (us) => Math.ceil(civilDate(us).year / 100),
} satisfies Record<string, (us: number) => number>;

const FIELDS_BY_NAME = new Map(Object.entries(FIELDS));

function extract(field: string, us: number): number | null {
  return finite(FIELDS_BY_NAME.get(unitName(field))?.(us) ?? NaN);
}

function extractFromInterval(field: string, us: number): number | null {
  const unit = unitName(field);
  if (unit === "day") return Math.trunc(us / DAY_US) + 0;
  if (unit !== "epoch" && !UNITS_US.has(unit)) return null;
  return Math.sign(us) * (extract(unit, Math.abs(us)) ?? 0) + 0;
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
  define(
    "date_bin",
    "interval timestamptz timestamptz -> timestamptz | interval timestamp timestamp -> timestamp",
    bin,
  ),
  ...Object.entries({ extract: "numeric", date_part: "float8" }).flatMap(([name, type]) => [
    define(name, `text timestamptz -> ${type} | text timestamp -> ${type} | text time -> ${type}`, extract),
    define(name, `text date -> ${type}`, (field: string, days: number) => extract(field, days * DAY_US)),
    define(name, `text interval -> ${type}`, extractFromInterval),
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

/** AT TIME ZONE. Zones other than UTC are not computed. */
export function atTimeZone([zone, moment]: Expression[]): Expression | undefined {
  if (!zone || !moment) return undefined;
  const plain = moment.type.name === "timestamp";
  const isUtc = isConstant(zone) && /^(etc\/)?(utc|gmt|z)$/i.test(String(zone.value));
  const args = [castTo(zone, TEXT), plain ? moment : castTo(moment, TIMESTAMPTZ)];
  return strictCall(
    "timezone",
    plain ? TIMESTAMPTZ : { name: "timestamp" },
    args,
    isUtc ? (_zone: string, us: number) => us : undefined,
  );
}

/** Redoes a bound call with calendar months, if it has any: `plain` took each for 30 days. */
export function followCalendar(name: string, args: Expression[], plain: Expression): Expression {
  if (plain.type.name === INTERVAL.name) {
    const months = isConstant(plain) ? foldedMonths(name, args) : 0;
    return isConstant(plain) && months ? { ...plain, months } : plain;
  }
  if (typeCategory(plain.type) !== "timestamp" || (name !== "+" && name !== "-")) return plain;
  const [moment, span] = args[0]?.type.name === INTERVAL.name ? args.toReversed() : args;
  const monthsIn = span && monthCounter(span);
  if (!moment || !span || !monthsIn) return plain;
  const unitUs = moment.type.name === "date" ? DAY_US : 1;
  const sign = name === "+" ? 1 : -1;
  return strictCall(name, plain.type, [moment, span], (start: number, us: number) => {
    const months = monthsIn(us);
    return finite(addMonths(start * unitUs, sign * months) + sign * (us - months * MONTH_US));
  });
}

function foldedMonths(name: string, args: Expression[]): number {
  const constants = args.filter(isConstant);
  const [a = 0, b = 0] = constants.map(({ type, value, months = 0 }) =>
    type.name === INTERVAL.name ? months : isNumber(type) ? Number(value) : 0,
  );
  if (name === "make_interval") return 12 * a + b;
  if (name === "-") return args.length === 1 ? -a : a - b;
  return Math.trunc(name === "+" ? a + b : name === "*" ? a * b : name === "/" && b !== 0 ? a / b : 0);
}

/** How many calendar months there are in a value of this interval expression. */
function monthCounter(span: Expression): ((us: number) => number) | undefined {
  if (!isConstant(span)) return isAllMonths(span) ? (us) => Math.trunc(us / MONTH_US) : undefined;
  const { months } = span;
  return months ? () => months : undefined;
}

/** `i * interval '1 month'`, `(i || ' years')::interval` or `make_interval(months => i)`. */
function isAllMonths(span: Expression): boolean {
  if (isConstant(span)) {
    return span.months ? span.value === span.months * MONTH_US : /^ *(mon(th)?|year)s?$/i.test(String(span.value));
  }
  if (span.kind !== "call") return false;
  if (span.name === "make_interval") return span.args.slice(2).every((arg) => isConstant(arg) && arg.value === 0);
  return ["*", "cast", "||"].includes(span.name) && span.args.some(isAllMonths);
}
