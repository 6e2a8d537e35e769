import { astVisitor, type Expr, parseFirst } from "pgsql-ast-parser";
import { expect, test } from "vitest";
import { parseTerm } from "../../src/sql/parse";
import type { Term } from "../../src/sql/syntax";
import { Unsupported } from "../../src/common/unsupported";
import { QUERIES, selectOf } from "./script";

/** In prefix form. */
function show(term: Term): string {
  if (term.kind === "cast") return `(cast ${show(term.operand)} ${term.type.name})`;
  if ("args" in term) return `(${["name" in term ? term.name : term.kind, ...term.args.map(show)].join(" ")})`;
  if (term.kind === "parameter") return `<${term.name}>`;
  return "text" in term ? term.text : "name" in term ? term.name : term.kind;
}

test.each([
  ["random() * 1e6", "(* (random) 1e6)"],
  ["0 + -1_000 + 0xFFFFFFFFFF", "(+ (+ 0 -1000) 1099511627775)"],
  ["a not between 1 and 2", "(NOT (BETWEEN a 1 2))"],
  ["a not in (1, 2) or a <> all (b)", "(OR (NOT (IN a 1 2)) (<> ALL a b))"],
  ["a is not null and b is not true", "(AND (NOT (IS NULL a)) (NOT (IS TRUE b)))"],
  ["a not in (select 1)", "(NOT (IN a subquery))"],
  ["coalesce(a[1], current_date)", "(coalesce (subscript a 1) (current_date))"],
  ["interval '90' day", "(cast 90 day interval)"],
  ["'é😀' || $2 || :né || :'b'::text", "(|| (|| (|| é😀 <$2>) <né>) (cast <b> text))"],
  ["':a' || a::b /* :c */", "(|| :a (cast a b))"],
  ["array[:a, :b]", "(array <a> <b>)"],
  ["a=:b", "(= a <b>)"],
  ["interval :'a'", "(cast <a> interval)"],
  ["a[1:n] || a[:n] || a[m:n]", "(|| (|| (slice a 1 n) (slice a null n)) (slice a m n))"],
])("%s is %s", (sql, shown) => {
  expect(show(parseTerm(sql))).toBe(shown);
});

test.each(["", "1 +", "1, 2", "1 a", "1 from t", "1; select 2", "1 union select 2", "distinct 1"])(
  "%j is no term",
  (sql) => {
    expect(() => parseTerm(sql)).toThrow(Unsupported);
  },
);

test("columns get PostgreSQL's names", () => {
  const { targets } = selectOf(`select t.A, 1 as "B", count(*), a + 1, a::text, 1::int, (1::int)::text, true, a[1],
    case when a then 1 end, case when a then 1 else b end, trim(a), current_date, (select max(a)), exists (select)`);
  expect(targets.map(({ name }) => name).join(" ")).toBe(
    "a B count ?column? a int4 text ?column? a case b btrim current_date max exists",
  );
});

test("every clause is read", () => {
  const name = (name: string) => ({ kind: "name", name });
  expect(
    selectOf(`explain (buffers) with w (x) as (values (1)) select distinct o.* from s.orders o left join w on a, generate_series(1, 2) g (i)
      where b group by c having d order by e desc, f nulls first, g desc nulls last offset 0 fetch first row only`),
  ).toMatchObject({
    with: [{ name: "w", columnAliases: ["x"], select: { values: [[{ text: "1" }]] } }],
    distinct: true,
    targets: [{ term: { kind: "star", relation: "o" } }],
    from: [
      {
        type: "left",
        left: { table: { schema: "s", name: "orders" }, alias: "o" },
        right: { alias: "w" },
        on: name("a"),
      },
      { kind: "function", calls: [{ name: "generate_series" }], alias: "g", columnAliases: ["i"] },
    ],
    where: name("b"),
    groupBy: [name("c")],
    having: name("d"),
    orderBy: [
      { descending: true, nullsFirst: true },
      { descending: false, nullsFirst: true },
      { descending: true, nullsFirst: false },
    ],
    offset: { text: "0" },
    limit: { text: "1" },
    unmodelled: [],
  });
  expect(selectOf("select 1 limit all").limit).toBeUndefined();
});

test.each([
  ["select from a union select from b", [], "a b"],
  ["select distinct on (x) x from a t for share of t", [], "a"],
  ["select from a order by x fetch first 2 rows with ties", [], "a"],
  ["select from a group by rollup (x)", [], "a"],
  ["with recursive a as (select from a, b) select from a", [], "b"],
  ["with gone as (delete from a returning *) select from gone", [], "a"],
  ["with a as (select from a) select from a, b, b", [], "a b"],
  ["select (select from a) from b natural join c where exists (select from d)", [], "a b c d"],
])("%s leaves out %j and reads %s", (sql, unmodelled, tables) => {
  const select = selectOf(sql);
  expect(select.unmodelled).toEqual(unmodelled);
  expect(select.tables.map(({ name }) => name).join(" ")).toBe(tables);
});

function showTheirs(node: Expr): string {
  const form = (name: string, ...args: Expr[]) => `(${[name, ...args.map(showTheirs)].join(" ")})`;
  switch (node.type) {
    case "binary": {
      if (node.op === "IN" && node.right.type === "list") return form("IN", node.left, ...node.right.expressions);
      const left = showTheirs(node.left);
      // They nest a chain of ANDs, which PostgreSQL keeps flat.
      if (node.op === "AND" && left.startsWith("(AND")) return `${left.slice(0, -1)} ${showTheirs(node.right)})`;
      return form(node.op === "LIKE" ? "~~" : node.op, node.left, node.right);
    }
    case "ternary":
      return form(node.op, node.value, node.lo, node.hi);
    case "unary":
      return form(node.op, node.operand);
    case "call":
      return form(node.function.name, ...node.args);
    case "list":
      return form("row", ...node.expressions);
    case "ref":
      return node.name === "*" ? "star" : node.name;
    case "select":
      return "subquery";
    default:
      return "value" in node ? String(node.value) : node.type;
  }
}

test.each(QUERIES)("pgsql-ast-parser reads the same in %s", (sql) => {
  const theirs = parseFirst(sql);
  const tables = new Set();
  astVisitor(() => ({ tableRef: ({ name }) => tables.add(name) })).statement(theirs);
  const ours = selectOf(sql);
  expect(new Set([...ours.tables, ...ours.with].map(({ name }) => name))).toEqual(tables);
  if (theirs.type !== "select") return;
  expect(ours.targets.map(({ term }) => show(term))).toEqual(theirs.columns?.map(({ expr }) => showTheirs(expr)));
  expect([ours.where, ours.limit, ours.offset].map((term) => term && show(term))).toEqual(
    [theirs.where, theirs.limit?.limit, theirs.limit?.offset].map((node) => (node ? showTheirs(node) : undefined)),
  );
  expect(ours.orderBy.map(({ term, descending }) => [show(term), descending])).toEqual(
    (theirs.orderBy ?? []).map(({ by, order }) => [showTheirs(by), order === "DESC"]),
  );
});
