/** A plan node at run time, with the instrumentation of EXPLAIN (ANALYZE, BUFFERS). */
import type { Table } from "../../catalog/catalog";
import type { RowSet } from "../../catalog/layout/row-set";
import type { Bitmap, Plan } from "../../planner/plan";
import { hitsOf, readsOf } from "../counters";
import type { Execution } from "../execution";
import type { Prefetching } from "../prefetching";

/** Figures that only some nodes have, under EXPLAIN's keys. */
export type Details = Record<string, number | string>;

/** What a node did. Buffers and time include its children's. */
export interface Instrumentation {
  plan: Plan | Bitmap;
  rows: number;
  /** 0 if it was never executed. */
  loops: number;
  hits: number;
  reads: number;
  ioTimeUs: number;
  details: Details;
  prefetching: Prefetching | undefined;
  children: Instrumentation[];
}

/** The table rows behind a node's output, were it run to its end. */
export interface Source {
  table: Table;
  rows: RowSet;
}

export abstract class Node<P extends Plan | Bitmap = Plan | Bitmap> {
  protected readonly totals = { rows: 0, loops: 0, hits: 0, reads: 0, ioTimeUs: 0 };

  constructor(
    protected readonly execution: Execution,
    protected readonly plan: P,
    protected readonly children: readonly Node[] = [],
  ) {}

  /** Pulls a run of rows, and returns how many there were. Fewer than wanted means that there are no more. */
  next(wanted: number): number {
    const { totals } = this;
    const { counters } = this.execution.backend;
    const [hits, reads, ioTimeUs] = [hitsOf(counters), readsOf(counters), counters.ioTimeUs];
    const rows = this.produce(wanted);
    totals.loops = 1;
    totals.rows += rows;
    totals.hits += hitsOf(counters) - hits;
    totals.reads += readsOf(counters) - reads;
    totals.ioTimeUs += counters.ioTimeUs - ioTimeUs;
    return rows;
  }

  source(): Source {
    return this.children[0]!.source();
  }

  instrumentation(): Instrumentation {
    const children = this.children.map((child) => child.instrumentation());
    return { plan: this.plan, ...this.totals, details: this.details(), prefetching: this.prefetching(), children };
  }

  /** ExecEndNode. It comes after EXPLAIN has printed the node, so only the query's totals show what it costs. */
  end(): void {
    for (const child of this.children) child.end();
  }

  protected abstract produce(wanted: number): number;

  protected prefetching(): Prefetching | undefined {
    return undefined;
  }

  protected details(): Details {
    return {};
  }
}
