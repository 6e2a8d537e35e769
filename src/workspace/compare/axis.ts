/** The values that a sweep gives one factor: `0,4,16`, `1..64` by doubling, or `0..32+8` by steps. */
import { isSetting, showSetting, valuesOn } from "../../settings/settings";
import type { Values } from "../../settings/values";
import type { Query } from "../script/query";
import { canonical, factor, valueLabel } from "./factors";
import { ComparisonError } from "./scenario";

export const MAX_AXIS_VALUES = 128;

export interface AxisRequest {
  name: string;
  /** Empty for the usual ones. */
  values: string;
}

export interface Axis {
  name: string;
  values: string[];
  labels: string[];
}

const USUAL_VALUES = new Map(
  Object.entries({
    limit: "1..4096",
    effective_io_concurrency: "0..128",
    io_workers: "1..32",
    io_min_workers: "1..32",
    io_max_workers: "1..32",
    io_combine_limit: "8kB..128kB",
    io_max_combine_limit: "8kB..1MB",
    io_max_concurrency: "1..256",
    read_stream_threshold: "0..256",
    shared_buffers: "16MB..16GB",
    work_mem: "64kB..256MB",
    random_page_cost: "1,1.1,1.5,2,3,4,8",
    debug_io_direct: "'',data",
    "scanlens.page_fault": "0,0.5us..8us",
    "scanlens.cache": "cold,indexes,25%,50%,75%,90%,os,warm",
    "scanlens.read_latency": "25us..6400us",
    "scanlens.worker_handoff": "0,10us..320us",
    "scanlens.read_ahead_kb": "0,16..4096",
    "scanlens.cpus": "1..32",
  }),
);

/**
 * The values to sweep if the user gives none. A factor that is not listed above takes each of its choices, or, if it is
 * a number, from an eighth to eight times its present value.
 */
export function usualValues({ settings }: Query, name: string): string {
  const usual = USUAL_VALUES.get(name) ?? factor(name).values.choices?.join(",");
  if (usual !== undefined || !isSetting(name)) return usual ?? "";
  const values = valuesOn(settings["scanlens.server"], name);
  const scaled = [0.125, 0.25, 0.5, 1, 2, 4, 8].map((scale) => values.parse(String(scale * Number(settings[name]))));
  const shown = scaled.flatMap((value) => (value === undefined ? [] : values.show(value)));
  return [...new Set(shown)].join(",") || showSetting(settings, name);
}

/** Throws SettingError or ComparisonError. */
export function readAxis(query: Query, request: AxisRequest): Axis {
  const name = request.name.toLowerCase();
  const items = (request.values.trim() || usualValues(query, name)).split(",").map((item) => item.trim());
  const texts = items.flatMap((item) => expandRange(name, item.replace(/^'(.*)'$/, "$1")));
  const values = [...new Set(texts.map((text) => canonical([name, text])[1]))];
  if (values.length > MAX_AXIS_VALUES) throw tooManyValuesError(name);
  return { name, values, labels: values.map((value) => valueLabel([name, value])) };
}

function expandRange(name: string, item: string): string[] {
  const [, from, to, by] = /^(\d[\w.%]*?) *\.\. *([\w.%]+)(?: *\+ *([\w.%]+))?$/.exec(item) ?? [];
  if (from === undefined || to === undefined) return [item];
  const { values } = factor(name);
  const [first, last] = [numberIn(name, values, from), numberIn(name, values, to)];
  const step = by === undefined ? undefined : numberIn(name, values, by);
  if (first > last || step === 0) throw new ComparisonError(`the range ${item} of ${name} does not rise`);
  const numbers: number[] = [];
  for (let value = first; value < last; value = next(value, step)) {
    if (numbers.push(value) > MAX_AXIS_VALUES) throw tooManyValuesError(name);
  }
  return [...numbers, last].map((value) => values.show(value));
}

function next(value: number, step: number | undefined): number {
  return step === undefined ? 2 * value || 1 : Number((value + step).toPrecision(13));
}

function numberIn(name: string, values: Values<unknown>, text: string): number {
  const value = values.parse(canonical([name, text])[1]);
  if (typeof value !== "number") throw new ComparisonError(`${name} takes a list of values here, not a range`);
  return value;
}

function tooManyValuesError(name: string): ComparisonError {
  return new ComparisonError(`too many values for ${name}: the limit is ${MAX_AXIS_VALUES}`);
}
