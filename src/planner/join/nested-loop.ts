/**
 * Nested loops, plain or over Materialize or Memoize: match_unsorted_outer in PostgreSQL 18's joinpath.c, and
 * final_cost_nestloop in costsize.c.
 */
import { memoize } from "../../common/lazy";
import type { Expression } from "../../expression/expression";
import { roundHalfEven } from "../../types/numbers";
import { isSubset } from "../conditions";
import { hashMemBytes, qualCost, relationBytes } from "../cost";
import { collect, unique } from "../../expression/lists";
import type { PlannerInfo } from "../planner-info";
import { hasGather } from "../parallel";
import { cheapest, type Path } from "../path";
import type { Estimate, Plan } from "../plan";
import { lateralColumnsOf } from "../query/query";
import { estimateGroups, groupingVariables } from "../selectivity/groups";
import { knownDistinct } from "../selectivity/variable";
import { isRightJoin, joinPath, runCost, type JoinPair } from "./join-pair";
import { materialized, overflowCost, store } from "./store";

/** From ExecEstimateCacheEntryOverheadBytes: a cache entry with its key, and the link to each row in it. */
const MEMOIZE_ENTRY_BYTES = 48;
const MEMOIZE_ROW_BYTES = 16;

/** The nodes that need no Materialize above them, from ExecMaterializesOutput. */
const MATERIALIZES_OUTPUT: ReadonlySet<Plan["type"]> = new Set([
  "Sort",
  "Incremental Sort",
  "CTE Scan",
  "Function Scan",
]);

type Costs = Pick<Estimate, "startupCost" | "totalCost">;

/**
 * Pairs each outer path with the cheapest inner path of each parameterization, also under Materialize and under
 * Memoize.
 */
export function nestedLoops(joinPair: JoinPair, outers: readonly Path[]): Path[] {
  const { inner, outer, type, root } = joinPair;
  if (type === "Full" || isRightJoin(type)) return [];
  const usable = inner.paths.filter(({ params = 0 }) => isSubset(params, outer.relids));
  const inners = [...new Set(usable.map(({ params }) => params))].map((params) =>
    cheapest(usable.filter((path) => path.params === params)),
  );
  const free = inners.find(({ params }) => !params);
  const stored = free &&
    root.settings.enable_material &&
    !MATERIALIZES_OUTPUT.has(free.plan.type) && { ...free, plan: materialized(root.settings, free.plan) };
  const innerChoices = [...inners, ...(stored ? [stored] : [])].map((path) => ({
    path,
    rescan: rescanCosts(root, path.plan),
    isParallelSafe: path !== stored && outer.partial.length > 0 && !hasGather(path.plan),
    memoized: memoizePath(joinPair, path),
  }));
  const paths: Path[] = [];
  for (const each of outers)
    for (const { path, rescan, isParallelSafe, memoized } of innerChoices) {
      if (each.workers && !isParallelSafe) continue;
      paths.push(nestedLoop(joinPair, each, path, rescan));
      if (memoized) paths.push(nestedLoop(joinPair, each, memoized.path, memoized.rescanCosts(each.plan.rows)));
    }
  return paths;
}

function nestedLoop(joinPair: JoinPair, outer: Path, inner: Path, rescan: Costs): Path {
  const { settings } = joinPair.root;
  const joinFilter = joinPair.matching
    .filter(({ source }) => !inner.enforces?.has(source))
    .map(({ expression }) => expression);
  const outerRows = Math.max(1, outer.plan.rows);
  const innerRows = Math.max(1, inner.plan.rows);
  const first = runCost(inner.plan);
  const rescanRunCost = runCost(rescan);
  let scanning = first + (outerRows - 1) * rescanRunCost;
  let pairs = outerRows * innerRows;
  if (joinPair.semiFactors) {
    const { matchedShare, scanShare } = joinPair.semiFactors;
    const matched = roundHalfEven(outerRows * matchedShare);
    const unmatched = outerRows - matched;
    const isIndexed = joinFilter.length + joinPair.filter.length === 0 && hasIndexedJoinQuals(inner);
    // An index finds out at once that there is no match. Any other scan has to run to its end.
    scanning = isIndexed
      ? (first + Math.max(0, matched - 1) * rescanRunCost) * scanShare + (unmatched * rescanRunCost) / innerRows
      : first + (Math.max(0, matched - Number(unmatched < 1)) * scanShare + Math.max(0, unmatched - 1)) * rescanRunCost;
    pairs = (matched * scanShare + (isIndexed ? 0 : unmatched)) * innerRows;
  }
  const { startup, perRow } = qualCost([...joinFilter, ...joinPair.filter], settings);
  const startupCost = outer.plan.startupCost + inner.plan.startupCost + startup;
  const totalCost =
    startupCost +
    runCost(outer.plan) +
    (outerRows - 1) * rescan.startupCost +
    scanning +
    (settings.cpu_tuple_cost + perRow) * pairs;
  return joinPath(joinPair, outer, inner, {
    type: "Nested Loop",
    keys: [],
    joinFilter,
    startupCost,
    totalCost,
    disabled: !settings.enable_nestloop,
  });
}

