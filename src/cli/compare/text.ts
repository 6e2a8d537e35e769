/** A comparison, sweep or search for the terminal. */
import {
  assumptionsOf,
  legendOf,
  listingsOf,
  notesOf,
  captionOf,
  tablesOf,
  type Metric,
  type Study,
  type Table,
} from "../../workspace";
import { wrapped } from "../terminal";

export function studyText(study: Study, metric: Metric): string {
  const list = (items: string[]): string[] => items.map((item) => wrapped(item, "  - "));
  const assumed = list(assumptionsOf(study));
  return [
    study.kind === "best" && study.verdict,
    ...tablesOf(study, metric).map(aligned),
    list([...legendOf(study), ...notesOf(study, metric)]).join("\n"),
    ...listingsOf(study).map(({ caption, sql }) => `${caption}\n${sql.replace(/^/gm, "  ")}`),
    [captionOf(study), ...(assumed.length > 0 ? ["Assumptions:", ...assumed] : [])].join("\n"),
  ]
    .filter(Boolean)
    .join("\n\n");
}

function aligned({ title, headings, rows, figures }: Table): string {
  const cells = [headings, ...rows].map((row) => row.map((cell) => cell.replace(/\s+/g, " ")));
  const widths = headings.map((_, column) => Math.max(...cells.map((row) => row[column]!.length)));
  const padded = (cell: string, column: number): string =>
    column > 0 && column <= figures ? cell.padStart(widths[column]!) : cell.padEnd(widths[column]!);
  const lines = cells.toSpliced(
    1,
    0,
    widths.map((width) => "-".repeat(width)),
  );
  return [title, ...lines.map((row) => row.map(padded).join("  ").trimEnd())].filter(Boolean).join("\n");
}
