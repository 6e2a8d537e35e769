/** Rounds numbers and times as coarsely as the distances between them allow, so that a range keeps its share. */
import { firstWhere } from "../../common/search";
import { DAY_US } from "../../types/datetime";
import type { DataType } from "../../expression/expression";
import { typeCategory } from "../../types/types";

/** A value moves by at most this share of the distance to its neighbour: for a bound, 0.02% of the rows. */
const STEP_PER_GAP = 1 / 50;
const SECOND_US = 1e6;
const CLOCK_STEPS_US = [DAY_US, ...[3600, 600, 60].map((seconds) => seconds * SECOND_US)];
/** One batch may give most rows the same time, and a range of hours must still find them on the right side. */
const COMMON_TIME_STEP_US = 60 * SECOND_US;
/** A number of nine digits or more may identify a person or an account. As a common value it loses its last four. */
const LONG_NUMBER = 1e8;
const LONG_NUMBER_STEP = 1e4;

function isTime(type: DataType): boolean {
  return ["timestamp", "time", "interval"].includes(typeCategory(type));
}

/** A power of ten, or for a time a minute, ten minutes, an hour or a day. */
function stepFor(type: DataType, value: number, gap: number): number {
  // Zero means something to a number, and nothing to a date. So no number is rounded to it.
  const isNumber = ["integer", "fractional"].includes(typeCategory(type));
  const unit = isTime(type) ? DAY_US : 1;
  const alone = isNumber ? Math.abs(value) : unit;
  const most = Math.min((Number.isFinite(gap) ? gap : alone) * STEP_PER_GAP, (isNumber && Math.abs(value)) || Infinity);
  const step = Number(`1e${Math.floor(Math.log10(most || 1))}`);
  if (isTime(type)) return CLOCK_STEPS_US.find((each) => each <= most) ?? Math.max(1, step);
  return typeCategory(type) === "fractional" ? step : Math.max(1, step);
}

/** The distance from each value to its nearest neighbour: Infinity if it has none. */
function gapsOf(values: readonly number[]): Map<number, number> {
  const sorted = [...new Set(values)].sort((a, b) => a - b);
  return new Map(
    sorted.map((value, at) => [
      value,
      Math.min(value - (sorted[at - 1] ?? -Infinity), (sorted[at + 1] ?? Infinity) - value),
    ]),
  );
}

/** Multiplying by a step such as 0.1 leaves noise in the last digits. */
export function multiple(count: number, step: number): number {
  return step < 1 ? Number((count * step).toPrecision(15)) : count * step;
}

/** The ends are rounded outwards, so that every value stays between them. `bounds` are in order. */
export function roundedBounds(type: DataType, bounds: readonly number[]): number[] {
  const gaps = [...gapsOf(bounds.filter(Number.isFinite))];
  const rounded = new Map(
    gaps.map(([value, gap], at) => {
      const step = stepFor(type, value, gap);
      const nearest = multiple(Math.round(value / step), step);
      let round = Math.round;
      if (at === gaps.length - 1) round = Math.ceil;
      if (at === 0) round = Math.floor;
      return [value, nearest === value ? value : withinType(type, multiple(round(value / step), step))];
    }),
  );
  return bounds.map((value) => rounded.get(value) ?? value);
}

/** Rounding outwards may pass the end of an integer type. */
function withinType({ name }: DataType, value: number): number {
  const bytes = /^int([248])$/.exec(name)?.[1];
  const greatest = bytes ? 2 ** (8 * Number(bytes) - 1) * (1 - Number.EPSILON) : Infinity;
  return Math.abs(value) > greatest ? Math.sign(value) * Math.floor(greatest) : value;
}

export interface NumberColumn {
  type: DataType;
  common: readonly number[];
  /** In order. */
  bounds: readonly number[];
  /** Its values must stay among those of the key that it references. */
  isForeignKey: boolean;
}

/** The step for each common value. It is no coarser than that of the histogram's bucket around the value. */
export function commonSteps({ type, common, bounds, isForeignKey }: NumberColumn): number[] {
  const mayIdentify = ["integer", "fractional"].includes(typeCategory(type)) && bounds.length === 0 && !isForeignKey;
  const gaps = gapsOf(common);
  return common.map((value) => {
    const next = firstWhere(0, bounds.length, (at) => bounds[at]! > value);
    const bucket = next > 0 && next < bounds.length ? bounds[next]! - bounds[next - 1]! : Infinity;
    const step = stepFor(type, value, Math.min(bucket, gaps.get(value)!));
    if (isTime(type)) return Math.min(step, COMMON_TIME_STEP_US);
    return mayIdentify && Math.abs(value) >= LONG_NUMBER ? Math.max(step, LONG_NUMBER_STEP) : step;
  });
}
