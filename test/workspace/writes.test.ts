// What the lens, the report and the advice say of writes and migrations.
import { describe, expect, test } from "vitest";
import { advise, hasLens, predict, ScenarioRunner } from "../core";
import { change, changes, predicted, read } from "../script";

const SETUP = `
CREATE TABLE customers (id int PRIMARY KEY, name text);
CREATE TABLE orders (id bigint PRIMARY KEY, customer_id int REFERENCES customers ON DELETE CASCADE, total int, note text);
INSERT INTO customers SELECT i, 'name' FROM generate_series(1, 50000) i;
INSERT INTO orders SELECT i, 1 + i % 50000, i % 977, repeat('n', 80) FROM generate_series(1, 200000) i;
CREATE TABLE tree (id int PRIMARY KEY, parent_id int REFERENCES tree ON DELETE CASCADE);
INSERT INTO tree SELECT i, nullif(i / 10, 0) FROM generate_series(1, 9999) i;
CREATE INDEX ON tree (parent_id);
CREATE TABLE unsized (id int);
VACUUM ANALYZE;`;

const of = (sql, settings) => change(SETUP, sql, settings);
const walOf = (sql, settings) => of(sql, settings).explain.Totals["WAL Bytes"];
const remedies = (sql) => advise(new ScenarioRunner(changes(SETUP, sql)[0])).remedies;

test.each([
  ["ALTER TABLE orders ALTER total TYPE bigint", /^rewrites \d+ MB · blocks reads and writes ≈ \d+ ms · \d+ MB of WAL/],
  ["CREATE INDEX ON orders (total)", /^scans \d+ MB · blocks writes ≈/],
  ["CREATE INDEX CONCURRENTLY ON orders (total)", /^scans \d+ MB · blocks no reads or writes ≈/],
  ["ALTER TABLE orders VALIDATE CONSTRAINT not_in_the_snapshot", /^scans/],
  ["ALTER TABLE orders ADD x int", /^changes only the catalog · blocks reads and writes ≈ [\d.]+ ms$/],
  ["UPDATE orders SET total = 0 WHERE id = 7", /Index Scan .* dirties \d+ pages? · \d+ kB of WAL$/],
])("the lens of %s", (sql, lens) => expect(of(sql).lens).toMatch(lens));

test("DDL has totals and locks, and no plan", () => {
  const { explain } = of("ALTER TABLE orders ADD CHECK (total >= 0)");
  expect(explain.Plan).toBeUndefined();
  expect(explain.Totals["Shared Read Blocks"]).toBeGreaterThan(3000);
  expect(explain.Locks).toEqual([
    { Relation: "orders", Mode: "AccessExclusiveLock", Duration: explain["Execution Time"] },
  ]);
});

test("a lock is held to the end of its transaction", () => {
  const sql = "ALTER TABLE orders ADD x int; UPDATE orders SET x = 1;";
  const [alter, update] = changes(SETUP, `BEGIN; ${sql} COMMIT; SELECT count(*) FROM orders;`).map((each) =>
    predicted(each),
  );
  expect(alter.writes.locks[0].durationMs).toBeCloseTo(alter.summary.timeMs + update.summary.timeMs);
  expect(of(sql).writes.locks[0].durationMs).toBeLessThan(update.summary.timeMs / 100);
});

test("a script's own set-up, a load and a table of unknown size get no lens", () => {
  expect(read(`${SETUP} CREATE INDEX ON orders (total); INSERT INTO customers VALUES (0);`).changes).toEqual([]);
  const sql =
    "CREATE INDEX ON unsized (id); INSERT INTO customers VALUES (0); INSERT INTO customers VALUES ($1); VACUUM orders";
  expect(changes(SETUP, sql).map(hasLens)).toEqual([false, false, true, true]);
});

test("DDL that would fail is not predicted", () => {
  expect(changes(SETUP, "CREATE INDEX ON orders (missing)")).toEqual([]);
});

test("a cascade without an index is named, and an index is its first remedy", () => {
  const sql = "DELETE FROM customers WHERE id <= 30";
  const { diagnosis, writes } = of(sql);
  expect(diagnosis.title).toBe("A foreign key without an index");
  expect(writes.triggers).toMatchObject([{ name: "orders_customer_id_fkey", calls: 30 }]);
  expect(writes.rows).toBeCloseTo(30 + 120);
  expect(remedies(sql)[0]).toMatchObject({
    sql: "CREATE INDEX CONCURRENTLY ON orders (customer_id);",
    price: expect.stringMatching(/Building it takes \d+ ms\. For 1,000 new rows it dirties \d+ pages/),
  });
});

