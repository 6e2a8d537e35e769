import * as v from "valibot";
import { expect, test } from "vitest";
import { FromPage } from "../../src/vscode/panel/messages";
import { Action } from "../../src/vscode/report/messages";
import { PANEL_STATE, PARAMETER_VALUES, Stored } from "../../src/vscode/stored";

const MINE = { ...PANEL_STATE.initial, scenarios: [{ name: "Mine", changes: [["io_workers", "8"]], setup: "VACUUM" }] };

/** VS Code keeps JSON. */
function storageWith(value, key = PANEL_STATE.key) {
  const values = new Map([[key, value]]);
  return {
    get: (key) => values.get(key),
    update: async (key, next) => void values.set(key, JSON.parse(JSON.stringify(next))),
  };
}

test("scenarios come back after a reload, and so does the absence of a ready-made comparison", async () => {
  const storage = storageWith(undefined);
  await new Stored(storage, PANEL_STATE).change({ ...MINE, set: undefined });
  const { current, refusal } = new Stored(storage, PANEL_STATE);
  expect([current.scenarios, current.set, refusal]).toEqual([MINE.scenarios, undefined, undefined]);
});

test.each([
  [{ ...MINE, version: 2 }, /scanlens\.scenarios.* version 2, from a newer Scanlens/],
  [MINE, /damaged: "version"/],
  ["text", /damaged: "version"/],
  [null, /damaged: "version"/],
  [{ ...MINE, version: 1, scenarios: [{ changes: [["io_workers", 8]] }] }, /damaged: "scenarios.0.changes.0.1"/],
  [{ ...MINE, version: 1, scenarios: [null] }, /damaged: "scenarios.0"/],
  [{ ...MINE, version: 1, set: "constructor" }, /damaged: "set"/],
])("%j is refused, and not overwritten", async (stored, refusal) => {
  const storage = storageWith(stored);
  const state = new Stored(storage, PANEL_STATE);
  await state.change(MINE);
  expect(state.refusal).toMatch(refusal);
  expect([state.current, storage.get(PANEL_STATE.key)]).toEqual([MINE, stored]);
});

test("a refused value is replaced only once it has been handed over", async () => {
  const storage = storageWith({ version: 9 });
  const state = new Stored(storage, PANEL_STATE);
  await expect(state.setAside(() => Promise.reject(new Error("no editor")))).rejects.toThrow();
  expect(storage.get(PANEL_STATE.key)).toEqual({ version: 9 });
  let kept;
  await state.setAside(async (json) => (kept = JSON.parse(json)));
  expect([kept, storage.get(PANEL_STATE.key).version]).toEqual([{ version: 9 }, 1]);
});

test("version 1 of the panel's state opens whole", () => {
  const scenarios = [{ name: "Mine", changes: [["$1", "7"]], setup: "VACUUM", query: "SELECT 1" }, { changes: [] }];
  const axes = [
    { name: "limit", values: "1..8" },
    { name: "io_workers", values: "" },
  ];
  const state = { tab: "sweep", set: "rules", scenarios, axes, metric: "wait" };
  expect(new Stored(storageWith({ ...state, version: 1 }), PANEL_STATE).current).toEqual(state);
});

test("version 1 of the parameter values opens whole, and damaged ones are refused and not overwritten", async () => {
  const byQuery = [
    [
      "SELECT $1, :b",
      [
        ["$1", "42"],
        [":b", "'open'"],
      ],
    ],
  ];
  const whole = storageWith({ version: 1, byQuery }, "scanlens.parameters");
  expect(new Stored(whole, PARAMETER_VALUES).current).toEqual({ byQuery });

  const damaged = { version: 1, byQuery: [["SELECT $1", null]] };
  const storage = storageWith(damaged, "scanlens.parameters");
  const values = new Stored(storage, PARAMETER_VALUES);
  await values.change({ byQuery });
  expect(values.refusal).toBe(
    'The stored parameter values (scanlens.parameters) are damaged: "byQuery.0.1" cannot be read.',
  );
  expect(storage.get("scanlens.parameters")).toEqual(damaged);
});

test("a page's message is checked", () => {
  expect(v.is(FromPage, { kind: "state", state: MINE })).toBe(true);
  expect(v.is(FromPage, { kind: "state", state: { ...MINE, axes: [] } })).toBe(false);
  expect(v.is(FromPage, { kind: "copy-document", format: "html" })).toBe(false);
  expect(v.is(Action, { kind: "use-remedy", index: 0 })).toBe(true);
  expect(v.is(Action, { kind: "use-remedy" })).toBe(false);
});
