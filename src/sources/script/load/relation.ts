/** The rows that a SELECT yields, described by their columns, and what joins and filters make of them. */
import type { Constant, DataType } from "../../../expression/expression";
import type { Assumption } from "../../../common/assumption";
import { isConstant, columnFromRanks, type Column } from "../../../data/layout/column";
import { IDENTITY, scattered, type Permutation } from "../../../data/layout/permutation";
import { repeated, stretched } from "../../../data/layout/rearrange";
import { lazy } from "../../../common/lazy";

export interface Field {
  /** The alias of the FROM item that it came from. */
  qualifier?: string;
  name: string;
  type: DataType;
  constant?: Constant;
  /** Throws Unsupported where the values cannot be known, which spoils no other field. */
  column: () => Column;
}

export interface Relation {
  rows: number;
  fields: Field[];
  assumptions: Assumption[];
}

/** What a SELECT without FROM reads. */
export const ONE_ROW: Relation = { rows: 1, fields: [], assumptions: [] };

export function mapColumns(relation: Relation, change: (column: Column, at: number) => Column): Relation {
  const fields = relation.fields.map((field, at) => ({ ...field, column: lazy(() => change(field.column(), at)) }));
  return { ...relation, fields };
}

export function aliased(relation: Relation, qualifier: string, names: readonly string[]): Relation {
  const fields = relation.fields.map((field, at) => ({ ...field, qualifier, name: names[at] ?? field.name }));
  return { ...relation, fields };
}

/** A nested loop. The left side's fields come first, whichever side is outer. */
export function crossJoin(left: Relation, right: Relation, outer: "left" | "right"): Relation {
  const [onLeft, onRight] = outer === "left" ? [stretched, repeated] : [repeated, stretched];
  return {
    rows: left.rows * right.rows,
    fields: [
      ...mapColumns(left, (column) => onLeft(column, right.rows)).fields,
      ...mapColumns(right, (column) => onRight(column, left.rows)).fields,
    ],
    assumptions: [...left.assumptions, ...right.assumptions],
  };
}

/** For an order of the old rows: from a kept row's rank among the kept, to its rank among them all. */
export type KeptRanks = (order: Permutation) => (rank: number) => number;

/** Some of the rows. A column that ascended still does; any other keeps its distribution, and is scattered. */
export function thinned(relation: Relation, rows: number, kept: KeptRanks, seed: number, source: string): Relation {
  const text = "Values that were out of order before a WHERE or LIMIT are taken to lie scattered after it.";
  const lostOrder = { text, source };
  const thin = (column: Column, at: number): Column => {
    const oldRank = kept(column.order);
    const quantile: Column["quantile"] = (rank) => column.quantile(oldRank(rank));
    if (column.order === IDENTITY || isConstant(column)) return columnFromRanks(column, rows, quantile, IDENTITY);
    const assumptions = column.random ? column.assumptions : [...column.assumptions, lostOrder];
    return columnFromRanks({ ...column, random: true, assumptions }, rows, quantile, scattered(rows, seed + at));
  };
  return rows === relation.rows ? relation : { ...mapColumns(relation, thin), rows };
}
