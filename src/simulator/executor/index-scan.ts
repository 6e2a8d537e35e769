/** nodeIndexscan.c and nodeIndexonlyscan.c. heap-fetch.ts turns the leaves that are found here into heap rows. */
import type { RowSet } from "../../catalog/layout/row-set";
import { lazy } from "../../catalog/lazy";
import type { Expression } from "../../expression/expression";
import type { IndexScan } from "../../planner/plan";
import { resolveServer } from "../../settings/settings";
import { run } from "../extrapolation";
import { LeafCursor } from "../nbtree/leaf-cursor";
import { OrientedBtree, type Range } from "../nbtree/oriented";
import type { Prefetching } from "../prefetching";
import { filterUs } from "./filter";
import type { Batch } from "./heap-fetch";
import { beginIndexFetch } from "./index-fetch";
import { Node, type Details, type Source } from "./node";
import { residencyAfter } from "./revisits";

export class IndexScanNode extends Node<IndexScan> {
  private readonly tree = new OrientedBtree(this.plan.index, this.plan.backward);
  private readonly cursor = new LeafCursor(
    this.execution,
    this.tree,
    this.plan.scanKeys,
    this.plan.type === "Index Only Scan",
  );
  private readonly heapFetch = beginIndexFetch(this.execution, this.plan, {
    next: () => this.readLeaf(),
    prefetch: (distance) => this.cursor.prefetch(distance),
  });
  private readonly filterUs = filterUs(this.execution, this.plan.table, this.plan.filter);
  private readonly indexConditions = [...this.plan.index.predicate, ...this.plan.scanKeys.map(({ clause }) => clause)];
  private readonly entries = this.lazyMatching(this.indexConditions);
  private readonly passing = this.lazyMatching(this.plan.filter);
  private readonly rows = this.lazyMatching([...this.indexConditions, ...this.plan.filter]);

  private readonly tally = { removed: 0 };

  override source(): Source {
    return { table: this.plan.table, rows: this.rows() };
  }

  protected produce(wanted: number): number {
    const { cursor, heapFetch } = this;
    let found = 0;
    this.entries();
    const whole = run(this.execution, {
      get progress() {
        return heapFetch.progress;
      },
      get items() {
        return heapFetch.entries;
      },
      tallies: [this.tally, cursor.tally, heapFetch.tally, heapFetch.stats.tally],
      step: (sampling) => {
        if (!heapFetch.hasRow && !heapFetch.nextBatch()) return false;
        found += this.fetchRows(sampling ? Infinity : wanted - found);
        return sampling || found < wanted;
      },
      stop: () => this.progressAfter(this.totals.rows + wanted, this.totals.rows + found),
      jump: (progress, length) => this.jump(progress, length),
    });
    return whole ? found : Math.min(wanted, this.rows().size - this.totals.rows);
  }

  private readLeaf(): Batch | undefined {
    const { cursor } = this;
    const parts = cursor.next();
    if (!parts) return undefined;
    const rows = parts.length === 1 ? this.rowsIn(parts[0]!) : parts.flatMap((part) => this.rowsIn(part));
    this.execution.backend.spend(rows.length * this.execution.host.indexEntryUs);
    const matching = cursor.keyRanges.exact ? rows : rows.filter(this.entries().has);
    return { rows: matching, entries: rows.length, progress: cursor.progress };
  }

  private rowsIn(part: Range): number[] {
    const rows = this.tree.rowsIn(part);
    if (!this.plan.backward) return rows;
    const keepsLists = resolveServer(this.execution.settings).postingListsAscendBackward;
    return keepsLists ? this.tree.btree.postingLists(rows).reverse().flat() : rows.reverse();
  }

  /** Works through the batch, and returns how many rows passed. */
  private fetchRows(wanted: number): number {
    const { heapFetch, tally } = this;
    const { backend, host } = this.execution;
    const passes = this.passing().has;
    let found = 0;
    while (found < wanted && heapFetch.hasRow) {
      const row = heapFetch.nextRow();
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
    const atThisRate = (this.heapFetch.progress * total) / found;
    return atThisRate >= earliest! && atThisRate <= latest! ? atThisRate : progressOf(Math.floor(expected - 1));
  }

  private jump(progress: number, windowLength: number): void {
    const { cursor, execution, tree } = this;
    const { table } = this.plan;
    cursor.jump(progress);
    const rowAt = (at: number): number | undefined => tree.rowFrom(cursor.positionAt(at));
    const past = { heap: table.heap, tree, entries: this.entries(), rowAt, progress, windowLength };
    this.heapFetch.jump(
      cursor.progress,
      execution.backend.open("heap", table.heap.blocks, residencyAfter(execution, execution.heapFile(table), past)),
    );
  }

  private lazyMatching(conditions: readonly Expression[]): () => RowSet {
    return lazy(() => this.execution.matching(this.plan.table, conditions));
  }

  override end(): void {
    this.heapFetch.end();
  }

  protected override prefetching(): Prefetching | undefined {
    return this.heapFetch.prefetching();
  }

  protected override details(): Details {
    const { type, scanKeys, filter } = this.plan;
    return {
      ...(scanKeys.length > 0 && { "Rows Removed by Index Recheck": 0 }),
      ...(filter.length > 0 && { "Rows Removed by Filter": this.tally.removed }),
      ...(type === "Index Only Scan" && { "Heap Fetches": this.heapFetch.tally.fetches }),
      "Index Searches": this.cursor.tally.searches,
      ...this.heapFetch.stats.details(),
    };
  }
}
