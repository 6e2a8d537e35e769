/** All that an import learns by reading rows. A table that cannot be read in time costs only its own sample. */
import { observationComment } from "../../sources/snapshot/observation";
import { quoteIdentifier } from "../../expression/identifier";
import { LiveError } from "../error";
import type { Session } from "../session";
import { ancestorsOf, qualifiedName, type Relation } from "./relations";
import { indexedColumns, sampleColumn, type Source } from "./tid-runs";
import type { ColumnRow, Described } from "./statistics";
import { isLockTimeout, required } from "./steps";
import { analyzeThroughParent } from "./through-parent";

export interface Samples {
  /** By OID, the statistics of partitions that were read through a parent. */
  analyzed: Map<number, ColumnRow[]>;
  comments: string[];
  warnings: string[];
}

/** The table through which the user may read all the rows of this one: itself, or a partitioned table above it. */
export function readableThrough(table: Relation, relations: ReadonlyMap<number, Relation>): Relation | undefined {
  return [table, ...ancestorsOf(table, relations)].find(({ readable }) => readable);
}

export async function readSamples(
  session: Session,
  tables: readonly Described[],
  relations: ReadonlyMap<number, Relation>,
  onStep: (name: string, share: number) => void,
): Promise<Samples> {
  const samples: Samples = { analyzed: new Map(), comments: [], warnings: [] };
  async function attempt<T>(name: string, share: number, work: () => Promise<T>): Promise<T | undefined> {
    onStep(name, share);
    const result = await session.attempt(work);
    if (!(result instanceof LiveError)) return result;
    samples.warnings.push(`${name} was not sampled: ${reasonFor(result)}.`);
    return undefined;
  }

  const sources: Source[] = [];
  for (const table of tables) {
    const relation = relations.get(table.oid)!;
    const through = readableThrough(relation, relations);
    if (!through || relation.absent || table.pages === 0) continue;
    if (through === relation) sources.push({ ...table, from: `ONLY ${qualifiedName(table)}`, where: "true" });
    else {
      const found = await attempt(qualifiedName(table), 0, () => analyzeThroughParent(session, table, through));
      if (found) samples.analyzed.set(table.oid, found.columns);
      // Otherwise a run would also walk the other partitions' indexes, to their ends.
      if (found?.isPruned) sources.push(found.source);
    }
  }
  const columns = await required(session, () => indexedColumns(session, sources));
  for (const [done, column] of columns.entries()) {
    const name = `${qualifiedName(column.table)}.${quoteIdentifier(column.name)}`;
    const sample = await attempt(name, done / columns.length, () => sampleColumn(session, column));
    if (sample) samples.comments.push(observationComment(sample));
  }
  return samples;
}

/** The server's own words might quote a value. */
function reasonFor(error: LiveError): string {
  if (isLockTimeout(error)) return "another session has locked it";
  return error.kind === "timeout" ? "it took too long" : "the server refused";
}
