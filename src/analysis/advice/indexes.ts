/** Indexes that might serve a scan better than those that it has. */
import type { Index, IndexKey, Table } from "../../catalog/catalog";
import { deparse, deparseConjuncts } from "../../expression/deparse";
import type { Expression } from "../../expression/expression";
import { quoteIdentifier } from "../../expression/identifier";
import { prunedLeaves } from "../../planner/base/pruning";
import { sum } from "../../planner/cost";
import { collect, equal, includes, unique } from "../../planner/expressions";
import { expressionsOf } from "../../planner/pathkeys";
import type { TableScan } from "../../planner/plan-walk";
import { ascending } from "../../planner/query/query";
import { formatBytes } from "../../report/format";
import { BLOCK_BYTES } from "../../settings/profile";
import type { Query } from "../script";
import { needsOf } from "./needs";
import { sqlName, type Candidate, type Case } from "./remedy";

/** More than this, and a covering index is a second copy of the table. */
const MAX_INCLUDED = 3;

export function indexCandidates(subject: Case, scan: TableScan): Candidate[] {
  const { fixed, joined, ranged, prefixed, order, flags, columns } = needsOf(subject, scan);
  const isMixed = order.some(({ descending }) => descending !== order[0]!.descending);
  const sorted: IndexKey[] = order.map((key) => (isMixed ? key : ascending(key.expression)));
  const tails: IndexKey[][] = [
    sorted,
    ...ranged.map((key) => [ascending(key)]),
    ...prefixed.map((key) => [{ ...ascending(key), operatorClass: "text_pattern_ops" }]),
  ];
  const heads = [fixed, ...joined.map((key) => unique([key, ...fixed]))];
  const shapes = heads
    .flatMap((head) =>
      tails.map((tail) => [...head.map(ascending), ...tail.filter(({ expression }) => !includes(head, expression))]),
    )
    .filter(({ length }) => length > 0);
  const flagged = collect("column", flags);
  const candidates = shapes.flatMap((keys) => {
    const others = columns.filter(
      (name) => !keys.some(({ expression }) => expression.kind === "column" && expression.name === name),
    );
    const unflagged = keys.filter(({ expression }) => !includes(flagged, expression));
    return [
      ...(scan.table.indexes.some((index) => leads(keys, index)) ? [] : [index(scan.table, keys, [], [])]),
      ...(others.length > 0 && others.length <= MAX_INCLUDED ? [index(scan.table, keys, others, [])] : []),
      ...(flags.length > 0 ? [index(scan.table, unflagged.length > 0 ? unflagged : keys, [], flags)] : []),
    ];
  });
  return [...new Map(candidates.map((candidate) => [candidate.sql, candidate])).values()];
}

function leads(keys: readonly IndexKey[], { keys: existing, predicate }: Index): boolean {
  return (
    predicate.length === 0 &&
    keys.every(
      (key, at) =>
        existing[at] &&
        equal(key.expression, existing[at].expression) &&
        key.operatorClass === existing[at].operatorClass,
    )
  );
}

function index(
  table: Table,
  keys: readonly IndexKey[],
  include: readonly string[],
  predicate: readonly Expression[],
): Candidate {
  const spelled = ({ expression, descending, operatorClass }: IndexKey): string =>
    [
      expression.kind === "column" ? deparse(expression) : `(${deparse(expression)})`,
      operatorClass,
      descending && "DESC",
    ]
      .filter(Boolean)
      .join(" ");
  const definition = [
    `${sqlName(table.whole)} (${keys.map(spelled).join(", ")})`,
    include.length > 0 && `INCLUDE (${include.map(quoteIdentifier).join(", ")})`,
    predicate.length > 0 && `WHERE ${deparseConjuncts(predicate)}`,
  ]
    .filter(Boolean)
    .join(" ");
  const isReordered = table.indexes.some(
    (old) =>
      old.keys.length === keys.length && keys.every(({ expression }) => includes(expressionsOf(old.keys), expression)),
  );
  const kind =
    predicate.length > 0
      ? "partial index"
      : include.length > 0
        ? "covering index"
        : isReordered
          ? "reordered index"
          : "index";
  const isPartition = table.whole.name !== table.name;
  const sql = `CREATE INDEX ${isPartition ? "" : "CONCURRENTLY "}ON ${definition};`;
  const price = ({ catalog }: Query): string => {
    const pages = sum(
      prunedLeaves(catalog.table(table.whole), []).map((leaf) => leaf.table.indexes[0]?.statistics.pages ?? 0),
    );
    return `${formatBytes(pages * BLOCK_BYTES)} of index, which every write must keep up.${isPartition ? " Building it blocks writes to the table." : ""}`;
  };
  return {
    kind,
    title: `Add ${kind === "index" ? "an" : "a"} ${kind} on ${definition}`,
    sql,
    scenario: { changes: [], setup: sql },
    price,
  };
}
