/** In a real editor, a remedy keeps its promise and the side panel shows and copies what is true. */
import { readFileSync } from "node:fs";
import { afterAll, afterEach, beforeAll, describe, expect, test } from "vitest";
import { pick, slowCodeActions } from "./code-actions";
import { hasEditor } from "./programs";
import { Workbench, textOf } from "./workbench";

const TABLE = `CREATE TABLE t (id bigint PRIMARY KEY, k int, note text); CREATE INDEX ON t (k);
-- scanlens: t rows=1M
-- scanlens: t.k distinct=1000 layout=scattered
`;

const files = {
  "orders.sql": readFileSync("media/examples/orders.sql", "utf8"),
  "bitmap.sql": `${TABLE}SELECT * FROM t WHERE k = 7;\n`,
  "workers.sql": `${TABLE}SET io_workers = 1;\nSELECT * FROM t WHERE k = 7;\n`,
  "page.sql": `${TABLE}-- scanlens: t.id layout=ascending distinct=1M\nPREPARE page AS SELECT * FROM t ORDER BY id LIMIT $1 OFFSET 50000;\n`,
  "long.sql": `${TABLE}SELECT * FROM t WHERE k < 200 ORDER BY k;\n`,
};

const editor = new Workbench();
const lenses = () => expect.poll(() => editor.lensTexts());
const source = () => textOf(editor.page.locator(".view-line"));
const button = (name) => editor.panel.getByRole("button", { name, exact: true });
const cellsOf = (table) =>
  table.locator("tbody tr").evaluateAll((rows) => rows.map((row) => [...row.cells].map((cell) => cell.textContent)));

async function openPanel(name, line, tab) {
  await editor.open(name);
  await editor.goTo(line);
  await editor.command("Scanlens: Compare Settings");
  await textOf(editor.panel.locator("header")).toContain(`${name}:${line}`);
  await editor.panel.getByRole("tab", { name: tab }).click();
  await editor.panel.locator(".chip").first().waitFor();
  for (const chip of await editor.panel.locator('.chip[aria-pressed="true"]').all()) await chip.click();
}

async function vary(label, name, values) {
  await editor.panel.getByLabel(label, { exact: true }).selectOption(name);
  if (values === undefined) return;
  await editor.panel.getByLabel(`Values of ${name}`).fill(values);
  await editor.page.keyboard.press("Enter");
}

async function findRemedies() {
  await editor.lenses.click();
  await editor.report.getByRole("button", { name: "Find remedies" }).click();
}

