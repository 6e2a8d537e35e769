/** Builds the table that queries see from its description, whichever source gave that. Nothing is computed unasked. */
import type { Expression, Value } from "../expression/expression";
import { columnsOf, expressionKey } from "../expression/tree";
import { supportsDeduplication } from "../types/types";
import { Unsupported } from "../common/unsupported";
import type { Assumption } from "../common/assumption";
import { brinStatistics } from "../access/brin/size";
import { Btree, type BtreeOptions } from "../access/btree/pages/btree";
import type { BrinIndex, ColumnStatistics, Index, Table, Toast } from "../schema/catalog";
import { deriveOrGuess } from "../data/derive/guess";
import { MAX_BLOCKS } from "../data/heap/heap";
import { nonNullRows, type Column } from "../data/layout/column";
import { seedOf } from "../common/random";
import { keyOn } from "../data/layout/sort";
import { lazy, memoize } from "../common/lazy";
import { DEFAULT_INEQ_SEL, matching } from "../data/matching";
import { ctidColumn, isCtid, isSystemColumn, systemStatistics } from "../schema/system-columns";

export interface IndexDescription extends Omit<Index, "statistics" | "btree">, BtreeOptions {
  believedRows?: number;
}

export type BrinDescription = Omit<BrinIndex, "statistics">;

export interface TableDescription extends Pick<
  Table,
  | "schema"
  | "name"
  | "whole"
  | "attributes"
  | "heap"
  | "dead"
  | "otherIndexes"
  | "uniqueKeys"
  | "foreignKeys"
  | "sizeAssumed"
  | "tablespaces"
> {
  columns: ReadonlyMap<string, Column>;
  /** Oldest first. */
  indexes: IndexDescription[];
  statisticsOf(expression: Expression, table: Table): ColumnStatistics | undefined;
  /** An index key's values, where they are known apart from the columns that it is made of. */
  keyColumns: (expression: Expression) => Column | undefined;
  believedRows: number;
  brinIndexes: BrinDescription[];
  toast: () => Toast | undefined;
  assumptions: Assumption[];
  nowUs: number;
}

export function buildTable(description: TableDescription): Table {
  const { name, attributes, heap, columns, sizeAssumed, dead, otherIndexes, uniqueKeys, foreignKeys } = description;
  if (heap.blocks > MAX_BLOCKS) throw new Unsupported(`table "${name}" would outgrow PostgreSQL's limit of 32 TB`);
  const column = columnFinder(description);
  const table: Table = {
    schema: description.schema,
    whole: description.whole,
    tablespaces: description.tablespaces,
    name,
    attributes,
    heap,
    column,
    sizeAssumed,
    dead,
    otherIndexes,
    uniqueKeys,
    foreignKeys,
    get toast() {
      return description.toast();
    },
    brinIndexes: description.brinIndexes.map((index) => ({
      ...index,
      statistics: brinStatistics(
        Math.ceil(index.summarizedBlocks / index.pagesPerRange),
        index.keys.map((key) => column(key)!),
      ),
    })),
    indexes: description.indexes.map((index) => buildIndex(index, description, column)).reverse(),
    statistics: {
      pages: heap.blocks,
      rows: description.believedRows,
      allVisiblePages: heap.allVisibleBlocks,
      of: memoize(
        (expression) =>
          isSystemColumn(expression) ? systemStatistics(expression) : description.statisticsOf(expression, table),
        expressionKey,
      ),
      extremes: (expression) => extremesOf(column(expression)),
    },
    assumptions(used) {
      const keys = description.indexes.flatMap((index) => index.keys.map((key) => key.expression));
      const expressions = keys.filter((key) => key.kind !== "column" && [...columnsOf(key)].some((of) => used.has(of)));
      const known = [...[...used].map((each) => columns.get(each)), ...expressions.map(column)];
      return [...new Set([...description.assumptions, ...known.flatMap((each) => each?.assumptions ?? [])])];
    },
  };
  return table;
}

function columnFinder({
  columns,
  indexes: btrees,
  brinIndexes,
  keyColumns,
  heap,
  nowUs,
}: TableDescription): Table["column"] {
  const indexes = [
    ...btrees.map(({ name, keys }) => ({ name, keys: keys.map((key) => key.expression) })),
    ...brinIndexes,
  ];
  const plain = (expression: Expression): Column | undefined =>
    expression.kind === "column" ? columns.get(expression.name) : undefined;
  const computed = new Map(
    indexes.flatMap(({ name, keys }) =>
      keys.map((expression) => {
        let seed = seedOf(expressionKey(expression));
        const derivation = {
          rows: heap.rows,
          rowsBefore: 0,
          source: `index ${name}`,
          known: plain,
          nextSeed: () => seed++,
        };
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

function buildIndex(
  index: IndexDescription,
  { heap, columns, believedRows }: TableDescription,
  column: Table["column"],
): Index {
  const { name, keys, include, unique, predicate } = index;
  const deduplicate =
    index.deduplicate &&
    !unique &&
    include.length === 0 &&
    keys.every((key) => supportsDeduplication(key.expression.type));
  const btree = lazy(() => {
    const contents = {
      members: matching({ heap, column }, predicate, () => DEFAULT_INEQ_SEL),
      keys: keys.map((key) => keyOn(column(key.expression)!, key)),
      included: include.map((each) => columns.get(each)!),
    };
    return new Btree(contents, { ...index, deduplicate, grown: index.grown && heap.rows > 0 });
  });
  return {
    name,
    keys,
    include,
    unique,
    predicate,
    get btree() {
      return btree();
    },
    get statistics() {
      const rows = predicate.length === 0 ? believedRows : (index.believedRows ?? btree().size);
      return { pages: index.blocks ?? btree().blocks, rows, levels: Math.max(1, btree().levelPages.length) };
    },
  };
}

function extremesOf(column: Column | undefined): [Value, Value] | undefined {
  const values = column ? nonNullRows(column) : 0;
  return column && values > 0 ? [column.quantile(0), column.quantile(values - 1)] : undefined;
}
