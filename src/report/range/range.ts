/**
 * The range of blocks that a plan may read, given what the source leaves open. It is worked out from one simulation:
 * counts of rows pass up the plan, loops and the demand of a LIMIT pass down, and each scan turns them into blocks.
 */
import { memoize } from "../../common/lazy";
import type { Instrumentation } from "../../executor/nodes/node";
import { sum } from "../../planner/cost";
import type { Join } from "../../planner/plan";
import { isTableScan } from "../../planner/plan-walk";
import type { Settings } from "../../settings/settings";
import { exclusive, scansOf, visitedRows, type ScanRun } from "../plan-tree";
import {
  combined,
  EXACT,
  exactly,
  hull,
  inverse,
  least,
  LEAST_COUNT,
  plus,
  productOf,
  relativeTo,
  scaled,
  times,
  within,
  type Interval,
  type IsOpen,
  type Unknown,
} from "./interval";
import { ScanRange, stopUncertainty, totalOf, type Demand, type RelationReads } from "./scan";
import { MEASURE } from "./knowledge";
import type { Table } from "../../schema/catalog";

export interface PlanRange extends Interval {
  /** The factor on the rows that the plan returns. */
  rows: Interval;
  /** The unknown that alone leaves the widest range. It takes a pass over the plan for each. */
  cause(): Unknown | undefined;
}

export function planRange(root: Instrumentation, settings: Settings): PlanRange {
  const scans = memoize((stopped: boolean) => memoize((run: ScanRun) => new ScanRange(run, stopped, settings)));
  const pass = (isOpen: IsOpen): Pass => new Pass(settings, (run, stopped) => scans(stopped)(run), isOpen);
  const unknowns = new Map<string, Unknown>();
  const whole = pass((unknown) => Boolean(unknowns.set(unknown.fact, unknown)));
  const widthOf = (unknown: Unknown): number => {
    const { low, high } = pass(({ fact }) => fact === unknown.fact).reads(root);
    return Math.log((high + 1) / (low + 1));
  };
  return {
    ...whole.reads(root),
    rows: whole.rowsFactor(root, false),
    cause: () =>
      [...unknowns.values()]
        .slice(0, MAX_UNKNOWNS)
        .map((unknown) => ({ unknown, width: widthOf(unknown) }))
        .sort((a, b) => b.width - a.width)[0]?.unknown,
  };
}

/** Bounds the passes over a plan that has thousands of partitions, each with an index of its own. */
const MAX_UNKNOWNS = 50;

/** A count of rows that is only a default, such as the 1,000 of a function, may be off by this factor. */
const GUESS_ERROR = 100;

class Pass {
  private readonly found: RelationReads[] = [];
  /** How far the reads for writing rows may be from those simulated. */
  private readonly ofWrites: Interval[] = [];
  private readonly factors = memoize((stopped: boolean) =>
    memoize((run: Instrumentation) => this.findRowsFactor(run, stopped)),
  );

  constructor(
    private readonly settings: Settings,
    private readonly scanOf: (run: ScanRun, stopped: boolean) => ScanRange,
    private readonly isOpen: IsOpen,
  ) {}

  reads(root: Instrumentation): Interval {
    this.visit(root, exactly(root.loops), undefined);
    const byRelation = new Map<object, RelationReads[]>();
    for (const each of this.found) byRelation.set(each.relation, [...(byRelation.get(each.relation) ?? []), each]);
    const changes = [...byRelation.values()].map((reads): Interval => {
      const [simulated, { blocks }] = [totalOf(reads, "simulated"), reads[0]!];
      // However many scans it has, a relation that fits in shared buffers is read once.
      const most = blocks <= this.settings.shared_buffers ? blocks : Infinity;
      return {
        low: Math.min(0, Math.max(0, totalOf(reads, "low")) - simulated),
        high: Math.max(0, Math.min(most, totalOf(reads, "high")) - simulated),
      };
    });
    const { low, high } = [...changes, ...this.ofWrites].reduce(plus, exactly(root.reads));
    return { low: Math.max(0, low), high };
  }

  /** The factor on the rows that one whole loop of a node returns. */
  rowsFactor(run: Instrumentation, stopped: boolean): Interval {
    return this.factors(stopped)(run);
  }

