/** A user's own database in a real editor: migrations, a live server and a copied plan. */
import { readFileSync } from "node:fs";
import path from "node:path";
import { afterAll, afterEach, beforeAll, describe, expect, test } from "vitest";
import { useServer } from "../connection/helpers";
import { hasPostgres } from "../connection/server.mjs";
import { hasEditor } from "./programs";
import { Workbench, textOf } from "./workbench";

const PASSWORD = "open-sesame";
const DATABASE = `
  CREATE TABLE visits AS SELECT i AS id, i % 500 AS page, md5(i::text) AS agent FROM generate_series(1, 200000) i;
  ALTER TABLE visits ADD PRIMARY KEY (id);
  VACUUM ANALYZE visits;
  CREATE ROLE reader LOGIN PASSWORD '${PASSWORD}';
  GRANT SELECT ON visits TO reader;`;
const QUERY = "SELECT * FROM visits WHERE id BETWEEN 1000 AND 9000";

const files = {
  "visits.sql": `${QUERY};\n`,
  "users.sql": "-- name: GetUser :one\nSELECT * FROM users WHERE email = $1;\n",
  "db/migrations/1_users.up.sql": "CREATE TABLE users (id bigserial PRIMARY KEY, email text NOT NULL);",
  "db/migrations/1_users.down.sql": "DROP TABLE users;",
};

const editor = new Workbench();
const lenses = () => expect.poll(() => editor.lensTexts());
const section = (name) => editor.report.getByRole("region", { name });
const fileText = (name) => readFileSync(path.join(editor.folder, name), "utf8");

describe.skipIf(!hasEditor() || !hasPostgres())("a user's database", () => {
  const server = useServer({}, DATABASE);
  beforeAll(() => editor.start({ files, trusted: true }));
  afterAll(() => editor.stop());
  afterEach(async () => {
    await editor.closeAll();
    expect(editor.errors.splice(0)).toEqual([]);
  });

  test("is found in a folder of migrations, which is then watched", async () => {
    await editor.open("users.sql");
    await editor.goTo(2);
    await editor.command("Scanlens: Simulate Scan");
    await editor.choose("db/migrations/**/*.sql");
    await textOf(editor.report.locator("header")).toMatch(/Seq Scan on users/);
    await lenses().toEqual([expect.stringMatching(/Seq Scan .* assuming 1,000,000 rows$/)]);
    editor.write("db/migrations/2_email.up.sql", "CREATE UNIQUE INDEX ON users (email);");
    await lenses().toEqual([expect.stringMatching(/ · Index Scan · \d reads/)]);
  });

  test("is imported from a server, gives a lens, and is measured there", async () => {
    await editor.open("visits.sql");
    await editor.command("Scanlens: Import from Server");
    await editor.answer("connect to PostgreSQL", server.url("postgres", "reader"));
    await editor.answer("save the snapshot as", "scanlens.snapshot.sql");
    await editor.choose("No values");
    await editor.answer("Password for", PASSWORD);
    await textOf(editor.notifications).toMatch(/Imported 1 table from PostgreSQL 18/);
    await lenses().toEqual([expect.stringMatching(/ NVMe · Index Scan · \d+ reads /)]);
    expect(fileText("scanlens.snapshot.sql") + fileText(".vscode/settings.json")).not.toContain(PASSWORD);

    await server.restart();
    await editor.command("Scanlens: Measure on Server");
    await editor.page.getByRole("button", { name: "Run", exact: true }).click();
    await textOf(section("Measured and predicted")).toMatch(/Plan\s+the same.*measured\s+8,001.*predicted\s+8,0\d\d/s);
  });

  test("is compared with a copied plan", async () => {
    await editor.open("visits.sql");
    const plan = server.psql(`EXPLAIN (ANALYZE, BUFFERS) ${QUERY}`);
    await editor.page.evaluate((text) => navigator.clipboard.writeText(text), plan);
    await editor.command("Scanlens: Compare with Copied Plan");
    await textOf(section("Measured and predicted")).toMatch(/Index Scan using visits_pkey.*measured\s+8,001/s);
  });
});
