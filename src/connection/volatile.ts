/**
 * Finds the volatile functions that a query could call, before it is even planned, since planning runs stable ones.
 * The server's rewritten tree names every function exactly, with views and policies expanded. A function's body is
 * only text, so there every object that has the name of one of its words is taken to be used.
 */
import { tokens } from "../sql/text/tokens";
import { LiveError } from "./error";
import type { Session } from "./session";

export interface VolatileCall {
  schema: string;
  name: string;
  /** The outermost function or domain that leads to it, unless it is in the query's own tree. */
  through?: string;
}

/** Volatile only because their results vary. Each is listed under its extension, or else under pg_catalog. */
const HARMLESS: Partial<Record<string, string>> = {
  pg_catalog: `random random_normal array_sample array_shuffle gen_random_uuid uuidv4 uuidv7 clock_timestamp timeofday
    currval lastval current_query pg_is_in_recovery pg_relation_size pg_table_size pg_indexes_size
    pg_total_relation_size pg_partition_tree pg_partition_ancestors pg_xact_commit_timestamp`,
  pgcrypto: "gen_random_uuid gen_random_bytes gen_salt",
  "uuid-ossp": "uuid_generate_v1 uuid_generate_v1mc uuid_generate_v4",
};

/** What some code refers to: by OID in a node tree, and by name in a function's text. */
interface References {
  functions: string[];
  operators: string[];
  types: string[];
  relations: string[];
  calledNames: string[];
  names: string[];
}

/** A function, or something else that brings code with it. */
interface Reached {
  key: string;
  schema: string;
  name: string;
  isVolatile: boolean;
  origin: string | null;
  tree: string | null;
  source: string | null;
}

// A row's own references are spelled as in a node tree, so that one reader serves for all.
const REACHED = `
  WITH domains AS (SELECT * FROM pg_type WHERE typtype = 'd' AND (oid = ANY ($3::oid[]) OR typname = ANY ($6::text[]))),
    relations AS (SELECT * FROM pg_class WHERE oid = ANY ($4::oid[]) OR relname = ANY ($6::text[]))
  SELECT 'function ' || p.oid AS key, nspname AS schema, proname AS name, provolatile = 'v' AS "isVolatile",
    coalesce((SELECT extname FROM pg_depend JOIN pg_extension e ON e.oid = refobjid
              WHERE classid = 'pg_proc'::regclass AND objid = p.oid AND deptype = 'e'),
             CASE WHEN nspname = 'pg_catalog' THEN nspname END) AS origin,
    concat_ws(' ', proargdefaults, to_jsonb(p) ->> 'prosqlbody',
      (SELECT string_agg(':funcid ' || support::oid, ' ') FROM pg_aggregate, unnest(ARRAY[aggtransfn, aggfinalfn,
         aggcombinefn, aggserialfn, aggdeserialfn, aggmtransfn, aggminvtransfn, aggmfinalfn]) support
       WHERE aggfnoid = p.oid)) AS tree,
    CASE WHEN lanname NOT IN ('internal', 'c') AND nspname <> 'pg_catalog' THEN prosrc END AS source
  FROM pg_proc p JOIN pg_namespace n ON n.oid = pronamespace JOIN pg_language l ON l.oid = prolang
  WHERE p.oid = ANY ($1::oid[]) OR proname = ANY ($5::text[])
    OR p.oid IN (SELECT oprcode FROM pg_operator WHERE oid = ANY ($2::oid[])
                 OR oprname = ANY ($6::text[]) AND oprnamespace <> 'pg_catalog'::regnamespace)
    OR p.oid IN (SELECT castfunc FROM pg_cast JOIN pg_type t ON t.oid = casttarget
                 WHERE typname = ANY ($6::text[]) AND typnamespace <> 'pg_catalog'::regnamespace)
  UNION ALL
  SELECT 'domain ' || d.oid, typnamespace::regnamespace::text, typname, false, NULL,
    concat_ws(' ', ':resulttype', typbasetype, (SELECT string_agg(conbin::text, ' ') FROM pg_constraint WHERE contypid = d.oid)), NULL
  FROM domains d
  UNION ALL
  SELECT 'relation ' || c.oid, relnamespace::regnamespace::text, relname, false, NULL,
    concat_ws(' ', (SELECT ev_action FROM pg_rewrite WHERE ev_class = c.oid AND ev_type = '1' AND relkind = 'v'),
      (SELECT string_agg(polqual::text, ' ') FROM pg_policy WHERE polrelid = c.oid AND relrowsecurity AND polcmd IN ('r', '*'))), NULL
  FROM relations c`;

