/** Counts a column's sampled rows by its own bucket and by those of the columns that it depends on most. */
import { encode } from "vlq";
import { jointNumbers } from "./encoding";
import type { SampledColumn, SampledRows } from "./sampled-rows";
import { combinationOf } from "./joint";
import { bucketAt, type Joint } from "./placement";

/** By Good and Turing's estimate, a thin sample may lack the cells of at most this share of the rows. */
const MAX_UNSEEN_SHARE = 0.03;
const FITTING_ROUNDS = 8;

/** Takes as many of the groupings, from the first on, as the allowance of characters and the sample can bear. */
export function fitJoint(
  column: SampledColumn,
  groupings: readonly SampledColumn[],
  sample: SampledRows,
  allowance: number,
): Joint | undefined {
  const buckets = column.ranks.map((rank) => bucketAt(column.buckets, rank));
  let best: Joint | undefined;
  for (let features = 1; features <= groupings.length; features++) {
    const joint = counted(column, buckets, groupings.slice(0, features), sample);
    if (!joint || encode(jointNumbers(joint)).length > allowance) break;
    best = joint;
  }
  return best;
}

interface SampledCell {
  bucket: number;
  combination: number;
  /** The bucket in the first grouping. */
  first: number;
  /** The one stretch of sampled blocks that it was seen in, if it was seen in only one, and its rows there. */
  onlyZone: number | undefined;
  seen: number;
  rows: number;
}

function counted(
  column: SampledColumn,
  buckets: Uint32Array,
  groupings: readonly SampledColumn[],
  { pages, weights, zones, isWhole }: SampledRows,
): Joint | undefined {
  const { starts } = column.buckets;
  const [first] = groupings as [SampledColumn];
  const byKey = new Map<number, SampledCell>();
  for (let row = 0; row < buckets.length; row++) {
    const [bucket, combination] = [buckets[row]!, combinationOf(groupings, row)];
    const key = combination * starts.length + bucket;
    const onlyZone = zones[pages[row]!];
    if (!byKey.has(key))
      byKey.set(key, {
        bucket,
        combination,
        first: bucketAt(first.buckets, first.ranks[row]!),
        onlyZone,
        seen: 0,
        rows: 0,
      });
    const cell = byKey.get(key)!;
    if (cell.onlyZone !== onlyZone) cell.onlyZone = undefined;
    cell.seen += 1;
    cell.rows += weights[pages[row]!]!;
  }
  const all = [...byKey.values()].sort((a, b) => a.combination - b.combination);
  const seenOnce = all.reduce((sum, { onlyZone, seen }) => sum + (onlyZone === undefined ? 0 : seen), 0);
  if (!isWhole && seenOnce > MAX_UNSEEN_SHARE * buckets.length) return undefined;
  // A thin sample's totals differ from the buckets', which pg_stats has had a say in. This is Deming and Stephan's raking.
  for (let round = 0; !isWhole && round < FITTING_ROUNDS; round++) {
    scaleTo(all, "first", first.buckets.starts);
    scaleTo(all, "bucket", starts);
  }
  const cells: Joint["cells"] = starts.slice(1).map(() => []);
  for (const { bucket, combination, rows } of all)
    cells[bucket]!.push({ combination, rows: Math.ceil(rows - 0.5) || 1 });
  return { features: groupings.length, cells };
}

function scaleTo(cells: readonly SampledCell[], side: "first" | "bucket", starts: readonly number[]): void {
  const totals = new Float64Array(starts.length);
  for (const cell of cells) totals[cell[side]]! += cell.rows;
  for (const cell of cells) cell.rows *= (starts[cell[side] + 1]! - starts[cell[side]]!) / totals[cell[side]]! || 0;
}
