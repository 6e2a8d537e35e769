/** nodeHashjoin.c in PostgreSQL 18. */
import type { Join } from "../../../planner/plan";
import { outerAliasesOf } from "../../../planner/plan-walk";
import { filterUs } from "../filter";
import type { Node } from "../node";
import { Sieve } from "../batch-node";
import type { HashNode } from "../materialize/tuplestore";

/** A table that is no larger than this stays in the CPU's cache, and is probed like an aggregate's. */
const CPU_CACHE_BYTES = 2 ** 20;

export class HashJoinNode extends Sieve<Join> {
  protected readonly inputRows = this.execution.contents.rowsOf(this.plan.outer);
  private readonly hash = this.children[1] as HashNode;
  private readonly hasParameters = outerAliasesOf(this.plan.inner).size > 0;
  private readonly rowUs =
    this.execution.host.joinRowUs + filterUs(this.execution, undefined, [...this.plan.joinFilter, ...this.plan.filter]);
  private isBuilt = false;

  protected override begin(): void {
    super.begin();
    this.isBuilt &&= !this.hasParameters && this.hash.table.batches === 1;
  }

  protected override produce(wanted: number): number {
    const rows = super.produce(wanted);
    this.execution.backend.spend(rows * this.rowUs);
    return rows;
  }

  protected override pull(wanted: number): number {
    const { execution, hash, plan } = this;
    const [outer] = this.children as [Node];
    const keepsOuter = ["Left", "Full", "Anti"].includes(plan.joinType);
    const keepsInner = ["Right", "Full", "Right Anti"].includes(plan.joinType);
    // It tries for one outer row first if that is cheap, since without any there is no need for the table.
    const triesOuter = !this.isBuilt && !keepsInner && (keepsOuter || plan.outer.startupCost < plan.inner.totalCost);
    let rows = triesOuter ? outer.next(1) : 0;
    if (triesOuter && rows === 0) return 0;
    if (!this.isBuilt) this.build();
    if (hash.table.rows > 0 || keepsOuter) rows += outer.next(wanted - rows);

    const { hashRowUs, hashProbeUs } = execution.host;
    const uncached = Math.max(0, 1 - CPU_CACHE_BYTES / hash.table.bytes);
    execution.backend.spend(rows * (hashRowUs + uncached * hashProbeUs));
    const outerBytes = hash.laterBatchBytes(rows, plan.outer);
    execution.spill(
      outerBytes,
      wanted === Infinity ? outerBytes + hash.laterBatchBytes(hash.table.rows, plan.inner) : 0,
    );
    return rows;
  }

  private build(): void {
    this.hash.rescan(this.parameters);
    this.hash.next(Infinity);
    this.isBuilt = true;
  }
}