describe.skipIf(!hasEditor())("promises", () => {
  beforeAll(() => editor.start({ files }));
  afterAll(() => editor.stop());
  afterEach(async () => {
    await editor.closeAll();
    expect(editor.errors.splice(0)).toEqual([]);
  });

  describe("a remedy", () => {
    test("VACUUM takes the orders example's count to 6 reads, and CLUSTER names its cost", async () => {
      await editor.open("orders.sql");
      await lenses().toContainEqual(expect.stringMatching(/ · Index Only Scan · 23 reads/));
      await editor.goTo(21, 3);
      const ofRows = await slowCodeActions(editor);
      await textOf(ofRows).toMatch(/Store orders .* locks out reads and writes, slows 1 other query/);
      await editor.page.keyboard.press("Escape");
      await ofRows.first().waitFor({ state: "hidden" });
      await editor.goTo(24, 3);
      const ofCount = await slowCodeActions(editor);
      await pick(ofCount.getByText("Vacuum orders"));
      await lenses().toContainEqual(expect.stringMatching(/ · Index Only Scan · 6 reads/));
    });

    test("settings under a SET give the promised time", async () => {
      await editor.open("workers.sql");
      await findRemedies();
      const remedy = editor.report.locator(".remedies li", { hasText: "Set " }).filter({ hasText: "io_workers" });
      const [, promised] = /→ ([\d.]+ .?s) /.exec(await remedy.locator(".change").innerText());
      await remedy.getByRole("button", { name: "Insert SQL" }).click();
      await lenses().toEqual([expect.stringContaining(`≈ ${promised} cold`)]);
    });

    test("the keyset form keeps PREPARE and the parameter's value", async () => {
      await editor.open("page.sql");
      await editor.lenses.click();
      await editor.report.getByText("Set a value").click();
      await editor.answer("The value of $1", "2000");
      await textOf(editor.report.locator("main")).toContain("52,000");
      await editor.report.getByRole("button", { name: "Find remedies" }).click();
      const remedy = editor.report.locator(".remedies li", { hasText: "Page by key" });
      const [, reads] = /→ (\d+ reads)/.exec(await remedy.locator(".change").innerText());
      await remedy.getByRole("button", { name: "Insert SQL" }).click();
      await source().toMatch(/PREPARE\spage\sAS\sSELECT\s\*\sFROM\st\sWHERE\sid\s>/);
      await lenses().toEqual([expect.stringContaining(` · ${reads} `)]);
    });

    test("the search for one can be cancelled", async () => {
      await editor.open("long.sql");
      await findRemedies();
      await editor.report.getByRole("button", { name: "Cancel" }).click();
      await textOf(editor.report.locator("#advice")).toContain("Find remedies");
    });
  });

  describe("the side panel", () => {
    test("shows speed-ups over the query as written, alike in the heat map and its table", async () => {
      await openPanel("bitmap.sql", 4, "Sweep");
      await vary("Vary", "io_workers", "1,3,8");
      await vary("And", "effective_io_concurrency", "16,64");
      await editor.panel.getByLabel("Show", { exact: true }).selectOption("speedup");
      const heat = () => cellsOf(editor.panel.locator("table.heat"));
      await expect.poll(heat).toEqual([
        ["1", expect.stringMatching(/^0\.\d+×$/), expect.any(String)],
        ["3", "1×", expect.any(String)],
        ["8", expect.any(String), expect.stringMatching(/^[23](\.\d)?×$/)],
      ]);
      await editor.panel.getByText("Show as a table").click();
      expect(await cellsOf(editor.panel.locator("#tables table"))).toEqual(await heat());
      await editor.panel.getByText("Show as a table").click();
    });

    test("marks a change of plan along a sweep", async () => {
      await openPanel("bitmap.sql", 4, "Sweep");
      await vary("And", "");
      await vary("Vary", "random_page_cost", "1,2,4,100,1000");
      await textOf(editor.panel.locator("main")).toMatch(
        /hollow point.*Unmarked plan: Bitmap.*Plan [*†]: [^\n]*Seq Scan/s,
      );
      await editor.panel.getByText("Show as a table").click();
      await expect
        .poll(() => cellsOf(editor.panel.locator("#tables table")))
        .toContainEqual(["1000", expect.stringMatching(/[*†]$/)]);
      await editor.panel.getByText("Show as a table").click();
    });

    test("cancels a large sweep, and goes on", async () => {
      await openPanel("long.sql", 4, "Sweep");
      await vary("Vary", "effective_io_concurrency", "1..100+1");
      await vary("And", "io_workers", "1..10+1");
      const progress = editor.panel.locator(".progress");
      const done = async () => Number(/(\d+) of 1,000/.exec(await progress.innerText())?.[1]);
      await expect.poll(done).toBeGreaterThan(2);
      await button("Cancel").click();
      await textOf(progress).toMatch(/^Cancelled: \d+ of 1,000/);
      await button("CSV").click();
      await textOf(editor.panel.locator(".status")).toBe("Copied as CSV, as far as it was simulated");
      const stopped = await done();
      expect((await editor.clipboard()).trim().split("\n")).toHaveLength(1 + stopped);
      await button("Go on").click();
      await expect.poll(done).toBeGreaterThan(stopped);
      await editor.panel.getByRole("tab", { name: "Compare" }).click();
    });

    test("copies what was just typed, with all that the scenario changes", async () => {
      await openPanel("bitmap.sql", 4, "Compare");
      await button("+ Add scenario").click();
      await editor.panel.getByLabel("Add a setting").selectOption("io_workers");
      await editor.panel.getByText("Name and SQL").click();
      await editor.panel.getByLabel("Name", { exact: true }).fill("Mine");
      await editor.panel.getByLabel("Run before the query").fill("VACUUM t");
      for (const [value, format, copied] of [
        ["5", "SET", /^VACUUM t;\nSET io_workers = 5;/],
        ["6", "Markdown", /- Mine: io_workers = 6\n.*sql\nVACUUM t\n/s],
        ["7", "CSV", /^Mine,.*,io_workers=7,VACUUM t,$/m],
      ]) {
        const box = editor.panel.getByLabel("io_workers", { exact: true });
        await box.fill(value);
        // In one turn of the page's loop, so that no result can come between the two.
        await button(format).evaluate((link) => {
          link.ownerDocument.activeElement.blur();
          link.click();
        });
        await expect.poll(() => editor.clipboard()).toMatch(copied);
      }
    });
  });
});
