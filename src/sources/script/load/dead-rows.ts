/** The row versions that writes leave behind, and loads less some of their rows. */
import { lazy } from "../../../common/lazy";
import { mix, seedOf } from "../../../common/random";
import { selected } from "../../../data/derive/selected";
import { subset, type Kept } from "../../../data/derive/subset";
import { deferredColumn, type Column } from "../../../data/layout/column";
import { Selection } from "../../../data/layout/selection";
import type { Contents, Load, OldVersions } from "../../definition";
import type { StatementContext } from "./frame";
import type { HeapLayout } from "./heap-layout";
import { layoutOf, partFinder, placeOf } from "./zones";

export function oldVersions(
  { loads, layout }: Contents & { layout: HeapLayout },
  load: number,
  rows: Selection,
  write: Pick<OldVersions, "step" | "changed" | "isReplaced" | "isHot">,
): OldVersions {
  const finder = lazy(() => partFinder(layout, load));
  return { ...write, load, source: loads[load]!, rows, blockOf: (row) => Math.floor(placeOf(finder()(row), row)) };
}

/** They are still rows of their load. */
export function isDead({ isReplaced, removedAtStep }: OldVersions): boolean {
  return !isReplaced && removedAtStep === undefined;
}

export function deadIn({ oldVersions: all = [] }: Contents, load: number): Selection[] {
  return all.filter((old) => old.load === load && isDead(old)).map(({ rows }) => rows);
}

export function countDead({ oldVersions: all = [] }: Contents): number {
  return all.filter(isDead).reduce((sum, { rows }) => sum + rows.size, 0);
}

/** Undefined if all of the load's rows are live. */
export function liveTest(contents: Contents, load: number): ((row: number) => boolean) | undefined {
  const dead = deadIn(contents, load);
  return dead.length > 0 ? (row) => !dead.some(({ set }) => set.has(row)) : undefined;
}

/** The live rows stay on their pages, and the room of the others goes into the free space map. */
export function withoutDead(contents: Contents, step: number, context: Pick<StatementContext, "source">): Contents {
  const layout = layoutOf(contents);
  const kept = contents.loads.map(({ rows }, at) => {
    const dead = deadIn(contents, at);
    return dead.length > 0 ? Selection.union(rows, dead).complement() : undefined;
  });
  const zones = layout.zones.map((zone) => {
    const parts = zone.parts.map(({ load, from, to }) => {
      const live = kept[load];
      return live ? { load, from: live.countBefore(from), to: live.countBefore(to) } : { load, from, to };
    });
    if (parts.every(({ from, to }, at) => to - from === zone.parts[at]!.to - zone.parts[at]!.from))
      return { ...zone, parts };
    return { ...zone, parts: parts.filter(({ from, to }) => from < to), density: undefined, isInFreeSpaceMap: true };
  });
  return {
    ...contents,
    loads: contents.loads.map((load, at) => (kept[at] ? selectedLoad(load, kept[at], context) : load)),
    layout: { ...layout, zones },
    oldVersions: contents.oldVersions?.map((old) => ({ ...old, removedAtStep: old.removedAtStep ?? step })),
    rowsGone: kept.reduce((gone, live) => gone + (live ? live.tableRows - live.size : 0), contents.rowsGone ?? 0),
  };
}

export function selectedLoad<T extends Pick<Load, "step" | "rows" | "columns">>(
  load: T,
  rows: Selection,
  { source }: Pick<StatementContext, "source">,
): T {
  const kept = (column: Column, name: string): Column => selected(column, rows, mix(load.step, seedOf(name)), source);
  const columns = new Map([...load.columns].map(([name, column]) => [name, kept(column, name)]));
  return { ...load, rows: rows.size, columns };
}

/** The rows of a load that belong to one partition. */
export function thinnedLoad(load: Load, kept: Kept, seed: number, { source }: Pick<StatementContext, "source">): Load {
  const rows = kept.rows.size;
  const columns = [...load.columns].map(
    ([name, column]) =>
      [name, deferredColumn(column.type, rows, () => subset(column, kept, mix(seed, seedOf(name)), source))] as const,
  );
  return { ...load, rows, columns: new Map(columns) };
}
