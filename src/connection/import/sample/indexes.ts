/**
 * Walks a B-tree from end to end with an index-only scan, and reads the backend's own statistics counters at each live
 * entry. They tell how many leaves, dead entries and heap pages the scan passed on its way there. No extension is needed.
 */
import { quoteIdentifier } from "../../../expression/identifier";
import type { Session } from "../../session";
import type { Source } from "./rows";

export interface IndexRow {
  oid: number;
  table: number;
  name: string;
  isUnique: boolean;
  /** The columns among its keys, in order. */
  keys: string[];
  /** Those, and the columns of its expressions and its predicate. */
  columns: string[];
  /** Null unless ORDER BY these columns can use it, with no expression of a user's to run. */
  orderBy: string | null;
  predicate: string | null;
}

const INDEXES = `
  SELECT indexrelid AS oid, indrelid AS table, relname AS name, indisunique AND indpred IS NULL AS "isUnique", keys,
    keys || ARRAY(SELECT attname::text FROM pg_depend JOIN pg_attribute ON attrelid = refobjid AND attnum = refobjsubid
                  WHERE classid = 'pg_class'::regclass AND objid = indexrelid AND refobjid = indrelid ORDER BY attnum) AS columns,
    CASE WHEN "isPlain" AND cardinality(keys) = indnkeyatts THEN "orderBy" END AS "orderBy",
    pg_get_expr(indpred, indrelid) AS predicate
  FROM unnest($1::oid[]) wanted JOIN pg_index ON indrelid = wanted AND indisvalid JOIN pg_class c ON c.oid = indexrelid,
  LATERAL (
    SELECT coalesce(array_agg(attname::text ORDER BY key), '{}') AS keys,
      bool_and(opcdefault AND amname = 'btree' AND indcollation[key] = attcollation) AS "isPlain",
      string_agg(format('t.%I %s NULLS %s', attname, CASE indoption[key] & 1 WHEN 0 THEN 'ASC' ELSE 'DESC' END,
                        CASE indoption[key] & 2 WHEN 0 THEN 'LAST' ELSE 'FIRST' END), ', ' ORDER BY key) AS "orderBy"
    FROM generate_series(0, indnkeyatts - 1) key
    JOIN pg_attribute ON attrelid = indrelid AND attnum = indkey[key]
    JOIN pg_opclass o ON o.oid = indclass[key] JOIN pg_am am ON am.oid = opcmethod) own
  ORDER BY relname`;

export function listIndexes(session: Session, tables: readonly { oid: number }[]): Promise<IndexRow[]> {
  return session.rows<IndexRow>(INDEXES, [tables.map(({ oid }) => oid)]);
}

/** The counters on reaching a live entry that is the first on its leaf, or the end. They start from 0. */
export interface Step {
  /** The live entries before it. */
  live: number;
  leaves: number;
  /** Entries that are dead but not marked so. */
  unkilled: number;
  /** The heap pages that were read since the live entry before this one. */
  heapPagesJustBefore: number;
  unkilledJustBefore: number;
  heapFetches: number;
  /** Its keys and those of the entry before it, as text. Null at the end. */
  keys: (string | null)[] | null;
  keysBefore: (string | null)[] | null;
}

const ONLY_INDEX_ORDER = {
  enable_seqscan: "off",
  enable_sort: "off",
  enable_incremental_sort: "off",
  enable_bitmapscan: "off",
  enable_indexscan: "on",
  enable_indexonlyscan: "on",
};

const counters = (index: IndexRow): string => `
  pg_stat_get_xact_blocks_fetched(${index.oid}) AS leaves, pg_stat_get_xact_tuples_returned(${index.oid}) AS entries,
  pg_stat_get_xact_tuples_fetched(${index.oid}) AS fetches, pg_stat_get_xact_blocks_fetched(${index.table}) AS heap`;

const scan = ({ from }: Source, { predicate, orderBy }: IndexRow, fields: string): string =>
  `SELECT ${fields} FROM ${from} t WHERE ${predicate ?? "true"} ORDER BY ${orderBy} OFFSET 0`;

