/** Building a TID bitmap, as PostgreSQL 18's nodeBitmapIndexscan.c, nodeBitmapAnd.c, nodeBitmapOr.c and tidbitmap.c do. */
import type { Table } from "../../catalog/catalog";
import { uniform } from "../../catalog/layout/random";
import { RowSet } from "../../catalog/layout/row-set";
import { lazy, memoize } from "../../catalog/lazy";
import type { Bitmap, BitmapCombination, BitmapIndexScan } from "../../planner/plan";
import type { Execution } from "../execution";
import { run } from "../extrapolation";
import { LeafCursor } from "../nbtree/leaf-cursor";
import { OrientedBtree } from "../nbtree/oriented";
import { membersOn, pagesOf, type Pages } from "./heap-order";
import { Node, type Details, type Source } from "./node";

const ENTRY_BYTES = 64;
const MIN_ENTRIES = 16;
const PAGES_PER_CHUNK = 256;

export function bitmapNode(execution: Execution, plan: Bitmap, table: Table): BitmapNode {
  if (plan.type === "Bitmap Index Scan") return new BitmapIndexScanNode(execution, plan, table);
  const inputs = plan.inputs.map((input) => bitmapNode(execution, input, table));
  return new BitmapCombinationNode(execution, plan, table, inputs);
}

export abstract class BitmapNode<P extends Bitmap = Bitmap> extends Node<P> {
  readonly members = lazy(() => this.findMembers());
  readonly pages = lazy((): Pages => pagesOf(this.table.heap, this.members()));

  constructor(
    execution: Execution,
    plan: P,
    protected readonly table: Table,
    protected override readonly children: readonly BitmapNode[] = [],
  ) {
    super(execution, plan, children);
  }

  override source(): Source {
    return { table: this.table, rows: this.members() };
  }

  /**
   * Each time the bitmap outgrows work_mem it folds pages into chunks until it is half full, so it ends about three
   * quarters full. If the chunks alone are too many, its limit is doubled.
   */
  lossyShare(): number {
    const limit = Math.max(MIN_ENTRIES, Math.floor((this.execution.settings.work_mem * 1024) / ENTRY_BYTES));
    if (this.members().size <= limit) return 0;
    const pages = this.pages();
    if (pages.count <= limit) return 0;
    const chunks = Math.min(pages.count, (pages.blockAt(pages.count - 1) - pages.blockAt(0)) / PAGES_PER_CHUNK);
    const entries = Math.max(Math.min(0.75 * limit, pages.count - limit / 2), 1.5 * chunks);
    return Math.max(0, 1 - (entries - chunks) / pages.count);
  }

  protected abstract findMembers(): RowSet;
}

class BitmapIndexScanNode extends BitmapNode<BitmapIndexScan> {
  private readonly cursor = new LeafCursor(
    this.execution,
    new OrientedBtree(this.plan.index, false),
    this.plan.scanKeys,
  );

  protected findMembers(): RowSet {
    const { index, scanKeys } = this.plan;
    return this.execution.matching(this.table, [...index.predicate, ...scanKeys.map(({ clause }) => clause)]);
  }

  protected produce(): number {
    const { cursor, execution } = this;
    const { backend, host } = execution;
    const { size } = this.members();
    run(execution, {
      get progress() {
        return cursor.progress;
      },
      items: 0,
      tallies: [cursor.tally],
      step() {
        const parts = cursor.next();
        for (const { from, to } of parts ?? []) backend.spend((to - from) * host.indexEntryUs);
        return parts !== undefined;
      },
      stop: () => cursor.length,
      jump: (progress) => cursor.jump(progress),
    });
    backend.spend(size * host.bitmapInsertUs);
    return size;
  }

  protected override details(): Details {
    return { "Index Searches": this.cursor.tally.searches };
  }
}

class BitmapCombinationNode extends BitmapNode<BitmapCombination> {
  protected findMembers(): RowSet {
    if (this.plan.type === "BitmapOr") return RowSet.union(this.children.map((input) => input.members()));
    const [smallest, ...others] = this.children.toSorted((a, b) => a.members().size - b.members().size);
    return others.reduce((rows, input) => rows.where(this.rowTest(input)), smallest!.members());
  }

  /** A lossy page cannot rule out any of its rows. */
  private rowTest(input: BitmapNode): RowSet["has"] {
    const { heap } = this.table;
    const [members, lossyShare] = [input.members(), input.lossyShare()];
    const isLossy = memoize((block: number) => uniform(9, block) < lossyShare && membersOn(heap, members, block) > 0);
    return lossyShare === 0 ? members.has : (row) => members.has(row) || isLossy(heap.blockOf(row));
  }

  /** EXPLAIN shows no rows for these nodes. An AND stops at an input that leaves nothing. */
  protected produce(): number {
    for (const input of this.children) if (input.next(Infinity) === 0 && this.plan.type === "BitmapAnd") break;
    return 0;
  }
}
