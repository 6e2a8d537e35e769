/** Chooses how an index scan gets its heap rows on this server. */
import type { IndexScan } from "../../planner/plan";
import { isNeon, resolveServer } from "../../settings/settings";
import type { Execution } from "../execution";
import { HeapFetch, type Leaves } from "./heap-fetch";
import { NeonHeapPrefetch, NeonLeafPrefetch } from "./neon-fetch";
import { StreamFetch } from "./stream-fetch";

export function beginIndexFetch(execution: Execution, plan: IndexScan, leaves: Leaves): HeapFetch {
  const { settings } = execution;
  const rules = resolveServer(settings).indexPrefetch;
  const indexOnly = plan.type === "Index Only Scan";
  const plain = (whyNot?: string): HeapFetch => new HeapFetch(execution, plan, leaves, whyNot);
  if (!rules && !isNeon(settings)) return plain();

  const enable = indexOnly && !rules ? "enable_indexonlyscan_prefetch" : "enable_indexscan_prefetch";
  if (!settings[enable]) return plain(`${enable} is off`);
  if (rules) {
    if (indexOnly && !rules.indexOnlyScans) return plain("this patch leaves out index-only scans");
    return new StreamFetch(execution, plan, leaves, rules);
  }
  if (settings.effective_io_concurrency === 0) return plain("effective_io_concurrency is 0");
  return indexOnly
    ? new NeonLeafPrefetch(execution, plan, leaves)
    : new NeonHeapPrefetch(execution, plan, leaves, "ends at its first row");
}
