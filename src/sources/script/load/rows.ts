/** Replays a table's history to find its rows, and falls back on assumed ones. */
import type { TableHints } from "../../hints/hints";
import { ASSUMED_ROWS, assumedLoad } from "../../hints/assumed";
import { inClusterOrder } from "./cluster";
import { countDead } from "./dead-rows";
import { rowsInserted, rowsOf, type Contents, type Load, type TableDefinition } from "../../definition";
import type { StatementContext } from "./frame";
import { STARTER_ROWS } from "./load";
import { liveRows, writtenHeap, type WrittenHeap } from "./written-heap";

export interface Rows extends Contents {
  /** The live rows that the last ANALYZE saw. Absent if the script runs none on these rows. */
  analyzed?: { loads: () => readonly Load[]; stale: boolean };
  /** Set if UPDATEs or DELETEs have left the loads other than end to end. */
  written?: WrittenHeap & {
    /** The table at the last VACUUM or ANALYZE, which put its size in pg_class. */
    measured: { heap: WrittenHeap; rows: number };
    rowsInsertedBefore(step: number): number;
  };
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
    seen.oldVersions?.length !== last.oldVersions?.length ||
    rowsInserted(seen) !== rowsInserted(last);
  const analyzed = { loads: () => liveRows(seen, context).loads, stale };
  return {
    ...last,
    assumed: false,
    allVisibleHint: allVisibleHint(table, (step) => rowsOf(states[step]?.loads ?? [])),
    ...(setsSize(seen.loads) && { analyzed }),
    ...(last.layout && { written: writtenIn(table, states, setsSize(seen.loads)) }),
  };
}

function writtenIn(table: TableDefinition, states: readonly Contents[], wasAnalyzed: boolean): Rows["written"] {
  const { analyzedAtStep, vacuumedAtStep, restored } = table;
  const last = states.at(-1)!;
  const heap = writtenHeap(last, vacuumedAtStep);
  const then = wasAnalyzed ? states[Math.max(analyzedAtStep, vacuumedAtStep, Number(!!restored))]! : last;
  return {
    ...heap,
    measured: {
      heap: then === last ? heap : writtenHeap(then, vacuumedAtStep),
      rows: rowsOf(then.loads) - countDead(then),
    },
    rowsInsertedBefore: (step) => rowsInserted(states[step] ?? last),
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
