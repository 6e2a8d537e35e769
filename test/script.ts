// What the tests of whole scripts share.
import { readFileSync } from "node:fs";
import { inOrder, loadParser, predict, readScript } from "./core";

await loadParser();

export const NOW_MS = Date.UTC(2026, 0, 1);

export function read(text, settings = {}) {
  const environment = {
    overrides: Object.entries(settings),
    nowMs: NOW_MS,
    readFile: (path) => readFileSync(path, "utf8"),
  };
  return readScript([{ name: "test.sql", text }], environment);
}

export function predicted(query, options = {}) {
  const outcome = predict(query, options);
  if (outcome.kind !== "predicted") throw new Error(`${query.text} was not predicted: ${outcome.reason}`);
  return outcome.prediction;
}

/** The prediction for the script's last query. */
export function prediction(text, settings = {}, options = {}) {
  return predicted(read(text, settings).queries.at(-1), options);
}

/** The statements of a second file, migrations and plain INSERTs among them. */
export function changes(setup, text, settings = {}) {
  const sources = [
    { name: "setup.sql", text: setup },
    { name: "change.sql", text },
  ];
  const script = readScript(sources, { overrides: Object.entries(settings), nowMs: NOW_MS });
  return inOrder(script.queries, script.changes).filter(({ source }) => source === "change.sql");
}

/** The prediction for the first of them. */
export const change = (setup, text, settings) => predicted(changes(setup, text, settings)[0]);

export function tableOf(text, name = "t") {
  return read(`${text};\nSELECT FROM ${name}`).queries.at(-1).catalog.table({ name });
}

export const nodesOf = (plan) => [plan, ...(plan.Plans ?? []).flatMap(nodesOf)];

/** The scans of an EXPLAIN plan: node type, direction, and index or table. */
export function scansOf(plan) {
  return nodesOf(plan)
    .filter((node) => node["Relation Name"] ?? node["Index Name"])
    .map((node) => [node["Node Type"], node["Scan Direction"], node["Index Name"] ?? node["Relation Name"]].join(" "))
    .sort()
    .join(", ");
}

/** The model cannot know the random draw, so a count is allowed two standard deviations on top of its share. */
export const isNear = (predicted, real, share = 0.05) =>
  Math.abs(predicted - real) <= share * real + 2 * Math.sqrt(real);

export function joinsOf(plan) {
  return nodesOf(plan)
    .map((node) => node["Node Type"])
    .filter((type) => /Join|Loop|Gather/.test(type))
    .sort()
    .join(", ");
}

export const accessesOf = (plan) => plan["Shared Hit Blocks"] + plan["Shared Read Blocks"];
