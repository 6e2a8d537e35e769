/** A node that turns each row of its first input into any number of rows, with no I/O of its own for each. */
import type { Plan } from "../../planner/plan";
import { Expansion, isTooCostly, PATIENCE_ROWS } from "../rows/expansion";
import { Cursor, SAMPLE_ROWS, type Rows } from "../rows/rows";
import { weightOf, type Tuple } from "../rows/tuple";
import { Node } from "./node";

export abstract class Sieve<P extends Plan> extends Node<P> {
  protected abstract readonly inputRows: Rows;
  /** The input rows pulled so far, and the last of them if it is known. */
  protected pulled = 0;
  protected last: () => Tuple | undefined = () => undefined;
  private readonly rows = this.execution.contents.ungated(this.plan);
  private cursor!: Cursor;
  /** The input rows looked at so far, and the rows that they give. */
  private seen = 0;
  private made = 0;
  /** The effort of that, and whether it has grown too great to go on row by row. */
  private spent = 0;
  private hasGivenUp = false;

  protected override begin(): void {
    this.rescanInput();
    this.cursor = new Cursor(this.inputRows, this.parameters);
    this.pulled = this.seen = this.made = this.spent = 0;
    this.hasGivenUp = false;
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

  /** Finds how much input gives `total` rows: by looking at each row if that is soon, and otherwise from the samples. */
  private lookAhead(total: number): void {
    const { rows, parameters } = this;
    const expansion = rows instanceof Expansion && rows.input === this.inputRows ? rows : undefined;
    const { effort } = this.execution.contents.evaluator;
    const hadGivenUp = this.hasGivenUp;
    for (let left = expansion && total - this.made < PATIENCE_ROWS ? PATIENCE_ROWS : 0; left > 0; left--) {
      if (this.made >= total || this.seen === Infinity) return;
      this.hasGivenUp ||= isTooCostly(this.spent, this.made);
      if (this.hasGivenUp) break;
      this.spent -= effort.rows;
      const tuple = this.cursor.at(this.seen);
      this.last = () => tuple;
      this.seen += tuple ? 1 : Infinity;
      this.made += tuple ? weightOf(expansion!.expand(tuple, SAMPLE_ROWS)) : 0;
      this.spent += effort.rows;
      this.execution.effort.items += 1;
    }
    if (this.made >= total || this.seen === Infinity) return;
    const size = rows.size(parameters);
    const inputs =
      total > size
        ? Infinity
        : expansion && !hadGivenUp
          ? expansion.inputsBefore(parameters, total - 1) + 1
          : (total / size) * this.inputRows.size(parameters);
    this.seen = Math.max(this.seen, Math.ceil(inputs));
    this.made = Math.max(this.made, Math.min(total, size));
    this.last = () => (inputs === Infinity ? undefined : this.inputRows.around(parameters, this.seen - 1));
  }
}
