/** VACUUM, ANALYZE, CLUSTER and TRUNCATE, and the writes that are not followed. */
import type { Statement } from "../../sql/syntax";
import { Unsupported } from "../../sql/unsupported";
import type { TableDefinition } from "./definition";
import type { StatementContext } from "./frame";
import { rewritten } from "./load";

type Of<Kind extends Statement["kind"]> = Extract<Statement, { kind: Kind }>;

export function vacuumed(
  before: TableDefinition,
  { vacuum, full, analyze }: Of<"vacuum">,
  context: StatementContext,
): TableDefinition {
  const table = full ? rewritten(before, context) : before;
  const step = table.history.length;
  return {
    ...table,
    ...(vacuum && !full && { vacuumedAtStep: step }),
    ...(analyze && { analyzedAtStep: step, indexes: table.indexes.map((index) => ({ ...index, analyzed: true })) }),
  };
}

export function clustered(
  table: TableDefinition,
  statement: Of<"cluster">,
  context: StatementContext,
): TableDefinition {
  const name = statement.index ?? table.clusteredOn;
  if (name === undefined && !statement.table) return table;
  if (name === undefined) throw new Unsupported(`there is no previously clustered index for table "${table.name}"`);
  const index = table.indexes.find((each) => each.name === name);
  if (!index) throw new Unsupported(`index "${name}" for table "${table.name}" does not exist`);
  return { ...rewritten(table, context, index.keys), clusteredOn: name };
}

export function truncated(table: TableDefinition): TableDefinition {
  const indexes = table.indexes.map((index) => ({ ...index, builtAtStep: 0 }));
  return { ...table, indexes, history: [], vacuumedAtStep: 0, analyzedAtStep: 0, assumptions: [] };
}

/** Each command is mentioned once, however often it is used. */
export function written(
  table: TableDefinition,
  { command }: Of<"write">,
  { source }: StatementContext,
): TableDefinition {
  const text = `${command} on ${table.name} is not followed: its rows are taken to be as they were before it.`;
  if (table.assumptions.some((assumption) => assumption.text === text)) return table;
  return { ...table, assumptions: [...table.assumptions, { text, source }] };
}
