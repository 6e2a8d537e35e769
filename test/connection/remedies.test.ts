// Remedies against a real server: they do it no harm, and keep their promise on its dump and its snapshot.
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { advise } from "../core";
import { baselineOf } from "../../src/workspace/advice/advise";
import { indexCandidates } from "../../src/workspace/advice/indexes";
import { keysetCandidates } from "../../src/workspace/advice/rewrite/keyset";
import { expectKinds, keptRemedies, LOAD, open, QUERIES, TABLE } from "../workspace/advice/rig";
import { scanlens, useFolder, useServer } from "./helpers";
import { hasPostgres } from "./server.mjs";

const MANY = Array.from({ length: 33 }, (_, at) => `c${at}`);

const WIDE = `CREATE TYPE "Mood" AS ENUM ('sad', 'glad');
CREATE TABLE wide (k int, n int, mood "Mood", doc json, docb jsonb, body text, email text, tags text[], blob bytea,
  amount numeric, price numeric(10, 2), a varchar(255), b varchar(255), c varchar(255), essay varchar(1000),
  code char(4), at timestamptz, plain timestamp, day date, spot point, address inet, twice int GENERATED ALWAYS AS (n * 2),
  ${MANY.map((name) => `${name} int`).join(", ")});
`;
const HINTS = "-- scanlens: wide rows=5k\n-- scanlens: wide.body width=1500\n-- scanlens: wide.day distinct=3\n";

/** The longest values that the types allow, of four-byte characters that do not compress. email is short. */
const WORST_ROW = `
CREATE OR REPLACE FUNCTION noise(length int) RETURNS text LANGUAGE sql
  RETURN (SELECT string_agg(chr(65536 + (random() * 900000)::int), '') FROM generate_series(1, length));
INSERT INTO wide (k, n, mood, doc, docb, body, email, tags, blob, amount, price, a, b, c, essay, code, at, plain, day, address)
SELECT 0, 0, 'sad', to_json(noise(5000)), jsonb_build_object('n', 'none', 'more', noise(5000)), noise(5000), 'a@b',
  ARRAY[noise(5000)], convert_to(noise(5000), 'UTF8'), (SELECT string_agg(floor(random() * 1e9)::text, '')
  FROM generate_series(1, 2000))::numeric, 99999999.99, noise(255), noise(255), noise(255), noise(1000), noise(4),
  'infinity', 'infinity', 'infinity', '::1';`;

/** ANALYZE then samples every row. */
const REPEATABLE = "SELECT setseed(0.5); SET default_statistics_target = 200;";

