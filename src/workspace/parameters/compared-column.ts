/**
 * Finds the data of the column, or of the expression over one table's columns, that a placeholder or now() is compared
 * with. It works on the syntax tree, since a query cannot be planned until its placeholders have values.
 */
import { findTable, type Catalog, type Table } from "../../schema/catalog";
import { derive } from "../../data/derive/derive";
import { nonNullRows, type Column } from "../../data/layout/column";
import { columnReference } from "../../sources/definition";
import { bind, type Scope } from "../../expression/bind";
import type { Expression } from "../../expression/expression";
import type { From, Select, Term } from "../../sql/syntax";
import { attempt, Unsupported } from "../../common/unsupported";
import { partsOf } from "./uses";

export interface ComparedColumn {
  table: Table;
  column: Column;
}

/**
 * Names are looked up in all the query's tables and under its views, whichever subquery they are in. Undefined if none
 * has the column, or it holds only NULLs.
 */
export function comparedColumn(
  term: Term,
  select: Select,
  catalog: Catalog,
  nowUs: number,
): ComparedColumn | undefined {
  const { relation, name } = (partsOf(term) as Term[]).find((part) => part.kind === "name")!;
  const withColumn = tablesIn(select, catalog, 0).filter(({ table }) =>
    table.attributes.some((each) => each.name === name),
  );
  const table = (withColumn.find(({ alias }) => alias === relation) ?? withColumn[0])?.table;
  const found = attempt(() => {
    const column: Scope["column"] = (_, wanted) =>
      table?.attributes.filter((each) => each.name === wanted).map(columnReference)[0];
    const expression = bind(term, { column, enumType: (type) => catalog.enumType(type), nowUs });
    let seed = 0;
    const derivation = {
      rows: table!.data.heap.rows,
      rowsBefore: 0,
      source: "",
      known: (part: Expression) => table!.data.column(part),
      nextSeed: () => seed++,
    };
    return { table: table!, column: derive(expression, derivation) };
  });
  return found instanceof Unsupported || nonNullRows(found.column) === 0 ? undefined : found;
}

const MAX_VIEW_DEPTH = 8;

function tablesIn(select: Select, catalog: Catalog, depth: number): { alias: string; table: Table }[] {
  return (partsOf(select) as From[]).flatMap((item) => {
    if (item.kind !== "table" || depth > MAX_VIEW_DEPTH) return [];
    const view = catalog.view(item.table);
    if (view) return tablesIn(view.select, catalog, depth + 1);
    const table = findTable(catalog, item.table);
    return table ? { alias: item.alias, table } : [];
  });
}
