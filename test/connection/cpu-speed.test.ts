import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { importSnapshot } from "../../src/connection";
import { steadyAssignment } from "../../src/connection/import/clock";
import { measureCpu } from "../../src/connection/import/cpu-speed";
import { withSession } from "../../src/connection/session";
import { momentOf } from "../../src/sources/snapshot/moment";
import { read } from "../script";
import { useFolder, useServer } from "./helpers";
import { allPostgresBins, hasPostgres } from "./server.mjs";

/** A server that takes `timeOf(n)` ms for its nth timed statement. */
function fakeSession(timeOf, { hugePages = false } = {}) {
  const session = {
    timed: 0,
    set: async () => undefined,
    async rows(sql) {
      if (!sql.startsWith("EXPLAIN")) return hugePages ? [{}] : [];
      return [{ "QUERY PLAN": [{ "Execution Time": timeOf(session.timed++) }] }];
    },
  };
  return session;
}

test("a server that takes twice as long has half the speed, and twice the cost of a page fault", async () => {
  const [fast, slow] = [await measureCpu(fakeSession(() => 3)), await measureCpu(fakeSession(() => 6))];
  expect(slow.speed / fast.speed).toBeCloseTo(0.5);
  expect(slow.pageFaultUs / fast.pageFaultUs).toBeCloseTo(2);
});

test("a busy server, which delays most runs, measures as an idle one does", async () => {
  expect(await measureCpu(fakeSession((run) => (run % 4 === 2 ? 3 : 30)))).toEqual(
    await measureCpu(fakeSession(() => 3)),
  );
});

test("with huge pages there are no faults to count", async () => {
  expect(await measureCpu(fakeSession(() => 3, { hugePages: true }))).toMatchObject({ pageFaultUs: 0 });
});

test("a distant server gets only a few rounds", async () => {
  const session = fakeSession(() => 3);
  const now = vi.spyOn(performance, "now").mockImplementation(() => 200 * session.timed);
  onTestFinished(() => now.mockRestore());
  await measureCpu(session);
  expect(session.timed).toBe(10);
});

test.for([
  ["0.8", 1.1, "0.8"],
  ["0.8", 0.6, "0.8"],
  ["0.8", 1.2345, "1.2"],
  ["0.8", 0.5, "0.5"],
  [undefined, 0.777, "0.78"],
  [undefined, Infinity, "100"],
])("after a speed of %s, a measured %s is written as %s", ([before, measured, written]) => {
  const line = (value) => `ALTER SYSTEM SET scanlens.cpu_speed = '${value}';`;
  const old = before ? `-- Note\r\n${line(before)}\r\n` : "";
  expect(steadyAssignment("scanlens.cpu_speed", measured, old)).toBe(line(written));
});

describe.runIf(hasPostgres()).each(allPostgresBins)("on %s, for a user with no privileges", (bin) => {
  const server = useServer({ bin }, "CREATE TABLE t (a int); CREATE ROLE alice LOGIN PASSWORD 'hunter2';");
  const folder = useFolder();
  const connection = () => ({ env: server.env, target: server.url("postgres", "alice:hunter2") });

  test("the probes read no table, and write no temporary file", async () => {
    const plans = await withSession(connection(), async (session) => {
      const rows = vi.fn(session.rows);
      await session.set({ work_mem: "64kB" });
      await measureCpu({ ...session, rows });
      const timed = new Set(rows.mock.calls.map(([sql]) => sql).filter((sql) => sql.startsWith("EXPLAIN")));
      const all = [];
      for (const sql of timed) all.push(await session.rows(sql.replace("ANALYZE", "ANALYZE, BUFFERS")));
      return all.map(([row]) => row["QUERY PLAN"][0].Plan);
    });
    expect(plans.map((plan) => plan["Temp Written Blocks"])).toEqual([0, 0, 0, 0]);
    expect(JSON.stringify(plans)).not.toContain("Relation Name");
  });

  test("a snapshot holds the server's time and speed, and the user can override the speed", async () => {
    const path = join(folder, "snapshot.sql");
    const serverUs = () => 1e6 * Number(server.psql("SELECT floor(extract(epoch FROM now()))"));
    const beforeUs = serverUs();
    await importSnapshot(path, connection());
    const text = readFileSync(path, "utf8");
    expect(momentOf(text)).toBeGreaterThanOrEqual(beforeUs);
    expect(momentOf(text)).toBeLessThanOrEqual(serverUs());
    const [imported, stated] = read(`${text}TABLE t; SET scanlens.cpu_speed = 77; TABLE t`).queries;
    expect(text).toContain(`scanlens.cpu_speed = '${imported.settings["scanlens.cpu_speed"]}'`);
    expect(imported.settings["scanlens.page_fault"]).toBeGreaterThan(0);
    expect(stated.settings["scanlens.cpu_speed"]).toBe(77);
  });
});
