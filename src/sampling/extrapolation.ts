/**
 * Runs a scan: whole if that is affordable, and otherwise in windows.
 *
 *     ████████··██····██········██················██········██      █ simulated   · filled in
 *
 * Every sum is filled in at a rate between those of the windows on either side. Gaps grow as the scan goes on, and
 * more slowly while the rate is changing, which it does as the caches fill.
 */
import { countWork } from "../common/work";
import { elapsedUs, hitsOf, readsOf } from "../engine/counters";
import type { Backend } from "../engine/backend";
import type { HostProfile } from "../settings/host";
import type { DeviceProfile } from "../settings/profile";
import type { Usage } from "./usage";
import { creditReadAhead } from "../engine/linux/readahead-credit";

/** What sampling needs of the query that is running. The executor's Execution is one. */
export interface SampledQuery {
  readonly conditions: { readonly device: DeviceProfile; readonly workLimit?: number };
  readonly host: HostProfile;
  readonly backend: Backend;
  readonly usage: Usage;
  readonly temp: { read: number; written: number };
  readonly effort: { items: number; skipped: number };
  extrapolated: boolean;
}

/** A scan, as a line of progress in units of its own. */
export interface Course {
  progress(): number;
  /** The node's own sums, which are filled in like the backend's. */
  tallies(): readonly object[];
  /** Does a little. False at the end or, unless `sampling`, when the parent has the rows that it wanted. */
  step(sampling: boolean): boolean;
  /** The progress at which the parent will have its rows. */
  stop(): number;
  /** Goes on from a later place. The window that follows will be about `length` long. */
  jump(progress: number, length: number): void;
  /** Of the blocks that the kernel reads ahead here and the window does not get to, the share that is used later. */
  laterUse?(): number;
  /** It moves to and fro in a pattern, in which the kernel takes many blocks to find its stride. */
  weaves?: boolean;
}

/** Work is counted in items. A buffer access takes about as long to simulate as this many, and a stream's read more. */
const ACCESS_WORK = 8;
const STREAM_READ_WORK = 16;
const WORK_LIMIT = 2_000_000;
/** A warm-up of the same length comes first: enough for read-ahead and the look-ahead distance to settle. */
const WINDOW_WORK = 40_000;
const PATIENT_WINDOW_WORK = 400_000;
const MIN_WINDOWS = 6;
const GROWTH = { steady: 3, changing: 1.4 };
const STEADY_WITHIN = 0.1;

interface Window {
  start: number;
  length: number;
  /** What each sum gained for a unit of progress. */
  rates: number[];
  timeRate: number;
  heapAccessRate: number;
  workRate: number;
}

/** Returns whether the scan was simulated whole. */
export function runScan(execution: SampledQuery, course: Course): boolean {
  const limit = (execution.conditions.workLimit ?? WORK_LIMIT) * thriftOf(execution) ** 3;
  const scan = new Scan(execution, course);
  // The start is simulated whole in any case: that is where the caches change fastest.
  for (let work = limit / 8; scan.advance(work, Infinity); work *= 2) {
    const window = scan.measure(Math.min(work, scan.windowWork), Infinity);
    if (scan.ended) break;
    const stop = course.stop();
    if ((stop - course.progress()) * window.workRate <= limit) continue;
    scan.extrapolate(window, stop);
    return false;
  }
  return true;
}

export { runScan as run };

class Scan {
  ended = false;
  private sampling = false;
  private isPatient = false;

  constructor(
    private readonly execution: SampledQuery,
    private readonly course: Course,
  ) {}

  get windowWork(): number {
    return this.isPatient ? PATIENT_WINDOW_WORK : WINDOW_WORK * thriftOf(this.execution) ** 2;
  }

  /** Returns false if the scan has ended. */
  advance(work: number, stop: number): boolean {
    const { course, execution } = this;
    const end = workOf(execution) + work;
    for (let done = workOf(execution); !this.ended && done < end && course.progress() < stop;) {
      this.ended = !course.step(this.sampling);
      const before = done;
      done = workOf(execution);
      countWork(1 + Math.max(0, done - before));
    }
    return !this.ended;
  }

