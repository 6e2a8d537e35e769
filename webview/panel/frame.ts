/** What all three tabs share: the query, the tabs, the ready-made comparisons, progress, and the foot of the page. */
import type { Table } from "../../src/workspace";
import type { About, PanelState, Studied, Tab, View } from "../../src/vscode/panel/messages";
import { formatCount } from "../../src/report/format";
import { element, note, scroller, table } from "../dom";
import { button } from "../toolkit";
import { action } from "./controls";
import { details, part, type Part, type Parts } from "./parts";
import { change, send, store } from "./store";

const TABS: readonly { tab: Tab; label: string }[] = [
  { tab: "compare", label: "Compare" },
  { tab: "sweep", label: "Sweep" },
  { tab: "best", label: "Find best" },
];

export function welcome(): Part {
  return part("welcome", null, () =>
    element(
      "div",
      "welcome",
      element("p", "", "Put the cursor in a SELECT, and see what other settings, versions and devices would do to it."),
      button("Open an example", "primary", () => send({ kind: "example" })),
    ),
  );
}

export function warning(id: string, lead: string, text: string, ...more: Node[]): Part {
  return part(id, [lead, text], () =>
    Object.assign(element("p", "warning", element("strong", "", lead), " ", text, " ", ...more), { role: "alert" }),
  );
}

export function refusal(text: string): Part {
  const setAside = action("set-aside", "link", "Move them to an editor and start afresh", () =>
    send({ kind: "set-aside" }),
  );
  return warning("refusal", "Changes are not being saved.", text, setAside);
}

export function header({ origin = "", answer }: View): Part {
  return part("header", [origin, answer?.query, answer?.conditions], () => {
    const place = Object.assign(
      action("origin", "link", origin, () => send({ kind: "reveal" })),
      { title: "Go to the query" },
    );
    return element(
      "header",
      "",
      element("div", "toolbar", place, element("span", "badge", "Simulated")),
      answer && Object.assign(element("pre", "query", answer.query), { title: answer.query }),
      answer && note(answer.conditions),
    );
  });
}

export function tabs(current: Tab): Part {
  const tabButton = ({ tab, label }: (typeof TABS)[number], at: number): HTMLElement => {
    const onkeydown = ({ key }: KeyboardEvent): void => {
      const step = { ArrowLeft: -1, ArrowRight: 1 }[key];
      if (step === undefined) return;
      const next = TABS.at((at + step) % TABS.length)!.tab;
      store.wanted = `tab-${next}`;
      change({ tab: next });
    };
    const node = action(`tab-${tab}`, "", label, () => change({ tab }));
    const isCurrent = tab === current;
    return Object.assign(node, {
      role: "tab",
      ariaSelected: String(isCurrent),
      tabIndex: isCurrent ? 0 : -1,
      onkeydown,
    });
  };
  return part("tabs", current, () =>
    Object.assign(element("div", "tabs", ...TABS.map(tabButton)), { role: "tablist" }),
  );
}

export function sets({ menus }: About, { set }: PanelState): Part {
  return part("sets", set, () => {
    const chips = menus.sets.map(({ value, label }) =>
      Object.assign(
        action(`set-${value}`, "chip", label, () => change({ set: value === set ? undefined : value })),
        { ariaPressed: String(value === set) },
      ),
    );
    return Object.assign(element("div", "chips", ...chips), { role: "group", ariaLabel: "Ready-made comparisons" });
  });
}

/** Two parts, so that the button stays under the pointer while the bar moves. They float, and so shift nothing. */
export function progress({ activity, isStale }: View, studied: Studied | undefined): Parts {
  if (activity === "idle") return [];
  const { done = 0, total } = (isStale ? undefined : studied?.study) ?? {};
  const isWorking = activity === "working";
  const count = total === undefined ? `${formatCount(done)} tried` : `${formatCount(done)} of ${formatCount(total)}`;
  const text = [isWorking ? "Simulating" : "Cancelled", done > 0 && count].filter(Boolean).join(": ");
  const bar = (): HTMLElement =>
    Object.assign(element("progress", ""), { ariaLabel: text }, total !== undefined && { max: total, value: done });
  return [
    part("progress", [text], () => element("div", `progress ${activity}`, isWorking && bar(), text)),
    part("cancel", isWorking, () =>
      action("cancel", `link cancel ${activity}`, isWorking ? "Cancel" : "Go on", () =>
        send({ kind: isWorking ? "cancel" : "resume" }),
      ),
    ),
  ];
}

export function foot({ study, tables, notes, assumptions }: Studied): Parts {
  const list = (items: string[]): HTMLElement => element("ul", "", ...items.map((item) => element("li", "", item)));
  const copy = (label: string, format: "markdown" | "csv"): HTMLElement =>
    action(`copy-${format}`, "link", label, () => send({ kind: "copy-document", format }));
  return [
    study.kind === "sweep" && notes.length > 0 && part("notes", notes, () => element("div", "note", list(notes))),
    details("tables", "Show as a table", tables, () => tables.flatMap(tableOf)),
    details("assumptions", "Assumptions", assumptions, () => [element("div", "note", list(assumptions))]),
    part("copy", null, () => element("p", "links", "Copy as", copy("Markdown", "markdown"), copy("CSV", "csv"))),
  ];
}

function tableOf({ title, headings, rows }: Table, at: number): HTMLElement[] {
  const label = title ?? headings[0]!;
  const box = scroller(
    label,
    table(
      label,
      headings,
      rows.map((cells) => ({ cells })),
    ),
  );
  return [...(title === undefined ? [] : [element("h3", "", title)]), Object.assign(box, { id: `table-${at}` })];
}
