/** Building a TID bitmap, as PostgreSQL 18's nodeBitmapIndexscan.c, nodeBitmapAnd.c, nodeBitmapOr.c and tidbitmap.c do. */
import type { BrinIndex, Index } from "../../schema/catalog";
import { uniform } from "../../common/random";
import { RowSet } from "../../data/layout/row-set";
import { lazy, memoize } from "../../common/lazy";
import type { Bitmap, BitmapCombination, BitmapHeapScan, BitmapIndexScan } from "../../planner/plan";
import type { Execution } from "../execution";
import { run } from "../../sampling/extrapolation";
import { LeafCursor } from "../../access/btree/scan/leaf-cursor";
import { OrientedBtree } from "../../access/btree/scan/oriented";
import { matchingRanges } from "../../access/brin/scan";
import { membersOn, pagesOf, type Pages } from "../rows/heap-order";
import { conditionsOf } from "../rows/parameters";
import { Node, type Details } from "./node";

const ENTRY_BYTES = 64;
const MIN_ENTRIES = 16;
const PAGES_PER_CHUNK = 256;

export interface TidBitmap {
  members: RowSet;
  pages: () => Pages;
  /** Of its pages, those of which it knows only that they may hold a match. */
  lossyShare: () => number;
}

export function bitmapNode(execution: Execution, plan: Bitmap, scan: BitmapHeapScan): BitmapNode {
  if (plan.type !== "Bitmap Index Scan") {
    const inputs = plan.inputs.map((input) => bitmapNode(execution, input, scan));
    return new BitmapCombinationNode(execution, plan, scan, inputs);
  }
  return new ("btree" in plan.index ? BtreeBitmapNode : BrinBitmapNode)(execution, plan, scan);
}

/** The memory that keeps a bitmap of so many pages exact. */
export function exactBitmapBytes(pages: number): number {
  return pages * ENTRY_BYTES;
}

export abstract class BitmapNode<P extends Bitmap = Bitmap> extends Node<P> {
  /** Once it has run. */
  built!: TidBitmap;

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
  protected build(members: RowSet): void {
    const pages = lazy(() => pagesOf(this.scan.table.heap, members));
    const lossyShare = (): number => {
      const limit = Math.max(MIN_ENTRIES, Math.floor(this.execution.workMemBytes / ENTRY_BYTES));
      if (members.size <= limit || pages().count <= limit) return 0;
      const { count } = pages();
      const chunks = Math.min(count, (pages().blockAt(count - 1) - pages().blockAt(0)) / PAGES_PER_CHUNK);
      const entries = Math.max(Math.min(0.75 * limit, count - limit / 2), 1.5 * chunks);
      return Math.max(0, 1 - (entries - chunks) / count);
    };
    this.built = { members, pages, lossyShare: lazy(lossyShare) };
  }
}

abstract class BitmapIndexScanNode extends BitmapNode<BitmapIndexScan> {
  protected readonly tally = { searches: 0 };
  private readonly binder = this.execution.contents.tableRowsOf(this.scan).parameters;
  protected readonly scanKeysAt = this.binder.scanKeys(this.plan.scanKeys);
  private readonly conditionsAt = this.binder.conditions(conditionsOf(this.plan));

  protected matches(): RowSet {
    return this.execution.contents.beliefs.versions(this.scan.table, this.conditionsAt(this.parameters));
  }

  protected override sums(): object[] {
    return [this.tally];
  }

  protected override details(): Details {
    return { "Index Searches": this.tally.searches };
  }
}

class BtreeBitmapNode extends BitmapIndexScanNode {
  private readonly tree = new OrientedBtree(this.plan.index as Index, false);

  protected produce(): number {
    const { execution } = this;
    const { backend, host } = execution;
    const cursor = new LeafCursor(execution, this.tree, this.scanKeysAt(this.parameters), this.tally);
    this.build(this.matches());
    run(execution, {
      progress: () => cursor.progress,
      tallies: () => [this.tally],
      step() {
        const parts = cursor.next();
        for (const { from, to } of parts ?? []) backend.spend((to - from) * host.indexEntryUs);
        return parts !== undefined;
      },
      stop: () => cursor.length,
      jump: (progress) => cursor.jump(progress),
    });
    backend.spend(this.built.members.size * host.bitmapInsertUs);
    return this.built.members.size;
  }
}

/** bringetbitmap reads every summary, and counts ten rows for each page that it lets through. */
class BrinBitmapNode extends BitmapIndexScanNode {
  protected produce(): number {
    const { execution, scan } = this;
    const { backend, host } = execution;
    const index = this.plan.index as BrinIndex;
    const { pages: blocks } = index.statistics;
    const file = execution.file(index, "index", blocks);
    let block = 1;
    run(execution, {
      progress: () => block,
      tallies: () => [],
      step() {
        if (block < blocks) backend.release(backend.readBuffer(file, block++));
        return block < blocks;
      },
      stop: () => blocks,
      jump: (to) => (block = to),
    });
    const { members, pages } = matchingRanges(scan.table, index, this.scanKeysAt(this.parameters), this.matches());
    this.built = { members, pages: () => pages, lossyShare: () => 1 };
    this.tally.searches += 1;
    backend.spend(
      (scan.table.heap.blocks / index.pagesPerRange) * host.brinRangeUs + pages.count * host.bitmapInsertUs,
    );
    return 10 * pages.count;
  }
}

class BitmapCombinationNode extends BitmapNode<BitmapCombination> {
  /** EXPLAIN shows no rows for these nodes. An AND stops at an input that leaves nothing. */
  protected produce(): number {
    const inputs: TidBitmap[] = [];
    for (const child of this.children) {
      const rows = child.next(Infinity);
      inputs.push(child.built);
      if (this.plan.type === "BitmapAnd" && rows === 0 && child.built.members.size === 0) break;
    }
    const [smallest, ...others] = inputs.sort((a, b) => a.members.size - b.members.size);
    if (this.plan.type === "BitmapOr") this.build(RowSet.union(inputs.map(({ members }) => members)));
    else this.build(others.reduce((rows, input) => rows.where(this.rowTest(input)), smallest!.members));
    return 0;
  }

  /** A lossy page cannot rule out any of its rows. */
  private rowTest({ members, lossyShare }: TidBitmap): RowSet["has"] {
    const { heap } = this.scan.table;
    const isLossy = memoize((block: number) => uniform(9, block) < lossyShare() && membersOn(heap, members, block) > 0);
    return lossyShare() === 0 ? members.has : (row) => members.has(row) || isLossy(heap.blockOf(row));
  }
}
