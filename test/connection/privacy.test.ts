import { readFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { importSnapshot } from "../../src/connection";
import { isNear, nodesOf, prediction, read, scansOf } from "../script";
import { scanlens, useFolder, useServer, withoutClock } from "./helpers";
import { hasPostgres } from "./server.mjs";

// Each secret of `vault` comes once as a column of common values, and once as one of distinct values.
const SECRETS = {
  text: "'sk_made_up_' || md5(n::text)",
  varchar: "('person' || n || '@example.com')::varchar(80)",
  char: "('made_up' || n)::char(20)",
  name: "('made_up' || n)::name",
  domain: "('made_up' || n)::nested_word",
  uuid: "md5(n::text)::uuid",
  bytea: "decode(md5(n::text), 'hex')",
  jsonb: "jsonb_build_object('made_up', n)",
  inet: "'203.0.0.0'::inet + n",
  macaddr: "left(md5(n::text), 12)::macaddr",
  bits: "(n * 7919)::bit(32)",
  texts: "ARRAY['made_up' || n]",
  numbers: "ARRAY[4111111111111111 + n]",
  range: "int8range(4111111111111111 + n, NULL)",
  composite: "ROW('made_up' || n, 4111111111111111 + n)::pair",
  tsvector: "('made_up' || n)::tsvector",
  impostor: "ROW(4111111111111111 + n)::own.int8",
  card: "4000000000000001 + 10 * abs(hashint8extended(n, 1) % 100000000000000)",
  phone: "(12000000001 + 10 * abs(hashint8extended(n, 2) % 700000000))::phone",
  balance: "(10000.01 + abs(hashint8extended(n, 3) % 900000000) / 10.0)::numeric(12, 2)",
  latitude: "abs(hashint8extended(n, 4) % 900000000) / 1e7::float8 + 3e-8",
  moment: "timestamptz '2020-01-01 00:00:00.000001' + abs(hashint8extended(n, 5) % 100000000) * interval '1 s'",
};
const COLUMNS = Object.keys(SECRETS).flatMap((name) => [`few_${name}`, `many_${name}`]);
const selecting = (prefix) => Object.entries(SECRETS).map(([name, sql]) => `${sql} AS ${prefix}_${name}`);

const SCHEMA = `
  CREATE DOMAIN word AS text; CREATE DOMAIN nested_word AS word; CREATE DOMAIN phone AS bigint;
  CREATE TYPE pair AS (a text, b bigint); CREATE SCHEMA own; CREATE TYPE own.int8 AS (a bigint);
  CREATE TABLE vault AS SELECT few.*, many.*, 15550001001 + i % 7 AS block FROM generate_series(1, 400) i,
    LATERAL (SELECT ${selecting("few")} FROM (SELECT i % 7) one (n)) few,
    LATERAL (SELECT ${selecting("many")} FROM (SELECT i) one (n)) many;
  CREATE INDEX ON vault (upper(many_text));
  CREATE INDEX ON vault USING hash ((few_card::text));

  CREATE TABLE countries (code text PRIMARY KEY, name text);
  INSERT INTO countries SELECT 'c' || i, 'Country ' || i FROM generate_series(0, 49) i;
  CREATE TABLE orders (id int PRIMARY KEY, status varchar(10), country text, email text, token uuid, account bigint,
    price numeric(8, 2), placed timestamptz, tags int[]);
  INSERT INTO orders SELECT i, CASE WHEN i % 100 = 0 THEN 'failed' WHEN i % 10 = 0 THEN 'open' ELSE 'paid' END,
    'c' || CASE WHEN i % 2 = 0 THEN 0 ELSE i % 50 END,
    CASE WHEN i % 5 = 0 THEN 'guest' ELSE chr(97 + i % 26) || md5(i::text) END, md5(i::text)::uuid,
    7000000000123 + 1000003 * (CASE WHEN i % 4 = 0 THEN 0 ELSE i % 9 END), (ARRAY[9.99, 19.99, 19.99, 499.95])[1 + i % 4],
    timestamptz '2025-01-01 00:00:00.123456' + i * interval '1000.5 s', ARRAY[i % 3]
  FROM generate_series(1, 20000) i;
  CREATE INDEX ON orders (email text_pattern_ops);
  CREATE INDEX ON orders (token);
  CREATE INDEX ON orders (upper(country));
  CREATE INDEX failed_orders ON orders (placed) WHERE status = 'failed';
  CREATE TABLE events (region text, kind text) PARTITION BY LIST (region);
  CREATE TABLE events_west PARTITION OF events FOR VALUES IN ('eu', 'us');
  CREATE TABLE events_rest PARTITION OF events DEFAULT;
  INSERT INTO events SELECT (ARRAY['eu', 'eu', 'eu', 'us', 'asia', 'asia', 'moon'])[1 + i % 7], 'k' || i % 3 FROM generate_series(1, 7000) i;
  VACUUM ANALYZE; ANALYZE events`;

describe.runIf(hasPostgres())("a snapshot", () => {
  const server = useServer({}, SCHEMA);
  const folder = useFolder();
  const imported = async (name, options = {}) => {
    await importSnapshot(join(folder, name), { env: server.env, target: server.url(), ...options });
    return readFileSync(join(folder, name), "utf8");
  };
  const leaked = (text, expression) =>
    server
      .psql(`SELECT DISTINCT ${expression} FROM vault`)
      .split("\n")
      .filter((value) => text.includes(value.trim()));
  const realPlan = (sql) => JSON.parse(server.psql(`EXPLAIN (ANALYZE, FORMAT JSON) ${sql}`))[0].Plan;
  let snapshot;
  beforeAll(async () => void (snapshot = await imported("default.sql")));

  test("holds no value of any type by default", () => {
    const expressions = [...COLUMNS, "block", "upper(many_text)"];
    expect(expressions.flatMap((expression) => leaked(snapshot, expression))).toEqual([]);
    expect(snapshot).not.toMatch(/made_up|example\.com|41111111|MADE_UP|guest|paid|Country /);
    expect(read(snapshot).messages).toEqual([]);
  });

  test("is the same when it is imported again, and has other fingerprints elsewhere", async () => {
    expect(withoutClock(await imported("default.sql"))).toBe(withoutClock(snapshot));
    const fingerprints = (text) => /'most_common_fingerprints', (.*)/.exec(text)[1];
    expect(fingerprints(await imported("other.sql", { sample: false }))).not.toBe(fingerprints(snapshot));
  });

  test.for([
    "orders WHERE status = 'open'",
    "orders WHERE status <> 'paid'",
    "orders WHERE status IN ('open', 'failed')",
    "orders WHERE status = 'unheard-of'",
    "orders WHERE status LIKE 'open'",
    "orders WHERE status LIKE 'open%'",
    "orders WHERE status ILIKE '%OPEN'",
    "orders WHERE status IS DISTINCT FROM 'paid'",
    "orders WHERE upper(status) = 'OPEN'",
    "orders WHERE coalesce(status, 'open') IN ('open', 'failed')",
    "orders WHERE status < 'paid'",
    "orders WHERE status = 'failed' ORDER BY placed",
    "orders WHERE email = 'guest'",
    "orders WHERE email = 'bc4ca4238a0b923820dcc509a6f75849b'",
    "orders WHERE email LIKE 'guest'",
    "orders WHERE token = 'c4ca4238-a0b9-2382-0dcc-509a6f75849b'",
    "orders WHERE token > 'c0000000-0000-0000-0000-000000000000'",
    "orders WHERE upper(country) = 'C0'",
    "orders WHERE tags = '{1}'",
    "orders WHERE account = 7000000000123",
    "orders WHERE account = 7000000000124",
    "orders WHERE account > 7000002000129",
    "orders WHERE price = 19.99",
    "orders WHERE price < 10",
    "orders WHERE placed >= '2025-03-01' AND placed < '2025-03-03'",
    "orders WHERE placed >= '2025-08-19'",
    "events_west JOIN events_rest USING (kind)",
    "orders JOIN countries ON code = country",
    "orders JOIN (VALUES ('open'), ('failed')) wanted (status) USING (status)",
    "orders WHERE status IN (SELECT * FROM (VALUES ('open'), ('failed')) wanted)",
    "events WHERE region = 'us'",
    "events WHERE region = 'asia'",
    "events WHERE kind = 'k1'",
  ])("gives the server's scans, estimate and rows for %s", (rest) => {
    const sql = `SELECT * FROM ${rest}`;
    const [{ Plan }, real] = [prediction(snapshot + sql).explain, realPlan(sql)];
    expect(scansOf(Plan)).toBe(scansOf(real));
    for (const figure of ["Plan Rows", "Actual Rows"])
      expect([figure, Plan[figure], real[figure]]).toSatisfy(([, ours, theirs]) => isNear(ours, theirs));
  });

  test("recognizes a constant in a condition on two tables", () => {
    const sql = "SELECT * FROM orders JOIN countries ON code = country WHERE status = 'open' OR name IS NULL";
    expect(prediction(snapshot + sql).explain.Plan["Actual Rows"]).toSatisfy((rows) => isNear(rows, 1800, 0.15));
  });

  test("recognizes a parameter's value, and finds a typical one that exists", () => {
    const rowsOf = (sql) => prediction(snapshot + sql).explain.Plan["Actual Rows"];
    expect(rowsOf("PREPARE q AS SELECT * FROM orders WHERE status = $1; EXECUTE q('failed')")).toBe(200);
    expect(rowsOf("SELECT * FROM orders WHERE status = $1")).toBeOneOf([200, 1800, 18000]);
    expect(rowsOf("SELECT * FROM orders WHERE token = $1")).toBe(1);
    expect(rowsOf("SELECT * FROM events WHERE region = $1")).toBeOneOf([1000, 2000, 3000]);
    expect(rowsOf("SELECT * FROM orders WHERE tags @> $1")).toBeGreaterThan(0);
  });

  test.for([
    ["email LIKE 'm%'", /spread evenly over the letters/, 20000 / 26],
    ["email >= 'n'", /spread evenly over the letters/, 10000],
    ["email LIKE '%q3%'", /no pattern or function can be tried/, 20000 / 26 / 16],
  ])("states what it assumes for %s", ([condition, assumption, rows]) => {
    const { explain, assumptions } = prediction(`${snapshot}SELECT * FROM orders WHERE ${condition}`);
    expect(assumptions).toContainEqual({
      text: expect.stringMatching(assumption),
      source: expect.stringContaining("--values=orders.email"),
    });
    expect(explain.Plan["Actual Rows"]).toSatisfy((ours) => isNear(ours, rows));
  });

  test("keeps its fingerprints through an INSERT and a CLUSTER", () => {
    const later = "INSERT INTO orders (id) VALUES (0); CLUSTER orders USING orders_token_idx; ANALYZE orders;";
    const { Plan } = prediction(`${snapshot}${later}SELECT * FROM orders WHERE status = 'open'`).explain;
    expect([Plan["Plan Rows"], Plan["Actual Rows"]]).toSatisfy((all) => all.every((rows) => isNear(rows, 1800)));
  });

  test("holds the values of the named columns alone, and joins them to hidden ones", async () => {
    const text = await imported("named.sql", { values: ['Orders.country, public."events".kind', "vault.few_card"] });
    expect(text).toMatch(/\{c0,c1,[^]*/);
    // The statistics of the parent and its two partitions, and the samples of those two.
    expect(text.match(/\{k\d,k\d,k\d\}/g)).toHaveLength(5);
    expect(COLUMNS.filter((column) => leaked(text, column).length > 0)).toEqual(["few_card", "many_card"]);
    expect(text).not.toMatch(/guest|paid|Country |[{,]C0[,}]/);
    const join = "SELECT * FROM orders JOIN countries ON code = country";
    expect(nodesOf(prediction(text + join).explain.Plan)[0]["Actual Rows"]).toBe(20000);
  });

  test("holds all values with --values, says so, and loses them without it", () => {
    const run = (...words) => {
      const { stderr } = scanlens(["import", "cli.sql", "--no-samples", ...words], { env: server.env, cwd: folder });
      return stderr + readFileSync(join(folder, "cli.sql"), "utf8");
    };
    expect(run("--values")).toMatch(/^scanlens: warning: .*sample values of every column[^]*sk_made_up_/);
    expect(run("--values=orders.*")).toSatisfy((text) => text.includes("guest") && !text.includes("made_up"));
    expect(run()).not.toMatch(/guest|made_up|sample values/);
  });

  test.for([
    ["orders", "write TABLE.COLUMN"],
    ["order.status", "no such table"],
    ["orders.state", "public.orders has no such column"],
  ])("is not written for --values=%s", async ([name, reason]) => {
    await expect(imported("wrong.sql", { values: [name] })).rejects.toThrow(reason);
  });
});
