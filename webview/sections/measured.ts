/** A real run beside the prediction, node by node. */
import type { NodeFigures } from "../../src/workspace/measured";
import type { Report } from "../../src/vscode/report/messages";
import { formatCount, formatRoughly, formatTime } from "../../src/report/format";
import { figures, note, scroller, section, table, type Row } from "../dom";

type Figure = Exclude<keyof NodeFigures, "label">;

const FIGURES: [Figure, heading: string, format: (value: number) => string][] = [
  ["rows", "Rows", formatCount],
  ["loops", "Loops", formatCount],
  ["hits", "Hits", formatCount],
  ["reads", "Reads", formatCount],
  ["ioTimeMs", "I/O wait", formatTime],
  ["prefetchDistance", "Distance", formatRoughly],
];

export function measured({ measured: comparison }: Report): HTMLElement | undefined {
  if (!comparison) return undefined;
  const { nodes, timeMs, notes, samePlan } = comparison;
  const shown = FIGURES.filter(([name]) => nodes.some((node) => node.measured?.[name] !== undefined));
  const cells = (side: NodeFigures | undefined): string[] =>
    shown.map(([name, , format]) => (side?.[name] === undefined ? "–" : format(side[name])));
  const rows = nodes.flatMap(({ depth, measured: real, predicted }): Row[] => [
    { className: "measured", cells: ["\u2003".repeat(depth) + (real ?? predicted)!.label, "measured", ...cells(real)] },
    {
      className: "predicted",
      cells: [real && predicted && predicted.label !== real.label && predicted.label, "predicted", ...cells(predicted)],
    },
  ]);
  const title = "Measured and predicted";
  return section(
    "measured",
    title,
    figures("headline", [
      { label: "Measured", value: timeMs.measured === undefined ? "not timed" : formatTime(timeMs.measured) },
      ...(timeMs.triggers === undefined ? [] : [{ label: "Of that, in triggers", value: formatTime(timeMs.triggers) }]),
      { label: "Predicted", value: formatTime(timeMs.predicted) },
      { label: "Plan", value: samePlan ? "the same" : "differs" },
    ]),
    scroller(title, table(title, ["Node", "", ...shown.map(([, heading]) => heading)], rows)),
    ...notes.map(note),
  );
}
