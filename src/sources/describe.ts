/**
 * Turns a table's definition, with the history of statements that loaded it, into the Table that queries see: its heap,
 * its columns, its indexes, and the statistics that ANALYZE or a dump has left.
 */
import type { IndexInfo } from "../access/am";
import { deparse } from "../expression/deparse";
import type { Expression } from "../expression/expression";
import { expressionKey } from "../expression/tree";
import { analyze } from "./analyze";
import type { ForeignKey, Table } from "../schema/catalog";
import { inferredColumn } from "./dump/column";
import { restoredRowsOf } from "./dump/restored";
import { leavesOf } from "./snapshot/sampled-table";
import { expiredLeaves, expiredRows } from "./dump/retention";
import { withEmptyTail } from "./dump/empty-tail";
import { withCompositeKeys } from "./composite-keys";
import { columnStatistics, type Arguments } from "./dump/statistics";
import { Heap, type HeapSegment } from "../data/heap/heap";
import { hinted } from "./hints/hints";
import type { Column } from "../data/layout/column";
import { reordered } from "../data/layout/rearrange";
import { seedOf } from "../common/random";
import { lazy } from "../common/lazy";
import { buildTable, type TableDescription } from "./table";
import { caveats } from "./caveats";
import {
  attributeOf,
  columnReference,
  rowsInserted,
  rowsOf,
  uniqueKeysOf,
  type Contents,
  type IndexDefinition,
  type Load,
  type StatisticsDefinition,
  type TableDefinition,
} from "./definition";
import type { StatementContext } from "./script/load/frame";
import { indexWrites } from "./script/load/index-writes";
import { mapValues, packed, wholeColumns } from "./script/load/load";
import { liveRows } from "./script/load/written-heap";
import { toastIn } from "./out-of-line";
import { rowsIn, type Rows } from "./script/load/rows";
import { includes } from "../expression/lists";
import { describeSearchable } from "./describe-searchable";
import { isSystemColumn } from "../schema/system-columns";
import { fillfactorOf } from "../schema/reloptions";

export function describe(table: TableDefinition, foreignKeys: ForeignKey[], context: StatementContext): Table {
  const rows = rowsIn(table, context, referencedBy(table, foreignKeys, context));
  const columns = withCompositeKeys(hintedColumns(table, rows), foreignKeys);
  const heap = heapOf(table, rows, columns);
  return buildTable({
    schema: table.schema,
    name: table.name,
    whole: table.whole ?? { schema: table.schema, name: table.name },
    attributes: table.attributes.map((each) => ({ ...each, hint: table.hints.columns.get(each.name)?.shape })),
    tablespaces: table.tablespaces,
    fillfactor: fillfactorOf(table.options, 100),
    isUnlogged: table.isUnlogged ?? false,
    heap,
    columns,
    keyColumns: restoredKeys(table, heap.rows),
    dead: rows.written?.dead,
    searchable: describeSearchable(table, heap, columns, (operand) =>
      isSystemColumn(operand) ? undefined : keyStatistics(table, operand),
    ),
    ...estimatedSize(table, rows, heap),
    indexes: table.indexes
      .filter((index) => !index.unmodelled)
      .map((index) => describeIndex(table, index, rows, heap, columns)),
    extendedStatistics: gatheredStatistics(table, rows),
    otherIndexes: table.indexes.flatMap(({ name, unmodelled }) => (unmodelled ? { name, ...unmodelled } : [])),
    uniqueKeys: uniqueKeysOf(table),
    foreignKeys,
    toast: lazy(() => toastIn(table, heap.rows, columns)),
    statisticsOf: statisticsFinder(table, rows, context),
    sizeAssumed: rows.assumed && !table.hints.rows,
    assumptions: caveats(table, rows),
    nowUs: context.nowUs,
  });
}

/** Those that an ANALYZE has filled. */
function gatheredStatistics({ extendedStatistics = [] }: TableDefinition, { analyzed }: Rows): StatisticsDefinition[] {
  return extendedStatistics.filter((each) => each.analyzed || !analyzed);
}

/** estimate_rel_size: the rows that a page held at the last VACUUM or ANALYZE, times the pages that there are now. */
function estimatedSize(
  { restored, history, vacuumedAtStep, analyzedAtStep, hints }: TableDefinition,
  { written, allVisibleHint }: Rows,
  heap: Heap,
): Pick<TableDescription, "estimatedRows" | "allVisiblePages"> {
  // A snapshot has pg_class apart from what the table really holds.
  const isAsImported =
    history.length === 1 && vacuumedAtStep + analyzedAtStep === 0 && !hints.rows && !hints.allVisible;
  if (restored?.sample && isAsImported)
    return { estimatedRows: restored.size.rows, allVisiblePages: restored.size.allVisiblePages };
  if (!written) return { estimatedRows: heap.rows };
  const { heap: then, rows } = written.measured;
  const measured = new Heap(then.segments, then.isWritten);
  const growth = measured.blocks === 0 ? 1 : new Heap(written.segments).blocks / measured.blocks;
  return {
    estimatedRows: Math.round(rows * growth),
    allVisiblePages: allVisibleHint ? undefined : Math.min(heap.blocks, measured.allVisibleBlocks),
  };
}

