/** nodeAppend.c and nodeMergeAppend.c in PostgreSQL 18. */
import type { Append } from "../../../planner/plan";
import { Slice } from "../../rows/order";
import { Cursor, SAMPLE_ROWS } from "../../rows/rows";
import { Node } from "../node";

export class AppendNode extends Node<Append> {
  protected readonly rows = this.execution.contents.appendRowsOf(this.plan);
  /** The inputs that are not pruned. */
  protected inputs: number[] = [];

  protected override begin(): void {
    this.children.forEach((child, at) => child.rescan(this.rows.tagged(this.parameters, at)));
    this.inputs = this.rows.inputsFor(this.parameters);
  }

  protected produce(wanted: number): number {
    return this.inputs.reduce((rows, at) => rows + this.children[at]!.next(wanted - rows), 0);
  }
}

/** It holds the next row of every input, and replaces the one that it returned when it is asked again. */
export class MergeAppendNode extends AppendNode {
  private cursor!: Cursor;
  private pulled: number[] = [];
  /** The rows of each input that have been returned, but for the very last. */
  private passed: number[] = [];

  protected override begin(): void {
    super.begin();
    this.cursor = new Cursor(this.rows, this.parameters);
    this.pulled = this.children.map(() => 0);
    this.passed = this.children.map(() => 0);
  }

  protected override produce(wanted: number): number {
    const { execution, pulled, passed, rows } = this;
    const [from, to] = [Math.max(0, this.returned - 1), this.returned + wanted - 1];
    const isNear = wanted <= SAMPLE_ROWS;
    const tuples = wanted === Infinity || isNear ? [] : new Slice(rows, from, to - from).sample(this.parameters);
    for (const tuple of tuples) passed[rows.inputOf(tuple)]! += tuple.weight;
    for (let at = from, tuple; isNear && at < to && (tuple = this.cursor.at(at)); at++)
      passed[rows.inputOf(tuple)]! += 1;

    const pull = (count: (at: number) => number): number => {
      for (const at of this.inputs) pulled[at]! += this.children[at]!.next(count(at) - pulled[at]!);
      return pulled.reduce((sum, each) => sum + each, 0) - this.returned;
    };
    const held = pull((at) => (wanted === Infinity ? wanted : Math.ceil(passed[at]!) + 1));
    const returned = Math.min(wanted, held < wanted ? pull(() => Infinity) : held);
    execution.backend.spend(returned * Math.log2(this.inputs.length + 1) * execution.host.sortComparisonUs);
    return returned;
  }
}
