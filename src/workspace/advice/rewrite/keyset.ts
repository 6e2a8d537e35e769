/** Paging by the last key seen, in place of OFFSET. It is offered only where it gives the same rows. */
import { keyOfValues } from "../../../types/values";
import { findTable, type Table } from "../../../schema/catalog";
import { ordinals } from "../../../data/layout/permutation";
import type { ColumnReference, Value } from "../../../expression/expression";
import { quoteIdentifier } from "../../../expression/identifier";
import type { Limit } from "../../../planner/plan";
import { isTableScan, plansIn } from "../../../planner/plan-walk";
import { planRowsOf } from "../../../executor/nodes/init";
import { Slice } from "../../../executor/rows/slice";
import { Cursor } from "../../../executor/rows/rows";
import { NO_ROW } from "../../../executor/rows/tuple";
import type { Select, Term } from "../../../sql/syntax";
import { literalOf, termOf, withTypicalValues } from "../../parameters/typical";
import { partsOf } from "../../parameters/uses";
import { withoutOffset } from "./keyset-text";
import type { Candidate, Baseline, Price } from "../remedy";

type Name = Extract<Term, { kind: "name" }>;

/** So many rows after the OFFSET are searched for equal keys, where no constraint rules them out. */
const TIE_PROBES = 200;

export function keysetCandidates(baseline: Baseline): Candidate[] {
  const { runner, query, select, plan } = baseline;
  const written = sortColumns(select);
  if (plan.type !== "Limit" || plan.offset === 0 || !written || query.command !== undefined) return [];
  const added = tieBreaker(baseline, written);
  const names = [...written, ...(added ?? [])];
  const columns = names.flatMap((name) => columnNamed(plan, name) ?? []);
  const { descending } = select.orderBy[0]!;
  // NULLs come last in ascending order, and no comparison would find them.
  if (columns.length < names.length || (!descending && columns.some(({ hasNulls }) => hasNulls))) return [];

  const keys = keysFrom(plan, columns, added ? 1 : TIE_PROBES);
  const [last] = keys;
  if (!last || last.includes(null) || new Set(keys.map(keyOfValues)).size < keys.length) return [];
  const rewritten = withoutOffset(query.text, {
    select,
    columns: names.map(sqlOf),
    added: (added ?? []).map(sqlOf),
    values: last.map((value, at) => literalOf(termOf(columns[at]!.type, value))!),
  });
  if (!rewritten) return [];

  const { text, renamed } = rewritten;
  // A scenario starts from the old query's values, so it must state each one whose placeholder has a new number.
  const renumbered = withTypicalValues(runner.query, select).shown.flatMap(({ name, value }) =>
    renamed([[name, value]]).filter(([after]) => after !== name),
  );
  const sentences = [
    "The application must pass the last key that it saw, in place of the example here, and cannot jump to a page.",
    !added && "No constraint makes the order unique, and rows with equal keys would be skipped.",
    !descending && columns.some(({ isNullable }) => isNullable) && "Rows whose key is NULL would never be reached.",
  ];
  return [
    {
      kind: "keyset",
      title: "Page by key in place of OFFSET",
      sql: `${text};`,
      edit: { start: query.span.start, end: query.span.end, text, parameters: renamed(runner.parameters) },
      scenario: { changes: renumbered, query: text },
      price: (): Price => ({ price: sentences.filter(Boolean).join(" ") }),
    },
  ];
}

/** The ORDER BY of a plain SELECT, if it is of input columns that all go one way. */
function sortColumns(select: Select): Name[] | undefined {
  const { orderBy, targets, groupBy, distinct, distinctOn, combines } = select;
  const writes = [select, ...select.with.map((each) => each.select)].some(({ modifies }) => modifies);
  // A window function sees the rows that OFFSET skips, and not those that WHERE removes.
  const hasWindow = (partsOf(targets) as Term[]).some((term) => term.kind === "function" && term.window);
  if (groupBy.length > 0 || distinct || distinctOn || combines || writes || hasWindow) return undefined;
  const names = orderBy.flatMap(({ term, descending, nullsFirst }) => {
    if (term.kind !== "name" || descending !== orderBy[0]!.descending || nullsFirst !== descending) return [];
    // ORDER BY prefers an output column of the name, which WHERE cannot see.
    const meant = (term.relation === undefined && targets.find(({ name }) => name === term.name)?.term) || term;
    return meant.kind === "name" ? meant : [];
  });
  return names.length > 0 && names.length === orderBy.length ? names : undefined;
}

