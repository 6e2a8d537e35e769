/** The elements and the cells of a table that a dump or a snapshot describes. A script's are read from its values instead. */
import type { TableDefinition } from "./definition";
import { Heap } from "../data/heap/heap";
import type { Expression } from "../expression/expression";
import type { Arguments } from "./dump/statistics";
import type { Searchable } from "../data/search/searchable";
import { restoredRowsOf } from "./dump/restored";
import { storedCells, storedElements, type StoredKey } from "./snapshot/search-format";
import { equal } from "../expression/lists";
import { memoize } from "../common/lazy";
import type { ElementKind } from "../expression/search/element-query";
import { cellsFromStatistics, elementsFromStatistics } from "./dump/searchable";
import { expressionKey } from "../expression/tree";
import type { Column } from "../data/layout/column";
import type { Permutation } from "../data/layout/permutation";

/** `statisticsOf` gives the row of pg_stats for a column or an index's expression. */
export function describeSearchable(
  table: TableDefinition,
  heap: Heap,
  columns: ReadonlyMap<string, Column>,
  statisticsOf: (operand: Expression) => Arguments | undefined,
): Searchable | undefined {
  const { restored, indexes } = table;
  if (!restored) return undefined;
  const growth = heap.rows / Math.max(1, restoredRowsOf(restored));
  const sampled = (operand: Expression): { key: StoredKey; share: number }[] =>
    indexes.flatMap(({ keys, search }) =>
      keys.flatMap(({ expression }, at) => {
        const key = equal(expression, operand) ? search?.keys[at] : undefined;
        return key ? { key, share: search!.share } : [];
      }),
    );
  const primaryKey = (): Permutation | undefined => {
    const key = indexes.find(({ primary }) => primary)?.keys[0]!.expression;
    return key?.kind === "column" ? columns.get(key.name)?.order : undefined;
  };
  const elements = memoize(
    ([operand, kind]: [Expression, ElementKind]) => {
      const given = kind === "array" || kind === "lexeme" ? statisticsOf(operand) : undefined;
      const found = sampled(operand).map(({ key, share }) =>
        storedElements(key, kind, { heap, primaryKey: primaryKey() }, share, growth / share),
      );
      return found.find(Boolean) ?? (given && elementsFromStatistics(given, heap));
    },
    ([operand, kind]) => kind + expressionKey(operand),
  );
  const cells = memoize((operand: Expression) => {
    const given = statisticsOf(operand);
    const found = sampled(operand).map(({ key, share }) => storedCells(key, growth / share));
    return found.find(Boolean) ?? (given && cellsFromStatistics(operand.type, given, heap));
  }, expressionKey);
  return { heap, elements: (operand, kind) => elements([operand, kind]), cells };
}
