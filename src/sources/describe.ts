/** From a table's definition and history to the description that queries see. */
import { deparse } from "../expression/deparse";
import type { Expression } from "../expression/expression";
import { expressionKey } from "../expression/tree";
import { BOOLEAN } from "../settings/values";
import { analyze } from "./analyze";
import { DEFAULT_PAGES_PER_RANGE } from "../access/brin/size";
import { BTREE_FILLFACTOR } from "../access/btree/pages/btree";
import type { ForeignKey, Table } from "../schema/catalog";
import { inferredColumn } from "./dump/column";
import { columnStatistics, type Arguments } from "./dump/statistics";
import { Heap, type HeapSegment } from "../data/heap/heap";
import { hinted } from "./hints/hints";
import type { Column } from "../data/layout/column";
import { seedOf } from "../common/random";
import { lazy } from "../common/lazy";
import { buildTable, type BrinDescription, type IndexDescription, type TableDescription } from "./table";
import { caveats } from "./caveats";
import {
  attributeOf,
  columnReference,
  fillfactorOf,
  rowsOf,
  uniqueKeysOf,
  type Contents,
  type IndexDefinition,
  type TableDefinition,
} from "./definition";
import type { StatementContext } from "./script/load/frame";
import { packed, wholeColumns } from "./script/load/load";
import { toastIn } from "./out-of-line";
import { rowsIn, type Rows } from "./script/load/rows";

export function describe(table: TableDefinition, foreignKeys: ForeignKey[], context: StatementContext): Table {
  const rows = rowsIn(table, context, referencedBy(table, foreignKeys, context));
  const columns = hintedColumns(table, rows);
  const heap = heapOf(table, rows, columns);
  const indexes = (method: string): IndexDefinition[] =>
    table.indexes.filter((index) => !index.unmodelled && index.method === method);
  return buildTable({
    schema: table.schema,
    name: table.name,
    whole: table.whole ?? { schema: table.schema, name: table.name },
    attributes: table.attributes,
    tablespaces: table.tablespaces,
    heap,
    columns,
    keyColumns: restoredKeys(table, heap.rows),
    dead: rows.dead?.within(heap.rows),
    believedRows: heap.rows - (rows.analyzed ?? { deadRows: rows.dead?.size ?? 0 }).deadRows,
    indexes: indexes("btree").map((index) => describeIndex(table, index, rows)),
    brinIndexes: indexes("brin").map((index) => describeBrin(table, index, rows, heap)),
    otherIndexes: table.indexes.flatMap(({ name, unmodelled }) => (unmodelled ? { name, ...unmodelled } : [])),
    uniqueKeys: uniqueKeysOf(table),
    foreignKeys,
    toast: lazy(() => toastIn(table, heap.rows, columns)),
    statisticsOf: statisticsFinder(table, rows),
    sizeAssumed: rows.assumed && !table.hints.rows,
    assumptions: caveats(table, rows),
    nowUs: context.nowUs,
  });
}

/** A unique column is left alone, so that no column waits for itself. */
function referencedBy(
  table: TableDefinition,
  foreignKeys: readonly ForeignKey[],
  context: StatementContext,
): Contents["referenced"] {
  const isUnique = (name: string): boolean =>
    uniqueKeysOf(table).some(([key, ...more]) => key?.kind === "column" && key.name === name && more.length === 0);
  const single = foreignKeys.filter(({ columns }) => columns.length === 1 && !isUnique(columns[0]!));
  if (single.length === 0) return undefined;
  // A rewrite reads every column while the table is being described, so a reference to the table itself cannot ask for it.
  const own = lazy(() => hintedColumns(table, rowsIn(table, context)));
  const isToItself = (name: string): boolean =>
    table.foreignKeys.some(({ oid, columns }) => oid === table.oid && columns[0] === name);
  return (name) => {
    const key = single.find(({ columns }) => columns[0] === name);
    if (key && isToItself(name)) return () => own().get(key.referencedColumns[0]!);
    const { type } = attributeOf(table, key ? name : table.attributes[0]!.name);
    return key && (() => key.references().column(columnReference({ name: key.referencedColumns[0]!, type })));
  };
}

function hintedColumns(
  table: TableDefinition,
  { loads, pendingHints = table.hints.columns }: Rows,
): Map<string, Column> {
  const isDue = (name: string): boolean => pendingHints.has(name) || !!table.clustering?.rearranged.includes(name);
  return new Map(
    [...wholeColumns(loads)].map(([name, column]) => [name, isDue(name) ? hinted(table, name, column) : column]),
  );
}

