/** nodeIndexscan.c and nodeIndexonlyscan.c in PostgreSQL 18: one heap block at a time, and no prefetching. */
import type { RowSet } from "../../catalog/layout/row-set";
import { lazy } from "../../catalog/lazy";
import type { Expression } from "../../expression/expression";
import type { IndexScan } from "../../planner/plan";
import { resolveServer } from "../../settings/settings";
import { run } from "../extrapolation";
import { LeafCursor } from "../nbtree/leaf-cursor";
import { OrientedBtree, type Range } from "../nbtree/oriented";
import { filterUs } from "./filter";
import { HeapFetch } from "./heap-fetch";
import { Node, type Details, type Source } from "./node";
import { residencyAfter } from "./revisits";

export class IndexScanNode extends Node<IndexScan> {
  private readonly tree = new OrientedBtree(this.plan.index, this.plan.backward);
  private readonly cursor = new LeafCursor(this.execution, this.tree, this.plan.scanKeys);
  private readonly heapFetch = new HeapFetch(this.execution, this.plan.table);
  private readonly filterUs = filterUs(this.execution, this.plan.table, this.plan.filter);
  private readonly indexConditions = [...this.plan.index.predicate, ...this.plan.scanKeys.map(({ clause }) => clause)];
  private readonly entries = this.lazyMatching(this.indexConditions);
  private readonly passing = this.lazyMatching(this.plan.filter);
  private readonly rows = this.lazyMatching([...this.indexConditions, ...this.plan.filter]);

  private readonly tally = { fetches: 0, removed: 0 };
  private items = 0;
  /** The matching rows of the current leaf, and how many of them have been used. */
  private batch: number[] = [];
  private used = 0;

  override source(): Source {
    return { table: this.plan.table, rows: this.rows() };
  }

  protected produce(wanted: number): number {
    const { cursor } = this;
    const items = (): number => this.items;
    let found = 0;
    this.entries();
    const whole = run(this.execution, {
      get progress() {
        return cursor.progress;
      },
      get items() {
        return items();
      },
      tallies: [this.tally, cursor.tally],
      step: (sampling) => {
        if (this.used === this.batch.length && !this.loadBatch()) return false;
        found += this.fetchRows(sampling ? Infinity : wanted - found);
        return sampling || found < wanted;
      },
      stop: () => this.progressAfter(this.totals.rows + wanted, this.totals.rows + found),
      jump: (progress, length) => this.jump(progress, length),
    });
    return whole ? found : Math.min(wanted, this.rows().size - this.totals.rows);
  }

  private loadBatch(): boolean {
    const parts = this.cursor.next();
    if (!parts) return false;
    const rows = parts.length === 1 ? this.rowsIn(parts[0]!) : parts.flatMap((part) => this.rowsIn(part));
    this.batch = this.cursor.keyRanges.exact ? rows : rows.filter(this.entries().has);
    this.used = 0;
    this.items += rows.length;
    this.execution.backend.spend(rows.length * this.execution.host.indexEntryUs);
    return true;
  }

  private rowsIn(part: Range): number[] {
    const rows = this.tree.rowsIn(part);
    if (!this.plan.backward) return rows;
    const keepsLists = resolveServer(this.execution.settings).postingListsAscendBackward;
    return keepsLists ? this.tree.btree.postingLists(rows).reverse().flat() : rows.reverse();
  }

  /** Works through the batch, and returns how many rows passed. */
  private fetchRows(wanted: number): number {
    const { batch, heapFetch, tally } = this;
    const { backend, host } = this.execution;
    const { heap } = this.plan.table;
    const indexOnly = this.plan.type === "Index Only Scan";
    const passes = this.passing().has;
    let found = 0;
    while (found < wanted && this.used < batch.length) {
      const row = batch[this.used++]!;
      const block = heap.blockOf(row);
      if (!indexOnly || !heapFetch.isAllVisible(block)) {
        heapFetch.fetch(block);
        tally.fetches += 1;
      }
      backend.spend(host.indexRowUs + this.filterUs);
      if (passes(row)) found += 1;
      else tally.removed += 1;
    }
    return found;
  }

  /** Where the scan has found `total` rows: at its rate so far, unless a sample of them shows otherwise. */
  private progressAfter(total: number, found: number): number {
    const { cursor, tree } = this;
    const rows = this.rows();
    if (total > rows.size) return cursor.length;
    const sample = rows.sample.toSorted((a, b) => tree.compareRows(a, b));
    const progressOf = (at: number): number =>
      at < 0 ? 0 : at >= sample.length ? cursor.length : cursor.progressAt(tree.positionOf(sample[at]!));
    const expected = (total / rows.size) * sample.length;
    const margin = sample.length === rows.size ? 0 : 1 + 2 * Math.sqrt(expected);
    const [earliest, latest] = [Math.floor(expected - 1 - margin), Math.ceil(expected - 1 + margin)].map(progressOf);
    const atThisRate = (cursor.progress * total) / found;
    return atThisRate >= earliest! && atThisRate <= latest! ? atThisRate : progressOf(Math.floor(expected - 1));
  }

  private jump(progress: number, windowLength: number): void {
    const { cursor, execution, tree } = this;
    const { table } = this.plan;
    cursor.jump(progress);
    this.used = this.batch.length;
    const rowAt = (at: number): number | undefined => tree.rowFrom(cursor.positionAt(at));
    const past = { heap: table.heap, tree, entries: this.entries(), rowAt, progress, windowLength };
    this.heapFetch.reopen(
      execution.backend.open("heap", table.heap.blocks, residencyAfter(execution, execution.heapFile(table), past)),
    );
  }

  private lazyMatching(conditions: readonly Expression[]): () => RowSet {
    return lazy(() => this.execution.matching(this.plan.table, conditions));
  }

  override end(): void {
    this.heapFetch.end();
  }

  protected override details(): Details {
    const { type, scanKeys, filter } = this.plan;
    return {
      ...(scanKeys.length > 0 && { "Rows Removed by Index Recheck": 0 }),
      ...(filter.length > 0 && { "Rows Removed by Filter": this.tally.removed }),
      ...(type === "Index Only Scan" && { "Heap Fetches": this.tally.fetches }),
      "Index Searches": this.cursor.tally.searches,
    };
  }
}
