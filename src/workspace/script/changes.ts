/** Finds the statements that read no table, and are still worth a prediction: DDL, maintenance and plain INSERTs. */
import { qualifiedName } from "../../expression/identifier";
import { findTable, type Catalog } from "../../schema/catalog";
import type { Namespace } from "../../sources/namespace";
import { parseQuery, queryOf } from "../../sql/parse";
import type { RelationName, Select, Statement } from "../../sql/syntax";
import type { Origin } from "./session";

export const NO_QUERY: Select = {
  with: [],
  targets: [],
  from: [],
  groupBy: [],
  distinct: false,
  orderBy: [],
  tables: [],
  unmodelled: [],
};

/** The part of it that is planned. What a file does to a table that it has made itself only sets the scene. */
export function changeOf(
  statement: Statement,
  { source, utility }: Origin,
  namespace: Namespace,
  isSetUp: boolean,
): Select | undefined {
  const isEarlier = (name: RelationName): boolean => {
    const table = namespace.find(name) ?? namespace.findIndex(name)?.table;
    return (
      table !== undefined && !table.view && !table.unmodelled && !(isSetUp && table.source.startsWith(`${source}:`))
    );
  };
  if (utility) return utility.actions.some(({ relation }) => isEarlier(relation)) ? NO_QUERY : undefined;
  const select = queryOf(statement);
  if (select) return select.modifies && isEarlier(select.modifies.table) ? select : undefined;
  if ((statement.kind !== "copy" && statement.kind !== "write") || !isEarlier(statement.table)) return undefined;
  if (statement.kind === "write" || !statement.data)
    return { ...NO_QUERY, unmodelled: ["a COPY whose rows do not follow it"] };
  const { lines, rowsLeftOut } = statement.data;
  const rows = (lines.match(/^./gm)?.length ?? 0) + rowsLeftOut - Number(statement.format.header);
  return copyOf(statement.table, rows, statement.columns);
}

/** A load of so many rows, which are like those that the table has. */
export function copyOf(table: RelationName, rows: number, columns: string[] = []): Select {
  const select = parseQuery(`INSERT INTO ${qualifiedName(table)} SELECT FROM generate_series(1, ${rows})`);
  return { ...select, modifies: { ...select.modifies!, inserts: { columns, values: "copied" } } };
}

/** A load gets no lens, and DDL gets one only where the size of its table is known. */
export function hasLens({
  isLoad,
  utility,
  catalog,
}: Pick<Origin, "utility"> & { isLoad?: boolean; catalog: Catalog }): boolean {
  const isKnown = (name: RelationName): boolean =>
    findTable(catalog, catalog.tableOfIndex(name) ?? name)?.sizeAssumed === false;
  return utility ? utility.actions.some(({ relation }) => isKnown(relation)) : !isLoad;
}
