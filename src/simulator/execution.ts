/** What the nodes of one query share: the backend, its open files, and what has been assumed along the way. */
import type { Assumption, Index, Table } from "../catalog/catalog";
import type { RowSet } from "../catalog/layout/row-set";
import { matching } from "../catalog/matching";
import { deparse } from "../expression/deparse";
import type { Expression } from "../expression/expression";
import { subexpressions } from "../expression/tree";
import { selectivity } from "../planner/selectivity/clauses";
import { resolveHost, type HostProfile } from "../settings/host";
import type { DeviceProfile } from "../settings/profile";
import type { Settings } from "../settings/settings";
import { Backend } from "./backend";
import type { CacheState } from "./cache-state";
import type { FileKind, RelationFile } from "./relation-file";

export interface Conditions {
  settings: Settings;
  device: DeviceProfile;
  /** Polled now and then. Once it is true, the simulation throws Cancelled. */
  cancelled?: () => boolean;
  /** The most work that a scan may take before it is extrapolated. */
  workLimit?: number;
}

export class Cancelled extends Error {}

export class Execution {
  readonly settings: Settings;
  readonly host: HostProfile;
  readonly backend: Backend;
  readonly assumptions = new Map<string, Assumption>();
  extrapolated = false;
  private readonly files = new Map<object, RelationFile>();

  constructor(
    readonly conditions: Conditions,
    readonly cacheState: CacheState,
  ) {
    this.settings = conditions.settings;
    this.host = resolveHost(this.settings);
    this.backend = new Backend(this.settings, conditions.device, this.host);
  }

  heapFile(table: Table): RelationFile {
    return this.file(table.heap, "heap", table.heap.blocks);
  }

  visibilityMapFile(table: Table): RelationFile {
    return this.file(table, "visibilityMap", table.heap.visibilityMapBlocks);
  }

  indexFile(index: Index): RelationFile {
    return this.file(index, "index", index.btree.blocks);
  }

  assume(assumption: Assumption): void {
    this.assumptions.set(assumption.text, assumption);
  }

  checkForInterrupts(): void {
    if (this.conditions.cancelled?.()) throw new Cancelled();
  }

  /** The rows that pass. Where that cannot be worked out, the planner's estimate is believed. */
  matching(table: Table, conditions: readonly Expression[]): RowSet {
    for (const part of conditions.flatMap(subexpressions)) this.noteLookup(table, part);
    return matching(table, conditions, (condition) => {
      const share = selectivity({ table, clauses: [] }, [condition]);
      const percent = (100 * share).toLocaleString("en-US", { maximumSignificantDigits: 2 });
      const text = `${deparse(condition)} cannot be evaluated, and is taken to keep ${percent}% of the rows at random.`;
      this.assume({ text, source: "the planner's estimate" });
      return share;
    });
  }

  private noteLookup(table: Table, part: Expression): void {
    const subject =
      part.kind === "in" || (part.kind === "comparison" && part.operator === "=") ? part.args[0] : undefined;
    if (!subject || (table.column(subject)?.fidelity ?? "derived") === "derived") return;
    const text = `The exact values of ${deparse(subject)} are not known, so each one looked up is taken to be a typical one that exists.`;
    this.assume({ text, source: "the query" });
  }

  private file(owner: object, kind: FileKind, blocks: number): RelationFile {
    if (!this.files.has(owner)) this.files.set(owner, this.backend.open(kind, blocks, this.cacheState(kind)));
    return this.files.get(owner)!;
  }
}
