/**
 * Where an UPDATE puts the new versions, as heap_update in heapam.c does: on the old one's page while that has room,
 * and otherwise wherever an INSERT would. A version that stays on its page takes the old one's place in the
 * description. It is a HOT update if no index has a column that changed.
 *
 * Dead rows are taken to have been pruned by the time their room is needed (heap_page_prune_opt).
 */
import { ACCESS_METHODS } from "../../../access/methods";
import { memoize } from "../../../common/lazy";
import { seedOf, uniform } from "../../../common/random";
import { patched } from "../../../data/derive/selected";
import { PAGE_ROOM_BYTES } from "../../../data/heap/packing";
import type { Column } from "../../../data/layout/column";
import { interleaved } from "../../../data/layout/interleave";
import { spread, startsOf } from "../../../data/layout/permutation";
import { reordered } from "../../../data/layout/rearrange";
import { Selection } from "../../../data/layout/selection";
import type { Expression } from "../../../expression/expression";
import { rowsOf, type Contents, type OldVersions, type Load, type TableDefinition } from "../../definition";
import { deadIn, oldVersions, selectedLoad } from "./dead-rows";
import type { LoadContext } from "./frame";
import type { HeapLayout, Part, Zone } from "./heap-layout";
import { usesAny } from "./index-writes";
import { computedOver, mapValues, tupleAt, wholeColumns } from "./load";
import { fitting, partFinder, placeOf, rowBytesOf, rowsIn } from "./zones";

export interface Assignment {
  column: string;
  value: Expression;
  /** It is computed from the new row, not the old. */
  isGenerated: boolean;
}

type Placed = Contents & { layout: HeapLayout };

/** The rows whose old and new sizes are compared. */
const SIZED_ROWS = 32;

export function updated(
  table: TableDefinition,
  before: Placed,
  found: ReadonlyMap<number, Selection>,
  assignments: readonly Assignment[],
  context: LoadContext,
): Contents {
  const { layout } = before;
  const step = table.history.length;
  const changed = new Set(assignments.map(({ column }) => column));
  const isHotSafe = table.indexes.every(
    (index) => !usesAny(index, changed) || ACCESS_METHODS.get(index.method)?.summarizing,
  );
  const loads = [...before.loads];
  const old: OldVersions[] = [];
  const moves: Move[] = [];
  for (const [at, rows] of found) {
    const load = loads[at]!;
    const versionsOf = memoize((some: Selection) =>
      assigned(table, selectedLoad(load, some, context), assignments, context),
    );
    const growthBytes = meanBytes(table, versionsOf(rows)) - meanBytes(table, selectedLoad(load, rows, context));
    const rowBytes = Math.max(1, rowBytesOf(load, layout) + growthBytes);
    const [staying, moving] = split(rows, pageRoomTest(before, found, at, rowBytes));
    if (staying) {
      const { columns } = versionsOf(staying);
      const patch = (column: Column, name: string): Column =>
        changed.has(name) ? patched(column, staying, columns.get(name)!, seedOf(name), context.source) : column;
      loads[at] = { ...load, columns: mapValues(load.columns, patch) };
      old.push(oldVersions(before, at, staying, { step, changed, isReplaced: true, isHot: isHotSafe }));
    }
    if (moving) {
      moves.push({ from: at, rows: moving, versions: versionsOf(moving), rowBytes });
      old.push(oldVersions(before, at, moving, { step, changed, isReplaced: false }));
    }
  }
  const moved = moves.length > 0 ? [{ ...movedLoad(moves, layout), step }] : [];
  return {
    ...before,
    loads: [...loads, ...moved],
    oldVersions: [...(before.oldVersions ?? []), ...old],
    rowsGone: (before.rowsGone ?? 0) - rowsOf(moved),
  };
}

function assigned(table: TableDefinition, old: Load, assignments: readonly Assignment[], context: LoadContext): Load {
  const columns = new Map(old.columns);
  for (const { column, value, isGenerated } of assignments) {
    const operands = isGenerated ? { rows: old.rows, columns } : old;
    columns.set(column, computedOver(operands, `${table.name}.${column}`, value, context));
  }
  return { ...old, columns };
}

function meanBytes(table: TableDefinition, { rows, columns }: Load): number {
  const sizes = spread(rows, SIZED_ROWS).map((row) => tupleAt(table, columns, row).bytes);
  return startsOf(sizes).at(-1)! / sizes.length;
}

