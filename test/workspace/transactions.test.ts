// What transactions and DO blocks leave behind. test/connection/transactions.test.ts runs the same scripts on a server.
import { expect, test } from "vitest";
import { predict } from "../core";
import { read } from "../script";
import { CATALOG_CASES, SETTING_CASES, TABLE } from "./transaction-cases";

const after = (sql) => read(`${TABLE}\n${sql};\nSELECT * FROM t`);
const indexesOf = ({ queries }) =>
  queries
    .at(-1)
    .catalog.table({ name: "t" })
    .indexes.map(({ name }) => name)
    .sort();
const textsOf = ({ messages }) => messages.map(({ text }) => text);

test.for(SETTING_CASES)("after %s, work_mem is %i kB", ([sql, kilobytes]) => {
  expect(after(sql).queries.at(-1).settings.work_mem).toBe(kilobytes);
});

test.for(CATALOG_CASES)("after %s, the indexes are %j", ([sql, indexes]) => {
  expect(indexesOf(after(sql))).toEqual(indexes);
});

test("SET LOCAL outside a transaction says why it does nothing", () => {
  expect(textsOf(after("SET LOCAL work_mem = '1MB'"))).toEqual([expect.stringContaining("outside a transaction")]);
  expect(textsOf(after("SET LOCAL lock_timeout = '1s'"))).toEqual([]);
});

test("a local search path ends with its transaction", () => {
  const { queries } = read(`CREATE TABLE t (a int); CREATE TABLE s.t (a int);
    BEGIN; SET LOCAL search_path = s; SELECT * FROM t; COMMIT; SELECT * FROM t`);
  expect(queries.map(({ catalog }) => catalog.table({ name: "t" }).schema)).toEqual(["s", "public"]);
  expect(queries.map(({ unmodelled }) => unmodelled)).toEqual([[["search_path", "s"]], []]);
});

test("a hint outlives the transaction that it stands in", () => {
  const { catalog } = after("BEGIN;\n-- scanlens: t rows=77\nROLLBACK").queries.at(-1);
  expect(catalog.table({ name: "t" }).data.heap.rows).toBe(77);
});

test.for([
  ["IF NOT EXISTS (SELECT FROM pg_indexes WHERE indexname = 'i') THEN CREATE INDEX i ON t (a); END IF;", undefined],
  ["IF random() < 0.5 THEN CREATE INDEX i ON t (a); END IF;", "cannot be evaluated, and is taken to hold"],
  ["FOR n IN 1..3 LOOP EXECUTE format('CREATE INDEX i%s ON t (a)', n); END LOOP;", "that DDL is not followed"],
  ["CREATE INDEX ON missing (a);", "the DO block is skipped"],
])("a DO block with %s warns of what it guesses", ([body, warning]) => {
  const script = after(`DO $$ BEGIN ${body} END $$`);
  expect(textsOf(script)).toEqual(warning ? [expect.stringContaining(warning)] : []);
  expect(script.queries).toHaveLength(1);
});

test.for([
  ["DO $$ BEGIN UPDATE t SET a = 1; END $$", "a query inside a DO block"],
  ["DO $$ DECLARE n int; BEGIN n := (SELECT count(*) FROM t); END $$", "a query inside a DO block"],
  ["DO $$ DECLARE r record; BEGIN FOR r IN SELECT * FROM t LOOP NULL; END LOOP; END $$", "a query inside a DO block"],
  ["DO $$ BEGIN EXECUTE 'DELETE FROM ' || 't'; END $$", "a query inside a DO block"],
  ["DO $$ BEGIN nonsense; END $$", "cannot be parsed"],
  ["DO LANGUAGE plpython3u $$ pass $$", "another language"],
  ["CALL archive(1)", "the procedure archive"],
])("%s is a query with a reason", ([sql, reason]) => {
  expect(predict(after(sql).queries[0]).reason).toContain(reason);
});
