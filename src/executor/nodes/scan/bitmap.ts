/** Building a TID bitmap, as PostgreSQL 18's nodeBitmapIndexscan.c, nodeBitmapAnd.c, nodeBitmapOr.c and tidbitmap.c do. */
import { uniform } from "../../../common/random";
import { RowSet } from "../../../data/layout/row-set";
import { lazy, memoize } from "../../../common/lazy";
import type { Bitmap, BitmapCombination, BitmapHeapScan, BitmapIndexScan } from "../../../planner/plan";
import { sum } from "../../../planner/cost";
import type { Execution } from "../../execution";
import { runScan } from "../../../sampling/extrapolation";
import { accessMethodOf } from "../../../access/methods";
import type { DeadEntries } from "../../../access/scan";
import { membersOn, pagesOf, withBlocks, type Pages } from "../../rows/heap-order";
import { conditionsOf } from "../../expressions/parameters";
import { Node, type Details } from "../node";

/** As in tbm_calculate_entries: a PagetableEntry and two pointers, and at least 16 of them. */
const ENTRY_BYTES = 64;
const MIN_ENTRIES = 16;
/** A lossy entry has one bit for each of this many pages. */
const PAGES_PER_CHUNK = 256;

export interface TidBitmap {
  members: RowSet;
  pages: () => Pages;
  /** The share of its pages that are lossy: it knows only that they may hold a match. */
  lossyShare: () => number;
  /** The pages that are lossy because an access method added them whole, whatever work_mem is. */
  wholePages: number;
}

export function bitmapNode(execution: Execution, plan: Bitmap, scan: BitmapHeapScan): BitmapNode {
  if (plan.type !== "Bitmap Index Scan") {
    const inputs = plan.inputs.map((input) => bitmapNode(execution, input, scan));
    return new BitmapCombinationNode(execution, plan, scan, inputs);
  }
  return new BitmapIndexScanNode(execution, plan, scan);
}

/** The memory that keeps a bitmap of so many pages exact. */
export function exactBitmapBytes(pages: number): number {
  return pages * ENTRY_BYTES;
}

export abstract class BitmapNode<P extends Bitmap = Bitmap> extends Node<P> {
  /** Once it has run. */
  built!: TidBitmap;
  needsRecheck = false;

  constructor(
    execution: Execution,
    plan: P,
    protected readonly scan: BitmapHeapScan,
    protected override readonly children: readonly BitmapNode[] = [],
  ) {
    super(execution, plan, children);
  }

  /**
   * Each time the bitmap outgrows work_mem it folds pages into chunks until it is half full, so it ends about three
   * quarters full. If the chunks alone are too many, its limit is doubled.
   */
  protected build(members: RowSet, wholePages = 0, dead: readonly DeadEntries[] = []): void {
    const pages = lazy(() => dead.reduce(withBlocks, pagesOf(this.scan.table.data.heap, members)));
    const overflowShare = (): number => {
      const limit = Math.max(MIN_ENTRIES, Math.floor(this.execution.workMemBytes / ENTRY_BYTES));
      if (members.size <= limit || pages().count <= limit) return 0;
      const { count } = pages();
      const chunks = Math.min(count, (pages().blockAt(count - 1) - pages().blockAt(0)) / PAGES_PER_CHUNK);
      const entries = Math.max(Math.min(0.75 * limit, count - limit / 2), 1.5 * chunks);
      return Math.max(0, 1 - (entries - chunks) / count);
    };
    const lossyShare = lazy(() => Math.max(overflowShare(), wholePages && Math.min(1, wholePages / pages().count)));
    this.built = { members, pages, lossyShare, wholePages };
  }
}

class BitmapIndexScanNode extends BitmapNode<BitmapIndexScan> {
  private readonly tally = { searches: 0 };
  private readonly binder = this.execution.planRows.tableRowsOf(this.scan).parameters;
  private readonly scanKeysAt = this.binder.scanKeys(this.plan.scanKeys);
  private readonly conditionsAt = this.binder.conditions(conditionsOf(this.plan));

  protected produce(): number {
    const { execution, tally } = this;
    const { index } = this.plan;
    const { table } = this.scan;
    const {
      members,
      lossyPages,
      tuples,
      dead = [],
      needsRecheck = false,
    } = accessMethodOf(index).getBitmap!(index, {
      context: execution,
      table,
      scanKeys: this.scanKeysAt(this.parameters),
      entries: lazy(() => execution.planRows.dataReader.versions(table, this.conditionsAt(this.parameters))),
      instrument: tally,
      run: (position, step) =>
        runScan(execution, {
          progress: () => position.progress,
          tallies: () => [tally],
          step,
          stop: () => position.length,
          jump: (progress) => position.jump(progress),
        }),
    });
    if (lossyPages)
      this.built = { members, pages: () => lossyPages, lossyShare: () => 1, wholePages: lossyPages.count };
    else this.build(members, 0, dead);
    this.needsRecheck = needsRecheck;
    return tuples;
  }

  protected override sums(): object[] {
    return [this.tally];
  }

  protected override details(): Details {
    return { "Index Searches": this.tally.searches };
  }
}

class BitmapCombinationNode extends BitmapNode<BitmapCombination> {
  /** EXPLAIN shows no rows for these nodes. An AND stops at an input that leaves nothing. */
  protected produce(): number {
    const inputs: TidBitmap[] = [];
    for (const child of this.children) {
      const rows = child.next(Infinity);
      inputs.push(child.built);
      this.needsRecheck ||= child.needsRecheck;
      if (this.plan.type === "BitmapAnd" && rows === 0 && child.built.members.size === 0) break;
    }
    const [smallest, ...others] = inputs.sort((a, b) => a.members.size - b.members.size);
    const wholePages = inputs.map((input) => input.wholePages);
    if (this.plan.type === "BitmapOr") this.build(RowSet.union(inputs.map(({ members }) => members)), sum(wholePages));
    else
      this.build(
        others.reduce((rows, input) => rows.where(this.rowTest(input)), smallest!.members),
        Math.min(...wholePages),
      );
    return 0;
  }

  /** A lossy page cannot rule out any of its rows. */
  private rowTest({ members, lossyShare }: TidBitmap): RowSet["has"] {
    const { heap } = this.scan.table.data;
    const isLossy = memoize((block: number) => uniform(9, block) < lossyShare() && membersOn(heap, members, block) > 0);
    return lossyShare() === 0 ? members.has : (row) => members.has(row) || isLossy(heap.blockOf(row));
  }
}
