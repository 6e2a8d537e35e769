/** Nested loops, plain or over Materialize or Memoize: PostgreSQL 18's match_unsorted_outer and cost_nestloop. */
import { memoize } from "../../common/lazy";
import type { Expression } from "../../expression/expression";
import { roundHalfEven } from "../../types/numbers";
import type { Settings } from "../../settings/settings";
import { isSubset } from "../conditions";
import { hashMemBytes, qualCost, relationBytes } from "../cost";
import { collect, unique } from "../expressions";
import { hasGather } from "../parallel";
import { cheapest, type Path } from "../path";
import type { Estimate, Plan } from "../plan";
import { outerAliasesOf } from "../plan-walk";
import { lateralColumnsOf } from "../query/query";
import { estimateGroups, groupingVariables } from "../selectivity/groups";
import { knownDistinct } from "../selectivity/variable";
import { joinPath, runCost, type Pairing } from "./pairing";
import { materialized, overflowCost, store } from "./store";

/** A cache entry and its key; the link to each row in it. */
const MEMOIZE_ENTRY_BYTES = 48;
const MEMOIZE_ROW_BYTES = 16;

type Costs = Pick<Estimate, "startupCost" | "totalCost">;

export function nestedLoops(pairing: Pairing, outers: readonly Path[]): Path[] {
  const { inner, outer, type, level } = pairing;
  if (type === "Full" || type.startsWith("Right")) return [];
  const usable = inner.paths.filter(({ params = 0 }) => isSubset(params, outer.relids));
  const inners = [...new Set(usable.map(({ params }) => params))].map((params) =>
    cheapest(usable.filter((path) => path.params === params)),
  );
  const free = inners.find(({ params }) => !params);
  const stored = free &&
    level.settings.enable_material &&
    !/Sort|CTE Scan|Function Scan/.test(free.plan.type) && { ...free, plan: materialized(level.settings, free.plan) };
  const ways = [...inners, ...(stored ? [stored] : [])].map((path) => ({
    path,
    rescan: rescanCosts(level.settings, path.plan),
    isParallelSafe: path !== stored && outer.partial.length > 0 && !hasGather(path.plan),
    memoized: memoizer(pairing, path),
  }));
  const paths: Path[] = [];
  for (const each of outers)
    for (const { path, rescan, isParallelSafe, memoized } of ways) {
      if (each.workers && !isParallelSafe) continue;
      paths.push(nestedLoop(pairing, each, path, rescan));
      if (memoized) paths.push(nestedLoop(pairing, each, memoized.path, memoized.rescanCosts(each.plan.rows)));
    }
  return paths;
}

function nestedLoop(pairing: Pairing, outer: Path, inner: Path, rescan: Costs): Path {
  const { settings } = pairing.level;
  const joinFilter = pairing.matching
    .filter(({ source }) => !inner.enforces?.has(source))
    .map(({ expression }) => expression);
  const outerRows = Math.max(1, outer.plan.rows);
  const innerRows = Math.max(1, inner.plan.rows);
  const first = runCost(inner.plan);
  const again = runCost(rescan);
  let scanning = first + (outerRows - 1) * again;
  let pairs = outerRows * innerRows;
  if (pairing.early) {
    const { matchedShare, scanShare } = pairing.early;
    const matched = roundHalfEven(outerRows * matchedShare);
    const unmatched = outerRows - matched;
    const isIndexed = joinFilter.length + pairing.filter.length === 0 && findsByIndex(inner);
    // An index finds out at once that there is no match. Any other scan has to run to its end.
    scanning = isIndexed
      ? (first + Math.max(0, matched - 1) * again) * scanShare + (unmatched * again) / innerRows
      : first + (Math.max(0, matched - Number(unmatched < 1)) * scanShare + Math.max(0, unmatched - 1)) * again;
    pairs = (matched * scanShare + (isIndexed ? 0 : unmatched)) * innerRows;
  }
  const { startup, perRow } = qualCost([...joinFilter, ...pairing.filter], settings);
  const startupCost = outer.plan.startupCost + inner.plan.startupCost + startup;
  const totalCost =
    startupCost +
    runCost(outer.plan) +
    (outerRows - 1) * rescan.startupCost +
    scanning +
    (settings.cpu_tuple_cost + perRow) * pairs;
  return joinPath(pairing, outer, inner, {
    type: "Nested Loop",
    keys: [],
    joinFilter,
    startupCost,
    totalCost,
    disabled: !settings.enable_nestloop,
  });
}

