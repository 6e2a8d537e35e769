/** Builds the table that queries see from its description, whichever source gave that. Nothing is computed unasked. */
import type { Expression, Value } from "../expression/expression";
import { columnsOf, expressionKey } from "../expression/tree";
import { supportsDeduplication } from "../expression/types";
import { Unsupported } from "../sql/unsupported";
import { Btree, type BtreeOptions } from "./btree/btree";
import type { Assumption, Attribute, ColumnStatistics, Index, Table } from "./catalog";
import { deriveOrGuess } from "./derive/guess";
import { MAX_BLOCKS, type Heap } from "./heap";
import { nonNullRows, type Column } from "./layout/column";
import { seedOf } from "./layout/random";
import { keyOn } from "./layout/sort";
import { lazy, memoize } from "./lazy";
import { matching } from "./matching";

export interface IndexDescription extends Omit<Index, "statistics" | "btree">, BtreeOptions {}

export interface TableDescription {
  name: string;
  attributes: Attribute[];
  heap: Heap;
  columns: ReadonlyMap<string, Column>;
  /** Oldest first. */
  indexes: IndexDescription[];
  statisticsOf(expression: Expression, table: Table): ColumnStatistics | undefined;
  sizeAssumed: boolean;
  assumptions: Assumption[];
  nowUs: number;
}

/** PostgreSQL's guess at a condition that it knows nothing about. */
const UNKNOWN_PREDICATE_SHARE = 1 / 3;

export function buildTable(description: TableDescription): Table {
  const { name, attributes, heap, columns, sizeAssumed } = description;
  if (heap.blocks > MAX_BLOCKS) throw new Unsupported(`table "${name}" would outgrow PostgreSQL's limit of 32 TB`);
  const column = columnFinder(description);
  const table: Table = {
    name,
    attributes,
    heap,
    column,
    sizeAssumed,
    brinIndexes: [],
    otherIndexes: [],
    foreignKeys: [],
    indexes: description.indexes.map((index) => buildIndex(index, description, column)).reverse(),
    statistics: {
      pages: heap.blocks,
      rows: heap.rows,
      allVisiblePages: heap.allVisibleBlocks,
      of: memoize((expression) => description.statisticsOf(expression, table), expressionKey),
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

function columnFinder({ columns, indexes, heap, nowUs }: TableDescription): Table["column"] {
  const plain = (expression: Expression): Column | undefined =>
    expression.kind === "column" ? columns.get(expression.name) : undefined;
  const computed = new Map(
    indexes.flatMap(({ name, keys }) =>
      keys.map(({ expression }) => {
        let seed = seedOf(expressionKey(expression));
        const derivation = {
          rows: heap.rows,
          rowsBefore: 0,
          source: `index ${name}`,
          known: plain,
          nextSeed: () => seed++,
        };
        const derived = (): Column =>
          deriveOrGuess(`The key of ${name}`, expression.type, () => expression, derivation, nowUs);
        return [expressionKey(expression), lazy(derived)] as const;
      }),
    ),
  );
  return (expression) => plain(expression) ?? computed.get(expressionKey(expression))?.();
}

function buildIndex(index: IndexDescription, { heap, columns }: TableDescription, column: Table["column"]): Index {
  const { name, keys, include, unique, predicate } = index;
  const deduplicate =
    index.deduplicate &&
    !unique &&
    include.length === 0 &&
    keys.every((key) => supportsDeduplication(key.expression.type));
  const btree = lazy(() => {
    const contents = {
      members: matching({ heap, column }, predicate, () => UNKNOWN_PREDICATE_SHARE),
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
      return { pages: btree().blocks, rows: btree().size, levels: Math.max(1, btree().levelPages.length) };
    },
  };
}

function extremesOf(column: Column | undefined): [Value, Value] | undefined {
  const values = column ? nonNullRows(column) : 0;
  return column && values > 0 ? [column.quantile(0), column.quantile(values - 1)] : undefined;
}
