/** Connections and Measure in a real editor: no password reaches a settings file, and no server comes to harm. */
import { readFileSync } from "node:fs";
import path from "node:path";
import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, test } from "vitest";
import { useServer } from "../connection/helpers";
import { freePort, hasPostgres } from "../connection/server.mjs";
import { hasEditor } from "./programs";
import { Workbench, textOf } from "./workbench";

const PASSWORD = "open-sesame";
const SCHEMA = `CREATE TABLE visits AS SELECT generate_series(1, 1000) AS id;
ALTER TABLE visits ADD PRIMARY KEY (id); CREATE TABLE clicks (visit int REFERENCES visits); VACUUM ANALYZE;`;
const ROLES = ["ann", "ben", "cy", "di", "ed", "flo"]
  .map((role) => `CREATE ROLE ${role} LOGIN PASSWORD '${PASSWORD}'; GRANT SELECT ON visits TO ${role};`)
  .join("");
const DELETE = "DELETE FROM visits WHERE id < 30";
const QUERIES = `${SCHEMA}\nSELECT * FROM visits;\nSELECT pg_try_advisory_lock(1) FROM visits;\n${DELETE};\n`;
const LINES = { plain: 3, volatile: 4, delete: 5 };
const [USER, WORKSPACE] = ["../data/User/settings.json", ".vscode/settings.json"];

const editor = new Workbench();
const fileText = (name) => readFileSync(path.join(editor.folder, name), "utf8");
const connectionIn = (name) => expect.poll(() => JSON.parse(fileText(name))["scanlens.connection"]);
const comparison = () => textOf(editor.report.getByRole("region", { name: "Measured and predicted" }));

async function measure(line = LINES.plain) {
  await editor.goTo(line);
  await editor.command("Scanlens: Measure on Server");
  await editor.page.getByRole("button", { name: "Run", exact: true }).click();
}

async function importFrom(typed) {
  await editor.command("Scanlens: Import from Server");
  await editor.answer("connect to PostgreSQL", typed);
  await editor.answer("save the snapshot as", "db.snapshot.sql");
  await editor.choose("No values");
}

