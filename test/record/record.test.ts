import { spawnSync } from "node:child_process";
import { chmodSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { env, execPath, platform } from "node:process";
import { expect, test } from "vitest";
import { useFolder } from "../connection/helpers";
import { hasPostgres } from "../connection/server.mjs";

const folder = useFolder();

test.runIf(platform === "linux" && hasPostgres())("a recording has each cache state, and is never overwritten", () => {
  const cases = [
    ["18", "cold"],
    ["18", "warm"],
    ["17", "cold"],
  ].map(([server, cache]) => ({
    name: cache,
    server,
    cache,
    settings: { io_combine_limit: "1" },
    sql: "SELECT * FROM t",
  }));
  chmodSync(folder, 0o755);
  mkdirSync(join(folder, "cases/small"), { recursive: true });
  writeFileSync(
    join(folder, "cases/small/setup.sql"),
    "CREATE TABLE t AS SELECT generate_series(1, 22600) a; VACUUM t",
  );
  writeFileSync(join(folder, "cases/small/cases.json"), JSON.stringify(cases));
  const given = { GROUND_TRUTH: join(folder, "cases"), FIO_JSON: "test/ground-truth/device.fio.json" };
  const record = () =>
    spawnSync(execPath, ["test/record/record.mjs", join(folder, "out")], {
      env: { ...env, ...given },
      encoding: "utf8",
    });

  expect(record()).toMatchObject({ status: 0, stderr: "" });
  const [cold, warm, ...others] = JSON.parse(readFileSync(join(folder, "out/small/cases.json"), "utf8"));
  const blocks = cold.measured.Plan["Shared Read Blocks"];
  expect(blocks).toBeGreaterThanOrEqual(100);
  expect(cold.measured["Read Calls"]).toBe(blocks);
  expect(warm.measured).toMatchObject({ "Read Calls": 0, Plan: { "Shared Hit Blocks": blocks } });
  expect(others).toEqual([]);
  expect(record()).toMatchObject({ status: 2, stderr: expect.stringContaining("is not empty") });
});
