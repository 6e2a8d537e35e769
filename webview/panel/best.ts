/** The Find best tab. */
import type { Best, Finding, Need } from "../../src/workspace";
import { element, note, table } from "../dom";
import { action } from "./controls";
import { part, type Parts } from "./parts";
import { bar, copyLinks, explanation, key, longestMs } from "./rows";
import { addScenario, change, store } from "./store";

export function bestTab(best: Best | undefined): Parts {
  if (best?.verdict === undefined)
    return [
      part("searching", null, () =>
        note("Searching the I/O settings for the smallest change that gets most of the gain."),
      ),
    ];
  const { verdict, rows, findings } = best;
  const scaleMs = longestMs(rows);
  return [
    part("verdict", verdict, () => Object.assign(element("p", "verdict result", verdict), { role: "status" })),
    ...rows.flatMap((row, at): Parts => {
      const id = `best-${at}`;
      const changes = (): HTMLElement =>
        element(
          "span",
          "changes",
          ...row.scenario.changes.map(([name, value]) => element("code", "", `${name} = ${value}`)),
          row.need && needs(row.need),
        );
      const keep = (): void => {
        addScenario({ changes: row.scenario.changes });
        change({ tab: "compare" });
      };
      return [
        bar(row, { id, isBaseline: at === 0, scaleMs }, at > 0 ? changes : undefined),
        (store.looks.openRow === id || rows.length === 1) && explanation(row, id),
        at > 0 &&
          part(`actions-${id}`, row.scenario, () => {
            const links = copyLinks(at);
            links.append(
              Object.assign(action(`keep-${at}`, "link aside", "Keep", keep), { title: "Add to your scenarios" }),
            );
            return element("div", "under result", links);
          }),
      ];
    }),
    key(),
    part("findings", findings, () =>
      element(
        "div",
        "findings result",
        table("Each setting", ["What each setting does", "Takes"], findings.map(findingRow)),
      ),
    ),
  ];
}

function needs(need: Need): HTMLElement {
  return element("span", `need ${need}`, need);
}

function findingRow({ name, now, need, effect, text }: Finding): { cells: Node[]; className: string } {
  const described = element("span", "", `now ${now} · `, element("span", "effect", text));
  return {
    cells: [element("span", "", element("code", "", name), described), needs(need)],
    className: effect === "helps" ? "helps" : effect === "changes nothing" ? "zero" : "",
  };
}
