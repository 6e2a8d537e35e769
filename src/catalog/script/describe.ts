/** From a table's definition and history to the description that queries see. */
import type { Expression } from "../../expression/expression";
import { expressionKey } from "../../expression/tree";
import { BOOLEAN } from "../../settings/values";
import { analyze } from "../analyze";
import type { Table } from "../catalog";
import { Heap } from "../heap";
import { hinted } from "../hints";
import type { Column } from "../layout/column";
import { lazy } from "../lazy";
import { buildTable, type IndexDescription, type TableDescription } from "../table";
import { caveats } from "./caveats";
import { fillfactorOf, rowsOf, type IndexDefinition, type Load, type TableDefinition } from "./definition";
import type { StatementContext } from "./frame";
import { BTREE_FILLFACTOR } from "./indexes";
import { packed, wholeColumns } from "./load";
import { rowsIn, type Rows } from "./rows";

export function describe(table: TableDefinition, context: StatementContext): Table {
  const rows = rowsIn(table, context);
  const columns = rows.assumed ? wholeColumns(rows.loads) : hintedColumns(table, rows.loads);
  return buildTable({
    name: table.name,
    attributes: table.attributes,
    heap: heapOf(table, rows, columns),
    columns,
    indexes: table.indexes.filter((index) => !index.unmodelled).map((index) => describeIndex(index, rows)),
    statisticsOf: statisticsFinder(table, rows),
    sizeAssumed: rows.assumed && !table.hints.rows,
    assumptions: caveats(table, rows, columns),
    nowUs: context.nowUs,
  });
}

function hintedColumns(table: TableDefinition, loads: readonly Load[]): Map<string, Column> {
  return new Map([...wholeColumns(loads)].map(([name, column]) => [name, hinted(table, name, column)]));
}

function heapOf(table: TableDefinition, { loads, assumed }: Rows, columns: ReadonlyMap<string, Column>): Heap {
  const resizes = [...table.hints.columns.values()].some(
    ({ shape }) => (shape.widthBytes ?? shape.nullShare) !== undefined,
  );
  const whole = { step: 0, rows: rowsOf(loads), columns, starter: false };
  const repacked = resizes && !assumed ? packed(table, whole, { usesFreeSpaceMap: false }) : undefined;
  return new Heap(
    loads.map(({ step, rows, density }) => ({
      rows,
      density: repacked?.density ?? density,
      allVisibleShare: table.hints.allVisible?.value ?? Number(assumed || step < table.vacuumedAtStep),
    })),
  );
}

/** An index looks grown once most of its entries have come by inserts. */
function describeIndex(index: IndexDefinition, { loads, assumed }: Rows): IndexDescription {
  const inserted = rowsOf(loads.filter(({ step }) => step >= index.builtAtStep));
  return {
    ...index,
    fillfactor: fillfactorOf(index.options, BTREE_FILLFACTOR),
    deduplicate: BOOLEAN.parse(index.options.get("deduplicate_items") ?? "on") ?? true,
    grown: assumed || 2 * inserted > rowsOf(loads),
  };
}

function statisticsFinder(table: TableDefinition, { analyzed }: Rows): TableDescription["statisticsOf"] {
  const staleColumns = lazy(() => (analyzed?.stale ? wholeColumns(analyzed.loads) : undefined));
  // ANALYZE gathers statistics for the expressions of the indexes that exist when it runs.
  const wasAnalyzed = (expression: Expression): boolean =>
    table.indexes.some(
      (index) =>
        (!analyzed || index.analyzed) &&
        index.keys.some((key) => expressionKey(key.expression) === expressionKey(expression)),
    );
  return (expression, built) => {
    if (expression.kind !== "column" && !wasAnalyzed(expression)) return undefined;
    const isUnhinted = expression.kind === "column" && !table.hints.columns.has(expression.name);
    const column = (isUnhinted ? staleColumns()?.get(expression.name) : undefined) ?? built.column(expression);
    return column && analyze(column);
  };
}
