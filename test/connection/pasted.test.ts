/** Plans from a real server, in every form that psql can print them. */
import { describe, expect, test } from "vitest";
import { compareMeasured, readPlans } from "../core";
import { read } from "../script";
import { useServer } from "./helpers";
import { hasPostgres } from "./server.mjs";

const SCHEMA = `
  CREATE TABLE users AS SELECT i AS id, md5(i::text) AS name FROM generate_series(1, 5000) i;
  ALTER TABLE users ADD PRIMARY KEY (id);
  CREATE TABLE orders AS SELECT i AS id, 1 + i % 4000 AS user_id, i % 7 = 0 AS is_open FROM generate_series(1, 20000) i;
  ALTER TABLE orders ADD FOREIGN KEY (user_id) REFERENCES users;
  CREATE INDEX orders_open ON orders (id) WHERE is_open;
  CREATE VIEW open_orders AS SELECT * FROM orders WHERE is_open;
  CREATE TABLE events (day int, kind int) PARTITION BY RANGE (day);
  CREATE TABLE events_1 PARTITION OF events FOR VALUES FROM (0) TO (10);
  INSERT INTO events SELECT i % 10, i % 3 FROM generate_series(1, 1000) i;
  VACUUM ANALYZE;`;
/** What the files do not know of. */
const LATER = "CREATE TABLE events_2 PARTITION OF events FOR VALUES FROM (10) TO (20);";

const JOIN = String.raw`SELECT * FROM users u JOIN orders o ON o.user_id = u.id
  WHERE u.id = 500 AND name <> 'a|"b" & <c>\ {d}_~.' AND o.id > (SELECT min(id) FROM orders WHERE is_open) ORDER BY o.id`;

const product = (...lists) => lists.reduce((all, list) => all.flatMap((each) => list.map((item) => `${each} ${item}`)));
const options = (name, ...values) => values.map((value) => `\\pset ${name} ${value}`);
const layouts = [options("border", 0, 1, 2), options("expanded", "off", "on"), options("tuples_only", "off", "on")];
const STYLES = [
  ...product(options("format", "aligned"), options("linestyle", "ascii", "old-ascii", "unicode"), ...layouts),
  ...product(
    options("format", "wrapped"),
    options("columns", 50, 73, 80, 120),
    options("linestyle", "ascii", "old-ascii", "unicode"),
    ...layouts,
  ),
  ...product(
    options("format", "unaligned", "csv", "html", "asciidoc", "latex", "latex-longtable", "troff-ms"),
    ...layouts,
  ),
  ...product(
    ["\\pset format wrapped \\pset linestyle unicode"],
    options("unicode_border_linestyle", "double"),
    ...layouts,
  ),
];

