/** The statements that define relations, as pg_dump writes them. The server does the quoting, with format(). */
import type { Session } from "../session";
import { oidsOf, type Relation } from "./relations";
import { inSteps, required } from "./steps";

/** All that the relations in $1 need first. Every query here gives its statements in the same order on every import. */
const SCHEMAS_AND_TYPES = `
  WITH RECURSIVE wanted AS (
    SELECT unnest($1::oid[]) AS oid
  ), used AS (
    SELECT atttypid AS oid, 0 AS depth FROM pg_attribute JOIN wanted ON attrelid = wanted.oid WHERE attnum > 0
    UNION
    SELECT greatest(typbasetype, typelem), depth + 1 FROM used JOIN pg_type USING (oid)
  ), types AS (
    SELECT oid, typnamespace, typtype, typbasetype, typtypmod, typnotnull, typcollation, depth
    FROM pg_type JOIN (SELECT oid, max(depth) AS depth FROM used GROUP BY oid) deepest USING (oid)
    WHERE typtype IN ('e', 'd')
  ), collations AS (
    -- The column that holds the locale depends on the version.
    SELECT c.*, coalesce(fields ->> 'colllocale', fields ->> 'colliculocale') AS locale, fields ->> 'collicurules' AS rules
    FROM pg_collation c, to_jsonb(c) fields
    WHERE collnamespace <> 'pg_catalog'::regnamespace
  )
  SELECT sql FROM (
    SELECT 1 AS step, 0 AS depth, format('CREATE SCHEMA %I', nspname) AS sql
    FROM pg_namespace
    JOIN (SELECT relnamespace FROM pg_class JOIN wanted USING (oid)
          UNION SELECT typnamespace FROM types UNION SELECT collnamespace FROM collations) needed (oid) USING (oid)
    WHERE nspname NOT IN ('public', 'information_schema')
    UNION ALL
    SELECT 2, 0, format('CREATE COLLATION %s (provider = %s, %s%s%s)', oid::regcollation,
      CASE collprovider WHEN 'i' THEN 'icu' WHEN 'b' THEN 'builtin' ELSE 'libc' END,
      coalesce('locale = ' || quote_literal(locale), format('lc_collate = %L, lc_ctype = %L', collcollate, collctype)),
      ', rules = ' || quote_literal(rules),
      CASE WHEN NOT collisdeterministic THEN ', deterministic = false' END)
    FROM collations
    UNION ALL
    SELECT 3, 0, format('CREATE TYPE %s AS ENUM (%s)', oid::regtype,
      (SELECT string_agg(quote_literal(enumlabel), ', ' ORDER BY enumsortorder) FROM pg_enum WHERE enumtypid = types.oid))
    FROM types WHERE typtype = 'e'
    UNION ALL
    SELECT 4, depth, format('CREATE DOMAIN %s AS %s%s%s', oid::regtype, format_type(typbasetype, typtypmod),
      (SELECT ' COLLATE ' || types.typcollation::regcollation FROM pg_type base
       WHERE base.oid = types.typbasetype AND base.typcollation <> types.typcollation),
      CASE WHEN typnotnull THEN ' NOT NULL' END)
    FROM types WHERE typtype = 'd'
  ) statements ORDER BY step, depth DESC, sql COLLATE "C"`;

/** The other queries are for the few relations in `wanted`. `linked` holds the imported ones that those refer to. */
const FEW = `WITH wanted AS (SELECT * FROM unnest($1::oid[]) WITH ORDINALITY AS given (wanted, place)),
  linked AS (SELECT unnest($2::oid[]))`;

/** Text that sorts by bytes lets a plain index serve LIKE. Where the database's does, each column says so. */
const DATABASE_COLLATION = `
  (SELECT '"C"' FROM pg_database d, coalesce(to_jsonb(d) ->> 'datlocprovider', 'c') provider
   WHERE datname = current_database() AND (provider = 'b' OR (provider = 'c' AND datcollate IN ('C', 'POSIX'))))`;

