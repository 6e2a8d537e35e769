/**
 * The ranges of an index that scan keys select, in scan order, as PostgreSQL 18's nbtpreprocesskeys.c and nbtutils.c
 * have it. A key with no equality acts as a list of all its values when a later key has a condition: skip scan.
 * An empty range is a search that finds nothing.
 */
import { standInFor } from "../../../data/hidden/constants";
import { existingValue } from "../../../data/matching";
import type { Value } from "../../../expression/expression";
import { typeCategory } from "../../../types/types";
import type { ScanKey } from "../../scan-key";
import type { OrientedBtree, Range } from "./oriented";

/** Beyond this many combinations of IN values, the scan reads nearly every leaf between them anyway. */
const MAX_COMBINATIONS = 20_000;
/** Groups of fewer leaves than this are stepped through, not skipped. */
const DENSE_GROUP_LEAVES = 1.5;

export class KeyRanges {
  /** The ranges without any skipping, which hold all the others. */
  readonly spans: readonly Range[];
  /** Whether every entry in the ranges satisfies every scan key. */
  readonly exact: boolean;
  /** For each key, its list of values, if it has one. */
  private readonly lists: (Value[] | undefined)[];
  /** The last key that narrows the ranges. */
  private readonly lastKey: number;

  constructor(
    private readonly tree: OrientedBtree,
    private readonly scanKeys: readonly ScanKey[],
    private readonly canSkip: boolean,
  ) {
    this.lists = tree.index.keys.map((_, key) => this.listOf(key));
    this.lastKey = this.findLastKey();
    const isAlone = (scanKey: ScanKey): boolean =>
      scanKeys.every((other) => other === scanKey || other.key !== scanKey.key);
    this.exact = scanKeys.every(
      (each) => each.key <= this.lastKey && each.kind !== "row" && (!this.lists[each.key] || isAlone(each)),
    );
    this.spans = tree.btree.size === 0 ? [] : [...this.ranges([], undefined)];
  }

  *from(position: number): Generator<Range, void> {
    const skips = this.spans.length > 0 && this.lists.slice(0, Math.max(0, this.lastKey)).includes(undefined);
    for (const { from, to } of skips ? this.ranges([], position) : this.spans)
      if (to >= position) yield { from: Math.max(from, position), to };
  }

  private listOf(key: number): Value[] | undefined {
    const { column } = this.tree.btree.keys[key]!;
    const scanKey = this.scanKeys.find(
      (each) => each.key === key && (each.kind === "equal" || (each.kind === "null" && !each.negated)),
    );
    if (scanKey?.kind !== "equal") return scanKey && [null];
    const values = scanKey.values.filter((value) => value !== null).map((value) => existingValue(column, value));
    return [...new Set(values)].sort((a, b) => this.tree.compareValues(key, a, b));
  }

  private findLastKey(): number {
    const { btree } = this.tree;
    const last = Math.max(-1, ...this.scanKeys.map(({ key }) => key));
    let [combinations, groups] = [1, 1];
    for (let key = 0; key < last; key++) {
      const list = this.lists[key];
      combinations *= list?.length ?? 1;
      groups *= btree.distinctValues(key);
      if (combinations * (this.lists[key + 1]?.length ?? 1) > MAX_COMBINATIONS) return key;
      if (
        !list &&
        (!this.canSkip ||
          btree.leaves / groups < DENSE_GROUP_LEAVES ||
          this.scanKeys.some(({ kind }) => kind === "row"))
      )
        return key;
    }
    return last;
  }

  /** Skips only if told where to begin. */
  private *ranges(prefix: readonly Value[], begin: number | undefined): Generator<Range, void> {
    const key = prefix.length;
    const list = key <= this.lastKey ? this.lists[key] : undefined;
    if (list) for (const value of list) yield* this.ranges([...prefix, value], begin);
    else if (key < this.lastKey && begin !== undefined) yield* this.skipping(prefix, begin);
    else yield this.bounded(prefix);
  }

  /** The next value is found by a search of its own, unless the scan can guess it by adding one. */
  private *skipping(prefix: readonly Value[], begin: number): Generator<Range, void> {
    const key = prefix.length;
    const { column } = this.tree.btree.keys[key]!;
    const isDiscrete = ["integer", "date", "boolean", "enum"].includes(typeCategory(column.type));
    const step = this.tree.directionOf(key).descending ? -1 : 1;
    const limits = this.scanKeys.flatMap((each) => (each.key === key && each.kind === "bound" ? [each.value] : []));
    const { from, to } = this.bounded(prefix);
    let previous: Value | undefined;
    for (let at = Math.max(from, begin), value; at < to && (value = this.tree.valueFrom(at, key)) !== undefined;) {
      const end = this.tree.locate([...prefix, value], true);
      if (end <= at || end > to) break;
      const guessed =
        previous === undefined ? limits.includes(value) : isDiscrete && Number(value) === Number(previous) + step;
      if (!guessed) yield { from: at, to: at };
      yield* this.ranges([...prefix, value], begin);
      [previous, at] = [value, end];
    }
    if (previous === undefined || !limits.includes(previous)) yield { from: to, to };
  }

  /** The entries that begin with the prefix, and meet the inequalities on the key after it. */
  private bounded(prefix: readonly Value[]): Range {
    const { tree } = this;
    const key = prefix.length;
    let [from, to] = [tree.locate(prefix, false), tree.locate(prefix, true)];
    for (const scanKey of key <= this.lastKey ? this.scanKeys.filter((each) => each.key === key) : []) {
      const { descending, nullsFirst } = tree.directionOf(key);
      if (nullsFirst) from = Math.max(from, tree.locate([...prefix, null], true));
      else to = Math.min(to, tree.locate([...prefix, null], false));
      if (scanKey.kind !== "bound" && scanKey.kind !== "row") continue;

      const all = (scanKey.kind === "row" ? scanKey.values : [scanKey.value]).map((value, at) =>
        standInFor(tree.btree.keys[key + at]!.column, scanKey.operator, value),
      );
      const turns = all.findIndex((_, at) => tree.directionOf(key + at).descending !== descending);
      const values = turns < 0 ? all : all.slice(0, turns);
      const strict = turns < 0 && !scanKey.operator.endsWith("=");
      if (scanKey.operator.startsWith(">") !== descending)
        from = Math.max(from, tree.locate([...prefix, ...values], strict));
      else to = Math.min(to, tree.locate([...prefix, ...values], !strict));
    }
    return { from, to: Math.max(from, to) };
  }
}
