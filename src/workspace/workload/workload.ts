/** The report on a whole workload. */
import { sum } from "../../planner/cost";
import { planLabel } from "../../report/plan-tree";
import { growthOf, NO_GROWTH } from "../../settings/growth";
import { BLOCK_BYTES } from "../../settings/profile";
import { resolveServer } from "../../settings/settings";
import { Cancelled, OverBudget } from "../../common/work";
import { withinBudget } from "../compare/budget";
import { predict, type Options } from "../predict";
import type { Query } from "../script/query";
import { idleIndexes } from "./idle-indexes";
import { mixOf, transactionsOf, type MixStatement } from "./mix";
import { IndexChooser, tablesOf, type IndexAdvice } from "./new-indexes";
import { Regions, sampleTransaction } from "./sample";
import { SteadyState, type Capacity, type Costs, type Curve } from "./steady-state";
import { planOn, tryCall } from "./trial";
import { Unsupported } from "../../common/unsupported";

export interface WorkloadOptions extends Options {
  clients: number;
  /** The room for new indexes. With 0, no index is advised. */
  maxIndexBytes?: number | undefined;
}

export interface WorkloadQuery extends Costs {
  name: string;
  place: string;
  text: string;
  calls: number;
  /** Of all the workload's, from 0 to 1. */
  shares: Record<"reads" | "walBytes" | "timeMs", number>;
  partial?: string | undefined;
  /** Under scanlens.growth, if its plan changes or its reads outgrow its tables. */
  growth?: { readsFactor: number; dataFactor: number; planBefore: string; planAfter: string } | undefined;
}

export interface WorkloadReport {
  /** "PostgreSQL 18 · NVMe" */
  conditions: string;
  clients: number;
  sharedBuffersBytes: number;
  /** The costliest first. */
  queries: WorkloadQuery[];
  leftOut: { place: string; text: string; calls: number; reason: string }[];
  hitRatio: number;
  capacity: Capacity;
  maxIops: number | undefined;
  curves: { sharedBuffers: Curve; memory: Curve };
  indexes: IndexAdvice[];
}

/** Reads may outgrow the data by this factor through chance and the height of an index. */
const SUPERLINEAR = 1.5;

/** The server is that of the first query. Throws Cancelled. */
export function reportWorkload(
  queries: readonly Query[],
  options: WorkloadOptions,
): WorkloadReport | { reason: string } {
  const leftOut: WorkloadReport["leftOut"] = [];
  const leaveOut = ({ place, variants, calls }: MixStatement, reason: string): [] => (
    leftOut.push({ place, text: variants[0]!.text, calls, reason }),
    []
  );
  const partials = new Map<Query, string | undefined>();
  const mix = mixOf(queries).flatMap((statement) => {
    const query = statement.variants[0]!;
    if (query.utility) return leaveOut(statement, "it is DDL or maintenance");
    const outcome = predict(query, { ...options, runs: 1, previewPatch: false, alternatives: false });
    if (outcome.kind === "cancelled") throw new Cancelled();
    if (outcome.kind === "unsupported") return leaveOut(statement, outcome.reason);
    partials.set(query, outcome.prediction.summary.partial);
    return statement;
  });
  const [regions, total] = [new Regions(), sum(mix.map(({ calls }) => calls))];
  const sampled = transactionsOf(mix).flatMap((statements) => {
    const found = attemptSampling(() => sampleTransaction(statements, statements[0]!.calls / total, regions, options));
    return typeof found === "string" ? statements.flatMap((statement) => leaveOut(statement, found)) : found;
  });
  if (sampled.length === 0)
    return { reason: leftOut[0] ? `no query can be predicted: ${leftOut[0].reason}` : "there is no query" };

  const { settings, device } = sampled[0]!.variants[0]!;
  const state = new SteadyState(sampled, regions, settings, device, options);
  const sampledCalls = sum(sampled.map(({ calls }) => calls));
  const listed = sampled.map((statement, at): WorkloadQuery => {
    const [{ name, place, variants, calls }, costs] = [statement, state.costs[at]!];
    const shareOf = (figure: keyof Costs): number =>
      (calls * costs[figure]) / sampledCalls / state.mean((each) => each[figure]) || 0;
    const shares = { reads: shareOf("reads"), walBytes: shareOf("walBytes"), timeMs: shareOf("timeMs") };
    const growth =
      settings["scanlens.growth"].size > 0 ? withinBudget(options, () => underGrowth(statement, options)) : undefined;
    return {
      name,
      place,
      text: variants[0]!.text,
      calls,
      ...costs,
      shares,
      partial: partials.get(variants[0]!),
      growth,
    };
  });
  return {
    conditions: `${resolveServer(settings).label} · ${device.label}`,
    clients: options.clients,
    sharedBuffersBytes: settings.shared_buffers * BLOCK_BYTES,
    queries: listed.sort((a, b) => b.shares.timeMs - a.shares.timeMs),
    leftOut,
    hitRatio: state.mean(({ hits }) => hits) / state.mean(({ hits, reads }) => hits + reads) || 0,
    capacity: state.capacity(options.clients),
    maxIops: device.maxIops < Infinity ? device.maxIops : undefined,
    curves: state.curves(),
    indexes:
      options.maxIndexBytes === 0
        ? []
        : [...new IndexChooser(sampled, options).choose(options.maxIndexBytes), ...idleIndexes(sampled, options)],
  };
}

/** Other values than the typical ones may lead to what is not modelled. */
function attemptSampling<Result>(sample: () => Result): Result | string {
  try {
    return sample();
  } catch (error) {
    if (error instanceof Unsupported || error instanceof OverBudget) return error.message;
    throw error;
  }
}

function underGrowth(statement: MixStatement, options: Options): WorkloadQuery["growth"] {
  const growth = statement.variants[0]!.settings["scanlens.growth"];
  const before = tryCall(
    planOn(statement, (catalog) => catalog.grown(NO_GROWTH), options),
    options,
  );
  const after = tryCall(
    planOn(statement, (catalog) => catalog, options),
    options,
  );
  const dataFactor = Math.max(1, ...tablesOf(after.plan).map(({ whole }) => growthOf(growth, whole)));
  const [planBefore, planAfter, readsFactor] = [
    planLabel(before.plan),
    planLabel(after.plan),
    after.reads / Math.max(1, before.reads),
  ];
  return planBefore !== planAfter || readsFactor > SUPERLINEAR * dataFactor
    ? { readsFactor, dataFactor, planBefore, planAfter }
    : undefined;
}
