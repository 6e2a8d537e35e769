/**
 * Runs a scan or a loop. A short one is simulated whole. A long one is simulated in windows, and the gaps are estimated.
 *
 *     ████████··██····██········██················██········██      █ simulated   · estimated
 *
 * In a gap, each count grows at a rate between those of the windows on either side. Gaps get longer as the scan goes
 * on, and do so more slowly while the rates are changing, as they do while the caches fill.
 *
 * The constants here describe no server. They trade the time that a prediction takes against its error, which
 * test/sampling bounds by comparing sampled runs with whole ones.
 */
import { countWork } from "../common/work";
import type { Backend } from "../engine/backend";
import { COUNTER_NAMES } from "../engine/counters";
import type { HostProfile } from "../settings/host";
import type { DeviceProfile } from "../settings/profile";
import { readAheadCorrection } from "./unused-read-ahead";
import type { Usage } from "./usage";

/** What sampling needs of the query that is running. The executor's Execution is one. */
export interface SampledQuery {
  readonly conditions: { readonly device: DeviceProfile; readonly workLimit?: number };
  readonly host: HostProfile;
  readonly backend: Backend;
  readonly usage: Usage;
  readonly temp: { read: number; written: number };
  readonly effort: { items: number };
  extrapolated: boolean;
}

/** What sampling needs of a plan node. Progress is in a unit that the node chooses: pages, index entries or rows. */
export interface SampledScan {
  progress(): number;
  /** Records of the node's own counts, which are extrapolated with the query's. */
  tallies(): readonly object[];
  /** Does a little. Returns false at the end or, unless `sampling`, when the parent has the rows that it wanted. */
  step(sampling: boolean): boolean;
  /** The progress at which the parent will have its rows. */
  stop(): number;
  /** Skips a gap. The window that follows will be about `length` long. */
  jump(progress: number, length: number): void;
  /** Of the blocks that the kernel reads ahead and this window does not use, the share that the scan uses later. */
  readAheadUsedLater?(): number;
  /** The scan visits the heap in order but for local jumps, so read-ahead may take many blocks to settle. */
  isNearlyInHeapOrder?: boolean;
}

/**
 * The unit of work is the time to simulate one row or index entry. These are a buffer access and a stream's read in it.
 */
const ACCESS_WORK = 8;
const STREAM_READ_WORK = 16;
/** A scan that takes less is simulated whole. */
const WORK_LIMIT = 2_000_000;
/** The share of the limit that is always simulated, because the caches change fastest at the start. */
const FIRST_SHARE = 1 / 8;
/** Each window follows a warm-up of the same length, in which read-ahead and the look-ahead distance settle. */
const WINDOW_WORK = 40_000;
/** For a scan whose read-ahead is slow to settle. Its gaps grow faster, to make up for the work. */
const LONG_WINDOW_WORK = 400_000;
/** With fewer heap accesses than this for a unit of progress, read-ahead matters too little for long windows. */
const LONG_WINDOW_ACCESS_RATE = 1 / 4;
const MIN_WINDOWS = 6;
/** A window that the scan's end cuts to less than this share of the one before is too noisy to use. */
const MIN_WINDOW_SHARE = 1 / 4;
/** A gap multiplies the progress by this. */
const GAP_GROWTH = { steady: 3, changing: 1.4 };
/** The scan is steady if two windows in a row differ in speed by less than this. */
const STEADY_WITHIN = 0.1;

/** Rates are for one unit of progress. */
interface Window {
  start: number;
  length: number;
  /** In the order of `countsOf`. */
  rates: number[];
  timeRate: number;
  heapAccessRate: number;
  workRate: number;
}

/** Returns whether the scan was simulated whole. */
export function runScan(query: SampledQuery, scan: SampledScan): boolean {
  const limit = (query.conditions.workLimit ?? WORK_LIMIT) * budgetShare(query) ** 3;
  const sampler = new Sampler(query, scan);
  for (let work = FIRST_SHARE * limit; sampler.advance(work, Infinity); work *= 2) {
    const window = sampler.measure(Math.min(work, sampler.windowWork), Infinity);
    if (sampler.ended) break;
    const stop = scan.stop();
    if ((stop - scan.progress()) * window.workRate <= limit) continue;
    sampler.extrapolate(window, stop);
    return false;
  }
  return true;
}

class Sampler {
  ended = false;
  private sampling = false;
  private hasLongWindows = false;

  constructor(
    private readonly query: SampledQuery,
    private readonly scan: SampledScan,
  ) {}

  get windowWork(): number {
    return this.hasLongWindows ? LONG_WINDOW_WORK : WINDOW_WORK * budgetShare(this.query) ** 2;
  }

  /** Simulates that much work, but not beyond `stop`. Returns false if the scan has ended. */
  advance(work: number, stop: number): boolean {
    const { scan, query } = this;
    const end = workDone(query) + work;
    for (let done = workDone(query); !this.ended && done < end && scan.progress() < stop;) {
      this.ended = !scan.step(this.sampling);
      const before = done;
      done = workDone(query);
      countWork(1 + done - before);
    }
    return !this.ended;
  }

