/** The columns of a foreign key hold only the combinations that its parent has, which no source tells of. */
import { lazy } from "../common/lazy";
import { firstWhere } from "../common/search";
import { sortedBy } from "../data/placement/repeat";
import { MAX_PLACED_ROWS } from "./snapshot/sample-format";
import { seedOf } from "../common/random";
import {
  columnFromRanks,
  countDistinct,
  deferredColumn,
  groupAround,
  groupsOf,
  nonNullRows,
  ranksOf,
  type Column,
} from "../data/layout/column";
import { compose, evenParts, scattered, spread, type Permutation } from "../data/layout/permutation";
import type { ForeignKey } from "../schema/catalog";
import { columnReference } from "./definition";

/** Makes each foreign key of several columns refer to its parent's rows, unless it has NULLs. */
export function withCompositeKeys(
  columns: Map<string, Column>,
  foreignKeys: readonly ForeignKey[],
): Map<string, Column> {
  const linked = new Map(columns);
  for (const key of foreignKeys.filter((each) => each.columns.length > 1)) {
    const own = key.columns.map((name) => linked.get(name)!);
    const all = lazy(() => linkedColumns(own, key));
    for (const [at, name] of key.columns.entries())
      linked.set(
        name,
        deferredColumn(own[at]!.type, own[at]!.rows, () => all()[at]!),
      );
  }
  return linked;
}

function linkedColumns(own: readonly Column[], key: ForeignKey): readonly Column[] {
  const { rows } = own[0]!;
  if (own.some((column) => !column.evidence || nonNullRows(column) < rows)) return own;
  const parents = own.map(({ type }, at) =>
    key.references().data.column(columnReference({ name: key.referencedColumns[at]!, type })),
  );
  // With fewer rows, the parent cannot be the table itself, or refer back to it.
  if (!parents.every((parent): parent is Column => !!parent && parent.rows > 0 && parent.rows < rows)) return own;
  if (own.every(isFeatureless))
    return own.map((column, at) => childrenOf(parents[at]!, column, seedOf(key.columns.join())));
  if (rows > MAX_PLACED_ROWS) return own;
  const distinct = own.map((column) => countDistinct(column));
  const finest = distinct.indexOf(Math.max(...distinct));
  return own.with(
    finest,
    deferredColumn(own[finest]!.type, rows, () => nearestKeys(own, parents, finest)),
  );
}

/** Moves each value of one column to the nearest that a parent has beside the row's values in the other columns. */
function nearestKeys(own: readonly Column[], parents: readonly Column[], moved: number): Column {
  const [child, parent] = [own[moved]!, parents[moved]!];
  const [ownRest, parentsRest] = restKeys(own.toSpliced(moved, 1), parents.toSpliced(moved, 1));
  const candidates = new Map<number, number[]>();
  for (const { from, to } of groupsOf(parent, Infinity))
    for (let rank = from; rank < to; rank++) {
      const rest = parentsRest[parent.order.rowAt(rank)]!;
      if (!candidates.get(rest)?.push(from)) candidates.set(rest, [from]);
    }
  const parentRanks = new Uint32Array(child.rows);
  for (const { from, to } of groupsOf(child, Infinity)) {
    const wanted = Math.min(parent.rows - 1, ranksOf(parent, child.quantile(from)).from);
    for (let rank = from; rank < to; rank++) {
      const row = child.order.rowAt(rank);
      const ranks = candidates.get(ownRest[row]!) ?? [wanted];
      const next = firstWhere(0, ranks.length - 1, (at) => ranks[at]! >= wanted);
      parentRanks[row] =
        next > 0 && wanted - ranks[next - 1]! < ranks[next]! - wanted ? ranks[next - 1]! : ranks[next]!;
    }
  }
  const { rows, ranks } = sortedBy(parentRanks, parent.rows);
  const order: Permutation = { rowAt: (rank) => rows[rank]!, rankOf: (row) => ranks[row]! };
  return columnFromRanks(child, child.rows, (rank) => parent.quantile(parentRanks[rows[rank]!]!), order);
}

/** For each row of the child and of the parent, a number that is the same where their values in these columns are. */
function restKeys(own: readonly Column[], parents: readonly Column[]): [Float64Array, Float64Array] {
  const keys: [Float64Array, Float64Array] = [new Float64Array(own[0]!.rows), new Float64Array(parents[0]!.rows)];
  for (const [at, parent] of parents.entries())
    for (const [side, column] of [own[at]!, parent].entries())
      for (const { from, to } of groupsOf(column, Infinity)) {
        const same = ranksOf(parent, column.quantile(from));
        const digit = same.from < same.to ? same.from : parent.rows;
        for (let rank = from; rank < to; rank++) {
          const row = column.order.rowAt(rank);
          keys[side]![row] = keys[side]![row]! * (parent.rows + 1) + digit;
        }
      }
  return keys;
}

/** The rows of a value may be this many times the mean by the luck of ANALYZE's sample. */
const EVEN_SKEW = 10;
const TRIED_RANKS = 256;

/** It has no order or skew of its own to keep. */
function isFeatureless(column: Column): boolean {
  const { random, rows } = column;
  if (!random) return false;
  const sizes = spread(rows, TRIED_RANKS).map((rank) => groupAround(column, rank));
  const largest = Math.max(...sizes.map(({ from, to }) => to - from));
  return largest * countDistinct(column) <= EVEN_SKEW * rows;
}

/**
 * The children go round the parents as often as they can, and are then scattered. Those of the last, partial round go
 * to each column's lowest values, and so do not pair up.
 */
function childrenOf(parent: Column, child: Column, seed: number): Column {
  const families = evenParts(child.rows, parent.rows);
  const rounds = Math.floor(child.rows / parent.rows);
  const dealt: Permutation = {
    rowAt(rank) {
      const parentRank = families.partAt(rank);
      const round = rank - families.startOf(parentRank);
      return round * parent.rows + (round < rounds ? parent.order.rowAt(parentRank) : parentRank);
    },
    rankOf(row) {
      const [round, at] = [Math.floor(row / parent.rows), row % parent.rows];
      return families.startOf(round < rounds ? parent.order.rankOf(at) : at) + round;
    },
  };
  const order = compose(scattered(child.rows, seed), dealt);
  return columnFromRanks(child, child.rows, (rank) => parent.quantile(families.partAt(rank)), order);
}
