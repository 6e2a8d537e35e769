/** The nodes that keep their input's rows: nodeMaterial.c, nodeHash.c and nodeMemoize.c in PostgreSQL 18. */
import type { Plan, Store } from "../../../planner/plan";
import { outerAliasesOf } from "../../../planner/plan-walk";
import type { Execution } from "../../execution";
import type { Tuple } from "../../rows/tuple";
import { Node, type Details } from "../node";
import { spilledBytes, STORED_OVERHEAD_BYTES, tapeBytes, tupleBytes } from "./tuple-sizes";

/** Filled only as far as someone has read. It is kept from loop to loop, unless its plan has parameters. */
export class Tuplestore {
  private rows = 0;
  private readonly hasParameters: boolean;

  constructor(
    private readonly execution: Execution,
    private readonly plan: Plan,
    readonly input: Node,
  ) {
    this.hasParameters = outerAliasesOf(plan).size > 0;
  }

  rewind(parameters: Tuple): void {
    if (!this.hasParameters) return;
    this.input.rescan(parameters);
    this.rows = 0;
  }

  /** Reads on from a position, and returns how many rows there were. */
  read(position: number, wanted: number): number {
    const { execution, plan } = this;
    const stored = Math.min(wanted, this.rows - position);
    const added = this.input.next(wanted - stored);
    this.rows += added;
    execution.backend.spend(stored * execution.host.joinRowUs + added * execution.host.storeRowUs);
    if (this.rows * (tupleBytes(plan) + STORED_OVERHEAD_BYTES) > execution.workMemBytes)
      execution.spill(tapeBytes(added, plan), tapeBytes(stored, plan));
    return stored + added;
  }
}

export class MaterializeNode extends Node<Store> {
  private readonly store = new Tuplestore(this.execution, this.plan.input, this.children[0]!);

  protected override begin(): void {
    this.store.rewind(this.parameters);
  }

  protected produce(wanted: number): number {
    return this.store.read(this.returned, wanted);
  }
}

const BUCKET_BYTES = 8;
const MIN_BUCKETS = 1024;

function powerOfTwo(atLeast: number): number {
  return 2 ** Math.max(0, Math.ceil(Math.log2(atLeast)));
}

/** Omitted: the skew table, and the rows that are written twice when the batches grow on the way. */
export class HashNode extends Node<Store> {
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
