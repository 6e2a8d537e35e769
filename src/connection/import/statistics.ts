/** Sizes and pg_stats, and the calls that pg_dump --statistics writes for them. */
import { groupBy } from "../../common/group-by";
import { observationComment } from "../../sources/snapshot/observation";
import { TABLESPACE_OPTIONS, type TablespaceOptions } from "../../schema/tablespace";
import type { Session } from "../session";
import { literal, oidsOf, type Relation } from "./relations";

/** A table or an index. */
export interface Size {
  oid: number;
  /** The table's, for an index. */
  owner: number;
  schema: string;
  name: string;
  pages: number;
  /** -1 if it was never counted. */
  rows: number;
  allVisiblePages: number;
  toastPages: number;
  toastRows: number;
  tablespace: TablespaceOptions;
  /** The database's own. */
  defaultTablespace: TablespaceOptions;
}

/** A standby has no file for an unlogged relation, so there the length is the one that was last counted. */
const pagesOf = (relation: string): string => `
  coalesce(CASE WHEN ${relation}.relpersistence = 'u' AND pg_is_in_recovery() THEN greatest(${relation}.relpages, 0)
                ELSE pg_relation_size(${relation}.oid) / 8192 END, 0)::float8`;

const optionsOf = (tablespace: string): string => `
  (SELECT coalesce(jsonb_object_agg(option_name, option_value::float8), '{}')
   FROM pg_tablespace s, pg_options_to_table(spcoptions) WHERE s.oid = ${tablespace} AND option_name = ANY ($2))`;

/** The planner takes the file's present length, at the density of rows that was last counted. So does this. */
const SIZES = `
  SELECT c.oid, owner, nspname AS schema, c.relname AS name, pages, least(c.relallvisible, pages) AS "allVisiblePages",
    CASE WHEN c.relpages > 0 AND c.reltuples > 0 AND c.relkind <> 'p' THEN round(c.reltuples::float8 / c.relpages * pages)
         WHEN c.relpages = 0 AND pages > 0 THEN coalesce(nullif(pg_stat_get_live_tuples(owner), 0), -1)
         -- Before 14, a table that was never counted has 0 rows.
         WHEN c.relpages = 0 AND c.relpersistence = 'u' AND pg_is_in_recovery() THEN -1
         ELSE c.reltuples END::float8 AS rows,
    ${pagesOf("toast")} AS "toastPages",
    coalesce(nullif(greatest(toast.reltuples, 0), 0), pg_stat_get_live_tuples(toast.oid), 0)::float8 AS "toastRows",
    ${optionsOf("coalesce(nullif(c.reltablespace, 0), dattablespace)")} AS tablespace,
    ${optionsOf("dattablespace")} AS "defaultTablespace"
  FROM unnest($1::oid[]) WITH ORDINALITY AS given (owner, place)
  CROSS JOIN LATERAL (SELECT owner UNION ALL SELECT indexrelid FROM pg_index WHERE indrelid = owner AND indisvalid) wanted (oid)
  JOIN pg_class c USING (oid)
  JOIN pg_namespace n ON n.oid = c.relnamespace
  JOIN pg_database ON datname = current_database()
  LEFT JOIN pg_class toast ON toast.oid = c.reltoastrelid,
  LATERAL (SELECT ${pagesOf("c")} AS pages OFFSET 0) file
  WHERE c.relkind IN ('r', 'p', 'm', 'i')
  ORDER BY place, c.oid <> owner, c.relname`;

/** The columns of pg_stats that the planner's model reads. */
const STATISTICS = [
  "null_frac",
  "avg_width",
  "n_distinct",
  "most_common_vals",
  "most_common_freqs",
  "histogram_bounds",
  "correlation",
  "most_common_elems",
  "most_common_elem_freqs",
] as const;

export interface Attribute {
  /** Its table's or index's. */
  oid: number;
  attname: string;
  attnum: number;
  /** The built-in type under any domains, as pg_type names it; or "enum", "citext" or "other". */
  type: string;
  isForeignKey: boolean;
  /** An enum's, in their order. */
  labels: string[] | null;
  /** Null for the database's default. */
  collation: string | null;
}

export type Figures = Record<(typeof STATISTICS)[number], string | null>;

export interface ColumnRow extends Attribute, Figures {
  inherited: boolean;
  /** Its bounds are those of a sample's buckets, which were counted after they were rounded. */
  areBoundsRounded?: boolean;
}

/** In an index of another kind, a key's type is what the index stores: a hash's integer, say, for text. */
const ATTRIBUTES = `
  SELECT attrelid AS oid, attname, attnum,
    CASE WHEN c.relkind = 'i' AND c.relam NOT IN (SELECT oid FROM pg_am WHERE amname IN ('btree', 'brin')) THEN 'other'
                 WHEN typtype = 'e' THEN 'enum'
                 WHEN typnamespace = 'pg_catalog'::regnamespace OR typname = 'citext' THEN typname::text
                 ELSE 'other' END AS type,
    (SELECT array_agg(enumlabel::text ORDER BY enumsortorder) FROM pg_enum WHERE enumtypid = base.oid) AS labels,
    (SELECT collname::text FROM pg_collation WHERE oid = attcollation AND collname <> 'default') AS collation,
    EXISTS (SELECT FROM pg_constraint WHERE conrelid = attrelid AND contype = 'f' AND attnum = ANY (conkey)) AS "isForeignKey"
  FROM unnest($1::oid[]) wanted
  JOIN pg_class c ON c.oid = wanted
  JOIN pg_attribute ON attrelid = wanted AND attnum > 0 AND NOT attisdropped,
  LATERAL (WITH RECURSIVE bases (oid) AS (
             SELECT atttypid UNION ALL SELECT typbasetype FROM bases JOIN pg_type USING (oid) WHERE typtype = 'd')
           SELECT oid, typtype, typnamespace, typname FROM bases JOIN pg_type USING (oid) WHERE typtype <> 'd') base
  ORDER BY attnum`;

