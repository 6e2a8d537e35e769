/** What a prediction is made from, in a real editor: selected strings, schema files, settings and parameters' values. */
import { readFileSync, rmSync } from "node:fs";
import path from "node:path";
import { gzipSync } from "node:zlib";
import { afterAll, afterEach, beforeAll, describe, expect, test } from "vitest";
import { framedSnapshot } from "../../src/sources/snapshot/frame";
import { hasEditor } from "./programs";
import { Workbench, textOf } from "./workbench";

const TABLE = "CREATE TABLE orders (id bigint PRIMARY KEY, total int, placed timestamptz);\n";
const ORDERS = `${TABLE}-- scanlens: orders rows=200k\n`;
const INDEX = "CREATE INDEX ON orders (total);\n";
const PLAN = `Index Scan using orders_pkey on orders  (cost=0.42..8.44 rows=1 width=20) (actual time=0.01..0.01 rows=1.00 loops=1)
  Index Cond: (id = 7)
  Buffers: shared hit=4
Execution Time: 0.02 ms`;

const files = {
  "db/schema.sql": ORDERS,
  "total.sql": "SELECT * FROM orders WHERE total = 7;\n",
  "one.sql": "SELECT * FROM orders WHERE id = 7;\n",
  "range.sql": "SELECT * FROM orders WHERE id < $1;\n",
  "recent.sql": "SELECT count(*) FROM orders WHERE placed > $1;\n",
  "latin.sql": "\\ir db/more.sql\nSELECT * FROM café JOIN thé USING (id);\n",
  "escaped.sql": 'SELECT * FROM U&"caf\\00e9";\n',
  "app.ts": 'q("SELECT id FROM orders\\n" + "WHERE id = 7");\nq(`SELECT count(*) FROM ${table}`);\n',
  "app.py": 'q(\n  "SELECT total FROM \\"orders\\"\\n"\n  f"WHERE id = {wanted}"\n)\n',
  "fio.json": readFileSync("test/ground-truth/device.fio.json"),
};

/** Serves the disk under the scheme `virtual`, as an extension for a remote repository would. */
const extension = {
  "package.json": JSON.stringify({
    ...{ name: "extra", publisher: "test", version: "1.0.0", engines: { vscode: "^1.100.0" }, main: "main.js" },
    activationEvents: ["onFileSystem:virtual", "onStartupFinished"],
  }),
  ".vscodeignore": "",
  "main.js": `const { workspace, Uri, EventEmitter } = require("vscode");
    const methods = ["stat", "readFile", "readDirectory", "createDirectory", "writeFile", "delete", "rename"];
    exports.activate = () => workspace.registerFileSystemProvider("virtual", {
      ...Object.fromEntries(methods.map((method) => [method, (uri) => workspace.fs[method](Uri.file(uri.path))])),
      watch: () => ({ dispose() {} }), onDidChangeFile: new EventEmitter().event,
    }, { isCaseSensitive: true, isReadonly: true });`,
};

const editor = new Workbench();
const lenses = () => expect.poll(async () => (await editor.lensTexts()).map((text) => text.trim()));
const like = (pattern) => expect.stringMatching(pattern);
const header = () => textOf(editor.report.locator("header"));
const fileText = (name) => readFileSync(path.join(editor.folder, name), "utf8");
const workspaceSettings = () => JSON.parse(fileText(".vscode/settings.json"));
const userSettings = () => JSON.parse(fileText("../data/User/settings.json"));

function useSchema(entries, others = {}) {
  editor.write(".vscode/settings.json", JSON.stringify({ "scanlens.schema": entries, ...others }));
}

/** A watcher starts some time after it is asked for, so the file is written until the change shows. */
function lensesAfterWriting(name, text) {
  return expect.poll(() => (editor.write(name, text), editor.lensTexts()), { interval: 2000 });
}

async function simulate(file, selected) {
  // A file would otherwise open over the report.
  await editor.closeAll();
  await editor.open(file);
  if (selected) await editor.select(selected);
  await editor.command("Scanlens: Simulate Scan");
}

async function setValue(value) {
  await editor.report.getByRole("button", { name: "Set a value" }).click();
  await editor.answer("The value of $1", value);
}

