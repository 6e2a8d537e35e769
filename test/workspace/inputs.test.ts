// A user's own files: encodings, dumps, migrations, includes and parameters.
import { describe, expect, test } from "vitest";
import { predict, readScript } from "../core";
import { readSqlFile } from "../../src/files/read";
import { inMigrationOrder } from "../../src/sql/migrations";
import { saved } from "../files/saved";
import { NOW_MS, predicted, prediction, read, tableOf } from "../script";

const figuresOf = ({ summary: { scan, rows, hits, reads, timeMs } }) => ({ scan, rows, hits, reads, timeMs });

describe("the same SQL", () => {
  const SQL = `-- an example
create table visits (id bigint primary key, page int);
insert into visits select i, i % 1000 from generate_series(1, 200000) i;
create index on visits (page);
vacuum analyze;

select * from visits where page = 7;
/* another */
select count(*)
from visits where id < 5000;
`;
  const lensesOf = (bytes) =>
    read(readSqlFile(saved(bytes))).queries.map((query) => [query.span.line, figuresOf(predicted(query))]);
  const utf16 = Buffer.from(`\uFEFF${SQL}`, "utf16le");
  const accented = SQL.replaceAll("visits", "visités").replace("another", "déjà vu 👀").replace("example", "ünï");

  test.for([
    ["with a BOM", Buffer.from(`\uFEFF${SQL}`)],
    ["as UTF-16", utf16],
    ["as big-endian UTF-16", Buffer.from(utf16).swap16()],
    ["with CRLF", Buffer.from(SQL.replaceAll("\n", "\r\n"))],
    ["in upper case", Buffer.from(SQL.toUpperCase())],
    ["with accents", Buffer.from(accented)],
    ["with accents in Latin-1", Buffer.from(accented.replace("👀", ""), "latin1")],
    ["with no last semicolon", Buffer.from(SQL.replace(/;\n$/, ""))],
  ])("%s gives the same predictions on the same lines", ([, bytes]) => {
    const expected = lensesOf(Buffer.from(SQL));
    expect(expected.map(([line]) => line)).toEqual([7, 9]);
    expect(lensesOf(bytes)).toEqual(expected);
  });

  test.for(["page = 'x", 'page = "x', "(page = 7", "page = $$x"])("with %s loses only that statement", (broken) => {
    const { queries } = read(SQL.replace("page = 7", broken));
    expect(queries.map((query) => [query.span.line, predict(query).kind])).toEqual([
      [7, "unsupported"],
      [9, "predicted"],
    ]);
  });
});

function readFiles(files, ...names) {
  const readFile = (name) => files[name] ?? expect.fail(`no ${name}`);
  return readScript(
    names.map((name) => ({ name, text: files[name] })),
    { nowMs: NOW_MS, readFile },
  );
}

describe("schema files", () => {
  const SCHEMA = `SET statement_timeout = 0;
SELECT pg_catalog.set_config('search_path', '', false);
\\restrict abc
CREATE SCHEMA shop;
CREATE TYPE shop.state AS ENUM ('new', 'paid');
CREATE DOMAIN shop.cents AS bigint CHECK (VALUE >= 0);
CREATE FUNCTION shop.touch() RETURNS trigger LANGUAGE plpgsql AS $f$ BEGIN SELECT 1 FROM nowhere; RETURN NEW; END $f$;
CREATE TABLE shop."Orders" (id bigint NOT NULL, "State" shop.state, total shop.cents);
ALTER TABLE ONLY shop."Orders" ADD CONSTRAINT "Orders_pkey" PRIMARY KEY (id);
SET search_path TO shop, public;`;
  const statistics = (indexPages) => `
SELECT * FROM pg_catalog.pg_restore_relation_stats('version', '180000'::integer, 'schemaname', 'shop',
  'relname', 'Orders', 'relpages', '6370'::integer, 'reltuples', '1e+06'::real, 'relallvisible', '6370'::integer);
SELECT * FROM pg_catalog.pg_restore_relation_stats('version', '180000'::integer, 'schemaname', 'shop',
  'relname', 'Orders_pkey', 'relpages', '${indexPages}'::integer, 'reltuples', '1e+06'::real);`;

  function predictionWith(indexPages, query) {
    const files = { schema: SCHEMA, statistics: statistics(indexPages), query: `SET enable_seqscan = off; ${query}` };
    const { queries, messages } = readFiles(files, "schema", "statistics", "query");
    expect([queries.length, messages]).toEqual([1, []]);
    return predicted(queries[0]);
  }

  test("a separate dump of statistics gives a schema its sizes", () => {
    const { summary } = predictionWith(2745, `SELECT * FROM "Orders" WHERE id = 7 AND "State" >= 'new' AND total >= 0`);
    expect(summary).toMatchObject({ target: "Orders using Orders_pkey", reads: 4 });
    expect(summary.assumedRows).toBeUndefined();
  });

  test("an index of three times the size for its rows is read as bloated", () => {
    const reads = (pages) => predictionWith(pages, 'SELECT id FROM "Orders" WHERE id < 100000').summary.reads;
    expect(reads(3 * 2745) / reads(2745)).toBeCloseTo(3, 0);
  });

  test("the rows of a COPY give a table its size and its values", () => {
    const rows = Array.from({ length: 5000 }, (_, at) => `${at}\t${at % 10 ? "it's; fine" : "\\N"}`).join("\n");
    const script = `CREATE TABLE t (a int, b text);\nCOPY t (a, b) FROM stdin;\n${rows}\n\\.\n`;
    expect(tableOf(script).data.heap.rows).toBe(5000);
    expect(prediction(`${script} SELECT * FROM t WHERE b IS NULL`).summary.rows / 500).toBeCloseTo(1, 0);
  });
});

