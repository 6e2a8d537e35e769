/** Runs a comparison, sweep or search on each query of a call, and prints it. */
import { inParallel } from "../threads";
import {
  comment,
  ComparisonError,
  csv,
  entriesOf,
  finished,
  markdown,
  recordsOf,
  scenariosAhead,
  scenarioSql,
  type Metric,
  type Options,
  type ScenarioRunner,
  type Study,
  type Workspace,
} from "../../workspace";
import { UsageError, type Call } from "../command";
import { headingOf, placeOf, queriesOf, runsOf } from "../queries";
import { complain, print, printJson } from "../terminal";
import { studyText } from "./text";

export const FORMATS = ["text", "json", "markdown", "csv"] as const;
export const SQL_FORMATS = ["set", "alter-system"] as const;

interface Output {
  format: (typeof FORMATS | typeof SQL_FORMATS)[number];
  metric: Metric;
}

type Start = (runner: ScenarioRunner, options: Options) => Iterable<Study>;

/** Gives the exit status. */
export async function runStudies(
  call: Call,
  workspace: Workspace,
  { format, metric }: Output,
  start: Start,
): Promise<number> {
  const options = { runs: runsOf(call) };
  const studies: { study: Study; place: string; isPredicted: boolean }[] = [];
  for (const [at, query] of (await queriesOf(call, workspace)).entries()) {
    const runner = workspace.scenarios(query);
    const begun = withUsageErrors(() => start(runner, options)[Symbol.iterator]().next().value as Study);
    const tasks = scenariosAhead(begun).map((scenario) => ({ query, scenario }));
    for await (const [trial, nth] of inParallel(workspace, "scenario", tasks, options))
      runner.remember(tasks[nth]!.scenario, options, trial);
    const study = withUsageErrors(() => finished(start(runner, options)));
    const reasons = entriesOf(study).flatMap(({ result }) => ("reason" in result ? result.reason : []));
    for (const reason of new Set(reasons)) complain(`${placeOf(query)}: not predicted: ${reason}`);
    const gap = at > 0 ? "\n" : "";
    if (format === "text") print(`${gap}${headingOf(query)}\n${studyText(study, metric)}`);
    if (format === "markdown") print(gap + markdown(study, metric));
    if (format === "set" || format === "alter-system") print(gap + asSql(runner, study, format));
    studies.push({ study, place: placeOf(query), isPredicted: reasons.length === 0 });
  }
  if (format === "json") printJson(studies.map(({ study }) => asJson(study)));
  if (format === "csv")
    print(csv(studies.flatMap(({ study, place }) => recordsOf(study).map((record) => ({ Query: place, ...record })))));
  return studies.every(({ isPredicted }) => isPredicted) ? 0 : 1;
}

function withUsageErrors(run: () => Study): Study {
  try {
    return run();
  } catch (cause) {
    throw cause instanceof ComparisonError ? new UsageError(cause.message, { cause }) : cause;
  }
}

/** A search gives its recommendation alone, so that the output can be piped into psql. */
function asSql(runner: ScenarioRunner, study: Study, format: (typeof SQL_FORMATS)[number]): string {
  const rows = study.kind === "sweep" ? [] : study.rows.slice(1, study.kind === "best" ? 2 : undefined);
  const blocks = rows.map(
    ({ name, scenario }) => `${comment(`Scenario: ${name}`)}\n${scenarioSql(runner, scenario, format)}`,
  );
  const verdict = study.kind === "best" && study.verdict !== undefined ? [comment(study.verdict)] : [];
  return [[comment(`For ${placeOf(runner.query)}`), ...verdict].join("\n"), ...blocks].join("\n\n");
}

function asJson(study: Study): object {
  const entries = entriesOf(study);
  const results = recordsOf(study).map((record, at) => {
    const { scenario, result } = entries[at]!;
    const assumed = "assumptions" in result && { Assumptions: result.assumptions.map(({ text }) => text) };
    return { ...record, Changes: Object.fromEntries(scenario.changes), ...assumed };
  });
  const search = study.kind === "best" && {
    Verdict: study.verdict,
    Settings: study.findings.map(({ name, now, text, need }) => ({ Name: name, Now: now, Effect: text, Needs: need })),
  };
  return { "Query Text": study.query, Simulated: true, Results: results, ...search };
}
