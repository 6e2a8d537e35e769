/** The chosen plan, and the paths that lost to it. */
import type { JSX } from "preact";
import { formatCount, formatRoughly, formatTime } from "../../src/report/format";
import type { Candidate, PlanLine, Prediction } from "../../src/report/prediction";
import { Scroller, Table, type Row } from "../elements";
import { Section } from "./section";

export function Plan({ plan, candidates }: Prediction): JSX.Element {
  return (
    <Section id="plan" title="Plan">
      <ol class="nodes">
        {plan.map((line) => (
          <PlanNode {...line} />
        ))}
      </ol>
      <Paths candidates={candidates} />
    </Section>
  );
}

/** With EXPLAIN's two decimals, since a user will lay the two side by side. */
function formatCost(cost: number): string {
  return cost.toLocaleString("en-US", { minimumFractionDigits: 2, maximumFractionDigits: 2 });
}

function formatLoops(loops: number): string {
  if (loops === 0) return " (never executed)";
  return loops === 1 ? "" : ` loops=${formatCount(loops)}`;
}

function PlanNode(line: PlanLine): JSX.Element {
  const cost = `cost=${line.startupCost.toFixed(2)}..${line.totalCost.toFixed(2)}`;
  const facts = {
    visited: formatCount(line.visitedRows),
    returned: formatCount(line.rows),
    estimated: formatCount(line.estimatedRows),
    "own hits": formatCount(line.own.hits),
    "own reads": formatCount(line.own.reads),
    "own time": formatTime(line.own.timeMs),
  };
  return (
    <li class={line.depth > 0 ? "child" : ""} style={{ "--depth": line.depth }} aria-level={line.depth + 1}>
      <div>
        <p class="label">{line.label}</p>
        {[...line.details, cost + formatLoops(line.loops)].map((detail) => (
          <p class="condition">{detail}</p>
        ))}
      </div>
      <dl class="facts">
        {Object.entries(facts).map(([label, value]) => (
          <div>
            <dt>{label}</dt>
            <dd>{value}</dd>
          </div>
        ))}
      </dl>
    </li>
  );
}

/** A bar that repeats the number beside it, so screen readers skip it. */
function Meter({ share }: { share: number }): JSX.Element {
  return (
    <span class="meter" aria-hidden="true">
      <span style={{ width: `${100 * share}%` }} />
    </span>
  );
}

function Paths({ candidates }: Pick<Prediction, "candidates">): JSX.Element {
  const highestCost = Math.max(...candidates.map(({ totalCost }) => totalCost));
  const chosenCost = candidates[0]?.totalCost ?? 0;
  const row = (candidate: Candidate): Row => ({
    class: candidate.chosen ? "chosen" : "rejected",
    cells: [
      candidate.label,
      <Meter share={highestCost > 0 ? candidate.totalCost / highestCost : 0} />,
      formatCost(candidate.totalCost),
      verdict(candidate, chosenCost),
    ],
  });
  const label = "Paths considered";
  return (
    <Scroller label={label}>
      <Table label={label} headings={[label, "", "Total cost", "Verdict"]} rows={candidates.map(row)} />
    </Scroller>
  );
}

function verdict({ chosen, disabled, totalCost }: Candidate, chosenCost: number): string {
  if (chosen) return "✓ chosen";
  if (disabled) return "disabled";
  const ratio = totalCost / chosenCost;
  return Number.isFinite(ratio) && ratio >= 1.05 ? `${formatRoughly(ratio)}× the cost` : "rejected";
}
