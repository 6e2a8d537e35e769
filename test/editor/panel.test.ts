/** The side panel and the advice, in a real editor. */
import { afterAll, afterEach, beforeAll, describe, expect, test } from "vitest";
import { pick, slowCodeActions } from "./code-actions";
import { hasEditor } from "./programs";
import { Workbench, textOf } from "./workbench";

const TABLE = `CREATE TABLE t (id bigint PRIMARY KEY, k int, note text);
-- scanlens: t rows=1M
-- scanlens: t.k distinct=1000 layout=scattered
`;

const files = {
  "bitmap.sql": `${TABLE}CREATE INDEX ON t (k);\nSELECT * FROM t WHERE k = 7;\nSELECT * FROM t WHERE id = 7;\n`,
  "unindexed.sql": `${TABLE}SELECT * FROM t WHERE k = 7 ORDER BY note LIMIT 5;\n`,
  "version.sql": `${TABLE}SET enable_indexscan_prefetch = on;\nSELECT * FROM t WHERE id < 5000;\n`,
};

const editor = new Workbench();
const lenses = () => expect.poll(() => editor.lensTexts());
const rows = () => editor.panel.locator("button.row");
const tab = (name) => editor.panel.getByRole("tab", { name }).click();

async function compareBitmapScan() {
  await editor.open("bitmap.sql");
  await lenses().toHaveLength(2);
  await editor.goTo(5);
  await editor.command("Scanlens: Compare Settings");
  await textOf(editor.panel.locator("header")).toContain("WHERE k = 7");
}

describe.skipIf(!hasEditor())("comparing and advising", () => {
  beforeAll(() => editor.start({ files }));
  afterAll(() => editor.stop());
  afterEach(async () => {
    await editor.closeAll();
    expect(editor.errors.splice(0)).toEqual([]);
  });

  describe("the side panel", () => {
    test("changes the comparison when a setting is changed, and keeps the scenario over a reload", async () => {
      await compareBitmapScan();
      await editor.panel.getByRole("button", { name: "+ Add scenario" }).click();
      await editor.panel.getByLabel("Add a setting").selectOption("effective_io_concurrency");
      await textOf(rows().last()).toMatch(/effective_io_concurrency = 16.*same/s);
      await editor.panel.getByLabel("effective_io_concurrency", { exact: true }).fill("0");
      await editor.page.keyboard.press("Enter");
      await textOf(rows().last()).toMatch(/effective_io_concurrency = 0.*× slower/s);

      await editor.panel.getByRole("button", { name: "SET", exact: true }).click();
      await expect.poll(() => editor.clipboard()).toContain("SET effective_io_concurrency = 0;");

      await editor.reload();
      await compareBitmapScan();
      await textOf(rows().last()).toMatch(/effective_io_concurrency = 0.*× slower/s);
    });

    test("follows the cursor, and compares devices in one click", async () => {
      await compareBitmapScan();
      await editor.panel.getByRole("button", { name: "Devices" }).click();
      await textOf(rows()).toMatch(/EBS gp3.*× slower/s);
      await editor.open("bitmap.sql");
      await editor.goTo(6);
      await textOf(editor.panel.locator("header")).toContain("WHERE id = 7");
      await textOf(rows().first()).toContain("4 reads");
      await editor.panel.getByRole("button", { name: "Devices" }).click();
    });

    test("sweeps a setting, and finds the best ones", async () => {
      await compareBitmapScan();
      await tab("Sweep");
      await editor.panel.locator("canvas").waitFor();
      await editor.panel.getByRole("button", { name: "CSV" }).click();
      await expect.poll(() => editor.clipboard()).toMatch(/effective_io_concurrency/);
      await tab("Find best");
      await textOf(editor.panel.getByRole("status")).toMatch(/× faster/);
      await textOf(editor.panel.getByRole("table", { name: "Each setting" })).toMatch(/io_method.*restart/s);
    });
  });

  test("a setting that the server lacks has a quick fix that switches the server", async () => {
    await editor.open("version.sql");
    await editor.page.locator(".squiggly-warning").waitFor();
    await editor.goTo(4, 8);
    await editor.codeAction(/index prefetching/i);
    await lenses().toEqual([expect.stringContaining("unreleased patch")]);
    await editor.status.click();
    await editor.choose("Server");
    await editor.choose(/^PostgreSQL 18$/);
    await textOf(editor.status).toContain("PostgreSQL 18 ·");
  });

  describe("advice", () => {
    test("is found from the report, opens as a scenario, and inserts its SQL", async () => {
      await editor.open("unindexed.sql");
      await editor.lenses.click();
      await editor.report.getByRole("button", { name: "Find remedies" }).click();
      const best = editor.report.locator(".remedies li").first();
      await textOf(best).toMatch(/index on t \(k, note\).*× faster.*Price: [\d.]+ MB of index/s);
      await best.getByRole("button", { name: "Open as scenario" }).click();
      await textOf(rows()).toMatch(/index on t \(k, note\).*× faster.*Plan changes/s);
      await best.getByRole("button", { name: "Insert SQL" }).click();
      await lenses().toEqual([expect.stringMatching(/^Index (Only )?Scan · \d reads/)]);
    });

    test("is a code action on the query", async () => {
      await editor.open("unindexed.sql");
      await editor.goTo(4, 3);
      await pick((await slowCodeActions(editor)).getByText(/index on t \(k, note\)/).first());
      await lenses().toEqual([expect.stringMatching(/^Index (Only )?Scan · \d reads/)]);
    });
  });
});
