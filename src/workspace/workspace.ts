/** The one way into the core for the editor and the terminal: files go in, and results come out. It owns the caches. */
import { keep } from "../common/lru";
import type { ParameterValue, Prediction } from "../report/prediction";
import type { Catalog } from "../schema/catalog";
import type { DeviceProfile } from "../settings/profile";
import { loadParser } from "../sql/parse";
import { advise, type Advice } from "./advice/advise";
import { fitToQuery } from "./measured/fit-device";
import { withinBudget } from "./compare/budget";
import { ScenarioRunner } from "./compare/runner";
import { compareMeasured, type MeasuredComparison } from "./measured/comparison";
import type { MeasuredPlan } from "./measured/plan";
import { compareRun, measurable, type Measurable, type ServerRun } from "./measured/request";
import { withTypicalValues } from "./parameters/typical";
import { predict, type Options, type Outcome } from "./predict";
import { ScriptCache } from "./script/cache";
import { readScript } from "./script/script";
import type { Environment, Query, Script, Source } from "./script/query";
import { asScript } from "./compare/edit";
import { overBudget } from "./check/budget";
import { reportWorkload, type WorkloadOptions, type WorkloadReport } from "./workload/workload";

/** More than the queries of any one file, so that an edit to one of them evicts no other. */
const MAX_LENSES_PER_CATALOG = 5000;

export type LensOutcome = { kind: "predicted"; title: string } | Exclude<Outcome, { kind: "predicted" }>;

export class Workspace {
  private readonly scripts = new ScriptCache();
  private readonly lenses = new WeakMap<Catalog, Map<string, LensOutcome>>();
  private latestRunner?: { key: string; query: Query; runner: ScenarioRunner };

  private constructor() {}

  static async open(): Promise<Workspace> {
    await loadParser();
    return new Workspace();
  }

  /** Cheap: no table is worked out until a query is predicted. Throws SettingError for a wrong environment. */
  read(sources: readonly Source[], environment: Environment): Script {
    return readScript(sources, environment, this.scripts);
  }

  predict(query: Query, options?: Options): Outcome {
    return predict(query, options);
  }

  /** The line above a query, if nothing that it depends on has changed since `lens` gave it. */
  knownLens(query: Query): LensOutcome | undefined {
    return this.lenses.get(query.catalog)?.get(keyOf(query));
  }

  /** `onFirst` can get the line as it stands before its range and the patch's preview are known. */
  lens(query: Query, options?: Options, onFirst?: (title: () => string) => void): LensOutcome {
    const outcome = predict(query, { ...options, onFirst: (first) => onFirst?.(() => titleOf(query, first())) });
    if (outcome.kind === "cancelled") return outcome;
    const lens =
      outcome.kind === "predicted" ? { kind: outcome.kind, title: titleOf(query, outcome.prediction) } : outcome;
    const known = this.lenses.get(query.catalog) ?? new Map<string, LensOutcome>();
    this.lenses.set(query.catalog, keep(known, keyOf(query), lens, MAX_LENSES_PER_CATALOG));
    return lens;
  }

  /** What comparisons, sweeps and searches run on. The latest is kept, so editing a scenario repeats no prediction. */
  scenarios(query: Query): ScenarioRunner {
    if (this.latestRunner?.query === query) return this.latestRunner.runner;
    const key = JSON.stringify([query.input.sources, query.span, keyOf(query)]);
    if (this.latestRunner?.key !== key || this.latestRunner.runner.query.catalog !== query.catalog)
      this.latestRunner = { key, query, runner: new ScenarioRunner(asScript(query)) };
    return this.latestRunner.runner;
  }

  /** The query's placeholders, each with the value that a prediction gives it. */
  parameters(query: Query, options: Options = {}): ParameterValue[] {
    const { statement } = query;
    if (statement.kind !== "select") return [];
    return withinBudget(options, () => withTypicalValues(query, statement.select).shown) ?? [];
  }

  /** Throws Cancelled. */
  advise(query: Query, options?: Options): Advice | { reason: string } {
    return advise(new ScenarioRunner(asScript(query)), options);
  }

  /** Throws Cancelled. */
  workload(queries: readonly Query[], options: WorkloadOptions): WorkloadReport | { reason: string } {
    return reportWorkload(queries, options);
  }

  /** What to send to a server. This and the two below throw MeasureError. */
  measurable(query: Query): Measurable {
    return measurable(query);
  }

  compareWith(query: Query, real: ServerRun | MeasuredPlan, options?: Options): MeasuredComparison {
    return "explain" in real ? compareRun(query, real, options) : compareMeasured(query, real, options);
  }

  fitDevice(query: Query, plan: MeasuredPlan): DeviceProfile {
    return fitToQuery(query, plan);
  }
}

function titleOf(query: Query, prediction: Prediction): string {
  const isOver =
    !query.excused && overBudget(query, prediction, { ...query.input.environment.budget, ...query.budget }).length > 0;
  return (isOver ? "over budget · " : "") + prediction.lens;
}

/** With its catalog, this is all that a query's prediction depends on. */
function keyOf(query: Query): string {
  const { text, body, assignments, unmodelled, device, variables, earlierExecutions = [], transaction = [] } = query;
  const values = [variables, ...earlierExecutions].map(({ key }) => key);
  const budgets = [query.excused, query.budget, query.input.environment.budget];
  return JSON.stringify([
    text,
    body,
    assignments,
    unmodelled,
    device,
    values,
    transaction.map((each) => each.text),
    budgets,
  ]);
}
