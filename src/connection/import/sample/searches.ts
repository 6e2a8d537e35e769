/** Reads the keys of GIN, GiST and SP-GiST indexes on a table's sampled blocks, and measures the pending lists. */
import type { Session } from "../../session";
import type { TableJob } from "./describe";
import type { Extent } from "./zones";
import { describeCells, describeElements, type Describing } from "./search-keys";
import type { StoredSearch } from "../../../sources/snapshot/search-format";
import { readBlocks, type SampledTexts, type Source, type WantedColumn } from "./rows";
import { ordinals, spread } from "../../../data/layout/permutation";
import { extentKind } from "../../../types/extent";
import type { ElementKind } from "../../../expression/search/element-query";
import { constant } from "../../../expression/nodes";
import { arrayOf, TEXT } from "../../../types/types";
import { elementKindOf } from "../../../access/gin/build";
import { firstWhere } from "../../../common/search";

export interface SearchIndex {
  table: number;
  name: string;
  method: string;
  predicate: string | null;
  /** The table's primary key, if that is one integer. */
  primaryKey: string | null;
  keys: { expression: string; type: string; isArray: boolean; operatorClass: string }[];
}

/** An index whose keys call a function of the user's is left out, since an import runs none of those. */
const SEARCH_INDEXES = `
  SELECT indrelid AS table, relname AS name, amname AS method, pg_get_expr(indpred, indrelid) AS predicate,
    (SELECT attname FROM pg_constraint JOIN pg_attribute ON attrelid = conrelid AND conkey = ARRAY[attnum]
     WHERE conrelid = wanted AND contype = 'p' AND atttypid IN ('int4'::regtype, 'int8'::regtype)) AS "primaryKey",
    (SELECT json_agg(json_build_object('expression', pg_get_indexdef(indexrelid, key + 1, false), 'operatorClass', opcname,
                                       'type', typname, 'isArray', typcategory = 'A' OR typname = 'anyarray') ORDER BY key)
     FROM generate_series(0, indnkeyatts - 1) key
     JOIN pg_opclass o ON o.oid = indclass[key]
     LEFT JOIN pg_attribute ON attrelid = indrelid AND attnum = indkey[key]
     JOIN pg_type t ON t.oid = coalesce(atttypid, opcintype)) AS keys
  FROM unnest($1::oid[]) wanted JOIN pg_index ON indrelid = wanted AND indisvalid
  JOIN pg_class c ON c.oid = indexrelid JOIN pg_am am ON am.oid = relam
  WHERE amname IN ('gin', 'gist', 'spgist')
    AND NOT EXISTS (SELECT FROM pg_depend WHERE classid = 'pg_class'::regclass AND objid = indexrelid
                    AND refclassid IN ('pg_proc'::regclass, 'pg_operator'::regclass))
  ORDER BY relname`;

export function listSearchIndexes(session: Session, tables: readonly { oid: number }[]): Promise<SearchIndex[]> {
  return session.rows<SearchIndex>(SEARCH_INDEXES, [tables.map(({ oid }) => oid)]);
}

/** The keys are long and take time to compute, so no more than this many blocks are read for them, TOAST included. */
const MAX_BLOCKS = 4096;

/** `extents` have been read already. */
export async function readSearch(
  session: Session,
  { table, source, maxBlocks }: TableJob,
  index: SearchIndex,
  extents: readonly Extent[],
  describing: Describing,
): Promise<StoredSearch | undefined> {
  const kinds = index.keys.map((key) => (index.method === "gin" ? kindsOf(key) : []));
  const wanted = index.keys.map(({ expression }): WantedColumn => ({ name: expression, fetch: "expression" }));
  if (index.primaryKey !== null) wanted.push({ name: index.primaryKey, fetch: "value" });
  const planned = extents.reduce((sum, { blocks }) => sum + blocks, 0);
  const affordable = (Math.min(MAX_BLOCKS, maxBlocks) * table.pages) / (table.pages + table.toastPages);
  const some = thinned(extents, Math.min(1, affordable / planned));
  const { pages, columns } = await readBlocks(session, source, some, wanted, () => undefined);
  if (pages.length === 0) return undefined;
  const blocks = some.flatMap(({ from, blocks: count }) => ordinals(count).map((at) => from + at));
  const starts = blocks.map((block) => block / table.pages);
  const [primaryKey] = columns.slice(index.keys.length);
  const ranks = primaryKey && rankShares(textsOf(primaryKey).map(Number));
  const keys = index.keys.map(({ type }, at) => {
    const sample = {
      values: textsOf(columns[at]!),
      pages,
      starts,
      ranks,
      tableRows: (pages.length * table.pages) / blocks.length,
    };
    const cells =
      index.method !== "gin" && extentKind({ name: type })
        ? describeCells({ name: type }, sample, describing)
        : undefined;
    return { elements: kinds[at]!.map((kind) => describeElements(kind, sample, describing)), ...(cells && { cells }) };
  });
  const [kind] = kinds[0]!;
  const pendingPages = kind && (await pendingPagesOf(session, source, index, kind));
  const share = Number((blocks.length / table.pages).toPrecision(4));
  return { kind: "search", schema: table.schema, table: table.name, index: index.name, share, pendingPages, keys };
}

