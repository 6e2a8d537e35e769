/** What is cached when a query starts. These are predicates, so a cached terabyte costs nothing to set up. */
import { uniform } from "../common/random";
import type { Settings } from "../settings/settings";
import type { FileKind, Residency } from "./relation-file";

export type CacheState = (kind: FileKind) => Residency;

export function everywhere(inSharedBuffers: boolean, inPageCache: boolean): Residency {
  return { inSharedBuffers: () => inSharedBuffers, inPageCache: () => inPageCache };
}

/** A warm run starts cold, and is measured the second time. */
export function cacheStateOf(cache: Settings["scanlens.cache"]): CacheState {
  if (cache === "cold" || cache === "warm") return () => everywhere(false, false);
  if (cache === "os") return () => everywhere(false, true);
  const share = cache === "indexes" ? 0 : cache;
  const heap = { inSharedBuffers: (block: number) => uniform(7, block) < share, inPageCache: () => false };
  return (kind) => (kind === "heap" ? heap : everywhere(true, false));
}
