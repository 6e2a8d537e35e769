/** What page splits leave behind in an index that grew by inserts, by the rules of nbtsplitloc.c. */
import { countDistinct } from "../../../data/layout/column";
import { spread } from "../../../data/layout/permutation";
import type { Key } from "../../../data/layout/sort";
import { indexTupleBytes } from "../../../data/heap/tuple";

export interface Growth {
  fillfactor: number;
  /** A split takes the next block of the file, so blocks follow the order in which the keys arrived. */
  blockOrder: "ascending" | "descending" | "scattered";
}

/** BTREE_SINGLEVAL_FILLFACTOR: how full a split leaves a page whose entries are all equal. */
const SINGLE_VALUE_FILLFACTOR = 96;
const EVEN_SPLIT_FILLFACTOR = 50;
/** Random inserts leave leaves ln 2 full on average. */
const RANDOM_FILLFACTOR = 69;
/** Entries that arrive less than about a leaf apart land on the same leaf, in whatever order. */
const LEAF_ENTRIES = 400;
/** The rows that are sampled to find the order in which keys arrive, and the share of them that may go against it. */
const PROBES = 200;
const MAX_OUT_OF_ORDER = 0.02;
/** The largest tuple that _bt_afternewitemoff applies to: a header and two int8. */
const SHORT_TUPLE_BYTES = 24;

export function growthOf(keys: readonly Key[], fillfactor: number): Growth {
  const { rows } = keys[0]!;
  const groupRows = (key: Key): number => rows / Math.max(1, countDistinct(key.column));
  const fewValues = keys.reduce((groups, key) => (groups * rows) / groupRows(key), 1) * 4 * LEAF_ENTRIES < rows;
  const direction = insertDirection(keys);
  if (direction > 0) return { fillfactor, blockOrder: "ascending" };
  const blockOrder = direction < 0 ? "descending" : "scattered";
  if (fewValues) return { fillfactor: SINGLE_VALUE_FILLFACTOR, blockOrder };
  // Where inserts always come at one end of a group, the other half of each split never fills. For short keys that
  // rise, _bt_afternewitemoff sees this coming and splits as it would the rightmost page.
  const inGroups = keys.length > 1 && groupRows(keys[0]!) > LEAF_ENTRIES ? insertDirection(keys.slice(1)) : 0;
  if (inGroups > 0 && areShort(keys)) return { fillfactor, blockOrder };
  return { fillfactor: direction < 0 || inGroups !== 0 ? EVEN_SPLIT_FILLFACTOR : RANDOM_FILLFACTOR, blockOrder };
}

function areShort(keys: readonly Key[]): boolean {
  const bytesOf = (row: number): number =>
    indexTupleBytes(keys.map(({ column, valueAt }) => ({ type: column.type, value: valueAt(row) })));
  const sizes = spread(keys[0]!.rows, PROBES).map(bytesOf);
  return sizes.every((bytes) => bytes === sizes[0] && bytes <= SHORT_TUPLE_BYTES);
}

/** 1 if later rows have later keys all along the table, -1 if earlier ones, and otherwise 0. */
function insertDirection(keys: readonly Key[]): number {
  const { rows } = keys[0]!;
  const signAt = (row: number, later: number): number =>
    keys.map(({ compare, valueAt }) => compare(valueAt(later), valueAt(row))).find((sign) => sign !== 0) ?? 0;
  const signs = [LEAF_ENTRIES + 1, Math.floor(rows / 7)].flatMap((distance) =>
    spread(Math.max(0, rows - distance), PROBES).map((row) => Math.sign(signAt(row, row + distance))),
  );
  const share = (sign: number): number => signs.filter((each) => each === sign).length / Math.max(1, signs.length);
  if (share(-1) < MAX_OUT_OF_ORDER) return 1;
  return share(1) < MAX_OUT_OF_ORDER ? -1 : 0;
}
