/** A comparison, sweep or search as tables: rounded for people, or with a plain number in each cell for programs. */
import { withChanges } from "./scenario";
import { pointsOf } from "./sweep";
import type { Best } from "./best";
import type { Comparison, Row } from "./comparison";
import { METRICS, type Metric, type Result } from "./result";
import type { Scenario } from "./scenario";
import type { Sweep } from "./sweep";

export type Study = Comparison | Sweep | Best;

export interface Table {
  title?: string;
  headings: string[];
  rows: string[][];
  /** This many columns after the first hold figures, and are aligned to the right. */
  figures: number;
}

export type Datum = string | number | boolean | undefined;

export function tablesOf(study: Study, metric: Metric): Table[] {
  if (study.kind === "sweep") return sweepTables(study, metric);
  if (study.kind === "comparison" || study.findings.length === 0) return [scenarioTable(study.rows)];
  const findings = study.findings.map(({ name, now, text, need }) => [name, now, text, need]);
  return [scenarioTable(study.rows), { headings: ["Setting", "Now", "Effect", "Needs"], rows: findings, figures: 0 }];
}

function scenarioTable(rows: readonly Row[]): Table {
  const shown = ["time", "reads", "wait", "distance"] as const;
  const cells = ({ name, result }: Row, index: number): string[] => {
    if (!result || "reason" in result) return [name, ...shown.map(() => ""), "", result ? "not predicted" : ""];
    const unchanged = index === 0 ? result.plan : "";
    const plan = result.planChanged ? `changed: ${result.plan}` : unchanged;
    return [
      name,
      ...shown.map((metric) => result.figures[metric].text),
      index === 0 ? "baseline" : result.change,
      plan,
    ];
  };
  return {
    headings: ["Scenario", ...shown.map((metric) => METRICS[metric]), "Change", "Plan"],
    rows: rows.map(cells),
    figures: shown.length + 1,
  };
}

/** The first factor runs down the page, as it does in the heat map. */
function sweepTables({ x, y, series }: Sweep, metric: Metric): Table[] {
  const cell = (result: Result | undefined): string => {
    if (!result || "reason" in result) return result ? "n/a" : "";
    return result.figures[metric].text + (result.mark ?? "");
  };
  if (y)
    return series.map(({ name, grid }) => ({
      title: `${name}: ${METRICS[metric]}`,
      headings: [`${x.name} \\ ${y.name}`, ...y.labels],
      rows: x.labels.map((label, at) => [label, ...grid.map((line) => cell(line[at]))]),
      figures: y.labels.length,
    }));
  const rows = x.labels.map((label, at) => [label, ...series.map(({ grid }) => cell(grid[0]![at]))]);
  return [
    { title: METRICS[metric], headings: [x.name, ...series.map(({ name }) => name)], rows, figures: series.length },
  ];
}

interface Entry {
  name: string;
  scenario: Scenario;
  /** The values of the swept factors. */
  point: Record<string, string>;
  result: Result;
}

/** Every result so far, the baseline's first. */
export function entriesOf(study: Study): Entry[] {
  if (study.kind !== "sweep")
    return study.rows.flatMap(({ name, scenario, result }) => (result ? { name, scenario, point: {}, result } : []));
  const { x, y, series } = study;
  const pointAt = (row: number, column: number): Entry["point"] => ({
    [x.name]: x.labels[column]!,
    ...(y && { [y.name]: y.labels[row]! }),
  });
  return series.flatMap(({ name, scenario, grid }) =>
    grid.flatMap((line, row) =>
      line.flatMap((result, column) => (result ? { name, scenario, point: pointAt(row, column), result } : [])),
    ),
  );
}

/** The scenarios that a study which has begun is sure to run. A search chooses each by the results so far. */
export function scenariosAhead(study: Study): Scenario[] {
  if (study.kind !== "sweep") return study.kind === "best" ? [] : study.rows.map(({ scenario }) => scenario);
  const points = pointsOf(study.x, study.y).flat();
  return study.series.flatMap(({ scenario }) => points.map((point) => withChanges(scenario, point)));
}

/** The notes to print under the tables. */
export function notesOf(study: Study, metric: Metric): string[] {
  const entries = entriesOf(study);
  const notes = entries.flatMap(({ name, result }) =>
    "reason" in result ? `${name}: not predicted: ${result.reason}` : result.warnings.map((text) => `${name}: ${text}`),
  );
  return [...(study.kind === "sweep" ? sweepNotes(study, metric) : []), ...new Set(notes)];
}

function sweepNotes({ shared, plans }: Sweep, metric: Metric): string[] {
  const same = shared.length > 0 ? `, at the same ${shared.join(" and ")}` : "";
  return [
    ...(metric === "speedup" ? [`Speed-up is over the query as written${same}.`] : []),
    ...(plans.length > 1
      ? plans.map(({ mark, plan }) => (mark ? `Plan ${mark}: ${plan}` : `Unmarked plan: ${plan}`))
      : []),
  ];
}

/** Those of the first result, and of any other that the simulator could not run whole. */
export function assumptionsOf(study: Study): string[] {
  const [first = [], ...rest] = entriesOf(study).flatMap(({ result }) =>
    "reason" in result ? [] : [result.assumptions],
  );
  return [
    ...new Set([...first, ...rest.flat().filter(({ source }) => source === "the simulator")].map(({ text }) => text)),
  ];
}

/** One for each result, all with the same keys. */
export function recordsOf(study: Study): Record<string, Datum>[] {
  const rounded = (value: number | undefined): Datum => (value === undefined ? value : Number(value.toFixed(3)));
  return entriesOf(study).map(({ name, scenario, point, result }) => {
    const found = "reason" in result ? undefined : result;
    return {
      Scenario: name,
      ...point,
      "Execution Time": rounded(found?.timeMs),
      "Shared Read Blocks": rounded(found?.reads),
      "Shared I/O Read Time": rounded(found?.ioWaitMs),
      "Average Prefetch Distance": rounded(found?.prefetchDistance),
      "Speed-up": rounded(found?.figures.speedup.value),
      Plan: found?.plan,
      "Plan Changed": found?.planChanged,
      Conditions: found?.conditions,
      Warnings: found?.warnings.join("; ") || undefined,
      Unsupported: "reason" in result ? result.reason : undefined,
      Changes: scenario.changes.map((change) => change.join("=")).join(", ") || undefined,
      "Setup SQL": scenario.setup?.trim() || undefined,
      "Replacement Query": scenario.query?.trim() || undefined,
    };
  });
}
