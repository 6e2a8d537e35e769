// What an import keeps of policies, functions and the keys of searches, and what it hides.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { factorBetween, realPlan, SERIAL } from "../cases/cases";
import { accessesOf, prediction, scansOf } from "../script";
import { scanlens, useFolder, useServer } from "./helpers";
import { hasPostgres } from "./server.mjs";

const SETUP = `
CREATE EXTENSION pg_trgm;
CREATE TABLE doc (id int PRIMARY KEY, tenant int, tags text[], meta jsonb, title text, pad text);
CREATE INDEX ON doc (tenant);
CREATE INDEX ON doc USING gin (tags);
INSERT INTO doc SELECT i, i / 400, ARRAY['hushtag' || i % 300], jsonb_build_object('hushkey', 'hushvalue' || i / 500),
  'hushword' || i % 200 || ' and more', repeat('p', 100) FROM generate_series(1, 40000) i;
CREATE INDEX ON doc USING gin (meta jsonb_path_ops);
CREATE INDEX ON doc USING gin (title gin_trgm_ops);
CREATE FUNCTION of_tenant(wanted int) RETURNS bigint LANGUAGE plpgsql STABLE AS $$
BEGIN -- hushcomment
  RETURN (SELECT count(pad) FROM doc WHERE tenant = wanted AND pad <> 'hushstring');
END $$;
CREATE ROLE app;
GRANT SELECT ON doc TO app;
ALTER TABLE doc ENABLE ROW LEVEL SECURITY;
CREATE POLICY own ON doc TO app USING (tenant = current_setting('app.tenant')::int);
ANALYZE;`;

describe.runIf(hasPostgres())("a snapshot", () => {
  const server = useServer({ settings: SERIAL }, SETUP);
  const folder = useFolder();
  const imported = (name, ...options) => {
    expect(scanlens(["import", join(folder, name), "--dbname", server.url(), ...options]).status).toBe(0);
    return readFileSync(join(folder, name), "utf8");
  };
  let snapshot;
  beforeAll(() => void (snapshot = imported("hidden.sql")));

  test("has no element, and no string of a function, unless values are asked for", () => {
    const secretsIn = (text) => [...new Set(text.match(/hush(tag|key|value|word|string|comment)/g))].sort();
    expect(secretsIn(snapshot)).toEqual([]);
    expect(secretsIn(imported("shown.sql", "--values"))).toHaveLength(6);
  });

  test.each([
    ["SET ROLE postgres;", "SELECT * FROM doc WHERE tags @> '{hushtag7}';"],
    ["SET ROLE postgres;", `SELECT * FROM doc WHERE meta @> '{"hushkey": "hushvalue7"}';`],
    ["SET ROLE postgres;", "SELECT * FROM doc WHERE meta ->> 'hushkey' = 'hushvalue40' ORDER BY id DESC LIMIT 5;"],
    ["SET ROLE postgres;", "SELECT * FROM doc WHERE title LIKE '%hushword177 %';"],
    ["SET ROLE postgres;", "SELECT of_tenant(id) FROM doc WHERE id <= 20;"],
    ["SET ROLE app; SET app.tenant = '7';", "SELECT * FROM doc;"],
  ])("predicts %s %s", (prelude, sql) => {
    const ours = prediction(`${snapshot}\n${prelude}\n${sql}`).explain.Plan;
    const real = realPlan(server, "postgres", { prelude, sql }, "");
    expect(scansOf(ours)).toBe(scansOf(real));
    expect(factorBetween(accessesOf(ours), accessesOf(real))).toBeLessThan(1.5);
  });
});
