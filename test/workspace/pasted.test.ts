/** One plan as clients copy it and as drivers return it. The files in plans/ are runs of the same query. */
import { readFileSync } from "node:fs";
import { inspect } from "node:util";
import { expect, test } from "vitest";
import { compareMeasured, readPlans } from "../core";
import { read } from "../script";

const file = (name) => readFileSync(new URL(`plans/plan-${name}`, import.meta.url), "utf8");
const LINES = file("dbeaver.txt")
  .split("\n")
  .slice(2, -1)
  .map((line) => line.slice(0, -1).trimEnd());
const DOCUMENTS = JSON.parse(file("rows.json"))[0]["QUERY PLAN"];
const PRETTY = JSON.stringify(DOCUMENTS, null, 2);

const rows = LINES.map((line) => ({ "QUERY PLAN": line }));
const quoted = (text) => `"${text.replaceAll('"', '""')}"`;
const inPython = (value) => JSON.stringify(value).replaceAll('"', "'").replaceAll(":false", ": False");
const rule = `+${"-".repeat(130)}+`;

test.for([
  ["psql's wrapped format", file("wrapped.txt")],
  ["DBeaver's text", file("dbeaver.txt")],
  ["DBeaver's text of JSON", `QUERY PLAN|\n----------+\n${PRETTY.replaceAll("\n", "¶")}|`],
  ["DBeaver's Markdown", ["QUERY PLAN", "----------", ...LINES].map((line) => `|${line}|`).join("\n")],
  ["pgAdmin's rows", ["QUERY PLAN", ...LINES].map(quoted).join("\r\n")],
  ["pgAdmin's cell of JSON", quoted(PRETTY)],
  ["DataGrip's table", [rule, "|QUERY PLAN|", rule, ...LINES.map((line) => `|${line.padEnd(130)}|`), rule].join("\n")],
  [
    "DataGrip's Markdown",
    ["QUERY PLAN", ":---", ...LINES]
      .map((line) => `| ${line.replace(/[()_]/g, "\\$&").replaceAll(">", "&gt;")} |`)
      .join("\n"),
  ],
  ["rows of JSON plans", file("rows.json")],
  ["rows of text, in JSON", JSON.stringify(rows)],
  ["rows of text, in indented JSON", JSON.stringify({ "explain analyze select 1": rows }, null, "\t")],
  ["arrays of text", JSON.stringify(LINES.map((line) => [line]))],
  ["a list of lines", JSON.stringify(LINES, null, 2)],
  ["a whole result", JSON.stringify({ command: "EXPLAIN", rows: [{ "QUERY PLAN": DOCUMENTS }] })],
  ["a JSON plan left as a string", JSON.stringify([{ "QUERY PLAN": PRETTY }])],
  ["Node's console", inspect({ command: "EXPLAIN", rows })],
  ["Node's console, of JSON", inspect([{ "QUERY PLAN": DOCUMENTS }], { depth: null })],
  ["Python's tuples", `>>> cursor.fetchall()\n[${LINES.map((line) => `('${line}',)`).join(", ")}]`],
  ["Python's tuple of JSON", `[(${inPython(DOCUMENTS)},)]`],
  ["Ruby's hashes", JSON.stringify(rows).replaceAll('":"', '"=>"')],
])("a plan reads the same as %s", ([, text]) => {
  const [expected] = readPlans(LINES.join("\n"));
  expect(expected.nodes.map(({ hits }) => hits)).toEqual([14, 6, 8, 3]);
  expect(readPlans(text)).toEqual([{ ...expected, timeMs: expect.closeTo(0.18, 1) }]);
});

test("rows that a driver's printer has abridged are refused", () => {
  expect(() => readPlans(inspect(rows, { maxArrayLength: 10 }))).toThrow("cut short");
  expect(() => readPlans(inspect(DOCUMENTS, { depth: 3 }))).toThrow("cut short");
});

test("a trigger's time is shown as part of the measured time", () => {
  const { queries } = read(`CREATE TABLE probe_run (id int, ended_at timestamptz);
    CREATE INDEX probe_run_ended ON probe_run (ended_at);
    DELETE FROM probe_run WHERE ended_at < '2025-01-01 00:30'`);
  expect(compareMeasured(queries[0], readPlans(file("trigger.txt"))[0])).toMatchObject({
    timeMs: { measured: 635.407, triggers: 628.874 },
    triggers: [{ label: "Trigger for constraint probe_alert_run_id_fkey", calls: 29 }],
    notes: expect.arrayContaining([expect.stringMatching(/probe_alert_run_id_fkey took 6\d\d ms in 29 calls/)]),
  });
});
