/** What the worker says of a schema or a value that is at fault. */
import { expect, test } from "vitest";
import { Workspace } from "../../src/workspace";
import { Files } from "../../src/vscode/worker/files";
import { runJob } from "../../src/vscode/worker/jobs";

const TABLE = "CREATE TABLE t (id int PRIMARY KEY, at timestamptz);\n-- scanlens: t rows=1000\n";

function run(job, text, { disk = { "s.sql": TABLE }, schema = ["s.sql"], parameters = [] } = {}) {
  const answer = ({ name }) =>
    name in disk
      ? { kind: "text", uri: `file:///${name}`, stamp: disk[name], text: disk[name] }
      : { kind: "unreadable", reason: "permission denied" };
  const source = { name: "q.sql", text };
  const context = { settings: [], parameters, nowMs: 0, schema: schema.map((name) => ({ name, uri: name })) };
  const input = job === "simulate" ? { attempts: [{ sources: [source] }] } : source;
  const request = { job, input, context, cancelFlag: new Int32Array(1), heartbeat: new Int32Array(1) };
  return runJob(request, workspace, () => {}, new Files(({ requests }) => requests.map(answer)));
}

const workspace = await Workspace.open();

test.each([
  [{ "s.sql": "CREATE TABLE u (a int,);\nCREATE TABLE t (id int,);" }, "id", "s.sql:2: syntax error"],
  [{ "s.sql": `${TABLE}ALTER TABLE t ADD COLUM x int;` }, "x", "s.sql:3: syntax error"],
  [{ "s.sql": `${TABLE}ALTER TABLE t ADD COLUM x int;` }, "t.x", "s.sql:3: syntax error"],
  [{ "s.sql": "\\i more.sql", "more.sql": "CRAETE TABLE t (id int);" }, "id", "more.sql:1: syntax error"],
  [{ "s.sql": "\\i more.sql" }, "id", 's.sql:1: cannot read the included file "more.sql": permission denied'],
  [{}, "id", "cannot read s.sql in scanlens.schema: permission denied"],
])("with the files %j, a query of %s is put down to %s", async (disk, column, cause) => {
  const query = `SELECT ${column} FROM t`;
  expect((await run("simulate", query, { disk })).reason).toContain(`The likely cause: ${cause}`);
  expect((await run("lenses", query, { disk })).at(-1).title).toContain(`No prediction: ${cause}`);
});

test.each(["(idd)", "USING hash (idd)", "(abs(idd))", "(id) WHERE idd > 0"])(
  "an index %s on no column is a problem",
  async (rest) => {
    const { problems } = await run("simulate", "SELECT * FROM t", {
      disk: { "s.sql": `${TABLE}CREATE INDEX ON t ${rest};` },
    });
    expect(problems).toMatchObject([{ text: 's.sql:3: column "idd" of relation "t" does not exist' }]);
  },
);

test("a broken SELECT in the schema is a problem", async () => {
  const { problems } = await run("simulate", "SELECT * FROM t", { disk: { "s.sql": `${TABLE}SELECT f(1,, 2);` } });
  expect(problems).toMatchObject([{ text: expect.stringContaining("s.sql:3: syntax error") }]);
});

test("a typo in the query is not put down to an unrelated one in the schema", async () => {
  const refusal = await run("simulate", "SELECT * FROM tt", { disk: { "s.sql": `${TABLE}CREATE TABEL u ();` } });
  expect(refusal).toMatchObject({ unknownTable: true });
  expect(refusal.cause).toBeUndefined();
});

test("a typo above the query is named when asked, and gets no lens", async () => {
  const text = "CREATE TABEL u (a int);\nSELECT * FROM u;";
  expect((await run("simulate", text)).reason).toContain("q.sql:1: syntax error");
  expect(await run("lenses", text)).toEqual([]);
});

/** As version 1 stores them: by the query's text as it was typed. */
const stored = (...values) => ({ parameters: [["SELECT * FROM t WHERE id < $1 AND at > $2", values]] });

test("stored values outlast spaces, comments and letter case, but not another query", async () => {
  const first = async (text) => (await run("simulate", text, stored(["$1", "7"]))).prediction.parameters[0];
  expect(await first("select *\n  from T -- all\n where id<$1 and at>$2")).toMatchObject({
    value: "7",
    typical: false,
  });
  expect(await first("SELECT * FROM t WHERE id > $1 AND at > $2")).toMatchObject({ typical: true });
});

test("of several stored values, the bad one is named", async () => {
  const options = stored(["$2", "now()"], ["$1", "5,000"]);
  const [lens] = await run("lenses", options.parameters[0][0], options);
  expect(lens).toMatchObject({ kind: "value", parameter: { name: "$1", value: "5,000" } });
});

test.each([
  ["now() - interval '1 day'", "(now() - '1 day'::interval)"],
  ["'2025-01-01'::date", "'2025-01-01'::date"],
  ["current_date", "CURRENT_DATE"],
])("the value %s is shown", async (typed, value) => {
  const options = stored(["$2", typed]);
  const { prediction } = await run("simulate", options.parameters[0][0], options);
  expect(prediction.parameters[1]).toMatchObject({ name: "$2", value, typical: false });
});

test("a placeholder with no typical value can still be given one", async () => {
  const { prediction } = await run("simulate", "SELECT $1 FROM t");
  expect(prediction.parameters).toMatchObject([{ name: "$1", value: "" }]);
});
