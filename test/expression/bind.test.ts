import fc from "fast-check";
import { expect, test } from "vitest";
import { deparse } from "../../src/expression/deparse";
import { compile } from "../../src/expression/evaluate";
import type { Constant } from "../../src/expression/expression";
import { isVolatile, subexpressions } from "../../src/expression/tree";
import { formatValue } from "../../src/types/values";
import { parseTerm } from "../../src/sql/parse";
import { Unsupported } from "../../src/common/unsupported";
import { bound, SCOPE } from "./scope";

test.each([
  ["now()", "2025-03-31 10:30:00+00"],
  ["now() - interval '1 month'", "2025-02-28 10:30:00+00"],
  ["current_date - 7", "2025-03-24"],
  ["date_trunc('month', current_timestamp(0))", "2025-03-01 00:00:00+00"],
  ["timestamp 'yesterday'", "2025-03-30 00:00:00"],
])("%s reads the scope's clock", (sql, text) => {
  const { type, value } = bound(sql) as Constant;
  expect(formatValue(type, value)).toBe(text);
});

test("parameters take their values from the scope", () => {
  const values = new Map(Object.entries({ low: "10 * :scale", scale: "3", $1: "'2024-01-01'", loop: ":loop + 1" }));
  const scope = {
    ...SCOPE,
    parameter: (name: string) => (values.has(name) ? parseTerm(values.get(name)!) : undefined),
  };
  expect(deparse(bound("i > :low and d = $1", scope))).toBe("((i > 30) AND (d = '2024-01-01'::date))");
  expect(() => bound("i = $2", scope)).toThrow("parameter $2 has no value");
  expect(() => bound("i = :loop", scope)).toThrow("parameter :loop has no value");
});

test("a CASE over a random subject draws once", () => {
  const choice = bound("case floor(random() * 3) when 0 then 'a' when 1 then 'b' else 'c' end");
  expect(subexpressions(choice).filter((node) => node.kind === "call" && node.name === "random")).toHaveLength(1);
  const draws = [0.1, 0.5, 0.9];
  const compute = compile(choice, (node) =>
    node.kind === "call" && node.name === "random" ? (row) => draws[row] : undefined,
  );
  expect([0, 1, 2].map(compute!)).toEqual(["a", "b", "c"]);
});

test("two draws are not taken for a shared condition", () => {
  const either = bound("(random() < 0.5 and flag) or (random() < 0.5 and i > 1)");
  expect(either.kind).toBe("or");
  expect(isVolatile(either)).toBe(true);
});

test.each([
  ["count(*)", "int8", "count(*)"],
  ["sum(i) filter (where flag)", "int8", "sum(i) FILTER (WHERE flag)"],
  ["avg(distinct b)", "numeric", "avg(DISTINCT b)"],
  ["max(v)", "text", "max((v)::text)"],
])("%s is an aggregate", (sql, name, text) => {
  expect(bound(sql)).toMatchObject({ kind: "aggregate", type: { name } });
  expect(deparse(bound(sql))).toBe(text);
});

test.each([
  ["i in (select 1)", "subqueries are not modelled"],
  ["exists (select)", "subqueries are not modelled"],
  ["rank() over (order by i)", "window functions"],
  [`i${" + i".repeat(1000)}`, "such deep nesting is not modelled"],
])("%#: what is not modelled says so", (sql, reason) => {
  expect(() => bound(sql)).toThrow(reason);
});

test("any mix of types either binds and evaluates, or is refused with a reason", () => {
  const leaves = `i b n r x v c d ts tz span flag u m tags j 0 -1 2.5 1e300 null true '' 'a%' '{1}' '2024-01-31'
    now() random() 'NaN'::float8 'infinity'::date 'infinity'::timestamp '1mon'::interval array[] row()`.split(/\s+/);
  const forms = `(#+#); (#-#); (#*#); (#/#); (#%#); (#^#); (#||#); (#<#); (#=#); (#<<#); (#->>#); (# like #); (# or #);
    (not #); (-(#)); (# in (#, #)); (# = any(#)); (# > all(#)); ((#, #) > (#, #)); (# is null); (#)[#]; array[#, #];
    (#)::int; (#)::text; (#)::date; (#)::interval; (#)::int[]; (#)::jsonb; (#)::numeric(5, 2); coalesce(#, #);
    greatest(#, #); nullif(#, #); round(#, #); repeat(#, #); lpad(#, #); to_char(#, #); date_trunc(#, #); to_jsonb(#);
    format(#, #); to_hex(#); chr(#); sum(#); make_date(#, #, #); (# at time zone #); case # when # then # else # end`;
  const { term } = fc.letrec<{ term: string }>((tie) => ({
    term: fc.oneof(
      { maxDepth: 2 },
      fc.constantFrom(...leaves),
      fc
        .tuple(fc.constantFrom(...forms.split(/;\s+/)), fc.array(tie("term"), { minLength: 4, maxLength: 4 }))
        .map(([form, [...parts]]) => form.replace(/#/g, () => ` ${parts.pop()} `)),
    ),
  }));
  const property = fc.property(term, (sql) => {
    try {
      const expression = bound(sql);
      expect(deparse(expression)).not.toMatch(/undefined|\[object/);
      compile(expression, (node) => (node.kind === "column" ? () => null : undefined))?.(0);
    } catch (error) {
      if (!(error instanceof Unsupported)) throw error;
    }
  });
  fc.assert(property, { seed: 18, numRuns: 5000 });
});
