/** What pgbench would report of a query with random parameters, for one client. */
import { rounded } from "./explain-json";
import type { Benchmark } from "./prediction";

/** The spread of the runs' times. Undefined for a single run. */
export function benchmarkOf(timesMs: readonly number[]): Benchmark | undefined {
  const runs = timesMs.length;
  if (runs < 2) return undefined;
  const sorted = timesMs.toSorted((a, b) => a - b);
  const percentile = (share: number): number => sorted[Math.ceil(share * runs) - 1]!;
  const meanMs = timesMs.reduce((sum, timeMs) => sum + timeMs, 0) / runs;
  const stddevMs = Math.sqrt(timesMs.reduce((sum, timeMs) => sum + (timeMs - meanMs) ** 2, 0) / runs);
  return { runs, meanMs, stddevMs, p5Ms: percentile(0.05), p95Ms: percentile(0.95), tps: 1000 / meanMs };
}

export function benchmarkKeys({ runs, stddevMs, p5Ms, p95Ms, tps }: Benchmark): Record<string, number> {
  const figures = {
    Runs: runs,
    "Execution Time Stddev": stddevMs,
    "Execution Time P5": p5Ms,
    "Execution Time P95": p95Ms,
    "Transactions Per Second": tps,
  };
  return Object.fromEntries(Object.entries(figures).map(([key, value]) => [key, rounded(value, 3)]));
}

export function benchmarkLine({ runs, stddevMs, p5Ms, p95Ms, tps }: Benchmark): string {
  const [stddev, p5, p95] = [stddevMs, p5Ms, p95Ms].map((timeMs) => timeMs.toFixed(3));
  return `Runs: count=${runs} stddev=${stddev} p5=${p5} p95=${p95} tps=${rounded(tps, tps < 100 ? 3 : 0)}`;
}
