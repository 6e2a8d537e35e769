/**
 * Parses and prints the values of settings, with their units and ranges, like parse_int() and ShowGUCOption() in
 * PostgreSQL 18's guc.c. Omitted: octal and hexadecimal numbers.
 */
import { roundHalfEven } from "../types/numbers";

/** The values that one setting accepts. */
export interface Values<T> {
  readonly type: "boolean" | "integer" | "real" | "enum" | "string";
  /** Completes "must be …". */
  readonly range: string;
  /** The unit of a bare number. */
  readonly unit?: Unit;
  readonly min?: number;
  readonly max?: number;
  /** Every value of an enum; suggestions otherwise. */
  readonly choices?: readonly string[];
  /** Undefined if the text is not a valid value. */
  parse(text: string): T | undefined;
  show(value: T): string;
}

export type Unit = "kB" | "8kB" | "MB" | "us" | "ms";

type Scale = ReadonlyMap<string, number>;

const BYTES: Scale = new Map(Object.entries({ TB: 2 ** 40, GB: 2 ** 30, MB: 2 ** 20, kB: 2 ** 10, B: 1 }));
const MICROSECONDS: Scale = new Map(Object.entries({ s: 1e6, ms: 1e3, us: 1 }));
const UNITS: Record<Unit, { scale: Scale; size: number; hint: string }> = {
  kB: { scale: BYTES, size: 1024, hint: "units are B, kB, MB, GB and TB" },
  "8kB": { scale: BYTES, size: 8192, hint: "units are B, kB, MB, GB and TB" },
  MB: { scale: BYTES, size: 2 ** 20, hint: "units are B, kB, MB, GB and TB" },
  us: { scale: MICROSECONDS, size: 1, hint: "units are us, ms and s" },
  ms: { scale: new Map([["min", 60e6], ...MICROSECONDS]), size: 1e3, hint: "units are us, ms, s and min" },
};

function parseNumber(text: string, unit?: Unit): number | undefined {
  const [, digits, suffix] = /^([+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][+-]?\d+)?)\s*([a-zA-Z]*)$/.exec(text) ?? [];
  if (digits === undefined) return undefined;
  if (!suffix) return Number(digits);
  const factor = unit && UNITS[unit].scale.get(suffix);
  return unit && factor ? (Number(digits) * factor) / UNITS[unit].size : undefined;
}

/** In the largest unit that leaves no remainder. */
function showNumber(value: number, unit?: Unit): string {
  if (!unit || value <= 0) return String(value);
  const amount = value * UNITS[unit].size;
  const [name, factor] = [...UNITS[unit].scale].find(([, size]) => amount % size === 0) ?? [unit, 1];
  return `${amount / factor}${name}`;
}

function numeric(type: "integer" | "real", min: number, max: number, unit?: Unit): Values<number> {
  const bounds =
    max === Number.MAX_VALUE ? `of at least ${min}` : `from ${showNumber(min, unit)} to ${showNumber(max, unit)}`;
  const noun = type === "integer" ? "an integer" : "a number";
  return {
    type,
    min,
    max,
    unit,
    range: unit ? `${bounds} (${UNITS[unit].hint})` : `${noun} ${bounds}`,
    parse(text) {
      const exact = parseNumber(text, unit) ?? NaN;
      const value = type === "integer" ? roundHalfEven(exact) : exact;
      return value >= min && value <= max ? value : undefined;
    },
    show: (value) => showNumber(value, unit),
  };
}

export function integer(min: number, max: number, unit?: Unit): Values<number> {
  return numeric("integer", min, max, unit);
}

export function real(min: number, max = Number.MAX_VALUE, unit?: Unit): Values<number> {
  return numeric("real", min, max, unit);
}

export function except(excluded: number, numbers: Values<number>): Values<number> {
  return {
    ...numbers,
    range: `${numbers.range}, other than ${excluded}`,
    parse: (text) => (numbers.parse(text) === excluded ? undefined : numbers.parse(text)),
  };
}

const TRUTHS = Object.entries({
  on: true,
  off: false,
  true: true,
  false: false,
  yes: true,
  no: false,
  1: true,
  0: false,
});

export const BOOLEAN: Values<boolean> = {
  type: "boolean",
  range: "on or off",
  choices: ["on", "off"],
  /** Any unambiguous prefix will do. */
  parse(text) {
    const matches = TRUTHS.filter(([word]) => word.startsWith(text.toLowerCase()));
    return matches.length === 1 ? matches[0]?.[1] : undefined;
  },
  show: (value) => (value ? "on" : "off"),
};

/** "a, b or c" */
export function alternatives(words: readonly string[]): string {
  return words.length < 2 ? words.join("") : `${words.slice(0, -1).join(", ")} or ${words.slice(-1).join("")}`;
}

export function oneOf<const T extends string>(choices: readonly T[]): Values<T> {
  return {
    type: "enum",
    range: alternatives(choices),
    choices,
    parse: (text) => choices.find((choice) => choice === text.toLowerCase()),
    show: (value) => value,
  };
}

export function listOf<const T extends string>(words: readonly T[]): Values<readonly T[]> {
  const word = oneOf(words);
  return {
    type: "string",
    range: `empty, or a list of ${word.range}`,
    choices: ["", ...words],
    parse(text) {
      const items = text === "" ? [] : text.split(",").map((item) => word.parse(item.trim()));
      return items.includes(undefined) ? undefined : words.filter((each) => items.includes(each));
    },
    show: (value) => value.join(","),
  };
}

export function nameOrPath(names: readonly string[], range: string): Values<string> {
  return {
    type: "string",
    range,
    choices: names,
    parse: (text) => oneOf(names).parse(text) ?? (text || undefined),
    show: (value) => value,
  };
}

/** A share from 0 to 1, written as a percentage. */
export const PERCENTAGE: Values<number> = {
  type: "string",
  range: "a percentage from 0% to 100%",
  parse(text) {
    const percent = text.endsWith("%") ? real(0, 100).parse(text.slice(0, -1).trimEnd()) : undefined;
    return percent === undefined ? undefined : percent / 100;
  },
  show: (share) => `${Number((100 * share).toPrecision(12))}%`,
};

export function wordOrNumber<const T extends string>(words: readonly T[], numbers: Values<number>): Values<T | number> {
  return {
    type: "string",
    range: `${words.join(", ")}, or ${numbers.range}`,
    unit: numbers.unit,
    choices: words,
    parse: (text) => oneOf(words).parse(text) ?? numbers.parse(text),
    show: (value) => (typeof value === "number" ? numbers.show(value) : value),
  };
}
