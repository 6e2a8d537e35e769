/** Averages the simulations of one query that were run with different random values. */
import type { Counters } from "../engine/counters";
import type { Prefetching } from "../engine/postgres/prefetching";
import type { Instrumentation, Simulation } from "./simulate";

/** The totals are means over `all` runs. Plan nodes are averaged only over those that have the same plan. */
export function meanOf(all: readonly Simulation[], samePlan: readonly Simulation[]): Simulation {
  const { plan, details, prefetching, children } = meanNode(samePlan.map((run) => run.root));
  const root = { ...meanNumbers(all.map((run) => run.root)), plan, details, prefetching, children };
  const counters: Counters = meanNumbers(all.map((run) => run.counters));
  return { ...samePlan[0]!, root, counters, assumptions: all.flatMap((run) => run.assumptions) };
}

function meanNode(nodes: readonly Instrumentation[]): Instrumentation {
  return {
    ...meanNumbers(nodes),
    details: meanNumbers(nodes.map((node) => node.details)),
    prefetching: meanPrefetching(nodes.flatMap((node) => node.prefetching ?? [])),
    children: nodes[0]!.children.map((_, at) => meanNode(nodes.flatMap((node) => node.children[at] ?? []))),
  };
}

/** The mean over the runs in which the scan prefetched, if there were any. */
function meanPrefetching(all: readonly Prefetching[]): Prefetching | undefined {
  const begun = all.filter(({ startUs }) => startUs !== undefined);
  if (begun.length === 0) return all[0];
  const limits = begun.map(({ limit }) => limit).sort();
  return { ...meanNumbers(begun), limit: limits[limits.length >> 1], shareOfRuns: begun.length / all.length };
}

/** Each number is a mean over the records that have it. Anything else is taken from the first that has it. */
function meanNumbers<T extends object>(records: readonly T[]): T {
  const keys = new Set(records.flatMap((record) => Object.keys(record) as (keyof T)[]));
  const entries = [...keys].map((key) => {
    const values: unknown[] = records.filter((record) => key in record).map((record) => record[key]);
    const isNumeric = values.every((value) => typeof value === "number");
    return [key, isNumeric ? values.reduce((sum, value) => sum + value, 0) / values.length : values[0]];
  });
  return Object.fromEntries(entries) as T;
}
