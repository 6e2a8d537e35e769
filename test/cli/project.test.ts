// A repository from `scanlens init` to a gated pull request.
import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { beforeEach, expect, test } from "vitest";
import { scanlens, useFolder } from "../connection/helpers";

const folder = join(useFolder(), "repository");
const run = (...words) => scanlens(words, { cwd: folder });

function write(name, text) {
  mkdirSync(dirname(join(folder, name)), { recursive: true });
  writeFileSync(join(folder, name), text);
}

const read = (name) => readFileSync(join(folder, name), "utf8");
const configure = (changes) =>
  write("scanlens.json", JSON.stringify({ ...JSON.parse(read("scanlens.json")), ...changes }));

const BY_CUSTOMER = "-- name: ByCustomer :many\nSELECT * FROM orders WHERE customer_id = $1;\n";

beforeEach(() => {
  rmSync(folder, { recursive: true, force: true });
  write("sqlc.yaml", "version: '2'\nsql:\n  - { engine: postgresql, schema: db/migrations/, queries: db/queries }\n");
  write(
    "db/migrations/1_orders.up.sql",
    `CREATE TABLE orders (id bigint PRIMARY KEY, customer_id bigint, note text);
    CREATE INDEX by_customer ON orders (customer_id);
    -- scanlens: orders rows=500k
    -- scanlens: orders.customer_id distinct=50k
    UPDATE orders SET note = '';`,
  );
  write("db/migrations/1_orders.down.sql", "DROP TABLE orders;");
  write("db/queries/orders.sql", `-- name: Clear :exec\nDELETE FROM orders;\n${BY_CUSTOMER}`);
  write("src/a.ts", "sql`SELECT * FROM orders WHERE id = ${id}`;\nq(`SELECT * FROM ${table}`);");
  write("src/a.test.ts", 'q("SELECT * FROM nowhere")');
  write("node_modules/x/index.js", 'q("SELECT * FROM nowhere")');
  expect(run("init").status).toBe(0);
});

test("init finds the migrations and the queries, and never replaces its file", () => {
  expect(JSON.parse(read("scanlens.json"))).toMatchObject({
    migrations: ["db/migrations"],
    queries: ["db/queries", "src/a.ts"],
  });
  expect(run("init")).toMatchObject({ status: 2, stderr: expect.stringContaining("exists already") });
});

test("check holds new queries to the budget, from any folder, and names those that it cannot know", () => {
  const { status, stdout } = scanlens(["check", "--max-reads", "100", "--format", "json"], {
    cwd: join(folder, "src"),
  });
  const verdicts = JSON.parse(stdout).map((each) => [
    each.Name ?? each.Place,
    each["Not Judged"] ?? each.Faults.length,
  ]);
  expect(verdicts).toEqual([
    ["Clear", 1],
    ["ByCustomer", 0],
    ["a.ts:1", 0],
    ["a.ts:2", expect.stringContaining("depends on table")],
  ]);
  expect(status).toBe(1);
});

test("the baseline outlasts a move, and fails when an index is dropped", () => {
  expect(run("check", "--update-baseline").status).toBe(0);
  const baseline = read("scanlens-baseline.json");
  write("db/queries/orders.sql", "-- name: Clear :exec\ndelete from orders;");
  write("db/queries/a.sql", BY_CUSTOMER.replace("* FROM", "*\n  from"));
  expect(run("check", "--max-reads", "100")).toMatchObject({ status: 0, stdout: "3 of 3 pass\n" });
  run("check", "--update-baseline");
  expect(read("scanlens-baseline.json")).toBe(baseline);

  write("db/migrations/2_drop.up.sql", "DROP INDEX by_customer;");
  const { status, stdout } = run("check");
  expect(stdout).toMatch(
    /^db.queries.a\.sql:2: ByCustomer: [\d,]+ reads, up from \d+.*\n {2}Before:\n[^]*by_customer[^]*After:[^]*Seq Scan on orders/,
  );
  expect(status).toBe(1);
  expect(run("check", "--format", "github").stdout).toMatch(
    /^::error file=db\/queries\/a\.sql,line=2,title=Scanlens::ByCustomer: .*%0ABefore:/,
  );
  expect(run("check", "--format", "markdown").stdout).toMatch(/^### Scanlens: 2 of 3 pass, 1 worse\n\n```text\n/);
  expect(JSON.parse(run("check", "--format", "sarif").stdout).runs[0].results).toMatchObject([
    {
      ruleId: "worse",
      locations: [{ physicalLocation: { artifactLocation: { uri: "db/queries/a.sql" }, region: { startLine: 2 } } }],
    },
  ]);
});

test("a comment gives one query its own budget, or excuses it", () => {
  write("db/queries/orders.sql", `-- scanlens: max-reads=2\n${BY_CUSTOMER}`);
  write("src/a.ts", "// scanlens: excuse, it runs at night\nq('SELECT count(note) FROM orders');");
  expect(run("check", "--max-reads", "100").stdout).toMatch(
    /ByCustomer: \d+ reads, over the budget of 2\n.*a\.ts:2: excused/,
  );
  write("db/queries/orders.sql", `-- scanlens: max-raeds=2\n${BY_CUSTOMER}`);
  expect(run("check")).toMatchObject({
    status: 2,
    stderr: expect.stringMatching(/orders\.sql:1: error: unknown budget/),
  });
});

test("only the migrations after the applied one are judged", () => {
  configure({ applied: "db/migrations/1_orders.up.sql", queries: [], budgets: { "max-lock-time": "20ms" } });
  write("db/migrations/2_wider.up.sql", "ALTER TABLE orders ADD x int;\nALTER TABLE orders ALTER x TYPE bigint;");
  expect(run("check").stdout).toMatch(
    /^db.migrations.2_wider\.up\.sql:2: blocks reads and writes on orders .*\n1 of 2 pass/,
  );
});

test.each([
  [{ querys: [] }, "querys: there is no such key"],
  [{ queries: ["gone"] }, "queries: no file matches gone"],
  [{ applied: "0.sql" }, "is none of the migrations"],
  [{ version: 2 }, "needs a newer Scanlens"],
  [{ baseline: "sqlc.yaml" }, "sqlc.yaml: Invalid JSON"],
])("the project file %j is refused", (changes, message) => {
  configure(changes);
  expect(run("check", "--update-baseline")).toMatchObject({ status: 2, stderr: expect.stringContaining(message) });
});