  private findRowsFactor(run: Instrumentation, stopped: boolean): Interval {
    const { plan } = run;
    const inputs = inputsOfRun(run);
    if (isTableScan(plan)) return this.scanOf(run as ScanRun, stopped).rowsFactor(this.isOpen);
    if (run.guessed !== undefined) {
      const input = plan.type === "ProjectSet" ? this.rowsFactor(inputs[0]!, stopped) : EXACT;
      return times(input, this.guessFactor(run));
    }
    if (inputs.length === 0 || (plan.type === "Aggregate" && plan.strategy === "Plain")) return EXACT;
    const [first] = inputs as [Instrumentation];
    if (plan.type === "Limit") return this.pulled(first, demandFor(first, plan.offset + plan.count));
    if ("joinType" in plan) return combined(this.rowsFactor(first, stopped), this.fanOut(run, plan));
    const isStopped = stopped && !isBlocking(run);
    if (inputs.length === 1) return this.rowsFactor(first, isStopped);
    const rows = inputs.map((input) => scaled(input.rows, this.rowsFactor(input, isStopped)));
    return relativeTo(sum(inputs.map((input) => input.rows)), rows.reduce(plus));
  }

  private guessFactor({ guessed }: Instrumentation): Interval {
    return guessed !== undefined && this.isOpen({ fact: guessed, remedy: MEASURE }) ? within(GUESS_ERROR) : EXACT;
  }

  /** The factor on the rows that a join makes of one outer row. */
  private fanOut({ children, rows }: Instrumentation, { joinType, innerUnique }: Join): Interval {
    const [outer, inner] = children as [Instrumentation, Instrumentation];
    const factor = this.rowsFactor(inner, false);
    const oneEach = { low: 1, high: Math.max(1, outer.rows / Math.max(LEAST_COUNT, rows)) };
    switch (joinType) {
      case "Anti":
        return factor.low < 1 || factor.high > 1 ? { low: 1 / factor.high, high: oneEach.high } : EXACT;
      case "Semi":
        return least(factor, oneEach);
      case "Left":
      case "Full":
        return innerUnique
          ? EXACT
          : { low: Math.min(1, Math.max(factor.low, outer.rows / rows || 0)), high: factor.high };
      case "Inner":
      case "Right":
      case "Right Semi":
      case "Right Anti":
        return innerUnique ? least(factor, oneEach) : factor;
    }
  }

  /** The factor on the rows that are fetched from a node in one loop. */
  private pulled(run: Instrumentation, demand: Demand | undefined): Interval {
    const factor = this.rowsFactor(run, demand?.stopped ?? false);
    if (!demand) return factor;
    const room = demand.stopped ? Math.max(1, (run.plan.rows * run.loops) / Math.max(1, run.rows)) : 1;
    return hull(EXACT, least(demand.factor, times(factor, exactly(room))));
  }

  /** `loops` is how often the node may run. */
  private visit(run: Instrumentation, loops: Interval, demand: Demand | undefined): void {
    const { plan } = run;
    let rows: Interval;
    let simulatedRows = run.rows;
    if (isTableScan(plan)) {
      const scan = this.scanOf(run as ScanRun, demand?.stopped ?? false);
      const visits = scan.visits(loops, demand, this.isOpen);
      this.found.push(...scan.reads(visits.rows, visits.loops, this.isOpen));
      [rows, simulatedRows] = [visits.rows, visitedRows(run)];
    } else if (plan.type === "ModifyTable") {
      const input = run.children[0]!;
      this.visitInputs(run, loops, undefined);
      [rows, simulatedRows] = [this.totalRows(input, loops, undefined), input.rows];
      const [own, factor] = [exclusive(run, "reads"), hull(EXACT, relativeTo(simulatedRows, rows))];
      if (own > 0) this.ofWrites.push({ low: own * (factor.low - 1), high: own * (factor.high - 1) });
    } else {
      if (plan.type === "Maintenance" && plan.work.kind === "Vacuum") this.visitVacuum(plan.work.table, run.reads);
      rows = this.totalRows(run, loops, demand);
      if ("joinType" in plan) this.visitJoin(run, plan, loops, demand);
      else this.visitInputs(run, loops, demand);
    }
    for (const { plan: subPlan, runs, test } of plan.subPlans ?? []) {
      const child = run.children.find((each) => each.plan === subPlan);
      if (!child) continue;
      const perRow = simulatedRows > 0 ? child.loops / simulatedRows : 1;
      const runsOnce = runs === "once" && child.loops <= 1;
      const childLoops = runsOnce ? onceIn(child, run, loops) : times(rows, exactly(perRow));
      this.visit(child, childLoops, test === "exists" ? demandFor(child, 1) : undefined);
    }
  }

  /** Unless the dead rows are described, VACUUM may read anything up to the heap twice and every index. */
  private visitVacuum({ name, data: { heap, dead }, indexes }: Table, simulated: number): void {
    const unknown = { fact: `how many dead rows ${name} has`, remedy: "See n_dead_tup in pg_stat_user_tables." };
    if (dead !== undefined || heap.allVisibleBlocks === heap.blocks || !this.isOpen(unknown)) return;
    const most = 2 * heap.blocks + sum(indexes.map(({ statistics }) => statistics.pages));
    this.ofWrites.push({ low: Math.min(0, heap.blocks - heap.allVisibleBlocks - simulated), high: most - simulated });
  }