test("a cascade follows a table's reference to itself", () => {
  expect(of("DELETE FROM tree WHERE id = 5").writes.rows).toBe(1111);
});

test("the work of a deep cascade does not multiply at each level", () => {
  const tables = [1, 2, 3, 4, 5, 6].map(
    (at) => `CREATE TABLE t${at} (id int PRIMARY KEY, up int REFERENCES t${at - 1} ON DELETE CASCADE);`,
  );
  const [query] = changes(`CREATE TABLE t0 (id int PRIMARY KEY); ${tables.join("")}`, "DELETE FROM t0 WHERE id = 1");
  expect(predicted(query, { maxWork: 50_000_000 }).writes.triggers.length).toBeGreaterThan(1);
});

test("a COPY is predicted from its rows, and refused without them", () => {
  expect(of("COPY customers FROM stdin;\n-1\ta\n-2\tb\n\\.\n").writes.rows).toBe(2);
  expect(predict(changes(SETUP, "COPY customers FROM '/data.csv'")[0]).reason).toMatch(/COPY whose rows/);
});

test("a trigger whose function is not known makes the prediction partial", () => {
  const setup = `${SETUP} CREATE TRIGGER audit AFTER UPDATE ON orders FOR EACH ROW EXECUTE FUNCTION elsewhere();`;
  expect(change(setup, "UPDATE orders SET total = 0 WHERE id = 7").explain.Partial).toMatch(/audit .* elsewhere/);
  expect(change(setup, "DELETE FROM orders WHERE id = 7").explain.Partial).toBeUndefined();
});

test("the settings of the WAL change its size", () => {
  const sql = "DELETE FROM orders WHERE total = 5";
  expect(walOf(sql, { full_page_writes: "off" })).toBeLessThan(walOf(sql) / 50);
  expect(walOf(sql, { wal_compression: "zstd" })).toBeLessThan(0.6 * walOf(sql));
  expect(walOf("CLUSTER orders USING orders_pkey", { wal_level: "minimal" })).toBeLessThan(200_000);
});

test("an extrapolated backfill agrees with one that is simulated whole", () => {
  const [query] = changes(SETUP, "UPDATE orders SET total = total + 1");
  const [sampled, whole] = [200_000, Infinity].map((workLimit) => predicted(query, { workLimit }).writes);
  expect(sampled.walBytes / whole.walBytes).toBeCloseTo(1, 0.5);
  expect(sampled.dirtied / whole.dirtied).toBeCloseTo(1, 0.5);
});

describe("remedies", () => {
  test.each([
    ["CREATE UNIQUE INDEX i ON orders (id, total)", "CREATE UNIQUE INDEX CONCURRENTLY i ON orders (id, total);"],
    ["REINDEX (VERBOSE) TABLE orders", "REINDEX (VERBOSE) TABLE CONCURRENTLY orders;"],
    [
      "ALTER TABLE orders ADD CHECK (total >= 0)",
      "ALTER TABLE orders ADD CONSTRAINT orders_check CHECK (total >= 0) NOT VALID;\nALTER TABLE orders VALIDATE CONSTRAINT orders_check;",
    ],
    [
      "ALTER TABLE orders ADD CONSTRAINT k FOREIGN KEY (total) REFERENCES customers",
      "ALTER TABLE orders ADD CONSTRAINT k FOREIGN KEY (total) REFERENCES customers NOT VALID;\nALTER TABLE orders VALIDATE CONSTRAINT k;",
    ],
    ["ALTER TABLE orders ALTER total SET NOT NULL", expect.stringContaining("CHECK (total IS NOT NULL) NOT VALID")],
  ])("for %s", (sql, remedy) => {
    const [first] = remedies(sql);
    expect(first.sql).toEqual(remedy);
    expect(first.after.blockedMs).toBeLessThan(of(sql).summary.timeMs / 4);
  });

  test("none helps inside a transaction, which holds the first lock throughout", () => {
    expect(remedies("BEGIN; ALTER TABLE orders ADD CHECK (total >= 0); COMMIT;")).toEqual([]);
  });

  test("a backfill goes in batches", () => {
    const { sql, speedUp } = remedies("UPDATE orders SET note = 'x' WHERE total < 40").find(
      ({ kind }) => kind === "batches",
    );
    expect(sql).toContain(
      "WHERE id IN (SELECT id FROM orders WHERE (total < 40) AND id > :last ORDER BY id LIMIT 1000)",
    );
    expect(speedUp).toBeGreaterThan(3);
  });

  test("a lower fillfactor makes scattered updates HOT", () => {
    expect(remedies("UPDATE orders SET total = 0 WHERE id % 500 = 0").map(({ kind }) => kind)).toContain("fillfactor");
  });
});
