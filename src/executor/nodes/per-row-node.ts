/**
 * The base of nodes that do I/O for each row of their first input. A long loop is simulated in windows and
 * extrapolated, like a long scan.
 */
import type { Plan } from "../../planner/plan";
import { runScan } from "../../sampling/extrapolation";
import type { FlatMapRows } from "../rows/flat-map";
import { Cursor } from "../rows/rows";
import type { Tuple } from "../rows/tuple";
import { Node } from "./node";

/** Simulating one input row takes about as long as this many index entries. */
const INPUT_ROW_WORK = 100;

export abstract class PerRowNode<P extends Plan> extends Node<P> {
  protected abstract readonly rows: FlatMapRows;
  private cursor!: Cursor;
  private tuple: Tuple | undefined;
  private visited = 0;
  private pulled = 0;

  /** Starts on the next row of the input. */
  protected abstract visit(tuple: Tuple): void;

  /** Returns up to `wanted` more of the rows that the current input row gives. */
  protected abstract resume(wanted: number): number;

  protected override begin(): void {
    this.children[0]!.rescan(this.parameters);
    this.cursor = new Cursor(this.rows.input, this.parameters);
    this.tuple = undefined;
    this.visited = this.pulled = 0;
  }

  /** Reads the whole input ahead, so that its windows and this node's do not disturb each other. */
  protected pullAll(): void {
    this.pulled = this.children[0]!.next(Infinity);
  }

  protected produce(wanted: number): number {
    const { execution, rows, parameters } = this;
    const [input, ...others] = this.children as [Node, ...Node[]];
    let found = this.tuple ? this.resume(wanted) : 0;
    if (found === wanted) return found;
    const needed = (): number => rows.inputsBefore(parameters, this.returned + wanted - 1) + 1;
    let since = this.visited;
    const whole = runScan(execution, {
      progress: () => this.visited,
      tallies: () => [...this.sums(), ...others.flatMap((child) => child.tallies())],
      step: (sampling) => {
        if (!sampling && this.pulled <= this.visited) {
          if (input.next(1) === 0) return false;
          this.pulled += 1;
        }
        found += this.nextInputRow(sampling ? Infinity : wanted - found);
        return sampling || found < wanted;
      },
      stop: () => Math.min(wanted === Infinity ? wanted : needed(), rows.input.size(parameters)),
      jump: (to) => {
        execution.filling.skip((to - this.visited) / (this.visited - since));
        this.visited = since = to;
      },
    });
    if (whole) return found;
    // The input is charged apart from the windows, so that it counts its own rows and blocks.
    const left = Math.max(0, rows.size(parameters) - this.returned);
    this.pulled += input.next(wanted > left ? Infinity : this.visited - this.pulled);
    return Math.min(wanted, left);
  }

  private nextInputRow(wanted: number): number {
    this.execution.effort.items += INPUT_ROW_WORK;
    // Where the input's rows are known only from a sample, it may return a few more than the cursor finds.
    this.tuple = this.cursor.at(this.visited++) ?? this.tuple;
    if (!this.tuple) return 0;
    this.visit(this.tuple);
    return this.resume(wanted);
  }
}
