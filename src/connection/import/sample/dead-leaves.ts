/**
 * Infers the dead leaves of a B-tree that was not walked. Rows that have left whole pages empty died together, and are
 * taken to be the oldest, as in a queue or a log. Until VACUUM, their entries lie before the live ones of a rising key.
 */
import { groupBy } from "../../../common/group-by";
import { spread } from "../../../data/layout/permutation";
import type { StoredGap, Zone } from "../../../sources/snapshot/sample-format";

/** Among more groups of the leading keys, the dead entries are as good as evenly spread. */
const MAX_GROUPS = 16;
const TRIED_ROWS = 2000;

/** The share of an index's entries that point into empty pages which VACUUM has not seen. */
export function deadShareOf(zones: readonly Zone[]): number {
  const sum = (count: (zone: Zone) => number): number => zones.reduce((total, zone) => total + count(zone), 0);
  // Empty pages at the end have never been used.
  const used = zones.slice(
    0,
    zones.findLastIndex(({ rows }) => rows > 0),
  );
  const emptied = used.reduce((total, zone) => total + (zone.rows > 0 ? 0 : zone.blocks - zone.allVisibleBlocks), 0);
  return emptied / (emptied + sum(({ rows, blocks }) => (rows > 0 ? blocks : 0))) || 0;
}

/** `leading` has the sampled rows' ranks in each key before the rising one. */
export function inferredGaps(leading: readonly Uint32Array[], deadLeaves: number): StoredGap[] {
  const gapsIn = (rows: readonly number[], before: number[], leaves: number): StoredGap[] => {
    const ranks = leading[before.length];
    if (!ranks) return [{ before, leaves: Math.round(leaves) }];
    const groups = groupBy(rows, (row) => ranks[row]!);
    // A row keeps its first key, and passes through every value of a later one, such as its state.
    const shareOf = (own: readonly number[]): number =>
      before.length === 0 ? own.length / rows.length : 1 / groups.size;
    return [...groups].flatMap(([rank, own]) => gapsIn(own, [...before, rank], leaves * shareOf(own)));
  };
  const gaps = gapsIn(spread(leading[0]?.length ?? 0, TRIED_ROWS), [], deadLeaves);
  return gaps.length > MAX_GROUPS ? [] : gaps.filter(({ leaves }) => leaves > 0);
}
