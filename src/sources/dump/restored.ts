/** Tables whose sizes and statistics come from pg_dump --statistics or a snapshot. These replace any earlier load. */
import type { RestoreStatistics } from "../../sql/syntax";
import type { ColumnStatistics } from "../../schema/catalog";
import { inferredColumn } from "./column";
import { layoutInTable } from "./layout";
import { retentionOf } from "./retention";
import { checkNumbers, columnStatistics, relationSize } from "./statistics";
import { Heap } from "../../data/heap/heap";
import { constantColumn, deferredColumn, plainTraits, type Column } from "../../data/layout/column";
import { seedOf } from "../../common/random";
import { lazy } from "../../common/lazy";
import type { Observation } from "../snapshot/observation";
import { sampledColumn } from "../snapshot/tid-runs";
import { sampledColumns, sampledRowsOf, segmentsOf, withSampledColumn } from "../snapshot/sampled-table";
import { describeTablespaces } from "../../schema/tablespace";
import { assumedLoad } from "../hints/assumed";
import {
  changed,
  noted,
  withAttribute,
  type AttributeDefinition,
  type Change,
  type Contents,
  type Load,
  type TableDefinition,
} from "../definition";
import type { StatementContext } from "../script/load/frame";
import { truncated } from "../script/load/maintenance";
import { Namespace } from "../namespace";

export function withStatistics(
  namespace: Namespace,
  { of, relation, values }: RestoreStatistics,
  context: StatementContext,
): Namespace {
  if (of === "attribute") checkNumbers(values);
  const size = of === "relation" ? relationSize(values) : undefined;
  const found = namespace.findIndex(relation);
  if (found) {
    const { table, index } = found;
    const at = Number(values.get("attnum")) - 1;
    const keyStatistics = new Map(index.keyStatistics).set(at, values);
    const described = of === "relation" ? { ...index, size } : { ...index, keyStatistics };
    return namespace.put({ ...table, indexes: table.indexes.map((each) => (each === index ? described : each)) });
  }
  // The index of an exclusion constraint has statistics too.
  const table = namespace.find(relation);
  if (!table?.attributes.length) return namespace;
  if (of === "relation")
    return size
      ? namespace.put(restoring({ ...table, restored: { size, source: context.source } }, context))
      : namespace;
  // Only a partitioned table has statistics over its heirs and none of its own.
  if (/^t/i.test(values.get("inherited") ?? "f") && !table.partitionBy) return namespace;
  const name = values.get("attname") ?? table.attributes[Number(values.get("attnum")) - 1]?.name ?? "";
  return namespace.put(restoring(withAttribute(table, name, { statistics: values }), context));
}

export function withObservation(namespace: Namespace, observation: Observation, context: StatementContext): Namespace {
  const table = namespace.require({ schema: observation.schema, name: observation.table });
  return namespace.put(observed(table, observation, context));
}

function observed(table: TableDefinition, observation: Observation, context: StatementContext): TableDefinition {
  const { restored } = table;
  switch (observation.kind) {
    case "tablespaces": {
      const [placed, text] = [{ ...table, tablespaces: observation }, describeTablespaces(table.name, observation)];
      return text === undefined ? placed : noted(placed, text, context);
    }
    case "toast":
      return restored ? { ...table, restored: { ...restored, toast: observation } } : table;
    case "sample":
      return restoring(withAttribute(table, observation.column, { sample: observation }), context);
    case "heap": {
      // A table that was never counted has only its sample to go by.
      const size = { pages: observation.blocks, rows: sampledRowsOf(observation), allVisiblePages: 0 };
      const sample = { heap: observation, columns: new Map() };
      return restoring({ ...table, restored: { size, source: context.source, ...restored, sample } }, context);
    }
    case "column": {
      const sample = withSampledColumn(restored?.sample, observation);
      return restoring({ ...table, restored: { ...restored!, sample } }, context);
    }
    case "index":
    case "search": {
      const seen = observation.kind === "index" ? { leaves: observation } : { search: observation };
      const indexes = table.indexes.map((each) => (each.name === observation.index ? { ...each, ...seen } : each));
      return { ...table, indexes };
    }
  }
}

function restoring(table: TableDefinition, context: StatementContext): TableDefinition {
  if (!table.restored || table.partitionBy) return table;
  const change: Change = (before) => ({ ...before, loads: [restoredLoad(table, before, context)] });
  return changed({ ...truncated(table), assumptions: table.assumptions }, change, table.restored);
}

/** A table that is only appended to keeps some column in perfect order, and its unvacuumed pages are its last. */
const APPEND_ONLY_CORRELATION = 0.999;

function restoredLoad(table: TableDefinition, { resized, referenced }: Contents, context: StatementContext): Load {
  const { size, source } = table.restored!;
  const rows = Math.round(restoredRowsOf(table.restored!) * (resized?.factor ?? 1));
  // A sample describes the table at its real size only.
  const sample = (resized?.factor ?? 1) === 1 ? table.restored!.sample : undefined;
  const density = { itemsPerPage: size.rows === 0 ? 1 : size.rows / size.pages };
  const heap = new Heap([{ rows, density, allVisibleShare: 0 }]);
  const assumed = lazy(() => assumedLoad(table, rows, context).columns);
  const fromSample = sample && sampledColumns(sample);
  const columnOf = (attribute: AttributeDefinition): Column => {
    const { name, type } = attribute;
    if (rows === 0) return constantColumn(plainTraits(type), 0, null);
    const inferred = lazy(() => fromStatistics(attribute));
    return fromSample?.({ name, type, source, inferred, referenced: referenced?.(name)?.() }) ?? inferred();
  };
  const fromStatistics = ({ name, type, statistics: given, sample: runs }: AttributeDefinition): Column => {
    if (!given) return assumed().get(name)!;
    const statistics = columnStatistics(type, given);
    const subject = `${table.name}.${name}`;
    const inference = {
      name: subject,
      type,
      source,
      tableRows: rows,
      seed: seedOf(subject),
      widthBytes: Math.max(1, statistics.averageWidthBytes - 1),
      referenced: referenced?.(name)?.(),
      layout: sample ? undefined : layoutInTable(table, name, rows),
    };
    const build = (of: ColumnStatistics): Column => inferredColumn(of, inference);
    return runs ? sampledColumn(runs, { heap, statistics, source }, build) : build(statistics);
  };
  const visibleFirst = table.attributes.some(
    ({ statistics }) =>
      Number(statistics?.get("correlation")) > APPEND_ONLY_CORRELATION && Number(statistics?.get("n_distinct")) < 0,
  );
  return {
    step: 0,
    rows,
    density,
    columns: new Map(
      table.attributes.map((each) => [each.name, deferredColumn(each.type, rows, () => columnOf(each))]),
    ),
    starter: false,
    visibility: { allVisibleShare: size.allVisiblePages / Math.max(1, size.pages), visibleFirst },
    ...(sample ? { segments: segmentsOf(sample.heap) } : rows === size.rows && retentionOf(table)),
  };
}

/** The rows that the table really had, which pg_class only estimates. */
export function restoredRowsOf({ size, sample }: NonNullable<TableDefinition["restored"]>): number {
  return sample ? sampledRowsOf(sample.heap) : size.rows;
}
