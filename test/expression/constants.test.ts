import { expect, test } from "vitest";
import { deparse } from "../../src/expression/deparse";
import type { Constant } from "../../src/expression/expression";
import { typeLabel, withoutModifiers } from "../../src/types/types";
import { parseValue } from "../../src/types/values";
import { Unsupported } from "../../src/common/unsupported";
import { bound, read, SCOPE } from "./scope";

type Recorded = { sql: string; type: string; value: string | null; explain: string; error?: string; timeZone?: string };
const RECORDED = JSON.parse(read("constants.json")) as Recorded[];

/** The type and value agree, but not the text. */
const SPELLED_OTHERWISE = [
  // A computed numeric has no scale.
  ...["7 / 2.0", "1 / 3.0", "2.0 ^ 10", "1.5 * 2", "1.10 + 2.20", "round(1.5, 3)"],
  ...["extract(epoch from interval '1 day')", "extract(epoch from interval '1 year')", "123456789012345678.25 * 2.2"],
  // An interval has no field mask, and once computed does not tell days from hours.
  ...["interval '90' day", "interval '3' month", "interval '1' year", "interval '1 hour' * 48"],
  // Folded sooner than PostgreSQL does it.
  ...["'d' || date '2024-01-02'", "(1, 2) < (1, 3)", "(5 || ' days')::interval"],
  // A literal passed as "any" is text.
  ...["concat('a', null, 1, true)", "concat_ws('-', 'a', null, 2)", "format('%s-%L-%5s', 1, 'x', 'y')"],
  ...["format('%I', 'Big')", "jsonb_build_object('k', 1, 'at', date '2024-01-01')", "json_build_object('k', 'v')"],
];

/** A quotient of short numerics keeps a double's digits, where PostgreSQL has 16 to 20. */
const APPROXIMATE = ["1 / 3.0"];

const WORDED_OTHERWISE = ["sqrt(-1)"];

function check({ sql, type, value, explain, error, timeZone }: Recorded) {
  if (error !== undefined) {
    expect(() => bound(sql)).toThrow(Unsupported);
    if (!WORDED_OTHERWISE.includes(sql)) expect(() => bound(sql)).toThrow(error);
    return;
  }
  const result = bound(sql, { ...SCOPE, timeZone }) as Constant;
  expect(typeLabel(withoutModifiers(result.type)).replace("bpchar", "character")).toBe(type);
  if (APPROXIMATE.includes(sql)) expect(result.value).toBeCloseTo(Number(value), 15);
  else expect(result.value).toBe(value === null ? null : parseValue(withoutModifiers(result.type), value));
  if (!SPELLED_OTHERWISE.includes(sql)) expect(deparse(result)).toBe(explain);
}

test.each(RECORDED)("$sql is as in PostgreSQL", check);
