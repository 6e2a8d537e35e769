/** DISTINCT ON reads every row of each group. Where the keys can be listed, a LATERAL subquery reads only the first. */
import { sqlName, type Baseline, type Rewrite } from "../remedy";
import {
  applyReplacements,
  bracketAt,
  clausesOf,
  operandsOf,
  rangeOf,
  spelled,
  textOf,
  unusedName,
  wordsIn,
  type Range,
  type Word,
} from "./text";
import { plansIn } from "../../../planner/plan-walk";
import { typeLabel, withoutModifiers } from "../../../types/types";
import { quoteIdentifier } from "../../../expression/identifier";
import { findTable, type Table } from "../../../schema/catalog";

export function distinctOnAsLateral(text: string, baseline: Baseline): Rewrite[] {
  const { distinctOn: [key, another] = [], orderBy, groupBy, limit, offset } = baseline.select;
  const clauses = clausesOf(text);
  const [first, where, order] = ["select", "where", "order"].map((name) => clauses.get(name));
  const isPlain =
    groupBy.length === 0 && !limit && !offset && !plansIn(baseline.plan).some(({ type }) => type === "WindowAgg");
  if (key?.kind !== "name" || another || !isPlain || !first || !order) return [];

  const words = wordsIn(text);
  const [wanted, value, found] = ["wanted", "value", "found"].map((name) => unusedName(words, name));
  const keyWords = bracketAt(first.body, 2);
  const test = `${textOf(text, keyWords.slice(1, -1))} = ${wanted}.${value}`;
  const conjuncts = where ? operandsOf(where.body, "and") : [];
  const keys = listedKeys(text, spelled(keyWords.slice(1, -1)), conjuncts, key.name, baseline);
  const source = keys?.source ?? referencedKeys(key.name, baseline);
  if (source === undefined) return [];

  const added = where
    ? { ...rangeOf(where.body), text: `(${textOf(text, where.body)}) AND ${test}` }
    : { start: order.start, end: order.start, text: `WHERE ${test} ` };
  const rewritten = applyReplacements(text, [
    {
      start: first.start,
      end: keyWords.at(-1)!.end,
      text: `SELECT ${found}.* FROM (${source}) ${wanted} (${value}),\nLATERAL (SELECT`,
    },
    keys ? { ...keys.range, text: test } : added,
    {
      start: order.end,
      end: order.end,
      text: ` LIMIT 1) ${found}\nORDER BY ${wanted}.${value}${orderBy[0]!.descending ? " DESC" : ""}`,
    },
  ]);
  const price = "One search of the index for each key, so it gains only while a key has many rows.";
  return [{ kind: "LATERAL", title: "Write LATERAL … LIMIT 1 in place of DISTINCT ON", text: rewritten, price }];
}

/** From `key IN (…)` or `key = ANY (…)`. */
function listedKeys(
  text: string,
  key: string,
  conjuncts: readonly Word[][],
  name: string,
  baseline: Baseline,
): { source: string; range: Range } | undefined {
  const column = tableWith(name, baseline)?.attributes.find((each) => each.name === name);
  for (const conjunct of column ? conjuncts : []) {
    const at = conjunct.findIndex(({ word }) => word === "(");
    if (at < 0) continue;
    const [head, list] = [spelled(conjunct.slice(0, at)), bracketAt(conjunct, at).slice(1, -1)];
    if (at + list.length + 2 !== conjunct.length || ![`${key} in`, `${key} = any`].includes(head)) continue;
    const array = head.endsWith("any")
      ? `(${textOf(text, list)})`
      : `ARRAY${list[0]!.word === "select" ? `(${textOf(text, list)})` : `[${textOf(text, list)}]`}`;
    return {
      source: `SELECT DISTINCT unnest(${array}::${typeLabel(withoutModifiers(column!.type))}[])`,
      range: rangeOf(conjunct),
    };
  }
  return undefined;
}

/** A column that is never NULL has only values of the key that it references. */
function referencedKeys(name: string, baseline: Baseline): string | undefined {
  const table = tableWith(name, baseline);
  const key = table?.foreignKeys.find(({ columns }) => columns.length === 1 && columns[0] === name);
  if (!key || !table!.attributes.some((each) => each.name === name && each.notNull)) return undefined;
  return `SELECT ${quoteIdentifier(key.referencedColumns[0]!)} FROM ${sqlName(key.references().whole, baseline.query.catalog)}`;
}

/** Undefined unless the query has one table. */
function tableWith(name: string, { select: { from }, query }: Baseline): Table | undefined {
  const table = from.length === 1 && from[0]!.kind === "table" ? findTable(query.catalog, from[0]!.table) : undefined;
  return table?.attributes.some((each) => each.name === name) ? table : undefined;
}
