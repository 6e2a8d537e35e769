import { expect, test } from "vitest";
import { refuseLacking } from "../../src/settings/availability";
import { SERVERS, SERVER_NAMES, settingsFrom } from "../../src/settings/settings";
import { prediction, read } from "../script";

const on = (server, ...assignments) => settingsFrom([...assignments, ["scanlens.server", server]]);

test("a server brings its own defaults, wherever it is named", () => {
  expect(on("17")).toMatchObject({ effective_io_concurrency: 1, io_method: "sync", data_checksums: false });
  expect(on("17", ["effective_io_concurrency", "16"]).effective_io_concurrency).toBe(16);
  expect(on("18", ["scanlens.server", "17"]).effective_io_concurrency).toBe(16);
  expect(on("index-prefetch")["scanlens.prefetch_start"]).toBe("block-switches");
  expect(on("index-prefetch-2025")["scanlens.prefetch_start"]).toBe("second-leaf");
});

test("a setting that the server lacks is checked, and ignored", () => {
  expect(on("17", ["io_method", "io_uring"]).io_method).toBe("sync");
  expect(() => on("17", ["io_method", "posix"])).toThrow("invalid value");
  expect(() => on("17", ["io_combine_limit", "1MB"])).toThrow("on PostgreSQL 17: it must be from 8kB to 256kB");
});

test("io_workers pins a pool that sizes itself", () => {
  expect(on("19", ["io_workers", "5"])).toMatchObject({ io_min_workers: 5, io_max_workers: 5 });
  expect(on("19", ["io_workers", "5"], ["io_max_workers", "9"])).toMatchObject({
    io_min_workers: 5,
    io_max_workers: 9,
  });
});

test.for([
  ["17", "io_method = worker", /^PostgreSQL 17 has no io_method; it needs scanlens.server = 18, 19/, "18"],
  ["18", "io_max_workers = 4", /it needs scanlens.server = 19 or index-prefetch \(unreleased\)$/, "19"],
  ["19", "enable_indexscan_prefetch = off", /\(unreleased\), or scanlens.device = neon$/, "index-prefetch"],
])("on %s, SET %s is a warning whose fix removes it", ([server, set, text, fixed]) => {
  const messagesOn = (name) => read(`SET scanlens.server = '${name}'; SET ${set};`).messages;
  expect(messagesOn(server)).toMatchObject([
    { severity: "warning", text: expect.stringMatching(text), fix: ["scanlens.server", fixed] },
  ]);
  expect(messagesOn(fixed)).toEqual([]);
});

test("Neon has its settings on any version", () => {
  const neon = ["scanlens.device", "neon"];
  expect(on("17", ["enable_indexonlyscan_prefetch", "off"], neon).enable_indexonlyscan_prefetch).toBe(false);
  expect(read("SET enable_indexonlyscan_prefetch = off").messages[0].fix).toEqual(neon);
});

test("what a real server would refuse is an error, and the rest an assumption", () => {
  expect(() => refuseLacking(on("17"), [["IO_METHOD", "sync"]])).toThrow("has no io_method");
  expect(() => refuseLacking(on("18"), [["scanlens.prefetch_start", "always"]])).not.toThrow();
  const { explain } = prediction(
    "CREATE TABLE t (a int); SET io_workers = 8; SET scanlens.server = 17; SELECT * FROM t",
  );
  expect(explain.Assumptions).toContainEqual(expect.stringMatching(/has no io_workers;.* It is ignored\.$/));
});

test.for(SERVER_NAMES)("%s is labelled as unreleased if and only if it is a patch", (server) => {
  const { lens, explainText, explain } = prediction("CREATE TABLE t (a int); SELECT * FROM t LIMIT 1", {
    "scanlens.server": server,
  });
  for (const text of [lens, explainText, explain.Server])
    expect(text.includes("unreleased")).toBe(SERVERS[server].indexPrefetch !== undefined);
});
