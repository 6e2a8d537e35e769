import { expect, test } from "vitest";
import { INITIAL_STATE, STORAGE_KEY, StoredState } from "../../src/vscode/panel/state";

const MINE = { ...INITIAL_STATE, scenarios: [{ name: "Mine", changes: [["io_workers", "8"]], setup: "VACUUM" }] };

/** VS Code keeps JSON. */
function storageWith(value) {
  const values = new Map([[STORAGE_KEY, value]]);
  return {
    get: (key) => values.get(key),
    update: async (key, next) => void values.set(key, JSON.parse(JSON.stringify(next))),
  };
}

test("scenarios come back after a reload, and so does the absence of a ready-made comparison", async () => {
  const storage = storageWith(undefined);
  await new StoredState(storage).change({ ...MINE, set: undefined });
  const { current, refusal } = new StoredState(storage);
  expect([current.scenarios, current.set, refusal]).toEqual([MINE.scenarios, undefined, undefined]);
});

test.each([
  [{ ...MINE, version: 2 }, /scanlens\.scenarios.* version 2, from a newer Scanlens/],
  [MINE, /damaged: "version"/],
  ["text", /damaged: "version"/],
  [null, /damaged: "version"/],
  [{ ...MINE, version: 1, scenarios: [{ changes: [["io_workers", 8]] }] }, /damaged: "scenarios"/],
  [{ ...MINE, version: 1, scenarios: [null] }, /damaged: "scenarios"/],
  [{ ...MINE, version: 1, set: "constructor" }, /damaged: "set"/],
])("%j is refused, and not overwritten", async (stored, refusal) => {
  const storage = storageWith(stored);
  const state = new StoredState(storage);
  await state.change(MINE);
  expect(state.refusal).toMatch(refusal);
  expect([state.current, storage.get(STORAGE_KEY)]).toEqual([MINE, stored]);
});

test("a refused value is replaced only once it has been handed over", async () => {
  const storage = storageWith({ version: 9 });
  const state = new StoredState(storage);
  await expect(state.setAside(() => Promise.reject(new Error("no editor")))).rejects.toThrow();
  expect(storage.get(STORAGE_KEY)).toEqual({ version: 9 });
  let kept;
  await state.setAside(async (json) => (kept = JSON.parse(json)));
  expect([kept, storage.get(STORAGE_KEY).version]).toEqual([{ version: 9 }, 1]);
});

test("a malformed state from the page is ignored", async () => {
  const state = new StoredState(storageWith(undefined));
  await state.change({ ...MINE, axes: [] });
  expect(state.current).toBe(INITIAL_STATE);
});
