/** What an import saw that pg_stats does not hold, as it stands in a snapshot's comments. */
import { Unsupported } from "../../common/unsupported";
import type { Tally } from "../../data/layout/tally";
import { areTablespaces, type Tablespaces } from "../../schema/tablespace";

export interface Sample extends Tally {
  kind: "sample";
  schema: string;
  table: string;
  column: string;
  /** Different values in each run, summed. */
  values: number;
}

export interface ToastSize {
  kind: "toast";
  schema: string;
  table: string;
  pages: number;
  /** Chunks. */
  rows: number;
}

export interface TablespacesSeen extends Tablespaces {
  kind: "tablespaces";
  schema: string;
  table: string;
}

export type Observation = Sample | ToastSize | TablespacesSeen;

export const MAX_RUN_ENTRIES = 2048;

const FIELDS = {
  sample: {
    names: ["schema", "table", "column"],
    counts: ["runs", "entries", "values", "blocks", "switches", "stretches", "strides", "jump"],
  },
  toast: { names: ["schema", "table"], counts: ["pages", "rows"] },
  tablespaces: { names: ["schema", "table"], counts: [] },
};

/** JSON keeps any name on the comment's one line. */
export function observationComment({ kind, ...fields }: Observation): string {
  return `-- scanlens: ${kind} ${JSON.stringify(fields)}`;
}

/** Undefined for any other hint. Throws Unsupported for a malformed one. */
export function readObservation(hint: string): Observation | undefined {
  const kind = /^(sample|toast|tablespaces) (?=\{)/.exec(hint)?.[1] as Observation["kind"] | undefined;
  if (!kind) return undefined;
  const fields = parsed(hint.slice(kind.length));
  const isCount = (value: unknown): boolean => typeof value === "number" && value >= 0 && value < 2 ** 53;
  const wrong =
    FIELDS[kind].names.find((name) => typeof fields[name] !== "string") ??
    FIELDS[kind].counts.find((name) => !isCount(fields[name]));
  if (wrong) throw new Unsupported(`this ${kind} hint has no valid "${wrong}"`);
  const seen = { ...fields, kind } as Observation;
  if (
    seen.kind === "sample" &&
    !(seen.runs >= 1 && seen.entries >= seen.runs && seen.entries <= seen.runs * MAX_RUN_ENTRIES)
  )
    throw new Unsupported(`a sample's runs must each have from 1 to ${MAX_RUN_ENTRIES} entries`);
  if (seen.kind === "tablespaces" && !areTablespaces(fields))
    throw new Unsupported("this tablespaces hint has options that no tablespace can have");
  return seen;
}

function parsed(json: string): Record<string, unknown> {
  try {
    return JSON.parse(json) as Record<string, unknown>;
  } catch {
    throw new Unsupported("this hint's JSON is damaged");
  }
}