  /** Simulates one window. */
  measure(work: number, stop: number): Window {
    const { scan, query } = this;
    const { usage, host, conditions } = query;
    const read = (): number[] => [
      scan.progress(),
      usage.elapsedUs,
      usage.heapHits + usage.heapReads,
      workDone(query),
      ...this.counts(),
    ];
    const [before, earlier] = [read(), usage.totals()];
    this.advance(work, stop);
    if (this.sampling && scan.readAheadUsedLater)
      usage.addEstimate(
        readAheadCorrection(usage.since(earlier), () => scan.readAheadUsedLater!(), host, conditions.device),
      );
    const [length = 0, ...gains] = read().map((value, at) => value - before[at]!);
    const [timeRate = 0, heapAccessRate = 0, workRate = 0, ...rates] = gains.map((gain) => gain / length);
    return { start: before[0]!, length, rates, timeRate, heapAccessRate, workRate };
  }

  /** Goes on to `stop` by gaps and windows in turn. */
  extrapolate(first: Window, stop: number): void {
    const { scan, query } = this;
    const longestGap = (stop - scan.progress()) / MIN_WINDOWS;
    this.sampling = query.extrapolated = true;
    this.hasLongWindows =
      scan.isNearlyInHeapOrder === true &&
      first.heapAccessRate > LONG_WINDOW_ACCESS_RATE &&
      query.usage.totals().fromReadAhead > 0;
    // A loop does not pull its input while it is sampling, so its rates must be measured again.
    const remeasured = this.measure(this.windowWork, stop);
    let last = remeasured.length > 0 ? remeasured : first;
    let growth = GAP_GROWTH.changing;
    while (scan.progress() < stop && !this.ended) {
      const start = scan.progress();
      const wantedGap = start * (growth ** (this.hasLongWindows ? 2 : 1) - 1);
      const roomForGap = stop - start - 2 * last.length;
      const window = this.crossGap(Math.min(wantedGap, longestGap, roomForGap), last, stop);
      growth = Math.abs(window.timeRate / last.timeRate - 1) < STEADY_WITHIN ? GAP_GROWTH.steady : GAP_GROWTH.changing;
      last = window;
    }
  }

  /** Skips the gap, warms up, and returns the window after that. The warm-up is not typical, so it is estimated too. */
  private crossGap(gap: number, last: Window, stop: number): Window {
    const { scan, query } = this;
    const [start, before] = [scan.progress(), this.counts()];
    if (gap > 0) {
      query.backend.trace.skip(gap * last.timeRate, gap * last.heapAccessRate);
      scan.jump(Math.floor(start + gap), last.length);
    }
    this.advance(this.windowWork, stop);
    const measured = this.measure(this.windowWork, stop);
    const window = measured.length >= MIN_WINDOW_SHARE * last.length ? measured : last;
    if (gap > 0) {
      const gains = interpolatedGains(start, Math.min(stop, scan.progress()), last, window);
      addEstimates(
        query,
        scan.tallies(),
        this.counts().map((count, at) => gains[at]! - (count - before[at]!)),
      );
    }
    return window;
  }

  private counts(): number[] {
    return countsOf(this.query, this.scan.tallies());
  }
}

/** Everything that is extrapolated: the query's usage, then the tallies. */
export function countsOf({ usage, temp }: SampledQuery, tallies: readonly object[]): number[] {
  return [usage.totals(), temp, ...tallies].flatMap((record) => Object.values(record) as number[]);
}

/** `amounts` are in the order of `countsOf`. */
export function addEstimates(
  { usage, temp }: SampledQuery,
  tallies: readonly object[],
  amounts: readonly number[],
): void {
  let at = 0;
  usage.addEstimate(Object.fromEntries(COUNTER_NAMES.map((name) => [name, amounts[at++]!])));
  for (const tally of [temp, ...tallies] as Record<string, number>[])
    for (const key of Object.keys(tally)) tally[key]! += amounts[at++]!;
}

/**
 * What each count gains from `start` to `end`, where `next` ends. Rates change linearly between the windows' middles.
 */
function interpolatedGains(start: number, end: number, last: Window, next: Window): number[] {
  if (next === last) return last.rates.map((rate) => rate * (end - start));
  const middleOf = (window: Window): number => window.start + window.length / 2;
  const nextWeight = ((start + next.start) / 2 - middleOf(last)) / (middleOf(next) - middleOf(last));
  const atLastRate = (next.start - start) * (1 - nextWeight);
  return next.rates.map((rate, at) => atLastRate * last.rates[at]! + (end - start - atLastRate) * rate);
}

/** What simulating the query has taken so far. */
function workDone({ effort, usage, backend }: SampledQuery): number {
  return effort.items + ACCESS_WORK * usage.simulatedAccesses + STREAM_READ_WORK * backend.counters.streamIos;
}

/**
 * Falls from 1 as the query's work grows. It shrinks limits and windows, so that a plan with many long scans stays
 * quick.
 */
function budgetShare(query: SampledQuery): number {
  return WORK_LIMIT / (WORK_LIMIT + workDone(query));
}
