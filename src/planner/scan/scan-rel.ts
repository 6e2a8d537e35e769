/**
 * One table with its conditions, as the functions that make its scan paths see it: the fields of a base RelOptInfo and
 * of PlannerInfo that indxpath.c uses. In its expressions the table's own columns have no alias.
 */
import type { Table } from "../../schema/catalog";
import type { Expression } from "../../expression/expression";
import type { Settings } from "../../settings/settings";
import type { Path } from "../path";
import type { SortKey } from "../plan";
import type { SelectivityScope } from "../selectivity/variable";

export interface ScanRel extends SelectivityScope {
  table: Table;
  alias: string;
  settings: Settings;
  clauses: Expression[];
  /** Those of them that take values from the outer side of a nested loop. */
  joinClauses: Expression[];
  /** Those of them that must wait until the policies have passed a row, and so cannot use an index. */
  leakyClauses: Expression[];
  /** How many rows pass the clauses. */
  rows: number;
  /** The columns that the nodes above need. Undefined if they need the row itself. */
  targets: Expression[] | undefined;
  /** How often the scan is expected to run, with other parameters each time. */
  loops: number;
  /** total_table_pages: the pages that compete for effective_cache_size. */
  queryPages: number;
  /** The part of an index's order that is of use to the query, in the query's terms. */
  usefulOrder(keys: SortKey[]): SortKey[];
  /** query_pathkeys: the order that the query would like best, with this table's columns unqualified. */
  queryOrder(): SortKey[];
  /** Whether the query sorts or groups by this. */
  isOrderedBy(expression: Expression): boolean;
}

/** A scan path, with the figures from which a parallel version of it is made. */
export interface ScanPath extends Path {
  /** The part of its cost that workers would divide. */
  cpuCost: number;
  heapPages?: number;
  indexPages?: number;
}
