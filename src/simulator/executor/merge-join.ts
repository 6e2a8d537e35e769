/** nodeMergejoin.c in PostgreSQL 18: each side is read as far as the other's keys go. Omitted: restoring to a mark. */
import { lazy } from "../../catalog/lazy";
import type { Value } from "../../expression/expression";
import { compareValues } from "../../expression/values";
import type { Join } from "../../planner/plan";
import { scopeOf } from "../../planner/plan-walk";
import type { Reader } from "../rows/evaluator";
import { PATIENCE_ROWS } from "../rows/expansion";
import { Cursor, type Rows } from "../rows/rows";
import type { Tuple } from "../rows/tuple";
import { filterUs } from "./filter";
import type { Node } from "./node";
import { Sieve } from "./sieve";

/** A sample's last row is not quite the last, so a side that is read this far is read to its end. */
const NEARLY_ALL = 0.998;

interface Side {
  rows: Rows;
  key: Reader;
}

export class MergeJoinNode extends Sieve<Join> {
  private readonly outer = this.sideOf("outer");
  private readonly inner = this.sideOf("inner");
  protected readonly inputRows = this.outer.rows;
  private readonly rowUs =
    this.execution.host.joinRowUs + filterUs(this.execution, undefined, [...this.plan.joinFilter, ...this.plan.filter]);
  private readonly descends = lazy(() => this.isDescending());
  private innerCursor!: Cursor;
  private innerPulled = 0;

  protected override begin(): void {
    super.begin();
    this.children[1]!.rescan(this.parameters);
    this.innerCursor = new Cursor(this.inner.rows, this.parameters);
    this.innerPulled = 0;
  }

  protected override produce(wanted: number): number {
    const rows = super.produce(wanted);
    this.execution.backend.spend(rows * this.rowUs);
    return rows;
  }

  protected override pull(wanted: number): number {
    const { outer, inner, plan, execution } = this;
    const [outerNode, innerNode] = this.children as [Node, Node];
    const ends = wanted === Infinity;
    const keepsOuter = ["Left", "Full", "Anti"].includes(plan.joinType);
    const keepsInner = ["Right", "Full", "Right Anti"].includes(plan.joinType);
    const outerRows = outerNode.next(
      ends && !keepsOuter ? this.rowsUpTo(outer, inner, this.lastOf(inner)) - this.pulled : wanted,
    );
    const reached = ends ? this.lastOf(outer) : this.last();
    const innerRows = innerNode.next(
      (ends && keepsInner ? Infinity : this.innerUpTo(reached, ends)) - this.innerPulled,
    );
    this.innerPulled += innerRows;
    execution.backend.spend((outerRows + innerRows) * plan.keys.length * execution.host.sortComparisonUs);
    return outerRows;
  }

  /** Row by row while that is short, as it is under a LIMIT. */
  private innerUpTo(reached: Tuple | undefined, isFar: boolean): number {
    const { inner, outer, innerCursor } = this;
    const from = Math.max(0, this.innerPulled - 1);
    for (let at = from; reached && !isFar && at < from + PATIENCE_ROWS; at++) {
      const tuple = innerCursor.at(at);
      if (!tuple || this.isPast(inner.key(tuple), outer.key(reached))) return at + 1;
    }
    return this.rowsUpTo(inner, outer, reached);
  }

  /** The rows of one side up to a row of the other, and one more to see that it is past. */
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
    const { rowsOf, evaluator } = this.execution.contents;
    const [first] = this.plan.keys;
    return {
      rows: rowsOf(this.plan[side]),
      key: first ? evaluator.key(first[side], scopeOf(this.plan[side])) : () => 0,
    };
  }
}
