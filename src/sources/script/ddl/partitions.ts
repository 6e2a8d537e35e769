/** Partitioned tables: attaching partitions, and passing indexes and rows down to them. */
import { bind } from "../../../expression/bind";
import { assignTo } from "../../../expression/cast";
import type { Value } from "../../../expression/expression";
import { compareValues } from "../../../types/values";
import type { BoundSpecification, PartitionKey, RelationName, Term } from "../../../sql/syntax";
import { Unsupported } from "../../../common/unsupported";
import type { PartitionBound, Partitioning } from "../../../schema/catalog";
import { firstWhere } from "../../../common/search";
import { lazy, memoize } from "../../../common/lazy";
import { commonBytes, pack } from "../../../data/heap/packing";
import type { Density } from "../../../data/heap/paging";
import { compareBounds, overlap, router } from "../../../schema/partition/bounds";
import { portions } from "../load/partition-rows";
import { thinnedLoad } from "../load/dead-rows";
import { bindOver, changed, type Contents, type Load, type TableDefinition } from "../../definition";
import { fillfactorOf } from "../../../schema/reloptions";
import type { StatementContext } from "../load/frame";
import { isSameIndex, withIndexLike, type DdlContext } from "./indexes";
import { computedOver, loadContext, packed, tupleAt } from "../load/load";
import { Namespace } from "../../namespace";
import { replay } from "../load/rows";

export function partitionKeyOf(
  table: TableDefinition,
  { strategy, keys }: PartitionKey,
  context: StatementContext,
): TableDefinition["partitionBy"] {
  return { strategy, keys: keys.map((term) => bindOver(table, term, context)) };
}

export function attached(
  namespace: Namespace,
  parentName: RelationName,
  table: TableDefinition,
  specification: BoundSpecification,
  context: DdlContext,
): Namespace {
  const parent = namespace.require(parentName);
  if (!parent.partitionBy) throw new Unsupported(`"${parent.name}" is not partitioned`);
  if (table.parent !== undefined) throw new Unsupported(`"${table.name}" is already a partition`);
  if (namespace.family(table).includes(parent)) throw new Unsupported("circular inheritance not allowed");
  const bound = boundOf(specification, parent.partitionBy, context);
  const place = firstWhere(0, parent.partitions.length, (at) => compareBounds(parent.partitions[at]!.bound, bound) > 0);
  // Ranges are in order and apart, so a new one can meet only its neighbours.
  const rivals =
    bound.kind === "range" ? parent.partitions.slice(Math.max(0, place - 1), place + 1) : parent.partitions;
  const rival = rivals.find((each) => overlap(each.bound, bound));
  if (rival)
    throw new Unsupported(`partition "${table.name}" would overlap partition "${namespace.get(rival.oid)!.name}"`);
  const partitions = parent.partitions.toSpliced(place, 0, { oid: table.oid, bound });
  const result = namespace.put({ ...parent, partitions });
  return withIndexesOf(parent, result.put({ ...table, parent: parent.oid }), table.oid, context);
}

export function detached(namespace: Namespace, parent: TableDefinition, table: TableDefinition): Namespace {
  const partitions = parent.partitions.filter(({ oid }) => oid !== table.oid);
  return table.parent === parent.oid
    ? namespace.put({ ...parent, partitions }).put({ ...table, parent: undefined })
    : namespace;
}

function boundOf(
  specification: BoundSpecification,
  { strategy, keys }: NonNullable<TableDefinition["partitionBy"]>,
  context: StatementContext,
): PartitionBound {
  const valueOf = (term: Term, at: number): Value => {
    if (term.kind === "name") return term.name === "minvalue" ? -Infinity : Infinity;
    const value = assignTo(
      bind(term, { ...context, column: () => undefined }),
      (keys[at] ?? keys[0]!).type,
      context.timeZone,
    );
    if (value.kind !== "constant") throw new Unsupported("a partition's bound must be a constant");
    return value.value;
  };
  if (specification.kind !== "default" && specification.kind !== strategy)
    throw new Unsupported(`invalid bound specification for a ${strategy} partition`);
  if (specification.kind === "hash" && specification.remainder >= specification.modulus)
    throw new Unsupported("remainder for hash partition must be less than modulus");
  if (specification.kind === "list")
    return { kind: "list", values: specification.values.map((term) => valueOf(term, 0)).sort(compareValues) };
  if (specification.kind !== "range") return specification;
  return { kind: "range", from: specification.from.map(valueOf), to: specification.to.map(valueOf) };
}

