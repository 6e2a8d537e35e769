/** From a query to its prediction: plan, simulate, report. */
import type { Assumption } from "../common/assumption";
import { countOperators, sum } from "../planner/cost";
import type { Plan } from "../planner/plan";
import { ownExpressionsOf, plansIn } from "../planner/plan-walk";
import type { Prediction } from "../report/prediction";
import type { Alternative } from "../report/range/read-range";
import { report, type ReportInput } from "../report/report";
import { lacksOf } from "../settings/availability";
import { elapsedUs } from "../engine/counters";
import type { Conditions, Simulation } from "../executor/simulate";
import type { Select } from "../sql/syntax";
import { UnknownRelation, Unsupported } from "../common/unsupported";
import { Cancelled, MAX_WORK, OverBudget, withBudget, type Budget } from "../common/work";
import { clockOf } from "./clock";
import { withTypicalValues } from "./parameters/typical";
import { previewPatch } from "./patch-preview";
import { runsOf, simulationConditions, together } from "./runs";
import type { Query } from "./script/query";
import { switchesPlan } from "./plan-cache";
import { planLabel, scansOf } from "../report/plan-tree";
import { formatCounted } from "../report/format";
import { resolveServer, type Settings } from "../settings/settings";

export interface Options extends Budget, Pick<Conditions, "workLimit"> {
  /** How often to draw the random parameters. By default up to 100 times, and less often for a long query. */
  runs?: number;
  /** False saves the second simulation that says what the index prefetching patch would do. */
  previewPatch?: boolean;
  /** False saves the simulations for the heaviest parameters and another now(), which the range then leaves out. */
  alternatives?: boolean;
  /** Called before those further simulations, with a way to get the prediction without them. */
  onFirst?: (first: () => Prediction) => void;
}

export type Outcome =
  | { kind: "predicted"; prediction: Prediction } /** `unknownTable` asks the user for a schema. */
  | { kind: "unsupported"; reason: string; unknownTable?: boolean }
  | { kind: "cancelled" };

/** What the further simulations add. */
type Further = Partial<Pick<ReportInput, "heaviest" | "patch">> & { alternatives: Alternative[]; generic?: Simulation };

export function predict(query: Query, options: Options = {}): Outcome {
  const { statement } = query;
  if (query.unknowable !== undefined) return { kind: "unsupported", reason: query.unknowable };
  if (statement.kind === "syntaxError")
    return { kind: "unsupported", reason: `${statement.message} (line ${statement.line}, column ${statement.column})` };
  try {
    const { cancelled, maxWork = MAX_WORK * (options.runs ?? 1) } = options;
    const prediction = withBudget({ cancelled, maxWork }, () => predictSelect(query, statement.select, options));
    return { kind: "predicted", prediction };
  } catch (error) {
    if (error instanceof UnknownRelation) return { kind: "unsupported", reason: error.message, unknownTable: true };
    if (error instanceof Unsupported || error instanceof OverBudget)
      return { kind: "unsupported", reason: error.message };
    if (error instanceof RangeError && error.message.includes("call stack"))
      return { kind: "unsupported", reason: "the statement is nested too deeply" };
    if (error instanceof Cancelled) return { kind: "cancelled" };
    throw error;
  }
}

function predictSelect(query: Query, select: Select, options: Options): Prediction {
  const { text, settings, device, assignments } = query;
  const conditions = { ...simulationConditions(query), workLimit: options.workLimit };
  const parameters = withTypicalValues(query, select);
  const { variables } = parameters;
  const clock = clockOf({ ...query, variables }, select);
  const typical = { ...query, variables, nowUs: clock.nowUs };
  const runs = runsOf(typical, select, conditions, options.runs);
  const { planned, simulation, assumptions } = together(runs);
  const reportWith = ({ heaviest, alternatives, generic, patch }: Further): Prediction => {
    const subject = {
      query: text,
      settings,
      device,
      planned,
      parameters: parameters.shown,
      assumptions: [
        ...clock.assumptions,
        ...parameters.assumptions,
        ...assumptions,
        ...(generic ? [aboutGenericPlan(generic)] : []),
        ...aboutExpansion(planned.plan),
        ...aboutVisibilityMap(simulation, settings),
        ...aboutIgnoredSettings(query),
      ],
      laterMs: () => restOfTransactionMs(query, options),
      timesMs: runs.map((run) => elapsedUs(run.simulation.counters) / 1000),
      heaviest,
      alternatives,
      patch,
    };
    return report(subject, simulation);
  };
  options.onFirst?.(() => reportWith({ alternatives: [] }));
  const patch = options.previewPatch === false ? undefined : previewPatch(runs, simulation, assignments, conditions);
  if (options.alternatives === false) return reportWith({ alternatives: [], patch });

  const simulateWith = (changes: Partial<Query>): Simulation =>
    together(runsOf({ ...typical, ...changes }, select, conditions, options.runs)).simulation;
  const { values } = parameters.heaviest;
  const heaviest =
    values.length > 0
      ? { parameters: values, simulation: simulateWith({ variables: parameters.heaviest.variables }) }
      : undefined;
  const alternatives: Alternative[] = heaviest ? [{ ...heaviest, unknown: parameterUnknown(values) }] : [];
  if (clock.nowUs !== query.nowUs)
    alternatives.push({ simulation: simulateWith({ nowUs: query.nowUs }), unknown: CLOCK_UNKNOWN });
  const generic = switchesPlan(typical, select, planned.plan)
    ? simulateWith({ settings: { ...settings, plan_cache_mode: "force_generic_plan" } })
    : undefined;
  if (generic) alternatives.push({ simulation: generic, unknown: GENERIC_UNKNOWN });
  return reportWith({ heaviest, alternatives, generic, patch });
}