describe.runIf(hasPostgres())("on a real server", () => {
  const server = useServer({}, `${WIDE}${TABLE}ALTER TABLE t SET (autovacuum_enabled = off); ${REPEATABLE}${LOAD}`);
  const folder = useFolder();

  describe("every index that is tried can be built, and lets the worst row in", () => {
    const tried = (sql) => {
      const subject = baselineOf(open(WIDE + HINTS + sql), {});
      return indexCandidates(subject, subject.scans[0].plan).map((each) => each.sql);
    };
    const withRow = (index) => server.psql(`BEGIN; ${index.replace("CONCURRENTLY", "")} ${WORST_ROW} ROLLBACK;`);

    test.each([
      ["SELECT doc FROM wide WHERE k = 1", "(k)"],
      ["SELECT docb FROM wide WHERE k = 1", "(k)"],
      ["SELECT body FROM wide WHERE k = 1", "(k)"],
      ["SELECT tags FROM wide WHERE k = 1", "(k)"],
      ["SELECT blob FROM wide WHERE k = 1", "(k)"],
      ["SELECT amount FROM wide WHERE k = 1", "(k)"],
      ["SELECT essay FROM wide WHERE k = 1", "(k)"],
      ["SELECT a, b, c FROM wide WHERE k = 1", "(k)"],
      ["SELECT a, b FROM wide WHERE k = 1", "(k)", "(k) INCLUDE (a, b)"],
      ["SELECT price, spot, address FROM wide WHERE k = 1", "(k)", "(k) INCLUDE (price, spot, address)"],
      ["SELECT * FROM wide WHERE k = 1 AND body = 'x'", "(k)"],
      ["SELECT * FROM wide WHERE k = 1 AND docb = '{}' AND tags = '{a}'", "(k)"],
      ["SELECT * FROM wide WHERE k = 1 ORDER BY body LIMIT 5", "(k)"],
      ["SELECT * FROM wide WHERE k = 1 AND doc IS NULL", "(k)", "(k) WHERE (doc IS NULL)"],
      ["SELECT * FROM wide WHERE k = 1 AND spot IS NULL", "(k)", "(k) WHERE (spot IS NULL)"],
      ["SELECT * FROM wide WHERE lower(email) = 'a@b'", "((lower(email)))"],
      ["SELECT * FROM wide WHERE md5(body) = 'x'", "((md5(body)))"],
      ["SELECT * FROM wide WHERE code LIKE 'ab%'", "(code bpchar_pattern_ops)"],
      ["SELECT * FROM wide WHERE docb->>'n' = 'x'", "(((docb ->> 'n'::text)))"],
      ["SELECT * FROM wide WHERE plain::date = '2025-06-01'", "(((plain)::date))"],
      ["SELECT * FROM wide ORDER BY n DESC NULLS LAST LIMIT 5", "(n DESC NULLS LAST)"],
      ["SELECT * FROM wide WHERE mood = 'sad' ORDER BY n LIMIT 5", "(mood, n)", "(n) WHERE (mood = 'sad')"],
      ["SELECT * FROM wide WHERE at::date = '2025-06-01'"],
      ["SELECT * FROM wide WHERE date_trunc('day', at) = '2025-06-01'"],
      ["SELECT * FROM wide WHERE to_char(day, 'YYYY') = '2025'"],
      ["SELECT * FROM wide WHERE (docb->>'n')::int = 1"],
      ["SELECT * FROM wide WHERE 100 / n = 1"],
      ["SELECT * FROM wide WHERE k = 1 AND (at + interval '1 day') IS NULL", "(k)"],
      ["SELECT * FROM wide WHERE k = 1 AND day <> timestamptz '2025-06-01'", "(k)"],
      ["SELECT * FROM wide WHERE k = 1 AND day <> current_date", "(k)"],
      [`SELECT * FROM wide WHERE ${MANY.map((name) => `${name} = 1`).join(" AND ")}`],
    ])("%s", (sql, ...expected) => {
      const indexes = tried(sql);
      const definitions = indexes.map((index) => /ON wide (.*);/.exec(index)[1]);
      expect(definitions).toEqual(expected);
      indexes.forEach(withRow);
    });

    test.each([
      ["(k) INCLUDE (doc)", /index row/],
      ["(k) INCLUDE (amount)", /index row/],
      ["(k) INCLUDE (a, b, c)", /index row size/],
      ["(spot)", /no default operator class/],
      ["(code text_pattern_ops)", /does not accept/],
      ["((at::date))", /IMMUTABLE/],
      ["(k) WHERE day <> timestamptz '2025-06-01'", /IMMUTABLE/],
      ["(((docb->>'n')::int))", /invalid input syntax/],
      ["(twice)", /virtual generated/],
      [`(${MANY.join()})`, /more than 32 columns/],
    ])("whereas an index on %s fails", (definition, error) => {
      expect(() => withRow(`CREATE INDEX ON wide ${definition};`)).toThrow(error);
    });

    test("a text key has room for as many bytes as its price says", () => {
      const [{ sql, price }] = advise(open(`${WIDE}${HINTS}SELECT * FROM wide WHERE email = 'x'`)).remedies;
      const bytes = Number(/email takes over ([\d,]+) bytes/.exec(price)[1].replace(",", ""));
      const row = (length) => `${WORST_ROW} INSERT INTO wide (email) VALUES (noise(${length / 4})); ROLLBACK;`;
      const built = `BEGIN; ${sql.replace("CONCURRENTLY", "")}`;
      server.psql(built + row(bytes));
      expect(() => server.psql(built + row(bytes + 32))).toThrow(/index row size/);
    });

    test("the advice says why a key is refused, and offers none on a virtual column", () => {
      const { remedies, withheld } = advise(open(`${WIDE}${HINTS}SELECT * FROM wide WHERE body = 'x' AND twice = 2`));
      expect(remedies.filter(({ kind }) => kind.endsWith("index"))).toEqual([]);
      expect(withheld).toEqual([expect.stringMatching(/^No index on wide \(body\) is offered: its values are long/)]);
    });
  });

  test.each([
    "SELECT id FROM t ORDER BY id LIMIT 20 OFFSET 3000",
    "SELECT id FROM t WHERE id < 10 OR id > 40000 ORDER BY id DESC OFFSET 3000 FETCH FIRST 20 ROWS ONLY",
    "PREPARE page (int) AS SELECT id FROM t ORDER BY id LIMIT $1 OFFSET 3000",
  ])("the keyset form of %s gives the page after its key", (sql) => {
    const [{ sql: rewritten }] = keysetCandidates(baselineOf(open(`${TABLE}${LOAD}${sql}`), {}));
    const rows = (text) => server.psql(`${text}; ${sql.startsWith("PREPARE") ? "EXECUTE page (20);" : ""}`).split("\n");
    const key = Number(/(\d+) ORDER BY/.exec(rewritten)[1]);
    const skipped = sql.includes("DESC") ? 50_001 - key : key;
    expect(skipped / 3000).toBeCloseTo(1, 1);
    expect(rows(rewritten)).toHaveLength(20);
    expect(rows(rewritten)).toEqual(rows(sql.replace("3000", skipped)));
  });

  describe.each(["dump", "snapshot"])("a remedy keeps its promise on a %s", (source) => {
    let schema;
    beforeAll(() => {
      const file = join(folder, `${source}.sql`);
      if (source === "dump") {
        const words = ["--no-data", "--statistics", "--table", "t", "--file", file, server.url()];
        execFileSync(server.program("pg_dump"), words);
      } else expect(scanlens(["import", file, "--dbname", server.url()]).status).toBe(0);
      schema = readFileSync(file, "utf8");
    });
    test.each(QUERIES)("%s", (kinds, sql) => expectKinds(keptRemedies(`${sql};\n`, { schema }), kinds));
  });
});
