/** Sums up the walk of a B-tree: how full its leaves are along the keys, and where whole runs of them are dead. */
import type { StoredGap, StoredIndex, Zone } from "../../../sources/snapshot/sample-format";
import type { Step } from "./indexes";

/** A shorter run of dead leaves is counted with the live ones around it. */
const LEAST_GAP_LEAVES = 4;
const MAX_GAPS = 64;
const STRETCHES = 32;
/** The metapage and the internal pages above the first leaf, in a tree of up to three levels. */
const DESCENT_PAGES = 3;

/** `rankOf` places a key's value in its column. It is undefined for a column that is not described. */
export function summarizeWalk(
  steps: readonly Step[],
  zones: readonly Zone[],
  rankOf: (key: number, text: string | null) => number | undefined,
): Pick<StoredIndex, "stretches" | "gaps"> {
  const deadLeaves = steps.map(({ leaves, keys }, at) =>
    Math.max(0, leaves - (at === 0 ? DESCENT_PAGES : steps[at - 1]!.leaves + Number(keys !== null))),
  );
  const least = Math.max(LEAST_GAP_LEAVES, deadLeaves.toSorted((a, b) => b - a)[MAX_GAPS] ?? 0);
  const gaps: StoredGap[] = [];
  const stretches: StoredIndex["stretches"] = [];
  const most = Math.max(1, steps.at(-1)!.live / STRETCHES);
  let open = { entries: 0, leaves: 0 };
  for (const [at, step] of steps.entries()) {
    const before = steps[at - 1];
    const place = deadLeaves[at]! >= least ? placeOf(step, rankOf) : undefined;
    if (place) gaps.push({ before: place, leaves: deadLeaves[at]!, ...unkilledOf(step, zones) });
    if (!before) continue;
    open.entries += step.live - before.live;
    open.leaves += step.leaves - before.leaves - (place ? deadLeaves[at]! : 0) + Number(step.keys === null);
    if (step.keys !== null && (open.entries < most || steps[at + 1]!.live - step.live === 1)) continue;
    stretches.push(open);
    open = { entries: 0, leaves: 0 };
  }
  return { stretches, gaps };
}

/** The keys of the entry after a gap, as far as the first that differs from the entry before it. */
function placeOf(
  { keys, keysBefore }: Step,
  rankOf: Parameters<typeof summarizeWalk>[2],
): StoredGap["before"] | undefined {
  if (!keys) return "end";
  const differs = keysBefore ? keys.findIndex((key, at) => key !== keysBefore[at]) : undefined;
  const prefix = differs === undefined ? [] : keys.slice(0, differs < 0 ? undefined : differs + 1);
  const ranks = prefix.map((text, key) => rankOf(key, text));
  return ranks.every((rank) => rank !== undefined) ? ranks : undefined;
}

/** SELECT cannot see where dead rows lie. They are taken to begin with the zone that has the most room for them. */
function unkilledOf(
  { unkilledJustBefore: entries, heapPagesJustBefore }: Step,
  zones: readonly Zone[],
): Pick<StoredGap, "unkilled"> {
  if (entries === 0) return {};
  const fullest = Math.max(...zones.map(({ rows, blocks }) => rows / blocks));
  const roomIn = ({ rows, blocks }: Zone): number => blocks * fullest - rows;
  const emptiest = zones.reduce((best, zone) => (roomIn(zone) > roomIn(best) ? zone : best));
  const blocksOf = (some: readonly Zone[]): number => some.reduce((sum, { blocks }) => sum + blocks, 0);
  const blocks = Math.min(heapPagesJustBefore, blocksOf(zones));
  const fromBlock = Math.min(blocksOf(zones.slice(0, zones.indexOf(emptiest))), blocksOf(zones) - blocks);
  return { unkilled: { entries, fromBlock, toBlock: fromBlock + blocks } };
}
