import { expect, test } from "vitest";
import { languageOf } from "../../src/programs/languages";
import { Parsers } from "../../src/programs/parsers";
import { queriesIn } from "../../src/programs/queries";

const parsers = new Parsers("node_modules/@vscode/tree-sitter-wasm/wasm");
const find = (file, text) => queriesIn(parsers, text, languageOf(file));

const rust = (body) => `fn f() { ${body} }`;
const csharp = (body) => `class C { void F() { ${body} } }`;

// prettier-ignore
test.each([
  ["a.ts", "sql`INSERT INTO t (a, b) VALUES (${a}, lower(${b}))`", "INSERT INTO t (a, b) VALUES (:a, lower(:b))"],
  ["a.ts", 'const base = "SELECT a FROM t"; q(base + " LIMIT 1");', "SELECT a FROM t LIMIT 1"],
  ["a.js", 'q("update t set a = $1")', "update t set a = $1"],
  ["a.py", 'q("""WITH x AS (SELECT 1) SELECT * FROM x""")', "WITH x AS (SELECT 1) SELECT * FROM x"],
  ["a.go", "package p\nconst one = `-- name: One :one\nSELECT a FROM t`", "-- name: One :one\nSELECT a FROM t"],
  ["A.java", 'class C { @Query("DELETE FROM t WHERE a = ?") void f() {} }', "DELETE FROM t WHERE a = ?"],
  ["a.rs", rust('sqlx::query!(r#"SELECT "a" FROM t WHERE b = $1"#, b);'), 'SELECT "a" FROM t WHERE b = $1'],
  ["a.rs", rust('q("SELECT a \\\n     FROM t\\n");'), "SELECT a FROM t\n"],
  ["a.cs", csharp('Q(@"SELECT ""a"" FROM t WHERE b = @b");'), 'SELECT "a" FROM t WHERE b = @b'],
  ["a.cs", csharp('const string K = "a, b"; Q($"SELECT {K} FROM t WHERE b = {x.Id}" + " LIMIT 1");'), "SELECT a, b FROM t WHERE b = :Id LIMIT 1"],
  ["a.cs", csharp('Q("""SELECT "a" FROM t""");'), 'SELECT "a" FROM t'],
  ["a.rb", 'COLUMNS = "a, b"\nq("SELECT #{COLUMNS} FROM t\\nWHERE b = #{id}")', "SELECT a, b FROM t\nWHERE b = :id"],
  ["a.rb", "q('SELECT a FROM t WHERE s = \\'\\d\\'')", "SELECT a FROM t WHERE s = '\\d'"],
  ["a.rb", "q(<<~SQL, 1)\n  SELECT a FROM t WHERE b = #{id}\nSQL\n", "\n  SELECT a FROM t WHERE b = :id\n"],
])("in %s, %j is %j", async (file, program, sql) => {
  expect((await find(file, program)).map((each) => each.reason ?? each.sql)).toEqual([sql]);
});

test.each([
  ["a.ts", "q(`SELECT count(*) FROM ${table}`)", "depends on table"],
  ["a.rs", rust('q(&format!("SELECT a FROM t {}", rest));'), "only part"],
  ["a.cs", csharp('Q(string.Format("SELECT a FROM {0}", t));'), "only part"],
  ["a.cs", csharp('var s = "SELECT a FROM t"; s += rest;'), "only part"],
  ["a.rb", 'def f\n  s = "SELECT a FROM t"\n  s << rest\nend', "only part"],
])("in %s, %j is named with a reason", async (file, program, reason) => {
  expect(await find(file, program)).toMatchObject([{ reason: expect.stringContaining(reason) }]);
});

test("sentences, comments and other strings are no queries", async () => {
  const program = `// SELECT a FROM t
    const texts = ["Select an order from the list", "delete from the cart?", "select", "update your profile"];`;
  expect(await find("a.ts", program)).toEqual([]);
});

test.each([
  ["a.ts", "function f() {\n  // scanlens: calls=5\n  return q(\n'SELECT a FROM t');\n}\nq('SELECT b FROM t');", 4],
  ["a.py", "def f():\n    # scanlens: calls=5\n    q('SELECT a FROM t')\n    q('SELECT b FROM t')", 3],
  ["a.go", 'package p\nfunc f() {\n// scanlens: calls=5\nq("SELECT a FROM t")\nq("SELECT b FROM t")\n}', 4],
])("in %s, a comment above a statement is for its query alone", async (file, program, line) => {
  expect(await find(file, program)).toMatchObject([
    { comments: ["scanlens: calls=5"], span: { line } },
    { comments: [] },
  ]);
});
