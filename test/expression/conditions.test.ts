import { readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { bind, conjuncts } from "../../src/expression/bind";
import { deparse } from "../../src/expression/deparse";
import { compile } from "../../src/expression/evaluate";
import type { Expression } from "../../src/expression/expression";
import { parseValue } from "../../src/types/values";
import { parseScript } from "../../src/sql/parse";
import { bound, read, scopeOf } from "./scope";

/** `truth` has a letter for each of ROWS: t, f, or - for NULL. */
type Recorded = { sql: string; filter: string; truth: string; error?: string };
const RECORDED = JSON.parse(read("conditions.json")) as Recorded[];
const ROWS = JSON.parse(read("rows.json")) as Record<string, string>[];

/** The rows agree, but not the text. */
const SPELLED_OTHERWISE = [
  ...["5 < i", "i > any (array[1, 5])", "x like any (array['a%', 'B%'])", "c = 'ab   '", "x similar to 'a%'"],
  ...["substring(x from 1 for 1) = 'a'", "trim(x) = 'abc'", "d < ts", "date_part('month', d) = 1"],
  "case i when 1 then true else false end",
];

/** Regular expressions and hashes are left to estimates. */
const NOT_COMPUTED = /~|similar|md5/;

function truthOf(condition: Expression) {
  const compute = compile(condition, (node) => {
    if (node.kind !== "column") return undefined;
    return (row) => (node.name in ROWS[row] ? parseValue(node.type, ROWS[row][node.name]) : null);
  });
  return compute && ROWS.map((_, row) => String(compute(row) ?? "-")[0]).join("");
}

test.each(RECORDED.filter(({ error }) => !error))("$sql is as in PostgreSQL", ({ sql, filter, truth }) => {
  expect(truthOf(bound(sql))).toBe(NOT_COMPUTED.test(sql) ? undefined : truth);
  if (!SPELLED_OTHERWISE.includes(sql)) expect(deparse(bound(sql))).toBe(filter);
});

test.each(RECORDED.filter(({ error }) => error))("$sql is refused", ({ sql, error }) => {
  // A function that is not known may be the user's own.
  if (error!.startsWith("function")) expect(truthOf(bound(sql))).toBeUndefined();
  else expect(() => bound(sql)).toThrow(error);
});

type Plan = { "Index Cond"?: string; Filter?: string; "Recheck Cond"?: string; Plans?: Plan[] };

const conditionsIn = (plan: Plan): string[] => [
  ...[plan["Index Cond"], plan.Filter, plan["Recheck Cond"]].filter((text) => text !== undefined),
  ...(plan.Plans ?? []).flatMap(conditionsIn),
];

const DATA_SETS = readdirSync(new URL("../ground-truth", import.meta.url)).filter((name) => !name.includes("."));

test.each(DATA_SETS)("each condition of a one-table query in %s is spelled as in its plan", (name) => {
  const cases = JSON.parse(read(`../ground-truth/${name}/cases.json`)) as { sql: string; measured: { Plan: Plan } }[];
  const dump = read(`../ground-truth/${name}/dump.sql`);
  let checked = 0;
  for (const { sql, measured } of new Map(cases.map((each) => [each.sql, each])).values()) {
    const [{ statement }] = parseScript(sql);
    if (statement.kind !== "select") throw new Error(`not a query: ${sql}`);
    const { from, where, tables } = statement.select;
    if (from[0]?.kind !== "table" || tables.length > 1 || !where) continue;
    // A partitioned table has the columns of its first partition.
    const table = dump.includes(`public.${tables[0].name}_01 `) ? `${tables[0].name}_01` : tables[0].name;
    for (const condition of conjuncts(bind(where, scopeOf(dump, table)))) {
      // What a partial index guarantees is shown only in its definition.
      const shown = [...conditionsIn(measured.Plan), ...(dump.match(/^CREATE INDEX .* WHERE .*/gm) ?? [])];
      expect(shown.join(" "), sql).toContain(deparse(condition));
      checked++;
    }
  }
  expect(checked).toBeGreaterThan(0);
});