export function withIndexesInherited(namespace: Namespace, parent: TableDefinition, context: DdlContext): Namespace {
  return parent.partitions.reduce((all, { oid }) => withIndexesOf(parent, all, oid, context), namespace);
}

function withIndexesOf(parent: TableDefinition, namespace: Namespace, oid: number, context: DdlContext): Namespace {
  const old = namespace.get(oid)!;
  const missing = parent.indexes.filter((index) => !old.indexes.some((own) => isSameIndex(own, index)));
  const table = missing.reduce((result, index) => withIndexLike(result, index, context), old);
  return withIndexesInherited(namespace.put(table), table, context);
}

export function routerOf({ partitionBy, partitions }: TableDefinition): Partitioning["partitionOf"] {
  return router(
    partitionBy!.keys.map(({ type }) => type),
    partitions.map(({ bound }) => bound),
  );
}

/** Rows of mixed sizes are packed partition by partition in a table with up to this many. */
const PACKED_PARTITIONS = 100;

/** What one statement added to a table: no load, if it could not be followed. */
type Addition = () => Pick<Contents, "loads" | "assumptions"> & {
  /** By fillfactor. Where it is given, no partition needs its own columns to fill its pages. */
  densityAt: ((fillfactor: number) => Density) | undefined;
};

/** A partitioned table keeps the history of its loads only to number their rows. Its partitions hold them. */
export function withLastLoadRouted(
  namespace: Namespace,
  parent: TableDefinition,
  context: StatementContext,
): Namespace {
  const addition = lazy(() => {
    const [before, after] = replay(parent).slice(-2) as [Contents, Contents];
    const loads = after.loads.slice(before.loads.length);
    const assumptions = after.assumptions.slice(before.assumptions.length);
    if (loads.length !== 1) return { loads, assumptions, densityAt: undefined };
    const [{ rows, columns }] = loads as [Load];
    const bytesOf = (row: number): number => tupleAt(parent, columns, row).bytes;
    const densityAt = memoize((fillfactor: number) => ({
      itemsPerPage: pack(rows, bytesOf, { fillfactor, usesFreeSpaceMap: true }).density.itemsPerPage,
    }));
    if (commonBytes(rows, bytesOf) !== undefined) return { loads, assumptions, densityAt };
    if (namespace.family(parent).length <= PACKED_PARTITIONS) return { loads, assumptions, densityAt: undefined };
    const text = `The rows of each partition of ${parent.name} are taken to be as wide as those of the whole load.`;
    return { loads, assumptions: [...assumptions, { text, source: context.source }], densityAt };
  });
  return routed(namespace, parent, addition, context);
}

function routed(
  namespace: Namespace,
  table: TableDefinition,
  addition: Addition,
  context: StatementContext,
): Namespace {
  const { partitionBy, partitions } = table;
  if (!partitionBy) {
    const step = table.history.length;
    const stored = (load: Load): Load => {
      const density = addition().densityAt?.(fillfactorOf(table.options, 100));
      return density ? { ...load, step, density } : packed(table, { ...load, step }, { usesFreeSpaceMap: true });
    };
    return namespace.put(
      changed(table, (before) => ({
        ...before,
        loads: [...before.loads, ...addition().loads.map(stored)],
        assumptions: [...before.assumptions, ...addition().assumptions],
      })),
    );
  }
  const portionOf = memoize((load: Load) => {
    const keys = partitionBy.keys.map((key) => computedOver(load, "A partition key", key, loadContext(table, context)));
    return portions(
      keys,
      partitions.map(({ bound }) => bound),
      routerOf(table),
    );
  });
  return partitions.reduce((all, { oid }, at) => {
    const share = lazy(() => ({
      ...addition(),
      loads: addition().loads.map((load) => thinnedLoad(load, portionOf(load)(at), oid, context)),
    }));
    return routed(all, all.get(oid)!, share, context);
  }, namespace);
}
