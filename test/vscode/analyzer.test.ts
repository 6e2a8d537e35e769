import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { Analyzer } from "../../src/vscode/analyzer";
import { useFolder } from "../connection/helpers";

const WORKER = join(useFolder(), "worker.cjs");
writeFileSync(
  WORKER,
  `const { parentPort } = require("node:worker_threads");
  parentPort.on("message", ({ id, input }) => {
    if (input === "crash") throw new Error("out of luck");
    while (input === "hang");
    parentPort.postMessage({ id, output: input, isFinal: true });
  });`,
);

test.for([
  ["crash", "out of luck", 60_000],
  ["hang", "it stopped answering", 1500],
])("a worker that meets a %s ends its jobs, is reported once, and is replaced", async ([fault, reason, silenceMs]) => {
  const lost = [];
  const analyzer = new Analyzer(WORKER, undefined, (why) => lost.push(why), silenceMs);
  onTestFinished(() => analyzer.dispose());
  const run = (input) => analyzer.run("lenses", input, {});
  expect(await Promise.all([run(fault), run("waiting")])).toEqual([undefined, undefined]);
  expect(await run("next")).toBe("next");
  expect(lost).toEqual([reason]);
});
