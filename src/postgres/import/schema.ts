/** The statements that define relations, as pg_dump writes them. The server does the quoting, with format(). */
import type { Session } from "../session";
import { oidsOf, type Relation } from "./relations";

/** Each query gives statements for the relations in $1, in an order that is the same on every import. */
const SCHEMAS_AND_TYPES = `
  WITH RECURSIVE used AS (
    SELECT atttypid AS oid, 0 AS depth FROM pg_attribute WHERE attrelid = ANY ($1) AND attnum > 0
    UNION
    SELECT greatest(typbasetype, typelem), depth + 1 FROM used JOIN pg_type USING (oid)
  ), types AS (
    SELECT t.oid, typnamespace, typtype, typbasetype, typtypmod, typnotnull, (SELECT max(depth) FROM used WHERE oid = t.oid) AS depth
    FROM pg_type t
    WHERE typtype IN ('e', 'd') AND t.oid IN (SELECT oid FROM used)
  )
  SELECT sql FROM (
    SELECT 1 AS step, 0 AS depth, format('CREATE SCHEMA %I', nspname) AS sql
    FROM pg_namespace
    WHERE nspname NOT IN ('public', 'information_schema')
      AND oid IN (SELECT relnamespace FROM pg_class WHERE oid = ANY ($1) UNION SELECT typnamespace FROM types)
    UNION ALL
    SELECT 2, 0, format('CREATE TYPE %s AS ENUM (%s)', oid::regtype,
      (SELECT string_agg(quote_literal(enumlabel), ', ' ORDER BY enumsortorder) FROM pg_enum WHERE enumtypid = types.oid))
    FROM types WHERE typtype = 'e'
    UNION ALL
    SELECT 3, depth, format('CREATE DOMAIN %s AS %s%s', oid::regtype, format_type(typbasetype, typtypmod),
      CASE WHEN typnotnull THEN ' NOT NULL' END)
    FROM types WHERE typtype = 'd'
  ) statements ORDER BY step, depth DESC, sql COLLATE "C"`;

/** A materialized view is scanned as a table is, so it is written as one. */
const TABLES = `
  SELECT format(E'CREATE %sTABLE %s (\\n%s\\n)%s%s%s%s%s',
    CASE WHEN relkind = 'f' THEN 'FOREIGN ' WHEN relpersistence = 'u' THEN 'UNLOGGED ' END,
    c.oid::regclass,
    (SELECT string_agg(format('    %I %s%s%s%s', attname, format_type(atttypid, atttypmod),
        CASE WHEN attcollation <> typcollation THEN ' COLLATE ' || attcollation::regcollation END,
        CASE WHEN attgenerated <> '' THEN format(' GENERATED ALWAYS AS (%s) %s', pg_get_expr(adbin, adrelid),
          CASE attgenerated WHEN 's' THEN 'STORED' ELSE 'VIRTUAL' END) END,
        CASE WHEN attnotnull THEN ' NOT NULL' END), E',\\n' ORDER BY attnum)
     FROM pg_attribute JOIN pg_type t ON t.oid = atttypid LEFT JOIN pg_attrdef ON adrelid = attrelid AND adnum = attnum
     WHERE attrelid = c.oid AND attnum > 0 AND NOT attisdropped),
    E'\\nINHERITS (' || parents || ')',
    E'\\nPARTITION BY ' || pg_get_partkeydef(c.oid),
    (SELECT format(E'\\nUSING %I', amname) FROM pg_am WHERE oid = relam AND amname <> 'heap'),
    (SELECT E'\\nWITH (' || string_agg(format('%I=%L', option_name, option_value), ', ') || ')'
     FROM pg_options_to_table(reloptions)),
    (SELECT format(E'\\nSERVER %I', srvname) FROM pg_foreign_table JOIN pg_foreign_server s ON s.oid = ftserver
     WHERE ftrelid = c.oid)) AS sql
  FROM pg_class c,
    LATERAL (SELECT string_agg(inhparent::regclass::text, ', ' ORDER BY inhseqno) AS parents FROM pg_inherits
             WHERE inhrelid = c.oid AND inhparent = ANY ($1) AND NOT relispartition) inherited
  WHERE c.oid = ANY ($1) AND relkind <> 'v'
  ORDER BY CASE WHEN parents IS NOT NULL THEN c.oid END NULLS FIRST, array_position($1, c.oid)`;

