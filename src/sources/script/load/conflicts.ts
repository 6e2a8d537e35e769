/**
 * Finds which rows a script's INSERT … ON CONFLICT really adds: those whose key is in no unique index yet, as
 * ExecCheckIndexConstraints in execIndexing.c decides. A row may conflict with a live one or with an earlier new one.
 */
import { memoize } from "../../../common/lazy";
import { countDistinct, nonNullRows, ranksOf, type Column } from "../../../data/layout/column";
import { ordinals } from "../../../data/layout/permutation";
import { RowSet } from "../../../data/layout/row-set";
import { Selection } from "../../../data/layout/selection";
import { DEFAULT_INEQ_SEL, matching } from "../../../data/matching";
import type { Expression, Value } from "../../../expression/expression";
import { compareValues, keyOfValues } from "../../../types/values";
import type { Contents, IndexDefinition, Load, TableDefinition } from "../../definition";
import { liveTest } from "./dead-rows";

type Rows = Pick<Load, "rows" | "columns">;
/** The values of an expression over some rows. `subject` names it in an assumption. */
type Compute = (rows: Rows, subject: string, expression: Expression) => Column;

/** Every unique index is an arbiter, since a conflict in any other would have failed the statement. */
export function withFreeKeys(table: TableDefinition, before: Contents, added: Rows, compute: Compute): Selection {
  const tests = table.indexes
    .filter(({ unique, keys }) => unique && keys.length > 0)
    .flatMap((index) => conflictTest(index, before, added, compute) ?? []);
  const all = RowSet.all(added.rows);
  return Selection.of(tests.length === 0 ? all : all.where((row) => !tests.some((conflicts) => conflicts(row))));
}

/**
 * Returns a test of whether a new row conflicts in this index, or undefined if none can. Rows are looked up by the key
 * column that has the most values, since that leaves the fewest to compare.
 */
function conflictTest(
  index: IndexDefinition,
  before: Contents,
  added: Rows,
  compute: Compute,
): ((row: number) => boolean) | undefined {
  const own = entriesOf(index, added, compute);
  if (own.keys.some(({ fidelity }) => fidelity === "guess")) return undefined;
  const distinct = own.keys.map(countDistinct);
  const leading = distinct.indexOf(Math.max(...distinct));
  const earlier = before.loads.flatMap((load, at) => {
    const entries = load.rows > 0 ? entriesOf(index, load, compute, liveTest(before, at)) : undefined;
    return entries && overlap(entries.keys[leading]!, own.keys[leading]!) ? rowFinder(entries, leading) : [];
  });
  const firstAdded = distinct[leading]! < added.rows ? rowFinder(own, leading) : undefined;
  if (earlier.length === 0 && !firstAdded) return undefined;
  return (row) => {
    const key = own.keys.map(({ valueAt }) => valueAt(row));
    if (key.includes(null) || !own.has(row)) return false;
    return earlier.some((find) => find(key) !== undefined) || (firstAdded?.(key) ?? row) < row;
  };
}

/** What an index holds of some rows. */
interface Entries {
  keys: Column[];
  /** Whether the row is live and passes the index's predicate. */
  has: (row: number) => boolean;
}

function entriesOf(index: IndexDefinition, rows: Rows, compute: Compute, isLive?: Entries["has"]): Entries {
  const column = (part: Expression): Column | undefined =>
    part.kind === "column" ? rows.columns.get(part.name) : undefined;
  const members = matching({ heap: rows, column }, index.predicate, () => DEFAULT_INEQ_SEL);
  return {
    keys: index.keys.map(({ expression }) => compute(rows, `The key of ${index.name}`, expression)),
    has: (isLive ? members.where(isLive) : members).has,
  };
}

/** Whether the ranges from each column's least value to its greatest overlap. */
function overlap(a: Column, b: Column): boolean {
  const reaches = (from: Column, to: Column): boolean =>
    nonNullRows(from) > 0 && compareValues(from.quantile(nonNullRows(from) - 1), to.quantile(0)) >= 0;
  return reaches(a, b) && reaches(b, a);
}

/** Finds the first row with a key, among those that share its value of the `leading` column. */
function rowFinder({ keys, has }: Entries, leading: number): (key: readonly Value[]) => number | undefined {
  const column = keys[leading]!;
  const keyAt = (row: number): string => keyOfValues(keys.map(({ valueAt }) => valueAt(row)));
  const firstRows = ({ from, to }: { from: number; to: number }): Map<string, number> => {
    const rows = ordinals(to - from).map((at) => column.order.rowAt(from + at));
    const lastFirst = rows.filter(has).sort((a, b) => b - a);
    return new Map(lastFirst.map((row) => [keyAt(row), row]));
  };
  const remembered = memoize(firstRows, ({ from }) => from);
  return (key) => {
    const ranks = ranksOf(column, key[leading]!);
    if (ranks.from === ranks.to) return undefined;
    return (ranks.to - ranks.from > 1 ? remembered : firstRows)(ranks).get(keyOfValues(key));
  };
}
