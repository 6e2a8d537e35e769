/** A table with the query's conditions on it: PostgreSQL's RelOptInfo for a base relation. */
import type { Table } from "../catalog/catalog";
import type { Expression } from "../expression/expression";
import { defaultWidthBytes } from "../expression/types";
import type { Settings } from "../settings/settings";
import { clampRows } from "./cost";
import { restrict, type Restrictions } from "./restrictions";
import { selectivity } from "./selectivity/clauses";

export interface Relation extends Restrictions {
  table: Table;
  alias: string;
  settings: Settings;
  /** What the scan must produce for the nodes above it. */
  targets: Expression[];
  /** How many rows pass the clauses. */
  rows: number;
}

export function buildRelation(
  { table, alias, where }: { table: Table; alias: string; where: Expression[] },
  targets: Expression[],
  settings: Settings,
): Relation {
  const restrictions = restrict(where, table);
  const { clauses, empty } = restrictions;
  const rows = empty ? 0 : clampRows(table.statistics.rows * selectivity({ table, clauses }, clauses));
  return { ...restrictions, table, alias, settings, targets, rows };
}

export function widthBytes({ table, empty }: Relation, targets: Expression[]): number {
  return targets.reduce((total, target) => {
    const measured = target.kind === "column" && !empty ? (table.statistics.of(target)?.averageWidthBytes ?? 0) : 0;
    return total + (measured > 0 ? measured : defaultWidthBytes(target.type));
  }, 0);
}