  private totalRows(run: Instrumentation, loops: Interval, demand: Demand | undefined): Interval {
    const perLoop = run.loops > 0 ? run.rows / run.loops : run.plan.rows;
    const factor = this.pulled(run, demand);
    return times(run.rows > 0 || run.loops === 0 ? times(exactly(perLoop), factor) : scaled(0, factor), loops);
  }

  private visitInputs(run: Instrumentation, loops: Interval, demand: Demand | undefined): void {
    const { plan } = run;
    let mayRunOut = false;
    for (const input of inputsOfRun(run)) {
      const isStored = (plan.type === "Hash" || plan.type === "Materialize") && input.loops <= 1;
      let inputLoops = isStored ? onceIn(input, run, loops) : loopsOf(input, run, loops);
      if (plan.type === "Recursive Union" && input.plan === plan.inner)
        inputLoops = times(inputLoops, this.guessFactor(run));
      // An Append under a LIMIT goes on to its next input if the earlier ones fall short.
      if (mayRunOut && input.loops === 0) inputLoops = { low: 0, high: loops.high };
      let wanted = isBlocking(run) ? undefined : demand;
      if (plan.type === "Limit") wanted = demandFor(input, plan.offset + plan.count, demand);
      this.visit(input, inputLoops, wanted);
      if (plan.type === "Append" && !plan.pruning && wanted?.stopped && input.loops > 0)
        mayRunOut = this.pulled(input, wanted).low < wanted.factor.low || wanted.factor.high === Infinity;
    }
  }

  private visitJoin(run: Instrumentation, plan: Join, loops: Interval, demand: Demand | undefined): void {
    const [outer, inner] = run.children as [Instrumentation, Instrumentation];
    const outerLoops = loopsOf(outer, run, loops);
    const outerDemand = demand && { ...demand, factor: times(demand.factor, this.outerRowsFactor(run, plan)) };
    this.visit(outer, outerLoops, outerDemand);
    const outerRows = this.totalRows(outer, outerLoops, outerDemand);
    if (plan.type === "Nested Loop") {
      const perRow = outer.rows > 0 ? inner.loops / outer.rows : 1;
      const stopsAtMatch = plan.joinType === "Semi" || plan.joinType === "Anti";
      return this.visit(inner, times(outerRows, exactly(perRow)), stopsAtMatch ? demandFor(inner, 1) : undefined);
    }
    // A join whose outer side is empty does not start its inner side.
    const innerLoops = inner.loops > 0 ? loopsOf(inner, run, loops) : { low: 0, high: Math.min(1, outerRows.high) };
    this.visit(inner, innerLoops, plan.type === "Merge Join" ? outerDemand : undefined);
  }

  /** The factor on the outer rows that a join needs for the same result. */
  private outerRowsFactor(run: Instrumentation, plan: Join): Interval {
    const [outer, inner] = run.children as [Instrumentation, Instrumentation];
    if (plan.joinType === "Left") return inverse(this.fanOut(run, plan));
    const columns = scansOf(inner).flatMap((scan) => this.scanOf(scan, false).filterColumns);
    const stop = stopUncertainty(columns, run.rows, outer.rows, plan.rows / Math.max(1, plan.outer.rows));
    return hull(inverse(this.fanOut(run, plan)), productOf(stop, this.isOpen));
  }
}

function inputsOfRun({ plan, children }: Instrumentation): Instrumentation[] {
  return children.filter((child) => !plan.subPlans?.some((subPlan) => subPlan.plan === child.plan));
}

/** It reads all its input before it returns a row. */
function isBlocking({ plan }: Instrumentation): boolean {
  return (
    ["Sort", "Hash", "SetOp", "Function Scan"].includes(plan.type) ||
    (plan.type === "Aggregate" && plan.strategy !== "Sorted")
  );
}

/** The demand on a node that each loop stops after so many rows, or sooner if a LIMIT further up has stopped it. */
function demandFor({ rows, loops }: Instrumentation, limit: number, above?: Demand): Demand | undefined {
  if (limit === Infinity) return above;
  const wanted = limit * Math.max(1, loops);
  const stopped = rows >= wanted || (loops > 1 && rows > 0);
  const factor = stopped ? EXACT : exactly(wanted / Math.max(LEAST_COUNT, rows));
  return above ? { stopped: stopped || above.stopped, factor: least(factor, above.factor) } : { stopped, factor };
}

function loopsOf(child: Instrumentation, parent: Instrumentation, loops: Interval): Interval {
  return times(loops, exactly(parent.loops > 0 ? child.loops / parent.loops : 1));
}

function onceIn(child: Instrumentation, parent: Instrumentation, loops: Interval): Interval {
  return least(loops, exactly(parent.loops > 0 ? child.loops : 1));
}
