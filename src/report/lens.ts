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
import type { Benchmark, Prefetch, Summary } from "./prediction";

export function lensOf(summary: Summary, prefetch: Prefetch, benchmark: Benchmark | undefined): string {
  const { scan, readBytes, timeMs, cache, device, assumedRows, unreleased } = summary;
  const io = [readsOf(summary), ...(readBytes > 0 ? [prefetching(summary, prefetch)] : [])];
  const spread = benchmark ? ` ± ${formatTime(benchmark.stddevMs)}` : "";
  const { costliest, tempBytes, writes, partial } = summary;
  return [
    `≈ ${formatTime(timeMs)}${spread} ${cache} on ${device}`,
    ...(benchmark ? [`${formatRoughly(benchmark.tps)} tps`] : []),
    costliest ? `${costliest.scans} scans, costliest ${scan} on ${costliest.table}` : scan,
    ...io,
    ...(tempBytes > 0 ? [`spills ${formatBytes(tempBytes)}`] : []),
    ...(writes ? ["writes not counted"] : []),
    ...(partial ? ["partial"] : []),
    ...(unreleased ? ["unreleased patch"] : []),
    ...(assumedRows === undefined ? [] : [`assuming ${formatCount(assumedRows)} rows`]),
  ].join(" · ");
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
