/**
 * Runs a scan: whole if that is affordable, and otherwise in windows.
 *
 *     ████████··██····██········██················██········██      █ simulated   · filled in
 *
 * Every sum is filled in at the mean of its rates in the windows on either side. Gaps grow as the scan goes on, and
 * more slowly while the rate is changing, which it does as the caches fill.
 */
import { elapsedUs, hitsOf, readsOf } from "./counters";
import type { Execution } from "./execution";

/** A scan, as a line of progress in units of its own. */
export interface Course {
  readonly progress: number;
  /** Rows and index entries looked at so far. */
  readonly items: number;
  /** The node's own sums, which are filled in like the backend's. */
  readonly tallies: readonly object[];
  /** Does a little. False at the end or, unless `sampling`, when the parent has the rows that it wanted. */
  step(sampling: boolean): boolean;
  /** The progress at which the parent will have its rows. */
  stop(): number;
  /** Goes on from a later place. The window that follows will be about `length` long. */
  jump(progress: number, length: number): void;
}

/** Work is counted in items. A buffer access takes about as long to simulate as this many. */
const ACCESS_WORK = 8;
const WORK_LIMIT = 5_000_000;
/** Enough for read-ahead and the look-ahead distance to settle. */
const WARM_UP_WORK = 40_000;
const WINDOW_WORK = 40_000;
const MIN_WINDOWS = 6;
const GROWTH = { steady: 3, changing: 1.4 };
const STEADY_WITHIN = 0.1;

interface Window {
  length: number;
  /** What each sum gained for a unit of progress. */
  rates: number[];
  timeRate: number;
  heapAccessRate: number;
  workRate: number;
}

/** Returns whether the scan was simulated whole. */
export function run(execution: Execution, course: Course): boolean {
  const scan = new Scan(execution, course);
  const limit = execution.conditions.workLimit ?? WORK_LIMIT;
  // The start is simulated whole in any case: that is where the caches change fastest.
  for (let work = limit / 8; scan.advance(work, Infinity); work *= 2) {
    const window = scan.measure(Math.min(work, WINDOW_WORK), Infinity);
    if (scan.ended) break;
    const stop = course.stop();
    if ((stop - course.progress) * window.workRate <= limit) continue;
    scan.extrapolate(window, stop);
    return false;
  }
  return true;
}

class Scan {
  ended = false;
  private sampling = false;
  private readonly sums: Record<string, number>[];

  constructor(
    private readonly execution: Execution,
    private readonly course: Course,
  ) {
    this.sums = [execution.backend.counters, ...course.tallies] as Record<string, number>[];
  }

  /** Returns false if the scan has ended. */
  advance(work: number, stop: number): boolean {
    const { course } = this;
    const end = this.work + work;
    for (let steps = 0; !this.ended && this.work < end && course.progress < stop; steps++) {
      if (steps % 256 === 0) this.execution.checkForInterrupts();
      this.ended = !course.step(this.sampling);
    }
    return !this.ended;
  }

  measure(work: number, stop: number): Window {
    const { counters } = this.execution.backend;
    const read = (): number[] => [
      this.course.progress,
      elapsedUs(counters),
      counters.heapHits + counters.heapReads,
      this.work,
      ...this.values,
    ];
    const before = read();
    this.advance(work, stop);
    const [length = 0, ...gains] = read().map((value, at) => value - before[at]!);
    const [timeRate = 0, heapAccessRate = 0, workRate = 0, ...rates] = gains.map((gain) => gain / length);
    return { length, rates, timeRate, heapAccessRate, workRate };
  }

  extrapolate(first: Window, stop: number): void {
    const { course, execution } = this;
    const longestGap = (stop - course.progress) / MIN_WINDOWS;
    this.sampling = execution.extrapolated = true;
    for (let last = first, growth = GROWTH.changing; course.progress < stop && !this.ended;) {
      const [start, values] = [course.progress, this.values];
      const gap = Math.max(0, Math.min(start * (growth - 1), longestGap, stop - start - 2 * last.length));
      if (gap > 0) {
        execution.backend.trace.skip(gap * last.timeRate, gap * last.heapAccessRate);
        course.jump(Math.floor(start + gap), last.length);
      }
      this.advance(WARM_UP_WORK, stop);
      const measured = this.measure(WINDOW_WORK, stop);
      const window = measured.length >= last.length / 4 ? measured : last;
      const length = Math.min(stop, course.progress) - start;
      if (gap > 0)
        this.values = values.map((value, at) => value + (length * (last.rates[at]! + window.rates[at]!)) / 2);
      growth = Math.abs(window.timeRate / last.timeRate - 1) < STEADY_WITHIN ? GROWTH.steady : GROWTH.changing;
      last = window;
    }
  }

  private get work(): number {
    const { counters } = this.execution.backend;
    return this.course.items + ACCESS_WORK * (hitsOf(counters) + readsOf(counters));
  }

  private get values(): number[] {
    return this.sums.flatMap((sums) => Object.values(sums));
  }

  private set values(values: number[]) {
    let at = 0;
    for (const sums of this.sums) for (const key of Object.keys(sums)) sums[key] = values[at++]!;
  }
}
