/** One query, run under any number of scenarios. It remembers each result, because comparisons overlap. */
import type { Assumption } from "../../common/assumption";
import { cacheState } from "../../report/machine";
import type { Diagnosis, ExplainNode, Prediction, Timings } from "../../report/prediction";
import { lackOf } from "../../settings/availability";
import { resolveDevice } from "../../settings/device";
import {
  isSetting,
  resolveServer,
  SettingError,
  settingsFrom,
  type Assignments,
  type Settings,
} from "../../settings/settings";
import { Cancelled } from "../../executor/simulate";
import { parameterName, variableValue } from "../../sql/fragment";
import { Unsupported } from "../../common/unsupported";
import { predict, type Options } from "../predict";
import { readScript } from "../script/script";
import { type Query } from "../script/query";
import { sourceTextOf, withEdit, withItsComments, type Edit } from "./edit";
import { canonical, isParameter, withClause } from "./factors";
import type { Progress } from "./progress";
import type { Scenario } from "./scenario";

/** As much of a prediction as a comparison uses. */
export interface Measurement {
  timeMs: number;
  reads: number;
  hits: number;
  ioWaitMs: number;
  walBytes: number;
  /** How long its locks keep reads or writes waiting. */
  blockedMs: number;
  prefetchDistance?: number;
  timings: Timings;
  /** "Sort over Seq Scan" */
  plan: string;
  diagnosis: Diagnosis;
  /** "PostgreSQL 18 · NVMe · cold" */
  conditions: string;
  assumptions: Assumption[];
  /** Changes that had no effect, and parts of the query that were left out. */
  warnings: string[];
}

export type Trial = Measurement | { reason: string };

const SCENARIO_SOURCE = "the scenario";

export class ScenarioRunner {
  private readonly trials = new Map<string, Trial>();
  private readonly rewritten = new Map<string, Query>();

  constructor(readonly query: Query) {}

  get heading(): Pick<Progress, "query" | "conditions"> {
    return { query: this.query.text, conditions: conditionsOf(this.query) };
  }

  get sourceText(): string {
    return sourceTextOf(this.query);
  }

  /** The values that the user has given to the query's placeholders. */
  get parameters(): Assignments {
    return this.query.input.environment.parameters?.(this.query.text) ?? [];
  }

  /** The settings that the command line fixes, whatever the files say. */
  get overridden(): string[] {
    return (this.query.input.environment.overrides ?? []).map(([name]) => name.toLowerCase());
  }

  /** The query once its file is edited, and the command line leaves the `freed` settings alone. Throws Unsupported. */
  edited(edit: Edit, freed: readonly string[] = []): ScenarioRunner {
    const { input } = this.query;
    const overrides = input.environment.overrides?.filter(([name]) => !freed.includes(name.toLowerCase()));
    const environment = { ...input.environment, overrides };
    return new ScenarioRunner(withEdit({ ...this.query, input: { ...input, environment } }, edit));
  }

  /** The script's other queries. */
  others(): ScenarioRunner[] {
    const { input, source, span } = this.query;
    return readScript(input.sources, input.environment, input.cache)
      .queries.filter((query) => query.source !== source || query.span.start !== span.start)
      .map((query) => new ScenarioRunner(query));
  }

  /** Throws Cancelled. A scenario that is wrong or cannot be predicted gets its reason. */
  run(scenario: Scenario, options: Options): Trial {
    if (options.cancelled?.()) throw new Cancelled();
    return this.trialOf(scenario, options, (query, changes) => tried(query, changes, options));
  }

  /** Takes the result that another thread has got for this scenario. */
  remember(scenario: Scenario, options: Options, trial: Trial): void {
    this.trialOf(scenario, options, () => trial);
  }

  private trialOf(scenario: Scenario, options: Options, compute: (query: Query, changes: Assignments) => Trial): Trial {
    try {
      const changes = scenario.changes.map(canonical);
      const query = this.queryUnder({ ...scenario, changes });
      const { setup, query: text } = scenario;
      // The device is in the key because its file may have been edited.
      const key = JSON.stringify([changes.toSorted(), setup, text, query.device, options.runs]);
      const trial = this.trials.get(key) ?? compute(query, changes);
      this.trials.set(key, trial);
      return trial;
    } catch (error) {
      if (error instanceof SettingError || error instanceof Unsupported) return { reason: error.message };
      throw error;
    }
  }

