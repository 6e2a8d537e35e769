/** Sizes and pg_stats, as the calls that pg_dump --statistics writes. */
import { observationComment } from "../../catalog/observation";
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
}

/** The planner takes the file's present length, at the density of rows that was last counted. So does this. */
const SIZES = `
  SELECT c.oid, owner, nspname AS schema, c.relname AS name, pages, least(c.relallvisible, pages) AS "allVisiblePages",
    CASE WHEN c.relpages > 0 AND c.reltuples > 0 AND c.relkind <> 'p' THEN round(c.reltuples::float8 / c.relpages * pages)
         WHEN c.relpages = 0 AND pages > 0 THEN coalesce(nullif(pg_stat_get_live_tuples(owner), 0), -1)
         ELSE c.reltuples END::float8 AS rows,
    coalesce(pg_relation_size(toast.oid) / 8192, 0)::float8 AS "toastPages",
    coalesce(nullif(greatest(toast.reltuples, 0), 0), pg_stat_get_live_tuples(toast.oid), 0)::float8 AS "toastRows"
  FROM (SELECT oid, oid AS owner FROM unnest($1::oid[]) oid
        UNION ALL
        SELECT indexrelid, indrelid FROM pg_index WHERE indrelid = ANY ($1) AND indisvalid) wanted
  JOIN pg_class c USING (oid)
  JOIN pg_namespace n ON n.oid = c.relnamespace
  LEFT JOIN pg_class toast ON toast.oid = c.reltoastrelid,
  LATERAL (SELECT coalesce(pg_relation_size(c.oid) / 8192, 0)::float8 AS pages OFFSET 0) file
  WHERE c.relkind IN ('r', 'p', 'm', 'i')
  ORDER BY array_position($1, owner), c.oid <> owner, c.relname`;

/** The columns of pg_stats that the planner's model reads, and the types that pg_restore_attribute_stats takes them in. */
const STATISTICS = {
  null_frac: "real",
  avg_width: "integer",
  n_distinct: "real",
  most_common_vals: "text",
  most_common_freqs: "real[]",
  histogram_bounds: "text",
  correlation: "real",
};

/** The condition on tablename lets the view use pg_class's index. */
const COLUMNS = `
  SELECT attrelid AS oid, s.attname, attnum, inherited, ${Object.keys(STATISTICS)
    .map((name) => `${name}::text`)
    .join(", ")}
  FROM unnest($1::oid[], $2::name[], $3::name[]) wanted (oid, schemaname, tablename)
  JOIN pg_stats s USING (schemaname, tablename)
  JOIN pg_attribute a ON attrelid = wanted.oid AND a.attname = s.attname
  WHERE s.tablename = ANY ($3)
  ORDER BY attnum, inherited`;

type ColumnRow = { oid: number; attname: string; attnum: number; inherited: boolean } & Record<
  keyof typeof STATISTICS,
  string | null
>;

export interface Described extends Size {
  analyzed: boolean;
  statements: string[];
}

export async function readStatistics(session: Session, tables: readonly Relation[]): Promise<Described[]> {
  const sizes = await session.rows<Size>(SIZES, [oidsOf(tables)]);
  const keys = (["oid", "schema", "name"] as const).map((key) => sizes.map((size) => size[key]));
  const columns = await session.rows<ColumnRow>(COLUMNS, keys);
  return sizes.map((size) => {
    const own = columns.filter(({ oid }) => oid === size.oid);
    const { schema, name: table, toastPages: pages, toastRows: rows } = size;
    const statements = [
      call("pg_restore_relation_stats", session.version, size, [
        ["relpages", `'${size.pages}'::integer`],
        ["reltuples", `'${size.rows}'::real`],
        ["relallvisible", `'${size.allVisiblePages}'::integer`],
      ]),
      ...own.map((column) => call("pg_restore_attribute_stats", session.version, size, argumentsOf(column, size))),
      ...(pages > 0 ? [observationComment({ kind: "toast", schema, table, pages, rows })] : []),
    ];
    return { ...size, analyzed: own.length > 0, statements };
  });
}

type Argument = [name: string, value: string];

function argumentsOf(column: ColumnRow, { oid, owner }: Size): Argument[] {
  const figures = Object.entries(STATISTICS).flatMap(([name, type]): Argument[] => {
    const value = column[name as keyof typeof STATISTICS];
    return value === null ? [] : [[name, `${literal(value)}::${type}`]];
  });
  return [
    oid === owner ? ["attname", literal(column.attname)] : ["attnum", `'${column.attnum}'::smallint`],
    ["inherited", `'${column.inherited ? "t" : "f"}'::boolean`],
    ...figures,
  ];
}

function call(procedure: string, version: number, { schema, name }: Size, rest: Argument[]): string {
  const all: Argument[] = [
    ["version", `'${version}'::integer`],
    ["schemaname", literal(schema)],
    ["relname", literal(name)],
    ...rest,
  ];
  return `SELECT * FROM pg_catalog.${procedure}(\n${all.map(([key, value]) => `\t'${key}', ${value}`).join(",\n")}\n);`;
}
