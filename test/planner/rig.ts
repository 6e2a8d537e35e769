/** A catalog made of a real server's own figures, and plans in the form in which record.mjs keeps the server's. */
import { readFileSync } from "node:fs";
import { bind, conjuncts } from "../../src/expression/bind";
import { deparseConjuncts } from "../../src/expression/deparse";
import { expressionKey } from "../../src/expression/tree";
import { enumType as enumOf } from "../../src/types/families/enum";
import { resolveType } from "../../src/types/types";
import { arrayElements } from "../../src/types/values";
import { unqualified } from "../../src/expression/lists";
import { scopeOf } from "../../src/planner/plan-walk";
import { planQuery } from "../../src/planner/planner";
import { DEFAULT_SETTINGS, defaultsOf, withSetting } from "../../src/settings/settings";
import { loadParser, parseScript } from "../../src/sql/parse";

await loadParser();

export const SERIAL = withSetting(DEFAULT_SETTINGS, "max_parallel_workers_per_gather", "0");

const MOOD = enumOf("mood", ["sad", "flat", "calm", "glad"]);
const enumType = (name) => (name === "mood" ? MOOD : undefined);
const parse = (sql) => parseScript(sql)[0].statement;

export function readRecording(file = new URL("recorded.jsonl", import.meta.url), server = "18") {
  const initial = withSetting(defaultsOf(server), "max_parallel_workers_per_gather", "0");
  const lines = readFileSync(file, "utf8")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  const cases = [];
  let settings = initial;
  for (const { sql, plan } of lines.filter((line) => line.sql)) {
    const { name, value } = parse(sql);
    if (plan) cases.push({ sql, plan, settings });
    else settings = value === undefined ? initial : withSetting(settings, name, value);
  }
  return {
    catalog: catalogOf(
      lines.filter((line) => line.relation),
      lines.filter((line) => line.of),
    ),
    cases,
  };
}

/** The tables have no heap, tree or layout, so a planner that looked beyond the statistics would fail. */
export function catalogOf(relations, statistics) {
  const parsed = relations.map((relation) => ({ ...relation, ...parse(relation.definition) }));
  const table = ({ name }) => {
    const [own, ...indexes] = parsed.filter((each) => each.table?.name === name);
    return tableOf(own, indexes, statistics);
  };
  return { table, enumType, view: () => undefined, rowSecurity: () => undefined, userFunctions: () => [] };
}

function tableOf({ relation, columns, pages, rows, allVisiblePages }, definitions, statistics) {
  const attributes = columns.map(({ name, type, notNull }) => ({ name, notNull, type: resolveType(type, enumType) }));
  const column = (_, name) => ({ kind: "column", name, type: attributes.find((each) => each.name === name).type });
  const bound = (term) => bind(term, { column, enumType, nowUs: 0 });
  const indexes = definitions.toReversed().map((index) => ({
    ...index,
    keys: index.keys.map((key) => ({ ...key, expression: bound(key.term) })),
    predicate: index.where ? conjuncts(bound(index.where)) : [],
    statistics: index,
  }));
  const find = (expression) => {
    if (expression.kind === "column")
      return statistics.find((row) => row.of === relation && row.column === expression.name);
    const index = indexes.find(({ keys }) => expressionKey(keys[0].expression) === expressionKey(expression));
    return statistics.find((row) => row.of === index.name);
  };
  const of = (expression) => find(expression) && columnStatistics(find(expression), expression.type);
  const extremes = (expression) =>
    find(expression).extremes && arrayElements(expression.type, find(expression).extremes);
  const uniqueKeys = indexes
    .filter((index) => index.unique && !index.where)
    .map(({ keys }) => keys.map((key) => key.expression));
  const none = { otherIndexes: [], foreignKeys: [], assumptions: () => [] };
  return {
    name: relation,
    attributes,
    indexes,
    uniqueKeys,
    ...none,
    statistics: { pages, rows, allVisiblePages, of, extremes },
  };
}

function columnStatistics(row, type) {
  const values = (literal, element = type) => (literal ? arrayElements(element, literal) : []);
  const frequencies = values(row.most_common_freqs, { name: "float4" });
  return {
    nullFraction: Math.fround(row.null_frac),
    averageWidthBytes: Number(row.avg_width),
    distinct: Math.fround(row.n_distinct),
    mostCommon: values(row.most_common_vals).map((value, i) => ({ value, frequency: frequencies[i] })),
    histogram: values(row.histogram_bounds),
    correlation: Math.fround(row.correlation ?? 0),
  };
}

export function planned(catalog, sql, settings = SERIAL, parameter = undefined) {
  return planQuery(parse(sql).select, { catalog, settings, nowUs: 0, parameter });
}

export function outline(node) {
  const title = [node.type, node.type === "Aggregate" && node.strategy, node.backward && "Backward", node.index?.name];
  const conditions = Object.entries({
    "Index Cond": node.scanKeys?.map(({ clause }) => clause),
    "Recheck Cond": node.recheck,
    Filter: node.filter ?? node.having?.map((each) => unqualified(each, scopeOf(node))),
  }).flatMap(([key, list]) => (list?.length ? [`${key}: ${deparseConjuncts(list)}`] : []));
  const children = node.inputs ?? node.initPlans ?? [node.input ?? node.bitmap].filter(Boolean);
  const figures = [node.startupCost, node.totalCost, node.rows, node.widthBytes];
  return [[title.filter(Boolean).join(" "), ...figures, ...conditions], ...children.flatMap(outline)];
}

/** Our outline, with each cost that EXPLAIN would round to the server's replaced by that. */
export function rounded(ours, theirs) {
  const isClose = (a, b) => typeof a === "number" && Math.abs(a - b) < 0.00501 + b * 1e-7;
  return ours.map((node, i) => node.map((field, j) => (isClose(field, theirs[i]?.[j]) ? theirs[i][j] : field)));
}
