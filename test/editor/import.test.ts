/** Import from Server in a real editor: its choices, its messages, and where the snapshot goes among the schema files. */
import { existsSync, readFileSync } from "node:fs";
import { createServer } from "node:net";
import path from "node:path";
import { afterAll, afterEach, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { useServer } from "../connection/helpers";
import { freePort, hasPostgres } from "../connection/server.mjs";
import { hasEditor } from "./programs";
import { Workbench, textOf } from "./workbench";

const DATABASE = `
  CREATE TABLE visits AS SELECT i AS id, i AS page, 'agent ' || i % 3 AS agent, 'mail ' || i AS email FROM generate_series(1, 20000) i;
  CREATE TABLE logs AS SELECT 1 AS id;
  VACUUM ANALYZE;
  CREATE TABLE fresh AS SELECT 1 AS id;`;

const files = {
  "queries.sql": "SELECT * FROM visits WHERE page = 7;\nSELECT * FROM visits WHERE id = 7;\nSELECT * FROM logs;\n",
  "db/migrations/1_tables.sql": "CREATE TABLE visits (id int);\nCREATE TABLE logs (id int);",
  "db/migrations/2_page.sql": "ALTER TABLE visits ADD page int;",
  "db/hints.sql": "-- scanlens: logs rows=1k\nCREATE INDEX ON visits (id);",
  ".vscode/settings.json": JSON.stringify({ "scanlens.schema": ["db/migrations", "db/hints.sql"] }),
};

const editor = new Workbench();
const lenses = () => expect.poll(() => editor.lensTexts());
const pathOf = (name) => path.join(editor.folder, name);

async function startImport(url, file, values) {
  await editor.command("Scanlens: Import from Server");
  await editor.answer("connect to PostgreSQL", url);
  await editor.answer("save the snapshot as", file);
  await editor.choose(values);
}

describe.skipIf(!hasEditor() || !hasPostgres())("an import", () => {
  const server = useServer({}, DATABASE);
  beforeAll(() => editor.start({ files, trusted: true }));
  afterAll(() => editor.stop());
  afterEach(async () => {
    await editor.command("Notifications: Clear All Notifications");
    await editor.closeAll();
    expect(editor.errors.splice(0)).toEqual([]);
  });

  test("wins over earlier migrations, and hints and newer migrations build on it", async () => {
    await editor.open("queries.sql");
    await lenses().toContainEqual(expect.stringContaining("assuming 1,000,000 rows"));
    await startImport(server.url(), "db/snapshot.sql", "No values");
    await textOf(editor.notifications).toMatch(
      /Imported 3 tables.*Migrations after db\/migrations\/2_page\.sql build on it/,
    );
    const pages = server.psql("SELECT relpages FROM pg_class WHERE relname = 'visits'");
    await lenses().toEqual([
      expect.stringMatching(new RegExp(` · Seq Scan · ${pages} reads`)),
      expect.stringMatching(/ · Index Scan · 3 reads/),
      expect.stringMatching(/ · Seq Scan · 1,000 reads/),
    ]);
    expect(readFileSync(pathOf("db/snapshot.sql"), "utf8")).not.toMatch(/agent \d|mail \d/);

    editor.write("db/migrations/3_index.sql", "CREATE INDEX ON visits (page);");
    await expect.poll(async () => (await editor.lensTexts())[0]).toMatch(/ · Index Scan · 3 reads/);
  });

  test("keeps the values of named columns, and shows every warning", async () => {
    await startImport(server.url(), "db/snapshot.sql", "Values of some columns");
    await editor.answer("keep the values of these columns", "visits.agent");
    const warning = editor.notifications.filter({ hasText: "The import has 2 warnings" });
    await textOf(warning).toMatch(/sample values of visits\.agent.*ANALYZE is run on them: public\.fresh/);
    expect(await warning.evaluate((element) => element.scrollWidth <= element.clientWidth)).toBe(true);
    expect(new Set(readFileSync(pathOf("db/snapshot.sql"), "utf8").match(/agent \d|mail \d/g)).size).toBe(3);
    await editor.page.getByRole("button", { name: "Open as Text" }).click();
    await textOf(editor.page.locator(".editor-instance .view-lines")).toMatch(/public\.fresh/);
  });

  test("says that it was cancelled", async () => {
    const port = await freePort();
    const silent = createServer((socket) => socket.resume().on("error", () => undefined)).listen(port, "127.0.0.1");
    onTestFinished(() => void silent.close());
    await startImport(`postgresql://postgres@127.0.0.1:${port}/postgres`, "other.sql", "No values");
    await editor.page.locator(".notification-list-item").getByRole("button", { name: "Cancel" }).click();
    await textOf(editor.notifications).toContain("The import was cancelled, and nothing was written to other.sql.");
    expect(existsSync(pathOf("other.sql"))).toBe(false);
  });
});
