import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { parseScript } from "../../src/sql/parse";
import { DUMPS, QUERIES, SETUPS, statementOf } from "./script";

const kinds = (text: string) => parseScript(text).map(({ statement }) => statement.kind);
const statements = (text: string) => parseScript(text).map(({ statement }) => statement);

test.each([
  "select ';', 'it''s;', E'\\';', \"a;\"\"b\"",
  "select '\\'",
  "select $$;$$, $a$ $$; $a$, a$b$c",
  "select /* ; /* ; */ ; */ 1 -- ;\n + 2",
  "create function f() returns int begin atomic select case when true then 1 end; select 2; end",
  "create rule r as on insert to t do also (delete from a; delete from b)",
  "do $$\nbegin\nselect 1;\n\nselect 2;\nend $$",
  `insert into t\n\n${"select 1 union all\n".repeat(100)}select 2`,
])("%j is one statement", (sql) => {
  const script = parseScript(`${sql};select 2`);
  expect(script.map(({ text }) => text)).toEqual([sql, "select 2"]);
  expect(script[0].statement.kind).not.toBe("syntaxError");
});

test.each(["", " \n", ";;", "-- a", "/* a */;", "\ufeff"])("%j holds no statement", (text) => {
  expect(parseScript(text)).toEqual([]);
});

describe("while typing", () => {
  const NEXT = "select * from u where b = 'x'";

  test.each([
    ["select * from t", "select"],
    ["create index on t (a)", "createIndex"],
    ["insert into t values (1)", "insert"],
    ["set work_mem = '1MB'", "set"],
    ["sel", "syntaxError"],
    ["select * from", "syntaxError"],
    ["select a,", "syntaxError"],
    ["select * from t where a = = 1", "syntaxError"],
    ["select * from t where a in (1,;", "syntaxError"],
    ["select * from t where a in (\n", "syntaxError"],
    ["select * from t where a = 'b", "syntaxError"],
    ['select "a;', "syntaxError"],
    ["select $$a;", "syntaxError"],
    ["create table t (\n  a int,", "syntaxError"],
    ["create function f() returns int begin atomic select 1;", "syntaxError"],
    ["/* a note", "syntaxError"],
    ["select \0;", "syntaxError"],
  ])("%j does not lose the statement after it", (typed, kind) => {
    const text = `vacuum;\n${typed}\n${NEXT};\nanalyze;`;
    expect(kinds(text)).toEqual(["vacuum", kind, "select", "vacuum"]);
    expect(parseScript(text)[2].text).toBe(NEXT);
  });

  test.each([
    ["explain select 1", "select"],
    ["update u set a = 1", "write"],
    ["set a = 1", "set"],
    ["drop table u", "drop"],
    ["with a as (select 1)\nselect * from a", "select"],
    ["insert into u\nselect 1", "insert"],
  ])("a missing semicolon is found before %j", (next, kind) => {
    expect(kinds(`select * from t\n${next};`)).toEqual(["select", kind]);
  });

  test.each([
    "insert into t (a b)\nselect * from u",
    "update t x y\nset a = 1",
    "select a,, b from t union\nselect 1",
    "with a as (select,)\nselect * from a",
    "select * from t where a in (\n  select from from\n)",
  ])("the rest of %j is not taken for a statement", (sql) => {
    expect(kinds(sql)).toEqual(["syntaxError"]);
  });
});

test("places count UTF-16 units, past a byte order mark and CRLF", () => {
  const text = "\ufeffselect '😀é';\r\n-- note\r\n  select 'é😀' from from;\r\ndrop";
  expect(parseScript(text)).toMatchObject([
    { text: "select '😀é'", span: { start: 1, end: 13, line: 1 } },
    {
      span: { start: text.indexOf("select 'é"), line: 3 },
      statement: { message: 'syntax error at or near "from"', line: 3, column: 21, looksLikeQuery: true },
    },
    { statement: { message: "syntax error at end of input", line: 4, column: 5, looksLikeQuery: false } },
  ]);
});

test("an error quotes a placeholder as it was written, and only the start of a long token", () => {
  expect(statementOf("select 1 :oops")).toMatchObject({ message: 'syntax error at or near ":oops"', column: 10 });
  expect(statementOf(`select '${"x".repeat(9999)}`)).toMatchObject({ message: expect.stringMatching(/^.{50,130}$/) });
});

