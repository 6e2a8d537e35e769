// Every query of the ground truth in a warm process, and a sweep.
import { readFileSync } from "node:fs";
import { ScenarioRunner, BASELINE, finished, sweep } from "../core";
import { casesOf } from "../accuracy/score";
import { predicted, read } from "../script";
import { median, medianMs, show } from "./timing";

const cases = ["scan", "prefetch", "query"].flatMap((group) => casesOf(group));
const predict = ({ query }) => predicted(query, { previewPatch: false });
cases.forEach(predict);
const timed = [];
for (const each of cases) timed.push({ ...each, ms: await medianMs(() => predict(each), 3) });
timed.sort((a, b) => b.ms - a.ms);
show(`the ground truth's ${cases.length} queries: median`, median(timed.map(({ ms }) => ms)), "ms", 10);
show("  over 100 ms", timed.filter(({ ms }) => ms > 100).length, "", 0);
for (const { dataSet, name, ms } of timed.slice(0, Number(process.env.SLOWEST ?? 3)))
  show(`  ${dataSet}/${name}`, ms, "ms", 100);

const text = `${readFileSync("test/ground-truth/layouts/setup.sql", "utf8")}\nSELECT * FROM m WHERE scattered BETWEEN 500000 AND 505000`;
const [query] = read(text).queries;
const axis = { name: "effective_io_concurrency", values: "1..100+1" };
show(
  "a sweep of effective_io_concurrency from 1 to 100",
  await medianMs(() => finished(sweep(new ScenarioRunner(query), [BASELINE], [axis])), 3),
  "ms",
  1000,
);
