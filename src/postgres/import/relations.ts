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
              AND NOT row_security_active(c.oid) AS readable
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
