/** What the user is told of a table whose script leaves something open. */
import type { Assumption } from "../catalog";
import type { Column } from "../layout/column";
import { spread } from "../layout/permutation";
import { rowsOf, type TableDefinition } from "./definition";
import { tupleAt } from "./load";
import type { Rows } from "./rows";

const TOAST_SAMPLE_ROWS = 16;

export function caveats(table: TableDefinition, rows: Rows, columns: ReadonlyMap<string, Column>): Assumption[] {
  const { name, source } = table;
  const toasts = spread(rowsOf(rows.loads), TOAST_SAMPLE_ROWS).some((row) => tupleAt(table, columns, row).toasted);
  const toast = {
    text: `Some values of ${name} are stored out of line. Reads of its TOAST table are not counted.`,
    source,
  };
  return [
    size(table, rows),
    visibility(table, rows),
    statistics(table, rows),
    toasts ? toast : undefined,
    ...rows.assumptions,
    ...table.assumptions,
    ...table.indexes.map((index) => index.unmodelled),
  ].filter((assumption) => assumption !== undefined);
}

function size({ name, source, hints }: TableDefinition, { loads, assumed }: Rows): Assumption | undefined {
  const rows = rowsOf(loads).toLocaleString("en-US");
  if (hints.rows) {
    const how = assumed ? "" : ", as if its largest generate_series ran that far";
    return { text: `${name} has ${rows} rows${how}.`, source: hints.rows.source };
  }
  const text = `${name} is assumed to have ${rows} rows. State its size with a comment: -- scanlens: ${name} rows=10M`;
  return assumed ? { text, source: `no load or hint sets it (${source})` } : undefined;
}

function visibility(table: TableDefinition, { loads, assumed }: Rows): Assumption | undefined {
  const { name, source, hints } = table;
  if (hints.allVisible) {
    const percent = (100 * hints.allVisible.value).toLocaleString("en-US");
    return {
      text: `${percent}% of the pages of ${name} are all-visible, spread at random.`,
      source: hints.allVisible.source,
    };
  }
  if (assumed)
    return { text: `${name} is assumed to be vacuumed and analysed, and its indexes grown by inserts.`, source };
  const unvacuumed = rowsOf(loads.filter(({ step }) => step >= table.vacuumedAtStep));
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
