/**
 * Builds the catalog's Table from a description, whichever source gave that. Indexes are built by their access methods.
 * Statistics and derived columns are computed on first use.
 */
import type { Expression, Value } from "../expression/expression";
import { columnsOf, expressionKey } from "../expression/tree";
import { Unsupported } from "../common/unsupported";
import type { Assumption } from "../common/assumption";
import type { IndexedTable, IndexInfo } from "../access/am";
import { accessMethodOf } from "../access/methods";
import type { ColumnStatistics, Table } from "../schema/catalog";
import type { TableData, Toast } from "../data/table-data";
import { deriveOrGuess } from "../data/derive/guess";
import { MAX_BLOCKS } from "../data/heap/heap";
import { nonNullRows, type Column } from "../data/layout/column";
import { seedOf } from "../common/random";
import { firstNear } from "../common/search";
import { lazy, memoize } from "../common/lazy";
import { DEFAULT_INEQ_SEL, matching } from "../data/matching";
import { ctidColumn, isCtid, isSystemColumn, systemStatistics } from "../schema/system-columns";
import type { StatisticsDefinition } from "./definition";
import { analyzeExtended } from "./analyze-extended";
import type { ElementKind } from "../expression/search/element-query";
import { computedElements } from "../data/search/elements";
import { computedCells, rowsInRegion } from "../data/search/cells";
import { searchIn } from "../expression/search/elements";
import { soughtRegion } from "../expression/search/regions";
import { foundBy } from "../data/search/searchable";

export interface TableDescription
  extends
    Pick<
      Table,
      | "schema"
      | "name"
      | "whole"
      | "attributes"
      | "otherIndexes"
      | "uniqueKeys"
      | "foreignKeys"
      | "sizeAssumed"
      | "tablespaces"
      | "fillfactor"
      | "isUnlogged"
    >,
    Pick<TableData, "heap" | "dead" | "searchable"> {
  columns: ReadonlyMap<string, Column>;
  /** Oldest first. */
  indexes: IndexInfo[];
  extendedStatistics: readonly StatisticsDefinition[];
  statisticsOf(expression: Expression, table: Table): ColumnStatistics | undefined;
  /** An index key's values, where they are known apart from the columns that it is made of. */
  keyColumns: (expression: Expression) => Column | undefined;
  /** The rows as the planner estimates them. */
  estimatedRows: number;
  /** relallvisible, if the heap has changed since that was set. */
  allVisiblePages?: number;
  toast: () => Toast | undefined;
  assumptions: Assumption[];
  nowUs: number;
}

export function buildTable(description: TableDescription): Table {
  const { name, attributes, heap, columns, sizeAssumed, dead, otherIndexes, uniqueKeys, foreignKeys } = description;
  if (heap.blocks > MAX_BLOCKS) throw new Unsupported(`table "${name}" would outgrow PostgreSQL's limit of 32 TB`);
  const column = columnFinder(description);
  const { searchable } = description;
  const computed = memoize(
    (operand: Expression) => memoize((kind: ElementKind) => computedElements(column(operand)!, kind)),
    expressionKey,
  );
  const cellsOf = memoize((operand: Expression) => {
    const values = column(operand);
    return searchable?.cells(operand) ?? (values?.fidelity === "derived" ? computedCells(values) : undefined);
  }, expressionKey);
  const indexed: IndexedTable = {
    heap,
    elements: (operand, kind) => searchable?.elements(operand, kind) ?? computed(operand)(kind),
    column,
    columns,
    estimatedRows: description.estimatedRows,
    rowsWhere: (predicate) => matching({ heap, column, searchable }, predicate, () => DEFAULT_INEQ_SEL),
  };
  const table: Table = {
    schema: description.schema,
    whole: description.whole,
    tablespaces: description.tablespaces,
    fillfactor: description.fillfactor,
    isUnlogged: description.isUnlogged,
    name,
    attributes,
    sizeAssumed,
    otherIndexes,
    uniqueKeys,
    foreignKeys,
    data: {
      heap,
      column,
      searchable,
      dead,
      get toast() {
        return description.toast();
      },
    },
    indexes: description.indexes.map((index) => accessMethodOf(index.definition).build(index, indexed)).reverse(),
    statistics: {
      pages: heap.blocks,
      rows: description.estimatedRows,
      allVisiblePages: description.allVisiblePages ?? heap.allVisibleBlocks,
      of: memoize(
        (expression) =>
          isSystemColumn(expression) ? systemStatistics(expression) : description.statisticsOf(expression, table),
        expressionKey,
      ),
      extremes: (expression) => extremesOf(column(expression), dead),
      searchedShare(condition) {
        const search = searchIn(condition);
        const region = search && soughtRegion(search);
        const cells = region && cellsOf(search.operand);
        const rows = cells ? rowsInRegion(cells, region) : foundBy(table.data, condition)?.rows.size;
        return rows === undefined ? undefined : rows / Math.max(1, heap.rows);
      },
      extended: description.extendedStatistics.map((each) => analyzeExtended(each, () => table.data)),
    },
    assumptions(used) {
      const keys = description.indexes.flatMap((index) => index.definition.keys.map((key) => key.expression));
      const expressions = keys.filter((key) => key.kind !== "column" && [...columnsOf(key)].some((of) => used.has(of)));
      const known = [...[...used].map((each) => columns.get(each)), ...expressions.map(column)];
      return [...new Set([...description.assumptions, ...known.flatMap((each) => each?.assumptions ?? [])])];
    },
  };
  return table;
}

/** Finds the values of a column, of ctid, or of an expression that has an index or statistics, which is derived from the columns in it. */
function columnFinder(description: TableDescription): TableData["column"] {
  const { columns, indexes, extendedStatistics, keyColumns, heap, nowUs } = description;
  const plain = (expression: Expression): Column | undefined =>
    expression.kind === "column" ? columns.get(expression.name) : undefined;
  const owners = [
    ...extendedStatistics.map(({ name, keys }) => ({ name, source: `statistics ${name}`, keys })),
    ...indexes.map(({ definition: { name, keys } }) => ({
      name,
      source: `index ${name}`,
      keys: keys.map((key) => key.expression),
    })),
  ];
  const computed = new Map(
    owners.flatMap(({ name, source, keys }) =>
      keys.map((expression) => {
        let seed = seedOf(expressionKey(expression));
        const derivation = { rows: heap.rows, rowsBefore: 0, source, known: plain, nextSeed: () => seed++ };
        const derived = (): Column =>
          keyColumns(expression) ??
          deriveOrGuess(`The key of ${name}`, expression.type, () => expression, derivation, nowUs);
        return [expressionKey(expression), lazy(derived)] as const;
      }),
    ),
  );
  const ctid = ctidColumn(heap);
  return (expression) => (isCtid(expression) ? ctid : plain(expression)) ?? computed.get(expressionKey(expression))?.();
}

function extremesOf(column: Column | undefined, dead: TableData["dead"]): [Value, Value] | undefined {
  if (!column) return undefined;
  const values = nonNullRows(column);
  const isLive = (rank: number): boolean => !dead?.has(column.order.rowAt(rank));
  const [below, above] = [firstNear(0, values, isLive), firstNear(0, values, (back) => isLive(values - 1 - back))];
  return below + above < values ? [column.quantile(below), column.quantile(values - 1 - above)] : undefined;
}
