/**
 * Where the rows of a table that has been written to lie. The heap is cut into zones, whose pages are alike. New rows
 * fill the room that VACUUM has recorded, from the first block on, and then extend the table, as
 * RelationGetBufferForTuple in hio.c does with the free space map.
 */
import { firstWhere } from "../../../common/search";
import type { HeapSegment } from "../../../data/heap/heap";
import { PAGE_ROOM_BYTES } from "../../../data/heap/packing";
import { pagesFor } from "../../../data/heap/paging";
import type { Selection } from "../../../data/layout/selection";
import type { Contents, Load } from "../../definition";
import type { HeapLayout, Part, Zone } from "./heap-layout";

/** Beyond these, a write is spread evenly over the zones that it touches. */
const MAX_ZONES = 4096;
/** Keeps a quotient that is whole, but for rounding, from being floored to one less. */
const EPSILON = 1e-9;

/** The layout with every load in it. */
export function layoutOf({ loads, layout }: Contents, reservedBytes = layout?.reservedBytes ?? 0): HeapLayout {
  let placed: HeapLayout = { zones: [], placedLoads: 0, ...layout, reservedBytes };
  while (placed.placedLoads < loads.length) placed = withNextLoad(placed, loads);
  return placed;
}

function withNextLoad(layout: HeapLayout, loads: readonly Load[]): HeapLayout {
  const load = layout.placedLoads;
  const { rows, step, density } = loads[load]!;
  let from = 0;
  const next = (count: number): Part => ({ load, from, to: (from += count) });
  const zones = layout.zones.flatMap((zone) => {
    const room = from < rows && zone.isInFreeSpaceMap ? roomForInserts(zone, load, loads, layout) : 0;
    if (room < 1) return zone;
    const count = Math.min(room, rows - from);
    const [filled, ...rest] = cut(zone, [Math.ceil(zone.firstBlock + (zone.blocks * count) / room)]);
    return [{ ...filled!, parts: [...filled!.parts, next(count)] }, ...rest];
  });
  const rest: HeapSegment = { rows: rows - from, density: { itemsPerPage: density.itemsPerPage }, allVisibleShare: 0 };
  for (const segment of from === 0 ? segmentsOf(loads[load]!) : [rest]) {
    const blocks = segment.rows === 0 ? (segment.emptyBlocks ?? 0) : pagesFor(segment.density, segment.rows);
    const { allVisibleShare, density: packing } = segment;
    const parts = segment.rows > 0 ? [next(segment.rows)] : [];
    if (blocks + parts.length > 0)
      zones.push({ firstBlock: endOf(zones), blocks, parts, step, allVisibleShare, density: packing });
  }
  return { ...layout, zones, placedLoads: load + 1 };
}

function segmentsOf({ rows, density, visibility, segments }: Load): readonly HeapSegment[] {
  if (segments?.reduce((sum, segment) => sum + segment.rows, 0) === rows) return segments;
  if (!visibility?.visibleFirst) return [{ rows, density, allVisibleShare: visibility?.allVisibleShare ?? 0 }];
  const visible = Math.round(rows * visibility.allVisibleShare);
  return [
    { rows: visible, density, allVisibleShare: 1 },
    { rows: rows - visible, density, allVisibleShare: 0 },
  ];
}

export function endOf(zones: readonly Zone[]): number {
  const last = zones.at(-1);
  return last ? last.firstBlock + last.blocks : 0;
}

export function rowsIn({ parts }: Zone, countOf = ({ from, to }: Part): number => to - from): number {
  return parts.reduce((sum, part) => sum + countOf(part), 0);
}

/** What a row takes of a page, with its line pointer and its share of the room that no row fits in. */
export function rowBytesOf({ density }: Load, { reservedBytes }: HeapLayout): number {
  return (PAGE_ROOM_BYTES - reservedBytes) / density.itemsPerPage;
}

/** The new rows that fit in `roomBytes` beside so many old ones. */
export function fitting(roomBytes: number, rows: number, rowBytes: number, newBytes: number): number {
  return Math.max(0, Math.floor((roomBytes - rows * rowBytes) / newBytes + EPSILON));
}

function roomForInserts(zone: Zone, load: number, loads: readonly Load[], layout: HeapLayout): number {
  const rows = rowsIn(zone);
  const rowBytes = rowsIn(zone, (part) => (part.to - part.from) * rowBytesOf(loads[part.load]!, layout)) / (rows || 1);
  const beside = (count: number): number =>
    fitting(PAGE_ROOM_BYTES - layout.reservedBytes, count, rowBytes, rowBytesOf(loads[load]!, layout));
  const [fewer, fuller] = [Math.floor(rows / zone.blocks), (rows / zone.blocks) % 1];
  return Math.round(zone.blocks * ((1 - fuller) * beside(fewer) + fuller * beside(fewer + 1)));
}

/** Cuts a zone at those of the ascending blocks that lie inside it. */
function cut(zone: Zone, blocks: readonly number[]): Zone[] {
  const [start, end] = [zone.firstBlock, zone.firstBlock + zone.blocks];
  const inside = blocks.slice(
    firstWhere(0, blocks.length, (at) => blocks[at]! > start + EPSILON),
    firstWhere(0, blocks.length, (at) => blocks[at]! >= end - EPSILON),
  );
  if (inside.length === 0) return [zone];
  const rowAt = ({ from, to }: Part, block: number): number =>
    from + Math.round(((to - from) * (block - start)) / zone.blocks);
  return [start, ...inside].map((firstBlock, at) => {
    const next = inside[at] ?? end;
    const parts = zone.parts.map((part) => ({ ...part, from: rowAt(part, firstBlock), to: rowAt(part, next) }));
    const held = parts.filter(({ from, to }) => from < to);
    return { ...zone, firstBlock, blocks: next - firstBlock, parts: held, density: undefined };
  });
}

/** Cuts the zones so that the selected rows of each load are spread evenly over each zone. */
export function cutAround(layout: HeapLayout, selections: ReadonlyMap<number, Selection>): HeapLayout {
  if (layout.zones.length > MAX_ZONES) return layout;
  const blocks = [...selections].flatMap(([load, { edges, tableRows }]) => {
    const find = partFinder(layout, load);
    const places = edges().map((row) => placeOf(find(Math.min(row, tableRows - 1)), row));
    return places.flatMap((place) => [Math.floor(place + EPSILON), Math.ceil(place - EPSILON)]);
  });
  const cuts = [...new Set(blocks)].sort((a, b) => a - b);
  return { ...layout, zones: layout.zones.flatMap((zone) => cut(zone, cuts)) };
}

export interface PlacedPart {
  zone: Zone;
  part: Part;
}

/** Finds the part that holds a row of this load. A load's parts lie in the order of its rows. */
export function partFinder({ zones }: HeapLayout, load: number): (row: number) => PlacedPart {
  const own: PlacedPart[] = [];
  for (const zone of zones) for (const part of zone.parts) if (part.load === load) own.push({ zone, part });
  return (row) => own[firstWhere(0, own.length - 1, (at) => own[at]!.part.to > row)]!;
}

/** Where a row begins, in blocks. */
export function placeOf({ zone, part }: PlacedPart, row: number): number {
  return zone.firstBlock + (zone.blocks * (row - part.from)) / (part.to - part.from);
}
