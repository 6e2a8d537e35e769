/** A table as the script has left it so far. Statements replace definitions and never change them. */
import type { DataType, Expression } from "../../expression/expression";
import type { ColumnDefinition, StorageOptions } from "../../sql/syntax";
import { Unsupported } from "../../sql/unsupported";
import type { Assumption, Attribute, IndexKey } from "../catalog";
import type { TableHints } from "../hints";
import type { Column } from "../layout/column";
import type { Density } from "../paging";

export interface TableDefinition {
  schema: string;
  name: string;
  source: string;
  attributes: AttributeDefinition[];
  options: StorageOptions;
  /** Oldest first. */
  indexes: IndexDefinition[];
  clusteredOn?: string;
  /** What has happened to the rows. A step is a place in this list. */
  history: Change[];
  vacuumedAtStep: number;
  analyzedAtStep: number;
  hints: TableHints;
  /** Statements whose effect is not followed. */
  assumptions: Assumption[];
  /** Why no query on it can be predicted. */
  unmodelled?: string;
}

export interface AttributeDefinition extends Attribute, Pick<ColumnDefinition, "default" | "identity" | "generated"> {
  uncompressed?: boolean;
}

export interface IndexDefinition {
  name: string;
  keys: IndexKey[];
  include: string[];
  unique: boolean;
  primary: boolean;
  predicate: Expression[];
  options: StorageOptions;
  builtAtStep: number;
  /** Whether ANALYZE has run since it was created. */
  analyzed: boolean;
  /** Why the planner is not shown it. */
  unmodelled?: Assumption;
}

/** The rows that one statement added, in heap order. */
export interface Load {
  step: number;
  rows: number;
  density: Density;
  columns: ReadonlyMap<string, Column>;
  /** A few literal rows, which say nothing of the table's real size. */
  starter: boolean;
}

export interface Contents {
  loads: readonly Load[];
  assumptions: readonly Assumption[];
  /** The load that a rows hint lengthens or shortens, and by what factor. */
  resized?: { step: number; factor: number };
}

export type Change = (before: Contents) => Contents;

export function changed(table: TableDefinition, change: Change): TableDefinition {
  return { ...table, history: [...table.history, change] };
}

export function rowsOf(loads: readonly Load[]): number {
  return loads.reduce((sum, { rows }) => sum + rows, 0);
}

export function attributeOf(table: TableDefinition, name: string): AttributeDefinition {
  const attribute = table.attributes.find((each) => each.name === name);
  if (!attribute) throw new Unsupported(`column "${name}" of relation "${table.name}" does not exist`);
  return attribute;
}

export function columnReference({ name, type }: { name: string; type: DataType }): Expression {
  return { kind: "column", name, type };
}

export function fillfactorOf(options: StorageOptions, otherwise: number): number {
  const text = options.get("fillfactor");
  const fillfactor = text === undefined ? otherwise : Math.round(Number(text));
  if (fillfactor >= 10 && fillfactor <= 100) return fillfactor;
  throw new Unsupported(`value ${text} out of bounds for option "fillfactor": it must be from 10 to 100`);
}