  measure(work: number, stop: number): Window {
    const { counters } = this.execution.backend;
    const read = (): number[] => [
      this.course.progress(),
      elapsedUs(counters),
      counters.heapHits + counters.heapReads,
      workOf(this.execution),
      ...this.values,
    ];
    const [before, earlier] = [read(), { ...counters }];
    this.advance(work, stop);
    if (this.sampling && this.course.laterUse) creditReadAhead(this.execution, earlier, () => this.course.laterUse!());
    const [length = 0, ...gains] = read().map((value, at) => value - before[at]!);
    const [timeRate = 0, heapAccessRate = 0, workRate = 0, ...rates] = gains.map((gain) => gain / length);
    return { start: before[0]!, length, rates, timeRate, heapAccessRate, workRate };
  }

  extrapolate(first: Window, stop: number): void {
    const { course, execution } = this;
    const longestGap = (stop - course.progress()) / MIN_WINDOWS;
    this.sampling = execution.extrapolated = true;
    this.isPatient =
      course.weaves === true && first.heapAccessRate > 1 / 4 && execution.backend.counters.fromReadAhead > 0;
    // A loop no longer pulls its input once it is sampling, so its rates must be measured again.
    const fresh = this.measure(this.windowWork, stop);
    for (
      let last = fresh.length > 0 ? fresh : first, growth = GROWTH.changing;
      course.progress() < stop && !this.ended;
    ) {
      const [start, values] = [course.progress(), this.values];
      const gap = Math.max(
        0,
        Math.min(start * (growth ** (this.isPatient ? 2 : 1) - 1), longestGap, stop - start - 2 * last.length),
      );
      if (gap > 0) {
        execution.backend.trace.skip(gap * last.timeRate, gap * last.heapAccessRate);
        course.jump(Math.floor(start + gap), last.length);
      }
      this.advance(this.windowWork, stop);
      const measured = this.measure(this.windowWork, stop);
      const window = measured.length >= last.length / 4 ? measured : last;
      if (gap > 0) {
        const gains = gainsOver(start, Math.min(stop, course.progress()), last, window);
        this.values = values.map((value, at) => value + gains[at]!);
      }
      growth = Math.abs(window.timeRate / last.timeRate - 1) < STEADY_WITHIN ? GROWTH.steady : GROWTH.changing;
      last = window;
    }
  }

  private get sums(): Record<string, number>[] {
    return [this.execution.backend.counters, this.execution.temp, ...this.course.tallies()] as Record<string, number>[];
  }

  private get values(): number[] {
    return this.sums.flatMap((sums) => Object.values(sums));
  }

  private set values(values: number[]) {
    const work = workOf(this.execution);
    let at = 0;
    for (const sums of this.sums) for (const key of Object.keys(sums)) sums[key] = values[at++]!;
    this.execution.effort.skipped += workOf(this.execution) - work;
  }
}

/** What each sum gains up to `end`, where `next` ends. Before `next`, rates change evenly from one window's middle to the other's. */
function gainsOver(start: number, end: number, last: Window, next: Window): number[] {
  if (next === last) return last.rates.map((rate) => rate * (end - start));
  const middleOf = (window: Window): number => window.start + window.length / 2;
  const along = ((start + next.start) / 2 - middleOf(last)) / (middleOf(next) - middleOf(last));
  const ofLast = (next.start - start) * (1 - along);
  return next.rates.map((rate, at) => ofLast * last.rates[at]! + (end - start - ofLast) * rate);
}

function workOf({ effort, backend: { counters } }: SampledQuery): number {
  const accesses = hitsOf(counters) + readsOf(counters);
  return effort.items + ACCESS_WORK * accesses + STREAM_READ_WORK * counters.streamIos - effort.skipped;
}

/** The more the query has taken already, the less is left for each scan and window. */
function thriftOf(execution: SampledQuery): number {
  return WORK_LIMIT / (WORK_LIMIT + workOf(execution));
}
