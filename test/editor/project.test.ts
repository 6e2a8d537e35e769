// A project file, queries in a program, a migration and the workload's page, in the real editor.
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { MIGRATION } from "./migration";
import { hasEditor } from "./programs";
import { textOf, Workbench } from "./workbench";

const files = {
  ...MIGRATION.files,
  "scanlens.json": JSON.stringify({
    schema: "schema.sql",
    queries: "src",
    settings: { "scanlens.device": "ebs-gp3" },
    budgets: { "max-reads": 1000 },
  }),
  "slow.sql": `CREATE TABLE t AS SELECT i, floor(random() * 1e6) AS k FROM generate_series(1, 50000000) i; CREATE INDEX ON t (k);
${[1, 2, 3, 4, 5, 6].map((at) => `SELECT * FROM t ORDER BY k LIMIT ${at}00000;`).join("\n")}`,
  "src/orders.ts": `// scanlens: calls=5000
export const one = (id: number) => sql\`SELECT * FROM orders WHERE id = \${id}\`;

export const ofCustomer = (id: number) => pool.query("SELECT id, total FROM orders WHERE customer_id = $1", [id]);

export const count = (table: string) => pool.query(\`SELECT count(*) FROM \${table}\`);
`,
};

describe.runIf(hasEditor())("in a project", () => {
  const editor = new Workbench();
  beforeAll(() => editor.start({ files, trusted: true }));
  afterAll(() => editor.stop());

  test("a program's queries get lenses, with the project's device and budget, and a report", async () => {
    await editor.open("orders.ts");
    await expect
      .poll(() => editor.lensTexts())
      .toEqual([
        expect.stringMatching(/^≈ .* EBS gp3 · Index Scan/),
        expect.stringMatching(/^over budget · .* Seq Scan/),
      ]);
    await editor.lenses.getByText("Index").click();
    await textOf(editor.report.locator("pre.query")).toBe("SELECT * FROM orders WHERE id = :id");
    await editor.closeAll();
  });

  test("the workload's page ranks them, and chooses an index", async () => {
    await editor.command("Scanlens: Report the Workload");
    const page = editor.report;
    await textOf(page.getByRole("table", { name: "Queries" }).locator("tbody th")).toBe(
      "src/orders.ts:4\nsrc/orders.ts:2",
    );
    await textOf(page.locator("#queries .note")).toContain("src/orders.ts:6 is left out");
    await page.getByText("Choose indexes").click();
    await textOf(page.locator("#indexes pre")).toContain("ON orders (customer_id)");
    await editor.closeAll();
  });

  test("slow lenses all end up refined", async () => {
    await editor.open("slow.sql");
    const refined = expect.stringMatching(/unreleased patch: .*\)$/);
    await expect.poll(() => editor.lensTexts()).toEqual(Array(6).fill(refined));
    await editor.closeAll();
  });

  test("a migration's lenses say what it blocks", async () => {
    await editor.open("0042_totals.sql");
    await textOf(editor.status).toContain("EBS gp3");
    await expect
      .poll(() => editor.lensTexts())
      .toContainEqual(expect.stringMatching(/rewrites \d+ GB · blocks reads and writes ≈/));
    expect(editor.errors).toEqual([]);
  });
});
