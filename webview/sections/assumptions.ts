/** What the prediction rests on. */
import type { Report } from "../../src/vscode/report/messages";
import type { Prediction } from "../../src/report/prediction";
import { disclosure, element, note, scroller, section, table } from "../dom";

export function assumptions({ prediction, borrowed }: Report): HTMLElement {
  const schema = { text: "Other open files supply tables, hints and settings.", source: borrowed.join(", ") };
  const items = [...(borrowed.length > 0 ? [schema] : []), ...prediction.assumptions];
  const changed = prediction.settings.filter((setting) => setting.changed).length;
  return section(
    "assumptions",
    "Assumptions",
    element(
      "ul",
      "",
      ...items.map(({ text, source }) => element("li", "", text, element("small", "", `Source: ${source}`))),
    ),
    disclosure("settings", changed > 0 ? `Settings (${changed} changed)` : "Settings", () => settings(prediction)),
    disclosure("explain", "As EXPLAIN text", () =>
      scroller("EXPLAIN text", element("pre", "", prediction.explainText)),
    ),
  );
}

function settings(prediction: Prediction): HTMLElement {
  const rows = prediction.settings.map(({ name, value, changed }) => ({
    cells: [name, value, changed ? "changed" : "default"],
    className: changed ? "chosen" : "",
  }));
  return table("Settings", ["Setting", "Value", "Origin"], rows);
}

export function footer(): HTMLElement {
  return element("footer", "", note("Every figure here is simulated by Scanlens. No query was run."));
}
