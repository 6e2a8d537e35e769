/**
 * Prints a comparison, a sweep or a search for settings as Markdown or CSV. Names come from the user, so they are
 * escaped in both.
 */
import { changeLabel } from "./factors";
import type { Metric } from "./result";
import type { Scenario } from "./scenario";
import { notesOf, tablesOf, type Datum, type Study, type Table } from "./tables";

/** "Simulated by Scanlens. Baseline: PostgreSQL 18 · NVMe · cold." */
export function captionOf(study: Study): string {
  const isWhole = study.done === study.total;
  return `Simulated by Scanlens. Baseline: ${study.conditions}.${isWhole ? "" : " Stopped before the end."}`;
}

function scenariosIn(study: Study): { name: string; scenario: Scenario }[] {
  return study.kind === "sweep" ? study.series : study.rows;
}

/** The settings that the scenarios change, where their names do not say. */
export function legendOf(study: Study): string[] {
  return scenariosIn(study).flatMap(({ name, scenario: { changes } }) => {
    const changed = changes.map(changeLabel).join(", ");
    return changed === "" || name === changed ? [] : `${name}: ${changed}`;
  });
}

/** The scenarios' own SQL, each piece under a line that says what it is. */
export function listingsOf(study: Study): { caption: string; sql: string }[] {
  return scenariosIn(study).flatMap(({ name, scenario: { setup = "", query = "" } }) =>
    [
      { caption: `Before the query, in "${name}":`, sql: setup.trim() },
      { caption: `In place of the query, in "${name}":`, sql: query.trim() },
    ].filter(({ sql }) => sql !== "" && sql !== name),
  );
}

export function markdown(study: Study, metric: Metric): string {
  const notes = [...legendOf(study), ...notesOf(study, metric)].map((note) => `- ${escapeMarkdown(note)}`);
  return [
    codeBlock(study.query),
    study.kind === "best" && study.verdict,
    ...tablesOf(study, metric).map(markdownTable),
    notes.join("\n"),
    ...listingsOf(study).flatMap(({ caption, sql }) => [escapeMarkdown(caption), codeBlock(sql)]),
    escapeMarkdown(captionOf(study)),
  ]
    .filter(Boolean)
    .join("\n\n");
}

function codeBlock(sql: string): string {
  const fence = "`".repeat(Math.max(2, ...(sql.match(/`+/g) ?? []).map((run) => run.length)) + 1);
  return `${fence}sql\n${sql}\n${fence}`;
}

function markdownTable({ title, headings, rows, figures }: Table): string {
  const line = (cells: string[]): string => `| ${cells.join(" | ")} |`;
  const rule = headings.map((_, column) => (column > 0 && column <= figures ? "--:" : ":--"));
  const lines = [headings.map(escapeMarkdown), rule, ...rows.map((row) => row.map(escapeMarkdown))].map(line);
  return [...(title === undefined ? [] : [`**${escapeMarkdown(title)}**`, ""]), ...lines].join("\n");
}

/** An underscore within a word means nothing in Markdown, so settings keep their look. */
function escapeMarkdown(text: string): string {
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