describe("migrations", () => {
  test("are taken in the order of their numbers, without those that undo", () => {
    const names = ["10_c.up.sql", "2_b.down.sql", "2_b.up.sql", "1_a/down.sql", "1_a/up.sql"];
    expect(inMigrationOrder(names)).toEqual(["1_a/up.sql", "2_b.up.sql", "10_c.up.sql"]);
    const flyway = ["R__views.sql", "V1.1__b.sql", "U1__a.sql", "V1__a.sql"];
    expect(inMigrationOrder(flyway)).toEqual(["V1__a.sql", "V1.1__b.sql", "R__views.sql"]);
  });

  test.for([
    ["-- +goose Up", "-- +goose Down"],
    ["-- migrate:up", "-- migrate:down"],
    ["-- +migrate Up", "-- +migrate Down"],
  ])("the part after %s counts, and not the one that undoes it", ([up, down]) => {
    const files = {
      1: `${up}\nCREATE TABLE person (id int, mail text);\n${down}\nDROP TABLE person;`,
      2: `${up}\nALTER TABLE person RENAME TO users;\nALTER TABLE users RENAME mail TO email;\nALTER TABLE users ADD UNIQUE (email);\n${down}\nDROP TABLE users;`,
      query: "SELECT * FROM users WHERE email = $1",
    };
    const { summary } = predicted(readFiles(files, "1", "2", "query").queries[0]);
    expect(summary).toMatchObject({ target: "users using users_email_key", rows: 1 });
  });
});

describe("\\i", () => {
  const complaints = (files) =>
    readFiles(files, "db/a.sql").messages.map(({ source, span, text }) => `${source}:${span.line}: ${text}`);

  test("reads a file beside the script", () => {
    const files = {
      "db/a.sql": "\\ir sub/b.sql\nSELECT * FROM t",
      "db/sub/b.sql": "\\i ../c.sql",
      "db/c.sql": "CREATE TABLE t ()",
    };
    expect(predict(readFiles(files, "db/a.sql").queries[0]).kind).toBe("predicted");
  });

  test("names a missing file, a loop and too deep a chain, with the place", () => {
    expect(complaints({ "db/a.sql": "\n\\i b.sql" })).toEqual([
      expect.stringContaining('db/a.sql:2: cannot read the included file "b.sql"'),
    ]);
    expect(complaints({ "db/a.sql": "\\ir b.sql", "db/b.sql": "\\ir a.sql" })).toEqual([
      'db/b.sql:1: "a.sql" includes itself',
    ]);
    const chain = Object.fromEntries(
      Array.from({ length: 30 }, (_, at) => [`db/${at || "a"}.sql`, `\\ir ${at + 1}.sql`]),
    );
    expect(complaints(chain)).toEqual([expect.stringContaining("nested deeper than the limit of 16")]);
  });
});

describe("parameters", () => {
  const TABLE = `CREATE TABLE t (id int PRIMARY KEY, state text, at timestamptz);
    INSERT INTO t SELECT i, CASE WHEN random() < 0.01 THEN 'failed' ELSE 'done' END, now() - i * interval '1 min'
    FROM generate_series(1, 100000) i;
    CREATE INDEX ON t (at); VACUUM ANALYZE;\n`;

  test.for(["$1", ":id", ":'id'", "@id", "?", "%s", "%(id)s", "sqlc.arg(id)", "sqlc.narg('id')"])(
    "%s takes a typical value, which is shown",
    (placeholder) => {
      const { summary, parameters, explain } = prediction(`${TABLE}SELECT * FROM t WHERE id = ${placeholder}`);
      expect(summary).toMatchObject({ scan: "Index Scan", rows: 1 });
      expect(parameters).toMatchObject([{ typical: true, value: expect.stringMatching(/^\d+$/) }]);
      expect(explain.Assumptions.join()).toContain(`is taken to be ${parameters[0].value}`);
    },
  );

  test("a skewed column has a common and a rare value", () => {
    const [{ extremes }] = prediction(`${TABLE}SELECT * FROM t WHERE state = $1`).parameters;
    expect(extremes).toEqual({ common: "'done'", rare: "'failed'" });
  });

  test("EXECUTE gives a prepared statement its values", () => {
    const { summary } = prediction(`${TABLE}PREPARE q (int) AS SELECT * FROM t WHERE id <= $1; EXECUTE q (250)`);
    expect(summary.rows).toBe(250);
  });

  test("now() is one moment for the load and the query", () => {
    expect(prediction(`${TABLE}SELECT * FROM t WHERE at >= now() - interval '2 hours'`).summary.rows).toBe(120);
  });
});

test("a range has its share of the rows, where values have one or two each", () => {
  const restore = (kind, rest) => `SELECT pg_restore_${kind}_stats('schemaname', 'public', 'relname', 't', ${rest});`;
  const { summary } = prediction(`CREATE TABLE t (a int);
    ${restore("relation", "'relpages', '4425'::integer, 'reltuples', '1e6'::real")}
    ${restore("attribute", "'attname', 'a', 'n_distinct', '-0.6'::real, 'histogram_bounds', '{0,5000000,10000000}'")}
    SELECT * FROM t WHERE a < 1000000`);
  expect(summary.rows / 100_000).toBeCloseTo(1, 2);
});
