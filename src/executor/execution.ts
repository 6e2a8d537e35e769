/** What the nodes of one running query share, like EState in execnodes.h: its backend, its open files and its rows. */
import { LeafCache } from "../access/btree/scan/leaf-cache";
import type { Table } from "../schema/catalog";
import type { TableData } from "../data/table-data";
import type { HostProfile } from "../settings/host";
import { BLOCK_BYTES, type DeviceProfile } from "../settings/profile";
import type { Settings } from "../settings/settings";
import { Backend } from "../engine/backend";
import type { CacheState } from "../engine/cache-state";
import { zeroCounters } from "../engine/counters";
import { Server } from "../engine/server";
import { FillingCaches } from "../sampling/filling";
import { Usage } from "../sampling/usage";
import type { HeapVisits } from "../engine/heap-visits";
import type { FileKind, RelationFile, Residency } from "../engine/relation-file";
import type { Participants } from "./parallel";
import type { PlanRows } from "./rows/plan-rows";
import type { RowSetCache } from "./rows/row-set-cache";
import type { Written } from "../access/page-writer";
import { TableWriter } from "./write/table-writer";

export interface Conditions {
  settings: Settings;
  device: DeviceProfile;
  /** The most work that a scan may take before it is extrapolated. */
  workLimit?: number;
  /** Stands in for scanlens.cache. */
  cacheState?: CacheState;
  /** Tells apart the runs of a statement whose new values are not known. */
  seed?: number;
  /** These are shared by the simulations of one workspace. */
  rowSetCache?: RowSetCache;
  leafCache?: LeafCache;
}

export class Execution {
  readonly settings: Settings;
  readonly host: HostProfile;
  backend: Backend;
  /** Read totals here. The backend's counters have only what was simulated. */
  usage: Usage;
  readonly leafCache: LeafCache;
  readonly filling: FillingCaches;
  /** Blocks of temporary files. */
  readonly temp = { read: 0, written: 0 };
  /** The rows and index entries that simulating has looked at, by which sampling judges its own cost. */
  readonly effort = { items: 0 };
  /** Whether any scan or loop was sampled, and not simulated whole. */
  extrapolated = false;
  /** The processes that share the work of the node that is running. */
  participants = 1;
  /** Their backends, under a Gather that has several. */
  parallel: Participants | undefined;
  /** The usage under Gather nodes whose time is not to be divided among the processes. */
  readonly undivided = zeroCounters();
  readonly server: Server;
  /** What has been written to each relation. */
  written: Written[] = [];
  private readonly writers = new Map<Table, TableWriter>();
  private readonly files = new Map<object, RelationFile>();

  constructor(
    readonly conditions: Conditions,
    readonly cacheState: CacheState,
    readonly planRows: PlanRows,
  ) {
    this.settings = conditions.settings;
    this.server = new Server(this.settings, conditions.device);
    this.host = this.server.host;
    this.backend = new Backend(this.server);
    this.usage = new Usage(this.backend.counters);
    this.leafCache = conditions.leafCache ?? new LeafCache();
    this.filling = new FillingCaches(this.settings);
  }

  get workMemBytes(): number {
    return this.settings.work_mem * 1024;
  }

  get hashMemBytes(): number {
    return this.workMemBytes * this.settings.hash_mem_multiplier;
  }

  /** Starts a new backend for a second run, on the caches that the first has left. */
  restart(): void {
    this.server.runUntilIdle();
    this.backend = new Backend(this.server);
    this.usage = new Usage(this.backend.counters);
    this.temp.read = this.temp.written = this.effort.items = 0;
    this.written = [];
    this.writers.clear();
  }

  /** All the nodes that write to a table share its free space and its changed pages. */
  writerOf(table: Table): TableWriter {
    if (!this.writers.has(table)) this.writers.set(table, new TableWriter(this, table, this.conditions.seed ?? 0));
    return this.writers.get(table)!;
  }

  /** Each row that was written to the table, or to a partition of it, stands for `scale` of them. */
  finishWrites({ whole }: Table, scale: number): void {
    for (const [table, writer] of this.writers) if (table.whole.name === whole.name) writer.finish(scale);
  }

  heapFile({ heap }: Pick<TableData, "heap">): RelationFile {
    return this.file(heap, "heap", heap.blocks);
  }

  visibilityMapFile(table: Table): RelationFile {
    return this.file(table, "visibilityMap", table.data.heap.visibilityMapBlocks);
  }

  /** The blocks visited in each open file, by the file's owner. */
  heapVisits(): Map<object, HeapVisits> {
    return new Map([...this.files].map(([owner, file]) => [owner, this.backend.trace.heapVisits(file)]));
  }

  /** Opens a file at its first use. `owner` identifies it: the heap, index or table that it stores. */
  file(owner: object, kind: FileKind, blocks: number, residency?: Residency): RelationFile {
    if (!this.files.has(owner))
      this.files.set(
        owner,
        this.backend.open(kind, blocks, this.filling.watch(residency ?? this.cacheState(kind, { owner, blocks }))),
      );
    return this.files.get(owner)!;
  }

  /**
   * Writes and reads a temporary file, as buffile.c does. What the page cache cannot hold moves at the device's full
   * rate.
   */
  spill(writtenBytes: number, readBytes: number): void {
    const [written, read] = [Math.ceil(writtenBytes / BLOCK_BYTES), Math.ceil(readBytes / BLOCK_BYTES)];
    if (written + read === 0) return;
    this.temp.written += written;
    this.temp.read += read;
    const uncachedShare =
      Math.max(0, Math.max(written, read) - this.settings["scanlens.page_cache"]) / Math.max(written, read);
    const deviceUs = (uncachedShare * (writtenBytes + readBytes)) / this.conditions.device.maxMbPerSecond;
    this.backend.spend(written * this.host.tempWriteBlockUs + read * this.host.tempReadBlockUs + deviceUs);
    const text =
      "Temporary files stay in the page cache as far as they fit, and nothing waits for them to be written out.";
    this.planRows.dataReader.assume({ text, source: "the simulator" });
  }
}
