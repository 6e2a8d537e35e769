/** The packaged extension in a real editor, in Restricted Mode. Figures are checked against the command line's. */
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { afterAll, afterEach, beforeAll, describe, expect, test } from "vitest";
import { hasEditor } from "./programs";
import { Workbench, textOf } from "./workbench";

const DIRECTION = "media/examples/direction.sql";
const MARKUP = "<img src=x onerror=alert(1)>";
const ORDERS = `CREATE TABLE orders (id bigint PRIMARY KEY, total int);
-- scanlens: orders rows=2M
`;

const files = {
  "direction.sql": readFileSync(DIRECTION, "utf8"),
  "orders.sql": `${ORDERS}SELECT * FROM orders WHERE id = 42;\nSELECT sum(total) FROM orders;\n`,
  "guess.pgsql": "CREATE TABLE users (id int);\nSELECT * FROM users;\n",
  "broken.sql": `${ORDERS}SELECT "[missing](command:x)" FROM orders;\nSELECT id FROM orders WHERE;\nSELECT * FROM orders;\n`,
  "hint.sql": "CREATE TABLE t (id int);\n-- scanlens: t rows=many\n",
  "markup.sql": `CREATE TABLE "${MARKUP}" (note text);\nSELECT * FROM "${MARKUP}" WHERE note = '</pre>${MARKUP}';\n`,
  "app.py": 'rows = db.execute("SELECT total FROM orders WHERE id = 7")\n',
};

const editor = new Workbench();
const lenses = () => expect.poll(() => editor.lensTexts());
const title = () => textOf(editor.report.getByRole("heading", { level: 1 }));
const section = (name) => editor.report.getByRole("region", { name });

function commandLine(...args) {
  return execFileSync(process.execPath, ["dist/cli.js", "simulate", DIRECTION, ...args], { encoding: "utf8" });
}

async function openBackwardScan() {
  await editor.open("direction.sql");
  await editor.lenses.getByText("Backward").click();
  await title().toBe("Index Scan Backward on t using idx");
}

