/** What the prediction assumes, its settings, and its EXPLAIN text. */
import type { JSX } from "preact";
import type { Report } from "../../src/vscode/report/messages";
import { Disclosure, Scroller, Table } from "../elements";
import { Section } from "./section";

export function Assumptions({ prediction, borrowed }: Report): JSX.Element {
  const otherFiles = { text: "Other open files supply tables, hints and settings.", source: borrowed.join(", ") };
  const items = [...(borrowed.length > 0 ? [otherFiles] : []), ...prediction.assumptions];
  const changedCount = prediction.settings.filter(({ changed }) => changed).length;
  const settings = prediction.settings.map(({ name, value, changed }) => ({
    cells: [name, value, changed ? "changed" : "default"],
    class: changed ? "chosen" : "",
  }));
  return (
    <Section id="assumptions" title="Assumptions">
      <ul>
        {items.map(({ text, source }) => (
          <li>
            {text}
            <small>Source: {source}</small>
          </li>
        ))}
      </ul>
      <Disclosure id="settings" summary={changedCount > 0 ? `Settings (${changedCount} changed)` : "Settings"}>
        <Table label="Settings" headings={["Setting", "Value", "Origin"]} rows={settings} />
      </Disclosure>
      <Disclosure id="explain" summary="As EXPLAIN text">
        <Scroller label="EXPLAIN text">
          <pre>{prediction.explainText}</pre>
        </Scroller>
      </Disclosure>
    </Section>
  );
}
