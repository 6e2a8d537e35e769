/** A table with the conditions on it, for costing its scans. Here its own columns have no alias. */
import type { Table } from "../../schema/catalog";
import type { Expression } from "../../expression/expression";
import type { Settings } from "../../settings/settings";
import type { Path } from "../path";
import type { SortKey } from "../plan";
import type { Subject } from "../selectivity/variable";

export interface Relation extends Subject {
  table: Table;
  alias: string;
  settings: Settings;
  clauses: Expression[];
  /** How many rows pass the clauses. */
  rows: number;
  /** The columns that the nodes above need. Undefined if they need the row itself. */
  targets: Expression[] | undefined;
  /** How often the scan is expected to run, with other parameters each time. */
  loops: number;
  /** Of all the tables that compete for effective_cache_size. */
  queryPages: number;
  /** The part of an index's order that is of use to the query, in the query's terms. */
  usefulOrder(keys: SortKey[]): SortKey[];
  /** query_pathkeys: the order that the query would like best, with this table's columns unqualified. */
  queryOrder(): SortKey[];
  /** Whether the query sorts or groups by this. */
  isOrderedBy(expression: Expression): boolean;
}

/** A scan, with what would let several processes share it. */
export interface ScanPath extends Path {
  /** The part of its cost that they would divide. */
  cpuCost: number;
  heapPages?: number;
  indexPages?: number;
}
