/** VACUUM, ANALYZE, CLUSTER and REINDEX and TRUNCATE. */
import type { Of } from "../../sql/syntax";
import { Unsupported } from "../../sql/unsupported";
import { withoutDead } from "./dead-rows";
import { changed, type IndexDefinition, type TableDefinition } from "./definition";
import type { StatementContext } from "./frame";
import { isSameIndex } from "./indexes";
import { rewritten } from "./load";

export function vacuumed(
  before: TableDefinition,
  { vacuum, full, analyze }: Of<"vacuum">,
  context: StatementContext,
): TableDefinition {
  const table = full ? rewritten(before, context) : vacuum && before.hasWrites ? pruned(before, context) : before;
  const step = table.history.length;
  return {
    ...table,
    ...(vacuum && !full && { vacuumedAtStep: step }),
    ...(analyze && { analyzedAtStep: step, indexes: table.indexes.map((index) => ({ ...index, analyzed: true })) }),
  };
}

function pruned(table: TableDefinition, context: StatementContext): TableDefinition {
  const text = `VACUUM is taken to leave the live rows of ${table.name} spread evenly over its pages, and its indexes as if rebuilt.`;
  return changed({ ...table, hasWrites: false }, (before) =>
    before.dead
      ? { ...withoutDead(before, context), assumptions: [...before.assumptions, { text, source: context.source }] }
      : before,
  );
}

export function clustered(
  table: TableDefinition,
  statement: Of<"cluster">,
  context: StatementContext,
  like?: IndexDefinition,
): TableDefinition {
  if (table.partitionBy) return table;
  const name = statement.index ?? table.clusteredOn;
  if (name === undefined && !statement.table) return table;
  if (name === undefined) throw new Unsupported(`there is no previously clustered index for table "${table.name}"`);
  const index = table.indexes.find((each) => each.name === name || (like && isSameIndex(each, like)));
  if (!index) throw new Unsupported(`index "${name}" for table "${table.name}" does not exist`);
  return { ...rewritten(table, context, index.keys), clusteredOn: name };
}

export function truncated(table: TableDefinition): TableDefinition {
  const indexes = table.indexes.map((index) => ({ ...index, builtAtStep: 0 }));
  return { ...table, indexes, history: [], restored: undefined, vacuumedAtStep: 0, analyzedAtStep: 0, assumptions: [] };
}

/** One index, or all. */
export function reindexed(table: TableDefinition, only?: IndexDefinition): TableDefinition {
  const rebuilt = { builtAtStep: table.history.length, size: undefined };
  return {
    ...table,
    indexes: table.indexes.map((index) => (only && index !== only ? index : { ...index, ...rebuilt })),
  };
}
