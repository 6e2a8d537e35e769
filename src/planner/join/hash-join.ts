/** Hash joins: hash_inner_and_outer in PostgreSQL 18's joinpath.c, and final_cost_hashjoin in costsize.c. */
import type { Expression } from "../../expression/expression";
import { roundHalfEven } from "../../types/numbers";
import { BLOCK_BYTES } from "../../settings/profile";
import { clampRows, hashMemBytes, nextPowerOfTwo, qualCost, relationBytes } from "../cost";
import type { PlannerInfo } from "../planner-info";
import { hasGather, parallelDivisor } from "../parallel";
import { cheapest, cheapestToStart, type Path } from "../path";
import { knownDistinct, nullFractionOf } from "../selectivity/variable";
import { isRightJoin, joinPath, keySelectivity, clausesOtherThan, runCost, type JoinPair } from "./join-pair";
import { unparameterizedPaths } from "./rel";
import { store } from "./store";
import { align } from "../../data/heap/tuple";

/** HJTUPLE_OVERHEAD and the header of a minimal tuple. */
const STORED_ROW_BYTES = 32;
const BUCKET_BYTES = 8;
const MIN_BUCKETS = 1024;
/** SKEW_HASH_MEM_PERCENT: the memory that is set aside for the most common values. */
const SKEW_SHARE = 0.02;
/** The share of the rows that one bucket is taken to hold when the number of distinct keys is unknown. */
const GUESSED_BUCKET_SHARE = 0.1;

/**
 * Hashes the cheapest inner path. A partial outer path may probe a shared Parallel Hash, or a whole copy of the table
 * in each worker.
 */
export function hashJoins(joinPair: JoinPair): Path[] {
  const { root, outer, inner, keys, type } = joinPair;
  if (keys.length === 0 || outer.lateral || inner.lateral) return [];
  const [outers, built] = [unparameterizedPaths(outer), cheapest(unparameterizedPaths(inner))];
  const paths = [...new Set([cheapestToStart(outers), cheapest(outers)])].map((each) =>
    hashJoin(joinPair, each, built),
  );
  if (outer.partial.length === 0 || type === "Right Semi") return paths;
  const probing = cheapest(outer.partial);
  const parallelHashInputs =
    root.settings.enable_parallel_hash && inner.partial.length > 0 ? [cheapest(inner.partial)] : [];
  const whole =
    type === "Full" || isRightJoin(type) ? [] : unparameterizedPaths(inner).filter(({ plan }) => !hasGather(plan));
  return [
    ...paths,
    ...[...parallelHashInputs, ...(whole.length > 0 ? [cheapest(whole)] : [])].map((each) =>
      hashJoin(joinPair, probing, each),
    ),
  ];
}

function hashJoin(joinPair: JoinPair, outer: Path, inner: Path): Path {
  const { root, keys, semiFactors, type } = joinPair;
  const { settings } = root;
  const { cpu_operator_cost, cpu_tuple_cost, seq_page_cost } = settings;
  const [outerRows, innerRows] = [outer.plan.rows, inner.plan.rows];
  const allRows = innerRows * (inner.workers ? parallelDivisor(settings, inner.workers) : 1);
  const { buckets, batches } = tableSize(
    allRows,
    inner.plan.widthBytes,
    hashMemBytes(settings) * (inner.workers ? outer.workers! + 1 : 1),
  );
  const [outerPages, innerPages] = [outer, inner].map(({ plan }) =>
    batches > 1 ? Math.ceil(relationBytes(plan.rows, plan.widthBytes) / BLOCK_BYTES) : 0,
  ) as [number, number];
  const slots = buckets * batches;
  const bucketShare = inner.isUniquified
    ? 1 / slots
    : Math.min(...keys.map((key) => bucketShareOf(root, key.inner, slots)));
  const keyCost = qualCost(
    keys.map(({ clause }) => clause),
    settings,
  ).perRow;

  // On average half a bucket is compared. A row with no match meets an average bucket, and few equal hash values.
  const matched = semiFactors ? roundHalfEven(outerRows * semiFactors.matchedShare) : outerRows;
  const comparisons =
    0.5 * matched * clampRows(innerRows * bucketShare * (semiFactors?.scanShare ?? 1)) +
    0.05 * (outerRows - matched) * clampRows(innerRows / slots);
  const emitted = type === "Anti" ? outerRows - matched : matched;
  const pairs = semiFactors ? emitted : clampRows(outerRows * innerRows * keySelectivity(root, keys));
  const joinFilter = clausesOtherThan(joinPair, keys);
  const rest = qualCost([...joinFilter, ...joinPair.filter], settings);
  const building = (cpu_operator_cost * keys.length + cpu_tuple_cost) * innerRows + seq_page_cost * innerPages;
  const probing =
    cpu_operator_cost * keys.length * outerRows + seq_page_cost * (innerPages + 2 * outerPages) + keyCost * comparisons;
  const startupCost = outer.plan.startupCost + inner.plan.totalCost + building + rest.startup;
  const totalCost = startupCost + runCost(outer.plan) + probing + (cpu_tuple_cost + rest.perRow) * pairs;
  const aware = inner.workers ? { parallelAware: true } : {};
  const hash = { ...store("Hash", inner.plan, inner.plan.totalCost, inner.plan.totalCost), ...aware };
  const disabled = !settings.enable_hashjoin && type !== "Full";
  return joinPath(
    joinPair,
    outer,
    { ...inner, plan: hash },
    { type: "Hash Join", keys, joinFilter, startupCost, totalCost, disabled, ...aware },
  );
}

/** ExecChooseHashTableSize in nodeHash.c. */
function tableSize(rows: number, widthBytes: number, allowedBytes: number): { buckets: number; batches: number } {
  const rowBytes = STORED_ROW_BYTES + align(widthBytes);
  const memoryBytes = allowedBytes * (1 - SKEW_SHARE);
  const wanted = nextPowerOfTwo(Math.max(MIN_BUCKETS, Math.min(rows, memoryBytes / BUCKET_BYTES / 2)));
  if (rows * rowBytes + wanted * BUCKET_BYTES <= memoryBytes) return { buckets: wanted, batches: 1 };
  const buckets = nextPowerOfTwo(Math.max(1, memoryBytes / (rowBytes + BUCKET_BYTES)));
  return { buckets, batches: nextPowerOfTwo(Math.max(2, (rows * rowBytes) / (memoryBytes - buckets * BUCKET_BYTES))) };
}

/** estimate_hash_bucket_stats: the share of the rows in the bucket of the most common value. */
function bucketShareOf(root: PlannerInfo, key: Expression, buckets: number): number {
  const variable = root.examine(key);
  const mostCommonShare = variable.statistics?.mostCommon[0]?.frequency ?? 0;
  const distinct = knownDistinct(variable);
  if (distinct === undefined) return Math.max(GUESSED_BUCKET_SHARE, mostCommonShare);
  const kept = variable.rows > 0 ? clampRows((distinct * root.keptRows(variable)) / variable.rows) : distinct;
  const skew = Math.max(1, mostCommonShare / ((1 - nullFractionOf(variable)) / distinct) || 1);
  return Math.min(1, Math.max(1e-6, skew / Math.min(kept, buckets)));
}
