/**
 * Warns of a plan that walks an index for ORDER BY … LIMIT and filters the rows. The planner assumes that the matches
 * are spread evenly. If they are absent or lie at the far end, the scan reads the whole index.
 */
import { deparseConjuncts } from "../../expression/deparse";
import { sum } from "../../planner/cost";
import type { IndexScan } from "../../planner/plan";
import { outerAliasesOf } from "../../planner/plan-walk";
import { formatCounted, formatTime } from "../../report/format";
import { nodesOf, visitedRows } from "../../report/plan-tree";
import { elapsedUs, readsOf } from "../../engine/counters";
import type { Instrumentation } from "../../executor/nodes/node";
import { simulate } from "../../executor/simulate";
import type { Select } from "../../sql/syntax";
import { partsOf } from "../parameters/uses";
import { simulationConditions } from "../runs";
import type { Baseline } from "./remedy";

export interface LimitRisk {
  text: string;
  /** Where no row matches, or only those at the far end. */
  worst: { timeMs: number; reads: number };
}

/** The worst case is worth a warning when it costs this many times what the planner counts on. */
const RISKY_COST_RATIO = 10;

/** These return rows as their first input gives them, so a Limit above them stops that input too. */
const PIPELINED: ReadonlySet<Instrumentation["plan"]["type"]> = new Set([
  "Nested Loop",
  "Gather Merge",
  "Incremental Sort",
  "LockRows",
  "Subquery Scan",
]);

export function limitRisksIn({ root, select, query }: Baseline): LimitRisk[] {
  const conditions = simulationConditions(query);
  const walks = nodesOf(root).flatMap(({ plan, children }) =>
    plan.type === "Limit" ? pipelinedScans(children[0]!).map((scan) => ({ limit: plan, scan })) : [],
  );
  const isOrdered = (partsOf(select) as Partial<Select>[]).some(({ orderBy }) => orderBy?.length);
  return walks.slice(0, isOrdered ? 1 : 0).flatMap(({ limit, scan }) => {
    const plan = scan.plan as IndexScan;
    if (limit.input.totalCost < RISKY_COST_RATIO * limit.totalCost) return [];
    const whole = walks
      .filter((walk) => walk.limit === limit)
      .map((walk) => simulate(walk.scan.plan as IndexScan, conditions));
    const worst = {
      timeMs: sum(whole.map(({ counters }) => elapsedUs(counters))) / 1000,
      reads: sum(whole.map(({ counters }) => readsOf(counters))),
    };
    const text =
      `The plan walks ${plan.index.name} to find ${formatCounted(limit.offset + limit.count, "row")} with ${deparseConjuncts(plan.filter)}, and here skips ` +
      `${formatCounted(visitedRows(scan) - scan.rows, "row")}. If the value is absent or lies at the far end, it takes ${formatTime(worst.timeMs)} and ${formatCounted(worst.reads, "read")}.`;
    return { text, worst };
  });
}

/** The filtered index scans whose rows reach the node one by one. */
function pipelinedScans(run: Instrumentation): Instrumentation[] {
  const { plan, children } = run;
  if ("backward" in plan)
    return plan.filter.length > 0 && outerAliasesOf(plan).size === 0 && !plan.subPlans ? [run] : [];
  if (plan.type === "Append" || plan.type === "Merge Append") return children.flatMap(pipelinedScans);
  return PIPELINED.has(plan.type) ? pipelinedScans(children[0]!) : [];
}
