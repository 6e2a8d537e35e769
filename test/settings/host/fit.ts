// Fits the costs of src/settings/host.ts, and prints them. docs/io-model.md has the method and the command.
import { existsSync, readFileSync, readdirSync } from "node:fs";
import { argv } from "node:process";
import { resolveHost } from "../../../src/settings/host";
import { DEFAULT_SETTINGS } from "../../../src/settings/settings";
import { predicted, read } from "../../script";

/** Guesses from what each step does. They decide whatever the recordings cannot tell apart. */
// prettier-ignore
const SCAN_GUESSES = {
  queryStartUs: 15, seqRowUs: 0.02, indexEntryUs: 0.005, indexRowUs: 0.03, bitmapRowUs: 0.05, deformColumnUs: 0.003,
  heapFetchUs: 0.05, heapPageUs: 0.25, indexPageUs: 1, operatorUs: 0.015, bitmapInsertUs: 0.03, bitmapPageUs: 0.5,
  sortComparisonUs: 0.015, sortRowUs: 0.08, aggregateRowUs: 0.02, hashRowUs: 0.06, bufferHitUs: 0.1, bufferMissUs: 0.3,
  systemCallUs: 1.3, copyBlockUs: 0.7, allocateFolioUs: 1, directBlockUs: 1.4, checksumBlockUs: 0.5, signalUs: 8,
  wakeUpUs: 24, contextSwitchUs: 18,
};
// prettier-ignore
const ROW_GUESSES = {
  deformVarlenaUs: 0.002, rowCacheMissUs: 0.03, varlenaUs: 0.025, functionUs: 0.06, likeByteUs: 0.0012,
  characterUs: 0.007, groupUs: 0.15, hashJoinRowUs: 0.045, hashProbeUs: 0.25,
};
/** The costs of wide and typed rows are fitted apart, to the cached tables alone, with the others held. */
const FITS_ROWS = argv[2] === "rows";
const GUESSES = FITS_ROWS ? ROW_GUESSES : SCAN_GUESSES;
const NAMES = Object.keys(GUESSES);
/** Halving or doubling a guess counts as much as missing one time by a quarter. */
const PULL = 0.1;
const STEP = 0.2;

const TRUTH = "test/ground-truth";
const MACHINE = {
  "scanlens.device": `${TRUTH}/device.fio.json`,
  "scanlens.read_ahead_kb": "512",
  "scanlens.cpus": "2",
};

function casesIn(folder) {
  if (!existsSync(`${folder}/cases.json`)) return [];
  const setup = readFileSync(`${folder}/setup.sql`, "utf8");
  // A very short run that reads is mostly the machine waking up, which is not modelled.
  return JSON.parse(readFileSync(`${folder}/cases.json`, "utf8"))
    .filter(
      ({ group = "scan", cache, measured }) => group === "scan" && (cache === "warm" || measured["Execution Time"] > 3),
    )
    .map(({ sql, cache, settings, measured }) => {
      const { queries } = read(`${setup};\n${sql}`, { ...MACHINE, "scanlens.cache": cache, ...settings });
      return { query: queries.at(-1), measured };
    });
}

const RECORDINGS = FITS_ROWS ? [] : readdirSync(TRUTH).map((name) => `${TRUTH}/${name}`);
const CASES = [...RECORDINGS, "test/settings/host"].flatMap(casesIn);

const costsAt = (logs) => Object.fromEntries(NAMES.map((name, at) => [name, GUESSES[name] * Math.exp(logs[at])]));
const dot = (a, b) => a.reduce((sum, value, at) => sum + value * b[at], 0);

/** log(predicted / real) of each case's time and I/O time. A tenth of the time keeps a tiny wait from dominating. */
function errorsAt(logs) {
  Object.assign(resolveHost(DEFAULT_SETTINGS), costsAt(logs));
  return CASES.flatMap(({ query, measured }) => {
    const { explain } = predicted(query);
    const realMs = measured["Execution Time"];
    const wait = (run) => (run.Plan?.["Shared I/O Read Time"] ?? 0) + realMs / 10;
    return [Math.log(explain["Execution Time"] / realMs), Math.log(wait(explain) / wait(measured))];
  });
}

/** Least squares, one cost at a time, as if the errors changed linearly from `logs`. */
function improve(logs, slopes) {
  const next = [...logs];
  let errors = errorsAt(logs);
  console.log(`root mean square error ${Math.sqrt(dot(errors, errors) / errors.length).toFixed(3)}`);
  for (let sweep = 0; sweep < 500; sweep++) {
    for (const [at, slope] of slopes.entries()) {
      const change = -(dot(slope, errors) + PULL * next[at]) / (dot(slope, slope) + PULL);
      next[at] += change;
      errors = errors.map((error, row) => error + change * slope[row]);
    }
  }
  return next;
}

function slopesAt(logs) {
  const errors = errorsAt(logs);
  return logs.map((log, at) => errorsAt(logs.with(at, log + STEP)).map((error, row) => (error - errors[row]) / STEP));
}

let logs = NAMES.map(() => 0);
const slopes = slopesAt(logs);
for (let round = 0; round < 4; round++) logs = improve(logs, slopes);
for (const [name, cost] of Object.entries(costsAt(logs))) console.log(`${name}: ${Number(cost.toPrecision(2))},`);