/** The rows that pass, and the others. Undefined stands for none. */
function split(rows: Selection, passes?: (row: number) => boolean): [Selection | undefined, Selection | undefined] {
  const passing = passes && Selection.of(rows.set.where(passes));
  if (!passing || passing.size === 0) return [undefined, rows];
  if (passing.size >= rows.size) return [rows, undefined];
  const others = Selection.of(rows.set.where((row) => !passing.set.has(row)));
  return [passing, others.size > 0 ? others : undefined];
}

/** Tells whether a row's page still has room when the UPDATE gets to it. Undefined if no page has any. */
function pageRoomTest(
  contents: Placed,
  found: ReadonlyMap<number, Selection>,
  load: number,
  newBytes: number,
): ((row: number) => boolean) | undefined {
  const { layout, loads } = contents;
  const rows = found.get(load)!;
  const find = partFinder(layout, load);
  const dead = memoize((at: number) => deadIn(contents, at));
  const live = (part: Part): number =>
    dead(part.load).reduce((left, gone) => left - gone.countIn(part), part.to - part.from);
  const roomIn = memoize((zone: Zone) => {
    const count = rowsIn(zone, live);
    const rowBytes = rowsIn(zone, (part) => live(part) * rowBytesOf(loads[part.load]!, layout)) / (count || 1);
    // Where the mean is 40.3 rows a page, three pages in ten hold 41.
    const on = (draw: number): number =>
      fitting(PAGE_ROOM_BYTES, Math.floor(count / zone.blocks + draw), rowBytes, newBytes);
    return { on, updates: rowsIn(zone, (part) => found.get(part.load)?.countIn(part) ?? 0) };
  });
  const touched = layout.zones.filter(({ parts }) =>
    parts.some((part) => part.load === load && rows.countIn(part) > 0),
  );
  if (touched.every((zone) => roomIn(zone).on(1e-6) === 0)) return undefined;
  let page = { from: 0, to: 0, firstToMove: 0 };
  const pageOf = (row: number): typeof page => {
    const { zone, part } = find(row);
    const block = Math.floor(placeOf({ zone, part }, row + 0.5));
    const rowAt = (place: number): number =>
      part.from + Math.ceil(((place - zone.firstBlock) * (part.to - part.from)) / zone.blocks - 0.5);
    const from = Math.min(row, Math.max(part.from, rowAt(block)));
    const { on, updates } = roomIn(zone);
    // The loads that share a page share its room.
    const room = Math.floor((on(uniform(1, block)) * rows.countIn(part)) / (updates || 1) + uniform(load, block));
    const nth = rows.countBefore(from) + room;
    const firstToMove = nth < rows.size ? rows.rowAt(nth) : Infinity;
    return { from, to: Math.min(part.to, rowAt(block + 1)), firstToMove: room === 0 ? from : firstToMove };
  };
  return (row) => {
    if (row < page.from || row >= page.to) page = pageOf(row);
    return row < page.firstToMove;
  };
}

/** The rows of one load that leave their pages. */
interface Move {
  from: number;
  rows: Selection;
  versions: Load;
  rowBytes: number;
}

/** The new versions come in the heap order of the old ones. */
function movedLoad(moves: readonly Move[], { zones, reservedBytes }: HeapLayout): Omit<Load, "step"> {
  const versions = moves.map((move) => move.versions);
  const starts = startsOf(versions.map(({ rows }) => rows));
  const byLoad = new Map(moves.map(({ from, rows }, at) => [from, { rows, start: starts[at]! }]));
  const ranges = zones.map(({ parts }) =>
    parts.flatMap(({ load, from, to }) => {
      const move = byLoad.get(load);
      return move ? { from: move.start + move.rows.countBefore(from), to: move.start + move.rows.countBefore(to) } : [];
    }),
  );
  const [rows, order] = [starts.at(-1)!, interleaved(ranges)];
  const bytes = moves.reduce((sum, move) => sum + move.rows.size * move.rowBytes, 0);
  return {
    rows,
    density: { itemsPerPage: Math.max(1, ((PAGE_ROOM_BYTES - reservedBytes) * rows) / bytes) },
    columns: mapValues(wholeColumns(versions), (column) => reordered(column, order)),
    starter: versions.every(({ starter }) => starter),
  };
}
