/** Puts a plan and its simulation together as the prediction that every front end shows. */
import type { Assumption } from "../common/assumption";
import type { Plan, PlannedQuery } from "../planner/plan";
import { isTableScan, plansIn, type AnyPlan } from "../planner/plan-walk";
import { BLOCK_BYTES, type DeviceProfile } from "../settings/profile";
import { resolveServer, type Settings } from "../settings/settings";
import { elapsedUs, hitsOf, readsOf, type Counters } from "../engine/counters";
import { VisitLog } from "../engine/heap-visits";
import type { Simulation } from "../executor/simulate";
import { benchmarkKeys, benchmarkLine, benchmarkOf } from "./benchmark";
import { diagnose } from "./diagnosis";
import { explainNode, rounded } from "./explain-json";
import { planLines, planText } from "./explain-text";
import { describeUnknown, formatTime } from "./format";
import { lensOf, withoutPrefetch } from "./lens";
import { cacheState, machineAssumptions, shownSettings } from "./machine";
import { indexNames, mainScan, nodeName, planLabel, prefetchingScan, scansOf } from "./plan-tree";
import type {
  Candidate,
  DeviceFigures,
  ExplainDocument,
  ExplainNode,
  HeapMap,
  ParameterValue,
  PatchPreview,
  Prediction,
  ReadRange,
  Summary,
} from "./prediction";
import { prefetchOf } from "./prefetch";
import { heaviestKey, heaviestLine, heaviestOf, type HeaviestRun } from "./heaviest";
import { rangeLine, readRange, type Alternative } from "./range/read-range";
import { writesKeys, writesLines, writesOf } from "./writes";
import type { Table } from "../schema/catalog";

export interface ReportInput {
  query: string;
  settings: Settings;
  device: DeviceProfile;
  planned: PlannedQuery;
  /** What was assumed before planning. */
  assumptions: Assumption[];
  parameters: ParameterValue[];
  /** One for each draw of the random parameters. */
  timesMs: readonly number[];
  patch: PatchPreview | undefined;
  heaviest: HeaviestRun | undefined;
  /** What else the range must take in. */
  alternatives: Alternative[];
  /** The time that the rest of its transaction takes. */
  laterMs: () => number;
}

const AFTER_CHECKPOINT: Assumption = {
  text: "It runs just after a checkpoint, when the first change to each page logs an image of it, and waits for no lock.",
  source: "the simulator",
};

