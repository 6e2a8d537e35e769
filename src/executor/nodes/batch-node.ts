/**
 * The base of nodes that turn each row of their first input into any number of rows, and do no I/O of their own for it.
 * Such a node works out how many input rows it needs for the rows that are asked of it, and pulls them in one call.
 */
import type { Plan } from "../../planner/plan";
import { FlatMapRows, isTooCostly, MAX_LOOKAHEAD_ROWS } from "../rows/flat-map";
import { Cursor, SAMPLE_ROWS, type Rows } from "../rows/rows";
import { weightOf, type Tuple } from "../rows/tuple";
import { Node } from "./node";

export abstract class BatchNode<P extends Plan> extends Node<P> {
  protected abstract readonly inputRows: Rows;
  /** The input rows pulled so far, and the last of them if it is known. */
  protected pulled = 0;
  protected last: () => Tuple | undefined = () => undefined;
  private readonly rows = this.execution.planRows.rowsIfRun(this.plan);
  private cursor!: Cursor;
  /** The input rows looked at so far, and the rows that they give. */
  private seen = 0;
  private made = 0;
  /** The table rows that this has examined, and whether they are too many to go on row by row. */
  private examined = 0;
  private isSampling = false;

  protected override begin(): void {
    this.rescanInput();
    this.cursor = new Cursor(this.inputRows, this.parameters);
    this.pulled = this.seen = this.made = this.examined = 0;
    this.isSampling = false;
    this.last = () => undefined;
  }

  protected produce(wanted: number): number {
    const total = this.returned + wanted;
    if (this.rows === this.inputRows) return this.pull(wanted);
    this.lookAhead(total);
    this.pulled += this.pull(this.seen - this.pulled);
    return Math.max(0, Math.min(total, Math.round(this.made)) - this.returned);
  }

  protected rescanInput(): void {
    this.children[0]!.rescan(this.parameters);
  }

  protected pull(wanted: number): number {
    return this.children[0]!.next(wanted);
  }

  /** Finds how much input gives `total` rows: exactly if that takes few rows, and otherwise from the samples. */
  private lookAhead(total: number): void {
    const { rows, parameters } = this;
    const flatMap = rows instanceof FlatMapRows && rows.input === this.inputRows ? rows : undefined;
    const { effort } = this.execution.planRows.evaluator;
    const wasSampling = this.isSampling;
    for (let left = flatMap && total - this.made < MAX_LOOKAHEAD_ROWS ? MAX_LOOKAHEAD_ROWS : 0; left > 0; left--) {
      if (this.made >= total || this.seen === Infinity) return;
      this.isSampling ||= isTooCostly(this.examined, this.made);
      if (this.isSampling) break;
      this.examined -= effort.rows;
      const tuple = this.cursor.at(this.seen);
      this.last = () => tuple;
      this.seen += tuple ? 1 : Infinity;
      this.made += tuple ? weightOf(flatMap!.expand(tuple, SAMPLE_ROWS)) : 0;
      this.examined += effort.rows;
      this.execution.effort.items += 1;
    }
    if (this.made >= total || this.seen === Infinity) return;
    const size = rows.size(parameters);
    const estimate = (): number => {
      if (total > size) return Infinity;
      if (flatMap && !wasSampling) return flatMap.inputsBefore(parameters, total - 1) + 1;
      return (total / size) * this.inputRows.size(parameters);
    };
    const inputs = estimate();
    this.seen = Math.max(this.seen, Math.ceil(inputs));
    this.made = Math.max(this.made, Math.min(total, size));
    this.last = () => (inputs === Infinity ? undefined : this.inputRows.around(parameters, this.seen - 1));
  }
}
