/**
 * What UPDATEs and DELETEs do to a B-tree's leaves. A leaf splits when it overflows, and is never merged again, so a
 * stretch of keys keeps the leaves that it needed at its fullest. VACUUM unlinks only those that are empty
 * (_bt_pagedel in nbtpage.c). Old versions with an unchanged key are cleared out before they can split a leaf a
 * second time (_bt_bottomupdel_pass in nbtdedup.c).
 */
import type { Piece } from "../../../data/heap/paging";
import type { RankRange } from "../../../data/layout/column";
import { isSortable } from "../../../data/layout/index-entries";
import { rangeOf } from "../../../data/layout/ranks";
import type { Key } from "../../../data/layout/sort";
import type { Value } from "../../../expression/expression";
import type { SampledEntry } from "../../am";
import { GAP_WIDTH, type PlacedGap } from "./gaps";

/** The tree that the table's present rows would make, had they never been written to. */
export interface FreshTree {
  keys: readonly Key[];
  size: number;
  /** How full its leaves are, from 0 to 1. */
  fill: number;
  locate(prefix: readonly Value[], after: boolean): number;
  entriesPerLeafAt(position: number): number;
}

export interface AgedPiece extends Piece {
  /** If UPDATEs have duplicated keys here: the share of the old versions that are in a posting list with the new. */
  mergedShare?: number;
}

export interface AgedLeaves {
  pieces: AgedPiece[];
  gaps: PlacedGap[];
  /** The leaves in the file, unlinked ones included. */
  mostLeaves: number;
}

interface Located extends SampledEntry {
  position: number;
}

/** A stretch is told from at least so many sampled entries, and so many of them live. */
const STRETCH_SAMPLES = 128;
const STRETCH_LIVE_SAMPLES = 4;
/** A posting list of two takes a tenth less than two entries, so deduplication stretches a leaf's room by this. */
const DEDUPLICATED_ROOM = 1.25;

export function agedLeaves(tree: FreshTree, sample: readonly SampledEntry[]): AgedLeaves {
  const all = sample.map((entry) => located(tree, entry)).sort((a, b) => a.position - b.position);
  const { rest, gaps } = withoutRuns(tree, all);
  const pieces: AgedPiece[] = [];
  let [from, first, live] = [0, 0, 0];
  rest.forEach(({ position, state }, at) => {
    const isEnough = at - first >= STRETCH_SAMPLES && live >= STRETCH_LIVE_SAMPLES;
    if (isEnough && position > rest[at - 1]!.position && position < tree.size) {
      pieces.push(aged(tree, { from, to: position }, rest.slice(first, at)));
      [from, first, live] = [position, at, 0];
    }
    if (state === "live") live++;
  });
  pieces.push(aged(tree, { from, to: tree.size }, rest.slice(first)));
  const inLeaves = all.map((each) => ({ ...each, entries: each.entries / tree.entriesPerLeafAt(each.position) }));
  return { pieces, gaps, mostLeaves: Math.round(peakOf(inLeaves)) };
}

/**
 * A key is looked up as far as that needs no sorting. Among its equals, the other columns and then the heap's order
 * are taken to be independent.
 */
function located(tree: FreshTree, entry: SampledEntry): Located {
  let [position, equals, known] = [0, tree.size, 0];
  do {
    const prefix = entry.key.slice(0, ++known);
    position = tree.locate(prefix, false);
    equals = tree.locate(prefix, true) - position;
  } while (known < tree.keys.length && !isSortable({ candidates: equals, tableRows: tree.size }));
  tree.keys.slice(known).forEach((key, at) => {
    const { from, to } = rangeOf(key, entry.key[known + at]!, key.compare);
    position += (equals * from) / key.rows;
    equals *= (to - from) / key.rows;
  });
  position = Math.floor(position + (equals * entry.heapRow) / tree.keys[0]!.rows);
  // Where a key fills leaves of its own, a new version does not land beside the old one.
  const isBeside = equals < tree.entriesPerLeafAt(position);
  return { ...entry, position, duplicatedAtStep: isBeside ? entry.duplicatedAtStep : undefined };
}

