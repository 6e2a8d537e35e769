/**
 * A role that is granted only a partitioned table may read its partitions' rows, but pg_stats hides their statistics
 * from it. So the server works them out from a sample, read through that table, much as compute_scalar_stats does.
 */
import { SAMPLE_ROWS } from "../../sources/analyze";
import { MAX_ROWS_PER_PAGE } from "../../data/heap/packing";
import { quoteIdentifier } from "../../expression/identifier";
import type { Session } from "../session";
import { qualifiedName, type Relation } from "./relations";
import type { Source } from "./sample/rows";
import type { Attribute, ColumnRow, Described, Figures } from "./statistics";

const SAMPLE_PAGES = 1000;
const STATISTICS_TARGET = 100;
/** Of any other type, only the NULLs and the width are counted. */
const SORTABLE_TYPES =
  /^(bool|enum|int[248]|oid|numeric|float[48]|money|date|time(stamp)?(tz)?|interval|text|varchar|bpchar|name|citext|uuid|bytea|inet)$/;

export interface ThroughParent {
  source: Source;
  /** The planner leaves out all other partitions. It does not for a hash partition. */
  isPruned: boolean;
  columns: ColumnRow[];
}

export async function analyzeThroughParent(
  session: Session,
  partition: Described,
  parent: Relation,
  maxBlocks: number,
): Promise<ThroughParent> {
  const [bound] = await session.rows<{ sql: string }>(
    "SELECT coalesce(pg_get_partition_constraintdef($1), 'true') AS sql",
    [partition.oid],
  );
  const source = { ...partition, from: qualifiedName(parent), where: `tableoid = ${partition.oid} AND ${bound!.sql}` };
  const [explained] = await session.rows<{ "QUERY PLAN": [{ Plan: object }] }>(
    `EXPLAIN (FORMAT JSON) SELECT FROM ${source.from} WHERE ${source.where}`,
  );
  await session.set({ enable_seqscan: "off", enable_indexscan: "off", enable_bitmapscan: "off", enable_tidscan: "on" });
  const figures = await session.rows<Figures & { attnum: number }>(
    statisticsQuery(source, partition.attributes, maxBlocks),
  );
  const columns = partition.attributes.flatMap((attribute) =>
    figures
      .filter(({ attnum }) => attnum === attribute.attnum)
      .map((row) => ({ ...attribute, ...row, inherited: false })),
  );
  return { source, isPruned: "Relation Name" in explained!["QUERY PLAN"][0].Plan, columns };
}

/** The pages are evenly spread and the rows are picked by a hash, so an unchanged table gives the same sample. */
function statisticsQuery(
  { from, where, pages, rows }: Source,
  attributes: readonly Attribute[],
  maxBlocks: number,
): string {
  const taken = Math.min(pages, SAMPLE_PAGES, maxBlocks);
  const fields = attributes.map(({ attname, attnum, type }) => {
    const name = quoteIdentifier(attname);
    // The width is the stored one, and so a pointer's for a value that is out of line. A wide value is not fetched.
    const width = `CASE WHEN pg_column_size(${name}) > 2000 THEN 18 ELSE pg_column_size(${name}) END`;
    const value = SORTABLE_TYPES.test(type)
      ? `CASE WHEN pg_column_size(${name}) <= 1024 THEN ${name} END`
      : "NULL::int";
    return `${width} AS width${attnum}, ${value} AS value${attnum}`;
  });
  return `
    WITH sample AS MATERIALIZED (
      SELECT ctid AS tid, ${fields.join(", ")} FROM ${from}
      WHERE ${where} AND ctid = ANY (ARRAY(
        SELECT format('(%s,%s)', step::bigint * ${pages - 1} / ${Math.max(1, taken - 1)}, item)::tid
        FROM generate_series(0, ${taken - 1}) step, generate_series(1, ${MAX_ROWS_PER_PAGE}) item))
      ORDER BY hashtext(ctid::text), ctid LIMIT ${SAMPLE_ROWS})
    ${attributes.map(({ attnum }) => `(${columnQuery(attnum, rows)})`).join(" UNION ALL ")}`;
}

/** The count of distinct values is Haas and Stokes' estimate. A common value is one that stands out from the mean. */
function columnQuery(attnum: number, tableRows: number): string {
  return `
    WITH sorted AS (
      SELECT format('%s', value) AS text, row_number() OVER (ORDER BY tid) AS place,
        row_number() OVER (ORDER BY value, tid) AS rank, rank() OVER (ORDER BY value) AS first
      FROM (SELECT tid, value${attnum} AS value FROM sample) one WHERE value IS NOT NULL
    ), groups AS (
      SELECT first, min(text) AS text, count(*) AS copies FROM sorted GROUP BY first
    ), counts AS (
      SELECT * FROM
        (SELECT count(*)::float8 AS sampled, greatest(count(*), ${tableRows})::float8 AS total,
           count(width${attnum})::float8 AS present, coalesce(floor(avg(width${attnum})), 0) AS width FROM sample) rows,
        (SELECT count(*)::float8 AS seen, count(*) FILTER (WHERE copies = 1)::float8 AS once FROM groups) kinds
    ), common AS (
      SELECT first, text, copies / sampled AS frequency FROM groups, counts
      WHERE copies > 1 AND (seen <= ${STATISTICS_TARGET} OR copies > present / seen + 2 * sqrt(copies * (1 - sampled / total)))
      ORDER BY copies DESC, first LIMIT ${STATISTICS_TARGET}
    ), rest AS (
      SELECT text, row_number() OVER (ORDER BY rank) - 1 AS at, count(*) OVER () - 1 AS last
      FROM sorted WHERE first NOT IN (SELECT first FROM common)
    )
    SELECT ${attnum} AS attnum, (1 - present / sampled)::real::text AS null_frac, width::text AS avg_width,
      (SELECT CASE WHEN estimate > 0.1 * total THEN -estimate / total ELSE round(estimate) END::real::text
       FROM (SELECT present * seen / nullif(present - once + once * sampled / total, 0) AS estimate) haas) AS n_distinct,
      (SELECT array_agg(text ORDER BY frequency DESC, first)::text FROM common) AS most_common_vals,
      (SELECT array_agg(frequency::real ORDER BY frequency DESC, first)::text FROM common) AS most_common_freqs,
      (SELECT array_agg(text ORDER BY at)::text FROM rest
       WHERE last > 0 AND (at = 0 OR at * ${STATISTICS_TARGET} / greatest(last, 1) > (at - 1) * ${STATISTICS_TARGET} / greatest(last, 1))) AS histogram_bounds,
      (SELECT corr(place, rank)::real::text FROM sorted) AS correlation
    FROM counts WHERE sampled > 0`;
}
