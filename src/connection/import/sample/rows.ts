/** Reads the rows on a table's sampled blocks. Their values stay in this process: the snapshot only describes them. */
import { MAX_ROWS_PER_PAGE } from "../../../data/heap/packing";
import { startsOf } from "../../../data/layout/permutation";
import { quoteIdentifier } from "../../../expression/identifier";
import { firstWhere } from "../../../common/search";
import type { Session } from "../../session";
import type { Size } from "../statistics";
import type { Extent } from "./zones";

/** A table, and how the user may read its rows. */
export interface Source extends Size {
  /** What follows FROM: the table itself, or a partitioned table above it. */
  from: string;
  /** Keeps the table's own rows. */
  where: string;
}

export interface WantedColumn {
  name: string;
  /** "nulls" fetches only whether it is NULL. "text" leaves out a value that may be stored out of line. With "expression", the name is SQL. */
  fetch: "value" | "text" | "nulls" | "expression";
}

export interface SampledTexts {
  /** The different values, as the server prints them. */
  texts: (string | null)[];
  /** By row, a place in `texts`. */
  codes: Uint32Array;
}

export interface BlockRows {
  /** By row, in heap order: which of the sampled pages it is on. */
  pages: Uint32Array;
  /** By sampled page: the age of its youngest row, in transactions. */
  ages: Float64Array;
  columns: SampledTexts[];
}

const BLOCKS_PER_STATEMENT = 512;
/** As ANALYZE's WIDTH_THRESHOLD. */
const MAX_VALUE_BYTES = 1024;
const TID_RANGE_SCAN_VERSION = 140000;
const ONLY_TID_SCANS = {
  enable_seqscan: "off",
  enable_indexscan: "off",
  enable_bitmapscan: "off",
  enable_tidscan: "on",
};

/** `onStep` is given the share that is done. */
export async function readBlocks(
  session: Session,
  source: Source,
  extents: readonly Extent[],
  wanted: readonly WantedColumn[],
  onStep: (share: number) => void,
): Promise<BlockRows> {
  await session.set(ONLY_TID_SCANS);
  const starts = startsOf(extents.map(({ blocks }) => blocks));
  const total = starts.at(-1)!;
  const pageOf = (block: number): number => {
    const extent = firstWhere(1, extents.length, (next) => extents[next]!.from > block) - 1;
    return starts[extent]! + block - extents[extent]!.from;
  };
  const query = blocksQuery(source, wanted, session.version);
  const [pages, ages] = [[] as Uint32Array[], new Float64Array(total).fill(Infinity)];
  const columns = wanted.map(() => ({ known: new Map<string | null, number>(), codes: [] as Uint32Array[] }));
  for (let done = 0; done < total; done += BLOCKS_PER_STATEMENT) {
    onStep(done / total);
    const ranges = extents
      .map(({ from, blocks }, at) =>
        [done, done + BLOCKS_PER_STATEMENT].map((page) => from + Math.max(0, Math.min(blocks, page - starts[at]!))),
      )
      .filter(([from, to]) => from! < to!);
    const [found] = await session.rows<{ blocks: number[] | null; ages: number[]; lists: (string | null)[][] }>(query, [
      ranges.map(([from]) => from),
      ranges.map(([, to]) => to),
    ]);
    if (!found!.blocks) continue;
    pages.push(new Uint32Array(found!.blocks.map(pageOf)));
    pages.at(-1)!.forEach((page, row) => (ages[page] = Math.min(ages[page]!, found!.ages[row]!)));
    for (const [at, { known, codes }] of columns.entries()) {
      const texts = found!.lists[at]!;
      codes.push(new Uint32Array(texts.map((text) => known.get(text) ?? known.set(text, known.size).size - 1)));
    }
  }
  return {
    pages: joined(pages),
    ages,
    columns: columns.map(({ known, codes }) => ({ texts: [...known.keys()], codes: joined(codes) })),
  };
}

/** An array prints its elements by their type's own output function, so no cast of a user's runs. */
function blocksQuery({ from, where }: Source, wanted: readonly WantedColumn[], version: number): string {
  const fields = wanted.map(({ name, fetch }, at) => `, ${fetched(name, fetch)} AS field${at}`);
  const inRange =
    version >= TID_RANGE_SCAN_VERSION
      ? "t.ctid >= format('(%s,0)', extent.first)::tid AND t.ctid < format('(%s,0)', extent.next)::tid"
      : `t.ctid = ANY (ARRAY(SELECT format('(%s,%s)', block, item)::tid
          FROM generate_series(extent.first, extent.next - 1) block, generate_series(1, ${MAX_ROWS_PER_PAGE}) item))`;
  return `
    SELECT json_agg((tid::text::point)[0]) AS blocks, json_agg(age) AS ages,
      to_json(ARRAY[${wanted.map((_, at) => `to_json(array_agg(field${at})::text::text[])`).join(", ")}]::json[]) AS lists
    FROM unnest($1::bigint[], $2::bigint[]) extent (first, next),
    LATERAL (SELECT t.ctid AS tid, age(t.xmin) AS age ${fields.join("")}
             FROM ${from} t WHERE ${inRange} AND ${where} OFFSET 0) found`;
}

function fetched(name: string, fetch: WantedColumn["fetch"]): string {
  const column = `t.${quoteIdentifier(name)}`;
  switch (fetch) {
    case "expression":
      // concat prints with the type's output function too, and lets arrays of any length be gathered.
      return `nullif(concat(${name}), '')`;
    case "value":
      return column;
    case "text":
      return `CASE WHEN pg_column_size(${column}) > ${MAX_VALUE_BYTES} THEN '' ELSE ${column} END`;
    case "nulls":
      return `nullif(num_nonnulls(${column}), 0)`;
  }
}

function joined(parts: readonly Uint32Array[]): Uint32Array {
  const starts = startsOf(parts.map(({ length }) => length));
  const whole = new Uint32Array(starts.at(-1)!);
  parts.forEach((part, at) => whole.set(part, starts[at]));
  return whole;
}
