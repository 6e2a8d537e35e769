/** Replays a table's history to find its rows, and falls back on assumed ones. */
import type { TableHints } from "../../hints/hints";
import { ASSUMED_ROWS, assumedLoad } from "../../hints/assumed";
import { inClusterOrder } from "./cluster";
import { withoutDead } from "./dead-rows";
import { rowsOf, type Contents, type Load, type TableDefinition } from "../../definition";
import type { StatementContext } from "./frame";
import { STARTER_ROWS } from "./load";

export interface Rows extends Contents {
  /** The live rows that the last ANALYZE saw. Absent if the script runs none on these rows. */
  analyzed?: { loads: () => readonly Load[]; deadRows: number; stale: boolean };
  /** Not from the script, so taken to be those of a table in use: vacuumed, analysed, its indexes grown. */
  assumed: boolean;
  /** The table's hint, unless a VACUUM has overridden it. */
  allVisibleHint: TableHints["allVisible"];
}

/** A cross join can only be resized in whole multiples. */
const RESIZE_TOLERANCE = 0.05;

const EMPTY: Contents = { loads: [], assumptions: [] };

/** The contents before each step of the history, and after the last. */
export function replay(table: TableDefinition, start = EMPTY): Contents[] {
  const states = [start];
  for (const change of table.history) states.push(change(states.at(-1)!));
  return states;
}

export function rowsIn(table: TableDefinition, context: StatementContext, referenced?: Contents["referenced"]): Rows {
  const wanted = table.hints.rows?.value;
  const scripted = replay(table, startOf(table, referenced));
  const states =
    wanted !== undefined && setsSize(scripted.at(-1)!.loads) ? resizedTo(wanted, table, scripted) : scripted;
  const last = states.at(-1)!;
  const { loads, assumptions } = last;
  if (!setsSize(loads) || Math.abs(rowsOf(loads) / (wanted ?? rowsOf(loads)) - 1) > RESIZE_TOLERANCE) {
    const load = assumedLoad(table, wanted ?? table.assumedRows ?? ASSUMED_ROWS, context, referenced);
    const contents = inClusterOrder(table, { loads: [load], assumptions }, context);
    return { ...contents, pendingHints: new Map(), assumed: true, allVisibleHint: allVisibleHint(table, () => 0) };
  }
  const seen = states[Math.max(table.analyzedAtStep, Number(!!table.restored))]!;
  const stale =
    seen.loads.at(-1)?.step !== loads.at(-1)!.step ||
    (seen.dead !== last.dead && !!last.dead) ||
    rowsOf(seen.loads) !== rowsOf(loads);
  const analyzed = {
    loads: () => withoutDead(seen, context).loads,
    deadRows: last.dead ? (seen.dead?.size ?? 0) : 0,
    stale,
  };
  return {
    ...last,
    assumed: false,
    allVisibleHint: allVisibleHint(table, (step) => rowsOf(states[step]?.loads ?? [])),
    ...(setsSize(seen.loads) && { analyzed }),
  };
}

/** Each step remembers its result for a given start, so the start is EMPTY wherever it can be. */
function startOf({ restored, clustering, hints }: TableDefinition, referenced: Contents["referenced"]): Contents {
  const linked = restored && referenced ? { ...EMPTY, referenced } : EMPTY;
  return clustering && hints.columns.size > 0 ? { ...linked, pendingHints: hints.columns } : linked;
}

/** A hint above a load describes the table as that load and its VACUUM leave it. Any other VACUUM overrides it. */
function allVisibleHint(
  { hints, visibilitySteps: steps = [] }: TableDefinition,
  rowsAt: (step: number) => number,
): TableHints["allVisible"] {
  const isOverridden = steps.slice(1).some((step, at) => rowsAt(step) - rowsAt(steps[at]!) < STARTER_ROWS);
  return isOverridden ? undefined : hints.allVisible;
}

function setsSize(loads: readonly Load[]): boolean {
  return loads.some(({ starter }) => !starter);
}

/** The largest load makes up the difference. */
function resizedTo(wanted: number, table: TableDefinition, states: readonly Contents[]): Contents[] {
  const added = states.slice(1).map(({ loads }, step) => rowsOf(loads) - rowsOf(states[step]!.loads));
  const largest = added.reduce((most, rows) => Math.max(most, rows));
  const others = rowsOf(states.at(-1)!.loads) - largest;
  const resized = { step: added.indexOf(largest), factor: (wanted - others) / largest };
  return largest > 0 ? replay(table, { ...states[0]!, resized }) : replay({ ...table, history: [] });
}
