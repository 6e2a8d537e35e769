/** Indexes that might serve a scan better than those that it has. */
import { accessMethodOf } from "../../access/methods";
import type { Index, IndexKey, Table } from "../../schema/catalog";
import { columnReference } from "../../sources/definition";
import { deparse, deparseConjuncts } from "../../expression/deparse";
import { operands, type Expression } from "../../expression/expression";
import { rewrite } from "../../expression/tree";
import { arrayOf, UNKNOWN } from "../../types/types";
import { formatArray, formatValue } from "../../types/values";
import { prunedLeaves } from "../../planner/base/pruning";
import { sum } from "../../planner/cost";
import { collect, equal, includes, unique } from "../../expression/lists";
import { expressionsOf } from "../../planner/pathkeys";
import type { TableScan } from "../../planner/plan-walk";
import { ascending } from "../../planner/query/query";
import { formatBytes } from "../../report/format";
import { BLOCK_BYTES } from "../../settings/profile";
import type { Query } from "../script/query";
import { isSafeToEvaluate, tupleLimit, whyNotKey } from "./index-limits";
import { outsideTransaction } from "./insertion";
import { requirementsOf, type ScanRequirements } from "./needs";
import { sqlName, type Baseline, type Candidate, type Price, type RemedyKind } from "./remedy";
import { isLeakproof } from "../../planner/leakproof";
import { indexCosts } from "./costs";

/** More than this, and a covering index is a second copy of the table. */
const MAX_INCLUDED = 3;

const PATTERN_CLASSES: Partial<Record<string, string>> = {
  text: "text_pattern_ops",
  varchar: "text_pattern_ops",
  bpchar: "bpchar_pattern_ops",
};

interface IndexDesign {
  keys: IndexKey[];
  included: readonly Expression[];
  predicate: readonly Expression[];
}

/** For each useful list of keys: a plain index, one that covers the query's other columns, and a partial one. */
export function indexCandidates(baseline: Baseline, scan: TableScan): Candidate[] {
  const { table } = scan;
  const needs = requirementsOf(baseline, scan);
  const flags = needs.flags.filter(isSafeToEvaluate);
  const flagged = collect("column", flags);
  const used = needs.columns.flatMap((name) =>
    table.attributes.filter((each) => each.name === name).map(columnReference),
  );
  const designs = keyLists(table, needs).flatMap((keys) => {
    const plain: IndexDesign = { keys, included: [], predicate: [] };
    const others = used.filter((column) => !includes(expressionsOf(keys), column));
    const unflagged = keys.filter(({ expression }) => !includes(flagged, expression));
    return [
      !table.indexes.some((index) => accessMethodOf(index).canOrder && isPrefixOfIndex(keys, index)) && plain,
      others.length > 0 && others.length <= MAX_INCLUDED && { ...plain, included: others },
      flags.length > 0 && { ...plain, keys: unflagged.length > 0 ? unflagged : keys, predicate: flags },
    ].filter((design) => design !== false);
  });
  const candidates = designs.flatMap((design) => candidateFor(baseline, table, design) ?? []);
  return [...new Map(candidates.map((candidate) => [candidate.sql, candidate])).values()];
}

/** A sentence for each key that the scan could use, and that no index may have. */
export function refusedKeys(baseline: Baseline, scan: TableScan): string[] {
  const { table } = scan;
  const { fixed, joined, ranged, prefixed, order } = requirementsOf(baseline, scan);
  return unique([...fixed, ...joined, ...ranged, ...prefixed, ...expressionsOf(order)]).flatMap((key) => {
    const isIndexed = table.indexes.some(
      (index) => accessMethodOf(index).canOrder && includes(expressionsOf(index.keys), key),
    );
    if (
      baseline.query.catalog.rowSecurity(table.whole) &&
      !isLeakproof(key) &&
      scan.filter.some((each) => includes(operands(each), key))
    )
      return `Under row-level security no index can serve ${deparse(key)}, which is not leakproof. Keep its value in a generated column, index that, and compare that.`;
    const fault = isIndexed ? undefined : whyNotKey(table, key);
    return fault === undefined ? [] : `No index on ${table.whole.name} (${deparse(key)}) is offered: ${fault}.`;
  });
}

/**
 * The key lists worth trying. Each has the columns of the equalities first, and then those of ORDER BY, a range or a
 * LIKE prefix.
 */
