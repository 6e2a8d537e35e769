// Scores predictions against test/ground-truth, by the measures of its README.
import { existsSync, readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { isNear, joinsOf, nodesOf, predicted, read, scansOf } from "../script";

/** Ours, or a recording of `npm run record`. */
export const TRUTH = process.env.GROUND_TRUTH ?? join(import.meta.dirname, "../ground-truth");

/** The machine that it was recorded on. */
export const MACHINE = {
  "scanlens.device": join(TRUTH, "device.fio.json"),
  ...JSON.parse(readFileSync(join(TRUTH, "machine.json"), "utf8")),
};

const qError = (a, b, slack) => Math.max((a + slack) / (b + slack), (b + slack) / (a + slack));
const sameBlocks = (ours, real, { exact }) => (exact ? Math.abs(ours - real) <= 0.02 * real + 1 : isNear(ours, real));

/** How to read each measure off a run, and when two readings agree. */
const MEASURES = {
  plan: [(run) => scansOf(run.Plan), (ours, real) => ours === real],
  joins: [(run) => joinsOf(run.Plan) || undefined, (ours, real) => ours === real],
  cost: [(run) => run.Plan["Total Cost"], (ours, real) => qError(ours, real, 0.1) <= 1.05],
  rows: [(run) => run.Plan["Actual Rows"], (ours, real) => isNear(ours, real)],
  reads: [(run) => run.Plan["Shared Read Blocks"], sameBlocks],
  accesses: [(run) => run.Plan["Shared Read Blocks"] + run.Plan["Shared Hit Blocks"], sameBlocks],
  calls: [(run) => run["Read Calls"], (ours, real) => isNear(ours, real, 0.1)],
  requests: [(run) => run["Device Requests"], (ours, real) => qError(ours, real, 10) <= 1.3],
  distance: [
    (run) =>
      nodesOf(run.Plan)
        .map((node) => node["Average Prefetch Distance"])
        .find((distance) => distance > 0),
    (ours, real) => qError(ours, real, 1) <= 1.3,
  ],
  wait: [
    (run) => run.Plan["Shared I/O Read Time"],
    (ours, real, { measured }) => qError(ours, real, 0.5 + 0.1 * measured["Execution Time"]) <= 1.5,
  ],
};

/** The cases of a data set are one script, so that its tables are worked out once. */
function readDataSet(name, group, source) {
  const cases = JSON.parse(readFileSync(join(TRUTH, name, "cases.json"), "utf8")).filter(
    (each) => each.group === group,
  );
  const statements = cases.map(({ server, cache, settings, sql }) => {
    const pool = server === "index-prefetch" && { io_workers: 3 };
    const all = { "scanlens.server": server, "scanlens.cache": cache, ...pool, ...settings };
    return ["RESET ALL", ...Object.entries(all).map(([key, value]) => `SET ${key} = '${value}'`), sql, ""].join(";\n");
  });
  const { queries } = read(
    readFileSync(join(TRUTH, name, source === "dump" ? "dump.sql" : "setup.sql"), "utf8") + statements.join(""),
    MACHINE,
  );
  return cases.map((each, at) => ({
    ...each,
    exact: each.exact && source === "script",
    dataSet: name,
    // A load that reads a table is a query too, so the cases are the last ones.
    query: queries.at(at - cases.length),
  }));
}

export function casesOf(group, source = "script") {
  const names = readdirSync(TRUTH).filter((name) => existsSync(join(TRUTH, name, "cases.json")));
  return names.flatMap((name) => readDataSet(name, group, source));
}

/** The percentage of cases that agree on each measure, and the q-error of the time. */
export function score(all) {
  const cases = all.map((each) => ({
    ...each,
    run: predicted(each.query, { previewPatch: false }).explain,
  }));
  const shares = Object.entries(MEASURES).map(([measure, [reading, agrees]]) => {
    const measured = cases.filter((each) => reading(each.measured) != null);
    const agreeing = measured.filter((each) => agrees(reading(each.run), reading(each.measured), each));
    return [measure, (100 * agreeing.length) / measured.length];
  });
  const errors = cases.map(({ run, measured }) => qError(run["Execution Time"], measured["Execution Time"], 0.5));
  const rank = (share) => errors.toSorted((a, b) => a - b)[Math.ceil(share * errors.length) - 1];
  return {
    cases: cases.length,
    shares: Object.fromEntries(shares.filter(([, share]) => !Number.isNaN(share))),
    time: { median: rank(0.5), p90: rank(0.9) },
    baseline: baselineOf(cases),
  };
}

/** The same errors for the planner's cost times the constant that suits the cold cases best. */
function baselineOf(cases) {
  const cold = cases
    .filter(({ cache }) => cache === "cold")
    .map(({ measured }) => [measured.Plan["Total Cost"], measured["Execution Time"]]);
  const errorsAt = (msPerCost) => cold.map(([cost, ms]) => qError(cost * msPerCost, ms, 0.5)).sort((a, b) => a - b);
  const rank = (errors, share) => errors[Math.ceil(share * errors.length) - 1];
  const [best] = cold.map(([cost, ms]) => errorsAt(ms / cost)).sort((a, b) => rank(a, 0.5) - rank(b, 0.5));
  return { median: rank(best, 0.5), p90: rank(best, 0.9) };
}