export function report(input: ReportInput, simulation: Simulation): Prediction {
  const { query, settings, device, planned, parameters } = input;
  const { root, counters, timeline, serialization } = simulation;
  const { range, ofPlan } = readRange(simulation, input.alternatives, settings);
  const summary = summarize(input, simulation, range);
  const heaviest = input.heaviest && heaviestOf(input.heaviest);
  const writes = writesOf(simulation, input.laterMs);
  const diagnosis = diagnose(simulation, settings, device, writes);
  const node = explainNode(root);
  const prefetch = prefetchOf(simulation, settings, input.patch);
  const benchmark = benchmarkOf(input.timesMs);
  const assumptions = assumptionsOf(input, simulation);
  const explain: ExplainDocument = {
    "Query Text": query,
    Simulated: true,
    Server: summary.server,
    ...planKey(root, node),
    Totals: {
      "Shared Hit Blocks": Math.round(hitsOf(counters)),
      "Shared Read Blocks": Math.round(readsOf(counters)),
      "Shared Dirtied Blocks": Math.round(counters.dirtied),
      "WAL Bytes": Math.round(counters.walBytes),
    },
    ...(writes && writesKeys(writes)),
    "Read Blocks Range": [ofPlan.low, ofPlan.high],
    ...(range.unknown && { "Range Cause": describeUnknown(range.unknown) }),
    ...(summary.partial !== undefined && { Partial: summary.partial }),
    ...(serialization && {
      Serialization: {
        Time: rounded(serialization.timeUs / 1000, 3),
        "Shared Hit Blocks": Math.round(serialization.hits),
        "Shared Read Blocks": Math.round(serialization.reads),
        "Shared I/O Read Time": rounded(Math.max(0, counters.ioTimeUs - root.ioTimeUs) / 1000, 3),
      },
    }),
    ...(parameters.length > 0 && {
      Parameters: Object.fromEntries(parameters.map(({ name, value }) => [name, value])),
    }),
    ...(heaviest && { Heaviest: heaviestKey(heaviest) }),
    "Execution Time": rounded(summary.timeMs, 3),
    ...(benchmark && benchmarkKeys(benchmark)),
    "Read Calls": Math.round(counters.readCalls),
    "Device Requests": Math.round(counters.deviceRequests),
    "Device Bytes": Math.round(counters.deviceBytes),
    Diagnosis: `${diagnosis.title}. ${diagnosis.text}`,
    Prefetching: prefetch.text,
    Assumptions: assumptions.map(({ text }) => text),
  };
  return {
    query,
    summary,
    lens: lensOf(summary, prefetch, benchmark, writes),
    ...(writes && { writes }),
    diagnosis,
    prefetch,
    ...(benchmark && { benchmark }),
    parameters,
    ...(heaviest && { heaviest }),
    plan: planLines(root, node),
    candidates: [planned.plan, ...planned.rejected()].map((plan) => candidate(plan, plan === planned.plan)),
    ...breakdowns(counters),
    timeline,
    heapMap: heapMapOf(simulation),
    device: deviceFigures(counters),
    assumptions,
    settings: shownSettings(settings),
    explain,
    explainText: [
      ...planText(root, node),
      ...(writes ? writesLines(writes) : []),
      ...(serialization
        ? [`Serialization: shared hit=${Math.round(serialization.hits)} read=${Math.round(serialization.reads)}`]
        : []),
      ...(summary.partial === undefined ? [] : [`Partial: ${summary.partial}`]),
      rangeLine(ofPlan),
      ...(range.unknown ? [`  ${describeUnknown(range.unknown)}`] : []),
      ...(heaviest ? [heaviestLine(heaviest)] : []),
      ...footer(explain, summary, { diagnosis, prefetch, benchmark }),
    ].join("\n"),
  };
}

/** As in EXPLAIN, the only DDL with a plan is that which fills a table from a query. */
function planKey({ plan }: Simulation["root"], node: ExplainNode): Pick<ExplainDocument, "Plan"> {
  if (plan.type !== "Utility") return { Plan: node };
  const [first] = plan.steps;
  return first?.type === "Maintenance" && first.work.kind === "Fill" ? { Plan: node.Plans![0]!.Plans![0]! } : {};
}

function summarize(
  { settings, device, planned }: ReportInput,
  { root, counters, serialization }: Simulation,
  range: ReadRange,
): Summary {
  const scan = mainScan(root);
  const table = scan?.plan.table;
  const indexes = scan ? indexNames(scan.plan) : [];
  const distance = prefetchingScan(root)?.prefetching?.distance;
  const { label: server, unreleased } = resolveServer(settings);
  const scans = scansOf(root);
  const assumed = [table, ...plansIn(planned.plan).map(tableOf)].find((each) => each?.sizeAssumed);
  const reads = root.reads + (serialization?.reads ?? 0);
  return {
    ...(table && scans.length > 1 && { costliest: { table: table.name, scans: scans.length } }),
    ...(planned.partial !== undefined && { partial: planned.partial }),
    scan: nodeName((scan ?? root).plan),
    target: (table?.name ?? "no table") + (indexes.length > 0 ? ` using ${indexes.join(", ")}` : ""),
    rows: root.rows,
    hits: root.hits + (serialization?.hits ?? 0),
    reads,
    range,
    readBytes: Math.round(reads) * BLOCK_BYTES,
    tempBytes: Math.round(root.tempWritten) * BLOCK_BYTES,
    timeMs: elapsedUs(counters) / 1000,
    ioTimeMs: rounded(root.ioTimeUs / 1000, 3),
    ...(distance !== undefined && { prefetchDistance: distance }),
    ...(assumed && { assumedRows: assumed.data.heap.rows }),
    server,
    unreleased,
    device: device.label,
    cache: cacheState(settings).label,
  };
}

function tableOf(plan: AnyPlan): Table | undefined {
  if (plan.type === "Maintenance") return plan.work.kind === "Fill" ? undefined : plan.work.table;
  return isTableScan(plan) ? plan.table : undefined;
}