/** A materialized view is scanned as a table is, so it is written as one. */
const TABLES = `
  SELECT format(E'CREATE %sTABLE %s (\\n%s\\n)%s%s%s%s%s',
    CASE WHEN relkind = 'f' THEN 'FOREIGN ' WHEN relpersistence = 'u' THEN 'UNLOGGED ' END,
    c.oid::regclass,
    (SELECT string_agg(format('    %I %s%s%s%s', attname, format_type(atttypid, atttypmod),
        ' COLLATE ' || CASE WHEN attcollation = '"default"'::regcollation THEN ${DATABASE_COLLATION}
          WHEN attcollation <> typcollation OR (typtype = 'd' AND attcollation <> 0) THEN attcollation::regcollation::text END,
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
  FROM wanted JOIN pg_class c ON c.oid = wanted,
    LATERAL (SELECT string_agg(inhparent::regclass::text, ', ' ORDER BY inhseqno) AS parents FROM pg_inherits
             WHERE inhrelid = c.oid AND inhparent IN (TABLE linked) AND NOT relispartition) inherited
  WHERE relkind <> 'v'
  ORDER BY place`;

const STORAGE = `
  SELECT format('ALTER TABLE ONLY %s ALTER COLUMN %I SET STORAGE %s', attrelid::regclass, attname,
    CASE attstorage WHEN 'p' THEN 'PLAIN' WHEN 'e' THEN 'EXTERNAL' WHEN 'm' THEN 'MAIN' ELSE 'EXTENDED' END) AS sql
  FROM wanted JOIN pg_attribute ON attrelid = wanted JOIN pg_type t ON t.oid = atttypid
  WHERE attnum > 0 AND attstorage <> typstorage
  ORDER BY place, attnum`;

const PARTITIONS = `
  SELECT format('ALTER TABLE ONLY %s ATTACH PARTITION %s %s', inhparent::regclass, c.oid::regclass,
    pg_get_expr(relpartbound, c.oid)) AS sql
  FROM wanted JOIN pg_class c ON c.oid = wanted JOIN pg_inherits ON inhrelid = c.oid
  WHERE inhparent IN (TABLE linked) AND relispartition
  ORDER BY place`;

/** Oldest first within a table: of two indexes that cost the same, the planner takes the newer. */
const INDEXES = `
  SELECT CASE WHEN k.oid IS NULL THEN pg_get_indexdef(indexrelid)
    ELSE format('ALTER TABLE ONLY %s ADD CONSTRAINT %I %s', indrelid::regclass, conname,
      CASE WHEN contype = 'x' OR reloptions IS NULL THEN pg_get_constraintdef(k.oid)
      ELSE regexp_replace(pg_get_constraintdef(k.oid), '( DEFERRABLE[A-Z ]*)?$', (
        SELECT ' WITH (' || string_agg(format('%I=%L', option_name, option_value), ', ') || ')\\1'
        FROM pg_options_to_table(reloptions))) END) END AS sql
  FROM wanted JOIN pg_index ON indrelid = wanted JOIN pg_class i ON i.oid = indexrelid
  LEFT JOIN pg_constraint k ON conindid = indexrelid AND conrelid = indrelid AND contype IN ('p', 'u', 'x')
  WHERE indisvalid
  ORDER BY place, indexrelid`;

const INDEX_PARTITIONS = `
  SELECT format('ALTER INDEX %s ATTACH PARTITION %s', inhparent::regclass, inhrelid::regclass) AS sql
  FROM wanted JOIN pg_index child ON child.indrelid = wanted
  JOIN pg_inherits ON inhrelid = child.indexrelid JOIN pg_index parent ON parent.indexrelid = inhparent
  WHERE parent.indrelid IN (TABLE linked) AND child.indisvalid AND parent.indisvalid
  ORDER BY place, inhrelid`;

const FOREIGN_KEYS = `
  SELECT format('ALTER TABLE %s ADD CONSTRAINT %I %s', conrelid::regclass, conname, pg_get_constraintdef(oid)) AS sql
  FROM wanted JOIN pg_constraint ON conrelid = wanted
  WHERE contype = 'f' AND conparentid = 0 AND confrelid IN (TABLE linked)
  ORDER BY place, conname`;

