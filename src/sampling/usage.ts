/**
 * What a query is predicted to use, like PostgreSQL's pgBufferUsage: the events that its backend counted, plus
 * estimates for what was not simulated. The two are kept apart, so that a backend's counters stay a true record.
 */
import { COUNTER_NAMES, elapsedUs, hitsOf, readsOf, zeroCounters, type Counters } from "../engine/counters";

export class Usage {
  private readonly estimated = zeroCounters();

  constructor(private readonly counted: Readonly<Counters>) {}

  get hits(): number {
    return hitsOf(this.counted) + hitsOf(this.estimated);
  }

  get reads(): number {
    return readsOf(this.counted) + readsOf(this.estimated);
  }

  get heapHits(): number {
    return this.counted.heapHits + this.estimated.heapHits;
  }

  get heapReads(): number {
    return this.counted.heapReads + this.estimated.heapReads;
  }

  get ioTimeUs(): number {
    return this.counted.ioTimeUs + this.estimated.ioTimeUs;
  }

  get elapsedUs(): number {
    return elapsedUs(this.counted) + elapsedUs(this.estimated);
  }

  /** An amount is negative where the simulated part did more than the real query would. */
  addEstimate(amounts: Partial<Counters>): void {
    for (const name of Object.keys(amounts) as (keyof Counters)[]) this.estimated[name] += amounts[name]!;
  }

  /** A copy of every total so far. */
  totals(): Counters {
    const totals = zeroCounters();
    for (const name of COUNTER_NAMES) totals[name] = this.counted[name] + this.estimated[name];
    return totals;
  }

  /** What each total has gained since `earlier` was copied. */
  since(earlier: Counters): Counters {
    const gained = this.totals();
    for (const name of COUNTER_NAMES) gained[name] -= earlier[name];
    return gained;
  }
}
