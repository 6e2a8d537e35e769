/** COPY FROM stdin, with its rows in the file. A large one is described from a sample of them. */
import { inTimeZone } from "../../../types/types";
import type { DataType, Value } from "../../../expression/expression";
import { readValue } from "../../../types/values";
import { RowSample } from "../../../sql/text/copy-data";
import type { Copy } from "../../../sql/syntax";
import { analyze } from "../../analyze";
import { inferredColumn } from "../../dump/column";
import {
  deferredColumn,
  groupsOf,
  listedColumn,
  nonNullRows,
  plainTraits,
  type Column,
} from "../../../data/layout/column";
import { ordinals } from "../../../data/layout/permutation";
import { seedOf } from "../../../common/random";
import { attributeOf, changed, noted, rowsInserted, type Load, type TableDefinition } from "../../definition";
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
    const { rows: lines, rowsLeftOut } = sampleOf(data.lines, format);
    if (lines.length === 0) return before;
    const fieldsAt = (row: number): (string | null)[] => fieldsOf(lines[row]!.replace(/\r?\n$/, ""), format);
    const given = new Map(
      targets.map(({ name, type }, at) => [
        name,
        listed(inTimeZone(type, context.timeZone), lines.length, (row) => fieldsAt(row)[at] ?? null),
      ]),
    );
    const loadOf = (rows: number, columns: ReadonlyMap<string, Column>): Omit<Load, "density"> => ({
      step,
      rows,
      columns: withDefaults(table, rows, columns, loadContext(table, context, rowsInserted(before))),
      starter: rows < STARTER_ROWS,
    });
    const sampled = packed(table, loadOf(lines.length, given), { usesFreeSpaceMap: false });
    const rows = lines.length + rowsLeftOut + data.rowsLeftOut;
    if (rows === lines.length) return { ...before, loads: [...before.loads, sampled] };

    const { source } = context;
    const columns = new Map(
      [...given].map(([name, sample]) => [name, extrapolated(sample, rows, `${table.name}.${name}`, source)]),
    );
    const text = `The values of ${table.name} are inferred from a sample of its COPY: ${lines.length.toLocaleString("en-US")} of ${rows.toLocaleString("en-US")} rows.`;
    return {
      ...before,
      loads: [...before.loads, { ...loadOf(rows, columns), density: { itemsPerPage: sampled.density.itemsPerPage } }],
      assumptions: [...before.assumptions, { text, source }],
    };
  });
}

/** In CSV, a line goes on while a quote is open. */
function sampleOf(lines: string, { csv, header }: Copy["format"]): RowSample<string> {
  const sample = new RowSample<string>();
  let start = 0;
  for (const { 0: found, index } of lines.matchAll(csv ? /"[^"]*"|\n/g : /\n/g)) {
    if (found !== "\n") continue;
    if (start > 0 || !header) sample.add(index + 1 - start, () => lines.slice(start, index + 1));
    start = index + 1;
  }
  return sample;
}

function listed(type: DataType, rows: number, textAt: (row: number) => string | null): Column {
  const valueAt = (row: number): Value => {
    const text = textAt(row);
    return text === null ? null : (readValue(type, text) ?? null);
  };
  return deferredColumn(type, rows, () => listedColumn(plainTraits(type), ordinals(rows).map(valueAt)), valueAt);
}

/** The column of a whole table, from the statistics that ANALYZE would take from this sample of it. */
function extrapolated(sample: Column, tableRows: number, name: string, source: string): Column {
  const { type } = sample;
  return deferredColumn(type, tableRows, () => {
    const statistics = { ...analyze(sample), distinct: estimatedDistinct(sample, tableRows) };
    const widthBytes = Math.max(1, statistics.averageWidthBytes - 1);
    return inferredColumn(statistics, { name, type, source, tableRows, seed: seedOf(name), widthBytes });
  });
}

/** Haas and Stokes' estimator, as in compute_scalar_stats() in analyze.c. The result is read as n_distinct is. */
function estimatedDistinct(sample: Column, tableRows: number): number {
  const values = nonNullRows(sample);
  const groups = groupsOf(sample, Infinity).filter(({ from }) => from < values);
  const once = groups.filter(({ from, to }) => to - from === 1).length;
  const distinct = (values * groups.length) / (values - once + (once * sample.rows) / tableRows) || 0;
  return distinct > 0.1 * tableRows ? -distinct / tableRows : Math.round(distinct);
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
