/** Stored rows that can be read more than once, as in tuplestore.c. Beyond work_mem they go to a temporary file. */
import type { Plan } from "../../../planner/plan";
import { outerAliasesOf } from "../../../planner/plan-walk";
import type { Execution } from "../../execution";
import type { Tuple } from "../../rows/tuple";
import type { Node } from "../node";
import { STORED_OVERHEAD_BYTES, tapeBytes, tupleBytes } from "./tuple-sizes";

/** It is filled only as far as someone has read, and kept across rescans unless its plan has parameters. */
export class Tuplestore {
  private rows = 0;
  private readonly hasParameters: boolean;

  constructor(
    private readonly execution: Execution,
    private readonly plan: Plan,
    private readonly input: Node,
  ) {
    this.hasParameters = outerAliasesOf(plan).size > 0;
  }

  rescan(parameters: Tuple): void {
    if (!this.hasParameters) return;
    this.input.rescan(parameters);
    this.rows = 0;
  }

  /** Reads from a position, fetching from the input what is not stored yet. Returns how many rows there were. */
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
