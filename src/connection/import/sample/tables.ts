/** All that an import learns by reading rows. A table that cannot be read in time costs only its own sample. */
import { groupBy } from "../../../common/group-by";
import { LiveError } from "../../error";
import type { Session } from "../../session";
import type { Secrecy } from "../hiding";
import { ancestorsOf, qualifiedName, type Relation } from "../relations";
import type { ColumnRow, Described } from "../statistics";
import { inSteps, isLockTimeout } from "../steps";
import { analyzeThroughParent } from "../through-parent";
import type { PlannedColumn } from "./column";
import { describeTable, readTable, type Room, type TableJob, type TableSample } from "./describe";
import { listIndexes } from "./indexes";
import { lookupKeysOf, planColumns, weightOf } from "./plan";
import type { Source } from "./rows";
import { defaultMaxBlocks } from "./zones";
import type { StoredSearch } from "../../../sources/snapshot/search-format";
import { listSearchIndexes, readSearch } from "./searches";

export interface Samples {
  /** By OID, the statistics of partitions that were read through a parent. */
  analyzed: Map<number, ColumnRow[]>;
  tables: Map<number, TableSample>;
  searches: Map<number, StoredSearch[]>;
  warnings: string[];
}

export interface Sampling {
  relations: ReadonlyMap<number, Relation>;
  secrecy: Secrecy;
  /** For each table and its indexes. */
  maxBlocks: number | undefined;
  onStep: (name: string, share: number) => void;
}

/** What the statistics and the descriptions of all columns share. However large the schema, they keep the least. */
const SNAPSHOT_CHARACTERS = 1_350_000;
const LEAST_CHARACTERS = 400_000;
const LEAST_COLUMN_CHARACTERS = 512;
const MAX_COLUMN_CHARACTERS = 2 ** 17.5;

/** Of those, what the indexes for searches share, and what one of their elements takes. */
const SEARCH_CHARACTERS = 300_000;
const ELEMENT_CHARACTERS = 12;
const LEAST_LISTED = 128;
const MOST_LISTED = 4096;

/** The table through which the user may read all the rows of this one: itself, or a partitioned table above it. */
export function readableThrough(table: Relation, relations: ReadonlyMap<number, Relation>): Relation | undefined {
  return [table, ...ancestorsOf(table, relations)].find(({ readable }) => readable);
}

