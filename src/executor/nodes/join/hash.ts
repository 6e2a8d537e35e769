/**
 * Builds a hash join's table, like MultiExecHash() in nodeHash.c. Omitted: the skew table, and the rows that are
 * written twice when the number of batches grows on the way.
 */
import type { Plan, MaterializingPlan } from "../../../planner/plan";
import { spilledBytes, STORED_OVERHEAD_BYTES, tupleBytes } from "../materialize/tuple-sizes";
import { Node, type Details } from "../node";
import { inputRows, type Operator } from "../operator";

export const hash: Operator<MaterializingPlan> = {
  rows: inputRows,
  init: (plan, { execution, inputs }) => new HashNode(execution, plan, inputs(plan.input)),
};

/** A bucket is a pointer, and ExecChooseHashTableSize() never makes fewer than MIN_BUCKETS. */
const BUCKET_BYTES = 8;
const MIN_BUCKETS = 1024;

function powerOfTwo(atLeast: number): number {
  return 2 ** Math.max(0, Math.ceil(Math.log2(atLeast)));
}

export class HashNode extends Node<MaterializingPlan> {
  table = { rows: 0, batches: 1, buckets: MIN_BUCKETS, bytes: 0 };

  protected produce(): number {
    const { execution, plan } = this;
    const { backend, host, participants } = execution;
    const [input] = this.children as [Node];
    const rows = input.next(Infinity);
    // Unless they share one, each process of a parallel plan builds a table of its own.
    const copies = plan.parallelAware ? 1 : participants;
    for (let copy = 1; copy < copies; copy++) {
      input.rescan(this.parameters);
      input.next(Infinity);
    }
    this.totals.loops += copies - 1;

    const memoryBytes = (execution.hashMemBytes * participants) / copies;
    const rowBytes = tupleBytes(plan) + STORED_OVERHEAD_BYTES;
    const bucketsFor = (count: number): number => Math.max(MIN_BUCKETS, powerOfTwo(count));
    const fits = rows * rowBytes + bucketsFor(rows) * BUCKET_BYTES <= memoryBytes;
    const buckets = bucketsFor(fits ? rows : memoryBytes / (rowBytes + BUCKET_BYTES));
    const batches = fits ? 1 : Math.max(2, powerOfTwo((rows * rowBytes) / (memoryBytes - buckets * BUCKET_BYTES)));
    this.table = { rows, batches, buckets, bytes: (rows * rowBytes) / batches + buckets * BUCKET_BYTES };
    backend.spend(copies * rows * host.storeRowUs);
    execution.spill(copies * this.laterBatchBytes(rows, plan), 0);
    return copies * rows;
  }

  /** Of so many rows, those of every batch but the first wait in temporary files. */
  laterBatchBytes(rows: number, plan: Plan): number {
    return spilledBytes(rows * (1 - 1 / this.table.batches), plan);
  }

  protected override details(): Details {
    const { buckets, batches, bytes } = this.table;
    return { "Hash Buckets": buckets, "Hash Batches": batches, "Peak Memory Usage": Math.ceil(bytes / 1024) };
  }
}
