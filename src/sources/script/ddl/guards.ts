/** The conditions with which a migration asks the system catalogs whether an object exists. */
import type { Select, Term } from "../../../sql/syntax";
import type { TableDefinition } from "../../definition";
import type { Namespace } from "../../namespace";

type Row = Partial<Record<string, string>>;

const indexesOf = (table: TableDefinition): string[] => table.indexes.map(({ name }) => name);

/** The rows that a table has in each catalog, with the columns that name things. */
const CATALOGS: Partial<Record<string, (table: TableDefinition) => Row[]>> = {
  pg_class: (table) => [table.name, ...indexesOf(table)].map((relname) => ({ relname })),
  pg_tables: ({ schema, name, view }) => (view ? [] : [{ schemaname: schema, tablename: name }]),
  pg_indexes: (table) =>
    indexesOf(table).map((indexname) => ({ schemaname: table.schema, tablename: table.name, indexname })),
  pg_constraint: ({ indexes, foreignKeys }) =>
    [...indexes.filter(({ constraint }) => constraint), ...foreignKeys].map(({ name }) => ({ conname: name })),
  tables: ({ schema, name }) => [{ table_schema: schema, table_name: name }],
  columns: ({ schema, name, attributes }) =>
    attributes.map((each) => ({ table_schema: schema, table_name: name, column_name: each.name })),
};

/** Undefined where the script does not tell. */
export function guardValue(term: Term, namespace: Namespace): boolean | undefined {
  if (term.kind === "boolean") return term.value;
  if (term.kind === "subquery") {
    const { from, targets } = term.select;
    return from.length === 0 && targets[0] ? guardValue(targets[0].term, namespace) : undefined;
  }
  if (term.kind !== "operator" && term.kind !== "function") return undefined;
  const [first] = term.args;
  const values = (): (boolean | undefined)[] => term.args.map((arg) => guardValue(arg, namespace));
  switch (term.name) {
    case "NOT":
      return not(values()[0]);
    case "AND":
      return all(values());
    case "OR":
      return not(all(values().map(not)));
    case "IS NULL":
      return not(first && objectExists(first, namespace));
    case "exists":
      return first?.kind === "subquery" ? hasRows(first.select, namespace) : undefined;
    default:
      return undefined;
  }
}

function not(value: boolean | undefined): boolean | undefined {
  return value === undefined ? undefined : !value;
}

function all(values: readonly (boolean | undefined)[]): boolean | undefined {
  if (values.includes(false)) return false;
  return values.includes(undefined) ? undefined : true;
}

/** to_regclass('name') or to_regtype('name') */
function objectExists(term: Term, namespace: Namespace): boolean | undefined {
  if (term.kind !== "function" || term.args[0]?.kind !== "string") return undefined;
  const parts = term.args[0].text.split(".");
  const [name = "", schema] = parts.map((part) => /^"(.*)"$/.exec(part)?.[1] ?? part.toLowerCase()).reverse();
  if (term.name === "to_regtype") return namespace.parts.types.get(name) !== undefined;
  if (term.name !== "to_regclass") return undefined;
  return (namespace.find({ schema, name }) ?? namespace.findIndex({ schema, name })) !== undefined;
}

function hasRows({ from: [item, ...others], where }: Select, namespace: Namespace): boolean | undefined {
  const rows = item?.kind === "table" && others.length === 0 ? rowsOf(item.table.name, namespace) : undefined;
  if (!rows || !where) return undefined;
  const conditions = where.kind === "operator" && where.name === "AND" ? where.args : [where];
  return not(all(rows.map((row) => not(all(conditions.map((condition) => matches(row, condition)))))));
}

function rowsOf(catalog: string, namespace: Namespace): Row[] | undefined {
  if (catalog === "pg_type") return namespace.parts.types.entries().map(([typname]) => ({ typname }));
  const rowsOfTable = Object.hasOwn(CATALOGS, catalog) ? CATALOGS[catalog] : undefined;
  return rowsOfTable && namespace.tables.flatMap(rowsOfTable);
}

function matches(row: Row, condition: Term): boolean | undefined {
  const [column, value] = condition.kind === "operator" && condition.name === "=" ? condition.args : [];
  if (column?.kind !== "name" || value?.kind !== "string" || !Object.hasOwn(row, column.name)) return undefined;
  return row[column.name] === value.text;
}