const VIEWS = `
  SELECT format(E'CREATE VIEW %s%s AS\\n%s', oid::regclass, ' WITH (' || array_to_string(reloptions, ', ') || ')', rtrim(pg_get_viewdef(oid), ';')) AS sql
  FROM wanted JOIN pg_class ON oid = wanted
  WHERE relkind = 'v'
  ORDER BY place`;

/** The planner skips an heir whose constraints rule its rows out, and SET NOT NULL skips its scan where one proves it. */
const CHECKS = `
  SELECT format('ALTER TABLE %s ADD CONSTRAINT %I %s', conrelid::regclass, conname, pg_get_constraintdef(k.oid)) AS sql
  FROM wanted JOIN pg_constraint k ON conrelid = wanted JOIN pg_class c ON c.oid = wanted
  WHERE contype = 'c' AND conislocal AND NOT relispartition
    AND (wanted IN (SELECT inhrelid FROM pg_inherits) OR pg_get_constraintdef(k.oid) ~ '^CHECK [(][(]\\S+ IS NOT NULL[)][)]')
  ORDER BY place, conname`;

/** Only those that ANALYZE has filled. Their contents follow from the sample. */
const EXTENDED_STATISTICS = `
  SELECT pg_get_statisticsobjdef(s.oid) AS sql
  FROM wanted JOIN pg_statistic_ext s ON stxrelid = wanted JOIN pg_namespace n ON n.oid = stxnamespace
  WHERE EXISTS (SELECT FROM pg_stats_ext WHERE statistics_schemaname = nspname AND statistics_name = stxname)
  ORDER BY place, stxname`;

/** An owner matters only where there are policies, and so is named only then. */
const ROW_SECURITY = `
  SELECT format('ALTER TABLE %s OWNER TO %I%s%s', oid::regclass, pg_get_userbyid(relowner),
    CASE WHEN relrowsecurity THEN ', ENABLE ROW LEVEL SECURITY' END,
    CASE WHEN relforcerowsecurity THEN ', FORCE ROW LEVEL SECURITY' END) AS sql
  FROM wanted JOIN pg_class ON oid = wanted
  WHERE relrowsecurity OR (relkind = 'v' AND EXISTS (SELECT FROM pg_policy))
  ORDER BY place`;

const POLICIES = `
  SELECT format('CREATE POLICY %I ON %s AS %s FOR %s TO %s USING (%s)', polname, polrelid::regclass,
    CASE WHEN polpermissive THEN 'PERMISSIVE' ELSE 'RESTRICTIVE' END,
    CASE polcmd WHEN 'r' THEN 'SELECT' WHEN 'w' THEN 'UPDATE' WHEN 'd' THEN 'DELETE' ELSE 'ALL' END,
    (SELECT string_agg(CASE role WHEN 0 THEN 'PUBLIC' ELSE role::regrole::text END, ', ') FROM unnest(polroles) role),
    pg_get_expr(polqual, polrelid)) AS sql
  FROM wanted JOIN pg_policy ON polrelid = wanted
  WHERE polqual IS NOT NULL
  ORDER BY place, polname`;

/** A partition's are copies of its parent's. The arguments are left out, since one may be a URL or a key. */
const TRIGGERS = `
  SELECT regexp_replace(pg_get_triggerdef(oid), '( EXECUTE FUNCTION [^(]*)[(].*$', '\\1()') AS sql
  FROM wanted JOIN pg_trigger ON tgrelid = wanted
  WHERE NOT tgisinternal AND tgparentid = 0 AND tgenabled IN ('O', 'A')
  ORDER BY place, tgname`;

