/** Reads short runs of TIDs in index order. Only block numbers and counts leave the server. */
import { returnsOf, tally } from "../../data/layout/tally";
import { MAX_RUN_ENTRIES, type Sample } from "../../sources/snapshot/observation";
import { quoteIdentifier } from "../../expression/identifier";
import type { Session } from "../session";
import type { Size } from "./statistics";

/** A table, and how the user may read its rows. */
export interface Source extends Size {
  /** What follows FROM: the table itself, or a partitioned table above it. */
  from: string;
  /** Keeps the table's own rows. */
  where: string;
}

export interface IndexedColumn {
  table: Source;
  name: string;
  /** No other key orders the rows that share a value. */
  isOnlyKey: boolean;
}

/** Below 1 MB, the layout hardly matters. */
const LEAST_TABLE_PAGES = 128;
const RUNS_PER_BATCH = 8;
const MAX_BATCHES = 16;
const LEAST_RUN_ENTRIES = 128;
/** A run is made about this long, so a scattered column costs about a thousand reads. */
const RUN_BLOCKS = 128;
/** Returns come in pairs, so this many give their rate to within 4%. */
const ENOUGH_RETURNS = 1250;
/** For one column. Only a column whose runs read neighbouring blocks may go on to the larger budget. */
const MAX_STRETCHES = 1024;
const MAX_BLOCKS = 12_800;

/** Only an index that ORDER BY on the bare column can use: without one, a run would sort the table. */
const INDEXED_COLUMNS = `
  SELECT indrelid AS oid, attname AS name, min(indnkeyatts) = 1 AS "isOnlyKey"
  FROM unnest($1::oid[]) WITH ORDINALITY AS given (wanted, place)
  JOIN pg_index ON indrelid = wanted
  JOIN pg_attribute ON attrelid = indrelid AND attnum = indkey[0]
  JOIN pg_opclass o ON o.oid = indclass[0]
  JOIN pg_am am ON am.oid = opcmethod
  WHERE indisvalid AND indpred IS NULL AND amname = 'btree' AND opcdefault
    AND opcnamespace = 'pg_catalog'::regnamespace AND indcollation[0] = attcollation AND indoption[0] IN (0, 3)
  GROUP BY place, indrelid, attnum, attname
  ORDER BY place, attnum`;

export async function indexedColumns(session: Session, tables: readonly Source[]): Promise<IndexedColumn[]> {
  const large = new Map(tables.filter(({ pages }) => pages >= LEAST_TABLE_PAGES).map((table) => [table.oid, table]));
  const rows = await session.rows<{ oid: number; name: string; isOnlyKey: boolean }>(INDEXED_COLUMNS, [
    [...large.keys()],
  ]);
  return rows.map(({ oid, ...column }) => ({ ...column, table: large.get(oid)! }));
}

const ONLY_INDEX_ORDER = { enable_seqscan: "off", enable_sort: "off", enable_indexscan: "on", enable_tidscan: "on" };

interface Run {
  blocks: number[];
  values: number;
}

/** Undefined where the runs would say nothing true of the column. */
export async function sampleColumn(session: Session, column: IndexedColumn): Promise<Sample | undefined> {
  await session.set(ONLY_INDEX_ORDER);
  let runs = await readRuns(session, column, 0, LEAST_RUN_ENTRIES);
  if (runs.length === 0) return undefined;
  const count = (): ReturnType<typeof tally> => tally(runs.map(({ blocks }) => blocks));
  const probe = count();
  const length = Math.min(MAX_RUN_ENTRIES, Math.floor((RUN_BLOCKS * probe.entries) / probe.blocks));
  if (length > 2 * LEAST_RUN_ENTRIES) {
    runs = await readRuns(session, column, 0, length);
    // Order and scatter are plain at once. Slight disorder takes more runs to measure.
    for (let batch = 1; batch < MAX_BATCHES; batch++) {
      const sofar = count();
      const returns = returnsOf(sofar);
      if (returns === 0 || returns >= ENOUGH_RETURNS || sofar.stretches > MAX_STRETCHES || sofar.blocks > MAX_BLOCKS)
        break;
      runs.push(...(await readRuns(session, column, batch, length)));
    }
  }
  const values = runs.reduce((sum, run) => sum + run.values, 0);
  if (!column.isOnlyKey && values < 4 * runs.length) return undefined;
  const { jump, ...counts } = count();
  const { schema, name: table } = column.table;
  return { kind: "sample", schema, table, column: column.name, ...counts, values, jump: Number(jump.toPrecision(3)) };
}

const GOLDEN_RATIO = (Math.sqrt(5) - 1) / 2;
/** A page's first rows may be dead or NULL. */
const OFFSETS_TRIED = 8;

/** Each run starts at the value of a row on one of some evenly spread pages, so an unchanged table gives the same runs. */
function readRuns(session: Session, { table, name }: IndexedColumn, batch: number, length: number): Promise<Run[]> {
  const [{ from, where }, key] = [table, quoteIdentifier(name)];
  const pages = Array.from({ length: RUNS_PER_BATCH }, (_, run) =>
    Math.floor((((batch * RUNS_PER_BATCH + run + 0.5) * GOLDEN_RATIO) % 1) * table.pages),
  );
  return session.rows<Run>(
    `SELECT run.*
     FROM unnest($1::bigint[]) place (page),
     LATERAL (SELECT t.${key} AS key FROM ${from} t
              WHERE t.ctid = ANY (ARRAY(SELECT format('(%s,%s)', place.page, i)::tid FROM generate_series(1, ${OFFSETS_TRIED}) i))
                AND num_nonnulls(t.${key}) = 1 AND ${where} LIMIT 1) start,
     LATERAL (SELECT array_agg((tid::text::point)[0] ORDER BY key, tid) AS blocks, count(DISTINCT key)::int AS values
              FROM (SELECT t.ctid AS tid, t.${key} AS key FROM ${from} t
                    WHERE t.${key} >= start.key AND ${where} ORDER BY t.${key} LIMIT ${length}) entries) run`,
    [pages],
  );
}