describe.skipIf(!hasEditor())("the editor's inputs", () => {
  beforeAll(async () => {
    const settings = { ".vscode/settings.json": JSON.stringify({ "scanlens.schema": ["db/schema.sql"] }) };
    await editor.start({
      files: { ...files, ...settings },
      settings: { "workbench.editor.useModal": "off" },
      trusted: true,
      extension,
    });
  });
  afterAll(() => editor.stop());
  afterEach(async () => {
    await editor.page.keyboard.press("Escape");
    if ((await editor.notifications.count()) > 0) await editor.command("Notifications: Clear All Notifications");
    await editor.closeAll();
    expect(editor.errors.splice(0)).toEqual([]);
  });

  test("a selected string is read whole, or refused", async () => {
    await simulate("app.ts", '"SELECT id FROM orders\\n"');
    await header().toMatch(/Index Only Scan.*SELECT id FROM orders\nWHERE id = 7/s);
    await simulate("app.py", "SELECT total");
    await header().toMatch(/Index Scan.*FROM "orders"\nWHERE id = :wanted/s);
    await simulate("app.ts", "`SELECT count(*) FROM ${table}`");
    await textOf(editor.notifications).toContain("depends on table, which is known only when the program runs");
  });

  test("a bad value is refused as it is typed, and a good one outlasts formatting", async () => {
    await simulate("range.sql");
    await setValue("5,000");
    await textOf(editor.page.locator(".quick-input-message")).toMatch(/\$1 cannot be 5,000: invalid input/);
    await editor.answer("The value of $1", "5000");
    await header().toMatch(/\$1 = 5000\s+Set/);
    await editor.page.locator(".view-line").first().click();
    await editor.replace(" WHERE id < ", "  where id<");
    await header().toMatch(/where id<.*\$1 = 5000\s+Set/s);
  });

  test("a value that has become bad has a lens to change it", async () => {
    await editor.open("range.sql");
    await lenses().toEqual([like(/ · Index Scan/)]);
    editor.write("db/schema.sql", ORDERS.replace("id bigint", "id uuid"));
    await lenses().toEqual([like(/^\$1 cannot be 5000/)]);
    await editor.lenses.click();
    await editor.answer("The value of $1", "");
    await lenses().toEqual([like(/Scan/)]);
    editor.write("db/schema.sql", ORDERS);
  });

  test("a value that is an expression is shown", async () => {
    await simulate("recent.sql");
    await setValue("now() - interval '1 day'");
    await header().toMatch(/\$1 = .*now\(\) - .*1 day/);
  });

  test("a setting at its default value is kept, and the cache state overrules a real run", async () => {
    const compare = async () => {
      await editor.open("one.sql");
      await editor.page.evaluate((text) => navigator.clipboard.writeText(text), PLAN);
      await editor.command("Scanlens: Compare with Copied Plan");
    };
    const answer = () => textOf(editor.report.getByRole("region", { name: "Answer" }));
    await compare();
    await answer().toMatch(/(warm|cached) · NVMe/);
    await editor.closeAll();

    await editor.command("Preferences: Open User Settings");
    await editor.page.locator(".settings-editor .suggest-input-container").click();
    await editor.page.keyboard.type(
      "@id:scanlens.cache,scanlens.server,scanlens.postgres.enable_sort,scanlens.postgres.io_workers",
    );
    const row = (key) => editor.page.locator(`.setting-item-contents[data-key="${key}"]`);
    await row("scanlens.postgres.io_workers").locator("input").fill("3");
    await expect.poll(userSettings).toMatchObject({ "scanlens.postgres.io_workers": 3 });
    await row("scanlens.cache").locator("input").fill("cold");
    await expect.poll(userSettings).toMatchObject({ "scanlens.cache": "cold" });
    await row("scanlens.postgres.enable_sort").locator("select").selectOption({ index: 1 });
    await expect.poll(userSettings).toMatchObject({ "scanlens.postgres.enable_sort": true });
    await editor.closeAll();

    await compare();
    await answer().toContain("cold · NVMe");
    await editor.status.click();
    await editor.choose("Cache state");
    await editor.choose("Not set");
    await answer().toMatch(/(warm|cached) · NVMe/);
  });

  test("calibration sets a relative path, for this workspace alone", async () => {
    await editor.open("one.sql");
    await editor.command("Scanlens: Calibrate Device");
    await editor.choose("From fio's output");
    await editor.pickPath("fio's output", path.join(editor.folder, "fio.json"));
    await editor.answer("save the profile as", "disk.json");
    await textOf(editor.status).toContain("fio.json");
    expect(workspaceSettings()["scanlens.device"]).toBe("disk.json");
    expect(userSettings()).not.toHaveProperty(["scanlens.device"]);
  });

  test("a typo in a schema file is named, and leads to its line", async () => {
    useSchema(["db/schema.sql"]);
    editor.write("db/schema.sql", `\n${TABLE.replace("TABLE", "TABEL")}`);
    await editor.open("total.sql");
    await lenses().toEqual([like(/^No prediction: db\/schema.sql:2: syntax error at or near "TABEL"/)]);
    await editor.command("Scanlens: Simulate Scan");
    await textOf(editor.notifications).toMatch(/"orders" does not exist.*db\/schema.sql:2: syntax error/);
    await editor.page.getByRole("button", { name: "Show Cause" }).click();
    await editor.page.locator('.monaco-editor[data-uri$="/schema.sql"] .squiggly-warning').waitFor();
    await editor.closeAll();

    editor.write("db/schema.sql", ORDERS + INDEX.replace("total", "totl"));
    await simulate("total.sql");
    await lenses().toEqual(["1 problem in the schema", like(/Seq Scan/)]);
    await header().toMatch(/1 problem in the schema. db\/schema.sql:3: .*totl/);
  });

  test("a schema that cannot be read says why", async () => {
    editor.write("db/snapshot.sql", framedSnapshot(ORDERS).replace("200k", "300k"));
    editor.write("db/dump.sql.gz", gzipSync(ORDERS));
    editor.write("db/custom.dump", "PGDMP\x01\x10\x00");
    editor.write("db/schema.prisma", "model Order {}");
    editor.write("db/empty/notes.txt", "");
    await editor.open("total.sql");
    for (const [entry, reason] of [
      ["db/snapshot.sql", /snapshot is damaged/],
      ["db/dump.sql.gz", /gunzip/],
      ["db/custom.dump", /pg_restore/],
      ["db/schema.prisma", /prisma\/migrations/],
      ["db/empty", /a folder with no SQL files/],
      ["db/*.ddl", /no file matches/],
      ["db/shcema.sql", /shcema.sql in scanlens.schema: no such file/],
    ]) {
      useSchema([entry]);
      await lenses().toEqual([like(reason)]);
    }
    editor.write("db/shcema.sql", ORDERS);
    await lenses().toEqual([like(/Seq Scan/)]);
  });

  test("a large dump is read past its data", async () => {
    const rows = Array.from({ length: 600_000 }, (_, id) => `${id}\t${id}\t2025-01-01 00:00:00+00\n`).join("");
    editor.write("../dump.sql", `${TABLE}COPY orders FROM stdin;\n${rows}\\.\n${INDEX}`);
    useSchema(["../dump.sql"]);
    await editor.open("total.sql");
    await lenses().toEqual([like(/ · Index Scan/)]);
    rmSync(path.join(editor.folder, "../dump.sql"));
  });

  test("files and folders outside the workspace are picked and watched", async () => {
    editor.write("../outside/migrations/1_orders.sql", ORDERS);
    editor.write("../elsewhere/extra.sql", "");
    useSchema(["../elsewhere/extra.sql"]);
    await editor.open("total.sql");
    await lenses().toEqual([]);
    await editor.command("Scanlens: Choose Schema Files");
    await editor.choose("Choose a folder…");
    await editor.pickPath("A folder of migrations", path.join(editor.folder, "../outside/migrations/"));
    await lenses().toEqual([like(/Seq Scan/)]);
    await lensesAfterWriting("../outside/migrations/2_index.sql", INDEX).toEqual([like(/ · (Index|Bitmap Heap) Scan/)]);
    await lensesAfterWriting("../elsewhere/extra.sql", "OOPS;").toContainEqual(like(/1 problem in the schema/));
  });

  test("schema and included files are decoded as files.encoding says", async () => {
    editor.write("latin.sql", Buffer.from(files["latin.sql"], "latin1"));
    editor.write("db/latin.sql", Buffer.from("CREATE TABLE café (id int PRIMARY KEY);", "latin1"));
    editor.write("db/more.sql", Buffer.from("CREATE TABLE thé (id int PRIMARY KEY);", "latin1"));
    useSchema(["db/latin.sql"], { "files.encoding": "windows1252" });
    // A file that is opened before the editor has read the setting stays decoded as UTF-8.
    await editor.open("escaped.sql");
    await lenses().toEqual([like(/Seq Scan/)]);
    await editor.open("latin.sql");
    await lenses().toEqual([like(/ · 2 scans, costliest Seq Scan on (café|thé)/)]);
  });

  test("a virtual workspace has its schema and includes, and refuses what needs a disk", async () => {
    editor.write("../remote/migrations/1.sql", ORDERS);
    editor.write("../remote/index.sql", INDEX);
    editor.write("../remote/query.sql", `\\i index.sql\n${files["total.sql"]}`);
    editor.write("../remote/.vscode/settings.json", JSON.stringify({ "scanlens.schema": ["migrations"] }));
    await editor.openFolder(`virtual:${path.join(editor.folder, "../remote")}`);
    await editor.page.getByRole("treeitem", { name: "query.sql" }).dblclick();
    await lenses().toEqual([like(/ · (Index|Bitmap Heap) Scan/)]);
    await editor.command("Scanlens: Import from Server");
    await textOf(editor.notifications).toContain("cannot import in a virtual workspace");
  });
});
