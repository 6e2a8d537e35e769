/**
 * What a query is predicted to use, like PostgreSQL's pgBufferUsage: the events that its backends counted, plus
 * estimates for what was not simulated. The two are kept apart, so that a backend's counters stay a true record.
 */
import {
  COUNTER_NAMES,
  elapsedUs,
  hitsOf,
  readsOf,
  TIME_COUNTERS,
  zeroCounters,
  type Counters,
} from "../engine/counters";

export class Usage {
  private readonly estimated = zeroCounters();
  private readonly workers: Readonly<Counters>[] = [];

  constructor(private readonly counted: Readonly<Counters>) {}

  get hits(): number {
    return hitsOf(this.counted) + hitsOf(this.estimated) + this.ofWorkers(hitsOf);
  }

  get reads(): number {
    return readsOf(this.counted) + readsOf(this.estimated) + this.ofWorkers(readsOf);
  }

  /** The hits and reads that were simulated. */
  get simulatedAccesses(): number {
    return accessesOf(this.counted) + this.ofWorkers(accessesOf);
  }

  get heapHits(): number {
    return this.total("heapHits");
  }

  get heapReads(): number {
    return this.total("heapReads");
  }

  get dirtied(): number {
    return this.counted.dirtied + this.estimated.dirtied;
  }

  get walBytes(): number {
    return this.counted.walBytes + this.estimated.walBytes;
  }

  get ioTimeUs(): number {
    return this.counted.ioTimeUs + this.estimated.ioTimeUs + this.ofWorkers(ioTimeOf);
  }

  get elapsedUs(): number {
    return elapsedUs(this.counted) + elapsedUs(this.estimated);
  }

  /** Counts a parallel worker's events too, like InstrAccumParallelQuery(). The time elapsed stays the leader's. */
  addWorker(counters: Readonly<Counters>): void {
    this.workers.push(counters);
  }

  /** An amount is negative where the simulated part did more than the real query would. */
  addEstimate(amounts: Partial<Counters>): void {
    for (const name of Object.keys(amounts) as (keyof Counters)[]) this.estimated[name] += amounts[name]!;
  }

  /** A copy of every total so far. */
  totals(): Counters {
    const totals = zeroCounters();
    for (const name of COUNTER_NAMES) totals[name] = this.total(name);
    return totals;
  }

  /** What each total has gained since `earlier` was copied. */
  since(earlier: Counters): Counters {
    const gained = this.totals();
    for (const name of COUNTER_NAMES) gained[name] -= earlier[name];
    return gained;
  }

  private total(name: keyof Counters): number {
    const own = this.counted[name] + this.estimated[name];
    if (this.workers.length === 0 || TIME_COUNTERS.includes(name)) return own;
    return own + this.ofWorkers((worker) => worker[name]);
  }

  private ofWorkers(countOf: (counters: Counters) => number): number {
    let sum = 0;
    for (const worker of this.workers) sum += countOf(worker);
    return sum;
  }
}

function accessesOf(counters: Counters): number {
  return hitsOf(counters) + readsOf(counters);
}

function ioTimeOf({ ioTimeUs }: Counters): number {
  return ioTimeUs;
}
