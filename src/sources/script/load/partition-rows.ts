/** The rows of a load that go to one partition, found from the ranks of its keys and not row by row. */
import type { Value } from "../../../expression/expression";
import type { PartitionBound, Partitioning } from "../../../schema/catalog";
import type { Kept } from "../../../data/derive/subset";
import { groupsOf, type Column, type RankRange } from "../../../data/layout/column";
import { RowSet } from "../../../data/layout/row-set";
import { firstWhere } from "../../../common/search";
import { lazy } from "../../../common/lazy";
import { compareToBound } from "../../../schema/partition/bounds";

/** A key with no more values than this is routed value by value. */
const ROUTED_VALUES = 4096;

/** Gives the rows of each partition by its number. */
export function portions(
  keys: readonly Column[],
  bounds: readonly PartitionBound[],
  partitionOf: Partitioning["partitionOf"],
): (partition: number) => Kept {
  const key = keys[0]!;
  const { rows, order, quantile } = key;
  const stretches = keys.length === 1 ? stretchesOf(key, bounds) : undefined;
  const routed = stretches && bounds.map((): RankRange[] => []);
  for (const ranks of stretches ?? []) routed![partitionOf([quantile(ranks.from)]) ?? -1]?.push(ranks);
  const partitionAt = (row: number): number | undefined => partitionOf(keys.map(({ valueAt }) => valueAt(row)));
  const classes = lazy(() => RowSet.classes(rows, bounds.length, partitionAt));
  return (partition) => {
    const has = (row: number): boolean => partitionAt(row) === partition;
    const ranges = routed?.[partition];
    if (ranges) return { rows: RowSet.ranked(rows, order, ranges, has), ranks: { order, ranges } };
    const bound = bounds[partition]!;
    if (bound.kind !== "range") return { rows: classes()[partition]! };
    const around = { from: rankOf(key, bound.from[0]!, 0), to: rankOf(key, bound.to[0]!, 1) };
    return { rows: RowSet.ranked(rows, order, [around], () => true).where(has) };
  };
}

/** The first rank at a value (0), or past it (1). NULLs lie past them all. */
function rankOf({ rows, quantile }: Column, value: Value, side: 0 | 1): number {
  const isThere = (each: Value): boolean =>
    value === null ? each === null && side === 0 : each === null || compareToBound(each, value) >= side;
  return firstWhere(0, rows, (rank) => isThere(quantile(rank)));
}

/** Stretches of ranks that each go to one partition, unless they are too many. */
function stretchesOf(key: Column, bounds: readonly PartitionBound[]): RankRange[] | undefined {
  if (bounds[0]?.kind === "hash") {
    const groups = groupsOf(key, ROUTED_VALUES);
    return groups.at(-1)?.to === key.rows ? groups : undefined;
  }
  const edges = bounds.flatMap((bound) => {
    if (bound.kind === "range") return [bound.from, bound.to].map(([value]) => rankOf(key, value!, 0));
    return bound.kind === "list" ? bound.values.flatMap((value) => [rankOf(key, value, 0), rankOf(key, value, 1)]) : [];
  });
  const cuts = [...new Set([0, ...edges, rankOf(key, null, 0), key.rows])].sort((a, b) => a - b);
  return cuts.slice(1).map((to, at) => ({ from: cuts[at]!, to }));
}
