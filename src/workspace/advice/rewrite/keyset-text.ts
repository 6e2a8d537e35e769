/** Rewrites a statement's OFFSET as a condition. The rest stays as it was typed: PREPARE, EXPLAIN and comments too. */
import type { Assignments } from "../../../settings/settings";
import { parameterName } from "../../../sql/fragment";
import type { Select } from "../../../sql/syntax";
import { tokens } from "../../../sql/text/tokens";
import { usesIn } from "../../parameters/uses";
import { applyReplacements, clausesOf, type Range, type Replacement } from "./text";

export interface Keyset {
  select: Select;
  /** The whole key, and the end of it that ORDER BY still lacks. */
  columns: string[];
  added: string[];
  values: string[];
}

/** An EXECUTE does not hold the text of its query. */
const FIRST_WORD = /^(select|with|explain|prepare)\b/i;

export interface Rewritten {
  text: string;
  /** Gives values by the placeholders' new names, without those that went with the OFFSET. */
  renamed: (values: Assignments) => Assignments;
}

/** Undefined for a statement that cannot be rewritten. */
export function withoutOffset(text: string, { select, columns, added, values }: Keyset): Rewritten | undefined {
  const clauses = clausesOf(text);
  const [where, order, offset] = ["where", "order", "offset"].map((word) => clauses.get(word));
  if (!order || !offset || !FIRST_WORD.test(text) || clauses.has("into")) return undefined;
  const kept = usesIn({ ...select, offset: undefined });
  const dropped = [...usesIn(select).keys()].filter((name) => !kept.has(name));
  // Every EXECUTE passes the prepared statement's parameters, so it cannot lose one.
  if (dropped.length > 0 && /^prepare\b/i.test(text)) return undefined;

  const { descending } = select.orderBy[0]!;
  const row = (items: readonly string[]): string => (items.length > 1 ? `(${items.join(", ")})` : items[0]!);
  const condition = `${row(columns)} ${descending ? "<" : ">"} ${row(values)}`;
  const insert = (at: number, inserted: string): Replacement => ({ start: at, end: at, text: inserted });
  const isOr = select.where?.kind === "operator" && select.where.name === "OR";
  const conditions = where
    ? [
        ...(isOr ? [insert(where.body[0]!.start, "("), insert(where.end, ")")] : []),
        insert(where.end, ` AND ${condition}`),
      ]
    : [insert(order.start, `WHERE ${condition}${/\n[ \t]*$/.exec(text.slice(0, order.start))?.[0] ?? " "}`)];
  const renumber = (name: string): string => renumbered(name, dropped);
  const replacements = [
    ...numberedParameters(text, offset).map((each) => ({ ...each, text: renumber(each.text) })),
    ...conditions,
    insert(order.end, added.map((column) => `, ${column}${descending ? " DESC" : ""}`).join("")),
    { ...offset, start: offset.previousEnd, text: commentsBetween(text, offset.previousEnd, offset.start) },
  ];
  return {
    text: applyReplacements(text, replacements),
    renamed: (parameters) =>
      parameters.flatMap(([given, value]) => {
        const name = parameterName(given);
        return dropped.includes(name) ? [] : [[name.startsWith("$") ? renumber(name) : given, value]];
      }),
  };
}

/** A server refuses `$3` without `$2`, and `?` and `%s` are numbered by their place. */
function renumbered(name: string, dropped: readonly string[]): string {
  const number = Number(name.slice(1));
  return `${name[0]!}${number - dropped.filter((each) => /^\$/.test(each) && Number(each.slice(1)) < number).length}`;
}

/** Each `$1` or `?1` outside a range. */
function numberedParameters(text: string, outside: Range): Replacement[] {
  return [...tokens(text)].flatMap(({ kind, start }) => {
    const [written] = (kind === "other" && /^[$?]\d+/.exec(text.slice(start, start + 8))) || [];
    if (written === undefined || (start >= outside.start && start < outside.end)) return [];
    return { start, end: start + written.length, text: written };
  });
}

/** A comment keeps the line break that ends it. */
function commentsBetween(text: string, start: number, end: number): string {
  return text.slice(start, end).trim() === "" ? "" : text.slice(start, end);
}