/** The roles that policies do not bind, and the members of those that policies name. */
const ROLES = `
  WITH RECURSIVE named AS (
    SELECT unnest(polroles || relowner) AS role FROM pg_policy JOIN pg_class c ON c.oid = polrelid WHERE c.oid = ANY ($1)
    UNION
    SELECT member FROM named JOIN pg_auth_members ON roleid = role
  )
  SELECT format('ALTER ROLE %I BYPASSRLS', rolname) COLLATE "C" AS sql
  FROM pg_roles WHERE (rolsuper OR rolbypassrls) AND EXISTS (TABLE named)
  UNION
  SELECT format('GRANT %s TO %s', roleid::regrole, member::regrole) FROM named JOIN pg_auth_members ON roleid = role
  ORDER BY 1`;

/** Functions may return a table's rows, and an index may call them, so they come between these two lists. */
const TABLE_SECTIONS = [TABLES, STORAGE, PARTITIONS, CHECKS];
const SECTIONS = [
  ...TABLE_SECTIONS,
  INDEXES,
  INDEX_PARTITIONS,
  FOREIGN_KEYS,
  VIEWS,
  ROW_SECURITY,
  POLICIES,
  TRIGGERS,
  EXTENDED_STATISTICS,
];

export async function schemaStatements(
  session: Session,
  relations: readonly Relation[],
  functions: readonly string[],
  onStep: (share: number) => void,
): Promise<{ definitions: string[]; afterStatistics: string[] }> {
  const byOid = new Map(relations.map((relation) => [relation.oid, relation]));
  const first = await required(session, () => session.rows<{ sql: string }>(SCHEMAS_AND_TYPES, [oidsOf(relations)]));
  const rest = await inSteps(session, parentsFirst(relations, byOid), onStep, async (some) => {
    const linked = some.flatMap(({ parents, references }) => [...parents, ...references]);
    const values = [oidsOf(some), linked.filter((oid) => byOid.has(oid))];
    const found = [];
    for (const [section, query] of SECTIONS.entries())
      for (const { sql } of await session.rows<{ sql: string }>(FEW + query, values)) found.push({ section, sql });
    return found;
  });
  const roles = await required(session, () => session.rows<{ sql: string }>(ROLES, [oidsOf(relations)]));
  const ended = (rows: readonly { sql: string }[]): string[] => rows.map(({ sql }) => `${sql};`);
  const sections = SECTIONS.map((_, section) => ended(rest.filter((each) => each.section === section)));
  const [tables, others] = [sections.slice(0, TABLE_SECTIONS.length), sections.slice(TABLE_SECTIONS.length, -1)];
  return {
    definitions: [...ended(first), ...tables.flat(), ...functions, ...others.flat(), ...ended(roles)],
    afterStatistics: sections.at(-1)!,
  };
}

/** An heir comes after its parents, and a view after those that it reads. Views may read each other in a circle. */
function parentsFirst(relations: readonly Relation[], byOid: ReadonlyMap<number, Relation>): Relation[] {
  const [ordered, seen]: [Relation[], Set<Relation>] = [[], new Set()];
  const visit = (relation: Relation): void => {
    if (seen.has(relation)) return;
    seen.add(relation);
    for (const parent of relation.parents.flatMap((oid) => byOid.get(oid) ?? []))
      if (relation.kind !== "v" || parent.kind === "v") visit(parent);
    ordered.push(relation);
  };
  relations.forEach(visit);
  return ordered;
}

/** The constants in the bounds of list partitions, as their types print them. */
export async function listedBounds(session: Session, relations: readonly Relation[]): Promise<Set<string>> {
  const query = "SELECT pg_get_expr(relpartbound, oid) AS bound FROM unnest($1::oid[]) oid JOIN pg_class USING (oid)";
  const partitions = relations.filter(({ isPartition }) => isPartition);
  const rows = await inSteps(
    session,
    partitions,
    () => undefined,
    (some) => session.rows<{ bound: string }>(query, [oidsOf(some)]),
  );
  const constants = rows
    .filter(({ bound }) => bound.startsWith("FOR VALUES IN"))
    .flatMap(({ bound }) => [...bound.matchAll(/'((?:[^']|'')*)'|[\d.]+/g)]);
  return new Set(constants.map(([bare, quoted]) => quoted?.replaceAll("''", "'") ?? bare));
}
