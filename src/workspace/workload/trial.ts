/** One typical call of a statement, on another state of its database. It starts from the cache that scanlens.cache names. */
import { elapsedUs, readsOf } from "../../engine/counters";
import type { Plan } from "../../planner/plan";
import type { Catalog } from "../../schema/catalog";
import type { Options } from "../predict";
import type { MixStatement } from "./mix";
import { planCall, runCall, type Call } from "./sample";

export interface Trial {
  plan: Plan;
  timeMs: number;
  reads: number;
}

export function planOn(statement: MixStatement, change: (catalog: Catalog) => Catalog, options: Options): Call {
  const query = statement.variants[0]!;
  return planCall({ ...statement, variants: [{ ...query, catalog: change(query.catalog) }] }, 0, 1, options);
}

export function tryCall(call: Call, options: Options): Trial {
  const { counters } = runCall(call, 0, undefined, options);
  return { plan: call.plan, timeMs: elapsedUs(counters) / 1000, reads: readsOf(counters) };
}
