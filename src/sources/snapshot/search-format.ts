/** How a snapshot stores what its sample showed of the keys of a GIN, GiST or SP-GiST index. docs/snapshot-format.md defines it. */
import { ELEMENT_KINDS, type ElementKind } from "../../expression/search/element-query";
import { ANYWHERE, type Place } from "../../data/search/occurrence";
import { Heap } from "../../data/heap/heap";
import { listedElements, type Elements } from "../../data/search/elements";
import { fingerprint } from "../../data/hidden/values";
import { TEXT } from "../../types/types";
import type { Cell } from "../../data/search/cells";
import { ordinals, type Permutation } from "../../data/layout/permutation";
import type { Region } from "../../expression/search/regions";
import * as v from "valibot";

/** A place's three shares are stored as whole numbers of this many parts. */
export const PLACE_PARTS = 1000;

const count = v.pipe(v.number(), v.minValue(0), v.maxValue(Number.MAX_SAFE_INTEGER));
const share = v.pipe(v.number(), v.gtValue(0), v.maxValue(1));
const parts = v.pipe(count, v.maxValue(PLACE_PARTS));
const StoredPlace = v.pipe(
  v.tuple([parts, parts, parts]),
  v.check(([from, to]) => from <= to),
);

const StoredElements = v.pipe(
  v.object({
    of: v.picklist(ELEMENT_KINDS),
    perRow: count,
    elementBytes: count,
    distinct: count,
    /** The common elements, most common first. With a salt they are fingerprints. */
    listed: v.array(v.string()),
    salt: v.optional(v.string()),
    /** In the sample. */
    counts: v.array(count),
    unlistedRows: count,
    /** By place in the list, of those that do not lie all over the heap. */
    places: v.record(v.string(), StoredPlace),
    /** In place of that, for those that begin or end at some point in the order of the primary key. */
    keyPlaces: v.record(v.string(), StoredPlace),
  }),
  v.check(({ listed, counts }) => listed.length === counts.length),
);

/** Its edges, then the rows and the place of each of its stretches. JSON has no infinities, so an open end is null. */
const StoredCell = v.tuple([v.array(v.nullable(v.number())), v.array(v.tuple([count, StoredPlace]))]);

export const StoredSearch = v.object({
  kind: v.literal("search"),
  schema: v.string(),
  table: v.string(),
  index: v.string(),
  /** The share of the table's rows that was read. */
  share,
  pendingPages: v.optional(count),
  /** One for each of the index's keys. */
  keys: v.array(v.object({ elements: v.array(StoredElements), cells: v.optional(v.array(StoredCell)) })),
});

export type StoredSearch = v.InferOutput<typeof StoredSearch>;
export type StoredKey = StoredSearch["keys"][number];

export type StoredPlace = v.InferOutput<typeof StoredPlace>;

export function storedPlace({ from, to, pages }: Place): StoredPlace {
  return [Math.floor(from * PLACE_PARTS), Math.ceil(to * PLACE_PARTS), Math.max(1, Math.round(pages * PLACE_PARTS))];
}

function placeFrom([from, to, pages]: readonly number[]): Place {
  return { from: from! / PLACE_PARTS, to: to! / PLACE_PARTS, pages: pages! / PLACE_PARTS };
}

/** `scale` is the table's rows for each that was read. */
export function storedElements(
  key: StoredKey,
  kind: ElementKind,
  { heap, primaryKey }: { heap: Heap; primaryKey?: Permutation },
  sampledShare: number,
  scale: number,
): Elements | undefined {
  const stored = key.elements.find(({ of }) => of === kind);
  if (!stored) return undefined;
  const { salt, counts, places, keyPlaces, unlistedRows } = stored;
  return listedElements(heap, {
    ...stored,
    sampledShare,
    counts: counts.map((each) => each * scale),
    unlistedRows: unlistedRows * scale,
    ...(salt !== undefined && { spell: (element) => fingerprint(salt, TEXT, element) }),
    placeOf(at) {
      if (keyPlaces[at]) return { ...placeFrom(keyPlaces[at]), order: primaryKey };
      return places[at] ? placeFrom(places[at]) : ANYWHERE;
    },
  });
}

export function storedCells({ cells }: StoredKey, scale: number): Cell[] | undefined {
  return cells?.flatMap(([edges, stretches]) => {
    const coordinates = edges.length / 2;
    // An open lower bound is among the first half of an extent's coordinates.
    const edge = (at: number): number => edges[at] ?? (at < coordinates ? -Infinity : Infinity);
    const bounds = ordinals(coordinates).map((at): Region[0] => [edge(2 * at), edge(2 * at + 1)]);
    return stretches.map(([rows, place]) => ({ bounds, rows: rows * scale, place: placeFrom(place) }));
  });
}