describe.runIf(hasPostgres())("a plan from a server", () => {
  const server = useServer({}, SCHEMA + LATER);
  const explain = (sql, format = "text") =>
    server.psql(`BEGIN; EXPLAIN (ANALYZE, BUFFERS, FORMAT ${format}) ${sql}; ROLLBACK`);
  const compare = (sql, plan) => compareMeasured(read(SCHEMA + sql).queries.at(-1), readPlans(plan)[0]);

  test.for(["text", "json"])("in %s reads the same in each of psql's formats, borders and line styles", (format) => {
    const plan = explain(JOIN, format);
    const rows = format === "json" ? "$p$" + plan + "$p$" : `string_to_table($p$${plan}$p$, E'\\n')`;
    const script = STYLES.map((style) => `${style}\nSELECT ${rows} AS "QUERY PLAN";\n\\echo @@`).join("\n");
    const pastes = server.psql(script).split("@@");
    const expected = readPlans(plan);
    const misread = STYLES.filter((_, at) => {
      try {
        return JSON.stringify(readPlans(pastes[at])) !== JSON.stringify(expected);
      } catch {
        return true;
      }
    });
    expect(expected[0].nodes.length).toBeGreaterThan(4);
    expect(misread).toEqual([]);
  });

  test.for(["text", "json"])("in %s is refused wherever it is cut", (format) => {
    const plan = explain(JOIN, format);
    const end = format === "json" ? plan.lastIndexOf("}") : plan.length - 1;
    for (let at = 60; at < end; at += 7) expect(() => readPlans(plan.slice(0, at))).toThrow(/cut|no measurements/);
    const lines = plan.split("\n");
    for (let at = format === "json" ? 2 : 1; at < lines.length - (format === "json" ? 40 : 0); at++)
      expect(() => readPlans(lines.slice(at).join("\n"))).toThrow(/cut/);
  });

  test("is refused without a node's line, with its lines cut off, or without their indentation", () => {
    const lines = explain(JOIN).split("\n");
    const nodes = lines.filter((line) => /-> .*(Loop|Seq Scan)/.test(line));
    expect(nodes.length).toBeGreaterThan(1);
    const damaged = [
      ...nodes.map((node) => lines.filter((line) => line !== node)),
      lines.map((line) => line.slice(0, 100)),
      lines.map((line) => line.trim()),
      [...lines.toSpliced(1, 1), `(${lines.length} rows)`],
    ];
    for (const each of damaged) expect(() => readPlans(each.join("\n"))).toThrow(/cut/);
  });

  test.for(["xml", "yaml"])("in %s is refused by name", (format) => {
    expect(() => readPlans(explain(JOIN, format))).toThrow("XML or YAML");
  });

  test.for(["text", "json"])("in %s has its triggers' time", (format) => {
    const sql = "DELETE FROM users WHERE id > 4990";
    const { triggers, timeMs, notes } = compare(sql, explain(sql, format));
    expect(triggers).toEqual([
      { label: "Trigger for constraint orders_user_id_fkey", timeMs: timeMs.triggers, calls: 10 },
    ]);
    expect(timeMs.triggers).toBeGreaterThan(0);
    expect(notes[0]).toMatch(/orders_user_id_fkey took .* in 10 calls/);
  });

  test.for([
    ["TABLE orders", "TABLE users", "it reads users, and this query does not"],
    ["TABLE orders", "SELECT * FROM orders JOIN users USING (id)", "it reads users"],
    ["SELECT * FROM orders JOIN users USING (id)", "TABLE orders", "it does not read users"],
    ["TABLE orders", "DELETE FROM orders", "its command is DELETE, and this query's is SELECT"],
    ["DELETE FROM orders", "TABLE orders", "its command is SELECT"],
    ["TABLE orders", "TABLE orders ORDER BY user_id", "it sorts by user_id"],
    ["TABLE orders", "TABLE orders LIMIT 5", "it has a LIMIT"],
    ["SELECT count(*) FROM orders", "TABLE orders", "this query aggregates its rows"],
    ["TABLE orders", "SELECT * FROM orders WHERE user_id = 5", "it has a condition on user_id"],
    ["SELECT * FROM orders WHERE user_id = 5", "TABLE orders", "it has no condition on user_id"],
    [
      "SELECT * FROM users WHERE id < 5",
      "SELECT * FROM users WHERE id < 4000",
      "it has id < 4000, and this query id < 5",
    ],
    ["SELECT * FROM users WHERE name = 'a'", "SELECT * FROM users WHERE name = 'b'", "it has name = 'b'"],
  ])("is not taken for that of %s if it is of %s", ([sql, other, cause]) => {
    for (const format of ["text", "json"])
      expect(() => compare(sql, explain(other, format))).toThrow(`the plan is of another query: ${cause}`);
  });

  test.for([
    [JOIN],
    ["SELECT * FROM users WHERE id = $1", "select x.* from users x where 77 = x.id"],
    ["SELECT * FROM open_orders WHERE id < 50"],
    ["SELECT max(id) FROM users"],
    ["TABLE users ORDER BY 1"],
    ["SELECT o.* FROM orders o LEFT JOIN users u ON u.id = o.user_id"],
    ["SELECT * FROM users WHERE id IS NOT NULL"],
    ["SELECT DISTINCT user_id FROM orders"],
    ["SELECT count(*) FROM events WHERE kind = 1"],
    ["SELECT * FROM events WHERE day = 15"],
  ])("is taken for that of %s, whatever methods the server chose", ([sql, run = sql]) => {
    for (const setting of ["jit", "enable_seqscan", "enable_indexscan", "enable_hashagg", "enable_nestloop"]) {
      const plan = server.psql(`SET ${setting} = off; EXPLAIN (ANALYZE, BUFFERS, VERBOSE) ${run}`);
      expect(compare(sql, plan).timeMs.measured).toBeGreaterThan(0);
    }
  });
});