const STORAGE = `
  SELECT format('ALTER TABLE ONLY %s ALTER COLUMN %I SET STORAGE %s', attrelid::regclass, attname,
    CASE attstorage WHEN 'p' THEN 'PLAIN' WHEN 'e' THEN 'EXTERNAL' WHEN 'm' THEN 'MAIN' ELSE 'EXTENDED' END) AS sql
  FROM pg_attribute JOIN pg_type t ON t.oid = atttypid
  WHERE attrelid = ANY ($1) AND attnum > 0 AND attstorage <> typstorage
  ORDER BY array_position($1, attrelid), attnum`;

const PARTITIONS = `
  SELECT format('ALTER TABLE ONLY %s ATTACH PARTITION %s %s', inhparent::regclass, c.oid::regclass,
    pg_get_expr(relpartbound, c.oid)) AS sql
  FROM pg_class c JOIN pg_inherits ON inhrelid = c.oid
  WHERE c.oid = ANY ($1) AND inhparent = ANY ($1) AND relispartition
  ORDER BY array_position($1, c.oid)`;

/** Oldest first within a table: of two indexes that cost the same, the planner takes the newer. */
const INDEXES = `
  SELECT CASE WHEN k.oid IS NULL THEN pg_get_indexdef(indexrelid)
    ELSE format('ALTER TABLE ONLY %s ADD CONSTRAINT %I %s', indrelid::regclass, conname,
      CASE WHEN contype = 'x' OR reloptions IS NULL THEN pg_get_constraintdef(k.oid)
      ELSE regexp_replace(pg_get_constraintdef(k.oid), '( DEFERRABLE[A-Z ]*)?$', (
        SELECT ' WITH (' || string_agg(format('%I=%L', option_name, option_value), ', ') || ')\\1'
        FROM pg_options_to_table(reloptions))) END) END AS sql
  FROM pg_index JOIN pg_class i ON i.oid = indexrelid
  LEFT JOIN pg_constraint k ON conindid = indexrelid AND conrelid = indrelid AND contype IN ('p', 'u', 'x')
  WHERE indrelid = ANY ($1) AND indisvalid
  ORDER BY array_position($1, indrelid), indexrelid`;

const INDEX_PARTITIONS = `
  SELECT format('ALTER INDEX %s ATTACH PARTITION %s', inhparent::regclass, inhrelid::regclass) AS sql
  FROM pg_inherits JOIN pg_index child ON child.indexrelid = inhrelid JOIN pg_index parent ON parent.indexrelid = inhparent
  WHERE child.indrelid = ANY ($1) AND parent.indrelid = ANY ($1) AND child.indisvalid AND parent.indisvalid
  ORDER BY array_position($1, child.indrelid), inhrelid`;

const FOREIGN_KEYS = `
  SELECT format('ALTER TABLE %s ADD CONSTRAINT %I %s', conrelid::regclass, conname, pg_get_constraintdef(oid)) AS sql
  FROM pg_constraint
  WHERE contype = 'f' AND conparentid = 0 AND conrelid = ANY ($1) AND confrelid = ANY ($1)
  ORDER BY array_position($1, conrelid), conname`;

/** A view comes after those that it reads. */
const VIEWS = `
  WITH RECURSIVE views AS (
    SELECT oid, 0 AS depth FROM pg_class WHERE oid = ANY ($1) AND relkind = 'v'
    UNION
    SELECT ev_class, depth + 1
    FROM views
    JOIN pg_depend ON refclassid = 'pg_class'::regclass AND refobjid = views.oid AND classid = 'pg_rewrite'::regclass
    JOIN pg_rewrite r ON r.oid = objid AND ev_class <> views.oid
    WHERE depth < 100
  )
  SELECT format(E'CREATE VIEW %s AS\\n%s', oid::regclass, rtrim(pg_get_viewdef(oid), ';')) AS sql
  FROM views JOIN pg_class USING (oid) WHERE oid = ANY ($1) AND relkind = 'v'
  GROUP BY oid ORDER BY max(depth), array_position($1, oid)`;

export async function schemaStatements(session: Session, relations: readonly Relation[]): Promise<string[]> {
  const sections = [];
  for (const query of [SCHEMAS_AND_TYPES, TABLES, STORAGE, PARTITIONS, INDEXES, INDEX_PARTITIONS, FOREIGN_KEYS, VIEWS])
    sections.push(await session.rows<{ sql: string }>(query, [oidsOf(relations)]));
  return sections.flat().map(({ sql }) => `${sql};`);
}
