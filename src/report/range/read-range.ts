/** The range of reads that a prediction shows, and the words for it. */
import type { Simulation } from "../../executor/simulate";
import type { Settings } from "../../settings/settings";
import { formatCount } from "../format";
import type { ReadRange } from "../prediction";
import { exactly, hull, plus, times, type Interval, type Unknown } from "./interval";
import { planRange } from "./range";

/** The same query, simulated with another answer to something that is not known. */
export interface Alternative {
  simulation: Simulation;
  unknown: Unknown;
}

/** A range is wide if its ends are this far apart, after so many blocks are added to both. A few blocks never matter. */
const WIDE_FACTOR = 2;
const NEGLIGIBLE_BLOCKS = 20;

/** `ofPlan` leaves out the reads for sending out-of-line values to the client, as EXPLAIN does. */
export function readRange(
  simulation: Simulation,
  alternatives: readonly Alternative[],
  settings: Settings,
): { range: ReadRange; ofPlan: Interval } {
  const rangeOf = ({ root, serialization }: Simulation): { plan: ReturnType<typeof planRange>; all: Interval } => {
    const plan = planRange(root, settings);
    return { plan, all: plus(plan, times(exactly(serialization?.reads ?? 0), plan.rows)) };
  };
  const own = rangeOf(simulation);
  const others = alternatives.map((each) => ({ ...each, ...rangeOf(each.simulation) }));
  const all = rounded(others.map((each) => each.all).reduce(hull, own.all));
  const ofPlan = rounded(others.map((each): Interval => each.plan).reduce(hull, own.plan));
  if (widthOf(all) <= WIDE_FACTOR) return { range: all, ofPlan };
  const widthBeside = (other: Alternative): number =>
    widthOf(hull(exactly(simulation.root.reads), exactly(other.simulation.root.reads)));
  const [farthest] = others.sort((a, b) => widthBeside(b) - widthBeside(a));
  const unknown =
    farthest && widthBeside(farthest) >= widthOf(own.all) ? farthest.unknown : (own.plan.cause() ?? farthest?.unknown);
  return { range: { ...all, ...(unknown && { unknown }) }, ofPlan };
}

export function rangeLine({ low, high }: Interval): string {
  return `Read Blocks Range: ${formatCount(low)} to ${formatCount(high)}`;
}

function widthOf({ low, high }: Interval): number {
  return (high + NEGLIGIBLE_BLOCKS) / (low + NEGLIGIBLE_BLOCKS);
}

function rounded({ low, high }: Interval): Interval {
  return { low: Math.round(low), high: Math.round(high) };
}
