/** Replays a table's history to find its rows, and falls back on assumed ones. */
import type { Assumption } from "../catalog";
import { ASSUMED_ROWS, assumedLoad } from "./assumed";
import { rowsOf, type Contents, type Load, type TableDefinition } from "./definition";
import type { StatementContext } from "./frame";

export interface Rows {
  loads: readonly Load[];
  assumptions: readonly Assumption[];
  /** What the last ANALYZE saw. Absent if the script runs none on these rows. */
  analyzed?: { loads: readonly Load[]; stale: boolean };
  /** Not from the script, so taken to be those of a table in use: vacuumed, analysed, its indexes grown. */
  assumed: boolean;
}

/** A cross join can only be resized in whole multiples. */
const RESIZE_TOLERANCE = 0.05;

/** The contents before each step of the history, and after the last. */
export function replay(table: TableDefinition, resized?: Contents["resized"]): Contents[] {
  const states: Contents[] = [{ loads: [], assumptions: [], resized }];
  for (const change of table.history) states.push(change(states.at(-1)!));
  return states;
}

export function rowsIn(table: TableDefinition, context: StatementContext): Rows {
  const wanted = table.hints.rows?.value;
  const scripted = replay(table);
  const states =
    wanted !== undefined && setsSize(scripted.at(-1)!.loads) ? resizedTo(wanted, table, scripted) : scripted;
  const { loads, assumptions } = states.at(-1)!;
  if (!setsSize(loads) || Math.abs(rowsOf(loads) / (wanted ?? rowsOf(loads)) - 1) > RESIZE_TOLERANCE)
    return { loads: [assumedLoad(table, wanted ?? ASSUMED_ROWS, context)], assumptions, assumed: true };

  const seen = states[table.analyzedAtStep]!.loads;
  const stale = seen.at(-1)?.step !== loads.at(-1)!.step;
  return { loads, assumptions, assumed: false, ...(setsSize(seen) && { analyzed: { loads: seen, stale } }) };
}

function setsSize(loads: readonly Load[]): boolean {
  return loads.some(({ starter }) => !starter);
}

/** The largest load makes up the difference. */
function resizedTo(wanted: number, table: TableDefinition, states: readonly Contents[]): Contents[] {
  const added = states.slice(1).map(({ loads }, step) => rowsOf(loads) - rowsOf(states[step]!.loads));
  const largest = added.reduce((most, rows) => Math.max(most, rows));
  const others = rowsOf(states.at(-1)!.loads) - largest;
  return replay(table, { step: added.indexOf(largest), factor: (wanted - others) / largest });
}
