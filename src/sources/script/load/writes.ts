/** UPDATE and DELETE, and the dead rows that they leave until a VACUUM. Omitted: HOT updates, and reuse of free space. */
import { assignTo } from "../../../expression/cast";
import type { Expression } from "../../../expression/expression";
import { asCondition, conjuncts } from "../../../expression/logic";
import type { Write } from "../../../sql/syntax";
import { attempt, Unsupported } from "../../../common/unsupported";
import type { Column } from "../../../data/layout/column";
import { RowSet } from "../../../data/layout/row-set";
import { DEFAULT_INEQ_SEL, matching } from "../../../data/matching";
import { thinnedLoad } from "./dead-rows";
import { attributeOf, bindOver, changed, noted, type TableDefinition } from "../../definition";
import type { StatementContext } from "./frame";
import { computedOver, loadContext, merged, packed } from "./load";

/** A write to fewer rows changes no figure, and following it would only cost time. */
const NOTABLE_ROWS = 1000;

export function written(
  table: TableDefinition,
  { command, effect, parameters }: Write,
  context: StatementContext,
): TableDefinition {
  // A write with placeholders is one of an application's queries, not a step of the script.
  if (table.partitionBy || parameters.length > 0) return table;
  const bound = attempt(() => effect && boundEffect(table, effect, context));
  if (!bound || bound instanceof Unsupported) return unfollowed(table, command, context);
  const step = table.history.length;
  return changed({ ...table, hasWrites: true }, (before) => {
    const whole = merged(before.loads);
    if (whole.rows === 0) return before;
    const column = (expression: Expression): Column | undefined =>
      expression.kind === "column" ? whole.columns.get(expression.name) : undefined;
    const found = matching({ heap: whole, column }, bound.where, () => DEFAULT_INEQ_SEL);
    const dead = before.dead?.within(whole.rows);
    const rows = dead ? found.where((row) => !dead.has(row)) : found;
    if (rows.size < NOTABLE_ROWS) return before;
    const after = { ...before, dead: dead ? RowSet.union([dead, rows]) : rows };
    if (bound.assignments.length === 0) return after;

    const old = thinnedLoad({ ...before.loads[0]!, ...whole, step }, { rows }, step, context);
    const columns = new Map(old.columns);
    for (const [name, value] of bound.assignments)
      columns.set(name, computedOver(old, `${table.name}.${name}`, value, loadContext(table, context)));
    const text = `An UPDATE of ${table.name} is taken to put its new rows at the end of the table, with new index entries.`;
    return {
      ...after,
      loads: [...before.loads, packed(table, { ...old, columns }, { usesFreeSpaceMap: true })],
      assumptions: [...before.assumptions, { text, source: context.source }],
    };
  });
}

export function refreshed(view: TableDefinition, context: StatementContext): TableDefinition {
  return unfollowed(view, "REFRESH MATERIALIZED VIEW", context);
}

function unfollowed(table: TableDefinition, command: string, context: StatementContext): TableDefinition {
  const text = `${command} on ${table.name} is not followed: its rows are taken to be as they were before it.`;
  return noted(table, text, context);
}

function boundEffect(
  table: TableDefinition,
  { where, assignments }: NonNullable<Write["effect"]>,
  context: StatementContext,
): { where: Expression[]; assignments: [string, Expression][] } {
  return {
    where: where ? conjuncts(asCondition("WHERE", bindOver(table, where, context))) : [],
    assignments: assignments.map(({ column, term }) => [
      column,
      assignTo(bindOver(table, term, context), attributeOf(table, column).type, context.timeZone),
    ]),
  };
}