/** `all` has tables and indexes. */
export async function readSamples(session: Session, all: readonly Described[], sampling: Sampling): Promise<Samples> {
  const { relations, secrecy, onStep } = sampling;
  const samples: Samples = { analyzed: new Map(), tables: new Map(), searches: new Map(), warnings: [] };
  async function attempt<T>(table: Described, work: () => Promise<T>): Promise<T | undefined> {
    const result = await session.attempt(work);
    if (!(result instanceof LiveError)) return result;
    samples.warnings.push(`${qualifiedName(table)} was not sampled: ${reasonFor(result)}.`);
    return undefined;
  }
  const readable = all.filter(({ oid, pages }) => {
    const relation = relations.get(oid);
    return pages > 0 && relation && !relation.absent && readableThrough(relation, relations);
  });
  const sizes = groupBy(all, ({ owner }) => owner);
  const blocksOf = ({ oid }: Described): number => sizes.get(oid)!.reduce((sum, { pages }) => sum + pages, 0);
  const maxBlocks = sampling.maxBlocks ?? defaultMaxBlocks(readable.map(blocksOf));
  const indexes = groupBy(
    await inSteps(
      session,
      readable,
      () => undefined,
      (some) => listIndexes(session, some),
    ),
    ({ table }) => table,
  );

  const found: Pick<TableJob, "table" | "source" | "maxBlocks" | "walkable">[] = [];
  for (const described of readable) {
    const relation = relations.get(described.oid)!;
    const table = { ...described, indexes: indexes.get(described.oid) ?? [], references: relation.references };
    const through = readableThrough(relation, relations)!;
    if (through === relation) {
      const source: Source = { ...table, from: `ONLY ${qualifiedName(table)}`, where: "true" };
      const walkable = table.indexes.flatMap((index) =>
        index.orderBy === null
          ? []
          : { index, blocks: sizes.get(table.oid)!.find(({ oid }) => oid === index.oid)?.pages ?? 0 },
      );
      found.push({ table, source, maxBlocks, walkable });
      continue;
    }
    onStep(qualifiedName(table), 0);
    const half = Math.ceil(maxBlocks / 2);
    const analysis = await attempt(table, () => analyzeThroughParent(session, table, through, half));
    if (analysis) samples.analyzed.set(table.oid, analysis.columns);
    // Otherwise the same blocks of all the other partitions would be read too.
    if (analysis?.isPruned && maxBlocks > half)
      found.push({
        table: { ...table, columns: analysis.columns },
        source: analysis.source,
        maxBlocks: maxBlocks - half,
        walkable: [],
      });
  }

  // Small tables come first, since they leave most of their room to the others.
  const tables = found.map(({ table }) => table);
  const jobs = found
    .map((job): TableJob => {
      const keys = lookupKeysOf(job.table, tables);
      return { ...job, isLookup: keys.length > 0, columns: planColumns(job.table, keys, secrecy) };
    })
    .sort((a, b) => a.table.pages - b.table.pages);
  const searched = await inSteps(
    session,
    tables,
    () => undefined,
    (some) => listSearchIndexes(session, some),
  );
  const mostListed = Math.min(
    MOST_LISTED,
    Math.max(LEAST_LISTED, Math.floor(SEARCH_CHARACTERS / ELEMENT_CHARACTERS / searched.length)),
  );
  const taken =
    statisticsCharacters(all) + Math.min(SEARCH_CHARACTERS, searched.length * mostListed * ELEMENT_CHARACTERS);
  const room = roomFor(jobs, Math.max(LEAST_CHARACTERS, SNAPSHOT_CHARACTERS - taken));
  const workOf = ({ table }: TableJob): number => Math.min(maxBlocks, table.pages);
  const work = jobs.reduce((sum, job) => sum + workOf(job), 0);
  let done = 0;
  for (const job of jobs) {
    const report = (share: number): void => onStep(qualifiedName(job.table), (done + share * workOf(job)) / work);
    const reading = await attempt(job.table, () => readTable(session, job, (share) => report(share / 2)));
    // A statement now and then notices a cancel, and keeps idle_in_transaction_session_timeout away.
    const pause = async (share: number): Promise<void> => {
      report((1 + share) / 2);
      if (workOf(job) > QUICK_BLOCKS) await session.rows("SELECT");
    };
    if (reading) samples.tables.set(job.table.oid, await describeTable(job, reading, room, pause));
    for (const index of reading ? searched.filter(({ table }) => table === job.table.oid) : []) {
      const { columns } = job.table.indexes.find(({ name }) => name === index.name)!;
      const isShown =
        job.table.columns.every((row) => !columns.includes(row.attname) || secrecy.isShown(row)) &&
        job.table.columns.some((row) => columns.includes(row.attname));
      const describing = { mostListed, ...(!isShown && { salt: secrecy.salt }) };
      const search = await attempt(job.table, () => readSearch(session, job, index, reading!.plan.extents, describing));
      if (search) samples.searches.set(job.table.oid, [...(samples.searches.get(job.table.oid) ?? []), search]);
    }
    done += workOf(job);
  }
  return samples;
}

/** So few blocks are described in a moment. */
const QUICK_BLOCKS = 64;

/** What a column's definition and statistics take beside its lists. */
const ATTRIBUTE_CHARACTERS = 600;

/** Roughly, and in steps, so that a new ANALYZE seldom changes it. */
function statisticsCharacters(all: readonly Described[]): number {
  const lists = all.flatMap(({ columns }) =>
    columns.flatMap((row) => [row.most_common_vals, row.most_common_freqs, row.histogram_bounds]),
  );
  const characters = lists.reduce((sum, list) => sum + (list?.length ?? 0) + ATTRIBUTE_CHARACTERS / 3, 1);
  return 2 ** (Math.ceil(2 * Math.log2(characters)) / 2);
}

/** Allowances go in steps, so that a small change to one table leaves the lines of the others as they were. */
function roomFor(jobs: readonly TableJob[], room: number): Room {
  const weights = new Map<PlannedColumn, number>(
    jobs.flatMap(({ table, isLookup, columns }) =>
      columns.map((column) => [column, weightOf(table, isLookup, column)] as const),
    ),
  );
  let [characters, weight] = [room, [...weights.values()].reduce((sum, each) => sum + each, 0)];
  return {
    allowanceFor(column) {
      const share = Math.max(LEAST_COLUMN_CHARACTERS, (characters * weights.get(column)!) / weight);
      return Math.min(MAX_COLUMN_CHARACTERS, 2 ** (Math.floor(2 * Math.log2(share)) / 2));
    },
    spend(column, taken) {
      characters -= taken;
      weight -= weights.get(column)!;
    },
  };
}

/** The server's own words might quote a value. */
function reasonFor(error: LiveError): string {
  if (isLockTimeout(error)) return "another session has locked it";
  return error.kind === "timeout" ? "it took too long" : "the server refused";
}
