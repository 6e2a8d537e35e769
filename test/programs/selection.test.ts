/** In each program, « and » mark the selection. */
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { Parsers } from "../../src/programs/parsers";
import { readSelection } from "../../src/programs/selection";

const parsers = new Parsers("node_modules/@vscode/tree-sitter-wasm/wasm");

function read(language, marked) {
  const place = { start: marked.indexOf("«"), end: marked.indexOf("»") - 1 };
  return readSelection(parsers, marked.replace(/[«»]/g, ""), language, place);
}

const go = (body) => `package p\nfunc f() {\n${body}\n}`;
const java = (body) => `class C { void f() { ${body} } }`;

// prettier-ignore
test.each([
  ["typescript", 'q(«"SELECT a\\nFROM t\\tLIMIT 1"»)', "SELECT a\nFROM t\tLIMIT 1"],
  ["typescript", 'q("«SELECT a\\nFROM \\"T\\"»")', 'SELECT a\nFROM "T"'],
  ["typescript", 'q(«"SELECT a FROM t\\n"» + /* c */ \'LIMIT 1\')', "SELECT a FROM t\nLIMIT 1"],
  ["typescript", 'q("«SELECT a " +\n "FROM t»")', "SELECT a FROM t"],
  ["typescript", "q(`«SELECT a FROM t»\n WHERE a = 1`)", "SELECT a FROM t\n WHERE a = 1"],
  ["typescript", '«const r = await q("SELECT é FROM t", ["x"]);»', "SELECT é FROM t"],
  ["typescript", 'const re = /`"/; // it\'s 😀\nq(«"SELECT 1"»)', "SELECT 1"],
  ["typescript", "q(«String.raw`SELECT '\\d'`»)", "SELECT '\\d'"],
  ["typescript", "«sql`SELECT * FROM t WHERE id=${a.id} AND b IN (${b.id}, ${c})`»", "SELECT * FROM t WHERE id= :id AND b IN (:id2, :c)"],
  ["typescript", "const s = 'open'; «sql`SELECT * FROM t WHERE s = ${s}`»", "SELECT * FROM t WHERE s = :s"],
  ["typescript", "const w = sql`a = ${x}`; «sql`SELECT * FROM t WHERE ${w}`»", "SELECT * FROM t WHERE a = :x"],
  ["typescript", 'const C = "a, b"; const N = 5; q(«`SELECT ${C} FROM t LIMIT ${N}`»)', "SELECT a, b FROM t LIMIT 5"],
  ["javascript", "q(«\"SELECT * FROM t WHERE s = '\" + s + \"' LIMIT \" + n»)", "SELECT * FROM t WHERE s = :s LIMIT :n"],
  ["javascriptreact", 'const p = <p>don\'t {q(«"SELECT 1"»)}</p>', "SELECT 1"],
  ["javascript", "// «SELECT a FROM t»", "SELECT a FROM t"],
  ["python", 'q(«"SELECT a\\nFROM t"»)', "SELECT a\nFROM t"],
  ["python", 'q(\n «"SELECT a "»  # c\n \'FROM t\'\n)', "SELECT a FROM t"],
  ["python", "q(«\"\"\"\\\nSELECT '\\d\\\\' \\x41\"\"\"»)", "SELECT '\\d\\' A"],
  ["python", "q(«r\"SELECT '\\n'\"»)", "SELECT '\\n'"],
  ["python", "q(«f\"SELECT '{{1}}' FROM t WHERE id > {after} LIMIT %s\"», (5,))", "SELECT '{1}' FROM t WHERE id > :after LIMIT %s"],
  ["python", '"""Run it as\n  «SELECT a FROM t»\nto see."""', "SELECT a FROM t"],
  ["go", go('q(«"SELECT \\"a\\" "»+`FROM t\\n`)'), 'SELECT "a" FROM t\\n'],
  ["go", `${go('q(«base + " LIMIT 1"»)')}\nconst base = "SELECT a FROM t"`, "SELECT a FROM t LIMIT 1"],
  ["java", java('q(«"SELECT a\\s" + """\nFROM \\\nt"""»);'), "SELECT a \nFROM t"],
  ["ruby", "q(«\"SELECT a FROM t WHERE s = 'x'\"»)", "SELECT a FROM t WHERE s = 'x'"],
  ["csharp", 'Q("«SELECT a FROM t»", x);', "SELECT a FROM t"],
  ["markdown", "`«SELECT '\\d' FROM \"T\"»`", "SELECT '\\d' FROM \"T\""],
])("in %s, %j is %j", async (language, program, sql) => {
  expect(await read(language, program)).toEqual({ before: "", sql });
});

