/**
 * Runs a plan on a simulated server, as ExecutorRun() in execMain.c would, from the cache state that scanlens.cache
 * names.
 */
import { commit } from "../engine/postgres/wal";
import type { Assumption } from "../common/assumption";
import type { Plan } from "../planner/plan";
import { BLOCK_BYTES } from "../settings/profile";
import { cacheStateOf, everywhere, type CacheState } from "../engine/cache-state";
import { elapsedUs, readsOf, type Counters } from "../engine/counters";
import { Execution, type Conditions } from "./execution";
import type { Instrumentation } from "./nodes/node";
import { initNode, planRowsOf, senderOf } from "./nodes/init";
import { usesRing } from "../engine/postgres/limits";
import type { HeapVisits } from "../engine/heap-visits";
import type { TimelinePoint } from "../engine/trace";
import type { Written } from "../access/page-writer";

export { Cancelled } from "../common/work";
export type { Conditions } from "./execution";
export type { Instrumentation };

export interface Simulation {
  root: Instrumentation;
  /** Fetching out-of-line values for the client, which EXPLAIN counts only with SERIALIZE. */
  serialization: Pick<Instrumentation, "hits" | "reads" | "timeUs"> | undefined;
  /** Of the whole query, with the reads that it waits for after its last row. */
  counters: Counters;
  written: Written[];
  timeline: TimelinePoint[];
  /** By each table's `heap`. */
  heapVisits: ReadonlyMap<object, HeapVisits>;
  assumptions: Assumption[];
}

const EXTRAPOLATED: Assumption = {
  text: "The scan is too long to simulate whole. Its figures are extrapolated from windows spread along it.",
  source: "the simulator",
};

export function simulate(plan: Plan, conditions: Conditions): Simulation {
  const cache = conditions.settings["scanlens.cache"];
  const planRows = planRowsOf(plan, conditions.rowSetCache);
  const execution = new Execution(conditions, conditions.cacheState ?? cacheStateOf(cache), planRows);
  const first = execute(execution, plan);
  if (cache !== "warm" || conditions.cacheState) return first;
  // A warm run is the second of two.
  if (execution.extrapolated) return execute(new Execution(conditions, cachesAfter(first, conditions), planRows), plan);
  execution.restart();
  return execute(execution, plan);
}

function execute(execution: Execution, plan: Plan): Simulation {
  const { backend, host } = execution;
  backend.spend(host.queryStartUs);
  const node = initNode(execution, plan);
  const sender = senderOf(execution, plan, node);
  (sender ?? node).next(Infinity);
  const root = node.instrumentation();
  const sent = sender?.instrumentation();
  node.end();
  const totals = execution.usage.totals();
  if (totals.dirtied + totals.written > 0)
    commit(backend.process, totals, execution.conditions.device, !execution.server.kernel.direct);
  backend.end();
  const counters = execution.usage.totals();
  return {
    root,
    serialization: sent && {
      hits: sent.hits - root.hits,
      reads: sent.reads - root.reads,
      timeUs: sent.timeUs - root.timeUs,
    },
    counters,
    written: execution.written,
    timeline: backend.trace.timeline(elapsedUs(counters)),
    heapVisits: execution.heapVisits(),
    assumptions: [
      ...execution.planRows.dataReader.assumptions.values(),
      ...(execution.extrapolated ? [EXTRAPOLATED] : []),
    ],
  };
}

/**
 * A sampled run leaves only its windows in the caches. So a cache is taken to hold all that was read, if it fits, or
 * nothing.
 */
function cachesAfter({ counters, root }: Simulation, { settings }: Conditions): CacheState {
  const hasRingScan = ({ plan, children }: Instrumentation): boolean =>
    (plan.type === "Seq Scan" && usesRing(settings, plan.table.data.heap.blocks)) || children.some(hasRingScan);
  const inSharedBuffers = readsOf(counters) <= settings.shared_buffers && !hasRingScan(root);
  return () => everywhere(inSharedBuffers, counters.deviceBytes / BLOCK_BYTES <= settings["scanlens.page_cache"]);
}
