/**
 * What is cached when a query starts, for each value of scanlens.cache. It is a test on the block number, and not a
 * list of blocks, so a cached terabyte costs nothing to set up.
 */
import { uniform } from "../common/random";
import type { Settings } from "../settings/settings";
import type { FileKind, Residency } from "./relation-file";

/** `owner` is what the file stores, and is the same in every query that reads it. */
export type CacheState = (kind: FileKind, file?: { owner: object; blocks: number }) => Residency;

/** Arbitrary. It only keeps these draws independent of others. */
const SEED = 7;

/** The same for every block. */
export function everywhere(inSharedBuffers: boolean, inPageCache: boolean): Residency {
  return { inSharedBuffers: () => inSharedBuffers, inPageCache: () => inPageCache };
}

/**
 * "warm" starts cold, since the query is run twice. A number is the share of the heap in shared buffers, beside the
 * indexes.
 */
export function cacheStateOf(cache: Settings["scanlens.cache"]): CacheState {
  if (cache === "cold" || cache === "warm") return () => everywhere(false, false);
  if (cache === "os") return () => everywhere(false, true);
  const share = cache === "indexes" ? 0 : cache;
  const heap = { inSharedBuffers: (block: number) => uniform(SEED, block) < share, inPageCache: () => false };
  return (kind) => (kind === "heap" ? heap : everywhere(true, false));
}
