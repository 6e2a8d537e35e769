/** The partitions that may hold a query's rows: PostgreSQL 18's partprune.c, for constants. */
import type { PartitionBound, Partitioning, Table } from "../../schema/catalog";
import { ordinals } from "../../data/layout/permutation";
import { compareToBound } from "../../schema/partition/bounds";
import type { Expression, Value } from "../../expression/expression";
import { conjuncts, negate } from "../../expression/logic";
import { isConstant } from "../../expression/nodes";
import { compareValues, SATISFIES } from "../../types/values";
import { countWork } from "../../common/work";
import { equal } from "../../expression/lists";
import { implies } from "../implication";

export interface Leaf {
  table: Table;
  /** The top-level partition that it is, or is under. */
  partition: number;
}

/** The leaf partitions that the clauses do not rule out, at every level. A table with no partitions is its own leaf. */
export function prunedLeaves(table: Table, clauses: readonly Expression[]): Leaf[] {
  const { partitioning } = table;
  // Constraint exclusion, as in relation_excluded_by_constraints.
  if (table.members)
    return table.members.flatMap(({ table: member, checks }, partition) =>
      checks.some((check) => implies([...clauses], negate(check)))
        ? []
        : prunedLeaves(member(), clauses).map((leaf) => ({ ...leaf, partition })),
    );
  if (!partitioning) return [{ table, partition: 0 }];
  const kept = allowedBy(partitioning, clauses);
  return partitioning.partitions.flatMap((each, partition) =>
    kept(partition) ? prunedLeaves(each.table(), clauses).map((leaf) => ({ ...leaf, partition })) : [],
  );
}

/** Whether reading the leaves one after another gives the order of the partition key. */
export function areInOrder({ partitioning }: Table, leaves: readonly Leaf[]): boolean {
  const bounds = leaves.map(({ partition }) => partitioning!.partitions[partition]!.bound);
  const isOrdered = (bound: PartitionBound): boolean =>
    bound.kind === "range" || (bound.kind === "list" && bound.values.length === 1);
  return bounds.every(isOrdered) && new Set(bounds).size === bounds.length;
}

/** More combinations of key values than this are taken to reach every partition. */
const MAX_COMBINATIONS = 100_000;
/** The planner's own work for one partition, in the units of countWork. */
const PARTITION_WORK = 10;

type PartitionTest = (partition: number) => boolean;

/**
 * Tests a partition three ways: listed values must route to it, comparisons must overlap its bounds, and some arm of
 * each OR must allow it.
 */
function allowedBy(partitioning: Partitioning, clauses: readonly Expression[]): PartitionTest {
  const { keys, partitionOf } = partitioning;
  const valuesOf = (key: Expression): Value[] | undefined =>
    clauses.map((clause) => listedValues(clause, key)).find(Boolean);
  const lists = keys.map(valuesOf);
  const combinations = lists.reduce((count, list) => count * (list?.length ?? Infinity), 1);
  const rows =
    combinations <= Math.max(MAX_COMBINATIONS, lists[0]?.length ?? 0)
      ? lists.reduce<Value[][]>((before, list) => before.flatMap((row) => list!.map((value) => [...row, value])), [[]])
      : undefined;
  countWork(PARTITION_WORK * partitioning.partitions.length);
  const routed = rows && new Set(rows.map((row) => partitionOf(row)));
  const tests = [
    (partition: number): boolean => routed?.has(partition) ?? true,
    withinBounds(partitioning, clauses),
    ...clauses.flatMap((clause): PartitionTest[] => {
      const arms = clause.kind === "or" ? clause.args.map((arm) => allowedBy(partitioning, conjuncts(arm))) : undefined;
      return arms ? [(partition) => arms.some((arm) => arm(partition))] : [];
    }),
  ];
  return (partition) => tests.every((test) => test(partition));
}

/** The values that an =, IN or IS NULL clause allows the key. */
function listedValues(clause: Expression, key: Expression): Value[] | undefined {
  if (!("args" in clause) || clause.args.length === 0 || !equal(clause.args[0], key)) return undefined;
  if (clause.kind === "comparison")
    return clause.operator === "=" && isConstant(clause.args[1]) ? [clause.args[1].value] : undefined;
  if (clause.kind === "in" && !clause.negated) return clause.values;
  return clause.kind === "nullTest" && !clause.negated ? [null] : undefined;
}

/**
 * Prunes by the comparisons on the first key. The default partition is kept if they allow a value in a gap between the
 * ranges.
 */
function withinBounds({ keys, partitions }: Partitioning, clauses: readonly Expression[]): PartitionTest {
  const limits = clauses.flatMap((clause) =>
    clause.kind === "comparison" && equal(clause.args[0], keys[0]!) && isConstant(clause.args[1])
      ? { operator: clause.operator, value: clause.args[1].value }
      : [],
  );
  const passesLimits = (value: Value): boolean =>
    limits.every((limit) => value !== null && SATISFIES[limit.operator](compareValues(value, limit.value)));
  // With a second key, a range also has rows whose first key is its upper bound.
  const mayHoldMatches = ({ from, to }: Extract<PartitionBound, { kind: "range" }>): boolean =>
    limits.every(({ operator, value }) => {
      const [low, high] = [compareToBound(from[0]!, value), compareToBound(to[0]!, value)];
      const isBelow = operator === "<" ? low < 0 : low <= 0;
      return (
        operator === "<>" ||
        ((operator.startsWith(">") || isBelow) &&
          (operator.startsWith("<") || high > 0 || (high === 0 && keys.length > 1)))
      );
    });
  const ranges = partitions.flatMap(({ bound }) => (bound.kind === "range" ? bound : []));
  const edges = [[-Infinity], ...ranges.flatMap(({ from, to }) => [from, to]), [Infinity]];
  const gaps = ordinals(ranges.length + 1)
    .map((at) => ({ kind: "range", from: edges[2 * at]!, to: edges[2 * at + 1]! }) as const)
    .filter(({ from, to }) => keys.length > 1 || compareToBound(from[0]!, to[0]!) < 0);
  return (partition) => {
    const { bound } = partitions[partition]!;
    switch (bound.kind) {
      case "default":
        return limits.length === 0 || gaps.some(mayHoldMatches);
      case "range":
        return mayHoldMatches(bound);
      case "list":
        return bound.values.some(passesLimits);
      case "hash":
        return true;
    }
  };
}
