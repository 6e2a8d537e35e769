/** What an import measured beyond pg_stats. A snapshot holds each observation as JSON in a one-line comment. */
import * as v from "valibot";
import { Unsupported } from "../../common/unsupported";
import { MAX_ROWS_PER_PAGE } from "../../data/heap/packing";
import type { Tally } from "../../data/layout/tally";
import type { Tablespaces } from "../../schema/tablespace";
import { STORED_SAMPLES, type StoredHeap, type StoredSample } from "./sample-format";
import { StoredSearch } from "./search-format";

interface OfTable {
  schema: string;
  table: string;
}

/** Where in the heap some short runs of an index's entries point. Only snapshots of format 1 have these. */
export interface Sample extends OfTable, Tally {
  kind: "sample";
  column: string;
  /** Different values in each run, summed. */
  values: number;
}

export interface ToastSize extends OfTable {
  kind: "toast";
  pages: number;
  /** Chunks. */
  rows: number;
}

export interface TablespacesSeen extends OfTable, Tablespaces {
  kind: "tablespaces";
}

export type Observation = Sample | ToastSize | TablespacesSeen | StoredSample | StoredSearch;

const MAX_RUN_ENTRIES = 2048;

/** As in PostgreSQL's bufmgr.h. */
const MAX_IO_CONCURRENCY = 1000;

const ofTable = { schema: v.string(), table: v.string() };
const count = v.pipe(v.number(), v.minValue(0), v.maxValue(Number.MAX_SAFE_INTEGER));
const cost = v.pipe(v.number(), v.minValue(0));

const Options = v.strictObject({
  random_page_cost: v.optional(cost),
  seq_page_cost: v.optional(cost),
  effective_io_concurrency: v.optional(v.pipe(count, v.integer(), v.maxValue(MAX_IO_CONCURRENCY))),
});

/** Checked as a Map, because v.record() drops keys such as "constructor", which is a valid name for an index. */
const OptionsByIndex = v.pipe(
  v.instance(Object),
  v.transform((byName) => new Map<string, unknown>(Object.entries(byName))),
  v.map(v.string(), Options),
  v.transform((byName) => Object.fromEntries(byName)),
);

const Observation: v.GenericSchema<unknown, Observation> = v.variant("kind", [
  v.pipe(
    v.object({
      kind: v.literal("sample"),
      ...ofTable,
      column: v.string(),
      ...v.entriesFromList(["runs", "entries", "values", "blocks", "switches", "stretches", "strides", "jump"], count),
    }),
    v.check(
      ({ runs, entries }) => runs >= 1 && entries >= runs && entries <= runs * MAX_RUN_ENTRIES,
      `a sample's runs must each have from 1 to ${MAX_RUN_ENTRIES} entries`,
    ),
  ),
  v.object({ kind: v.literal("toast"), ...ofTable, pages: count, rows: count }),
  v.object({ kind: v.literal("tablespaces"), ...ofTable, heap: Options, indexes: OptionsByIndex, database: Options }),
  ...STORED_SAMPLES,
  StoredSearch,
]);

/** JSON keeps any name on the comment's one line. */
export function observationComment({ kind, ...fields }: ToastSize | TablespacesSeen | StoredSearch): string {
  return `-- scanlens: ${kind} ${JSON.stringify(fields)}`;
}

/** Undefined for any other hint. Throws Unsupported for a malformed one. */
export function readObservation(hint: string): Observation | undefined {
  const kind = /^(sample|toast|tablespaces|heap|column|index|search) (?=\{)/.exec(hint)?.[1];
  if (!kind) return undefined;
  const { success, output, issues } = v.safeParse(Observation, { ...parseObject(hint.slice(kind.length)), kind });
  if (success && output.kind === "heap" && !zonesFit(output))
    throw new Unsupported("this heap hint's zones do not fit its blocks");
  if (success) return output;
  const field = v.getDotPath(issues[0]);
  throw new Unsupported(field === null ? issues[0].message : `this ${kind} hint has no valid "${field}"`);
}

function zonesFit({ zones, scale, blocks: tableBlocks }: StoredHeap): boolean {
  const covered = scale * zones.reduce((sum, { blocks }) => sum + blocks, 0);
  return (
    covered > 0 &&
    covered <= tableBlocks &&
    zones.every(
      ({ blocks, rows, allVisibleBlocks }) => rows <= blocks * MAX_ROWS_PER_PAGE && allVisibleBlocks <= blocks,
    )
  );
}

function parseObject(json: string): object {
  try {
    return JSON.parse(json) as object;
  } catch {
    throw new Unsupported("this hint's JSON is damaged");
  }
}
