/** "Import from server": everything that a prediction needs, in a file that a team can commit. */
import { randomBytes } from "node:crypto";
import { framedSnapshot, isSnapshot, snapshotFault } from "../../sources/snapshot/frame";
import { quoteIdentifier } from "../../expression/identifier";
import { cancelled } from "../error";
import { checkReplaceable, replaceFile, type Objection } from "../replace";
import { readSettings } from "../server-settings";
import { withSession, type Session, type SessionOptions } from "../session";
import { readClock } from "./clock";
import { valueArguments } from "./hiding";
import { listRelations, literal, qualifiedName, type Relation } from "./relations";
import { listedRows, sampleComments } from "./sample/comments";
import { readableThrough, readSamples } from "./sample/tables";
import { listedBounds, schemaStatements } from "./schema";
import { readColumnNames, shownColumns, type ColumnName } from "./shown-columns";
import { readStatistics, statisticsStatements, type Described } from "./statistics";
import { inSteps, LOCK_TIMEOUT_MS, required } from "./steps";
import { functionStatements } from "./functions";
import { observationComment } from "../../sources/snapshot/observation";

export interface ImportOptions extends SessionOptions {
  /** All by default. */
  schemas?: readonly string[];
  /** With false, no row of any table is read. */
  sample?: boolean;
  /** The most blocks to read of each table and its indexes. By default it depends on how many large tables there are. */
  maxBlocks?: number;
  /** The columns whose values the snapshot may hold, in lists such as "orders.status, regions.*". None by default. */
  values?: "all" | readonly string[];
}

export interface Imported {
  /** "18.6" */
  version: string;
  tables: number;
  sampledColumns: number;
  /** Tables that have sizes but no statistics, because the user may not read all their rows. */
  unreadable: string[];
  /** Sentences to show. They name the unreadable tables too. */
  warnings: string[];
}

const NAMES_SHOWN = 20;
const SALT_BYTES = 8;
const SALT_LINE = /^\s*'salt', '([\da-f]+)'/m;

/** Names come out qualified, and values in the forms that the reader knows. */
const PLAIN_OUTPUT = {
  search_path: "",
  DateStyle: "ISO",
  IntervalStyle: "postgres",
  TimeZone: "UTC",
  lc_monetary: "C",
  extra_float_digits: "3",
  bytea_output: "hex",
  standard_conforming_strings: "on",
  quote_all_identifiers: "off",
  jit: "off",
  max_parallel_workers_per_gather: "0",
};

const objection: Objection = (text) => (isSnapshot(text) ? snapshotFault(text) : "it is not a Scanlens snapshot");

/** On any failure the file at `path` is as it was. */
export async function importSnapshot(path: string, options: ImportOptions): Promise<Imported> {
  const shown = options.values === "all" ? "all" : readColumnNames(options.values ?? []);
  const { text: old } = await checkReplaceable(path, objection);
  // With the same salt, an unchanged database gives the same file, but for its moment.
  const salt = SALT_LINE.exec(old)?.[1] ?? randomBytes(SALT_BYTES).toString("hex");
  const { sql, ...imported } = await withSession(options, (session) => readServer(session, options, shown, salt, old));
  if (options.signal?.aborted) throw cancelled();
  await replaceFile(path, framedSnapshot(sql, old), objection);
  options.onProgress?.({ text: "Done", share: 1 });
  return imported;
}

