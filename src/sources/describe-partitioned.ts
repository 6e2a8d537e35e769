/** A table that has partitions or heirs, as queries see it: those tables, and their rows end to end. */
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
import { attributeOf, bindOver, uniqueKeysOf, type TableDefinition } from "./definition";
import { routerOf } from "./script/ddl/partitions";
import { Namespace } from "./namespace";
import type { StatementContext } from "./script/load/frame";
import { attempt, Unsupported } from "../common/unsupported";
import { conjuncts } from "../expression/logic";

/** Putting the rows of more partitions than this in one order takes longer than sampling them. */
const MERGED_PARTITIONS = 16;

export function describePartitioned(
  definition: TableDefinition,
  parts: readonly (() => Table)[],
  foreignKeys: ForeignKey[],
): Table {
  return {
    ...describeAppended(definition, parts),
    uniqueKeys: uniqueKeysOf(definition),
    foreignKeys,
    partitioning: {
      ...definition.partitionBy!,
      partitions: definition.partitions.map(({ bound }, at) => ({ bound, table: parts[at]! })),
      partitionOf: routerOf(definition),
    },
  };
}

/** No key is unique across the tables that inherit. */
export function describeInherited(
  parent: TableDefinition,
  namespace: Namespace,
  context: StatementContext,
  describe: (member: TableDefinition) => Table,
): Table {
  const members = [parent, ...namespace.heirs(parent)].map((member) => ({
    table: lazy(() => describe(member)),
    checks: (member.checks ?? [])
      .filter(({ notValid }) => !notValid)
      .flatMap(({ condition }) => {
        const bound = attempt(() => bindOver(member, condition, context));
        return bound instanceof Unsupported ? [] : conjuncts(bound);
      }),
  }));
  // The statistics that a dump has for the parent are those of its own rows.
  const attributes = parent.attributes.map((attribute) => ({ ...attribute, statistics: undefined }));
  return {
    ...describeAppended(
      { ...parent, attributes },
      members.map(({ table }) => table),
    ),
    members,
  };
}

function describeAppended(definition: TableDefinition, parts: readonly (() => Table)[]): Table {
  const { schema, name, attributes } = definition;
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
    uniqueKeys: [],
    foreignKeys: [],
    fillfactor: 100,
    isUnlogged: false,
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
