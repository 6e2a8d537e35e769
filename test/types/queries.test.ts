import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { predicted, prediction, read } from "../script";

const beside = (name) => readFileSync(new URL(name, import.meta.url), "utf8");
const RECORDED = JSON.parse(beside("queries.json"));
const { queries } = read(
  beside("tables.sql") +
    RECORDED.map(({ sql, timeZone = "UTC" }) => `SET timezone = '${timeZone}'; ${sql};`).join("\n"),
);

test.each(RECORDED.map((each, at) => ({ ...each, at })))("$sql gives $rows rows, as in PostgreSQL", ({ rows, at }) => {
  expect(predicted(queries[at]).summary.rows).toBe(rows);
});

function statistics(table, column, distinct, bounds) {
  return `
    SELECT pg_restore_relation_stats('schemaname', 'public', 'relname', '${table}', 'relpages', 133, 'reltuples', 30000::real);
    SELECT pg_restore_attribute_stats('schemaname', 'public', 'relname', '${table}', 'attname', '${column}',
      'inherited', false, 'null_frac', 0::real, 'avg_width', 8, 'n_distinct', ${distinct}::real, 'correlation', 1::real,
      'histogram_bounds', '{${bounds.join()}}'::text);`;
}

test.each([1n, 7n, 4_194_304n])("keys above 2^53 that lie %s apart each join once, from statistics", (gap) => {
  const bounds = Array.from(
    { length: 101 },
    (_, at) => 1_800_000_000_000_000_001n + BigInt(Math.round(299.99 * at)) * gap,
  );
  const { summary } = prediction(`
    CREATE TABLE parent (id bigint PRIMARY KEY); CREATE TABLE child (id bigint REFERENCES parent);
    ${statistics("parent", "id", -1, bounds)} ${statistics("child", "id", -1, bounds)}
    SELECT * FROM parent JOIN child USING (id)`);
  expect(summary.rows).toBe(30_000);
});

test("a histogram of collated text keeps its order", () => {
  const { summary } = prediction(`
    CREATE TABLE t (name text COLLATE "en_US.utf8");
    ${statistics("t", "name", -1, ["anna", "Bert", "carl", "Dora", "emil"])}
    SELECT * FROM t WHERE name < 'carl'`);
  expect(summary.rows).toBe(15_000);
});

test("a bound that a snapshot has rounded past a numeric's precision still counts", () => {
  const { summary } = prediction(`
    CREATE TABLE t (share numeric(6, 5));
    ${statistics("t", "share", -1, [0, 5, 10])}
    SELECT * FROM t WHERE share > 5`);
  expect(summary.rows / 15_000).toBeCloseTo(1, 2);
});
