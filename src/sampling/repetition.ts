/**
 * Cuts short work that is both long and repeated, such as the scan that a foreign key runs for each row. After a few runs,
 * each further one is given their mean. Cascades would otherwise multiply at every level.
 */
import { addEstimates, countsOf, type SampledQuery } from "./extrapolation";

/** A run with fewer buffer accesses is cheap enough to simulate each time. */
const LONG_RUN_ACCESSES = 1000;
const MEASURED_RUNS = 8;

export class Repetition {
  private sums: number[] = [];
  private measured = 0;
  private wasLong = false;

  constructor(
    private readonly query: SampledQuery,
    private readonly tallies: () => readonly object[],
  ) {}

  run(work: () => void): void {
    const { query, tallies } = this;
    if (this.measured === MEASURED_RUNS) {
      query.extrapolated = true;
      return addEstimates(
        query,
        tallies(),
        this.sums.map((sum) => sum / MEASURED_RUNS),
      );
    }
    // The first long run fills the caches, and so is not like the others.
    const [accesses, before] = [
      query.usage.hits + query.usage.reads,
      this.wasLong ? countsOf(query, tallies()) : undefined,
    ];
    work();
    this.wasLong ||= query.usage.hits + query.usage.reads - accesses >= LONG_RUN_ACCESSES;
    if (!before) return;
    this.sums = countsOf(query, tallies()).map((count, at) => (this.sums[at] ?? 0) + count - before[at]!);
    this.measured += 1;
  }
}
