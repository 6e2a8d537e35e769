// What 0.1.0 promised. Its snapshots are also in test/snapshots, and the editor's stored state in test/vscode/stored.test.ts.
import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { parseDevice } from "../../src/settings/device";
import { CLI } from "../connection/helpers";
import { isNear, predicted, read } from "../script";
import { answerOf, COMMANDS } from "./commands.mjs";

const textOf = (name) => readFileSync(new URL(name, import.meta.url), "utf8");
const RECORDED = JSON.parse(textOf("recorded.json"));

test.for(Object.keys(COMMANDS))("%s has the same status, and every key that it had", (name) => {
  const { status, keys } = answerOf(CLI, COMMANDS[name]);
  expect([status, RECORDED[name].keys.filter((key) => !keys.includes(key))]).toEqual([RECORDED[name].status, []]);
});

test("a device profile opens whole", () => {
  const fields = JSON.parse(textOf("device.json"));
  expect({ scanlensDevice: 1, ...parseDevice(textOf("device.json"), "device.json") }).toMatchObject(fields);
});

test("hints with every option describe the table that they did", () => {
  const { queries, messages } = read(textOf("hints.sql"));
  const reads = queries.map((query) => predicted(query).summary.reads);
  expect(messages).toEqual([]);
  expect(reads).toEqual([15, 563].map((old) => expect.toSatisfy((ours) => isNear(ours, old))));
});
