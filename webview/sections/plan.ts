/** The chosen plan, and the paths that lost to it. */
import { formatCount, formatRoughly, formatTime } from "../../src/report/format";
import type { Candidate, PlanLine, Prediction } from "../../src/report/prediction";
import { element, meter, scroller, section, table, type Row } from "../dom";

export function plan({ plan: lines, candidates }: Prediction): HTMLElement {
  return section("plan", "Plan", element("ol", "nodes", ...lines.map(node)), paths(candidates));
}

/** With EXPLAIN's two decimals, since a user will lay the two side by side. */
function formatCost(cost: number): string {
  return cost.toLocaleString("en-US", { minimumFractionDigits: 2, maximumFractionDigits: 2 });
}

function node(line: PlanLine): HTMLElement {
  const fact = (label: string, value: string): HTMLElement =>
    element("div", "", element("dt", "", label), element("dd", "", value));
  const cost = `cost=${line.startupCost.toFixed(2)}..${line.totalCost.toFixed(2)}`;
  const loops = line.loops === 1 ? "" : line.loops === 0 ? " (never executed)" : ` loops=${formatCount(line.loops)}`;
  const details = [...line.details, cost + loops].map((detail) => element("p", "condition", detail));
  const item = element(
    "li",
    line.depth > 0 ? "child" : "",
    element("div", "", element("p", "label", line.label), ...details),
    element(
      "dl",
      "facts",
      fact("visited", formatCount(line.visitedRows)),
      fact("returned", formatCount(line.rows)),
      fact("estimated", formatCount(line.estimatedRows)),
      fact("own hits", formatCount(line.own.hits)),
      fact("own reads", formatCount(line.own.reads)),
      fact("own time", formatTime(line.own.timeMs)),
    ),
  );
  item.style.setProperty("--depth", String(line.depth));
  return Object.assign(item, { ariaLevel: String(line.depth + 1) });
}

function paths(candidates: Candidate[]): HTMLElement {
  const highestCost = Math.max(...candidates.map(({ totalCost }) => totalCost));
  const chosenCost = candidates[0]?.totalCost ?? 0;
  const row = (candidate: Candidate): Row => ({
    className: candidate.chosen ? "chosen" : "rejected",
    cells: [
      candidate.label,
      meter(highestCost > 0 ? candidate.totalCost / highestCost : 0),
      formatCost(candidate.totalCost),
      verdict(candidate, chosenCost),
    ],
  });
  const label = "Paths considered";
  return scroller(label, table(label, [label, "", "Total cost", "Verdict"], candidates.map(row)));
}

function verdict({ chosen, disabled, totalCost }: Candidate, chosenCost: number): string {
  if (chosen) return "✓ chosen";
  if (disabled) return "disabled";
  const ratio = totalCost / chosenCost;
  return Number.isFinite(ratio) && ratio >= 1.05 ? `${formatRoughly(ratio)}× the cost` : "rejected";
}