function restOfTransactionMs({ transaction = [], ordinal, input }: Query, { cancelled }: Options): number {
  const { ownTimesMs } = input.cache;
  const timeMsOf = (later: Query): number => {
    if (!ownTimesMs.has(later)) {
      const outcome = predict({ ...later, transaction: [] }, { cancelled, previewPatch: false, alternatives: false });
      if (outcome.kind === "cancelled") throw new Cancelled();
      ownTimesMs.set(later, outcome.kind === "predicted" ? outcome.prediction.summary.timeMs : 0);
    }
    return ownTimesMs.get(later)!;
  };
  return sum(transaction.filter((each) => each.ordinal > ordinal).map(timeMsOf));
}

const CLOCK_UNKNOWN = {
  fact: "whether rows have arrived since the newest that is described",
  remedy: "Import a snapshot again, or set scanlens.now.",
};

const GENERIC_UNKNOWN = {
  fact: "whether the statement stays prepared, and so gets its generic plan",
  remedy: "SET plan_cache_mode to see either plan.",
};

function aboutIgnoredSettings({ settings, assignments, catalog }: Query): Assumption[] {
  const growth = settings["scanlens.growth"];
  const unknown = (growth.size > 0 ? catalog.unknownIn(growth) : []).map((table) => ({
    name: "scanlens.growth",
    text: `scanlens.growth names ${table}, which is no table`,
  }));
  return [...lacksOf(settings, assignments), ...unknown].map(({ name, text }) => ({
    text: `${text}. It is ignored.`,
    source: name,
  }));
}

function aboutGenericPlan({ root }: Simulation): Assumption {
  const text = `If the statement stays prepared, from its sixth run it has a generic plan: ${planLabel(root.plan)}, with ${formatCounted(Math.round(root.reads), "read")}.`;
  return { text, source: "plan_cache_mode" };
}

function aboutVisibilityMap({ root }: Simulation, settings: Settings): Assumption[] {
  const { label, setsVisibilityMap } = resolveServer(settings);
  const text = `On ${label}, a query that prunes a page or finds it dirty may mark it as all-visible. A later run may then need fewer heap fetches.`;
  const fetches = scansOf(root).some(({ details }) => Number(details["Heap Fetches"]) > 0);
  return setsVisibilityMap && fetches ? [{ text, source: "scanlens.server" }] : [];
}

function parameterUnknown(parameters: readonly { name: string }[]): Alternative["unknown"] {
  return {
    fact: `which value is given for ${parameters.map(({ name }) => name).join(" and ")}`,
    remedy: "Set a value in the report, with --param or with \\set.",
  };
}

/** PostgreSQL 18 took 100 MB to plan 59,000 operators, and 900 MB and four seconds for 530,000. */
const COSTLY_OPERATORS = 50_000;

function aboutExpansion(plan: Plan): Assumption[] {
  const operators = countOperators(plansIn(plan).flatMap(ownExpressionsOf));
  if (operators < COSTLY_OPERATORS) return [];
  const count = operators.toLocaleString("en-US", { maximumSignificantDigits: 2 });
  const text = `With its views and subqueries written out, the query has ${count} operators. The server takes about 2 kB to plan each, and may run out of memory. Planning and starting the query will take far longer than the time shown.`;
  return [{ text, source: "the query" }];
}