function keyLists(table: Table, needs: ScanRequirements): IndexKey[][] {
  const isKey = (expression: Expression): boolean => whyNotKey(table, expression) === undefined;
  const fixed = needs.fixed.filter(isKey);
  const order = needs.order.every(({ expression }) => isKey(expression)) ? needs.order : [];
  const goesOneWay = order.every(
    ({ descending, nullsFirst }) => descending === order[0]!.descending && nullsFirst === descending,
  );
  const tails: IndexKey[][] = [
    order.map((key) => (goesOneWay ? ascending(key.expression) : key)),
    ...needs.ranged.filter(isKey).map((key) => [ascending(key)]),
    ...needs.prefixed.filter(isKey).flatMap((key) => {
      const operatorClass = PATTERN_CLASSES[key.type.name];
      return operatorClass === undefined ? [] : [[{ ...ascending(key), operatorClass }]];
    }),
  ];
  const heads = [fixed, ...needs.joined.filter(isKey).map((key) => unique([key, ...fixed]))];
  return heads
    .flatMap((head) =>
      tails.map((tail) => [...head.map(ascending), ...tail.filter(({ expression }) => !includes(head, expression))]),
    )
    .filter(({ length }) => length > 0);
}

function isPrefixOfIndex(keys: readonly IndexKey[], { keys: existing, predicate }: Index): boolean {
  const isSame = (key: IndexKey, old: IndexKey | undefined): boolean =>
    old !== undefined &&
    equal(key.expression, old.expression) &&
    key.operatorClass === old.operatorClass &&
    (key.nullsFirst === key.descending) === (old.nullsFirst === old.descending) &&
    (key.descending === keys[0]!.descending) === (old.descending === existing[0]!.descending);
  return predicate.length === 0 && keys.every((key, at) => isSame(key, existing[at]));
}

function candidateFor(baseline: Baseline, table: Table, design: IndexDesign): Candidate | undefined {
  const limit = tupleLimit(table, expressionsOf(design.keys), design.included);
  return limit && newIndex(baseline, table, { kind: kindOf(table, design), contents: sqlOf(design), ...limit });
}

export interface NewIndex {
  kind: RemedyKind;
  /** What follows the table's name. */
  contents: string;
  extension?: string;
  warning?: string;
}

export function newIndex(
  { runner, options }: Baseline,
  table: Table,
  { kind, contents, extension, warning }: NewIndex,
): Candidate {
  const definition = `${sqlName(table.whole, runner.query.catalog)} ${contents}`;
  const before = extension === undefined ? [] : [`CREATE EXTENSION IF NOT EXISTS ${extension};`];
  const blocking = `CREATE INDEX ON ${definition};`;
  // A partitioned table cannot be indexed concurrently.
  const preferred = table.whole.name === table.name ? `CREATE INDEX CONCURRENTLY ON ${definition};` : blocking;
  const change = outsideTransaction(runner, [...before, preferred], [...before, blocking])!;
  const price = (after: Query): Price => {
    const leaves = prunedLeaves(after.catalog.table(table.whole), []);
    const pages = sum(leaves.map((leaf) => leaf.table.indexes[0]?.statistics.pages ?? 0));
    const blocks = change.sql.endsWith(blocking);
    const sentences = [
      `${formatBytes(pages * BLOCK_BYTES)} of index, which every write must keep up.`,
      ...indexCosts(runner.query, after, table.whole, !blocks, options),
      blocks && "The build blocks writes to the table.",
      warning,
    ];
    return {
      price: sentences.filter(Boolean).join(" "),
      caution: blocks ? "blocks writes while it is built" : undefined,
    };
  };
  return { ...change, kind, title: `Add ${kind === "index" ? "an" : "a"} ${kind} on ${definition}`, price };
}

function kindOf({ indexes }: Table, { keys, included, predicate }: IndexDesign): RemedyKind {
  if (predicate.length > 0) return "partial index";
  if (included.length > 0) return "covering index";
  const isReordered = indexes.some(
    (old) =>
      old.keys.length === keys.length && keys.every(({ expression }) => includes(expressionsOf(old.keys), expression)),
  );
  return isReordered ? "reordered index" : "index";
}

function sqlOf({ keys, included, predicate }: IndexDesign): string {
  return [
    `(${keys.map(keySql).join(", ")})`,
    included.length > 0 && `INCLUDE (${included.map(deparse).join(", ")})`,
    predicate.length > 0 && `WHERE ${deparseConjuncts(predicate.map(withBareLabels))}`,
  ]
    .filter(Boolean)
    .join(" ");
}

export function keySql({ expression, descending, nullsFirst, operatorClass }: IndexKey): string {
  return [
    expression.kind === "column" ? deparse(expression) : `(${deparse(withBareLabels(expression))})`,
    operatorClass,
    descending && "DESC",
    nullsFirst !== descending && `NULLS ${nullsFirst ? "FIRST" : "LAST"}`,
  ]
    .filter(Boolean)
    .join(" ");
}

/** The catalog does not keep an enum's schema, so its labels go without a cast and the server infers their type. */
function withBareLabels(expression: Expression): Expression {
  return rewrite(expression, (node) => {
    if (node.kind === "constant" && node.type.labels && node.value !== null)
      return { kind: "constant", type: UNKNOWN, value: formatValue(node.type, node.value) };
    if (node.kind === "in" && node.args[0].type.labels)
      return { ...node, written: { type: arrayOf(UNKNOWN), text: formatArray(node.args[0].type, node.values) } };
    return undefined;
  });
}
