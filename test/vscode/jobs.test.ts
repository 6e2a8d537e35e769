import { performance } from "node:perf_hooks";
import { expect, onTestFinished, test, vi } from "vitest";
import { Workspace } from "../../src/workspace";
import { PANEL_STATE } from "../../src/vscode/stored";
import { runJob } from "../../src/vscode/worker/jobs";

const workspace = await Workspace.open();
const text = "CREATE TABLE t (a int);\n  SELECT a FROM t; -- all\n\nSELECT count(*) FROM t;\n";
const source = { name: "a.sql", text };

function run(job, input, { settings = [], cancelFlag = new Int32Array(1), report = () => {} } = {}) {
  return runJob(
    {
      id: 0,
      job,
      input,
      cancelFlag,
      heartbeat: new Int32Array(1),
      context: { settings, schema: [], parameters: [], nowMs: 0, folders: [], trusted: true },
    },
    workspace,
    report,
  );
}

test("each query has a lens at its start", async () => {
  const lenses = await run("lenses", source);
  expect(lenses.map(({ offset }) => offset)).toEqual([text.indexOf("SELECT"), text.lastIndexOf("SELECT")]);
});

test("slow lenses are reported as they come, the first figures before the refined ones", async () => {
  let nowMs = 0;
  const clock = vi.spyOn(performance, "now").mockImplementation(() => (nowMs += 1000));
  onTestFinished(() => clock.mockRestore());
  const text = `CREATE TABLE r AS SELECT i, floor(random() * 1e5) AS k FROM generate_series(1, 100000) i;
    CREATE INDEX ON r (k); ANALYZE r; SELECT * FROM r ORDER BY k LIMIT 20000; SELECT count(*) FROM r;`;
  const reports = [];
  const report = (soFar) => reports.push(soFar.map(({ title }) => title));
  const titles = (await run("lenses", { name: "slow.sql", text }, { report })).map(({ title }) => title);
  expect(reports[0]).toEqual([expect.stringMatching(/^refining… · .* Index Scan · [\d,]+ reads/)]);
  expect(reports).toContainEqual([titles[0]]);
  expect(titles).toEqual([expect.stringContaining("unreleased patch"), expect.not.stringContaining("refining")]);

  reports.length = 0;
  await run("lenses", { name: "slow.sql", text }, { report });
  expect(reports).toEqual([]);
});

test("a job that is cancelled after it starts predicts no more", async () => {
  const cancelFlag = new Int32Array(1);
  const lenses = run("lenses", { ...source, text: text.replace("a int", "a bigint") }, { cancelFlag });
  cancelFlag[0] = 1;
  expect(await lenses).toEqual([]);
});

test.each(["  SELECT a", "a FROM", "; --", "all"])("a cursor before %j is in the first query", async (at) => {
  const simulation = await run("simulate", { attempts: [{ sources: [source], offset: text.indexOf(at) }] });
  expect(simulation.prediction.query).toBe("SELECT a FROM t");
});

test("a cursor in DDL is in no query", async () => {
  expect((await run("simulate", { attempts: [{ sources: [source], offset: 3 }] })).reason).toMatch(/no query here/);
});

test("a wrong editor setting silences the lenses, and is the command's reason", async () => {
  const settings = [["work_mem", "plenty"]];
  expect(await run("lenses", source, { settings })).toEqual([]);
  expect((await run("simulate", { attempts: [{ sources: [source] }] }, { settings })).reason).toMatch(/work_mem/);
});

const study = (state, offset = text.indexOf("SELECT")) =>
  run("study", { attempts: [{ sources: [source], offset }], state: { ...PANEL_STATE.initial, ...state } });

test("the panel's own scenarios follow the ready-made ones", async () => {
  const answer = await study({ set: "methods", scenarios: [{ changes: [["limit", "1"]] }] });
  expect(answer.study.rows[answer.firstOwn]).toMatchObject({ name: "LIMIT 1", result: { verdict: "faster" } });
  expect(structuredClone(answer)).toEqual(answer);
});

test("a wrong sweep keeps the panel's menus, so that it can be put right", async () => {
  const answer = await study({ tab: "sweep", axes: [{ name: "io_workers", values: "many" }] });
  expect(answer.problem).toMatch(/invalid value "many"/);
  expect(answer.menus.factors).toContainEqual(expect.objectContaining({ name: "io_workers", now: "3" }));
});

test("the panel's remembered results are not those of another query", async () => {
  const planAt = async (offset) => (await study({ set: undefined }, offset)).study.rows[0].result.plan;
  expect(await planAt(text.indexOf("SELECT"))).not.toContain("Aggregate");
  expect(await planAt(text.lastIndexOf("SELECT"))).toContain("Aggregate");
});
