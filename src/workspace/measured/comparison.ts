/**
 * Sets a plan that a server ran beside the prediction for the same query, node by node. The prediction is made under
 * that server's settings and cache state, so that what differs is the model's error. The result is plain data, for a
 * front end to draw.
 */
import { formatCounted, formatTime } from "../../report/format";
import type { Prediction } from "../../report/prediction";
import type { Options } from "../predict";
import type { Query } from "../script/query";
import { predictedLike, underChosenCache, underMeasuredCache, withSettings } from "./conditions";
import { isSamePlan, pairNodes } from "./pairing";
import {
  hasBuffers,
  hasIoTime,
  labelOf,
  totalOf,
  type Accesses,
  type Figures,
  type MeasuredPlan,
  type PlanNode,
  type Trigger,
} from "./plan";
import { checkSameQuery } from "./same-query";

/** A figure that the plan did not measure is absent. */
export interface NodeFigures extends Partial<Figures> {
  /** "Index Scan Backward using idx on t" */
  label: string;
}

/** One side is absent where the other plan has no such node. */
export interface NodeComparison {
  depth: number;
  measured?: NodeFigures;
  predicted?: NodeFigures;
}

export interface MeasuredComparison {
  query: string;
  samePlan: boolean;
  /** The measured plan in EXPLAIN's order, then any node that was only predicted, then TOAST fetched for the client. */
  nodes: NodeComparison[];
  triggers: Trigger[];
  /** The triggers' time is part of the measured one. */
  timeMs: { measured?: number; triggers?: number; predicted: number };
  /** Sentences to show with the figures. */
  notes: string[];
  /** Made under the server's settings, and the cache state that the notes give. */
  prediction: Prediction;
}

/** Which figures a plan has measured. */
interface MeasuredFigures {
  buffers: boolean;
  ioTime: boolean;
}

const ALL_KNOWN: MeasuredFigures = { buffers: true, ioTime: true };
const NO_ACCESSES: Accesses = { hits: 0, reads: 0, ioTimeMs: 0 };
const SERIALIZATION = "Serialization";

/** For a plan that the user supplies, which may be of another query. Throws MeasureError and Cancelled. */
export function compareMeasured(query: Query, plan: MeasuredPlan, options: Options = {}): MeasuredComparison {
  const comparison = compareOwnPlan(query, plan, options);
  checkSameQuery(query, plan, comparison.prediction);
  return comparison;
}

/** For a plan that is known to be of this query, because Scanlens ran it. */
export function compareOwnPlan(written: Query, plan: MeasuredPlan, options: Options): MeasuredComparison {
  const query = withSettings(written, plan.settings);
  const { prediction, reason } = underChosenCache(query, options) ?? underMeasuredCache(query, plan, options);
  const predictedPlan = predictedLike(plan, prediction);
  const samePlan = isSamePlan(plan.nodes, predictedPlan.nodes);
  const known = {
    buffers: hasBuffers(plan),
    ioTime: hasIoTime(plan) || (hasBuffers(plan) && totalOf(plan).reads === 0),
  };
  const notes = [
    triggerNote(plan),
    !samePlan &&
      "The server chose another plan than the predicted one, so nodes are paired by the tables that they read. Its statistics, indexes or settings may differ from those in the files.",
    reason,
    known.buffers && !known.ioTime && "The server did not time its reads: track_io_timing is off.",
    toastNote(plan, prediction),
  ];
  const nodes: NodeComparison[] = pairNodes(plan.nodes, predictedPlan.nodes).map(({ measured, predicted }) => ({
    depth: measured?.depth ?? 0,
    measured: measured && figuresOf(measured, known),
    predicted: predicted && figuresOf(predicted, ALL_KNOWN),
  }));
  const fetchesToast = [plan, predictedPlan].some(
    ({ serialization }) => serialization && serialization.hits + serialization.reads > 0,
  );
  if (fetchesToast)
    nodes.push({
      depth: 0,
      measured: { label: SERIALIZATION, ...accessesOf(plan.serialization!, known) },
      predicted: { label: SERIALIZATION, ...accessesOf(predictedPlan.serialization ?? NO_ACCESSES, ALL_KNOWN) },
    });
  return {
    query: query.text,
    samePlan,
    nodes,
    triggers: plan.triggers,
    timeMs: { measured: plan.timeMs, triggers: triggerTimeMs(plan), predicted: predictedPlan.timeMs! },
    notes: notes.filter((note) => typeof note === "string"),
    prediction,
  };
}

function triggerTimeMs({ triggers }: MeasuredPlan): number | undefined {
  const times = triggers.flatMap(({ timeMs }) => timeMs ?? []);
  return times.length > 0 ? times.reduce((sum, time) => sum + time) : undefined;
}

function triggerNote({ triggers }: MeasuredPlan): string | undefined {
  if (triggers.length === 0) return undefined;
  const each = triggers.map(
    ({ label, timeMs, calls }) =>
      `${label} took ${timeMs === undefined ? "" : `${formatTime(timeMs)} in `}${formatCounted(calls, "call")}.`,
  );
  return `${each.join(" ")} The measured time includes them. The predicted time has the triggers and foreign keys that the schema shows.`;
}

function toastNote({ serialization }: MeasuredPlan, { explain }: Prediction): string | undefined {
  const left = serialization ? undefined : explain.Serialization;
  if (!left) return undefined;
  const accesses = formatCounted(left["Shared Hit Blocks"] + left["Shared Read Blocks"], "block");
  return `This run fetched no TOAST values for the client, so the comparison leaves out the ${accesses} and ${formatTime(left.Time)} predicted for them. EXPLAIN fetches them with SERIALIZE, from PostgreSQL 17.`;
}

function figuresOf(node: PlanNode, known: MeasuredFigures): NodeFigures {
  const { estimatedRows, rows, loops, prefetchDistance } = node;
  return { label: labelOf(node), estimatedRows, rows, loops, ...accessesOf(node, known), prefetchDistance };
}

function accessesOf({ hits, reads, ioTimeMs }: Accesses, known: MeasuredFigures): Partial<Accesses> {
  return { ...(known.buffers && { hits, reads }), ...(known.ioTime && { ioTimeMs }) };
}
