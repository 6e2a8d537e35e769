/** Reads and sorts its whole input before the first row, like ExecSort() in nodeSort.c. The costs follow tuplesort.c. */
import type { Expression } from "../../../expression/expression";
import { sum } from "../../../planner/cost";
import type { Sort } from "../../../planner/plan";
import { scopeOf } from "../../../planner/plan-walk";
import type { HostProfile } from "../../../settings/host";
import { typeCategory } from "../../../types/types";
import type { Execution } from "../../execution";
import { inputUs } from "../../expressions/cpu-time";
import type { Comparison } from "../../expressions/evaluator";
import { Rows, type Lookup } from "../../rows/rows";
import type { Tuple } from "../../rows/tuple";
import { Node, type Details } from "../node";
import type { Operator } from "../operator";
import { tapeBytes, tupleBytes } from "./tuple-sizes";

/** sizeof(SortTuple) */
const SORT_TUPLE_BYTES = 24;
/** The memtuples array that every sort starts with. */
const INITIAL_BYTES = 1024 * SORT_TUPLE_BYTES;
/** From tuplesort_merge_order(): the buffers that each run needs in a merge, and the limits on the runs in one merge. */
const MERGE_RUN_BYTES = 278_528;
const MINORDER = 6;
const MAXORDER = 500;

export const sort: Operator<Sort> = {
  rows: (plan, { rowsOf, evaluator }) => new SortedRows(rowsOf(plan.input), evaluator.order(plan.keys, scopeOf(plan))),
  init: (plan, { execution, inputs }) => new SortNode(execution, plan, inputs(plan.input)),
};

class SortedRows extends Rows {
  constructor(
    private readonly input: Rows,
    readonly compare: Comparison,
  ) {
    super();
  }

  override size(outer: Tuple): number {
    return this.input.size(outer);
  }

  lookup(key: Expression): Lookup | undefined {
    return this.input.lookup(key);
  }

  protected draw(outer: Tuple, limit: number): readonly Tuple[] {
    return this.input.sample(outer, limit);
  }
}

class SortNode extends Node<Sort> {
  private sorted = 0;
  private method: Details = {};

  protected override begin(): void {
    super.begin();
    this.sorted = this.children[0]!.next(Infinity);
    this.method = tuplesort(this.execution, this.plan, this.sorted, Infinity);
  }

  protected produce(wanted: number): number {
    return Math.min(wanted, this.sorted - this.returned);
  }

  protected override details(): Details {
    return this.method;
  }
}

/**
 * Each key is taken to leave half of the comparisons to the next. A numeric is abbreviated to an integer, but text in a
 * libc locale is not.
 */
export function sortComparisonUs(host: HostProfile, keys: readonly Expression[]): number {
  const keyUs = ({ type }: Expression): number =>
    host.sortComparisonUs + (typeCategory(type) === "text" ? host.varlenaUs : 0);
  return sum(keys.map((key, at) => keyUs(key) / 2 ** at));
}

/** Charges for sorting `rows` rows, at most `batchRows` at a time. Returns the method and the space for EXPLAIN. */
export function tuplesort(execution: Execution, plan: Sort, rows: number, batchRows: number): Details {
  const { backend, host, workMemBytes, participants } = execution;
  const { bound = Infinity } = plan;
  const memoryFor = (count: number): number => count * (tupleBytes(plan) + SORT_TUPLE_BYTES);
  const fits = (count: number): boolean => memoryFor(count) <= workMemBytes;
  const batch = Math.min(rows / participants, batchRows);
  const isTopN = fits(bound) && (batch > 2 * bound || (batch > bound && !fits(batch)));
  const kept = isTopN ? bound : batch;
  // Most rows lose their one comparison with the top of a bounded heap, and are never copied in.
  const entering = isTopN ? Math.min(rows, bound * (2 + Math.log(rows / bound))) : rows;
  const keys = plan.keys.slice(plan.presortedKeys).map(({ expression }) => expression);
  const rowUs =
    host.sortRowUs +
    inputUs(
      execution,
      plan.input,
      keys.filter(({ kind }) => kind === "column"),
    );
  backend.spend(rows * rowUs + (rows + entering * Math.log2(Math.max(1, kept))) * sortComparisonUs(host, keys));

  const described = (method: string, bytes: number, type: string): Details => ({
    "Sort Method": method,
    "Sort Space Used": Math.ceil(bytes / 1024),
    "Sort Space Type": type,
  });
  const memoryBytes = kept * tupleBytes(plan) + Math.max(INITIAL_BYTES, kept * SORT_TUPLE_BYTES);
  if (fits(kept)) return described(isTopN ? "top-N heapsort" : "quicksort", memoryBytes, "Memory");
  // Each pass writes every row and reads it back. The last one is merged as its rows are asked for.
  const order = Math.max(MINORDER, Math.min(MAXORDER, Math.floor(workMemBytes / MERGE_RUN_BYTES)));
  const passes = Math.ceil(Math.log(memoryFor(kept) / workMemBytes) / Math.log(order));
  execution.spill(
    passes * tapeBytes(rows, plan),
    (passes - 1) * tapeBytes(rows, plan) + tapeBytes(Math.min(rows, bound), plan),
  );
  return described("external merge", tapeBytes(kept, plan), "Disk");
}