function textsOf({ codes, texts }: SampledTexts): (string | null)[] {
  return Array.from(codes, (code) => texts[code]!);
}

function rankShares(numbers: readonly number[]): number[] {
  const sorted = numbers.toSorted((a, b) => a - b);
  return numbers.map((each) => (firstWhere(0, sorted.length, (at) => sorted[at]! >= each) + 0.5) / sorted.length);
}

/** What the index holds, then what else it takes to tell which rows match. */
function kindsOf({ type, isArray, operatorClass }: SearchIndex["keys"][number]): ElementKind[] {
  const expression = constant(isArray ? arrayOf(TEXT) : { name: type }, null);
  const kind = elementKindOf({ expression, operatorClass, descending: false, nullsFirst: false });
  if (kind === "jsonb" || kind === "trigram") return [kind, kind === "jsonb" ? "path" : "word"];
  return kind ? [kind] : [];
}

/** A share of the blocks, in short runs spread over all the extents. */
function thinned(extents: readonly Extent[], share: number): Extent[] {
  if (share === 1) return [...extents];
  const runs = extents.flatMap((extent) =>
    ordinals(Math.ceil(extent.blocks / RUN_BLOCKS)).map((at) => ({
      ...extent,
      from: extent.from + at * RUN_BLOCKS,
      blocks: Math.min(RUN_BLOCKS, extent.blocks - at * RUN_BLOCKS),
    })),
  );
  return spread(runs.length, Math.ceil(share * runs.length))
    .sort((a, b) => a - b)
    .map((at) => runs[at]!);
}

const RUN_BLOCKS = 8;

/** For each kind, a search for one entry that no row is likely to have. */
const ABSENT: Partial<Record<ElementKind, string>> = {
  array: "@> '{NULL}'",
  lexeme: "@@ 'qzx0qzx0'::tsquery",
  jsonb: "? 'qzx0qzx0'",
  path: `@> '{"qzx0qzx0": 0}'`,
  trigram: "LIKE '%q0z%'",
};

/**
 * The planner charges random_page_cost for each pending page, so the difference that a change of that setting makes
 * counts them, with no extension and no page read. The rest of the difference is the descent and one page of rows.
 */
async function pendingPagesOf(
  session: Session,
  { from }: Source,
  index: SearchIndex,
  kind: ElementKind,
): Promise<number | undefined> {
  const condition = `${index.keys[0]!.expression} ${ABSENT[kind]!} AND ${index.predicate ?? "true"}`;
  const costAt = async (pageCost: number): Promise<number | undefined> => {
    await session.set({
      enable_seqscan: "off",
      enable_bitmapscan: "on",
      enable_indexscan: "off",
      random_page_cost: String(pageCost),
    });
    const [row] = await session.rows<{ "QUERY PLAN": [{ Plan: PlanNode }] }>(
      `EXPLAIN (FORMAT JSON) SELECT FROM ${from} t WHERE ${condition}`,
    );
    const search = row!["QUERY PLAN"][0].Plan.Plans?.[0];
    return search?.["Index Name"] === index.name ? search["Total Cost"] : undefined;
  };
  const [low, high] = [await costAt(1), await costAt(2)];
  return low === undefined || high === undefined
    ? undefined
    : Math.max(0, Math.round(high - low) - PAGES_BESIDE_PENDING);
}

/** gincostestimate's guess at a descent, for an index of some hundreds of pages, and one page of rows. */
const PAGES_BESIDE_PENDING = 3;

interface PlanNode {
  "Index Name"?: string;
  "Total Cost": number;
  Plans?: PlanNode[];
}
