// A workload is a folder: setup.sql builds a database, and reads.sql has its queries, each under `-- name:`.
import { readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";

const FOLDER = path.dirname(fileURLToPath(import.meta.url));

export const WORKLOADS = readdirSync(FOLDER, { withFileTypes: true })
  .filter((entry) => entry.isDirectory())
  .map(({ name }) => name);

export const fileOf = (workload, name) => path.join(FOLDER, workload, name);
export const textOf = (workload, name) => readFileSync(fileOf(workload, name), "utf8");

export function readsOf(workload) {
  const cases = textOf(workload, "reads.sql").matchAll(/^-- name: (.+)\n(.+)/gm);
  return [...cases].map(([, name, sql]) => ({ name, sql }));
}

const nodesOf = (plan) => [plan, ...(plan.Plans ?? []).flatMap(nodesOf)];

/** What is compared of EXPLAIN's JSON, whether a server wrote it or Scanlens. */
export function figuresOf({ Plan: plan }) {
  const scans = nodesOf(plan)
    .filter((node) => node["Index Name"] ?? node["Relation Name"])
    .map((node) => {
      const direction = node["Scan Direction"] === "Backward" ? " Backward" : "";
      return `${node["Node Type"]}${direction} on ${node["Index Name"] ?? node["Relation Name"]}`;
    });
  return {
    scans: scans.sort().join(", "),
    rows: Math.round(Math.max(...nodesOf(plan).map((node) => node["Actual Rows"] * node["Actual Loops"]))),
    reads: plan["Shared Read Blocks"],
    hits: plan["Shared Hit Blocks"],
  };
}
