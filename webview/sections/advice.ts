/** Remedies that the simulator has tried. They are sought only when asked for. */
import type { Advice, Remedy } from "../../src/workspace/advice";
import type { Report } from "../../src/vscode/report/messages";
import { formatChange, formatTime } from "../../src/report/format";
import { element, note, scroller, section } from "../dom";
import { host } from "../host";
import { button } from "../toolkit";

export function advice({ advice: found, canEdit }: Report): HTMLElement {
  if (typeof found === "object") return section("advice", "Advice", ...findings(found, canEdit));
  const offer =
    "Scanlens can try indexes, CLUSTER, VACUUM, other plans and settings on this query, and show those that help.";
  const status = Object.assign(note(found === "working" ? "Trying remedies…" : offer), { role: "status" });
  return section(
    "advice",
    "Advice",
    element(
      "div",
      "offer",
      status,
      found === undefined
        ? button("Find remedies", "primary", () => host.postMessage("advise"))
        : button("Cancel", "secondary", () => host.postMessage("cancel-advice")),
    ),
  );
}

function findings({ before, gambles, remedies, tried, warmMs, withheld }: Advice, canEdit: boolean): HTMLElement[] {
  const item = ({ title, after, speedUp, price, sql }: Remedy, at: number): HTMLElement =>
    element(
      "li",
      "",
      element("h3", "", title),
      element("p", "change", formatChange(before, after, speedUp)),
      scroller("SQL", element("pre", "", sql)),
      note(`Price: ${price}`),
      element(
        "div",
        "actions",
        button(canEdit ? "Insert SQL" : "Copy SQL", "secondary", () => host.postMessage(`use-remedy ${at}`)),
        button("Open as scenario", "secondary", () => host.postMessage(`open-remedy ${at}`)),
      ),
    );
  const warm = warmMs === undefined ? "" : ` Run again at once, the query takes ${formatTime(warmMs)} as it is.`;
  return [
    ...gambles.map(({ text }) => element("p", "warning", element("strong", "", "This plan is a gamble. "), text)),
    element("ol", "remedies", ...remedies.map(item)),
    ...withheld.map(note),
    note(
      `${remedies.length > 0 ? `These are the best of ${tried} remedies tried.` : `None of the ${tried} remedies tried would help.`}${warm}`,
    ),
  ];
}
