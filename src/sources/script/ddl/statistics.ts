/** CREATE STATISTICS and DROP STATISTICS. */
import { bindOver, type TableDefinition } from "../../definition";
import type { CreateStatistics } from "../../../sql/syntax";
import type { StatementContext } from "../load/frame";
import { columnsOf } from "../../../expression/tree";

export function withExtendedStatistics(
  table: TableDefinition,
  statement: CreateStatistics,
  context: StatementContext,
): TableDefinition {
  const keys = statement.keys.map((term) => bindOver(table, term, context));
  const { name = [table.name, ...keys.flatMap((key) => [...columnsOf(key)]), "stat"].join("_"), kinds } = statement;
  const others = (table.extendedStatistics ?? []).filter((each) => each.name !== name);
  // A dump has these after the figures that it restores, and in the same file. The server had filled them.
  const analyzed = table.restored !== undefined && fileOf(table.restored.source) === fileOf(context.source);
  return { ...table, extendedStatistics: [...others, { name, kinds, keys, analyzed }] };
}

export function withoutExtendedStatistics(table: TableDefinition, names: readonly string[]): TableDefinition {
  const kept = table.extendedStatistics?.filter(({ name }) => !names.includes(name));
  return kept?.length === table.extendedStatistics?.length ? table : { ...table, extendedStatistics: kept };
}

function fileOf(place: string): string {
  return place.replace(/:\d+$/, "");
}
