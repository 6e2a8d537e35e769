/** A sweep of two factors: a heat map for each scenario, on one scale. Each is a table, with its figures in its cells. */
import type { Axis, Metric, Result, Series, Sweep } from "../../src/workspace";
import { element, scroller } from "../dom";
import { comparedIn } from "./rows";

/** The scale spans at least this factor, so that a trifling difference gets a trifling shade. */
const LEAST_RANGE = 2;

export function heatMaps({ x, series }: Sweep, y: Axis, metric: Metric): HTMLElement {
  const valueOf = (result: Result | undefined): number | undefined => comparedIn(result)?.figures[metric].value;
  const values = series.flatMap(({ grid }) => grid.flat().flatMap((result) => valueOf(result) || []));
  const least = Math.min(...values);
  const range = Math.log(Math.max(LEAST_RANGE, Math.max(...values) / least));

  function cell(result: Result | undefined): HTMLElement {
    const [compared, value] = [comparedIn(result), valueOf(result)];
    if (!compared) return element("td", "", result ? "n/a" : "");
    const node = element("td", "", compared.figures[metric].text, compared.mark);
    node.style.setProperty("--heat", String(value ? Math.log(value / least) / range : 0));
    return Object.assign(node, { title: `${compared.plan}: ${compared.diagnosis.title}` });
  }

  function map({ name, grid }: Series, at: number): HTMLElement {
    const header = (scope: string, text: string): HTMLElement => Object.assign(element("th", "", text), { scope });
    // The first factor runs down the page, since the side bar has height to spare and no width.
    const rows = x.labels.map((label, column) =>
      element("tr", "", header("row", label), ...grid.map((row) => cell(row[column]))),
    );
    const head = element("tr", "", element("td", ""), ...y.labels.map((label) => header("col", label)));
    const table = element("table", `heat ${metric}`, element("thead", "", head), element("tbody", "", ...rows));
    table.style.setProperty("--columns", String(y.labels.length));
    const label = `${name}: ${x.name} down, ${y.name} across`;
    return element(
      "figure",
      "",
      element("figcaption", "", element("h3", "", name)),
      Object.assign(scroller(label, Object.assign(table, { ariaLabel: label })), { id: `heat-${at}` }),
    );
  }

  return element(
    "div",
    "maps result",
    element("p", "note", `↓ ${x.name}`, element("br", ""), `→ ${y.name}`),
    ...series.map(map),
  );
}
