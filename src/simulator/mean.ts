/** The mean of several simulations of one query. */
import type { Counters } from "./counters";
import type { Instrumentation, Simulation } from "./simulate";

/** Nodes can be averaged only among runs that are `alike` in their plan. The totals are those of all the runs. */
export function meanOf(all: readonly Simulation[], alike: readonly Simulation[]): Simulation {
  const root = { ...meanNode(alike.map((run) => run.root)), ...meanTotals(all.map((run) => run.root)) };
  const counters: Counters = meanNumbers(all.map((run) => run.counters));
  return { ...alike[0]!, root, counters, assumptions: all.flatMap((run) => run.assumptions) };
}

function meanNode(nodes: readonly Instrumentation[]): Instrumentation {
  const first = nodes[0]!;
  return {
    ...first,
    ...meanTotals(nodes),
    details: meanNumbers(nodes.map((node) => node.details)),
    children: first.children.map((_, at) => meanNode(nodes.flatMap((node) => node.children[at] ?? []))),
  };
}

function meanTotals(nodes: readonly Instrumentation[]): Pick<Instrumentation, "rows" | "hits" | "reads" | "ioTimeUs"> {
  return meanNumbers(nodes.map(({ rows, hits, reads, ioTimeUs }) => ({ rows, hits, reads, ioTimeUs })));
}

/** What is not a number is taken from the first. */
function meanNumbers<T extends object>(records: readonly T[]): T {
  const meanAt = (key: keyof T): number =>
    records.reduce((sum, record) => sum + Number(record[key] ?? 0), 0) / records.length;
  const entries = Object.entries(records[0]!).map(([key, value]: [string, unknown]) => [
    key,
    typeof value === "number" ? meanAt(key as keyof T) : value,
  ]);
  return Object.fromEntries(entries) as T;
}
