/** CLUSTER. It sorts the table as its hints describe it, whether its rows are loaded, restored or assumed. */
import { ACCESS_METHODS } from "../../../access/methods";
import type { Of } from "../../../sql/syntax";
import { Unsupported } from "../../../common/unsupported";
import { hinted } from "../../hints/hints";
import { changed, type Contents, type IndexDefinition, type TableDefinition } from "../../definition";
import type { StatementContext } from "./frame";
import { isSameIndex } from "../ddl/indexes";
import { merged, rewritten } from "./load";
import { liveRows } from "./written-heap";

/** `like` is the index of a partitioned table that the statement names. */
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
  if (ACCESS_METHODS.get(index.method)?.clusterable === false)
    throw new Unsupported(`cannot cluster on index "${name}" because access method does not support clustering`);
  const withHints = changed(table, (before) => withHintsApplied(table, liveRows(before, context)));
  return {
    ...rewritten(withHints, context, index.keys),
    clusteredOn: name,
    clustering: { index, source: context.source, rearranged: [] },
  };
}

/** The hints come with the contents, because a partition inherits its parent's only when it is described. */
function withHintsApplied({ name, hints }: TableDefinition, before: Contents): Contents {
  const { loads, pendingHints } = before;
  if (!pendingHints?.size || loads.length === 0) return before;
  const { rows, columns } = merged(loads);
  const table = { name, hints: { ...hints, columns: pendingHints } };
  const load = {
    ...loads[0]!,
    rows,
    columns: new Map([...columns].map(([each, column]) => [each, hinted(table, each, column)])),
    starter: loads.every(({ starter }) => starter),
  };
  return { ...before, loads: [load], pendingHints: new Map([...pendingHints].filter(([each]) => !columns.has(each))) };
}

/** Assumed rows are made up after the history has run, so its last CLUSTER is run again on them. */
export function inClusterOrder(table: TableDefinition, before: Contents, context: StatementContext): Contents {
  if (!table.clustering) return before;
  const { index, source } = table.clustering;
  // A column may have been renamed since.
  const { keys } = table.indexes.find(({ name }) => name === index.name) ?? index;
  return rewritten(table, { ...context, source }, keys).history.at(-1)!(before);
}
