/** What a query costs if its parameters take their most common values, such as the largest tenant's key. */
import { elapsedUs } from "../engine/counters";
import type { Simulation } from "../executor/simulate";
import { rounded } from "./explain-json";
import { formatCounted, formatTime } from "./format";
import { planLabel } from "./plan-tree";
import type { Heaviest } from "./prediction";

export interface HeaviestRun extends Pick<Heaviest, "parameters"> {
  simulation: Simulation;
}

export function heaviestOf({ parameters, simulation: { root, serialization, counters } }: HeaviestRun): Heaviest {
  const reads = root.reads + (serialization?.reads ?? 0);
  return { parameters, plan: planLabel(root.plan), rows: root.rows, reads, timeMs: elapsedUs(counters) / 1000 };
}

export function heaviestKey({ parameters, plan, rows, reads, timeMs }: Heaviest): object {
  return {
    Parameters: Object.fromEntries(parameters.map(({ name, value }) => [name, value])),
    "Plan Summary": plan,
    "Actual Rows": Math.round(rows),
    "Shared Read Blocks": Math.round(reads),
    "Execution Time": rounded(timeMs, 3),
  };
}

export function heaviestLine({ parameters, plan, rows, reads, timeMs }: Heaviest): string {
  const values = parameters.map(({ name, value }) => `${name} = ${value}`).join(", ");
  return `Heaviest: with ${values}, ${formatCounted(reads, "read")} and ${formatCounted(rows, "row")} in ${formatTime(timeMs)} (${plan})`;
}
