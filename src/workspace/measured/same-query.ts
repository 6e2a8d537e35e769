/**
 * Tells the plan of another query from another plan of the same one. It looks only at what every plan of a query shares:
 * its command, its tables, whether it limits and aggregates, and the columns and constants of its conditions and order.
 */
import { findTable, type Index, type Table } from "../../schema/catalog";
import { deparse } from "../../expression/deparse";
import type { Prediction } from "../../report/prediction";
import type { Query } from "../script/query";
import { planInJson } from "./from-json";
import { MeasureError, type Condition, type MeasuredPlan, type PlanNode } from "./plan";

interface PlanPair {
  query: Query;
  measured: MeasuredPlan;
  predicted: MeasuredPlan;
  /** By the names that the plans have, those that the files describe. */
  tables: ReadonlyMap<string, Table>;
}

const TABLE_SCAN = /(Seq|Index|Index Only|Bitmap Heap|Tid|Tid Range|Sample) Scan/;
const COMMAND = /^(Insert|Update|Delete|Merge)$/;
/** A row security policy adds conditions that the query lacks, and nearly always asks something of the session. */
const OF_A_POLICY = /current_setting|CURRENT_USER|CURRENT_ROLE|SESSION_USER|InitPlan|SubPlan|\$\d|\w\(\)/;

/** Throws MeasureError, with the first difference that it finds, if the measured plan cannot be one of this query. */
export function checkSameQuery(query: Query, measured: MeasuredPlan, prediction: Prediction): void {
  if (isLoggedFor(query, measured)) return;
  const predicted = planInJson(prediction.explain);
  const written = query.statement.kind === "select" ? query.statement.select.tables : [];
  const tables = new Map(
    [...new Set([...scansOf(measured), ...scansOf(predicted)].map(({ relation }) => relation!))].flatMap((name) => {
      const table = findTable(query.catalog, written.find((each) => each.name === name) ?? { name });
      return table ? [[name, table] as const] : [];
    }),
  );
  const sides = { query, measured, predicted, tables };
  const difference =
    otherTables(sides) ??
    otherCommand(sides) ??
    otherResult(sides) ??
    otherColumns(sides) ??
    // A placeholder may have had any value in that run.
    (prediction.parameters.length === 0 ? otherConstants(sides) : undefined);
  if (difference !== undefined) throw new MeasureError(`the plan is of another query: ${difference}`);
}

/** Whether auto_explain has logged the plan with this very text. */
export function isLoggedFor(query: Query, plan: MeasuredPlan): boolean {
  const squeezed = (text: string): string => text.replace(/[\s;]+/g, "").toLowerCase();
  return plan.query !== undefined && squeezed(plan.query) === squeezed(query.text);
}

function scansOf({ nodes }: MeasuredPlan): PlanNode[] {
  return nodes.filter(({ name, relation }) => relation !== undefined && TABLE_SCAN.test(name));
}

/**
 * This and the other checks below return a difference in words, or undefined. `theirs` is from the server's plan, and
 * `ours` from the prediction.
 */
function otherTables({ query, measured, predicted, tables }: PlanPair): string | undefined {
  const wholeOf = ({ relation }: PlanNode): string => tables.get(relation!)?.whole.name ?? relation!;
  const ours = new Set(scansOf(predicted).map(wholeOf));
  const theirs = new Set(scansOf(measured).map(wholeOf));
  const partitioned = new Set(
    scansOf(predicted).flatMap((scan) => (wholeOf(scan) === scan.relation ? [] : wholeOf(scan))),
  );
  // The server may have partitions that are newer than the files.
  const mayBePartition = (name: string): boolean => partitioned.size > 0 && !findTable(query.catalog, { name });
  const words = wordsIn(query.body ?? query.text);
  // A policy's tables are read in subplans.
  const extra = scansOf({ ...measured, nodes: withoutSubPlans(measured.nodes) })
    .map(wholeOf)
    .find((name) => !ours.has(name) && !words.has(name) && !mayBePartition(name));
  if (extra !== undefined && !hasProvenEmptyPart(predicted)) return `it reads ${extra}, and this query does not`;
  const hasNewPartitions = [...theirs].some(mayBePartition);
  const missing = [...ours].find((name) => !theirs.has(name) && !(hasNewPartitions && partitioned.has(name)));
  return missing === undefined || hasProvenEmptyPart(measured)
    ? undefined
    : `it does not read ${missing}, and this query does`;
}

function withoutSubPlans(nodes: readonly PlanNode[]): PlanNode[] {
  let skippedDepth = Infinity;
  return nodes.filter(({ depth, subPlan }) => {
    if (depth <= skippedDepth) skippedDepth = subPlan === "expression" ? depth : Infinity;
    return skippedDepth === Infinity;
  });
}

/** Whether the planner has proved some part to be empty, and left out its scans. */
function hasProvenEmptyPart({ nodes }: MeasuredPlan): boolean {
  return nodes.some(
    ({ name, rows, depth }, at) => /Result|Append/.test(name) && rows === 0 && (nodes[at + 1]?.depth ?? 0) <= depth,
  );
}

function otherCommand({ query, measured, predicted }: PlanPair): string | undefined {
  const [theirs, ours] = [measured, predicted].map(({ nodes }) => COMMAND.exec(nodes[0]!.name)?.[0].toUpperCase());
  // Of some commands only the reading part is predicted, so the text is asked too.
  const isSame = theirs === ours || (!ours && wordsIn(query.body ?? query.text).has(theirs!.toLowerCase()));
  return isSame ? undefined : `its command is ${theirs ?? "SELECT"}, and this query's is ${ours ?? "SELECT"}`;
}