/** The columns to add to the order so that a constraint makes it unique. Undefined if there are none such. */
function tieBreaker({ select, query }: Baseline, order: readonly Name[]): Name[] | undefined {
  const [from, ...others] = select.from;
  if (from?.kind !== "table" || others.length > 0 || from.columnAliases.length > 0) return undefined;
  if (select.with.some(({ name }) => name === from.table.name)) return undefined;
  const table = findTable(query.catalog, from.table);
  if (!table) return undefined;
  const isMissing = (name: string): boolean => !order.some((each) => each.name === name);
  const choices = notNullKeys(table).map((key) => key.filter(isMissing));
  const isAlias = (name: string): boolean =>
    select.targets.some(({ name: alias, term }) => alias === name && (term.kind !== "name" || term.name !== name));
  return choices
    .sort((a, b) => a.length - b.length)[0]
    ?.map((name) => ({ kind: "name", name, relation: isAlias(name) ? from.alias : order[0]!.relation }));
}

function notNullKeys({ uniqueKeys, attributes }: Table): string[][] {
  return uniqueKeys.flatMap((key) => {
    const names = key.flatMap((part) =>
      attributes.filter(({ name, notNull }) => notNull && part.kind === "column" && part.name === name),
    );
    return names.length === key.length ? [names.map(({ name }) => name)] : [];
  });
}

function sqlOf({ relation, name }: Name): string {
  return (relation === undefined ? [name] : [relation, name]).map(quoteIdentifier).join(".");
}

interface SortColumn extends ColumnReference {
  isNullable: boolean;
  hasNulls: boolean;
}

function columnNamed({ input }: Limit, { relation, name }: Name): SortColumn | undefined {
  const nodes = plansIn(input);
  const isOuterJoined = nodes.some((node) => "joinType" in node && ["Left", "Right", "Full"].includes(node.joinType));
  const [found] = nodes.flatMap((node) => {
    if (!(isTableScan(node) || "columns" in node) || (relation ?? node.alias) !== node.alias) return [];
    const type = isTableScan(node)
      ? node.table.attributes.find((each) => each.name === name)?.type
      : node.columns.get(name)?.[0]?.type;
    return type ? { node, type } : [];
  });
  if (!found) return undefined;
  const reference: ColumnReference = { kind: "column", name, type: found.type };
  const tables = plansIn(found.node).flatMap((node) => (isTableScan(node) ? node.table : []));
  const nullable = tables.filter(({ attributes }) => attributes.some((each) => each.name === name && !each.notNull));
  return {
    ...reference,
    relation: found.node.alias,
    isNullable: isOuterJoined || nullable.length > 0,
    hasNulls: nullable.some(({ statistics }) => (statistics.of(reference)?.nullFraction ?? 0) > 0),
  };
}

/** The sort keys of the last row that the OFFSET skips, and of those after it. */
function keysFrom({ input, offset }: Limit, columns: readonly SortColumn[], count: number): Value[][] {
  const planRows = planRowsOf(input);
  const cursor = new Cursor(new Slice(planRows.rowsOf(input), offset - 1, count), NO_ROW);
  const readers = columns.map(({ kind, name, type, relation }) =>
    planRows.evaluator.key({ kind, name, type, relation }, ""),
  );
  return ordinals(count).flatMap((at) => {
    const tuple = cursor.at(at);
    return tuple ? [readers.map((read) => read(tuple))] : [];
  });
}