function assumptionsOf({ planned, assumptions, settings, device }: ReportInput, simulation: Simulation): Assumption[] {
  const all = [
    ...assumptions,
    ...planned.assumptions,
    ...simulation.assumptions,
    ...(simulation.counters.dirtied > 0 ? [AFTER_CHECKPOINT] : []),
    ...machineAssumptions(settings, device),
  ];
  return [...new Map(all.map((assumption) => [assumption.text, assumption])).values()];
}

function heapMapOf({ root, heapVisits }: Simulation): HeapMap {
  const table = mainScan(root)?.plan.table;
  const { visits: none } = new VisitLog();
  return {
    table: table?.name ?? "",
    tableBlocks: table?.data.heap.blocks ?? 0,
    ...((table && heapVisits.get(table.data.heap)) ?? none),
  };
}

function candidate(plan: Plan, chosen: boolean): Candidate {
  const { startupCost, totalCost, disabledNodes } = plan;
  return { label: planLabel(plan), startupCost, totalCost, chosen, disabled: disabledNodes > 0 };
}

/** An extrapolation estimates the total of reads better than their sources, so the sources are scaled to fit it. */
function servedFromOf(counters: Counters): Prediction["servedFrom"] {
  const [reads, cached] = [readsOf(counters), counters.fromPageCache + counters.fromReadAhead];
  const scale = cached > reads ? reads / cached : 1;
  return {
    sharedBuffers: hitsOf(counters),
    pageCache: scale * counters.fromPageCache,
    readAhead: scale * counters.fromReadAhead,
    device: Math.max(0, reads - cached),
  };
}

function breakdowns(counters: Counters): Pick<Prediction, "buffers" | "servedFrom" | "timings"> {
  return {
    buffers: {
      heap: { hits: counters.heapHits, reads: counters.heapReads },
      index: { hits: counters.indexHits, reads: counters.indexReads },
      visibilityMap: { hits: counters.visibilityMapHits, reads: counters.visibilityMapReads },
    },
    servedFrom: servedFromOf(counters),
    timings: {
      deviceWaitMs: counters.deviceWaitUs / 1000,
      pageCacheMs: counters.pageCacheUs / 1000,
      handoffMs: counters.handoffUs / 1000,
      cpuMs: counters.cpuUs / 1000,
    },
  };
}

function deviceFigures(counters: Counters): DeviceFigures {
  const { deviceRequests: requests, deviceBytes: bytes, deviceResponseUs, deviceBusyUs } = counters;
  const timeUs = Math.max(elapsedUs(counters), deviceBusyUs);
  return {
    requests,
    bytes,
    readsPerSecond: (requests / timeUs) * 1e6,
    megabytesPerSecond: ((bytes / timeUs) * 1e6) / 2 ** 20,
    meanRequestKb: bytes / 1024 / Math.max(1, requests),
    meanWaitMs: deviceResponseUs / 1000 / Math.max(1, requests),
    queueLength: deviceResponseUs / timeUs,
    utilization: deviceBusyUs / timeUs,
  };
}

/** The lines after the plan in EXPLAIN's text. */
function footer(
  explain: ExplainDocument,
  { server, cache, device, timeMs }: Summary,
  { diagnosis, prefetch, benchmark }: Pick<Prediction, "diagnosis" | "prefetch" | "benchmark">,
): string[] {
  const remark = withoutPrefetch(prefetch);
  const requests = explain["Device Requests"];
  const size =
    requests > 0
      ? ` bytes=${explain["Device Bytes"]} size=${(explain["Device Bytes"] / 1024 / requests).toFixed(0)}kB`
      : "";
  return [
    `Read Calls: ${explain["Read Calls"]}`,
    `Device: requests=${requests}${size}`,
    `Execution Time: ${timeMs.toFixed(3)} ms`,
    ...(benchmark ? [benchmarkLine(benchmark)] : []),
    ...(remark === undefined ? [] : [`Prefetch: none (${remark})`]),
    `Simulated: ${server}, ${cache} on ${device}, about ${formatTime(timeMs)}. ${diagnosis.title}.`,
  ];
}
