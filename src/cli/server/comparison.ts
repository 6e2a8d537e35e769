/** Prints a measured plan beside the predicted one, node by node, as text or JSON. */
import type { MeasuredComparison, NodeComparison, NodeFigures } from "../../workspace";
import { formatCount, formatRoughly, formatTime } from "../../report/format";
import { wrapped } from "../terminal";

type Figure = Exclude<keyof NodeFigures, "label">;

/** For each figure: its heading, its key in EXPLAIN, and how it is shown. */
const FIGURES: [Figure, heading: string, key: string, format: (value: number) => string][] = [
  ["estimatedRows", "estimate", "Plan Rows", formatCount],
  ["rows", "rows", "Actual Rows", formatCount],
  ["loops", "loops", "Actual Loops", formatCount],
  ["hits", "hits", "Shared Hit Blocks", formatCount],
  ["reads", "reads", "Shared Read Blocks", formatCount],
  ["ioTimeMs", "I/O wait", "Shared I/O Read Time", formatTime],
  ["prefetchDistance", "distance", "Average Prefetch Distance", formatRoughly],
];

const SIDES = ["measured", "predicted"] as const;

export function comparisonText({ nodes, timeMs, notes, prediction }: MeasuredComparison): string {
  const figures = FIGURES.filter(([name]) => nodes.some(({ measured }) => measured?.[name] !== undefined));
  const cellsOf = (node: NodeFigures | undefined): string[] =>
    figures.map(([name, , , format]) => (node?.[name] === undefined ? "-" : format(node[name])));
  const headings = figures.map(([, heading]) => heading);
  const rows = [headings, ...nodes.flatMap((node) => SIDES.map((side) => cellsOf(node[side])))];
  const widths = headings.map((_, column) => rows.reduce((width, row) => Math.max(width, row[column]!.length), 0));
  const line = (side: string, cells: string[]): string =>
    `  ${side.padEnd(9)}${cells.map((cell, column) => cell.padStart(widths[column]! + 3)).join("")}`;

  const { server, device, cache } = prediction.summary;
  const inTriggers = timeMs.triggers === undefined ? "" : ` (${formatTime(timeMs.triggers)} in triggers)`;
  const measured = timeMs.measured === undefined ? "" : `${formatTime(timeMs.measured)} measured${inTriggers}, `;
  return [
    line("", headings),
    ...nodes.flatMap((node) => [
      titleOf(node),
      ...SIDES.flatMap((side) => (node[side] ? line(side, cellsOf(node[side])) : [])),
    ]),
    `\nExecution time: ${measured}${formatTime(timeMs.predicted)} predicted (${server}, ${device}, ${cache})`,
    ...notes.map((note) => wrapped(note, "  - ")),
  ].join("\n");
}

function titleOf({ depth, measured, predicted }: NodeComparison): string {
  if (!measured) return `${predicted!.label}  (only predicted)`;
  const title = `${depth > 0 ? `${"  ".repeat(depth - 1)}-> ` : ""}${measured.label}`;
  if (!predicted) return `${title}  (not predicted)`;
  return predicted.label === measured.label ? title : `${title}  (predicted: ${predicted.label})`;
}

export function comparisonJson(comparison: MeasuredComparison): object {
  const { query, samePlan, nodes, triggers, timeMs, notes, prediction } = comparison;
  const keyed = (node: NodeFigures | undefined): object | undefined =>
    node && { Node: node.label, ...Object.fromEntries(FIGURES.map(([name, , key]) => [key, node[name]])) };
  return {
    "Query Text": query,
    "Same Plan": samePlan,
    Nodes: nodes.map(({ depth, measured, predicted }) => ({
      Depth: depth,
      Measured: keyed(measured),
      Predicted: keyed(predicted),
    })),
    Triggers: triggers.map(({ label, timeMs, calls }) => ({ Trigger: label, Time: timeMs, Calls: calls })),
    "Execution Time": { Measured: timeMs.measured, Predicted: Number(timeMs.predicted.toFixed(3)) },
    Cache: prediction.summary.cache,
    Notes: notes,
    Assumptions: prediction.explain.Assumptions,
  };
}
