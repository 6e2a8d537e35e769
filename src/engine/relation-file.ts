/** One fork of a relation, stored in 1 GB segments as PostgreSQL's md.c does. */
import { BlockMap } from "./block-map";

export type FileKind = "heap" | "index" | "visibilityMap";

/** Which blocks of a file are cached at the start. A cache asks only about blocks that it has never held. */
export interface Residency {
  inSharedBuffers(block: number): boolean;
  inPageCache(block: number): boolean;
}

/** RELSEG_SIZE */
export const SEGMENT_BLOCKS = 131072;

export class RelationFile {
  /** Where shared buffers and the page cache hold each block. So a file belongs to one Server. */
  readonly bufferMapping: BlockMap;
  readonly pageCacheMapping: BlockMap;

  constructor(
    readonly kind: FileKind,
    readonly blocks: number,
    readonly residency: Residency,
  ) {
    this.bufferMapping = new BlockMap(blocks);
    this.pageCacheMapping = new BlockMap(blocks);
  }
}

export function segmentOf(block: number): number {
  return Math.floor(block / SEGMENT_BLOCKS);
}
