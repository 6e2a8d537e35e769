/**
 * Applies a script's UPDATE or DELETE to a table's description, so that later queries meet its dead rows. As with
 * heap_delete in heapam.c, the rows that it finds stay in place as old versions. update.ts adds the new versions.
 */
import { assignTo } from "../../../expression/cast";
import type { Expression } from "../../../expression/expression";
import { asCondition, conjuncts } from "../../../expression/logic";
import { columnsOf, expressionKey, isVolatile } from "../../../expression/tree";
import type { Write } from "../../../sql/syntax";
import { memoize } from "../../../common/lazy";
import { attempt, Unsupported } from "../../../common/unsupported";
import { reservedBytes } from "../../../data/heap/packing";
import type { Column } from "../../../data/layout/column";
import { Selection } from "../../../data/layout/selection";
import { DEFAULT_INEQ_SEL, matching } from "../../../data/matching";
import { fillfactorOf } from "../../../schema/reloptions";
import { attributeOf, bindOver, changed, noted, type Contents, type TableDefinition } from "../../definition";
import type { Namespace } from "../../namespace";
import { liveTest, oldVersions } from "./dead-rows";
import type { LoadContext, StatementContext } from "./frame";
import { computedOver, loadContext } from "./load";
import { updated, type Assignment } from "./update";
import { cutAround, layoutOf } from "./zones";

/** Each write looks at the rows of all those before it, so the time grows with the square of their number. */
const MAX_WRITES = 500;

/** The table after the write. One that cannot be followed leaves the rows as they were, with an assumption that says so. */
export function written(
  table: TableDefinition,
  { command, effect, parameters }: Write,
  context: StatementContext,
): TableDefinition {
  // A write with placeholders is one of an application's queries, not a step of the script.
  if (table.partitionBy || parameters.length > 0) return table;
  const { writes = 0 } = table;
  if (writes >= MAX_WRITES)
    return noted(table, `Only the first ${MAX_WRITES} UPDATEs and DELETEs of ${table.name} are followed.`, context);
  const bound = attempt(() => effect && boundEffect(table, effect, context));
  if (!bound || bound instanceof Unsupported) return unfollowed(table, command, context);
  const step = table.history.length;
  return changed({ ...table, writes: writes + 1 }, (before) => {
    const loading = loadContext(table, context);
    const found = foundRows(before, bound.where, loading);
    if (found.size === 0) return before;
    const layout = cutAround(layoutOf(before, reservedBytes(fillfactorOf(table.options, 100))), found);
    const placed = { ...before, layout };
    if (bound.assignments.length > 0) return updated(table, placed, found, bound.assignments, loading);
    const deleted = [...found].map(([load, rows]) => oldVersions(placed, load, rows, { step, isReplaced: false }));
    return { ...placed, oldVersions: [...(before.oldVersions ?? []), ...deleted] };
  });
}

/** Whether the write assigns to a partition key. Its rows would have to be routed again, which is not modelled. */
export function movesBetweenPartitions({ table, effect }: Write, namespace: Namespace): boolean {
  const family = namespace.family(namespace.require(table));
  const keys = family.flatMap(({ partitionBy }) => partitionBy?.keys ?? []).map((key) => columnsOf(key));
  return effect?.assignments.some(({ column }) => keys.some((names) => names.has(column))) ?? false;
}

/** The live rows that pass the WHERE clause. A load is the rows of one INSERT or COPY, and the result has a set for each. */
function foundRows(contents: Contents, where: readonly Expression[], context: LoadContext): Map<number, Selection> {
  const found = new Map<number, Selection>();
  contents.loads.forEach((load, at) => {
    if (load.rows === 0) return;
    const drawn = memoize((part: Expression) => computedOver(load, "A condition", part, context), expressionKey);
    const column = (part: Expression): Column | undefined => {
      if (part.kind === "column") return load.columns.get(part.name);
      return part.kind === "call" && isVolatile(part) ? drawn(part) : undefined;
    };
    const versions = matching({ heap: load, column }, where, () => DEFAULT_INEQ_SEL);
    if (versions.candidates === 0) return;
    const isLive = liveTest(contents, at);
    const rows = Selection.of(isLive ? versions.where(isLive) : versions);
    if (rows.size > 0) found.set(at, rows);
  });
  return found;
}

export function refreshed(view: TableDefinition, context: StatementContext): TableDefinition {
  return unfollowed(view, "REFRESH MATERIALIZED VIEW", context);
}

function unfollowed(table: TableDefinition, command: string, context: StatementContext): TableDefinition {
  const text = `${command} on ${table.name} is not followed: its rows are taken to be as they were before it.`;
  return noted(table, text, context);
}

/** Binds the WHERE clause and the assignments, and adds one for each generated column that depends on an assigned one. */
function boundEffect(
  table: TableDefinition,
  effect: NonNullable<Write["effect"]>,
  context: StatementContext,
): { where: Expression[]; assignments: Assignment[] } {
  const assigned = effect.assignments.map(({ column }) => column);
  const generated = table.attributes.flatMap(({ name, generated: by }) => {
    const operands = by && assigned.length > 0 ? columnsOf(bindOver(table, by.term, context)) : undefined;
    return by && assigned.some((each) => operands?.has(each)) ? { column: name, term: by.term } : [];
  });
  return {
    where: effect.where ? conjuncts(asCondition("WHERE", bindOver(table, effect.where, context))) : [],
    assignments: [...effect.assignments, ...generated].map(({ column, term }, at) => ({
      column,
      value: assignTo(bindOver(table, term, context), attributeOf(table, column).type, context.timeZone),
      isGenerated: at >= assigned.length,
    })),
  };
}