/** `allowed` has names, with or without a schema. What an allowed function calls is allowed with it. */
export async function volatileCalls(
  session: Session,
  sql: string,
  allowed: readonly string[],
): Promise<VolatileCall[]> {
  const tree = await rewrittenTree(session, sql);
  return undone(session, async () => {
    await session.set({ search_path: "pg_catalog, pg_temp", jit: "off" });
    const calls = new Map<string, VolatileCall>();
    const seen = new Set<string>();
    // The rewriter has already put in the views, and those policies that apply.
    const waiting: [References, through?: string][] = [[{ ...referencesIn(tree, ""), relations: [] }]];
    for (const [{ functions, operators, types, relations, calledNames, names }, through] of waiting) {
      const values = [functions, operators, types, relations, calledNames, names];
      if (values.flat().length === 0) continue;
      for (const reached of await session.rows<Reached>(REACHED, values)) {
        const { key, schema, name } = reached;
        if (seen.has(key) || isAllowed(reached, allowed)) continue;
        seen.add(key);
        if (reached.isVolatile) calls.set(`${schema}.${name}`, { schema, name, through });
        else waiting.push([referencesIn(reached.tree ?? "", reached.source ?? ""), through ?? name]);
      }
    }
    return [...calls.values()];
  });
}

function isAllowed({ key, schema, name, origin }: Reached, allowed: readonly string[]): boolean {
  const harmless = HARMLESS[origin ?? ""]?.split(/\s+/) ?? [];
  return (
    key.startsWith("function") && [...harmless, ...allowed].some((each) => [name, `${schema}.${name}`].includes(each))
  );
}

/** The tree also goes to the server's log. */
function rewrittenTree(session: Session, sql: string): Promise<string> {
  return undone(session, async () => {
    await session.set({ client_min_messages: "log", debug_pretty_print: "off", debug_print_rewritten: "on" });
    const tree = (await session.parse(sql)).join(" ");
    if (/:commandType\s+1\s/.test(tree)) return tree;
    throw new LiveError(
      "rejected",
      "the server does not show the query as a SELECT, so it cannot be known to be harmless",
    );
  });
}

async function undone<T>(session: Session, work: () => Promise<T>): Promise<T> {
  const result = await session.attempt(work);
  if (result instanceof LiveError) throw result;
  return result;
}

function referencesIn(tree: string, source: string): References {
  const oids = (fields: string): string[] =>
    distinct(tree.matchAll(new RegExp(String.raw`:(?:${fields})\s+(\d+|\(o[\d\s]+)`, "g")), ([, list]) =>
      list!.match(/\d+/g),
    );
  // Quoted text is searched too, since it may be run with EXECUTE.
  const code = withoutComments(source);
  const name = String.raw`([\p{L}_][\p{L}\p{N}_$]*)|"((?:[^"]|"")+)"`;
  const spelled = ([, bare, quoted]: RegExpMatchArray): string => bare?.toLowerCase() ?? quoted!.replaceAll('""', '"');
  const words = Array.from(code.matchAll(new RegExp(String.raw`(?:${name})(\s*\()?`, "gu")));
  return {
    functions: oids("funcid|aggfnoid|winfnoid"),
    operators: oids("opno|opnos|eqop|sortop"),
    types: oids("resulttype"),
    relations: oids("relid"),
    calledNames: distinct(words, (word) => (word[3] ? [spelled(word)] : null)),
    names: [...new Set([...words.map(spelled), ...(code.match(/[-+*/<>=~!@#%^&|`?]+/g) ?? [])])],
  };
}

function withoutComments(source: string): string {
  let [code, reached] = ["", 0];
  for (const { kind, start, end } of tokens(source))
    if (kind === "comment") [code, reached] = [`${code}${source.slice(reached, start)} `, end];
  return code + source.slice(reached);
}

function distinct(matches: Iterable<RegExpMatchArray>, read: (match: RegExpMatchArray) => string[] | null): string[] {
  return [...new Set(Array.from(matches).flatMap((match) => read(match) ?? []))];
}
