/** Measured beside predicted, node by node. The result is plain data, for a front end to draw. */
import type { Prediction } from "../../report/prediction";
import type { Options } from "../predict";
import type { Query } from "../script";
import { predicted, underMeasuredCache, withSettings } from "./conditions";
import { nodesInJson } from "./from-json";
import { isSamePlan, pairNodes } from "./pairing";
import { hasBuffers, hasIoTime, labelOf, MeasureError, type Figures, type MeasuredPlan, type PlanNode } from "./plan";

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
  /** The measured plan in EXPLAIN's order, then any node that was only predicted. */
  nodes: NodeComparison[];
  timeMs: { measured?: number; predicted: number };
  /** Sentences to show with the figures. */
  notes: string[];
  /** Made under the server's settings, and the cache state that the notes give. */
  prediction: Prediction;
}

export interface MeasuredOptions extends Options {
  /** Keeps the query's scanlens.cache, where the measured hits would choose one. */
  keepCache?: boolean;
}

/** Throws MeasureError and Cancelled. */
export function compareMeasured(written: Query, plan: MeasuredPlan, options: MeasuredOptions = {}): MeasuredComparison {
  const query = withSettings(written, plan.settings);
  const { prediction, reason } = options.keepCache
    ? { prediction: predicted(query, options), reason: undefined }
    : underMeasuredCache(query, plan, options);
  const ours = nodesInJson(prediction.explain.Plan);
  const pairs = pairNodes(plan.nodes, ours);
  if (ours.some(isScan) && plan.nodes.some(isScan) && !pairs.some((pair) => pair.measured?.relation && pair.predicted))
    throw new MeasureError("the plan is of another query: it reads none of this query's tables");

  const samePlan = isSamePlan(plan.nodes, ours);
  const known = {
    buffers: hasBuffers(plan),
    ioTime: hasIoTime(plan) || (hasBuffers(plan) && plan.nodes[0]!.reads === 0),
  };
  const notes = [
    !samePlan &&
      "The server chose another plan than the predicted one, so nodes are paired by the tables that they read. Its statistics, indexes or settings may differ from those in the files.",
    reason,
    known.buffers && !known.ioTime && "The server did not time its reads: track_io_timing is off.",
  ];
  return {
    query: query.text,
    samePlan,
    nodes: pairs.map(({ measured, predicted: model }) => ({
      depth: measured?.depth ?? 0,
      measured: measured && figuresOf(measured, known),
      predicted: model && figuresOf(model, { buffers: true, ioTime: true }),
    })),
    timeMs: { measured: plan.timeMs, predicted: prediction.summary.timeMs },
    notes: notes.filter((note) => typeof note === "string"),
    prediction,
  };
}

function isScan({ relation }: PlanNode): boolean {
  return relation !== undefined;
}

function figuresOf(node: PlanNode, known: { buffers: boolean; ioTime: boolean }): NodeFigures {
  const { estimatedRows, rows, loops, hits, reads, ioTimeMs, prefetchDistance } = node;
  return {
    label: labelOf(node),
    estimatedRows,
    rows,
    loops,
    ...(known.buffers && { hits, reads }),
    ...(known.ioTime && { ioTimeMs }),
    prefetchDistance,
  };
}
