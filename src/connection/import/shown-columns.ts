/**
 * An import hides all values, except in the columns that the user names: `orders.status, sales.regions.*`. This parses
 * such a list, and matches it to the imported tables.
 */
import { LiveError } from "../error";
import { ancestorsOf, qualifiedName, type Relation } from "./relations";
import type { ColumnRow, Described } from "./statistics";

const NAME = String.raw`(?:"(?:[^"]|"")+"|[^\s".,*]+)`;
const COLUMN = new RegExp(String.raw`^(?:(${NAME})\.)?(${NAME})\.(${NAME}|\*)$`);

export interface ColumnName {
  text: string;
  schema?: string;
  table: string;
  /** Undefined for all the table's columns, and the expressions of its indexes. */
  column?: string;
}

/** `lists` have commas or spaces between their names, which are folded as in SQL. */
export function readColumnNames(lists: readonly string[]): ColumnName[] {
  const folded = (name: string): string =>
    name.startsWith('"')
      ? name.slice(1, -1).replaceAll('""', '"')
      : name.replace(/[A-Z]+/g, (each) => each.toLowerCase());
  return lists
    .flatMap((list) => list.match(/(?:"[^"]*"?|[^\s,"])+/g) ?? [])
    .map((text) => {
      const [, schema, table, column] = COLUMN.exec(text) ?? [];
      if (table === undefined || column === undefined)
        throw new LiveError("rejected", `${text} does not name a column: write TABLE.COLUMN or TABLE.*`);
      return {
        text,
        schema: schema && folded(schema),
        table: folded(table),
        ...(column !== "*" && { column: folded(column) }),
      };
    });
}

/** Returns a test of whether a column is named. A name must fit exactly one table, and covers its partitions too. */
export function shownColumns(
  names: readonly ColumnName[],
  relations: ReadonlyMap<number, Relation>,
  described: readonly Described[],
): (column: ColumnRow) => boolean {
  const wanted = names.map(({ text, schema, table, column }) => {
    const [found, ...others] = described.filter(
      (each) => each.oid === each.owner && each.name === table && each.schema === (schema ?? each.schema),
    );
    if (!found) throw new LiveError("rejected", `${text}: there is no such table among those imported`);
    if (others[0])
      throw new LiveError("rejected", `${text} fits both ${qualifiedName(found)} and ${qualifiedName(others[0])}`);
    if (column !== undefined && !found.attributes.some(({ attname }) => attname === column))
      throw new LiveError("rejected", `${text}: ${qualifiedName(found)} has no such column`);
    return { table: relations.get(found.oid)!, column };
  });
  const owners = new Map(described.map(({ oid, owner }) => [oid, relations.get(owner)!]));
  return ({ oid, attname }) => {
    const owner = owners.get(oid)!;
    const lineage = [owner, ...ancestorsOf(owner, relations)];
    return wanted.some(
      ({ table, column }) =>
        lineage.includes(table) && (column === undefined || (column === attname && oid === owner.oid)),
    );
  };
}