  /** Throws SettingError for a scenario whose settings are wrong. */
  settingsUnder({ changes }: Scenario): Settings {
    return this.queryUnder({ changes: changes.map(canonical).filter(([name]) => isSetting(name)) }).settings;
  }

  queryUnder({ changes, setup = "", query: text = "" }: Scenario): Query {
    const query = setup.trim() || text.trim() ? this.reread(setup, text.trim() || this.query.text) : this.query;
    const assignments = [...query.assignments, ...changes.filter(([name]) => isSetting(name))];
    const settings = settingsFrom(assignments);
    const device = resolveDevice(settings, this.query.input.environment.readFile);
    const { statement } = query;
    const changed = "select" in statement && { ...statement, select: changes.reduce(withClause, statement.select) };
    const variables = changes
      .filter(([name]) => isParameter(name))
      .reduce(
        (all, [name, value]) => all.with(parameterName(name), variableValue(value), SCENARIO_SOURCE),
        query.variables,
      );
    const [catalog, after] = [query.catalog, query.after].map((each) => each?.grown(settings["scanlens.growth"]));
    return {
      ...query,
      catalog: catalog!,
      after,
      assignments,
      settings,
      device,
      variables,
      statement: changed || statement,
    };
  }

  /** The file, with the scenario's SQL in the place of the query. */
  private reread(setup: string, text: string): Query {
    const { sourceText, parameters } = this;
    const { span } = this.query;
    const start = withItsComments(sourceText, span.start);
    // Either part may end in a comment.
    const edit = {
      start,
      end: span.end,
      text: `${setup}\n;\n${sourceText.slice(start, span.start)}${text}\n`,
      parameters,
    };
    const query = this.rewritten.get(edit.text) ?? withEdit(this.query, edit, setup.length);
    this.rewritten.set(edit.text, query);
    return query;
  }
}

function tried(query: Query, changes: Assignments, options: Options): Trial {
  const outcome = predict(query, { ...options, previewPatch: false, alternatives: false });
  if (outcome.kind === "cancelled") throw new Cancelled();
  if (outcome.kind === "unsupported") return { reason: outcome.reason };
  return { ...measured(outcome.prediction, withoutEffect(query.settings, changes)), conditions: conditionsOf(query) };
}

function conditionsOf({ settings, device }: Query): string {
  return [resolveServer(settings).label, device.label, cacheState(settings).label].join(" · ");
}

function measured(prediction: Prediction, warnings: string[]): Omit<Measurement, "conditions"> {
  const { summary, timings, diagnosis, assumptions, explain } = prediction;
  const { timeMs, reads, hits, prefetchDistance } = summary;
  return {
    timeMs,
    reads,
    hits,
    ioWaitMs: summary.ioTimeMs,
    walBytes: prediction.writes?.walBytes ?? 0,
    blockedMs: prediction.writes?.locks.find(({ blocks }) => blocks)?.durationMs ?? 0,
    prefetchDistance,
    timings,
    plan: planOf(prediction),
    diagnosis,
    assumptions,
    warnings: typeof explain.Partial === "string" ? [...warnings, `Predicted in part: ${explain.Partial}`] : warnings,
  };
}

/** A label stops at an Append, so a change in how the partitions are scanned would not show in it. */
function planOf({ candidates, explain }: Prediction): string {
  const appended = (node: ExplainNode, isBelow: boolean): string[] => [
    ...(isBelow && "Relation Name" in node ? [node["Node Type"]] : []),
    ...(node.Plans ?? []).flatMap((child) => appended(child, isBelow || node["Node Type"].endsWith("Append"))),
  ];
  const scans = [...new Set(explain.Plan && appended(explain.Plan, false))].sort();
  return candidates[0]!.label + (scans.length > 0 ? `, by ${scans.join(" and ")}` : "");
}

function withoutEffect(settings: Settings, changes: Assignments): string[] {
  return changes.flatMap(([name]) => {
    if (name === "io_combine_limit" && settings.io_combine_limit > settings.io_max_combine_limit)
      return "io_max_combine_limit caps io_combine_limit";
    return lackOf(settings, name)?.text ?? [];
  });
}