describe.skipIf(!hasEditor() || !hasPostgres())("a connection", () => {
  const server = useServer({}, SCHEMA + ROLES);
  const saved = (user) => `host=127.0.0.1 port=${server.port} dbname=postgres user=${user}`;
  const url = (user, password = PASSWORD) => server.url("postgres", `${user}:${password}`);
  const npgsql = (user) => `Host=127.0.0.1;Port=${server.port};Database=postgres;Username=${user};Password=${PASSWORD}`;
  /** The editor has taken the settings in once it has moved their password. */
  async function configure(settings) {
    editor.write(WORKSPACE, JSON.stringify({ "scanlens.connection": url("ben"), ...settings }));
    await connectionIn(WORKSPACE).toBe(saved("ben"));
  }

  beforeAll(() => {
    const settings = JSON.stringify({ "scanlens.connection": `psql ${url("ben")}` });
    const files = { "visits.sql": QUERIES, [WORKSPACE]: settings };
    return editor.start({ files, settings: { "scanlens.connection": npgsql("ann") }, trusted: true });
  });
  afterAll(() => editor.stop());
  beforeEach(() => editor.open("visits.sql"));
  afterEach(async () => {
    await editor.closeAll();
    await editor.command("Notifications: Clear All Notifications");
    expect(editor.errors.splice(0)).toEqual([]);
  });

  test("loses the passwords that the user's and the workspace's settings hold, and still works", async () => {
    await connectionIn(USER).toBe(saved("ann"));
    await connectionIn(WORKSPACE).toBe(saved("ben"));
    await textOf(editor.notifications).toMatch(/moved a password from scanlens.connection to the secret store/);
    await measure();
    await comparison().toMatch(/measured\s+1,000/);
  });

  test.for([
    ["cy", () => `psql '${url("cy")}'`],
    ["di", () => npgsql("di")],
    ["ed", () => `host=127.0.0.1,port=${server.port},dbname=postgres,user=ed,PASSWORD=${PASSWORD}`],
    ["flo", () => `jdbc:postgresql://127.0.0.1:${server.port}/postgres?user=flo&password=${PASSWORD}`],
  ])("is saved as its fields, however %s types it", async ([user, typed]) => {
    await importFrom(typed());
    await textOf(editor.notifications).toMatch(/Imported 2 tables/);
    await connectionIn(WORKSPACE).toBe(saved(user));
    expect(fileText(WORKSPACE) + fileText(USER)).not.toContain(PASSWORD);
  });

  test("that cannot be read, is not reached or has a wrong password leaves the working one as it was", async () => {
    await configure();
    await editor.command("Scanlens: Import from Server");
    await editor.answer("connect to PostgreSQL", `host=127.0.0.1 user=ben;Password=${PASSWORD}`);
    await textOf(editor.page.locator(".quick-input-message")).toMatch(/^user seems to hold a password/);
    await editor.decline();

    await importFrom(`host=127.0.0.1 port=${await freePort()}`);
    await textOf(editor.notifications).toMatch(/connection was refused/);
    await importFrom(url("ben", "wrong"));
    await editor.page.locator(".quick-input-title").getByText("Password for").waitFor();
    await editor.decline();
    // VS Code shows no toast for a notification that closely follows three others, but it lists them all.
    await editor.command("Notifications: Show Notifications");
    await textOf(editor.notifications).toMatch(/rejected the password/);
    await editor.command("Notifications: Clear All Notifications");

    await connectionIn(WORKSPACE).toBe(saved("ben"));
    await measure();
    await comparison().toMatch(/measured\s+1,000/);
  });

  test("that holds a password and cannot be read is taken out whole, and offered for correction", async () => {
    const text = `${npgsql("ben")};Frobnicate=true`;
    editor.write(WORKSPACE, JSON.stringify({ "scanlens.connection": text }));
    await connectionIn(WORKSPACE).toBe("");
    await textOf(editor.notifications).toMatch(/moved all of scanlens.connection/);
    await editor.command("Scanlens: Import from Server");
    await expect.poll(() => editor.page.locator(".quick-input-box input").inputValue()).toBe(text);
    await editor.decline();
  });

  test("runs a volatile function only once it is named, and keeps a scanlens.cache that is the default", async () => {
    await configure();
    await measure(LINES.volatile);
    await textOf(editor.notifications).toMatch(/pg_catalog.pg_try_advisory_lock.*scanlens.allowedFunctions/);
    await configure({ "scanlens.allowedFunctions": ["pg_try_advisory_lock"], "scanlens.cache": "cold" });
    await measure(LINES.volatile);
    await comparison().toMatch(/measured\s+1,000.*scanlens.cache is set to cold/s);
  });

  test("is not needed for a copied plan, whose triggers count, and which must be whole and of the query", async () => {
    const plan = server.psql(
      `BEGIN;\n\\pset format wrapped \\pset columns 70 \\t off\nEXPLAIN ANALYZE ${DELETE}; ROLLBACK`,
    );
    async function compare(line, text) {
      await editor.page.evaluate((copied) => navigator.clipboard.writeText(copied), text);
      await editor.goTo(line);
      await editor.command("Scanlens: Compare with Copied Plan");
    }
    await compare(LINES.plain, plan);
    await textOf(editor.notifications).toMatch(/another query: its command is DELETE/);
    await compare(LINES.delete, plan.slice(0, plan.indexOf("Planning")));
    await textOf(editor.notifications).toMatch(/cut short/);
    await compare(LINES.delete, plan);
    await comparison().toMatch(/in triggers.*clicks_visit_fkey took .* in 29 calls/s);
  });

  test("loses the password in the settings of one of a workspace's folders", async () => {
    editor.write("../other/.vscode/settings.json", JSON.stringify({ "scanlens.connection": url("cy") }));
    editor.write("../both.code-workspace", JSON.stringify({ folders: [{ path: "queries" }, { path: "other" }] }));
    const file = path.join(editor.folder, "../both.code-workspace");
    await editor.page.goto(new URL(`/?workspace=${encodeURIComponent(file)}`, editor.page.url()).href);
    await editor.page.getByRole("treeitem").first().waitFor();
    await editor.open("visits.sql");
    await connectionIn("../other/.vscode/settings.json").toBe(saved("cy"));
  });
});
