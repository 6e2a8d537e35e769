/** A pass over some blocks of a file through a read stream, for work that is no scan node's. */
import type { RelationFile } from "../../engine/relation-file";
import { runScan } from "../../sampling/extrapolation";
import type { Execution } from "../execution";

/** Reads `count` blocks, each `stride` after the one before, and spends `pageUs` on each. */
export function readBlocks(execution: Execution, file: RelationFile, count: number, pageUs: number, stride = 1): void {
  const { backend } = execution;
  const blockAt = (at: number): number => Math.floor(at * stride);
  let [requested, consumed] = [0, 0];
  const stream = backend.beginReading(
    file,
    () => (requested < count ? blockAt(requested++) : undefined),
    "sequential",
    backend.prefetchStats(),
  );
  runScan(execution, {
    progress: () => consumed,
    tallies: () => [],
    step: () => {
      if (stream.next() === undefined) return false;
      backend.spend(pageUs);
      return ++consumed < count;
    },
    stop: () => count,
    jump: (to) => {
      requested += to - consumed;
      if (requested < count) backend.skip(file, blockAt(consumed), blockAt(requested));
      consumed = to;
    },
  });
  stream.end();
}