/** Finds the key that a foreign key column references. Unique columns are left out, since they could form a cycle. */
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
    return key && (() => key.references().data.column(columnReference({ name: key.referencedColumns[0]!, type })));
  };
}

/** The columns, with the hints that no statement has applied yet. */
function hintedColumns(
  table: TableDefinition,
  { loads, written, pendingHints = table.hints.columns }: Rows,
): Map<string, Column> {
  const isDue = (name: string): boolean => pendingHints.has(name) || !!table.clustering?.rearranged.includes(name);
  return mapValues(wholeColumns(loads), (whole, name) => {
    const column = written ? reordered(whole, written.order) : whole;
    return isDue(name) ? hinted(table, name, column) : column;
  });
}

function heapOf(
  table: TableDefinition,
  { loads, assumed, written, allVisibleHint }: Rows,
  columns: ReadonlyMap<string, Column>,
): Heap {
  const { hints, restored, vacuumedAtStep } = table;
  const resizes = [...hints.columns.values()].some(({ shape }) => (shape.widthBytes ?? shape.nullShare) !== undefined);
  const whole = { step: 0, rows: rowsOf(loads), columns, starter: false };
  const repacked = resizes && !assumed && !restored ? packed(table, whole, { usesFreeSpaceMap: false }) : undefined;
  const loaded = ({ step, rows, density, visibility, segments }: Load): HeapSegment[] => {
    const even = { rows, density, allVisibleShare: 0, ...visibility };
    const parts = segments && !repacked && rowsOf(segments) === rows ? segments : [even];
    const isVacuumed = assumed || step < vacuumedAtStep;
    return parts.map((part) => (isVacuumed ? { ...part, allVisibleShare: 1, visibleFirst: false } : part));
  };
  const segments = (written?.segments ?? loads.flatMap(loaded)).map((segment) => ({
    ...segment,
    density: repacked?.density ?? segment.density,
    ...(allVisibleHint && { allVisibleShare: allVisibleHint.value, visibleFirst: false }),
  }));
  return new Heap(withEmptyTail(segments, restored?.size), written?.isWritten);
}

function describeIndex(
  table: TableDefinition,
  index: IndexDefinition,
  contents: Rows,
  heap: Heap,
  columns: ReadonlyMap<string, Column>,
): IndexInfo {
  const { loads, assumed, written } = contents;
  const { restored, vacuumedAtStep } = table;
  const { name, method, keys, include, unique, predicate, options, builtAtStep } = index;
  const cleanedAtStep = Math.max(vacuumedAtStep, index.cleanedAtStep ?? 0);
  const rows = rowsOf(loads);
  const built = written?.rowsInsertedBefore(builtAtStep) ?? rowsOf(loads.filter(({ step }) => step < builtAtStep));
  const vacuumed = rowsOf(
    loads.filter(({ step, visibility }) => assumed || visibility || step < Math.max(builtAtStep, cleanedAtStep)),
  );
  // A size that was restored grows with the table.
  const size = restored && restoredRowsOf(restored) > 0 ? index.size : undefined;
  const scaled = (count: number): number => Math.round((count * rows) / restoredRowsOf(restored!));
  const keyColumns = (): (Column | undefined)[] =>
    keys.map(({ expression }) => (expression.kind === "column" ? columns.get(expression.name) : undefined));
  const deadRows = expiredRows(table, loads);
  const scale = restored?.sample?.heap.scale ?? 1;
  return {
    definition: { name, method, keys, include, unique, predicate },
    options,
    grown: !size && heap.rows > 0 && (assumed || 2 * built < (written ? rowsInserted(contents) : rows)),
    writes: written && indexWrites(index, contents, written, heap),
    vacuumedBlocks: vacuumed === heap.rows ? heap.blocks : heap.blockOf(vacuumed),
    size: size && { pages: scaled(size.pages), rows: scaled(size.rows) },
    pendingPages: size && (cleanedAtStep > 0 ? 0 : (index.search?.pendingPages ?? "unknown")),
    gaps: deadRows > 0 ? () => expiredLeaves(table, index, deadRows) : undefined,
    ...(size && index.leaves && !table.hints.rows && leavesOf(index.leaves, keyColumns, scale, vacuumedAtStep > 0)),
  };
}

/** The statistics that a dump restored for a column or an index expression. */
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

function statisticsFinder(
  table: TableDefinition,
  rows: Rows,
  context: StatementContext,
): TableDescription["statisticsOf"] {
  const { analyzed, written } = rows;
  const seen = lazy(() => {
    if (analyzed?.stale) return wholeColumns(analyzed.loads());
    return written?.dead && wholeColumns(liveRows(rows, context).loads);
  });
  const keepsRestored = table.restored && table.analyzedAtStep <= 1;
  // ANALYZE gathers statistics for the expressions of the indexes that exist when it runs. A server shows those only to
  // the table's owner, so an index that comes with a size is taken to have them.
  const wasAnalyzed = (expression: Expression): boolean =>
    gatheredStatistics(table, rows).some(({ keys }) => includes(keys, expression)) ||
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
      built.data.column(expression);
    return column && analyze(column);
  };
}
