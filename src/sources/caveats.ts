/** What the user is told of a table whose script leaves something open. */
import type { Assumption } from "../common/assumption";
import { rowsOf, type TableDefinition } from "./definition";
import { expiredRows } from "./dump/retention";
import { toastAssumption } from "./out-of-line";
import type { Rows } from "./script/load/rows";

export function caveats(table: TableDefinition, rows: Rows): Assumption[] {
  return [
    size(table, rows),
    visibility(table, rows),
    statistics(table, rows),
    deadRows(table, rows),
    retention(table, rows),
    toastAssumption(table),
    ...rows.assumptions,
    ...table.assumptions,
  ].filter((assumption) => assumption !== undefined);
}

function deadRows({ name, source }: TableDefinition, { written }: Rows): Assumption | undefined {
  const count = written?.dead?.size.toLocaleString("en-US");
  const text = `${name} has ${count} dead rows that no VACUUM has removed. Earlier index scans are taken to have marked their entries dead, as in a database in use.`;
  return count === undefined ? undefined : { text, source };
}

function retention(table: TableDefinition, { loads }: Rows): Assumption | undefined {
  const { name, restored } = table;
  const count = expiredRows(table, loads);
  if (!restored || count === 0) return undefined;
  const about = count.toLocaleString("en-US", { maximumSignificantDigits: 2 });
  const text = `${name} reuses the room of its oldest rows. Its spare pages are taken to hold ${about} of those, deleted since the last VACUUM.`;
  return { text, source: restored.source };
}

function size({ name, source, hints, restored }: TableDefinition, { loads, assumed }: Rows): Assumption | undefined {
  const rows = rowsOf(loads).toLocaleString("en-US");
  if (hints.rows) {
    const how = assumed || restored ? "" : ", as if its largest generate_series ran that far";
    return { text: `${name} has ${rows} rows${how}.`, source: hints.rows.source };
  }
  const text = `${name} is assumed to have ${rows} rows. State its size with a comment: -- scanlens: ${name} rows=10M`;
  return assumed ? { text, source: `no load or hint sets it (${source})` } : undefined;
}

function visibility(table: TableDefinition, { loads, assumed, allVisibleHint }: Rows): Assumption | undefined {
  const { name, source } = table;
  if (allVisibleHint) {
    const percent = (100 * allVisibleHint.value).toLocaleString("en-US");
    return {
      text: `${percent}% of the pages of ${name} are all-visible, spread at random.`,
      source: allVisibleHint.source,
    };
  }
  if (assumed)
    return { text: `${name} is assumed to be vacuumed and analysed, and its indexes grown by inserts.`, source };
  const restored = table.vacuumedAtStep === 0 ? loads[0]?.visibility : undefined;
  if (restored && restored.allVisibleShare < 0.995) {
    const guessed = restored.visibleFirst ? "its oldest, as in a table that is only appended to" : "spread at random";
    const given = table.restored!.sample ? "in the parts of the table that the snapshot gives" : "its oldest live ones";
    const where = loads[0]!.segments ? given : guessed;
    const text = `${Math.round(100 * restored.allVisibleShare)}% of the pages of ${name} are all-visible. They are taken to be ${where}.`;
    return { text, source: table.restored!.source };
  }
  const unvacuumed = rowsOf(loads.filter((load) => load.step >= table.vacuumedAtStep && !load.visibility));
  const which =
    unvacuumed === rowsOf(loads) ? name : `The newest ${unvacuumed.toLocaleString("en-US")} rows of ${name}`;
  const text = `${which} had no VACUUM, and no autovacuum is assumed: index-only scans must visit those pages.`;
  return unvacuumed > 0 ? { text, source } : undefined;
}

function statistics({ name, source }: TableDefinition, { analyzed, assumed }: Rows): Assumption | undefined {
  if (assumed || analyzed?.stale === false) return undefined;
  const text = analyzed
    ? `${name} changed after its last ANALYZE, and the planner is given the old statistics.`
    : `${name} had no ANALYZE after its load. Autovacuum is assumed to have run one.`;
  return { text, source };
}