async function readServer(
  session: Session,
  { schemas = [], sample = true, maxBlocks, onProgress }: ImportOptions,
  shown: "all" | ColumnName[],
  salt: string,
  old: string,
): Promise<Imported & { sql: string }> {
  await session.set({ lock_timeout: String(LOCK_TIMEOUT_MS) });
  const { version, assignments, notes } = await required(session, () => readSettings(session));
  const searchPath = await readSearchPath(session);
  await session.set(PLAIN_OUTPUT);
  const clock = await readClock(session, old);
  const collation = await required(session, () => readCollation(session));
  const relations = await required(session, () => listRelations(session, schemas));
  const byOid = new Map(relations.map((relation) => [relation.oid, relation]));
  const functions = await required(session, () => functionStatements(session, schemas, shown === "all"));
  const schema = await schemaStatements(session, relations, functions, (share) =>
    onProgress?.({ text: "Reading the schema", share: 0.02 + 0.1 * share }),
  );

  const tables = relations.filter(({ kind }) => kind !== "v" && kind !== "f");
  const listed = await inSteps(
    session,
    tables,
    (share) => onProgress?.({ text: "Reading statistics", share: 0.12 + 0.18 * share }),
    (some) => readStatistics(session, some),
  );
  const isShown = shown === "all" ? () => true : shownColumns(shown, byOid, listed);
  const secrecy = { salt, isShown, listedBounds: await listedBounds(session, relations) };
  const samples = await readSamples(session, sample ? listed : [], {
    relations: byOid,
    secrecy,
    maxBlocks,
    onStep: (name, share) => onProgress?.({ text: `Sampling ${name}`, share: 0.3 + 0.7 * share }),
  });
  const described = listed.map((each) => ({ ...each, columns: samples.analyzed.get(each.oid) ?? each.columns }));
  const sampledRows = listedRows(samples.tables.values());
  const values = valueArguments([...described.flatMap(({ columns }) => columns), ...sampledRows.values()], secrecy);

  const unreadable = tables.filter((table) => !readableThrough(table, byOid));
  const warnings = [
    ...valuesWarning(shown),
    ...notes,
    ...naming("You may not read all rows of these tables, so they have sizes but no statistics", unreadable),
    ...statisticsWarnings(described, byOid, sample),
    ...samples.warnings,
  ];
  const heading = [
    `Imported from PostgreSQL ${version}. Do not edit this file: put hints and settings in another.`,
    `The database's collation is ${collation}.`,
  ];
  const sections = [
    [...heading, ...warnings].map(comment),
    clock,
    assignments.map(([name, value]) => `ALTER SYSTEM SET ${name} = ${literal(value)};`),
    ...schema.definitions.map((statement) => [statement]),
    ...statisticsStatements(described, values, session.version),
    ...described.map((table) => {
      const found = samples.tables.get(table.oid);
      return found ? sampleComments(table, found, (column) => values.get(sampledRows.get(column)!)!) : [];
    }),
    [...samples.searches.values()].flat().map(observationComment),
    schema.afterStatistics,
    searchPath,
  ];
  return {
    sql: sections.flatMap((lines) => (lines.length > 0 ? [`${lines.join("\n")}\n`] : [])).join("\n"),
    version,
    tables: tables.length,
    sampledColumns: sampledRows.size,
    unreadable: unreadable.map(qualifiedName),
    warnings,
  };
}

/** So that queries find their tables as they do on the server. */
async function readSearchPath(session: Session): Promise<string[]> {
  const rows = await session.rows<{ name: string }>(
    "SELECT pg_catalog.unnest(pg_catalog.current_schemas(false)) AS name",
  );
  const path = rows.map(({ name }) => quoteIdentifier(name)).join(", ");
  return path === "" || path === "public" ? [] : [`SET search_path = ${path};`];
}

/** "en_US.UTF-8 (libc)". The columns that hold the provider and its locale depend on the version. */
async function readCollation(session: Session): Promise<string> {
  const [row] = await session.rows<{ name: string }>(
    `SELECT format('%s (%s)', coalesce(fields ->> 'datlocale', fields ->> 'daticulocale', datcollate::text),
       CASE fields ->> 'datlocprovider' WHEN 'i' THEN 'icu' WHEN 'b' THEN 'builtin' ELSE 'libc' END) AS name
     FROM pg_database d, to_jsonb(d) fields WHERE datname = current_database()`,
  );
  return row!.name;
}

function valuesWarning(shown: "all" | ColumnName[]): string[] {
  if (shown !== "all" && shown.length === 0) return [];
  const columns = shown === "all" ? "every column" : shown.map(({ text }) => text).join(", ");
  return [
    `The snapshot holds sample values of ${columns}: common values and the bounds of ranges, and all the short text of lookup tables. Read it before you share it.`,
  ];
}

/** Of tables whose rows the user may read. */
function statisticsWarnings(
  all: readonly Described[],
  byOid: ReadonlyMap<number, Relation>,
  sample: boolean,
): string[] {
  const bare = all.flatMap(({ oid, columns, pages }) => (columns.length === 0 && pages > 0 && byOid.get(oid)) || []);
  return [
    ...naming(
      "These tables have no statistics until ANALYZE is run on them",
      bare.filter(({ readable }) => readable),
    ),
    ...naming(
      "You may read these partitions only through their parent, so without samples they have no statistics",
      bare.filter((table) => !sample && !table.readable && readableThrough(table, byOid)),
    ),
    ...naming(
      "A standby has no rows of these unlogged tables, so they are not sampled and have their last counted sizes",
      [...byOid.values()].filter(({ absent }) => absent),
    ),
  ];
}

function naming(sentence: string, tables: readonly Pick<Relation, "schema" | "name">[]): string[] {
  const more = tables.length > NAMES_SHOWN ? ` and ${tables.length - NAMES_SHOWN} more` : "";
  return tables.length === 0
    ? []
    : [`${sentence}: ${tables.slice(0, NAMES_SHOWN).map(qualifiedName).join(", ")}${more}.`];
}

/** A line break in a name must not end the comment, and a name must not start a hint. */
function comment(text: string): string {
  return `-- Note: ${text.replace(/[\p{Cc}\u2028\u2029]/gu, " ")}`;
}
