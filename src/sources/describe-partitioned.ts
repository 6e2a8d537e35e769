/** A partitioned table as queries see it: its partitions, and their rows end to end. */
import type { Expression } from "../expression/expression";
import { expressionKey } from "../expression/tree";
import { analyze, SAMPLE_ROWS } from "./analyze";
import type { ColumnStatistics, ForeignKey, Table } from "../schema/catalog";
import { columnStatistics } from "./dump/statistics";
import { Heap } from "../data/heap/heap";
import { columnFromRanks, type Column } from "../data/layout/column";
import { IDENTITY } from "../data/layout/permutation";
import { appended } from "../data/layout/rearrange";
import { drawRows, quantileOfSample } from "../data/layout/sample";
import { lazy, memoize } from "../common/lazy";
import { attributeOf, uniqueKeysOf, type TableDefinition } from "./definition";
import { routerOf } from "./script/ddl/partitions";

/** Putting the rows of more partitions than this in one order takes longer than sampling them. */
const MERGED_PARTITIONS = 16;

export function describePartitioned(
  definition: TableDefinition,
  parts: readonly (() => Table)[],
  foreignKeys: ForeignKey[],
): Table {
  const { schema, name, attributes, partitionBy, partitions } = definition;
  const tables = lazy(() => parts.map((part) => part()));
  const heap = lazy(
    () =>
      new Heap(
        tables().map(
          ({
            data: {
              heap: { rows, blocks },
            },
          }) => ({
            rows,
            density: { itemsPerPage: rows / blocks },
            allVisibleShare: 0,
          }),
        ),
      ),
  );
  const column = memoize((expression: Expression) => {
    const columns = tables().map((table) => table.data.column(expression));
    return columns.length > 0 && columns.every((each) => each !== undefined) ? appended(columns) : undefined;
  }, expressionKey);
  const statisticsOf = (expression: Expression): ColumnStatistics | undefined => {
    if (expression.kind !== "column") return undefined;
    const given = attributeOf(definition, expression.name).statistics;
    const whole = given ? undefined : column(expression);
    return given
      ? columnStatistics(expression.type, given)
      : whole && analyze(parts.length > MERGED_PARTITIONS ? sampled(whole) : whole);
  };
  return {
    schema,
    name,
    whole: { schema, name },
    attributes,
    indexes: [],
    otherIndexes: [],
    uniqueKeys: uniqueKeysOf(definition),
    foreignKeys,
    partitioning: {
      ...partitionBy!,
      partitions: partitions.map(({ bound }, at) => ({ bound, table: parts[at]! })),
      partitionOf: routerOf(definition),
    },
    statistics: {
      pages: 0,
      get rows() {
        return tables().reduce((sum, table) => sum + table.statistics.rows, 0);
      },
      allVisiblePages: 0,
      of: memoize(statisticsOf, expressionKey),
      extremes: () => undefined,
    },
    data: {
      get heap() {
        return heap();
      },
      column,
    },
    sizeAssumed: false,
    assumptions: () => [],
  };
}

/** The distribution that ANALYZE's sample would show. The planner does not use a parent's correlation. */
function sampled(column: Column): Column {
  const { type, rows, valueAt } = column;
  if (rows === 0) return column;
  return columnFromRanks(
    column,
    rows,
    quantileOfSample(type, drawRows(rows, SAMPLE_ROWS).map(valueAt), rows),
    IDENTITY,
  );
}