/** has_indexed_join_quals */
function findsByIndex({ plan, enforces }: Path): boolean {
  const search = "bitmap" in plan ? plan.bitmap : plan;
  const isParameterized = (clause: Expression): boolean =>
    collect("column", [clause]).some(({ relation }) => relation !== undefined);
  return !!enforces && "scanKeys" in search && "filter" in plan && !plan.filter.some(isParameterized);
}

/** cost_rescan */
function rescanCosts(settings: Settings, plan: Plan): Costs {
  if (plan.type === "Function Scan") return { startupCost: 0, totalCost: runCost(plan) };
  if (plan.type !== "Materialize" && plan.type !== "Sort" && plan.type !== "CTE Scan") return plan;
  const perRow = plan.type === "CTE Scan" ? settings.cpu_tuple_cost : settings.cpu_operator_cost;
  const isKept = outerAliasesOf(plan.type === "Materialize" ? plan.input : plan).size === 0;
  return isKept ? { startupCost: 0, totalCost: perRow * plan.rows + overflowCost(settings, plan) } : plan;
}

/** get_memoize_path and cost_memoize_rescan */
function memoizer(pairing: Pairing, inner: Path): { path: Path; rescanCosts: (calls: number) => Costs } | undefined {
  const { level, type, innerUnique, matching } = pairing;
  const { settings } = level;
  const { cpu_tuple_cost, cpu_operator_cost } = settings;
  const enforced = matching.filter(({ source }) => inner.enforces?.has(source));
  // A scan that is stopped at its first match would leave an entry that is not known to be whole.
  const isCutShort = innerUnique ? enforced.length < matching.length : type === "Semi" || type === "Anti";
  if (!settings.enable_memoize || !inner.params || pairing.outer.rows < 2 || isCutShort) return undefined;
  const range = level.rangeOf(pairing.inner.relids);
  const sides = enforced.flatMap(({ expression }) =>
    expression.kind === "comparison"
      ? expression.args.filter((arg) => !(level.relidsOf(arg) & pairing.inner.relids))
      : [],
  );
  const cacheKeys = unique([...sides, ...(range ? lateralColumnsOf(range) : [])]);
  if (!range || sides.length < enforced.length) return undefined;

  const { plan: input } = inner;
  const isGuess = groupingVariables(level, cacheKeys).some((variable) => knownDistinct(variable) === undefined);
  const entryBytes =
    relationBytes(input.rows, input.widthBytes) +
    MEMOIZE_ENTRY_BYTES +
    MEMOIZE_ROW_BYTES * input.rows +
    level.widthBytes(cacheKeys);
  const costsOf = (calls: number): Costs => {
    const keys = isGuess ? calls : estimateGroups(level, cacheKeys, calls);
    const held = Math.min(1, Math.floor(hashMemBytes(settings) / entryBytes) / keys);
    const missed = 1 - ((calls - keys) / calls) * held;
    const evicting = (1 - held) * (cpu_tuple_cost + (cpu_operator_cost / 10) * input.rows);
    return {
      startupCost: input.startupCost * missed + cpu_tuple_cost,
      totalCost:
        input.totalCost * missed + cpu_operator_cost + evicting + cpu_tuple_cost + cpu_operator_cost * input.rows,
    };
  };
  const plan = store("Memoize", input, input.startupCost + cpu_tuple_cost, input.totalCost + cpu_tuple_cost);
  return { path: { ...inner, plan: { ...plan, cacheKeys } }, rescanCosts: memoize(costsOf) };
}
