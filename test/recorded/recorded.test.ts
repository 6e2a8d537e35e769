// Each NAME.sql against what PostgreSQL 18.6 did with it, which record.mjs wrote to NAME.json.
import { readFileSync, readdirSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { isNear, predicted, read, scansOf } from "../script";

/** The plan and the rows are right, but the blocks are not. */
const KNOWN_MISSES = {
  "SELECT * FROM e WHERE zigzag < 3000 ORDER BY zigzag": "an order that falls and then rises is assumed scattered",
  "SELECT * FROM e WHERE kind = 'rare' ORDER BY at DESC LIMIT 10": "where ten rare rows lie is chance",
  "SELECT * FROM jobs WHERE state = 'queued'": "a load does not fill the gaps that an earlier one left",
  "SELECT * FROM months WHERE m = '2020-02-01' ORDER BY n": "a cycle is assumed scattered after a LIMIT",
};

const contentsOf = (file) => readFileSync(`${import.meta.dirname}/${file}`, "utf8");
const scripts = readdirSync(import.meta.dirname).filter((file) => file.endsWith(".sql"));

describe.for(scripts)("%s", (file) => {
  const recorded = JSON.parse(contentsOf(file.replace(/sql$/, "json")));
  const { queries: all, messages } = read(contentsOf(file), { max_parallel_workers_per_gather: "0" });
  // The loads were not recorded.
  const queries = all.filter(({ text }) => !/^(insert|create)/i.test(text));

  test("is read whole", () => {
    expect(messages).toEqual([]);
    expect(queries).toHaveLength(recorded.length);
  });

  test.for(queries.map((query, at) => [query.text, at]))("%s", ([text, at]) => {
    const [ours, real] = [predicted(queries[at]).explain.Plan, recorded[at]];
    expect(scansOf(ours)).toBe(scansOf(real));
    const blocks = (plan) => [plan["Shared Read Blocks"], plan["Shared Read Blocks"] + plan["Shared Hit Blocks"]];
    expect(ours["Actual Rows"]).toSatisfy((rows) => isNear(rows, real["Actual Rows"]));
    const agrees = blocks(ours).every((count, index) => isNear(count, blocks(real)[index]));
    expect(agrees, `reads and accesses ${blocks(ours)} for ${blocks(real)}`).toBe(!(text in KNOWN_MISSES));
  });
});
