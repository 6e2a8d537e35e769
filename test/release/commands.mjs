// The commands that the manual of 0.1.0 shows, on files of that release. Run with the path of its cli.js, this writes
// what it answered to recorded.json.
import { spawnSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import process from "node:process";
import { fileURLToPath, URL } from "node:url";

const HINTS = "test/release/hints.sql";
const DEVICE = "test/release/device.json";
const SNAPSHOT = "test/snapshots/format-1.sql";
const ONE = [HINTS, "--query", "SELECT * FROM events WHERE account = 7"];
const JSON_FORMAT = ["--format", "json"];

export const COMMANDS = {
  simulate: ["simulate", HINTS, "--set", "scanlens.device=ebs-gp3", "--param", "$1=7", "--runs", "2", ...JSON_FORMAT],
  "simulate with a profile": ["simulate", ...ONE, "--set", `scanlens.device=${DEVICE}`, ...JSON_FORMAT],
  "simulate on a snapshot": ["simulate", SNAPSHOT, "--query", "SELECT * FROM orders WHERE id < 90", ...JSON_FORMAT],
  "simulate an unknown table": ["simulate", HINTS, "--query", "SELECT * FROM nowhere", ...JSON_FORMAT],
  "simulate with a wrong setting": ["simulate", HINTS, "--set", "io_method=none"],
  advise: ["advise", HINTS, "--query", "SELECT * FROM events WHERE day = '2025-01-01'", ...JSON_FORMAT],
  "check within budget": ["check", HINTS, "--max-reads", "10000", "--max-time", "20s", ...JSON_FORMAT],
  "check over budget": ["check", HINTS, "--max-reads", "1", ...JSON_FORMAT],
  compare: [
    "compare",
    ...ONE,
    "--scenario",
    "more workers: io_workers=8",
    "--scenario",
    "io_method=io_uring",
    ...JSON_FORMAT,
  ],
  "compare with set-up": ["compare", ...ONE, "--setup", "VACUUM events", "--format", "markdown"],
  "compare for the best": ["compare", ...ONE, "--best", ...JSON_FORMAT],
  "compare as SQL": ["compare", ...ONE, "--best", "--format", "alter-system"],
  sweep: ["sweep", ...ONE, "--over", "effective_io_concurrency=1..256", "--across", "methods", ...JSON_FORMAT],
  "sweep two settings": [
    "sweep",
    ...ONE,
    "--over",
    "io_workers=1..4",
    "--over",
    "effective_io_concurrency=0..16+8",
    "--show",
    "speedup",
  ],
  "sweep as CSV": ["sweep", ...ONE, "--over", "io_workers=1..4", "--format", "csv"],
  measure: ["measure", ...ONE, "--plan", "test/release/plan.txt", ...JSON_FORMAT],
  "calibrate from fio": ["calibrate", "--fio", "test/ground-truth/device.fio.json", "--label", "Ours"],
  "calibrate from a plan": ["calibrate", "--plan", "test/release/plan.txt"],
  "calibrate's job": ["calibrate", "--print-job"],
  settings: ["settings"],
};

/** Such as "Plan.Node Type". The nodes below the top are left out, because a plan may change. */
function keysIn(value) {
  if (Array.isArray(value)) return value.flatMap(keysIn);
  if (value === null || typeof value !== "object") return [];
  const fields = Object.entries(value).filter(([key]) => key !== "Plans");
  return fields.flatMap(([key, field]) => [key, ...keysIn(field).map((inner) => `${key}.${inner}`)]);
}

/** What a program may rest on: the exit status, and the keys of JSON or the columns of CSV. */
export function answerOf(cli, words) {
  const { status, stdout } = spawnSync(process.execPath, [cli, ...words], { encoding: "utf8" });
  const isJson = /^(\{|\[\n)/.test(stdout);
  const keys = words.includes("csv") ? stdout.split(/\r?\n/)[0].split(",") : keysIn(isJson && JSON.parse(stdout));
  return { status, keys: [...new Set(keys)] };
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  const lines = Object.entries(COMMANDS).map(
    ([name, words]) => `"${name}": ${JSON.stringify(answerOf(process.argv[2], words))}`,
  );
  writeFileSync(new URL("recorded.json", import.meta.url), `{\n${lines.join(",\n")}\n}\n`);
}
