/**
 * The groups of an input's rows. A group is represented by one of its rows, with the aggregates that can be computed.
 */
import { lazy } from "../../common/lazy";
import { spread } from "../../data/layout/permutation";
import { estimateDistinct } from "../../data/layout/sample";
import type { Expression, Value } from "../../expression/expression";
import { expressionKey } from "../../expression/tree";
import { compareValues, toDouble } from "../../types/values";
import type { Evaluator, Reader } from "../expressions/evaluator";
import { Rows, SAMPLE_ROWS, type Lookup } from "./rows";
import { isExact, weightOf, withSlot, withWeight, type Tuple } from "./tuple";
import { groupBy } from "../../common/group-by";

/** When groups are looked up one by one: how many of them, and how many rows of each. */
const PROBED_GROUPS = 512;
const PROBED_MEMBERS = 128;
/** If fewer of its rows than this are alone in their group, a sample has met nearly all the groups. */
const SINGLETON_SHARE = 0.1;

type Fold = (values: readonly Value[], weights: readonly number[]) => Value;

const total = (numbers: readonly number[]): number => numbers.reduce((sum, each) => sum + each, 0);
const sum: Fold = (values, weights) => total(values.map((value, at) => toDouble(value) * weights[at]!));
const extreme =
  (sign: number): Fold =>
  (values) =>
    values.reduce((best, value) => (sign * compareValues(value, best) > 0 ? value : best));

const FOLDS: Partial<Record<string, Fold>> = {
  count: (_, weights) => Math.round(total(weights)),
  sum,
  avg: (values, weights) => Number(sum(values, weights)) / total(weights),
  min: extreme(-1),
  max: extreme(1),
};

/** Undefined for an aggregate that cannot be computed. */
export function aggregator(
  evaluator: Evaluator,
  call: Expression,
  scope: string,
): ((members: readonly Tuple[]) => Value) | undefined {
  if (call.kind !== "aggregate" || (call.distinct && call.name !== "count")) return undefined;
  const [argument, filter] = [call.args[0], call.filter].map((part) =>
    part ? evaluator.value(part, scope) : () => true,
  );
  const fold = FOLDS[call.name];
  if (!fold || !argument || !filter) return undefined;
  return (members) => {
    const counted = members.filter((member) => argument(member) !== null && filter(member) === true);
    if (counted.length === 0) return call.name === "count" ? 0 : null;
    if (call.distinct)
      return estimateDistinct(
        [...groupBy(counted, argument).values()].map(({ length }) => length),
        weightOf(counted),
      );
    return fold(
      counted.map(argument),
      counted.map(({ weight }) => weight),
    );
  };
}

export interface Grouping {
  keys: readonly Expression[];
  scope: string;
  aggregates: readonly Expression[];
  /** There is one group, even of no rows. */
  plain: boolean;
}

export class Groups extends Rows {
  private readonly keyOf: Reader;
  private folds?: { slot: number; fold: (members: readonly Tuple[]) => Value }[];

  constructor(
    private readonly evaluator: Evaluator,
    readonly input: Rows,
    private readonly grouping: Grouping,
  ) {
    super();
    this.keyOf = evaluator.keys(grouping.keys, grouping.scope);
  }

  lookup(key: Expression): Lookup | undefined {
    const isKey = this.grouping.keys.some((each) => expressionKey(each) === expressionKey(key));
    const lookup = isKey ? this.input.lookup(key) : undefined;
    if (!lookup) return undefined;
    const find: Lookup["find"] = (value, outer, limit) => {
      const members = lookup.find(value, withWeight(outer, 1), Math.max(limit, PROBED_MEMBERS));
      // A join keeps thousands of these, which must not each keep their members.
      return this.ofSample(members).map(({ slots, weight }) => ({
        slots: slots.map((slot) => (typeof slot === "function" ? slot() : slot)),
        weight: weight * outer.weight,
      }));
    };
    return { ...lookup, find };
  }

  /** Sorted input keeps its order. A hash table's is taken to be the same. */
  compare(a: Tuple, b: Tuple): number {
    return this.grouping.plain ? 0 : this.input.compare(a, b);
  }

  protected draw(outer: Tuple, limit: number): readonly Tuple[] {
    const members = this.input.sample(outer, Math.max(PROBED_MEMBERS, Math.min(limit, 8 * SAMPLE_ROWS)));
    if (this.grouping.plain) return [this.group(members[0] ?? outer, members, 1)];
    const singletons = isExact(members)
      ? []
      : [...groupBy(members, this.keyOf).values()].filter(({ length }) => length === 1);
    return (
      (singletons.length > SINGLETON_SHARE * members.length && this.byLookup(outer, members)) || this.ofSample(members)
    );
  }

  private ofSample(members: readonly Tuple[]): Tuple[] {
    const groups = [...groupBy(members, this.keyOf).values()];
    const count = estimateDistinct(
      groups.map(({ length }) => length),
      weightOf(members),
    );
    return groups.map((group) => this.group(group[0]!, group, count / groups.length));
  }

  /** Looks up the group of each sampled row by its most selective key. A row in a group of n counts as 1 / n groups. */
  private byLookup(outer: Tuple, sample: readonly Tuple[]): Tuple[] | undefined {
    const { keys, scope } = this.grouping;
    const lookups = keys.flatMap((key) => {
      const [lookup, read] = [this.input.lookup(key), this.evaluator.key(key, scope)];
      return lookup ? [{ lookup, read, distinct: new Set(sample.map(read)).size }] : [];
    });
    const [best] = lookups.sort((a, b) => b.distinct - a.distinct);
    if (!best) return undefined;
    const probes = spread(sample.length, PROBED_GROUPS).map((at) => sample[at]!);
    const scale = weightOf(sample) / weightOf(probes);
    return probes.map((probe) => {
      const key = this.keyOf(probe);
      const found = best.lookup
        .find(best.read(probe), outer, PROBED_MEMBERS)
        .filter((other) => this.keyOf(other) === key);
      // The row itself counts once, even if the lookup returns it with a larger weight.
      const others = found.filter((other) => other.slots.some((value, slot) => value !== probe.slots[slot]));
      const members = [withWeight(probe, 1), ...others];
      return this.group(probe, members, (scale * probe.weight) / weightOf(members));
    });
  }

  private group(member: Tuple, members: readonly Tuple[], weight: number): Tuple {
    const { evaluator, grouping } = this;
    this.folds ??= grouping.aggregates.flatMap((call) => {
      const fold = aggregator(evaluator, call, grouping.scope);
      return fold ? [{ slot: evaluator.slotOf(call), fold }] : [];
    });
    return this.folds.reduce(
      (tuple, { slot, fold }) =>
        withSlot(
          tuple,
          slot,
          lazy(() => fold(members)),
          weight,
        ),
      withWeight(member, weight),
    );
  }
}
