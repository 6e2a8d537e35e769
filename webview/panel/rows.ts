/** Scenarios as a bar chart. Each bar is a button, which opens the scenario. */
import type { Compared, Result, Row } from "../../src/workspace";
import type { Timings } from "../../src/report/prediction";
import { swatch, type Tone } from "../charts";
import { element, note, type Child } from "../dom";
import { action } from "./controls";
import { part, type Part } from "./parts";
import { look, send, store } from "./store";

const SEGMENTS: readonly { key: keyof Timings; tone: Tone; label: string }[] = [
  { key: "deviceWaitMs", tone: "device", label: "Device" },
  { key: "pageCacheMs", tone: "kernel", label: "Page cache" },
  { key: "handoffMs", tone: "ahead", label: "Hand-off" },
  { key: "cpuMs", tone: "memory", label: "CPU" },
];

export function comparedIn(result: Result | undefined): Compared | undefined {
  return result && "figures" in result ? result : undefined;
}

export function longestMs(rows: readonly Row[]): number {
  return Math.max(...rows.map((row) => comparedIn(row.result)?.timeMs ?? 0));
}

export function key(): Part {
  return part("key", null, () => element("p", "key note", ...SEGMENTS.map(({ tone, label }) => swatch(tone, label))));
}

interface Placing {
  id: string;
  isBaseline: boolean;
  scaleMs: number;
}

/** `extra` is drawn under the name. */
export function bar(row: Row, placing: Placing, extra: () => Child = () => undefined): Part {
  const { id, isBaseline, scaleMs } = placing;
  const isOpen = store.looks.openRow === id;
  return part(`bar-${id}`, [row, placing, isOpen], () => {
    const { name, result } = row;
    const compared = comparedIn(row.result);
    const node = action(id, "row result", undefined, () => look({ openRow: isOpen ? undefined : id }));
    const time = compared?.figures.time.text ?? (result ? "" : "…");
    const content = element(
      "span",
      "",
      element("span", "line", element("span", "name", name), element("strong", "", time)),
      extra(),
      compared && element("span", "line", track(compared, scaleMs), verdict(compared, isBaseline)),
      compared && facts(compared),
      compared?.planChanged && element("span", "flag", element("b", "", "Plan changes: "), compared.plan),
      ...(compared?.warnings ?? []).map((text) => element("span", "flag", text)),
      result && "reason" in result && element("span", "flag", element("b", "", "Not predicted: "), result.reason),
    );
    node.append(content);
    return Object.assign(node, { ariaExpanded: String(isOpen) });
  });
}

function track({ timings }: Compared, scaleMs: number): HTMLElement {
  const segments = SEGMENTS.map(({ key: name, tone }) => {
    const segment = element("span", tone);
    segment.style.width = `${(100 * timings[name]) / scaleMs}%`;
    return segment;
  });
  return Object.assign(element("span", "track", ...segments), { ariaHidden: "true" });
}

function verdict({ verdict: kind = "same", change }: Compared, isBaseline: boolean): HTMLElement {
  return element("span", `change ${kind}`, isBaseline ? "baseline" : change);
}

function facts({ figures: { reads, wait, distance } }: Compared): HTMLElement {
  const texts = [
    `${reads.text} ${reads.text === "1" ? "read" : "reads"}`,
    `wait ${wait.text}`,
    distance.value === undefined ? "no prefetch" : `distance ${distance.text}`,
  ];
  return element("span", "facts", texts.join(" · "));
}

/** Why a scenario takes as long as it does. */
export function explanation(row: Row, id: string): Part | undefined {
  const compared = comparedIn(row.result);
  if (!compared) return undefined;
  const { diagnosis, plan, conditions } = compared;
  return part(`why-${id}`, [diagnosis, plan, conditions], () =>
    element(
      "div",
      "drawer result",
      element("p", "", element("strong", "", `${diagnosis.title}. `), diagnosis.text),
      note(`${plan} · ${conditions}`),
    ),
  );
}

/** `own` is the row's place among the user's scenarios, if it is one. */
export function copyLinks(row: number, own?: number): HTMLElement {
  const link = (label: string, format: "set" | "alter-system"): HTMLElement =>
    action(`copy-${format}-${row}`, "link", label, () =>
      send({ kind: "copy-sql", format, row: own ?? row, isOwn: own !== undefined }),
    );
  return element("p", "links", "Copy as", link("SET", "set"), link("ALTER SYSTEM", "alter-system"));
}
