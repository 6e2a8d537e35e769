/** The one line above a query. The time comes first, because a narrow editor cuts off the end of the line. */
import {
  formatBytes,
  formatCount,
  formatCounted,
  formatFactor,
  formatRange,
  formatRoughly,
  formatShare,
  formatTime,
} from "./format";
import type { Benchmark, Lock, Prefetch, Summary, Writes } from "./prediction";

export function lensOf(
  summary: Summary,
  prefetch: Prefetch,
  benchmark: Benchmark | undefined,
  writes?: Writes,
): string {
  const { assumedRows, unreleased, partial } = summary;
  return [
    ...(writes?.effect ? ofUtility(summary, writes.effect, writes) : ofQuery(summary, prefetch, benchmark, writes)),
    ...(partial ? ["partial"] : []),
    ...(unreleased ? ["unreleased patch"] : []),
    ...(assumedRows === undefined ? [] : [`assuming ${formatCount(assumedRows)} rows`]),
  ].join(" · ");
}

/** For DDL it is the lock that matters most. */
function ofUtility(
  { cache, device }: Summary,
  { verb, bytes }: NonNullable<Writes["effect"]>,
  { locks, walBytes }: Writes,
): string[] {
  const [{ blocks = "no reads or writes", durationMs }] = locks as [Lock];
  return [
    bytes > 0 ? `${verb} ${formatBytes(bytes)}` : verb,
    `blocks ${blocks} ≈ ${formatTime(durationMs)}`,
    ...(bytes > 0 ? [`${formatBytes(walBytes)} of WAL`, `${cache} on ${device}`] : []),
  ];
}

function ofQuery(summary: Summary, prefetch: Prefetch, benchmark: Benchmark | undefined, writes?: Writes): string[] {
  const { scan, readBytes, timeMs, cache, device } = summary;
  const io = [readsOf(summary), ...(readBytes > 0 && !writes ? [prefetching(summary, prefetch)] : [])];
  const spread = benchmark ? ` ± ${formatTime(benchmark.stddevMs)}` : "";
  const { costliest, tempBytes } = summary;
  return [
    `≈ ${formatTime(timeMs)}${spread} ${cache} on ${device}`,
    ...(benchmark ? [`${formatRoughly(benchmark.tps)} tps`] : []),
    costliest ? `${costliest.scans} scans, costliest ${scan} on ${costliest.table}` : scan,
    ...io,
    ...(tempBytes > 0 ? [`spills ${formatBytes(tempBytes)}`] : []),
    ...(writes ? [`dirties ${formatCounted(writes.dirtied, "page")}`, `${formatBytes(writes.walBytes)} of WAL`] : []),
  ];
}

function readsOf({ range, reads, readBytes, hits }: Summary): string {
  if (range.unknown) return `${formatRange(range)} reads`;
  if (readBytes === 0) return `no reads, ${formatCounted(hits, "hit")}`;
  return `${formatCounted(reads, "read")} (${formatBytes(readBytes)})`;
}

function prefetching({ prefetchDistance }: Summary, prefetch: Prefetch): string {
  const { shareOfRuns = 1 } = prefetch;
  if (prefetchDistance !== undefined) {
    const when = shareOfRuns < 1 ? ` in ${formatShare(shareOfRuns)} of runs` : "";
    return `prefetch distance ${formatCount(prefetchDistance)}${when}`;
  }
  const remark = withoutPrefetch(prefetch);
  return remark === undefined ? "no prefetch" : `no prefetch (${remark})`;
}

/** What there is to say of a scan that does not prefetch. */
export function withoutPrefetch({ startMs, patch, whyNot }: Prefetch): string | undefined {
  if (startMs !== undefined) return undefined;
  return patch ? `unreleased patch: distance ${formatCount(patch.distance)}, ${formatFactor(patch.speedUp)}` : whyNot;
}
