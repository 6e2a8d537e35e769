/** What is known of a table's columns, and how a user can supply what is not. */
import type { Column, Evidence } from "../../data/layout/column";
import type { Expression } from "../../expression/expression";
import { collect, unique } from "../../expression/lists";
import type { Table } from "../../schema/catalog";
import type { Unknown } from "./interval";

/** A script's column is computed from its expression, and one that nothing describes is assumed. */
export type Knowledge = Evidence | { kind: "computed" } | { kind: "assumed" };

export interface KnownColumn {
  table: Table;
  reference: Expression;
  /** "orders.total" */
  name: string;
  column: Column;
  values: Knowledge;
  layout: Knowledge;
}

const BEST_FIRST: Knowledge["kind"][] = ["computed", "sample", "statistics", "assumed"];
const COMPUTED: Knowledge = { kind: "computed" };
const ASSUMED: Knowledge = { kind: "assumed" };

/** The scanned table's own columns in these expressions. What a hint states counts as computed. */
export function knownColumns(table: Table, expressions: readonly Expression[]): KnownColumn[] {
  return unique(collect("column", expressions)).flatMap((reference) => {
    const column = reference.relation === undefined ? table.data.column(reference) : undefined;
    if (!column) return [];
    const { evidence, fidelity, assumptions } = column;
    const hint = table.attributes.find(({ name }) => name === reference.name)?.hint;
    const values = evidence ?? (fidelity === "guess" ? ASSUMED : COMPUTED);
    const layout = evidence ?? (fidelity !== "derived" && assumptions.length > 0 ? ASSUMED : COMPUTED);
    return {
      table,
      reference,
      name: `${table.whole.name}.${reference.name}`,
      column,
      values: (hint?.distinct ?? hint?.min ?? hint?.max) === undefined ? values : COMPUTED,
      layout: hint?.layout ? COMPUTED : layout,
    };
  });
}

export function leastKnown(all: readonly Knowledge[]): Knowledge {
  return all.reduce((a, b) => (BEST_FIRST.indexOf(b.kind) > BEST_FIRST.indexOf(a.kind) ? b : a), COMPUTED);
}

export function namesOf(columns: readonly KnownColumn[]): string {
  return [...new Set(columns.map(({ name }) => name))].join(" and ");
}

export const IMPORT = "Import a snapshot with scanlens import.";
export const MEASURE = "Only a run can tell: use scanlens measure.";

/** `hint` is one that would state the fact. */
export function unknownOf(fact: string, knowledge: Knowledge, hint?: string): Unknown {
  switch (knowledge.kind) {
    case "computed":
      return { fact, remedy: MEASURE };
    case "sample":
      return { fact, remedy: knowledge.share < 1 ? "Import again with a higher --max-blocks." : MEASURE };
    case "statistics":
    case "assumed":
      return {
        fact,
        remedy: hint ? `Import a snapshot, or state it in a comment such as -- scanlens: ${hint}` : IMPORT,
      };
  }
}

export function hiddenUnknown(fact: string, { name }: KnownColumn): Unknown {
  return { fact, remedy: `Import again with --values=${name}, which stores that column's values in the snapshot.` };
}