describe.skipIf(!hasEditor())("the extension", () => {
  beforeAll(() => editor.start({ files }));
  afterAll(() => editor.stop());
  afterEach(async () => {
    await editor.closeAll();
    expect(editor.errors.splice(0)).toEqual([]);
  });

  describe("the lens", () => {
    test("gives each query's scan, reads, prefetching and time", async () => {
      await editor.open("direction.sql");
      await lenses().toEqual([
        expect.stringMatching(/^≈ \d+ ms cold on NVMe · Index Scan · 5\d,\d{3} reads \(\d+ MB\) · no prefetch$/),
        expect.stringMatching(/^≈ [\d.]+ s cold on NVMe · Index Scan Backward · 5\d,\d{3} reads /),
      ]);
    });

    test("shows the time when the report takes half of the width", async () => {
      await openBackwardScan();
      const rightOfTime = await editor.lenses.getByText("Backward").evaluate((link) => {
        const [text, range] = [link.querySelector("span")?.firstChild ?? link.firstChild, new Range()];
        range.setStart(text, 0);
        range.setEnd(text, text.data.indexOf("NVMe") + "NVMe".length);
        return range.getBoundingClientRect().right;
      });
      const { x, width } = await editor.page.locator(".editor-group-container").first().boundingBox();
      expect(rightOfTime).toBeLessThan(x + width);
    });

    test("follows edits, and so does the report", async () => {
      await editor.open("orders.sql");
      await editor.lenses.getByText("Index Scan").click();
      await title().toBe("Index Scan on orders using orders_pkey");
      await editor.replace("id = 42", "total = 42");
      await lenses().toEqual(Array(2).fill(expect.stringMatching(/ · Parallel Seq Scan .* prefetch distance \d+/)));
      await title().toBe("Parallel Seq Scan on orders");
      await editor.page.keyboard.type(" AND");
      await textOf(editor.report.locator("header")).toContain("Out of date.");
    });

    test("appears in a .pgsql file, and says when the size is a guess", async () => {
      await editor.open("guess.pgsql");
      await editor.lenses.getByText(/assuming.[\d,]+.rows/).click();
      await textOf(section("Answer")).toContain("The table's size is a guess");
    });

    test("can be switched off and on", async () => {
      await editor.open("orders.sql");
      await lenses().toHaveLength(2);
      await editor.command("Scanlens: Toggle Lens");
      await lenses().toHaveLength(0);
      await editor.command("Scanlens: Toggle Lens");
      await lenses().toHaveLength(2);
    });

    test("is silent on what it cannot predict, until asked", async () => {
      await editor.open("broken.sql");
      await lenses().toEqual([expect.stringMatching(/ · Seq Scan/)]);
      expect(await editor.notifications.count()).toBe(0);
      await editor.goTo(3);
      await editor.command("Scanlens: Simulate Scan");
      await textOf(editor.notifications).toMatch(/cannot predict this: .*missing/);
      expect(await editor.notifications.locator("a").count()).toBe(0);
      await editor.command("Notifications: Clear All Notifications");
    });
  });

  describe("the report", () => {
    test("opens from the lens, with every section", async () => {
      await openBackwardScan();
      const [, { Plan }] = JSON.parse(commandLine("--format", "json"));
      const reads = Plan["Shared Read Blocks"].toLocaleString("en-US");
      await textOf(section("Answer")).toMatch(new RegExp(`≈ [\\d.]+ s.*read-ahead.*Blocks read\\s+${reads}`, "s"));
      await textOf(section("Plan")).toMatch(/Index Scan Backward using idx.*chosen.*Seq Scan.*× the cost/s);
      await textOf(section("Buffers")).toMatch(/Shared buffers.*Page cache.*Device.*Heap.*Index.*Visibility map/s);
      await textOf(section("I/O Timings")).toMatch(/Device wait.*Page cache.*Worker hand-off.*CPU/s);
      await textOf(section("Prefetching over time")).toContain("Reads in flight");
      await textOf(section("Heap blocks in the order visited")).toContain("Whole scan");
      await textOf(section("Device: NVMe")).toMatch(/Mean request\s+8 kB/);
      await textOf(section("Assumptions")).toMatch(/Nothing is cached.*\nSource: scanlens\.cache/);
    });

    test("draws each chart, and the keyboard reaches a table for it", async () => {
      await openBackwardScan();
      const painted = (canvases) =>
        canvases.map((canvas) =>
          canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height).data.some(Boolean),
        );
      await expect.poll(() => editor.report.locator("canvas").evaluateAll(painted)).toEqual(Array(5).fill(true));

      await editor.report.getByRole("group", { name: "Paths considered" }).focus();
      for (const key of ["Tab", "Enter"]) await editor.page.keyboard.press(key);
      await section("Prefetching over time").getByRole("table").waitFor();
      for (const key of ["Tab", "Tab", "Enter"]) await editor.page.keyboard.press(key);
      const withChart = editor.report.getByRole("region").filter({ has: editor.report.locator("canvas") });
      await expect.poll(() => withChart.filter({ hasNot: editor.report.locator("tbody tr") }).count()).toBe(0);
      expect(await withChart.count()).toBe(4);
    });

    test("keeps its place through an edit and while it is hidden, and opens another query at the top", async () => {
      const scrolled = () =>
        expect.poll(() =>
          editor.report
            .locator("main")
            .evaluate(() => scrollY)
            .catch(() => undefined),
        );
      await editor.open("orders.sql");
      await editor.lenses.getByText("Index Scan").click();
      await editor.report.locator("main").evaluate(() => scrollTo(0, 400));
      await editor.replace("id = 42", "id = 43");
      await textOf(editor.report.locator("header")).toContain("id = 43");
      await scrolled().toBe(400);

      const reportTab = editor.page.getByRole("tab", { name: "Scanlens report" });
      await reportTab.click();
      await editor.open("hint.sql");
      await editor.reportFrame.waitFor({ state: "detached" });
      await reportTab.click();
      await scrolled().toBe(400);

      await editor.lenses.getByText("Seq Scan").click();
      await title().toBe("Parallel Seq Scan on orders");
      await scrolled().toBe(0);
    });

    test("copies as EXPLAIN text and as JSON", async () => {
      await openBackwardScan();
      await editor.report.getByRole("button", { name: "Copy EXPLAIN" }).click();
      await expect.poll(() => editor.clipboard()).toMatch(/^Index Scan Backward using idx on t {2}\(cost=.*Buffers: /s);
      await editor.report.getByRole("button", { name: "Copy JSON" }).press("Enter");
      await expect.poll(() => editor.clipboard()).toMatch(/^\[/);
      const [, expected] = JSON.parse(commandLine("--format", "json"));
      expect(JSON.parse(await editor.clipboard())).toMatchObject([{ Plan: expected.Plan }]);
    });

    test("keeps a name that looks like markup as text", async () => {
      await editor.open("markup.sql");
      await editor.lenses.click();
      await title().toContain(MARKUP);
      await editor.report.getByText("As EXPLAIN text").click();
      await textOf(editor.report.getByRole("group", { name: "EXPLAIN text" })).toContain(`</pre>${MARKUP}`);
      expect(await editor.report.locator("img").count()).toBe(0);
    });

    test("has a policy that refuses inline styles", async () => {
      await openBackwardScan();
      await editor.report.locator("h1").evaluate((heading) => heading.setAttribute("style", "display: none"));
      // This also shows that the check after each test would notice a violation.
      await expect.poll(() => editor.errors).toEqual([expect.stringContaining("Content Security Policy")]);
      editor.errors.length = 0;
      expect(await editor.report.locator("h1").isVisible()).toBe(true);
    });

    test("redraws its charts in a new theme", async () => {
      await openBackwardScan();
      const picture = () =>
        section("Prefetching over time")
          .locator("canvas")
          .evaluate((canvas) => canvas.toDataURL());
      const before = await picture();
      await editor.setTheme("Dark High Contrast");
      await editor.report.locator("body.vscode-high-contrast").waitFor();
      await expect.poll(picture).not.toBe(before);
      const redrawn = await picture();
      await editor.closeAll();
      await openBackwardScan();
      await expect.poll(async () => (await picture()) === redrawn).toBe(true);
    });
  });

  describe("Simulate Scan", () => {
    test("takes the statement at the cursor", async () => {
      await editor.open("orders.sql");
      await editor.goTo(4, 10);
      await editor.command("Scanlens: Simulate Scan");
      await title().toBe("Parallel Seq Scan on orders");
      await textOf(editor.report.locator("header")).toContain("orders.sql:4");
    });

    test("takes a selection in another language, and the schema from an open file", async () => {
      await editor.open("orders.sql");
      await editor.open("app.py");
      await editor.select('"SELECT total FROM orders WHERE id = 7"');
      await editor.command("Scanlens: Simulate Scan");
      await title().toBe("Index Scan on orders using orders_pkey");
      await textOf(section("Assumptions")).toMatch(/Other open files.*\nSource: orders\.sql/);
    });
  });

  test("Import from Server needs a trusted workspace", async () => {
    await editor.command("Scanlens: Import from Server");
    await textOf(editor.notifications).toContain("needs a trusted workspace");
    await editor.command("Notifications: Clear All Notifications");
  });

  test("a wrong hint is underlined", async () => {
    await editor.open("hint.sql");
    await editor.page.locator(".squiggly-error").waitFor();
    await editor.command("Go to Next Problem (Error, Warning, Info)");
    await textOf(editor.page.locator(".marker-widget .message")).toMatch(/many/);
  });

  test("Open Example gives a copy with lenses", async () => {
    await editor.command("Scanlens: Open Example");
    await editor.choose("direction.sql");
    await lenses().toHaveLength(2);
    await editor.lenses.getByText("Backward").click();
    await textOf(editor.report.locator("header")).toMatch(/Untitled-\d+:21/);
  });

  test("the status bar item shows the conditions, and changes them", async () => {
    const chooseCache = async (label) => {
      await editor.status.click();
      await editor.choose("Cache state");
      await editor.choose(label);
    };
    await editor.open("orders.sql");
    await textOf(editor.status).toContain("PostgreSQL 18 · NVMe · cold");
    await chooseCache("Warm");
    await textOf(editor.status).toContain("PostgreSQL 18 · NVMe · warm");
    await lenses().toContainEqual(expect.stringMatching(/ · Index Scan · no reads/));
    await chooseCache(/^Cold$/);
    await lenses().toContainEqual(expect.stringMatching(/ · Index Scan · 4 reads/));
  });
});
