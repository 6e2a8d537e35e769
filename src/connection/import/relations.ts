/** Which relations a snapshot holds, and how to write their names and values. */
import { quoteIdentifier } from "../../expression/identifier";
import { LiveError } from "../error";
import type { Session } from "../session";

export interface Relation {
  oid: number;
  schema: string;
  name: string;
  /** As relkind: table, partitioned table, materialized view, view or foreign table. */
  kind: "r" | "p" | "m" | "v" | "f";
  /** The user may read all its rows, and so its statistics. */
  readable: boolean;
  /** It is unlogged, and the server is a standby, which has none of its pages. */
  absent: boolean;
  isPartition: boolean;
  /** The tables that it is a partition or an heir of or, for a view, the relations that it reads. */
  parents: number[];
  /** The tables that its foreign keys reference. */
  references: number[];
}

export async function listRelations(session: Session, schemas: readonly string[]): Promise<Relation[]> {
  const [missing] = await session.rows<{ name: string }>(
    "SELECT name FROM unnest($1::text[]) name WHERE name NOT IN (SELECT nspname::text FROM pg_namespace)",
    [schemas],
  );
  if (missing) throw new LiveError("rejected", `schema "${missing.name}" does not exist`);
  // A partition is wanted if its root is, whichever schema it is in.
  return session.rows<Relation>(
    `SELECT c.oid, n.nspname AS schema, c.relname AS name, c.relkind AS kind,
            has_schema_privilege(n.oid, 'USAGE') AND has_table_privilege(c.oid, 'SELECT')
              AND NOT row_security_active(c.oid) AS readable,
            c.relpersistence = 'u' AND pg_is_in_recovery() AS absent, c.relispartition AS "isPartition",
            ARRAY(SELECT inhparent FROM pg_inherits WHERE inhrelid = c.oid
                  UNION
                  SELECT refobjid FROM pg_rewrite r JOIN pg_depend ON classid = 'pg_rewrite'::regclass AND objid = r.oid
                  WHERE ev_class = c.oid AND c.relkind = 'v' AND refclassid = 'pg_class'::regclass AND refobjid <> c.oid
                  ORDER BY 1) AS parents,
            ARRAY(SELECT confrelid FROM pg_constraint WHERE conrelid = c.oid AND contype = 'f') AS references
     FROM pg_class c
     JOIN pg_namespace n ON n.oid = c.relnamespace
     JOIN pg_class root ON root.oid = CASE WHEN c.relispartition THEN pg_partition_root(c.oid)::oid ELSE c.oid END
     JOIN pg_namespace home ON home.oid = root.relnamespace
     WHERE c.relkind IN ('r', 'p', 'm', 'v', 'f') AND n.nspname !~ '^pg_' AND n.nspname <> 'information_schema'
       AND (cardinality($1::text[]) = 0 OR n.nspname = ANY ($1) OR home.nspname = ANY ($1))
       AND NOT EXISTS (SELECT FROM pg_depend WHERE classid = 'pg_class'::regclass AND objid = c.oid AND deptype = 'e')
     ORDER BY n.nspname, c.relname`,
    [schemas],
  );
}

/** The partitioned tables above a partition, nearest first. */
export function ancestorsOf(relation: Relation, byOid: ReadonlyMap<number, Relation>): Relation[] {
  const parent = relation.isPartition ? byOid.get(relation.parents[0]!) : undefined;
  return parent ? [parent, ...ancestorsOf(parent, byOid)] : [];
}

export function oidsOf(relations: readonly Relation[]): number[] {
  return relations.map(({ oid }) => oid);
}

export function qualifiedName({ schema, name }: Pick<Relation, "schema" | "name">): string {
  return `${quoteIdentifier(schema)}.${quoteIdentifier(name)}`;
}

/** Always one line, whatever the text holds. */
export function literal(text: string): string {
  const quoted = `'${text.replaceAll("'", "''")}'`;
  if (!/[\p{Cc}\u2028\u2029]/u.test(text)) return quoted;
  const escape = (character: string): string =>
    character === "\\" ? "\\\\" : `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return `E${quoted.replace(/[\\\p{Cc}\u2028\u2029]/gu, escape)}`;
}
