/** Paging by the last key seen, in place of OFFSET. */
import type { Limit } from "../../planner/plan";
import { isTableScan, plansIn } from "../../planner/plan-walk";
import { Contents } from "../../simulator/rows/contents";
import { Slice } from "../../simulator/rows/order";
import { Cursor } from "../../simulator/rows/rows";
import { NO_ROW } from "../../simulator/rows/tuple";
import type { Term } from "../../sql/syntax";
import { tokens } from "../../sql/tokens";
import { literalOf, termOf } from "../parameters/typical";
import type { Candidate, Case } from "./remedy";

const DIRECTION = /\s+(asc|desc)$/i;

export function keysetCandidates({ query, select, plan }: Case): Candidate[] {
  const { text, body = text } = query;
  const { orderBy } = select;
  const clauses = clausesOf(body);
  const [order, offset] = [clauses.get("order"), clauses.get("offset")];
  const isPlain = select.groupBy.length === 0 && !select.distinct && !select.combines && /^(select|with)\b/i.test(body);
  const goesOneWay = orderBy.every(
    ({ term, descending, nullsFirst }) =>
      term.kind === "name" && descending === orderBy[0]!.descending && nullsFirst === descending,
  );
  if (plan.type !== "Limit" || plan.offset === 0 || !order || !offset || !isPlain || !goesOneWay) return [];

  const names = body
    .slice(order.start, order.end)
    .replace(/^order\s+by\s+/i, "")
    .split(",")
    .map((item) => item.trim().replace(DIRECTION, ""));
  const values = lastKeyBefore(
    plan,
    orderBy.map(({ term }) => term as Extract<Term, { kind: "name" }>),
  );
  if (values?.length !== names.length) return [];
  const row = (items: readonly string[]): string => (items.length > 1 ? `(${items.join(", ")})` : items[0]!);
  const condition = `${row(names)} ${orderBy[0]!.descending ? "<" : ">"} ${row(values)}`;
  const where = clauses.get("where");
  const old = where && body.slice(where.start + "where".length, where.end).trim();
  const kept = select.where?.kind === "operator" && select.where.name === "OR" ? `(${old}\n)` : old;
  const before =
    body.slice(0, (where ?? order).start) +
    (kept === undefined ? `WHERE ${condition}\n` : `WHERE ${kept}\nAND ${condition}\n`);
  const rewritten = (before + body.slice(order.start, offset.start) + body.slice(offset.end)).trim();
  const price = (): string =>
    "The application must pass the last key that it saw, in place of the example here, and cannot jump to a page. The order must be unique.";
  return [
    {
      kind: "keyset",
      title: "Page by key in place of OFFSET",
      sql: `${rewritten}${/--.*$/.test(rewritten) ? "\n" : ""};`,
      scenario: { changes: [], query: rewritten },
      price,
    },
  ];
}

/** Where each of the statement's last clauses stands. */
function clausesOf(text: string): Map<string, { start: number; end: number }> {
  const starts: [string, number][] = [];
  let depth = 0;
  for (const { kind, start, end } of tokens(text)) {
    const word = text.slice(start, end).toLowerCase();
    depth += Number(word === "(") - Number(word === ")");
    if (kind === "word" && depth === 0 && /^(where|order|limit|offset|fetch|for)$/.test(word))
      starts.push([word, start]);
  }
  return new Map(starts.map(([word, start], at) => [word, { start, end: starts[at + 1]?.[1] ?? text.length }]));
}

/** The sort key of the last row that the OFFSET skips, as literals. */
function lastKeyBefore(
  { input, offset }: Limit,
  keys: readonly { relation?: string; name: string }[],
): string[] | undefined {
  const contents = new Contents(input);
  const tuple = new Cursor(new Slice(contents.rowsOf(input), offset - 1, 1), NO_ROW).at(0);
  const sources = plansIn(input).flatMap((node) => {
    if (isTableScan(node)) return { alias: node.alias, columns: node.table.attributes };
    return "columns" in node
      ? { alias: node.alias, columns: [...node.columns].map(([name, [first]]) => ({ name, type: first!.type })) }
      : [];
  });
  return keys.flatMap(({ relation, name }) => {
    const source = sources.find(
      ({ alias, columns }) => (relation ?? alias) === alias && columns.some((column) => column.name === name),
    );
    const type = source?.columns.find((column) => column.name === name)?.type;
    const value =
      tuple && type ? contents.evaluator.key({ kind: "column", name, type, relation: source.alias }, "")(tuple) : null;
    return value === null ? [] : literalOf(termOf(type!, value))!;
  });
}