function heapOf(
  table: TableDefinition,
  { loads, assumed, dead, allVisibleHint }: Rows,
  columns: ReadonlyMap<string, Column>,
): Heap {
  const { hints, restored, vacuumedAtStep } = table;
  const resizes = [...hints.columns.values()].some(({ shape }) => (shape.widthBytes ?? shape.nullShare) !== undefined);
  const whole = { step: 0, rows: rowsOf(loads), columns, starter: false };
  const repacked = resizes && !assumed && !restored ? packed(table, whole, { usesFreeSpaceMap: false }) : undefined;
  const segments = loads.map(({ step, rows, density, visibility }): HeapSegment => {
    const known = assumed || step < vacuumedAtStep ? { allVisibleShare: 1 } : (visibility ?? { allVisibleShare: 0 });
    return {
      rows,
      density: repacked?.density ?? density,
      ...(allVisibleHint ? { allVisibleShare: allVisibleHint.value } : known),
    };
  });
  return new Heap(segments, dead?.within(rowsOf(loads)).has);
}

/** An index looks grown once most of its entries have come by inserts. A known size grows with the table. */
function describeIndex(
  { restored }: TableDefinition,
  index: IndexDefinition,
  { loads, assumed }: Rows,
): IndexDescription {
  const inserted = rowsOf(loads.filter(({ step }) => step >= index.builtAtStep));
  const size = restored && restored.size.rows > 0 ? index.size : undefined;
  const scaled = (count: number): number => Math.round((count * rowsOf(loads)) / restored!.size.rows);
  return {
    ...index,
    fillfactor: fillfactorOf(index.options, BTREE_FILLFACTOR),
    deduplicate: BOOLEAN.parse(index.options.get("deduplicate_items") ?? "on") ?? true,
    grown: !size && (assumed || 2 * inserted > rowsOf(loads)),
    ...(size && { blocks: scaled(size.pages), believedRows: scaled(size.rows) }),
  };
}

function describeBrin(
  table: TableDefinition,
  index: IndexDefinition,
  { loads, assumed }: Rows,
  heap: Heap,
): BrinDescription {
  const summarized = rowsOf(
    loads.filter(
      ({ step, visibility }) => assumed || visibility || step < Math.max(index.builtAtStep, table.vacuumedAtStep),
    ),
  );
  return {
    name: index.name,
    keys: index.keys.map(({ expression }) => expression),
    pagesPerRange: Math.max(1, Math.round(Number(index.options.get("pages_per_range"))) || DEFAULT_PAGES_PER_RANGE),
    summarizedBlocks: summarized === heap.rows ? heap.blocks : heap.blockOf(summarized),
  };
}

function keyStatistics(table: TableDefinition, expression: Expression): Arguments | undefined {
  if (expression.kind === "column") return attributeOf(table, expression.name).statistics;
  const given = table.indexes.flatMap(({ keys, keyStatistics: all }) =>
    keys.flatMap((key, at) =>
      expressionKey(key.expression) === expressionKey(expression) ? (all?.get(at) ?? []) : [],
    ),
  );
  return given[0];
}

/** An indexed expression with statistics of its own is inferred from them, until the table is rewritten. */
function restoredKeys(table: TableDefinition, rows: number): TableDescription["keyColumns"] {
  return (expression) => {
    const given = rows > 0 && table.history.length === 1 ? keyStatistics(table, expression) : undefined;
    if (!given || !table.restored) return undefined;
    const [{ type }, name] = [expression, deparse(expression)];
    const statistics = columnStatistics(type, given);
    const subject = { type, tableRows: rows, seed: seedOf(name), widthBytes: statistics.averageWidthBytes };
    return inferredColumn(statistics, { ...subject, name, source: table.restored.source });
  };
}

function statisticsFinder(table: TableDefinition, { analyzed }: Rows): TableDescription["statisticsOf"] {
  const seen = lazy(() =>
    analyzed && (analyzed.stale || analyzed.deadRows > 0) ? wholeColumns(analyzed.loads()) : undefined,
  );
  const keepsRestored = table.restored && table.analyzedAtStep <= 1;
  // ANALYZE gathers statistics for the expressions of the indexes that exist when it runs. A server shows those only to
  // the table's owner, so an index that comes with a size is taken to have them.
  const wasAnalyzed = (expression: Expression): boolean =>
    table.indexes.some(
      (index) =>
        (!analyzed || index.analyzed || index.size !== undefined) &&
        index.keys.some((key) => expressionKey(key.expression) === expressionKey(expression)),
    );
  return (expression, built) => {
    const isHinted = expression.kind === "column" && table.hints.columns.has(expression.name);
    const given = keepsRestored && !isHinted ? keyStatistics(table, expression) : undefined;
    if (given) return columnStatistics(expression.type, given);
    if (expression.kind !== "column" && !wasAnalyzed(expression)) return undefined;
    const column =
      (expression.kind === "column" && !isHinted ? seen()?.get(expression.name) : undefined) ??
      built.column(expression);
    return column && analyze(column);
  };
}
