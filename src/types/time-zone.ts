/** Time zones by name, from Temporal's copy of the IANA database. Omitted: POSIX zones with rules for summer time. */
import * as ZonedDateTime from "temporal-polyfill/fns/ZonedDateTime";
import { memoize } from "../common/lazy";
import { Unsupported } from "../common/unsupported";
import { clockUs, DAY_US, HOUR_US } from "./datetime";

export interface TimeZone {
  /** From an instant to what the zone's clocks show then. */
  toLocal: (us: number) => number;
  toInstant: (localUs: number) => number;
}

/** The commonest of PostgreSQL's default timezone_abbreviations, in hours east of Greenwich. */
// prettier-ignore
const ABBREVIATIONS: Partial<Record<string, number>> = {
  z: 0, zulu: 0, utc: 0, gmt: 0, wet: 0, bst: 1, cet: 1, met: 1, cest: 2, eet: 2, ist: 2, sast: 2, eest: 3, msk: 3,
  hkt: 8, jst: 9, kst: 9, aest: 10, aedt: 11, nzst: 12, nzdt: 13, brt: -3, adt: -3, ast: -4, edt: -4, est: -5, cdt: -5,
  cst: -6, mdt: -6, mst: -7, pdt: -7, pst: -8, akdt: -8, akst: -9, hst: -10,
};

export function fixedZone(offsetUs: number): TimeZone {
  return { toLocal: (us) => us + offsetUs, toInstant: (us) => us - offsetUs };
}

const UTC = fixedZone(0);

export function isUtc(setting: string): boolean {
  return /^(etc\/)?(utc|gmt)$/i.test(setting);
}

/** The zone of a value of TimeZone, like check_timezone(). A bare number is hours east of Greenwich. */
export function sessionZone(setting: string | undefined): TimeZone {
  if (setting === undefined || isUtc(setting)) return UTC;
  const zone = /^[+-]?\d\d?(\.\d+)?$/.test(setting) ? fixedZone(Number(setting) * HOUR_US) : zoneByName(setting);
  if (!zone) throw new Unsupported(`invalid value for parameter "TimeZone": "${setting}"`);
  return zone;
}

/** The zone in a literal or after AT TIME ZONE, like DecodeTimezoneName(). An abbreviation comes before a name. */
export function zoneByAbbreviationOrName(name: string): TimeZone | undefined {
  const hours = ABBREVIATIONS[name.toLowerCase()];
  return typeof hours === "number" ? fixedZone(hours * HOUR_US) : zoneByName(name);
}

function zoneByName(name: string): TimeZone | undefined {
  // POSIX counts hours west of Greenwich, so UTC+3 is behind it.
  const posix = /^(?:[a-z]{3,}|<[^>]+>)?([+-]?)(\d\d?)(?::(\d\d))?$/i.exec(name);
  if (posix) return fixedZone((posix[1] === "-" ? 1 : -1) * clockUs(posix[2], posix[3]));
  try {
    return /^[a-z]/i.test(name) ? ianaZone(ZonedDateTime.create(0n, name).timeZoneId) : undefined;
  } catch {
    return undefined;
  }
}

/** Temporal's range, less a margin. Beyond it, and at the infinities, the offset is taken for zero. */
const LAST_DAY = 1e8 - 2;

function ianaZone(id: string): TimeZone {
  const exactOffsetUs = (us: number): number =>
    ZonedDateTime.offsetNanoseconds(ZonedDateTime.create(BigInt(Math.floor(us / 1000)) * 1_000_000n, id)) / 1000;
  // Temporal is too slow to ask for every row, so it is asked once for each day on which the offset does not change.
  const offsetAtStartOf = memoize((day: number) => exactOffsetUs(day * DAY_US));
  const offsetUs = (us: number): number => {
    const day = Math.floor(us / DAY_US);
    if (!(Math.abs(day) < LAST_DAY)) return 0;
    return offsetAtStartOf(day) === offsetAtStartOf(day + 1) ? offsetAtStartOf(day) : exactOffsetUs(us);
  };
  return {
    toLocal: (us) => us + offsetUs(us),
    // As in DetermineTimeZoneOffset(), a skipped time has the offset before the change, a repeated one that after it.
    toInstant: (localUs) => {
      const [before, after] = [offsetUs(localUs - DAY_US), offsetUs(localUs + DAY_US)];
      return localUs - (before === after || offsetUs(localUs - after) === after ? after : before);
    },
  };
}
