/** The heap of a table that has been written to, as a query sees it: its rows in the order of their pages. */
import type { HeapSegment } from "../../../data/heap/heap";
import type { Column } from "../../../data/layout/column";
import { interleaved } from "../../../data/layout/interleave";
import { piecewise, startsOf, type Permutation } from "../../../data/layout/permutation";
import { appended, reordered } from "../../../data/layout/rearrange";
import { RowSet } from "../../../data/layout/row-set";
import { Selection } from "../../../data/layout/selection";
import { rowsOf, type Contents, type OldVersions } from "../../definition";
import { isDead, withoutDead } from "./dead-rows";
import type { StatementContext } from "./frame";
import { layoutOf, rowsIn } from "./zones";

export interface WrittenHeap {
  segments: HeapSegment[];
  /** `rowAt` leads from a row of the heap to a row of the loads, laid end to end. */
  order: Permutation;
  dead: RowSet | undefined;
  /** The rows that were already dead at a step. */
  deadBefore(step: number): RowSet | undefined;
  /** Whether a row was inserted, updated or deleted since the last VACUUM, which clears its page's all-visible bit. */
  isWritten?: (row: number) => boolean;
}

export function writtenHeap(contents: Contents, vacuumedAtStep: number): WrittenHeap {
  const { loads, oldVersions = [] } = contents;
  const { zones } = layoutOf(contents);
  const starts = startsOf(loads.map(({ rows }) => rows));
  const rows = starts.pop()!;
  const order = interleaved(
    zones.map(({ parts }) =>
      parts.map(({ load, from, to }) => ({ from: starts[load]! + from, to: starts[load]! + to })),
    ),
  );
  const rowsOfVersions = (versions: readonly OldVersions[]): RowSet | undefined => {
    if (versions.length === 0) return undefined;
    const byLoad = loads.map((load, at) =>
      Selection.union(
        load.rows,
        versions.filter((old) => old.load === at).map((old) => old.rows),
      ),
    );
    const firsts = startsOf(byLoad.map(({ size }) => size));
    const to = firsts.pop()!;
    const rowAt = piecewise(firsts, (load, nth) => order.rankOf(starts[load]! + byLoad[load]!.rowAt(nth)));
    const has = piecewise(starts, (load, row) => byLoad[load]!.set.has(row));
    return RowSet.ranked(rows, { rowAt }, [{ from: 0, to }], (row) => has(order.rowAt(row)));
  };
  const dead = rowsOfVersions(oldVersions.filter(isDead));
  const replaced = oldVersions.filter(({ isReplaced, step }) => isReplaced && step >= vacuumedAtStep);
  const areNew = loads.map(({ step, visibility, segments }) => step >= vacuumedAtStep && !visibility && !segments);
  const isNew = piecewise(
    starts,
    (load, row) => areNew[load]! || replaced.some((old) => old.load === load && old.rows.set.has(row)),
  );
  const isClean = !dead && replaced.length === 0 && !areNew.includes(true);
  return {
    segments: zones.map((zone) => ({
      rows: rowsIn(zone),
      density: zone.density ?? { itemsPerPage: rowsIn(zone) / zone.blocks || 1 },
      emptyBlocks: zone.parts.length === 0 ? zone.blocks : undefined,
      allVisibleShare: zone.step < vacuumedAtStep ? 1 : zone.allVisibleShare,
    })),
    order,
    dead,
    deadBefore: (step) => rowsOfVersions(oldVersions.filter((old) => isDead(old) && old.step < step)),
    isWritten: isClean ? undefined : (row) => dead?.has(row) === true || isNew(order.rowAt(row)),
  };
}

/** The live rows in heap order, as one load: what a scan of the whole table finds. */
export function liveRows(contents: Contents, context: Pick<StatementContext, "source">): Contents {
  if (!contents.layout) return contents;
  const live = withoutDead(contents, Infinity, context);
  const { loads } = live;
  const { order } = writtenHeap(live, Infinity);
  const whole = (name: string): Column => reordered(appended(loads.map(({ columns }) => columns.get(name)!)), order);
  const load = {
    step: loads.at(-1)!.step,
    rows: rowsOf(loads),
    density: { itemsPerPage: loads[0]!.density.itemsPerPage },
    columns: new Map([...loads[0]!.columns.keys()].map((name) => [name, whole(name)])),
    starter: loads.every(({ starter }) => starter),
  };
  return { ...live, loads: [load], layout: undefined, oldVersions: undefined };
}
