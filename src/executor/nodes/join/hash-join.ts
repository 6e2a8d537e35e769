/** Builds a hash table of the inner side and probes it with each outer row, like ExecHashJoin() in nodeHashjoin.c. */
import type { Join } from "../../../planner/plan";
import { outerAliasesOf } from "../../../planner/plan-walk";
import type { Node } from "../node";
import type { Operator } from "../operator";
import type { HashNode } from "./hash";
import { JoinNode } from "./join-node";
import { joinRows } from "./join-rows";

/** About one core's L2 cache. The part of a hash table beyond this costs a cache miss, hashProbeUs, for each probe. */
const CPU_CACHE_BYTES = 2 ** 20;

export const hashJoin: Operator<Join> = {
  rows: joinRows,
  init: (plan, { execution, inputs }) => new HashJoinNode(execution, plan, inputs(plan.outer, plan.inner)),
};

class HashJoinNode extends JoinNode {
  private readonly hash = this.children[1] as HashNode;
  private readonly hasParameters = outerAliasesOf(this.plan.inner).size > 0;
  private isBuilt = false;

  protected override begin(): void {
    super.begin();
    this.isBuilt &&= !this.hasParameters && this.hash.table.batches === 1;
  }

  protected override pull(wanted: number): number {
    const { execution, hash, plan, fillsOuter, fillsInner } = this;
    const [outer] = this.children as [Node];
    // HJ_BUILD_HASHTABLE fetches one outer row first if that is cheap, since an empty outer side needs no table.
    const triesOuter = !this.isBuilt && !fillsInner && (fillsOuter || plan.outer.startupCost < plan.inner.totalCost);
    let rows = triesOuter ? outer.next(1) : 0;
    if (triesOuter && rows === 0) return 0;
    if (!this.isBuilt) this.build();
    if (hash.table.rows > 0 || fillsOuter) rows += outer.next(wanted - rows);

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
