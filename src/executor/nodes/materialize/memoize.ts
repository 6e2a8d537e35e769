/**
 * Caches the inner side of a nested loop by its parameters, like ExecMemoize() in nodeMemoize.c. When a long loop is
 * extrapolated, the entries that the skipped lookups would have made are estimated.
 */
import { seedOf, uniform } from "../../../common/random";
import type { Value } from "../../../expression/expression";
import type { MaterializingPlan } from "../../../planner/plan";
import type { Execution } from "../../execution";
import { Node, type Details } from "../node";
import { STORED_OVERHEAD_BYTES, tupleBytes } from "./tuple-sizes";
import { inputRows, type Operator } from "../operator";

/** A cache entry and its key. */
const MEMOIZE_ENTRY_BYTES = 80;
/**
 * A key that recurs within this many lookups comes from clustered input, and says nothing of how many keys there are.
 */
const CLUSTERED_LOOKUPS = 64;

export const memoize: Operator<MaterializingPlan> = {
  rows: inputRows,
  init: (plan, { execution, inputs }) => new MemoizeNode(execution, plan, inputs(plan.input)),
};

class MemoizeNode extends Node<MaterializingPlan> {
  private readonly keyOf = this.execution.planRows.evaluator.keys(this.plan.cacheKeys, "");
  /** The rows for each key, least recently used first. */
  private readonly cache = new Map<Value, { rows: number; usedAt: number }>();
  private readonly oldest = this.cache.entries();
  private readonly tally = { hits: 0, misses: 0, evictions: 0 };
  private entry = { rows: 0, usedAt: 0 };
  private isHit = false;
  private bytes = 0;
  /** The lookups that were simulated: all, and those before the last gap of an extrapolated loop. */
  private readonly lookups = { all: 0, beforeGap: 0 };
  /**
   * For the lookups that count as random draws: their number, the sum of the cache sizes that they met, and their hits.
   */
  private readonly draws = { count: 0, entries: 0, hits: 0 };
  /** The share of all keys that the skipped lookups have left in the cache. */
  private filledShare = 0;

  constructor(execution: Execution, plan: MaterializingPlan, children: readonly Node[]) {
    super(execution, plan, children);
    execution.filling.onSkip((ratio) => this.skip(ratio));
  }

  protected override begin(): void {
    const { cache, execution, draws } = this;
    const key = this.keyOf(this.parameters);
    const found = cache.get(key);
    const usedAt = (this.lookups.all += 1);
    execution.backend.spend(execution.host.hashRowUs);
    if (!found || usedAt - found.usedAt > CLUSTERED_LOOKUPS) {
      draws.count += 1;
      draws.entries += cache.size;
      draws.hits += Number(found !== undefined);
    }
    const draw = found || this.filledShare === 0 ? 1 : uniform(13, seedOf(String(key)));
    const isFilled = draw < this.filledShare;
    const rows = found?.rows ?? (isFilled ? Math.floor(this.meanRows + draw / this.filledShare) : 0);
    this.isHit = cache.delete(key) || isFilled;
    cache.set(key, (this.entry = { rows, usedAt }));
    this.tally[this.isHit ? "hits" : "misses"] += 1;
    if (!found) this.bytes += MEMOIZE_ENTRY_BYTES + this.bytesOf(rows);
    if (!this.isHit) super.begin();
  }

  /**
   * Estimates the number of keys from how often they recur (Schnabel's mark-and-recapture estimate), and from that the
   * share of them that the skipped lookups would have cached. `ratio` is skipped to simulated lookups.
   */
  private skip(ratio: number): void {
    const { lookups, draws, cache } = this;
    const skippedDraws = (ratio * (lookups.all - lookups.beforeGap) * draws.count) / lookups.all;
    lookups.beforeGap = lookups.all;
    if (draws.hits === 0) return;
    const keys = draws.entries / draws.hits;
    const room = (this.memoryBytes * cache.size) / this.bytes - cache.size;
    this.filledShare = Math.min(room / keys, 1 - (1 - this.filledShare) * Math.exp(-skippedDraws / keys));
  }

  private get meanRows(): number {
    return (this.bytes / this.cache.size - MEMOIZE_ENTRY_BYTES) / this.bytesOf(1);
  }

  private get memoryBytes(): number {
    return this.execution.hashMemBytes * this.execution.participants;
  }

  protected produce(wanted: number): number {
    const { execution, entry, cache } = this;
    if (this.isHit) return Math.min(wanted, entry.rows - this.returned);
    const rows = this.children[0]!.next(wanted);
    entry.rows += rows;
    this.bytes += this.bytesOf(rows);
    execution.backend.spend(rows * execution.host.storeRowUs);
    while (this.bytes > this.memoryBytes && cache.size > 1) {
      const [key, evicted] = this.oldest.next().value!;
      cache.delete(key);
      this.bytes -= MEMOIZE_ENTRY_BYTES + this.bytesOf(evicted.rows);
      this.tally.evictions += 1;
    }
    return rows;
  }

  private bytesOf(rows: number): number {
    return rows * (tupleBytes(this.plan) + STORED_OVERHEAD_BYTES);
  }

  protected override sums(): object[] {
    return [this.tally];
  }

  protected override details(): Details {
    const { hits, misses, evictions } = this.tally;
    // The misses of an extrapolated loop have made entries that the simulated cache does not hold.
    const bytes =
      this.filledShare > 0 ? Math.min(this.memoryBytes, (this.bytes / this.cache.size) * misses) : this.bytes;
    return {
      "Cache Hits": hits,
      "Cache Misses": misses,
      "Cache Evictions": evictions,
      "Peak Memory Usage": Math.ceil(bytes / 1024),
    };
  }
}
