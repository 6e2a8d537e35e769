/** A real run beside the prediction, node by node. */
import type { JSX } from "preact";
import { formatCount, formatRoughly, formatTime } from "../../src/report/format";
import type { Measured } from "../../src/vscode/worker/protocol";
import type { NodeFigures } from "../../src/workspace";
import { Note, Scroller, Table, type Row } from "../elements";
import { Figure, Section } from "./section";

const TITLE = "Measured and predicted";

const COLUMNS: [name: Exclude<keyof NodeFigures, "label">, heading: string, format: (value: number) => string][] = [
  ["rows", "Rows", formatCount],
  ["loops", "Loops", formatCount],
  ["hits", "Hits", formatCount],
  ["reads", "Reads", formatCount],
  ["ioTimeMs", "I/O wait", formatTime],
  ["prefetchDistance", "Distance", formatRoughly],
];

export function MeasuredRun({ nodes, timeMs, notes, samePlan }: Measured): JSX.Element {
  const shown = COLUMNS.filter(([name]) => nodes.some((node) => node.measured?.[name] !== undefined));
  const cells = (side: NodeFigures | undefined): string[] =>
    shown.map(([name, , format]) => (side?.[name] === undefined ? "–" : format(side[name])));
  const rows = nodes.flatMap(({ depth, measured: real, predicted }): Row[] => [
    { class: "measured", cells: ["\u2003".repeat(depth) + (real ?? predicted)!.label, "measured", ...cells(real)] },
    {
      class: "predicted",
      cells: [real && predicted && predicted.label !== real.label && predicted.label, "predicted", ...cells(predicted)],
    },
  ]);
  return (
    <Section id="measured" title={TITLE}>
      <dl class="figures headline">
        <Figure label="Measured" value={timeMs.measured === undefined ? "not timed" : formatTime(timeMs.measured)} />
        {timeMs.triggers !== undefined && <Figure label="Of that, in triggers" value={formatTime(timeMs.triggers)} />}
        <Figure label="Predicted" value={formatTime(timeMs.predicted)} />
        <Figure label="Plan" value={samePlan ? "the same" : "differs"} />
      </dl>
      <Scroller label={TITLE}>
        <Table label={TITLE} headings={["Node", "", ...shown.map(([, heading]) => heading)]} rows={rows} />
      </Scroller>
      {notes.map((text) => (
        <Note>{text}</Note>
      ))}
    </Section>
  );
}