/** Undefined if the planner would use another index, or the server counts nothing (track_counts is off). */
export async function walkIndex(session: Session, source: Source, index: IndexRow): Promise<Step[] | undefined> {
  await session.set(ONLY_INDEX_ORDER);
  const keys = index.keys.map((name, at) => `t.${quoteIdentifier(name)} AS key${at}`).join(", ");
  const [explained] = await session.rows<{ "QUERY PLAN": [{ Plan: Record<string, unknown> }] }>(
    `EXPLAIN (FORMAT JSON) ${scan(source, index, keys)}`,
  );
  const { Plan } = explained!["QUERY PLAN"][0];
  if (Plan["Index Name"] !== index.name || Plan["Node Type"] !== "Index Only Scan") return undefined;
  // The first walk marks the dead entries that any scan would. The second finds what a database in use leaves.
  let steps = await walk(session, source, index, keys);
  if (steps.at(-1)!.unkilled > 0) steps = await walk(session, source, index, keys);
  return steps.at(-1)!.leaves > 0 ? steps : undefined;
}

interface Counters {
  leaves: number;
  entries: number;
  fetches: number;
  heap: number;
}

async function walk(session: Session, source: Source, index: IndexRow, keys: string): Promise<Step[]> {
  const read = async (): Promise<Counters> =>
    (await session.rows<{ now: Counters }>(`SELECT to_json(now) AS now FROM (SELECT ${counters(index)}) now`))[0]!.now;
  const texts = (prefix: string): string =>
    `ARRAY[${index.keys.map((_, at) => `CASE WHEN num_nonnulls(${prefix}${at}) = 1 THEN format('%s', ${prefix}${at}) END`).join(", ")}]`;
  const start = await read();
  const found = await session.rows<{
    step: Counters & Pick<Step, "live" | "keys" | "keysBefore"> & { before: Counters };
  }>(
    `SELECT json_build_object('live', live, 'leaves', leaves, 'entries', entries, 'fetches', fetches, 'heap', heap,
       'before', json_build_object('entries', entries_before, 'heap', heap_before), 'isLast', is_last,
       'keys', ${texts("key")}, 'keysBefore', CASE WHEN live > 0 THEN ${texts("before")} END) AS step
     FROM (SELECT *, row_number() OVER () - 1 AS live, lag(leaves) OVER () AS leaves_before, lead(leaves) OVER () IS NULL AS is_last,
             lag(entries, 1, ${start.entries}::bigint) OVER () AS entries_before, lag(heap, 1, ${start.heap}::bigint) OVER () AS heap_before,
             ${index.keys.map((_, at) => `lag(key${at}) OVER () AS before${at}`).join(", ")}
           FROM (${scan(source, index, `${keys}, ${counters(index)}`)}) entries) numbered
     WHERE leaves IS DISTINCT FROM leaves_before OR is_last`,
  );
  const [end, last] = [await read(), found.at(-1)?.step];
  const final = {
    ...end,
    entries: end.entries + 1,
    live: (last?.live ?? -1) + 1,
    keys: null,
    keysBefore: null,
    before: last ?? start,
  };
  return [...found.map(({ step }) => step), final].map(
    ({ live, leaves, entries, fetches, heap, before, keys, keysBefore }) => ({
      live,
      leaves: leaves - start.leaves,
      unkilled: entries - start.entries - live - 1,
      unkilledJustBefore: entries - before.entries - 1,
      heapPagesJustBefore: heap - before.heap,
      heapFetches: fetches - start.fetches,
      keys,
      keysBefore,
    }),
  );
}

/** The blocks of the rows that an index-only scan has to fetch, which are those that are not all-visible. */
export async function blocksNotAllVisible(session: Session, source: Source, index: IndexRow): Promise<number[]> {
  await session.set(ONLY_INDEX_ORDER);
  const fetches = `pg_stat_get_xact_tuples_fetched(${index.oid})`;
  const [start] = await session.rows<{ fetches: string }>(`SELECT ${fetches} AS fetches`);
  const [fetched] = await session.rows<{ places: number[] | null }>(
    `SELECT json_agg(place) AS places FROM (
       SELECT row_number() OVER () - 1 AS place, fetches > lag(fetches, 1, $1) OVER () AS was_fetched
       FROM (${scan(source, index, `${fetches} AS fetches`)}) entries) numbered WHERE was_fetched`,
    [start!.fetches],
  );
  // The same scan again, in the same snapshot, has its rows in the same order.
  const [all] = await session.rows<{ blocks: number[] }>(
    `SELECT json_agg((tid::text::point)[0]) AS blocks FROM (${scan(source, index, "t.ctid AS tid")}) entries`,
  );
  return (fetched!.places ?? []).map((place) => all!.blocks[place]!);
}
