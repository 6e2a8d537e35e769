/** The calendar, over microseconds since 1970 on a clock with no zone. Years before 1 are left out. */

export const SECOND_US = 1e6;
export const MINUTE_US = 60 * SECOND_US;
export const HOUR_US = 60 * MINUTE_US;
export const DAY_US = 24 * HOUR_US;
/** A month as intervals compare it. */
export const MONTH_US = 30 * DAY_US;

export const MONTH_NAMES =
  "January February March April May June July August September October November December".split(" ");

export interface CivilDate {
  year: number;
  month: number;
  day: number;
}

/** This and `midnightUs` run for every row, so they use Date, which is native and many times quicker than Temporal. */
export function civilDate(us: number): CivilDate {
  const date = new Date(Math.floor(us / 1000));
  return { year: date.getUTCFullYear(), month: date.getUTCMonth() + 1, day: date.getUTCDate() };
}

/** Months and days out of range carry over. */
export function midnightUs(year: number, month: number, day: number): number {
  return new Date(0).setUTCFullYear(year, month - 1, day) * 1000;
}

export function validMidnightUs(year: number, month: number, day: number): number | undefined {
  const us = midnightUs(year, month, day);
  const date = civilDate(us);
  return date.month === month && date.day === day ? us : undefined;
}

export function timeOfDayUs(us: number): number {
  return us - Math.floor(us / DAY_US) * DAY_US;
}

/** To the decimal places of a second that a timestamp(p) keeps. */
export function roundFraction(us: number, precision = 6): number {
  const unitUs = 10 ** (6 - Math.min(precision, 6));
  return Math.round(us / unitUs) * unitUs;
}

/** The 31st becomes the last day of a shorter month. */
export function addMonths(us: number, months: number): number {
  if (months === 0 || !Number.isFinite(us)) return us;
  const { year, month, day } = civilDate(us);
  return Math.min(midnightUs(year, month + months, day), midnightUs(year, month + months + 1, 0)) + timeOfDayUs(us);
}

export function zeroPad(value: number, digits = 2): string {
  return String(value).padStart(digits, "0");
}

export function formatClock(us: number): string {
  const whole = Math.round(us);
  const fields = [whole / HOUR_US, (whole % HOUR_US) / MINUTE_US, (whole % MINUTE_US) / SECOND_US];
  const fraction = `.${zeroPad(whole % SECOND_US, 6)}`.replace(/\.?0*$/, "");
  return fields.map((field) => zeroPad(Math.floor(field))).join(":") + fraction;
}

export function clockUs(hours = "0", minutes = "0", seconds = "0"): number {
  return Number(hours) * HOUR_US + Number(minutes) * MINUTE_US + Math.round(Number(seconds) * SECOND_US);
}
