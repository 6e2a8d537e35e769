/**
 * The system catalogs that applications look their schema up in. Each has its main columns and its real indexes, and a
 * size that follows the number of objects defined. Its values are assumed, as for any table that has no rows.
 */
import { Namespace } from "./namespace";
import type { RelationName } from "../sql/syntax";
import type { TableDefinition } from "./definition";
import { lazy } from "../common/lazy";
import { parseScript } from "../sql/parse";
import { executed } from "./script/statements";
import { SYSTEM_COLUMNS } from "../schema/system-columns";

/** The views of information_schema join the same catalogs as PostgreSQL's, but leave out the tests of privileges. */
const DEFINITIONS = `
  CREATE TABLE pg_catalog.pg_namespace (oid oid NOT NULL, nspname name NOT NULL, nspowner oid NOT NULL);
  CREATE UNIQUE INDEX pg_namespace_nspname_index ON pg_namespace (nspname);
  CREATE UNIQUE INDEX pg_namespace_oid_index ON pg_namespace (oid);

  CREATE TABLE pg_catalog.pg_class (
    oid oid NOT NULL, relname name NOT NULL, relnamespace oid NOT NULL, reltype oid, reloftype oid, relowner oid,
    relam oid, relfilenode oid, reltablespace oid, relpages int4, reltuples float4, relallvisible int4,
    reltoastrelid oid, relhasindex bool, relisshared bool, relpersistence "char", relkind "char", relnatts int2,
    relhasrules bool, relhastriggers bool, relhassubclass bool, relrowsecurity bool, relispartition bool);
  CREATE UNIQUE INDEX pg_class_oid_index ON pg_class (oid);
  CREATE UNIQUE INDEX pg_class_relname_nsp_index ON pg_class (relname, relnamespace);

  CREATE TABLE pg_catalog.pg_attribute (
    attrelid oid NOT NULL, attname name NOT NULL, atttypid oid NOT NULL, attlen int2, attnum int2 NOT NULL,
    atttypmod int4, attndims int2, attnotnull bool, atthasdef bool, attidentity "char", attgenerated "char",
    attisdropped bool, attislocal bool, attcollation oid);
  CREATE UNIQUE INDEX pg_attribute_relid_attnam_index ON pg_attribute (attrelid, attname);
  CREATE UNIQUE INDEX pg_attribute_relid_attnum_index ON pg_attribute (attrelid, attnum);

  CREATE TABLE pg_catalog.pg_index (
    indexrelid oid NOT NULL, indrelid oid NOT NULL, indnatts int2, indnkeyatts int2, indisunique bool,
    indisprimary bool, indisclustered bool, indisvalid bool, indisready bool, indislive bool, indkey int2[]);
  CREATE INDEX pg_index_indrelid_index ON pg_index (indrelid);
  CREATE UNIQUE INDEX pg_index_indexrelid_index ON pg_index (indexrelid);

  CREATE VIEW information_schema.schemata AS SELECT nspname AS schema_name FROM pg_namespace;
  CREATE VIEW information_schema.tables AS
    SELECT nspname AS table_schema, relname AS table_name, CASE relkind WHEN 'v' THEN 'VIEW' ELSE 'BASE TABLE' END AS table_type
    FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace;
  CREATE VIEW information_schema.columns AS
    SELECT nspname AS table_schema, relname AS table_name, attname AS column_name, attnum AS ordinal_position,
      CASE WHEN attnotnull THEN 'NO' ELSE 'YES' END AS is_nullable, format_type(atttypid, NULL) AS data_type
    FROM pg_attribute JOIN pg_class c ON c.oid = attrelid JOIN pg_namespace n ON n.oid = relnamespace;`;

/** The rows in a new database of PostgreSQL 18. */
const INITIAL_ROWS = { pg_namespace: 4, pg_class: 415, pg_attribute: 3161, pg_index: 163 };

/** Returns a function that finds a catalog by its name. */
export function systemCatalogs(user: Namespace, nowUs: number): (name: RelationName) => TableDefinition | undefined {
  const catalogs = lazy(() => {
    const place = { source: "the system catalogs", nowUs, describeQuery: () => ({ fields: [] }) };
    return parseScript(DEFINITIONS + sizeHints(user)).reduce(
      (namespace, { statement }) => executed(namespace, statement, { ...place, text: "" }),
      new Namespace(),
    );
  });
  return ({ schema = "pg_catalog", name }) =>
    schema === "information_schema" || (schema === "pg_catalog" && name.startsWith("pg_"))
      ? catalogs().find({ schema, name })
      : undefined;
}

function sizeHints({ tables }: Namespace): string {
  const indexes = tables.flatMap((table) => table.indexes);
  const namespaces =
    INITIAL_ROWS.pg_namespace + new Set(tables.map(({ schema }) => schema).filter((each) => each !== "public")).size;
  const relations = INITIAL_ROWS.pg_class + tables.length + indexes.length;
  const columns = tables.reduce((sum, { attributes }) => sum + attributes.length + SYSTEM_COLUMNS.size, 0);
  const keys = indexes.reduce((sum, index) => sum + index.keys.length, 0);
  return [
    `pg_namespace rows=${namespaces}`,
    `pg_class rows=${relations}`,
    `pg_class.relnamespace distinct=${namespaces}`,
    `pg_attribute rows=${INITIAL_ROWS.pg_attribute + columns + keys}`,
    `pg_attribute.attrelid distinct=${relations} layout=ascending`,
    `pg_index rows=${INITIAL_ROWS.pg_index + indexes.length}`,
  ]
    .map((hint) => `\n-- scanlens: ${hint}`)
    .join("");
}
