/** An index scan's visits to the heap and the visibility map, as in PostgreSQL 18's heapam_handler.c and visibilitymap.c. */
import type { Table } from "../../catalog/catalog";
import { HEAP_BLOCKS_PER_MAP_BLOCK } from "../../catalog/heap";
import type { Backend, Buffer, RelationFile } from "../backend";
import type { Execution } from "../execution";

/** The block in use stays pinned, so asking for it again is no access. */
class PinnedBlock {
  private buffer: Buffer | undefined;

  constructor(
    private readonly backend: Backend,
    public file: RelationFile,
  ) {}

  /** Returns whether that took an access. */
  switchTo(block: number): boolean {
    if (this.buffer?.block === block) return false;
    this.release();
    this.buffer = this.backend.readBuffer(this.file, block);
    return true;
  }

  release(): void {
    if (this.buffer) this.backend.release(this.buffer);
    this.buffer = undefined;
  }
}

export class HeapFetch {
  private readonly heapBlock: PinnedBlock;
  private readonly mapBlock: PinnedBlock;

  constructor(
    private readonly execution: Execution,
    private readonly table: Table,
  ) {
    this.heapBlock = new PinnedBlock(execution.backend, execution.heapFile(table));
    this.mapBlock = new PinnedBlock(execution.backend, execution.visibilityMapFile(table));
  }

  fetch(block: number): void {
    const { backend, host } = this.execution;
    backend.spend(host.heapFetchUs + (this.heapBlock.switchTo(block) ? host.heapPageUs : 0));
  }

  /** A map page that VACUUM has not made yet is not read, and means no. */
  isAllVisible(block: number): boolean {
    const mapBlock = Math.floor(block / HEAP_BLOCKS_PER_MAP_BLOCK);
    if (mapBlock < this.table.heap.visibilityMapBlocks) this.mapBlock.switchTo(mapBlock);
    return this.table.heap.isAllVisible(block);
  }

  /** Goes on with another view of what is cached. */
  reopen(heapFile: RelationFile): void {
    this.heapBlock.release();
    this.heapBlock.file = heapFile;
  }

  end(): void {
    this.heapBlock.release();
    this.mapBlock.release();
  }
}
