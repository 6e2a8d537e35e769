/** ExecInitNode, and the nodes that only pass rows on. */
import type { Limit, Plan, Result } from "../../planner/plan";
import type { Execution } from "../execution";
import { AggregateNode } from "./aggregate";
import { BitmapHeapScanNode } from "./bitmap-heap-scan";
import { IndexScanNode } from "./index-scan";
import { Node } from "./node";
import { SeqScanNode } from "./seq-scan";
import { SortNode } from "./sort";

export function initNode(execution: Execution, plan: Plan): Node {
  const init = (...inputs: Plan[]): Node[] => inputs.map((input) => initNode(execution, input));
  switch (plan.type) {
    case "Seq Scan":
      return new SeqScanNode(execution, plan);
    case "Index Scan":
    case "Index Only Scan":
      return new IndexScanNode(execution, plan);
    case "Bitmap Heap Scan":
      return new BitmapHeapScanNode(execution, plan);
    case "Sort":
    case "Incremental Sort":
      return new SortNode(execution, plan, init(plan.input));
    case "Aggregate":
    case "Group":
    case "Unique":
      return new AggregateNode(execution, plan, init(plan.input));
    case "Limit":
      return new LimitNode(execution, plan, init(plan.input));
    case "Result":
      return new ResultNode(execution, plan, init(...plan.initPlans));
  }
}

class LimitNode extends Node<Limit> {
  protected produce(wanted: number): number {
    const count = Math.min(wanted, this.plan.count - this.totals.rows);
    const skipped = this.totals.loops === 0 ? this.plan.offset : 0;
    return count > 0 ? Math.max(0, this.children[0]!.next(skipped + count) - skipped) : 0;
  }
}

class ResultNode extends Node<Result> {
  protected produce(): number {
    if (this.plan.empty || this.totals.loops > 0) return 0;
    for (const initPlan of this.children) initPlan.next(1);
    return 1;
  }
}
