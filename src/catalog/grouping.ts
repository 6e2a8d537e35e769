/** How many groups a set of rows really forms. */
import type { Expression } from "../expression/expression";
import { expressionKey } from "../expression/tree";
import type { Assumption, Table } from "./catalog";
import { deriveOrGuess } from "./derive/guess";
import { countDistinct, groupAround, type Column } from "./layout/column";
import { spread } from "./layout/permutation";
import { seedOf } from "./layout/random";
import type { RowSet } from "./layout/row-set";
import { estimateDistinct, tally } from "./layout/sample";

const PROBED_MEMBERS = 512;
const PROBES_PER_MEMBER = 128;
/** A sample in which fewer of the rows are alone in their group has met nearly all the groups. */
const LONELY_SHARE = 0.1;

export function countGroups(
  table: Table,
  members: RowSet,
  keys: readonly Expression[],
): { groups: number; assumptions: readonly Assumption[] } {
  const columns = keys.map((key) => columnOf(table, key));
  const keyOf = (row: number): string => JSON.stringify(columns.map(({ valueAt }) => valueAt(row)));
  const counts = [...tally(members.sample.map(keyOf)).values()];
  const lonely = counts.filter((count) => count === 1).length;
  const isTelling = members.sample.length >= members.size || lonely < LONELY_SHARE * members.sample.length;
  return {
    groups: isTelling ? estimateDistinct(counts, members.size) : byGroupSizes(members, columns, keyOf),
    assumptions: columns.flatMap(({ assumptions }) => assumptions),
  };
}

function columnOf(table: Table, key: Expression): Column {
  let seed = seedOf(expressionKey(key));
  const known = (part: Expression): Column | undefined => table.column(part);
  const derivation = { rows: table.heap.rows, rowsBefore: 0, source: "the query", known, nextSeed: () => seed++ };
  return deriveOrGuess("A grouping key", key.type, () => key, derivation, 0);
}

/** Each member stands for 1 / n of a group of n. Its group lies among the rows that share its most varied column. */
function byGroupSizes(members: RowSet, columns: readonly Column[], keyOf: (row: number) => string): number {
  const varied = columns.reduce((most, column) => (countDistinct(column) > countDistinct(most) ? column : most));
  const probed = spread(members.sample.length, PROBED_MEMBERS).map((at) => members.sample[at]!);
  const shares = probed.map((row) => {
    const { from, to } = groupAround(varied, varied.order.rankOf(row));
    const others = spread(to - from, PROBES_PER_MEMBER)
      .map((at) => varied.order.rowAt(from + at))
      .filter((other) => other !== row);
    const key = keyOf(row);
    const fellows = others.filter((other) => members.has(other) && (columns.length === 1 || keyOf(other) === key));
    return 1 / (1 + ((to - from - 1) * fellows.length) / Math.max(1, others.length));
  });
  return Math.round((members.size * shares.reduce((sum, share) => sum + share, 0)) / shares.length);
}