/** Takes out the whole leaves that hold no row's entry. A scan steps through them until VACUUM has unlinked them. */
function withoutRuns(tree: FreshTree, all: readonly Located[]): { rest: Located[]; gaps: PlacedGap[] } {
  const runs = new Map<number, Located[]>();
  for (const entry of all.filter(({ state, duplicatedAtStep }) => state === "gone" && duplicatedAtStep === undefined))
    (runs.get(entry.position) ?? runs.set(entry.position, []).get(entry.position)!).push(entry);
  const emptied = new Set<Located>();
  const gaps = [...runs].flatMap(([position, run]) => {
    const leavesOf = (some: readonly Located[]): number => Math.floor(sumOf(some) / tree.entriesPerLeafAt(position));
    if (run.length === 1 || leavesOf(run) === 0) return [];
    for (const entry of run) emptied.add(entry);
    const leaves = leavesOf(run.filter(({ removedAtStep }) => removedAtStep === Infinity));
    return leaves > 0 ? { from: Math.min(position, tree.size - GAP_WIDTH), leaves } : [];
  });
  return { rest: all.filter((entry) => !emptied.has(entry)), gaps };
}

function aged(tree: FreshTree, { from, to }: RankRange, sampled: readonly Located[]): AgedPiece {
  const items = to - from;
  const perLeaf = tree.entriesPerLeafAt((from + to) / 2);
  if (sampled.every(({ state }) => state === "live")) return { items, itemsPerPage: perLeaf };
  const entries = scaledTo(items, sampled);
  const keys = Math.max(1, peakOf(entries));
  const steps = [...new Set(entries.flatMap(({ duplicatedAtStep }) => duplicatedAtStep ?? []))];
  const duplicates = steps.map((step) => sumOf(entries.filter(({ duplicatedAtStep }) => duplicatedAtStep === step)));
  const { leaves, mergedShare } = afterDuplicates(Math.min(1, Math.max(0, ...duplicates) / keys), tree.fill);
  const most = (leaves * keys) / perLeaf;
  // Where the entries are few, chance leaves some leaves with none.
  const itemsPerPage = items / (most * (1 - Math.exp(-items / most)));
  return { items, itemsPerPage, mergedShare: steps.length > 0 ? mergedShare : undefined };
}

/**
 * What becomes of one leaf when an UPDATE duplicates this share of its keys, from left to right. Each time that the
 * leaf fills up, _bt_dedup_pass merges the pairs so far. Then it splits, and its right half may fill up again.
 */
function afterDuplicates(share: number, fill: number): { leaves: number; mergedShare: number } {
  const room = 1 / fill - 1;
  const merged = Math.min(share, DEDUPLICATED_ROOM * room);
  if (share <= room) return { leaves: 1, mergedShare: 0 };
  if (share === merged) return { leaves: 1, mergedShare: 1 };
  const rightHalf = (1 + merged) / 2;
  return { leaves: 2, mergedShare: merged / share + (rightHalf * (1 + share) > 1 + room ? rightHalf : 0) };
}

/** The entries that are rows are known to number `items`. The coarsest samples take most of the correction. */
function scaledTo(items: number, sampled: readonly Located[]): SampledEntry[] {
  const rows = sampled.filter(({ state }) => state !== "gone");
  const unsampled = { ...sampled[0]!, addedAtStep: 0, removedAtStep: Infinity, duplicatedAtStep: undefined };
  if (rows.length === 0) return [...sampled, { ...unsampled, entries: items }];
  const correction = (items - sumOf(rows)) / rows.reduce((sum, { entries }) => sum + entries ** 2, 0);
  return sampled.map((entry) =>
    entry.state === "gone" ? entry : { ...entry, entries: entry.entries * Math.max(0, 1 + entry.entries * correction) },
  );
}

/** The most entries that there were at any one time, apart from duplicates. */
function peakOf(sample: readonly SampledEntry[]): number {
  const changes = new Map<number, number>();
  for (const { addedAtStep, removedAtStep, duplicatedAtStep, entries } of sample) {
    if (duplicatedAtStep !== undefined) continue;
    changes.set(addedAtStep, (changes.get(addedAtStep) ?? 0) + entries);
    changes.set(removedAtStep, (changes.get(removedAtStep) ?? 0) - entries);
  }
  let count = 0;
  return Math.max(0, ...[...changes].sort(([a], [b]) => a - b).map(([, change]) => (count += change)));
}

function sumOf(sample: readonly SampledEntry[]): number {
  return sample.reduce((sum, { entries }) => sum + entries, 0);
}
