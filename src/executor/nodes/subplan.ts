/** nodeSubplan.c in PostgreSQL 18. */
import type { SubPlan } from "../../planner/plan";
import { outerAliasesOf } from "../../planner/plan-walk";
import type { Tuple } from "../rows/tuple";
import type { Node } from "./node";

export class SubPlanState {
  private readonly repeats: boolean;
  private hasRun = false;

  constructor(
    readonly subPlan: SubPlan,
    readonly node: Node,
  ) {
    this.repeats = subPlan.runs === "each" || outerAliasesOf(subPlan.plan).size > 0;
  }

  /** EXISTS stops at its first row. An ANY that is not hashed stops at a match, but is charged for all its rows. */
  evaluate(tuple: Tuple): void {
    if (this.hasRun && !this.repeats) return;
    this.hasRun = true;
    this.node.rescan(tuple);
    this.node.next(this.subPlan.test === "exists" ? 1 : Infinity);
  }
}