function otherResult({ measured, predicted }: PlanPair): string | undefined {
  if (hasProvenEmptyPart(measured) || hasProvenEmptyPart(predicted)) return undefined;
  const traits: [verb: string, atTop: RegExp, anywhere: RegExp][] = [
    ["has a LIMIT or OFFSET", /^Limit$/, /^Limit$/],
    // DISTINCT and a semijoin have several methods, and min() may become a Result over a Limit.
    ["aggregates its rows", /Aggregate$/, /Aggregate$|^(Unique|Group|Result|Limit)$|SetOp|Semi/],
  ];
  for (const [verb, atTop, anywhere] of traits) {
    const only = (one: MeasuredPlan, other: MeasuredPlan): boolean =>
      atTop.test(one.nodes[0]!.name) && !other.nodes.some(({ name }) => anywhere.test(name));
    if (only(measured, predicted)) return `it ${verb}, unlike this query`;
    if (only(predicted, measured)) return `this query ${verb}, unlike it`;
  }
  return undefined;
}

function otherColumns({ query, measured, predicted, tables }: PlanPair): string | undefined {
  if (hasProvenEmptyPart(measured) || hasProvenEmptyPart(predicted)) return undefined;
  const columns = new Set([...tables.values()].flatMap(({ attributes }) => attributes.map(({ name }) => name)));
  const columnsIn = (conditions: readonly Condition[]): string[] =>
    [...wordsIn(conditions.map(({ text }) => withoutTypesAndCalls(text)).join(" "))].filter((word) =>
      columns.has(word),
    );
  // A partial index answers its predicate without a word in the plan.
  const indexes = [...tables.values()].flatMap((table) => table.indexes);
  const usedBy = ({ nodes }: MeasuredPlan): Index[] =>
    indexes.filter(({ name }) => nodes.some(({ index }) => index === name));
  const predicates = usedBy(predicted).flatMap(({ predicate }) => predicate.map((each) => deparse(each)));
  const known = new Set([
    ...wordsIn([query.body ?? query.text, ...predicates].join(" ")),
    ...columnsIn(predicted.conditions),
  ]);
  const isPlain = ({ key, text }: Condition): boolean => isFilterCondition(key) && !OF_A_POLICY.test(text);
  const hasSubPlans = measured.nodes.some(({ subPlan }) => subPlan === "expression");
  const extra = columnsIn(measured.conditions.filter(isPlain)).find((column) => !known.has(column));
  if (extra !== undefined && !hasSubPlans) return `it has a condition on ${extra}, and this query does not`;
  // Only ORDER BY puts a Sort at the top. It may name a column by its number.
  const isOrdered = measured.nodes.find(({ name }) => name !== "Limit")?.name.endsWith("Sort");
  const order = isOrdered && !/(\bby|,)\s*\d+\b/i.test(query.text) ? measured.conditions.slice(0, 1) : [];
  const key = columnsIn(order).find((column) => !known.has(column));
  if (key !== undefined) return `it sorts by ${key}, and this query does not`;

  // An index that the files lack may be partial too.
  const whole = usedBy(measured).filter(({ predicate }) => predicate.length === 0);
  if (measured.nodes.some(({ index }) => index && !whole.some(({ name }) => name === index))) return undefined;
  const theirs = new Set(columnsIn(measured.conditions));
  const needed = predicted.conditions
    .filter(({ key }) => isFilterCondition(key))
    .map(({ key, text }) => ({ key, text: text.replace(/\S+ IS (NOT )?NULL/g, "") }));
  const missing = columnsIn(needed).find((column) => !theirs.has(column));
  return missing === undefined ? undefined : `it has no condition on ${missing}, and this query does`;
}

/** Keys to sort and group by depend on the plan's methods. */
function isFilterCondition(key: Condition["key"]): boolean {
  return key.endsWith("Cond") || key.endsWith("Filter");
}

function otherConstants({ measured, predicted }: PlanPair): string | undefined {
  const [theirs, ours] = [comparisonsIn(measured), comparisonsIn(predicted)];
  for (const [test, values] of ours) {
    const others = theirs.get(test);
    if (others && !others.some((value) => values.includes(value)))
      return `it has ${test} ${others[0]!}, and this query ${test} ${values[0]!}`;
  }
  return undefined;
}

/** The whole numbers and the texts that each column is compared with, by such keys as "id <". */
function comparisonsIn({ conditions }: MeasuredPlan): Map<string, string[]> {
  const comparison =
    /\(\(?(?:\w+\.)?(\w+)(?:\)::text)? ([<>]=?|=) (?:'?(-?\d+)(?:'::(?:integer|bigint))?|('[^']*')::text)\)/g;
  const found = new Map<string, string[]>();
  for (const { text } of conditions)
    for (const [, column, operator, number, quoted] of text.matchAll(comparison)) {
      const test = `${column!} ${operator!}`;
      if (!found.get(test)?.push(number ?? quoted!)) found.set(test, [number ?? quoted!]);
    }
  return found;
}

/** Strips literals, casts, function names, qualifiers and keywords from a condition, which leaves its column names. */
function withoutTypesAndCalls(text: string): string {
  return text.replace(
    /'[^']*'|::[\w."]+(?: (?:with|without|time|zone|varying|precision)\b)*|(?:\w+|"[^"]*")[.(]|\b[A-Z]+\b/g,
    " ",
  );
}

function wordsIn(text: string): Set<string> {
  const words = text.matchAll(/"((?:[^"]|"")+)"|[\p{L}_][\p{L}\p{N}_$]*/gu);
  return new Set(Array.from(words, ([bare, quoted]) => quoted?.replaceAll('""', '"') ?? bare.toLowerCase()));
}
