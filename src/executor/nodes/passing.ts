/** The nodes that pass rows on, or make a few of their own. */
import type { Limit, ListScan, Passage, Result, SubqueryScan, WindowAgg } from "../../planner/plan";
import type { Execution } from "../execution";
import { filterUs } from "./filter";
import { Node, type Details } from "./node";
import { Sieve } from "./batch-node";
import type { Tuplestore } from "./materialize/tuplestore";
import { tapeBytes } from "./materialize/tuple-sizes";

export class LimitNode extends Node<Limit> {
  protected produce(wanted: number): number {
    const count = Math.min(wanted, this.plan.count - this.returned);
    const skipped = this.returned === 0 ? this.plan.offset : 0;
    return count > 0 ? Math.max(0, this.children[0]!.next(skipped + count) - skipped) : 0;
  }
}

export class ResultNode extends Node<Result> {
  protected produce(): number {
    if (this.plan.empty || this.returned > 0) return 0;
    for (const initPlan of this.children) initPlan.next(1);
    return 1;
  }
}

export class PassageNode extends Node<Passage> {
  protected produce(wanted: number): number {
    const { type, computes = [] } = this.plan;
    const rows = this.children[0]!.next(type === "ModifyTable" ? Infinity : wanted);
    return type === "ModifyTable" && computes.length === 0 ? 0 : Math.min(wanted, rows);
  }
}

export class ListScanNode extends Node<ListScan> {
  protected override begin(): void {
    const { backend, host } = this.execution;
    backend.spend(this.plan.listRows * (host.storeRowUs + filterUs(this.execution, undefined, this.plan.filter)));
  }

  protected produce(wanted: number): number {
    return Math.min(wanted, this.execution.contents.ungated(this.plan).size(this.parameters) - this.returned);
  }
}

/** Omitted: reading to the end of a partition before its first row is returned, unless there is only one. */
export class WindowAggNode extends Sieve<WindowAgg> {
  protected readonly inputRows = this.execution.contents.rowsOf(this.plan.input);

  private held = 0;

  protected override begin(): void {
    super.begin();
    this.held = 0;
  }

  protected override produce(wanted: number): number {
    return this.plan.runCondition ? super.produce(wanted) : this.pull(wanted);
  }

  protected override pull(wanted: number): number {
    const { backend, host } = this.execution;
    const { readsWholePartition, partitionBy, functions, input } = this.plan;
    const readsAll = readsWholePartition && partitionBy.length === 0;
    const rows = super.pull(readsAll ? Infinity : wanted);
    backend.spend(rows * (host.storeRowUs + functions.length * host.aggregateRowUs));
    if (readsAll && tapeBytes(rows, input) > this.execution.workMemBytes)
      this.execution.spill(tapeBytes(rows, input), tapeBytes(rows, input));
    const returned = Math.min(wanted, this.held + rows);
    this.held += rows - returned;
    return returned;
  }
}

/** The scans of one CTE read from the same store. Its plan reports under the first of them. */
export class SubqueryScanNode extends Sieve<SubqueryScan> {
  protected readonly inputRows = this.execution.contents.rowsOf(this.plan.input);
  private readonly rowUs = filterUs(this.execution, undefined, this.plan.filter);
  private readonly tally = { pulled: 0 };
  private position = 0;

  constructor(
    execution: Execution,
    plan: SubqueryScan,
    children: readonly Node[],
    private readonly store?: Tuplestore,
  ) {
    super(execution, plan, children);
  }

  protected override begin(): void {
    super.begin();
    this.position = 0;
  }

  protected override rescanInput(): void {
    if (!this.store) super.rescanInput();
    else if (this.children.length > 0) this.store.rewind(this.parameters);
  }

  protected override pull(wanted: number): number {
    const rows = this.store ? this.store.read(this.position, wanted) : super.pull(wanted);
    this.position += rows;
    this.tally.pulled += rows;
    this.execution.backend.spend(rows * this.rowUs);
    return rows;
  }

  protected override sums(): object[] {
    return [this.tally];
  }

  protected override details(): Details {
    return this.plan.filter.length > 0
      ? { "Rows Removed by Filter": Math.max(0, this.tally.pulled - this.totals.rows) }
      : {};
  }
}
