/** Hash joins: PostgreSQL 18's hash_inner_and_outer, cost_hashjoin and ExecChooseHashTableSize. */
import type { Expression } from "../../expression/expression";
import { roundHalfEven } from "../../types/numbers";
import { BLOCK_BYTES } from "../../settings/profile";
import { align8, clampRows, hashMemBytes, nextPowerOfTwo, qualCost, relationBytes } from "../cost";
import { Level } from "../level";
import { hasGather, parallelDivisor } from "../parallel";
import { cheapest, cheapestToStart, type Path } from "../path";
import { knownDistinct, nullShare } from "../selectivity/variable";
import { joinPath, keyShare, otherThan, runCost, type Pairing } from "./pairing";
import { freePaths } from "./rel";
import { store } from "./store";

/** The link and hash value of a stored row, and its header. */
const STORED_ROW_BYTES = 32;
const BUCKET_BYTES = 8;
const MIN_BUCKETS = 1024;
/** Kept for the table of the most common values. */
const SKEW_SHARE = 0.02;
const GUESSED_BUCKET_SHARE = 0.1;

export function hashJoins(pairing: Pairing): Path[] {
  const { level, outer, inner, keys, type } = pairing;
  if (keys.length === 0 || outer.lateral || inner.lateral) return [];
  const [outers, built] = [freePaths(outer), cheapest(freePaths(inner))];
  const paths = [...new Set([cheapestToStart(outers), cheapest(outers)])].map((each) => hashJoin(pairing, each, built));
  if (outer.partial.length === 0 || type === "Right Semi") return paths;
  const probing = cheapest(outer.partial);
  const shared = level.settings.enable_parallel_hash && inner.partial.length > 0 ? [cheapest(inner.partial)] : [];
  const whole =
    type === "Full" || type.startsWith("Right") ? [] : freePaths(inner).filter(({ plan }) => !hasGather(plan));
  return [
    ...paths,
    ...[...shared, ...(whole.length > 0 ? [cheapest(whole)] : [])].map((each) => hashJoin(pairing, probing, each)),
  ];
}

function hashJoin(pairing: Pairing, outer: Path, inner: Path): Path {
  const { level, keys, early, type } = pairing;
  const { settings } = level;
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
    : Math.min(...keys.map((key) => bucketShareOf(level, key.inner, slots)));
  const keyCost = qualCost(
    keys.map(({ clause }) => clause),
    settings,
  ).perRow;

  // On average half a bucket is compared. A row with no match meets an average bucket, and few equal hash values.
  const matched = early ? roundHalfEven(outerRows * early.matchedShare) : outerRows;
  const comparisons =
    0.5 * matched * clampRows(innerRows * bucketShare * (early?.scanShare ?? 1)) +
    0.05 * (outerRows - matched) * clampRows(innerRows / slots);
  const pairs = !early
    ? clampRows(outerRows * innerRows * keyShare(level, keys))
    : type === "Anti"
      ? outerRows - matched
      : matched;
  const joinFilter = otherThan(pairing, keys);
  const rest = qualCost([...joinFilter, ...pairing.filter], settings);
  const building = (cpu_operator_cost * keys.length + cpu_tuple_cost) * innerRows + seq_page_cost * innerPages;
  const probing =
    cpu_operator_cost * keys.length * outerRows + seq_page_cost * (innerPages + 2 * outerPages) + keyCost * comparisons;
  const startupCost = outer.plan.startupCost + inner.plan.totalCost + building + rest.startup;
  const totalCost = startupCost + runCost(outer.plan) + probing + (cpu_tuple_cost + rest.perRow) * pairs;
  const aware = inner.workers ? { parallelAware: true } : {};
  const hash = { ...store("Hash", inner.plan, inner.plan.totalCost, inner.plan.totalCost), ...aware };
  const disabled = !settings.enable_hashjoin && type !== "Full";
  return joinPath(
    pairing,
    outer,
    { ...inner, plan: hash },
    { type: "Hash Join", keys, joinFilter, startupCost, totalCost, disabled, ...aware },
  );
}

function tableSize(rows: number, widthBytes: number, allowedBytes: number): { buckets: number; batches: number } {
  const rowBytes = STORED_ROW_BYTES + align8(widthBytes);
  const memoryBytes = allowedBytes * (1 - SKEW_SHARE);
  const wanted = nextPowerOfTwo(Math.max(MIN_BUCKETS, Math.min(rows, memoryBytes / BUCKET_BYTES / 2)));
  if (rows * rowBytes + wanted * BUCKET_BYTES <= memoryBytes) return { buckets: wanted, batches: 1 };
  const buckets = nextPowerOfTwo(Math.max(1, memoryBytes / (rowBytes + BUCKET_BYTES)));
  return { buckets, batches: nextPowerOfTwo(Math.max(2, (rows * rowBytes) / (memoryBytes - buckets * BUCKET_BYTES))) };
}

/** estimate_hash_bucket_stats: the share of the rows in the bucket of the most common value. */
function bucketShareOf(level: Level, key: Expression, buckets: number): number {
  const variable = level.examine(key);
  const commonest = variable.statistics?.mostCommon[0]?.frequency ?? 0;
  const distinct = knownDistinct(variable);
  if (distinct === undefined) return Math.max(GUESSED_BUCKET_SHARE, commonest);
  const kept = variable.rows > 0 ? clampRows((distinct * level.keptRows(variable)) / variable.rows) : distinct;
  const skew = Math.max(1, commonest / ((1 - nullShare(variable)) / distinct) || 1);
  return Math.min(1, Math.max(1e-6, skew / Math.min(kept, buckets)));
}
