/** Builds a hash table of the inner side and probes it with each outer row, like ExecHashJoin() in nodeHashjoin.c. */
import type { Join } from "../../../planner/plan";
import { inputsOf, outerAliasesOf, type AnyPlan } from "../../../planner/plan-walk";
import { inputUs, uncachedShare, varlenasUs } from "../../expressions/cpu-time";
import type { Node } from "../node";
import type { Operator } from "../operator";
import type { HashNode } from "./hash";
import { JoinNode } from "./join-node";
import { joinRows } from "./join-rows";

export const hashJoin: Operator<Join> = {
  rows: joinRows,
  init: (plan, { execution, inputs }) => new HashJoinNode(execution, plan, inputs(plan.outer, plan.inner)),
};

class HashJoinNode extends JoinNode {
  private readonly hash = this.children[1] as HashNode;
  private readonly hasParameters = outerAliasesOf(this.plan.inner).size > 0;
  private readonly outerKeysUs = this.keysUs("outer", this.plan.outer);
  private readonly innerKeysUs = this.keysUs("inner", inputsOf(this.plan.inner)[0]!);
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

    const { backend, host } = execution;
    backend.spend(
      rows * (this.outerKeysUs + host.hashJoinRowUs + uncachedShare(host, hash.table.bytes) * host.hashProbeUs),
    );
    const outerBytes = hash.laterBatchBytes(rows, plan.outer);
    execution.spill(
      outerBytes,
      wanted === Infinity ? outerBytes + hash.laterBatchBytes(hash.table.rows, plan.inner) : 0,
    );
    return rows;
  }

  private build(): void {
    this.hash.rescan(this.parameters);
    this.execution.backend.spend(this.hash.next(Infinity) * this.innerKeysUs);
    this.isBuilt = true;
  }

  private keysUs(side: "outer" | "inner", input: AnyPlan): number {
    const keys = this.plan.keys.map((key) => key[side]);
    return inputUs(this.execution, input, keys) + varlenasUs(this.execution.host, keys);
  }
}
