/** `scanlens init`: writes a project file from what it finds in the repository. */
import { existsSync, statSync, writeFileSync } from "node:fs";
import { posix } from "node:path";
import { globSync } from "tinyglobby";
import * as v from "valibot";
import { parse } from "yaml";
import { groupBy } from "../common/group-by";
import { GENERATED, OTHER_FILES, OTHER_FOLDERS, PROJECT_FILE, PROJECT_VERSION } from "../files/project";
import { languageOf } from "../programs/languages";
import { SQL_FILE } from "../sql/migrations";
import type { Source } from "../workspace";
import { UsageError, type Command } from "./command";
import { readSources, readText } from "./files";
import { filesOf } from "./project";
import { print } from "./terminal";

const MIGRATIONS = /^(.*?(?:^|\/)(?:migrat\w*|drizzle|changelog|deploy))\//i;
const OTHER_DATABASE = /clickhouse|mysql|maria|sqlite|mssql|sqlserver|oracle|duckdb/i;
const SNAPSHOT = /^-- scanlens snapshot\b/im;
/** A larger file is a dump or a bundle, and not worth parsing to find that out. */
const MAX_PROGRAM_BYTES = 2 ** 20;

const BUDGETS = { "max-reads": 10_000, "max-lock-time": "1s" };
const BASELINE = "scanlens-baseline.json";

export const init: Command = {
  summary: "write scanlens.json for the repository in this folder",
  details: `It looks for sqlc's configuration, migrations, a snapshot or a dump, and SQL in
files and in programs. It never replaces a project file.`,
  options: {},
  async run() {
    if (existsSync(PROJECT_FILE)) throw new UsageError(`${PROJECT_FILE} exists already; edit it, or remove it first`);
    const files = globSync("**", { ignore: OTHER_FOLDERS })
      .filter((name) => !OTHER_FILES.test(name))
      .sort();
    const sql = await readSources(files.filter((name) => SQL_FILE.test(name) && !OTHER_DATABASE.test(name)));
    const sqlc = sqlcEntries(files);
    const { migrations, schema, applied } = tablesIn(sql, sqlc.schema);
    if (migrations.length + schema.length === 0)
      throw new UsageError("found no migrations, dump or snapshot here; run scanlens import db/snapshot.sql first");
    const queries = [...sqlc.queries, ...(await foldersWithQueries(files, sql, [...sqlc.queries, ...schema]))];
    const project = {
      version: PROJECT_VERSION,
      migrations,
      schema,
      applied,
      queries,
      settings: {},
      budgets: BUDGETS,
      baseline: BASELINE,
    };
    writeFileSync(PROJECT_FILE, `${JSON.stringify(project, undefined, 2)}\n`);
    print(`Wrote ${PROJECT_FILE}.`);
    for (const [key, entries] of Object.entries({ migrations, schema, queries }))
      print(`  ${key}: ${entries.join(", ") || "none found"}`);
    if (!sql.some(({ text }) => SNAPSHOT.test(text)))
      print("The tables' sizes are guesses until you run scanlens import db/snapshot.sql, and add that to schema.");
    print("Next, run scanlens check. With --update-baseline it accepts the queries as they are.");
    return 0;
  },
};

const Entries = v.optional(v.union([v.string(), v.array(v.string())]), []);
const Packages = v.optional(
  v.array(v.object({ engine: v.optional(v.string(), "postgresql"), schema: Entries, queries: Entries })),
  [],
);
/** Version 1 has `packages`, and version 2 `sql`. */
const SqlcConfiguration = v.object({ sql: Packages, packages: Packages });

function sqlcEntries(files: readonly string[]): Record<"schema" | "queries", string[]> {
  const packages = files
    .filter((name) => /(^|\/)sqlc\.(ya?ml|json)$/.test(name))
    .flatMap((name) => {
      const parsed = v.safeParse(SqlcConfiguration, parse(readText(name), { logLevel: "silent" }));
      const all = parsed.success ? [...parsed.output.sql, ...parsed.output.packages] : [];
      return all
        .filter(({ engine }) => engine === "postgresql")
        .map((each) => ({ ...each, folder: posix.dirname(name) }));
    });
  const entriesOf = (key: "schema" | "queries"): string[] => [
    ...new Set(
      packages.flatMap((each) => [each[key]].flat().map((entry) => posix.join(each.folder, entry).replace(/\/$/, ""))),
    ),
  ];
  return { schema: entriesOf("schema"), queries: entriesOf("queries") };
}

/** sqlc's word comes first, then the folder of migrations that makes the most tables, and then any file that makes some. */
function tablesIn(
  sql: readonly Source[],
  ofSqlc: readonly string[],
): { migrations: string[]; schema: string[]; applied?: string } {
  const tablesMade = (sources: readonly Source[]): number =>
    sources.flatMap(({ text }) => text.match(/\bcreate\s+(\w+\s+)?table\b/gi) ?? []).length;
  const snapshots = sql
    .filter(({ text }) => SNAPSHOT.test(text))
    .slice(0, 1)
    .map(({ name }) => name);
  const [best] = [...groupBy(sql, ({ name }) => MIGRATIONS.exec(name)?.[1])]
    .filter(([folder, sources]) => folder !== undefined && tablesMade(sources) > 0)
    .sort(([, a], [, b]) => tablesMade(b) - tablesMade(a));
  const isFolder = (entry: string): boolean => statSync(entry, { throwIfNoEntry: false })?.isDirectory() ?? false;
  const migrations = ofSqlc.length > 0 ? ofSqlc.filter(isFolder) : [best?.[0] ?? []].flat();
  const [dump] = sql.filter((each) => tablesMade([each]) > 0).sort((a, b) => tablesMade([b]) - tablesMade([a]));
  const schema = [...ofSqlc.filter((entry) => !isFolder(entry)), ...snapshots];
  return {
    migrations,
    schema: migrations.length + schema.length === 0 && dump ? [dump.name] : schema,
    applied: snapshots.length > 0 ? migrations.flatMap((folder) => filesOf(folder, false)).at(-1) : undefined,
  };
}

/** A file that is alone in its folder is named itself. A folder stands for those inside it too. */
async function foldersWithQueries(
  files: readonly string[],
  sql: readonly Source[],
  taken: readonly string[],
): Promise<string[]> {
  const candidates = files.filter(
    (name) =>
      languageOf(name) &&
      !/schema\.rb$/.test(name) &&
      !OTHER_DATABASE.test(name) &&
      statSync(name).size < MAX_PROGRAM_BYTES,
  );
  const programs = (await readSources(candidates)).filter(
    ({ embedded = [], text }) => embedded.length > 0 && !GENERATED.test(text),
  );
  const scripts = sql.filter(
    ({ text }) => /^\s*(select|with|update|delete)\s/im.test(text) && !/^\s*(create|alter)\s/im.test(text),
  );
  const isUnder = (name: string, entries: readonly string[]): boolean =>
    entries.some((entry) => name === entry || name.startsWith(`${entry}/`));
  const names = [...programs, ...scripts]
    .map(({ name }) => name)
    .filter((name) => !isUnder(name, taken) && !/migrat|seed|fixture/i.test(name));
  const entries = [...groupBy(names, (name) => posix.dirname(name))].flatMap(([folder, own]) =>
    own.length > 1 && folder !== "." ? folder : own,
  );
  return entries.filter((entry) => !isUnder(posix.dirname(entry), entries)).sort();
}
