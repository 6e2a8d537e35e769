/** The Sweep tab: what to vary, and a line or a heat map for each scenario. */
import type { AxisRequest, Sweep } from "../../src/workspace";
import type { Menus, PanelState } from "../../src/vscode/panel/messages";
import { element } from "../dom";
import { factorSelect, field, select, textBox } from "./controls";
import { heatMaps } from "./heat-map";
import { lines } from "./lines";
import { part, type Parts } from "./parts";
import { change, restructure, store } from "./store";

export function sweepTab(menus: Menus, sweep: Sweep | undefined, { metric }: PanelState): Parts {
  const usual = menus.factors.map(({ usualValues }) => usualValues);
  const label = menus.metrics.find(({ value }) => value === metric)!.label;
  return [
    part("axes", [store.revision, usual], () => controls(menus)),
    sweep &&
      part("sweep", [sweep, metric], () => (sweep.y ? heatMaps(sweep, sweep.y, metric) : lines(sweep, metric, label))),
  ];
}

function controls({ factors, metrics }: Menus): HTMLElement {
  const withAxis = (at: number, ...axis: AxisRequest[]): Pick<PanelState, "axes"> => ({
    axes: store.state!.axes.toSpliced(at, 1, ...axis),
  });

  function axisFields(at: number, label: string, blank?: string): HTMLElement[] {
    const [id, axis] = [`axis-${at}`, store.state!.axes[at]];
    const list = factorSelect(id, factors, { value: axis?.name, blank }, (factor) =>
      restructure(withAxis(at, ...(factor ? [{ name: factor.name, values: "" }] : [])), id),
    );
    if (!axis) return [field(label, list)];
    const placeholder = factors.find(({ name }) => name === axis.name)?.usualValues;
    const options = { id: `values-${at}`, value: axis.values, placeholder, ariaLabel: `Values of ${axis.name}` };
    const box = textBox("input", options, (values) => change(withAxis(at, { name: axis.name, values })));
    box.title = "A list such as 0,4,16. In it, 1..64 doubles and 0..32+8 steps.";
    return [field(label, list), field("over", box)];
  }

  return element(
    "div",
    "axes",
    ...axisFields(0, "Vary"),
    ...axisFields(1, "And", "nothing else"),
    field(
      "Show",
      select("metric", metrics, store.state!.metric, (metric) => change({ metric })),
    ),
  );
}
