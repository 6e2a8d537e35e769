/**
 * Joins two sorted inputs, like ExecMergeJoin() in nodeMergejoin.c. Each side is read only as far as the other's keys
 * go. Omitted: restoring to a mark.
 */
import { lazy } from "../../../common/lazy";
import type { Value } from "../../../expression/expression";
import { compareValues } from "../../../types/values";
import type { Join } from "../../../planner/plan";
import { scopeOf } from "../../../planner/plan-walk";
import type { Reader } from "../../expressions/evaluator";
import { MAX_LOOKAHEAD_ROWS } from "../../rows/flat-map";
import { Cursor, type Rows } from "../../rows/rows";
import type { Tuple } from "../../rows/tuple";
import type { Node } from "../node";
import type { Operator } from "../operator";
import { JoinNode } from "./join-node";
import { joinRows } from "./join-rows";

/** A sample's last row is not quite the last, so a side that is read this far is read to its end. */
const NEARLY_ALL = 0.998;

interface Side {
  rows: Rows;
  key: Reader;
}

export const mergeJoin: Operator<Join> = {
  rows: joinRows,
  init: (plan, { execution, inputs }) => new MergeJoinNode(execution, plan, inputs(plan.outer, plan.inner)),
};

class MergeJoinNode extends JoinNode {
  private readonly outer = this.sideOf("outer");
  private readonly inner = this.sideOf("inner");
  private readonly descends = lazy(() => this.isDescending());
  private innerCursor!: Cursor;
  private innerPulled = 0;

  protected override begin(): void {
    super.begin();
    this.children[1]!.rescan(this.parameters);
    this.innerCursor = new Cursor(this.inner.rows, this.parameters);
    this.innerPulled = 0;
  }

  protected override pull(wanted: number): number {
    const { outer, inner, plan, execution, fillsOuter, fillsInner } = this;
    const [outerNode, innerNode] = this.children as [Node, Node];
    const readsAll = wanted === Infinity;
    const outerRows = outerNode.next(
      readsAll && !fillsOuter ? this.rowsUpTo(outer, inner, this.lastOf(inner)) - this.pulled : wanted,
    );
    const reached = readsAll ? this.lastOf(outer) : this.last();
    const innerRows = innerNode.next(
      (readsAll && fillsInner ? Infinity : this.innerUpTo(reached, readsAll)) - this.innerPulled,
    );
    this.innerPulled += innerRows;
    execution.backend.spend((outerRows + innerRows) * plan.keys.length * execution.host.sortComparisonUs);
    return outerRows;
  }

  /** How many inner rows it takes to pass an outer row. A short way, as under a LIMIT, is stepped through exactly. */
  private innerUpTo(reached: Tuple | undefined, readsAll: boolean): number {
    const { inner, outer, innerCursor } = this;
    const from = Math.max(0, this.innerPulled - 1);
    for (let at = from; reached && !readsAll && at < from + MAX_LOOKAHEAD_ROWS; at++) {
      const tuple = innerCursor.at(at);
      if (!tuple || this.isPast(inner.key(tuple), outer.key(reached))) return at + 1;
    }
    return this.rowsUpTo(inner, outer, reached);
  }

  /** Estimates from a sample how many rows of one side it takes to pass a row of the other. */
  private rowsUpTo({ rows, key }: Side, other: Side, reached: Tuple | undefined): number {
    if (!reached) return 1;
    const before = rows.countWhere(this.parameters, (tuple) => !this.isPast(key(tuple), other.key(reached)));
    return before >= NEARLY_ALL * rows.size(this.parameters) ? Infinity : before + 1;
  }

  private isPast(key: Value, bound: Value): boolean {
    return (this.descends() ? -1 : 1) * compareValues(key, bound) > 0;
  }

  private isDescending(): boolean {
    return [this.outer, this.inner].some(({ rows, key }) => {
      const keys = rows
        .orderedSample(this.parameters)
        .map(key)
        .filter((value) => value !== null);
      return keys.length > 1 && compareValues(keys[0]!, keys.at(-1)!) > 0;
    });
  }

  private lastOf({ rows, key }: Side): Tuple | undefined {
    return rows.orderedSample(this.parameters).findLast((tuple) => key(tuple) !== null);
  }

  private sideOf(side: "outer" | "inner"): Side {
    const { rowsOf, evaluator } = this.execution.planRows;
    const [first] = this.plan.keys;
    return {
      rows: rowsOf(this.plan[side]),
      key: first ? evaluator.key(first[side], scopeOf(this.plan[side])) : () => 0,
    };
  }
}
