/**
 * A plan node at run time: PostgreSQL's PlanState, with the Instrumentation of EXPLAIN (ANALYZE, BUFFERS). Nodes pull
 * from each other as in ExecProcNode(), but ask for many rows at once and get back only a count.
 */
import type { AnyPlan } from "../../planner/plan-walk";
import type { Execution } from "../execution";
import { elapsedUs } from "../../engine/counters";
import { expressionsUs } from "../expressions/cpu-time";
import type { Prefetching } from "../../engine/postgres/prefetching";
import { NO_ROW, type Tuple } from "../rows/tuple";

/** Figures that only some nodes have, under EXPLAIN's keys. Counts are sums over the loops. */
export type Details = Record<string, number | string>;

/** What a node did in all its loops. Buffers and times include its children's. */
export interface Instrumentation {
  plan: AnyPlan;
  rows: number;
  /** 0 if it was never executed. */
  loops: number;
  hits: number;
  reads: number;
  dirtied: number;
  walBytes: number;
  tempRead: number;
  tempWritten: number;
  ioTimeUs: number;
  timeUs: number;
  /** The parts of those two times that a Gather above does not divide among its processes. */
  undividedIoUs: number;
  undividedUs: number;
  details: Details;
  prefetching: Prefetching | undefined;
  /** Set if its number of rows is only a guess: "how deep the recursion goes". */
  guessed?: string | undefined;
  /** Its inputs, then its subplans. */
  children: Instrumentation[];
}

export abstract class Node<P extends AnyPlan = AnyPlan> {
  protected readonly totals = {
    rows: 0,
    loops: 0,
    hits: 0,
    reads: 0,
    dirtied: 0,
    walBytes: 0,
    tempRead: 0,
    tempWritten: 0,
    ioTimeUs: 0,
    timeUs: 0,
    undividedIoUs: 0,
    undividedUs: 0,
  };
  /** The outer row of this loop, and the rows returned in it so far. */
  protected parameters: Tuple = NO_ROW;
  protected returned = 0;
  protected projectionUs: number;
  private state: "new" | "running" | "exhausted" = "new";

  constructor(
    protected readonly execution: Execution,
    protected readonly plan: P,
    protected readonly children: readonly Node[] = [],
  ) {
    this.projectionUs = expressionsUs(execution.host, plan.computes ?? [], "table" in plan ? plan.table : undefined);
  }

  /** Fetches up to `wanted` rows, and returns how many there were. Fewer than wanted means that there are no more. */
  next(wanted: number): number {
    if (this.state === "exhausted" || wanted <= 0) return 0;
    this.addUsage(-1);
    if (this.state === "new") {
      this.totals.loops += 1;
      this.begin();
    }
    const rows = this.produce(wanted);
    this.execution.backend.spend(rows * this.projectionUs);
    this.addUsage(1);
    this.state = rows < wanted ? "exhausted" : "running";
    this.returned += rows;
    this.totals.rows += rows;
    return rows;
  }

  /** ExecReScan. Nothing happens until the next row is asked for. */
  rescan(parameters: Tuple): void {
    this.parameters = parameters;
    this.returned = 0;
    this.state = "new";
  }

  /** The running sums of this node and those under it. An extrapolation adds its estimates to them. */
  tallies(): object[] {
    return [this.totals, ...this.sums(), ...this.children.flatMap((child) => child.tallies())];
  }

  instrumentation(): Instrumentation {
    const children = this.children.map((child) => child.instrumentation());
    return {
      plan: this.plan,
      ...this.totals,
      details: this.details(),
      prefetching: this.prefetching(),
      guessed: this.guessed(),
      children,
    };
  }

  /** ExecEndNode. It comes after EXPLAIN has printed the node, so only the query's totals show what it costs. */
  end(): void {
    for (const child of this.children) child.end();
  }

  /** Starts a loop. */
  protected begin(): void {
    for (const child of this.children) child.rescan(this.parameters);
  }

  /** Does the work for up to `wanted` more rows, and returns how many there were. */
  protected abstract produce(wanted: number): number;

  /** Objects whose numbers are running sums, other than `totals`. */
  protected sums(): object[] {
    return [];
  }

  protected prefetching(): Prefetching | undefined {
    return undefined;
  }

  protected guessed(): string | undefined {
    return undefined;
  }

  protected details(): Details {
    return {};
  }

  /** Like InstrStartNode() and InstrStopNode(): subtracts the usage before the node runs, and adds it after. */
  private addUsage(sign: 1 | -1): void {
    const { totals } = this;
    const { temp, usage, undivided } = this.execution;
    totals.hits += sign * usage.hits;
    totals.reads += sign * usage.reads;
    totals.dirtied += sign * usage.dirtied;
    totals.walBytes += sign * usage.walBytes;
    totals.tempRead += sign * temp.read;
    totals.tempWritten += sign * temp.written;
    totals.ioTimeUs += sign * usage.ioTimeUs;
    totals.timeUs += sign * usage.elapsedUs;
    totals.undividedIoUs += sign * undivided.ioTimeUs;
    totals.undividedUs += sign * elapsedUs(undivided);
  }
}
