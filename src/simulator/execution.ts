/** What the nodes of one query share: the backend, its open files, and the rows that the plan makes. */
import type { Table } from "../catalog/catalog";
import { resolveHost, type HostProfile } from "../settings/host";
import { BLOCK_BYTES, type DeviceProfile } from "../settings/profile";
import type { Settings } from "../settings/settings";
import { Backend } from "./backend";
import type { CacheState } from "./cache-state";
import { FillingCaches } from "./filling";
import type { HeapVisits } from "./heap-visits";
import type { FileKind, RelationFile } from "./relation-file";
import type { Contents } from "./rows/contents";

export interface Conditions {
  settings: Settings;
  device: DeviceProfile;
  /** The most work that a scan may take before it is extrapolated. */
  workLimit?: number;
}

export class Execution {
  readonly settings: Settings;
  readonly host: HostProfile;
  readonly backend: Backend;
  readonly filling: FillingCaches;
  /** Blocks of temporary files. */
  readonly temp = { read: 0, written: 0 };
  /** What simulating has taken: rows and index entries looked at, and the work that the counters show but was filled in. */
  readonly effort = { items: 0, skipped: 0 };
  extrapolated = false;
  /** The processes that share the work of the node that is running. */
  participants = 1;
  private readonly files = new Map<object, RelationFile>();

  constructor(
    readonly conditions: Conditions,
    readonly cacheState: CacheState,
    readonly contents: Contents,
  ) {
    this.settings = conditions.settings;
    this.host = resolveHost(this.settings);
    this.backend = new Backend(this.settings, conditions.device, this.host);
    this.filling = new FillingCaches(this.settings);
  }

  get workMemBytes(): number {
    return this.settings.work_mem * 1024;
  }

  get hashMemBytes(): number {
    return this.workMemBytes * this.settings.hash_mem_multiplier;
  }

  /** For a second run, on the caches that the first has left. */
  restart(): void {
    this.backend.restart();
    this.temp.read = this.temp.written = this.effort.items = 0;
  }

  heapFile({ heap }: Pick<Table, "heap">): RelationFile {
    return this.file(heap, "heap", heap.blocks);
  }

  visibilityMapFile(table: Table): RelationFile {
    return this.file(table, "visibilityMap", table.heap.visibilityMapBlocks);
  }

  /** By heap. */
  heapVisits(): Map<object, HeapVisits> {
    return new Map([...this.files].map(([owner, file]) => [owner, this.backend.trace.heapVisits(file)]));
  }

  /** `owner` is the same object each time. */
  file(owner: object, kind: FileKind, blocks: number): RelationFile {
    if (!this.files.has(owner))
      this.files.set(owner, this.backend.open(kind, blocks, this.filling.watch(this.cacheState(kind))));
    return this.files.get(owner)!;
  }

  /** Temporary files are buffered. What the page cache cannot hold goes to the device and back, at its full rate. */
  spill(writtenBytes: number, readBytes: number): void {
    const [written, read] = [Math.ceil(writtenBytes / BLOCK_BYTES), Math.ceil(readBytes / BLOCK_BYTES)];
    if (written + read === 0) return;
    this.temp.written += written;
    this.temp.read += read;
    const uncached =
      Math.max(0, Math.max(written, read) - this.settings["scanlens.page_cache"]) / Math.max(written, read);
    const deviceUs = (uncached * (writtenBytes + readBytes)) / this.conditions.device.maxMbPerSecond;
    this.backend.spend(written * this.host.tempWriteBlockUs + read * this.host.tempReadBlockUs + deviceUs);
    const text =
      "Temporary files stay in the page cache as far as they fit, and nothing waits for them to be written out.";
    this.contents.beliefs.assume({ text, source: "the simulator" });
  }
}
