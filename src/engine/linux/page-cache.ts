/**
 * Linux's page cache (mm/filemap.c), in whole 8 kB blocks. A block counts as cached from the moment that its read is submitted.
 * Omitted: the active and inactive lists (the oldest block goes first), and other users of memory.
 */
import type { RelationFile } from "../relation-file";

/** What brought a block in. It becomes "cache" once PostgreSQL has read it. */
export type Origin = "cache" | "readAhead" | "demand";

/** PG_readahead, on a folio that starts at `block`. Reading any block of that folio starts the next window. */
export interface Marker {
  readonly block: number;
  set: boolean;
}

/** An index into the cache's arrays. An object for each page would keep the garbage collector busy. */
export type Page = number;

export const ABSENT: Page = -1;

export class PageCache {
  /**
   * The arrays are circular. A file's mapping has the serial number of a block's insertion, which tells if it is still
   * here.
   */
  readonly readyAtUs: number[] = [];
  readonly origins: Origin[] = [];
  readonly markers: (Marker | undefined)[] = [];
  private insertions = 0;

  constructor(readonly capacityBlocks: number) {}

  has(file: RelationFile, block: number): boolean {
    const serial = file.pageCacheMapping.get(block);
    return serial === 0 ? file.residency.inPageCache(block) : this.survives(serial);
  }

  /** A block that was cached from the start takes up room from its first use. */
  find(file: RelationFile, block: number): Page {
    const serial = file.pageCacheMapping.get(block);
    if (serial === 0) return file.residency.inPageCache(block) ? this.insert(file, block, 0, "cache") : ABSENT;
    return this.survives(serial) ? (serial - 1) % this.capacityBlocks : ABSENT;
  }

  insert(file: RelationFile, block: number, readyAtUs: number, origin: Origin): Page {
    const page = this.insertions % this.capacityBlocks;
    this.readyAtUs[page] = readyAtUs;
    this.origins[page] = origin;
    this.markers[page] = undefined;
    file.pageCacheMapping.set(block, ++this.insertions);
    return page;
  }

  private survives(serial: number): boolean {
    return this.insertions - serial < this.capacityBlocks;
  }
}
