/** COPY FROM stdin, with its rows in the file. Only the lines that are asked for are read. */
import type { Value } from "../../expression/expression";
import { readValue } from "../../expression/values";
import type { Copy } from "../../sql/syntax";
import { deferredColumn, listedColumn, plainTraits } from "../layout/column";
import { ordinals } from "../layout/permutation";
import { attributeOf, changed, noted, rowsOf, type TableDefinition } from "./definition";
import type { StatementContext } from "./frame";
import { loadContext, packed, STARTER_ROWS, withDefaults } from "./load";

const ESCAPES: Partial<Record<string, string>> = { b: "\b", f: "\f", n: "\n", r: "\r", t: "\t", v: "\v" };

export function withCopy(table: TableDefinition, statement: Copy, context: StatementContext): TableDefinition {
  const { data, format } = statement;
  if (data === undefined)
    return noted(table, `COPY on ${table.name} is not followed: its rows are not in the file.`, context);
  const targets =
    statement.columns.length > 0 ? statement.columns.map((name) => attributeOf(table, name)) : table.attributes;
  const step = table.history.length;
  return changed(table, (before) => {
    const starts = lineStarts(data, format.csv).slice(Number(format.header));
    const rows = starts.length - 1;
    if (rows <= 0) return before;
    const fieldsAt = (row: number): (string | null)[] =>
      fieldsOf(data.slice(starts[row], starts[row + 1]).replace(/\r?\n$/, ""), format);
    const given = targets.map(({ name, type }, at) => {
      const valueAt = (row: number): Value => {
        const text = fieldsAt(row)[at] ?? null;
        return text === null ? null : (readValue(type, text) ?? null);
      };
      const sorted = deferredColumn(
        type,
        rows,
        () => listedColumn(plainTraits(type), ordinals(rows).map(valueAt)),
        valueAt,
      );
      return [name, sorted] as const;
    });
    const columns = withDefaults(table, rows, new Map(given), loadContext(table, context, rowsOf(before.loads)));
    const load = packed(table, { step, rows, columns, starter: rows < STARTER_ROWS }, { usesFreeSpaceMap: false });
    return { ...before, loads: [...before.loads, load] };
  });
}

/** The last is the end of the data. In CSV, a line goes on while a quote is open. */
function lineStarts(data: string, csv: boolean): number[] {
  return [
    0,
    ...Array.from(data.matchAll(csv ? /"[^"]*"|\n/g : /\n/g)).flatMap(({ 0: found, index }) =>
      found === "\n" ? index + 1 : [],
    ),
  ];
}

function fieldsOf(line: string, { csv, delimiter, nullText }: Copy["format"]): (string | null)[] {
  const fields: string[] = [];
  for (const piece of line.split(delimiter)) {
    const isOpen = csv && (fields.at(-1) ?? "").split('"').length % 2 === 0;
    fields.push(isOpen ? fields.pop()! + delimiter + piece : piece);
  }
  return fields.map((field) => {
    if (field === nullText) return null;
    return csv
      ? field.replace(/^"|"$/g, "").replaceAll('""', '"')
      : field.replace(/\\(.)/gs, (_, letter: string) => ESCAPES[letter] ?? letter);
  });
}