test("hints come before the statement that they stand above or in", () => {
  const text = `-- scanlens: t rows=1M\r\nselect 1 /* scanlens v2: a\nb */ + '-- scanlens: no'\n-- scanlens: next\nselect 2; -- scanlens is not a hint`;
  expect(parseScript(text)).toMatchObject([
    { statement: { kind: "hint", version: 1, text: "t rows=1M" }, span: { line: 1 } },
    { statement: { kind: "hint", version: 2, text: "a\nb" }, span: { line: 2 } },
    { statement: { kind: "select" } },
    { statement: { kind: "hint", text: "next" } },
    { text: "select 2" },
  ]);
});

describe("psql and pgbench", () => {
  test("a backslash command ends a statement and runs to the end of its line", () => {
    expect(kinds("\\echo it's\nselect 1 \\gset\nselect 2 \\; select 3;")).toEqual([
      "ignored",
      "select",
      "ignored",
      "select",
      "select",
    ]);
  });

  test.each(["copy t (a) from stdin;", "\\copy t (a) from stdin"])("the rows after %s are skipped", (copy) => {
    expect(statements(`${copy}\r\nit's\tselect 1;\r\n\\N\r\n\\.\r\nvacuum;`)).toMatchObject([
      { kind: "copy", table: { name: "t" } },
      { kind: "vacuum" },
    ]);
  });

  test("a COPY without rows takes none from a later one", () => {
    expect(kinds("copy a from stdin;\nselect 1;\ncopy b from stdin;\n1\n\\.\n")).toEqual(["copy", "select", "copy"]);
  });

  test.each([
    ["10", { kind: "number", text: "10" }],
    [
      "random(1, \\\n :n)",
      { kind: "function", name: "random", args: [{ text: "1" }, { kind: "parameter", name: "n" }] },
    ],
    ["'a b'", { kind: "string", text: "a b" }],
    ["'''a'''", { kind: "string", text: "a" }],
    ["Shipped", { kind: "string", text: "Shipped" }],
    ["2024-01-31", { kind: "string", text: "2024-01-31" }],
    ["a@example.com", { kind: "string", text: "a@example.com" }],
    ["", { kind: "string", text: "" }],
  ])("\\set v %s", (written, value) => {
    expect(statements(`\\set v ${written}\n`)).toMatchObject([{ kind: "variable", name: "v", value }]);
  });
});

test("the ground truth's scripts, dumps and queries all parse", () => {
  expect([...SETUPS, ...DUMPS].flatMap(kinds)).not.toContain("syntaxError");
  expect(QUERIES.flatMap(kinds)).toEqual(QUERIES.map(() => "select"));
});

test.each([";\n", "\n"])("5,000 statements that end in %j are all found", (ending) => {
  const queries = Array.from({ length: 5000 }, (_, i) => `select * from t where a = ${i}`);
  expect(parseScript(queries.join(ending)).map(({ text }) => text)).toEqual(queries);
});

test.each([
  `select ${"(".repeat(20_000)}1${")".repeat(20_000)}`,
  `select 1${"+1".repeat(20_000)}`,
  `select 1${"::int".repeat(3000)}`,
  `select 1${" union select 1".repeat(3000)}`,
  `\\set v 1${"+1".repeat(3000)}\nvacuum`,
])("deep nesting %# spoils nothing after it", (sql) => {
  expect(kinds(`${sql}; drop table t`).at(-1)).toBe("drop");
});

test("a script that is cut or garbled never throws, and its spans stay true", () => {
  const noise = fc.constantFrom(..."'\"$();:\\\n\0😀\ud800", "", "$$", "/*", "*/", "--", "\nselect ", ":a", "E'");
  const edit = fc.tuple(fc.nat(), fc.nat(30), noise);
  const property = fc.property(
    fc.constantFrom(...SETUPS, ...QUERIES.slice(0, 6)),
    fc.array(edit, { maxLength: 4 }),
    fc.nat(),
    (script, edits, cut) => {
      const garbled = edits.reduce(
        (text, [at, length, added]) =>
          text.slice(0, at % (text.length + 1)) + added + text.slice((at % (text.length + 1)) + length),
        script,
      );
      for (const text of [garbled, garbled.slice(0, cut % (garbled.length + 1))]) {
        let reached = 0;
        for (const { statement, text: own, span } of parseScript(text)) {
          expect(own).toBe(text.slice(span.start, span.end));
          if (statement.kind === "hint") continue;
          expect(reached <= span.start && span.start < span.end).toBe(true);
          reached = span.end;
        }
      }
    },
  );
  fc.assert(property, { seed: 18, numRuns: 1000 });
});