// prettier-ignore
test.each([
  ["typescript", "q(«`SELECT * FROM ${table}`»)", "depends on table"],
  ["typescript", 'q(«"SELECT * FROM t "» + where)', "depends on where"],
  ["typescript", 'let w = "a = 1"; w = f(); q(«`SELECT * FROM t WHERE ${w}`»)', "depends on w"],
  ["typescript", 'const w = "a = 1"; (w) => q(«`SELECT * FROM t WHERE ${w}`»)', "depends on w"],
  ["typescript", "q(«`SELECT * FROM t WHERE s LIKE '%${s}%'`»)", "depends on s"],
  ["typescript", "«sql`SELECT * FROM t WHERE a = 1 ${more}`»", "depends on more"],
  ["typescript", 'let s = «"SELECT * FROM t"»;\nif (x) s += " LIMIT 1";', "line 2 goes on"],
  ["typescript", 'q([«"SELECT * FROM t"», "LIMIT 1"].join(" "))', "only part"],
  ["typescript", 'q((x ? «"SELECT * FROM t"» : "") + " LIMIT 1")', "only part"],
  ["typescript", '«q("SELECT 1"); q("SELECT 2")»', "several strings"],
  ["typescript", "q(«text»)", "no whole string"],
  ["python", "q(«\"SELECT * FROM t WHERE s = '%s'\"» % s)", "only part"],
  ["python", 'q(«"SELECT * FROM t {}"».format(w))', "only part"],
  ["python", 'q(" ".join([«"SELECT * FROM t"», w]))', "only part"],
  ["python", 'parts = [«"SELECT * FROM t"»]\nparts.append(w)\nq(" ".join(parts))', "only part"],
  ["python", 'def f():\n  s = «"SELECT * FROM t"»\n  s = s + w', "line 3 goes on"],
  ["python", "q(«\"SELECT '\\N{BULLET}'\"»)", "the escape \\N{BULLET}"],
  ["go", go('q(fmt.Sprintf(«"SELECT * FROM t %s"», w))'), "only part"],
  ["go", go('s := «"SELECT * FROM t"»\ns += w'), "only part"],
  ["java", java('b.append(«"SELECT * FROM t"»);'), "only part"],
  ["java", java('var b = new StringBuilder(«"SELECT * FROM t"»);'), "only part"],
  ["php", "q(«\"SELECT a FROM t WHERE s = '$s'\"»);", "Copy the query"],
  ["php", 'q(«"SELECT a FROM t"» . $w);', "Copy the query"],
])("in %s, %j is refused: %s", async (language, program, reason) => {
  expect((await read(language, program)).reason).toContain(reason);
});

test("statements before the selected one in its string are read first", async () => {
  expect(await read("python", 'q("SET a = 1; SELECT 1;\\n«SELECT 2»")')).toEqual({
    before: "SET a = 1; SELECT 1;",
    sql: "\nSELECT 2",
  });
});

describe("JavaScript's escapes", () => {
  const parts = [
    "\\n",
    "\\a",
    "\\v",
    "\\0 ",
    "\\\\",
    '\\"',
    "\\'",
    "\\x41",
    "\\u00e9",
    "\\u{1F600}",
    "\\\n",
    "\\\r\n",
    "é",
    "n",
  ];
  test("mean what the engine says", async () => {
    const agrees = async (chosen) => {
      const literal = `"SELECT ${chosen.join("")}"`;
      expect((await read("javascript", `«${literal}»`)).sql).toBe(eval(literal));
    };
    await fc.assert(fc.asyncProperty(fc.array(fc.constantFrom(...parts)), agrees), { seed: 1 });
  });
});
