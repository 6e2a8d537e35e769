/** ExecInitNode */
import type { Expression } from "../../expression/expression";
import type { Plan, SubqueryScan } from "../../planner/plan";
import { isTableScan, scopeOf } from "../../planner/plan-walk";
import type { Execution } from "../execution";
import { Contents } from "../rows/contents";
import type { RowSetCache } from "../rows/row-set-cache";
import { AggregateNode } from "./materialize/aggregate";
import { AppendNode, MergeAppendNode } from "./control/append";
import { bitmapNode } from "./bitmap";
import { BitmapHeapScanNode } from "./bitmap-heap-scan";
import { detoasters } from "./detoast";
import { ArgumentsNode, choresOf, EvaluationNode, type Chore } from "./expression-io";
import { GatherNode } from "./gather";
import { HashJoinNode } from "./join/hash-join";
import { IndexScanNode } from "./index-scan";
import { MemoizeNode } from "./materialize/memoize";
import { MergeJoinNode } from "./join/merge-join";
import { NestedLoopNode } from "./join/nested-loop";
import type { Node } from "./node";
import { LimitNode, ListScanNode, PassageNode, ResultNode, SubqueryScanNode, WindowAggNode } from "./passing";
import { SeqScanNode } from "./scan/seq-scan";
import { SortNode } from "./materialize/sort";
import { HashNode, MaterializeNode, Tuplestore } from "./materialize/tuplestore";
import { SubPlanState } from "./subplan";
import { TidScanNode } from "./scan/tid-scan";

export function planRowsOf(plan: Plan, cache?: RowSetCache): Contents {
  return new Contents(plan, cache);
}

export function initNode(execution: Execution, plan: Plan): Node {
  return new Initializer(execution).node(plan);
}

/** Fetches the out-of-line values of the select list for the client. Undefined if there are none. */
export function senderOf(execution: Execution, plan: Plan, node: Node): Node | undefined {
  const columns = (plan.computes ?? []).filter((target) => target.kind === "column");
  const chores = plan.type === "ModifyTable" ? [] : detoasters(execution, columns, scopeOf(plan));
  return chores.length > 0 ? new EvaluationNode(execution, plan, node, { bare: plan, chores }) : undefined;
}

class Initializer {
  private readonly ctes = new Map<string, Tuplestore>();

  constructor(private readonly execution: Execution) {}

  node(plan: Plan): Node {
    const { execution } = this;
    const { contents } = execution;
    const subPlans = (plan.subPlans ?? []).map((subPlan) => new SubPlanState(subPlan, this.node(subPlan.plan)));
    const choresFor = (expressions: readonly Expression[]): Chore[] =>
      choresOf(execution, expressions, scopeOf(plan), subPlans);
    const filter = "having" in plan ? plan.having : "filter" in plan ? plan.filter : [];
    const conditions = filter
      .map((condition) => ({ condition, chores: choresFor([condition]) }))
      .filter(
        ({ condition, chores }) => chores.length > 0 || (isTableScan(plan) && contents.needsSubPlan(plan, condition)),
      );
    const others = filter.filter((each) => !conditions.some(({ condition }) => condition === each));
    const bare: Plan = conditions.length === 0 ? plan : { ...plan, ["having" in plan ? "having" : "filter"]: others };

    const forOutput = [
      ...(plan.computes ?? []).filter(({ kind }) => kind !== "aggregate"),
      ...("joinFilter" in plan ? [...plan.joinFilter, ...plan.keys.map(({ clause }) => clause)] : []),
    ];
    const forInput = "aggregates" in plan && plan.partialMode !== "Finalize" ? plan.aggregates : [];
    const node = this.bareNode(bare, { chores: choresFor(forInput), subPlans });
    const chores = choresFor(forOutput);
    if (subPlans.length + conditions.length + chores.length === 0 && !contents.gateOf(plan)) return node;
    const perRow = new Set([...filter, ...forOutput, ...forInput].flatMap((each) => contents.subPlansIn(each)));
    const atStart = subPlans.filter(({ subPlan }) => subPlan.runs === "once" || !perRow.has(subPlan));
    return new EvaluationNode(execution, plan, node, { bare, atStart, conditions, chores, subPlans });
  }

  /** `forInput` is what an aggregate's arguments take. */
  private bareNode(plan: Plan, forInput: { chores: Chore[]; subPlans: SubPlanState[] }): Node {
    const { execution } = this;
    const init = (...inputs: Plan[]): Node[] => inputs.map((input) => this.node(input));
    switch (plan.type) {
      case "Seq Scan":
        return new SeqScanNode(execution, plan);
      case "Index Scan":
      case "Index Only Scan":
        return new IndexScanNode(execution, plan);
      case "Tid Scan":
        return new TidScanNode(execution, plan);
      case "Bitmap Heap Scan":
        return new BitmapHeapScanNode(execution, plan, bitmapNode(execution, plan.bitmap, plan));
      case "Values Scan":
      case "Function Scan":
        return new ListScanNode(execution, plan);
      case "Subquery Scan":
        return new SubqueryScanNode(execution, plan, init(plan.input));
      case "CTE Scan":
        return this.cteScan(plan);
      case "Nested Loop":
        return new NestedLoopNode(execution, plan, init(plan.outer, plan.inner));
      case "Hash Join":
        return new HashJoinNode(execution, plan, init(plan.outer, plan.inner));
      case "Merge Join":
        return new MergeJoinNode(execution, plan, init(plan.outer, plan.inner));
      case "Hash":
        return new HashNode(execution, plan, init(plan.input));
      case "Materialize":
        return new MaterializeNode(execution, plan, init(plan.input));
      case "Memoize":
        return new MemoizeNode(execution, plan, init(plan.input));
      case "Append":
        return new AppendNode(execution, plan, init(...plan.inputs));
      case "Merge Append":
        return new MergeAppendNode(execution, plan, init(...plan.inputs));
      case "Sort":
      case "Incremental Sort":
        return new SortNode(execution, plan, init(plan.input));
      case "Aggregate":
      case "Group":
      case "Unique": {
        const input = this.node(plan.input);
        if (forInput.chores.length === 0) return new AggregateNode(execution, plan, [input]);
        return new AggregateNode(execution, plan, [
          new ArgumentsNode(execution, plan.input, input, { bare: plan.input, ...forInput }),
        ]);
      }
      case "WindowAgg":
        return new WindowAggNode(execution, plan, init(plan.input));
      case "Gather":
      case "Gather Merge":
        return new GatherNode(execution, plan, init(plan.input));
      case "Limit":
        return new LimitNode(execution, plan, init(plan.input));
      case "Result":
        return new ResultNode(execution, plan, init(...plan.initPlans));
      case "ModifyTable":
      case "LockRows":
        return new PassageNode(execution, plan, init(plan.input));
    }
  }

  private cteScan(plan: SubqueryScan): Node {
    const { execution, ctes } = this;
    const name = plan.cteName ?? plan.alias;
    const children = ctes.has(name) ? [] : [this.node(plan.input)];
    if (children[0]) ctes.set(name, new Tuplestore(execution, plan.input, children[0]));
    return new SubqueryScanNode(execution, plan, children, ctes.get(name));
  }
}
