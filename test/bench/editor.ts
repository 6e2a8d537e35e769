// What the editor waits for: the first lens on a large dump, a lens after an edit, and activation.
import { mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import Module, { createRequire } from "node:module";
import { tmpdir } from "node:os";
import path from "node:path";
import { startEditor } from "./analyzer";
import { elapsedMs, median, medianMs, show } from "./timing";

const folder = mkdtempSync(path.join(tmpdir(), "scanlens-bench-"));
const range = (count) => Array.from({ length: count }, (_, at) => at);

function dumpOf(tables) {
  const bounds = (step) =>
    `{${range(101)
      .map((at) => 1 + at * step)
      .join(",")}}`;
  const restore = (kind, name, rest) =>
    `SELECT * FROM pg_catalog.pg_restore_${kind}_stats(\n\t'version', '180000'::integer,\n\t'schemaname', 'public',\n\t'relname', '${name}',\n\t${rest}\n);`;
  const size = (name, pages) =>
    restore(
      "relation",
      name,
      `'relpages', '${pages}'::integer, 'reltuples', '1e+06'::real, 'relallvisible', '${pages}'::integer`,
    );
  const column = (table, name, distinct, correlation, step) =>
    restore(
      "attribute",
      table,
      `'attname', '${name}', 'inherited', 'f'::boolean, 'null_frac', '0'::real, 'avg_width', '8'::integer, 'n_distinct', '${distinct}'::real, 'histogram_bounds', '${bounds(step)}'::text, 'correlation', '${correlation}'::real`,
    );
  const others = range(7).map((at) => `c${at}`);
  return range(tables)
    .flatMap((at) => [
      `CREATE TABLE public.t${at} (\n    id bigint NOT NULL,\n    ${others.map((name) => `${name} bigint`).join(",\n    ")}\n);`,
      `ALTER TABLE public.t${at} OWNER TO app;`,
      size(`t${at}`, 11_364),
      column(`t${at}`, "id", -1, 1, 10_000),
      ...others.map((name) => column(`t${at}`, name, 50_000, 0, 500)),
      `ALTER TABLE ONLY public.t${at}\n    ADD CONSTRAINT t${at}_pkey PRIMARY KEY (id);`,
      `CREATE INDEX t${at}_c0 ON public.t${at} USING btree (c0);`,
      size(`t${at}_pkey`, 2745),
      size(`t${at}_c0`, 1000),
    ])
    .join("\n\n");
}

function editorOn(tables) {
  const file = path.join(folder, `dump-${tables}.sql`);
  writeFileSync(file, dumpOf(tables));
  return { start: () => startEditor(file), megabytes: statSync(file).size / 2 ** 20 };
}

async function firstLens(tables) {
  const { start, megabytes } = editorOn(tables);
  const rounds = [];
  for (let round = 0; round < 3; round++) {
    const [editor, before] = [start(), process.memoryUsage().rss];
    const ms = await elapsedMs(() => editor.lenses(["SELECT * FROM t7 WHERE c0 = 42;"]));
    rounds.push({ ms, mb: (process.memoryUsage().rss - before) / 2 ** 20 });
    editor.stop();
  }
  return { ms: median(rounds.map(({ ms }) => ms)), mb: rounds[0].mb, megabytes };
}

const [small, large] = [await firstLens(200), await firstLens(2000)];
show(
  `the first lens, from a new thread, with a dump of 2,000 tables (${large.megabytes.toFixed(0)} MB)`,
  large.ms,
  "ms",
  2000,
);
show("  time for 2,000 tables / 200", large.ms / small.ms, "", 10);
show("  memory for 2,000 tables / 200", large.mb / small.mb, "", 10);

const editor = editorOn(2000).start();
const queries = range(500).map((at) => `SELECT * FROM t${at % 50} WHERE c0 = ${at + 1};`);
const edit = (round) =>
  editor.lenses(queries.with(250, `SELECT * FROM t3 WHERE id BETWEEN ${round} AND ${round + 100};`));
await editor.lenses(queries);
show("all lenses after an edit, in a file of 500 queries on that dump", await medianMs(edit, 21), "ms", 100);
await medianMs(edit, 500);
const settled = process.memoryUsage().rss;
await medianMs((round) => edit(round + 500), 2000);
show("  memory after 2,000 more edits / before them", process.memoryUsage().rss / settled, "", 1.2);
editor.stop();
rmSync(folder, { recursive: true });

// The editor's API is a stand-in here, so this is Scanlens's own share: loading the bundle, and activate().
const callable = function () {}.bind();
delete callable.name;
const anything = new Proxy(callable, {
  get: (_, key) =>
    key === Symbol.iterator
      ? [][Symbol.iterator].bind([])
      : key === Symbol.toPrimitive
        ? () => ""
        : key === "then"
          ? undefined
          : anything,
  set: () => true,
  apply: () => anything,
  construct: () => anything,
});
const names = readFileSync("dist/extension.js", "utf8").match(/(?<=\bvscode\d*\.)\w+/g);
const load = Module._load;
Module._load = (name, ...rest) =>
  name === "vscode" ? Object.fromEntries(names.map((each) => [each, anything])) : load(name, ...rest);
const activate = () => createRequire(import.meta.url)(path.resolve("dist/extension.js")).activate(anything);
show("activation", await elapsedMs(activate), "ms", 50);
show("the .vsix", statSync("scanlens.vsix").size / 2 ** 20, "MB", 2);
