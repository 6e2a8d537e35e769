/** Loads less some of their rows: those that are dead, or that belong to another partition. */
import { subset, type Kept } from "../../../data/derive/subset";
import { deferredColumn } from "../../../data/layout/column";
import { startsOf } from "../../../data/layout/permutation";
import { mix, seedOf } from "../../../common/random";
import { RowSet } from "../../../data/layout/row-set";
import type { Contents, Load } from "../../definition";
import type { StatementContext } from "./frame";

export function thinnedLoad(load: Load, kept: Kept, seed: number, { source }: Pick<StatementContext, "source">): Load {
  const rows = kept.rows.size;
  const columns = [...load.columns].map(
    ([name, column]) =>
      [name, deferredColumn(column.type, rows, () => subset(column, kept, mix(seed, seedOf(name)), source))] as const,
  );
  return { ...load, rows, columns: new Map(columns) };
}

/** Each load keeps its pages, over which its live rows are spread evenly. */
export function withoutDead(contents: Contents, context: Pick<StatementContext, "source">): Contents {
  const { dead, loads } = contents;
  if (!dead) return contents;
  const starts = startsOf(loads.map(({ rows }) => rows));
  const live = loads.map((load, at) => {
    const rows = RowSet.all(load.rows).where(
      (row) => starts[at]! + row >= dead.tableRows || !dead.has(starts[at]! + row),
    );
    if (rows.size === load.rows) return load;
    const density = { itemsPerPage: (load.density.itemsPerPage * Math.max(1, rows.size)) / load.rows };
    return { ...thinnedLoad(load, { rows }, load.step, context), density };
  });
  return { ...contents, loads: live, dead: undefined };
}
