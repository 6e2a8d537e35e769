import { stdout } from "node:process";
import { expect, test } from "vitest";
import { predicted } from "../script";
import { casesOf } from "./score";

const percent = (cases, holds) => (100 * cases.filter(holds).length) / cases.length;

test.for([
  { source: "script", inside: 100, narrow: 85 },
  { source: "dump", inside: 95, narrow: 35 },
])("the recorded reads lie in the range from a $source", ({ source, inside, narrow }) => {
  const cases = ["scan", "query"]
    .flatMap((group) => casesOf(group, source))
    .map(({ dataSet, name, query, measured }) => {
      const [low, high] = predicted(query, { previewPatch: false }).explain["Read Blocks Range"];
      return { name: `${dataSet}/${name}`, low, high, real: measured.Plan["Shared Read Blocks"] };
    });
  const isInside = ({ low, high, real }) => low / 1.25 - 4 <= real && real <= 1.25 * high + 5;
  const isNarrow = ({ low, high }) => high + 20 <= 2 * (low + 20);
  const missed = cases.filter((each) => !isInside(each));
  stdout.write(`ranges from ${source}: inside ${percent(cases, isInside)}%, narrow ${percent(cases, isNarrow)}%\n`);
  expect(percent(cases, isInside), JSON.stringify(missed)).toBeGreaterThanOrEqual(inside);
  expect(percent(cases, isNarrow)).toBeGreaterThanOrEqual(narrow);
});
