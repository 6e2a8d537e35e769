/** A setting that is a point in time, in µs since 1970. It is written as a timestamptz, in UTC unless it names a zone. */
import { DATETIME_TYPES } from "../types/families/datetime";
import type { Values } from "./values";

/** Importing it from types.ts would load every type when the extension activates. */
const TIMESTAMPTZ = { name: "timestamptz" };
const DEFINITION = DATETIME_TYPES.timestamptz!;

export const INSTANT: Values<number> = {
  type: "string",
  range: "a date or a time, such as 2026-03-01 12:00+01",
  parse(text) {
    const us = Number(DEFINITION.read(text, TIMESTAMPTZ));
    return Number.isFinite(us) ? us : undefined;
  },
  show: (us) => DEFINITION.print(us, TIMESTAMPTZ),
};
