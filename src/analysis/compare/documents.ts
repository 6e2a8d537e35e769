/** A study as Markdown or CSV. Whatever a name holds, it stays text in both. */
import { changeLabel } from "./factors";
import type { Metric } from "./result";
import { notesOf, tablesOf, type Datum, type Study, type Table } from "./tables";

/** "Simulated by Scanlens. Baseline: PostgreSQL 18 · NVMe · cold." */
export function provenanceOf(study: Study): string {
  const isWhole = study.done === study.total;
  return `Simulated by Scanlens. Baseline: ${study.conditions}.${isWhole ? "" : " Stopped before the end."}`;
}

/** What the scenarios change, where their names do not say. */
export function legendOf(study: Study): string[] {
  return (study.kind === "sweep" ? [] : study.rows).flatMap(({ name, scenario: { changes } }) => {
    const changed = changes.map(changeLabel).join(", ");
    return changed === "" || name.includes(changed) ? [] : `${name}: ${changed}`;
  });
}

export function markdown(study: Study, metric: Metric): string {
  const fence = "`".repeat(Math.max(2, ...(study.query.match(/`+/g) ?? []).map((run) => run.length)) + 1);
  const notes = [...legendOf(study), ...notesOf(study)].map((note) => `- ${escaped(note)}`);
  return [
    `${fence}sql\n${study.query}\n${fence}`,
    study.kind === "best" && study.verdict,
    ...tablesOf(study, metric).map(markdownTable),
    notes.join("\n"),
    escaped(provenanceOf(study)),
  ]
    .filter(Boolean)
    .join("\n\n");
}

function markdownTable({ title, headings, rows, figures }: Table): string {
  const line = (cells: string[]): string => `| ${cells.join(" | ")} |`;
  const rule = headings.map((_, column) => (column > 0 && column <= figures ? "--:" : ":--"));
  const lines = [headings.map(escaped), rule, ...rows.map((row) => row.map(escaped))].map(line);
  return [...(title === undefined ? [] : [`**${escaped(title)}**`, ""]), ...lines].join("\n");
}

/** An underscore within a word means nothing in Markdown, so settings keep their look. */
function escaped(text: string): string {
  return text.replace(/\s+/g, " ").replace(/[\\`*[\]<>|&~$]|(?<![a-z\d])_|_(?![a-z\d])|^[#+-]|:(?=\/\/)/gi, "\\$&");
}

export function csv(records: readonly Record<string, Datum>[]): string {
  const lines = [Object.keys(records[0] ?? {}), ...records.map((record) => Object.values(record))];
  return lines.map((cells) => cells.map(csvCell).join(",")).join("\n");
}

/** A spreadsheet would run text that starts like a formula. Some take a semicolon or a tab for the separator. */
function csvCell(datum: Datum): string {
  if (typeof datum !== "string") return String(datum ?? "");
  const text = /^(\s*[=+\-@]|[\t\r])/.test(datum) && !/^-\d+$/.test(datum) ? `'${datum}` : datum;
  return /[",;\t\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}
