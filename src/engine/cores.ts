/**
 * The machine's cores while several backends run: each piece of CPU work goes to the first core that is free.
 * Omitted: time slices, priorities, hyper-threading, and what switching between processes costs.
 */

export class Cores {
  /** Whether several backends are running. A single one keeps a core to itself (see WorkerPool). */
  areShared = false;
  private readonly freeAtUs: Float64Array;

  constructor(count: number) {
    this.freeAtUs = new Float64Array(count);
  }

  /** Occupies a core for `cpuUs`, from `atUs` or as soon after it as one is free. Returns when that is. */
  take(atUs: number, cpuUs: number): number {
    const { freeAtUs } = this;
    let core = 0;
    for (let other = 1; other < freeAtUs.length && freeAtUs[core]! > atUs; other++)
      if (freeAtUs[other]! < freeAtUs[core]!) core = other;
    const startUs = Math.max(atUs, freeAtUs[core]!);
    freeAtUs[core] = startUs + cpuUs;
    return startUs;
  }
}
