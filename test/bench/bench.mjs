// npm run bench. Each figure is a ratio of medians from one run, so it does not depend on the machine's speed.
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { performance } from "node:perf_hooks";
import { execPath, stdout } from "node:process";

const ROUNDS = 7;
const root = `${import.meta.dirname}/../..`;
const small = readFileSync(`${root}/test/ground-truth/one-row-per-page/setup.sql`, "utf8");
const large = small.replaceAll("400000", "10000000");

function answerMs(input, query) {
  const startMs = performance.now();
  execFileSync(execPath, [`${root}/dist/cli.js`, "simulate", "-", "--query", query], { input });
  return performance.now() - startMs;
}

const median = (values) => values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)];

stdout.write("one-row-per-page: the command's time with 400,000 rows, with 10 million, and their ratio\n");
for (const query of [
  "SELECT * FROM t WHERE sk >= 123456 ORDER BY sk LIMIT 1",
  "SELECT * FROM t WHERE sk >= 123456 ORDER BY sk LIMIT 10000",
  "SELECT * FROM t WHERE sk BETWEEN 100000 AND 120000",
  "SELECT * FROM t ORDER BY sk",
  "SELECT * FROM t",
]) {
  const rounds = Array.from({ length: ROUNDS }, () => [small, large].map((setup) => answerMs(setup, query)));
  const [smallMs, largeMs] = [0, 1].map((size) => median(rounds.map((round) => round[size])));
  const times = [smallMs, largeMs].map((ms) => `${ms.toFixed(0)} ms`.padStart(9)).join("");
  stdout.write(`${query.padEnd(60)}${times}${(largeMs / smallMs).toFixed(2).padStart(7)}\n`);
}