/** OFFSET 0 keeps the conditions inside the subquery, where they can pass the view's security barrier. */
const FIGURES = `
  SELECT wanted.oid, attname, inherited, ${STATISTICS.map((name) => `${name}::text`).join(", ")}
  FROM unnest($1::oid[], $2::name[], $3::name[]) wanted (oid, schema, name),
  LATERAL (SELECT * FROM pg_stats WHERE schemaname = wanted.schema AND tablename = wanted.name OFFSET 0) statistics
  ORDER BY inherited`;

export interface Described extends Size {
  attributes: Attribute[];
  /** Those that have statistics. */
  columns: ColumnRow[];
}

/** Each table, followed by its indexes. */
export async function readStatistics(session: Session, tables: readonly Relation[]): Promise<Described[]> {
  const sizes = await session.rows<Size>(SIZES, [oidsOf(tables), TABLESPACE_OPTIONS]);
  const keys = (["oid", "schema", "name"] as const).map((key) => sizes.map((size) => size[key]));
  const attributes = byOid(await session.rows<Attribute>(ATTRIBUTES, [keys[0]]));
  const figures = byOid(await session.rows<Pick<ColumnRow, "oid" | "attname" | "inherited"> & Figures>(FIGURES, keys));
  return sizes.map((size) => {
    const own = attributes.get(size.oid) ?? [];
    const columns = own.flatMap((attribute) =>
      (figures.get(size.oid) ?? [])
        .filter(({ attname }) => attname === attribute.attname)
        .map((row) => ({ ...attribute, ...row })),
    );
    return { ...size, attributes: own, columns };
  });
}

function byOid<Row extends { oid: number }>(rows: readonly Row[]): Map<number, Row[]> {
  return groupBy(rows, ({ oid }) => oid);
}

/** The arguments of pg_restore_attribute_stats that describe a column's values, as text. */
export type ValueArguments = Record<string, string | undefined>;

/** A list of lines for each table and index. */
export function statisticsStatements(
  all: readonly Described[],
  values: ReadonlyMap<ColumnRow, ValueArguments>,
  version: number,
): string[][] {
  const families = groupBy(all, ({ owner }) => owner);
  return all.map((size) => {
    const { schema, name: table, toastPages: pages, toastRows: rows } = size;
    return [
      call("pg_restore_relation_stats", version, size, [
        ["relpages", String(size.pages), "integer"],
        ["reltuples", String(size.rows), "real"],
        ["relallvisible", String(size.allVisiblePages), "integer"],
      ]),
      ...size.columns.map((column) =>
        call("pg_restore_attribute_stats", version, size, argumentsOf(column, size, values.get(column)!)),
      ),
      ...(pages > 0 ? [observationComment({ kind: "toast", schema, table, pages, rows })] : []),
      ...tablespaceComment(families.get(size.oid) ?? []),
    ];
  });
}

/** None for an index, and none where no tablespace has options. */
function tablespaceComment([table, ...indexes]: readonly Size[]): string[] {
  if (!table) return [];
  const { schema, name, tablespace: heap, defaultTablespace: database } = table;
  const all = [heap, database, ...indexes.map(({ tablespace }) => tablespace)];
  if (all.every((options) => Object.keys(options).length === 0)) return [];
  const byName = Object.fromEntries(indexes.map((index) => [index.name, index.tablespace]));
  return [observationComment({ kind: "tablespaces", schema, table: name, heap, indexes: byName, database })];
}

/** An argument without a value is left out. */
type Argument = [name: string, value: string | null | undefined, type?: string];

function argumentsOf(column: ColumnRow, { oid, owner }: Size, values: ValueArguments): Argument[] {
  return [
    oid === owner ? ["attname", column.attname] : ["attnum", String(column.attnum), "smallint"],
    ["inherited", column.inherited ? "t" : "f", "boolean"],
    ["null_frac", column.null_frac, "real"],
    ["avg_width", column.avg_width, "integer"],
    ["n_distinct", column.n_distinct, "real"],
    ["correlation", column.correlation, "real"],
    ["most_common_freqs", column.most_common_freqs, "real[]"],
    ...Object.entries(values).map(([name, value]): Argument => [
      name,
      value,
      name.endsWith("_freqs") ? "real[]" : "text",
    ]),
  ];
}

function call(procedure: string, version: number, { schema, name }: Size, rest: Argument[]): string {
  const all: Argument[] = [["version", String(version), "integer"], ["schemaname", schema], ["relname", name], ...rest];
  const lines = all.flatMap(([key, value, type]) =>
    typeof value === "string" ? `\t'${key}', ${literal(value)}${type ? `::${type}` : ""}` : [],
  );
  return `SELECT * FROM pg_catalog.${procedure}(\n${lines.join(",\n")}\n);`;
}
