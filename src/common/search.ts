/** Searches over integers that may outgrow 32 bits. `holds` is false up to some point and true from there on. */
import { countWork } from "./work";

/** A test that takes long counts its own work. */
const STEP_WORK = 1 / 4;

/** The first integer in [from, to) that holds, or `to`. */
export function firstWhere(from: number, to: number, holds: (at: number) => boolean): number {
  while (from < to) {
    countWork(STEP_WORK);
    const middle = Math.floor((from + to) / 2);
    if (holds(middle)) to = middle;
    else from = middle + 1;
  }
  return from;
}

/** The same, in time that grows with the answer's distance from `from`. */
export function firstNear(from: number, to: number, holds: (at: number) => boolean): number {
  for (let step = 1; from < to; step *= 2) {
    countWork(STEP_WORK);
    const probe = Math.min(from + step, to) - 1;
    if (holds(probe)) return firstWhere(from, probe, holds);
    from = probe + 1;
  }
  return to;
}