/** has_indexed_join_quals: whether the inner scan tests every join clause in its index. */
function hasIndexedJoinQuals({ plan, enforces }: Path): boolean {
  const search = "bitmap" in plan ? plan.bitmap : plan;
  const isParameterized = (clause: Expression): boolean =>
    collect("column", [clause]).some(({ relation }) => relation !== undefined);
  return !!enforces && "scanKeys" in search && "filter" in plan && !plan.filter.some(isParameterized);
}

/** cost_rescan: the cost of each scan of the inner side after the first. */
function rescanCosts({ glob, settings }: PlannerInfo, plan: Plan): Costs {
  if (plan.type === "Function Scan") return { startupCost: 0, totalCost: runCost(plan) };
  if (plan.type !== "Materialize" && plan.type !== "Sort" && plan.type !== "CTE Scan") return plan;
  const perRow = plan.type === "CTE Scan" ? settings.cpu_tuple_cost : settings.cpu_operator_cost;
  const isKept = glob.outerAliasesOf(plan.type === "Materialize" ? plan.input : plan).size === 0;
  return isKept ? { startupCost: 0, totalCost: perRow * plan.rows + overflowCost(settings, plan) } : plan;
}

/**
 * get_memoize_path and cost_memoize_rescan: a cache of the inner scan's rows by parameter value. Its cost depends on
 * the number of calls.
 */
function memoizePath(
  joinPair: JoinPair,
  inner: Path,
): { path: Path; rescanCosts: (calls: number) => Costs } | undefined {
  const { root, type, innerUnique, matching } = joinPair;
  const { settings } = root;
  const { cpu_tuple_cost, cpu_operator_cost } = settings;
  const enforced = matching.filter(({ source }) => inner.enforces?.has(source));
  // A scan that stops at its first match would never mark its cache entry as complete.
  const stopsEarly = innerUnique ? enforced.length < matching.length : type === "Semi" || type === "Anti";
  if (!settings.enable_memoize || !inner.params || joinPair.outer.rows < 2 || stopsEarly) return undefined;
  const range = root.rangeOf(joinPair.inner.relids);
  const sides = enforced.flatMap(({ expression }) =>
    expression.kind === "comparison"
      ? expression.args.filter((arg) => !(root.relidsOf(arg) & joinPair.inner.relids))
      : [],
  );
  const cacheKeys = unique([...sides, ...(range ? lateralColumnsOf(range) : [])]);
  if (!range || sides.length < enforced.length) return undefined;

  const { plan: input } = inner;
  const isGuess = groupingVariables(root, cacheKeys).some((variable) => knownDistinct(variable) === undefined);
  const entryBytes =
    relationBytes(input.rows, input.widthBytes) +
    MEMOIZE_ENTRY_BYTES +
    MEMOIZE_ROW_BYTES * input.rows +
    root.widthBytes(cacheKeys);
  const costsOf = (calls: number): Costs => {
    const keys = isGuess ? calls : estimateGroups(root, cacheKeys, calls);
    const cachedShare = Math.min(1, Math.floor(hashMemBytes(settings) / entryBytes) / keys);
    const missShare = 1 - ((calls - keys) / calls) * cachedShare;
    const evicting = (1 - cachedShare) * (cpu_tuple_cost + (cpu_operator_cost / 10) * input.rows);
    return {
      startupCost: input.startupCost * missShare + cpu_tuple_cost,
      totalCost:
        input.totalCost * missShare + cpu_operator_cost + evicting + cpu_tuple_cost + cpu_operator_cost * input.rows,
    };
  };
  const plan = store("Memoize", input, input.startupCost + cpu_tuple_cost, input.totalCost + cpu_tuple_cost);
  return { path: { ...inner, plan: { ...plan, cacheKeys } }, rescanCosts: memoize(costsOf) };
}
