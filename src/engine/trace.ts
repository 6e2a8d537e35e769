/** What the report draws of a run, kept in bounded memory however long the run is. */
import type { Clock } from "./clock";
import { VisitLog, type HeapVisits } from "./heap-visits";
import type { RelationFile } from "./relation-file";

/** Means over the interval that starts at timeMs. */
export interface TimelinePoint {
  timeMs: number;
  prefetchDistance: number;
  readsInFlight: number;
  deviceRequestsInFlight: number;
}

const INTERVALS = 400;

/** The integral of one quantity over each interval. The intervals double in length whenever time outgrows them. */
class Series {
  private readonly areas = new Float64Array(INTERVALS);
  intervalUs = 1;
  private areaSinceGap = 0;

  add(level: number, fromUs: number, toUs: number): void {
    this.reach(toUs);
    this.areaSinceGap += level * (toUs - fromUs);
    for (let index = Math.floor(fromUs / this.intervalUs), atUs = fromUs; atUs < toUs; index++) {
      const endUs = Math.min(toUs, (index + 1) * this.intervalUs);
      this.areas[index]! += level * (endUs - atUs);
      atUs = endUs;
    }
  }

  /** A gap is drawn at the mean level of the window that it was extrapolated from. */
  fillGap(windowUs: number, fromUs: number, toUs: number): void {
    if (windowUs > 0) this.add(this.areaSinceGap / windowUs, fromUs, toUs);
    this.areaSinceGap = 0;
  }

  reach(atUs: number): void {
    for (; atUs > INTERVALS * this.intervalUs; this.intervalUs *= 2) {
      for (let index = 0; index < INTERVALS; index++) {
        this.areas[index] = (this.areas[2 * index] ?? 0) + (this.areas[2 * index + 1] ?? 0);
      }
    }
  }

  mean(index: number): number {
    return this.areas[index]! / this.intervalUs;
  }
}

export class Trace {
  private distances = new Series();
  private reads = new Series();
  private requests = new Series();
  /** From the clock's time to the timeline's, which starts at 0 and includes the gaps. */
  private offsetUs = 0;
  private windowStartUs = 0;
  private distance = 0;
  private distanceSinceUs = 0;
  private readonly logs = new Map<RelationFile, VisitLog>();

  constructor(private readonly clock: Clock) {}

  noteDeviceRequest(fromUs: number, toUs: number): void {
    this.requests.add(1, fromUs + this.offsetUs, toUs + this.offsetUs);
  }

  noteRead(fromUs: number, toUs: number): void {
    this.reads.add(1, fromUs + this.offsetUs, toUs + this.offsetUs);
  }

  /** The distance holds until the next note. */
  noteDistance(distance: number): void {
    const { nowUs } = this.clock;
    this.distances.add(this.distance, this.distanceSinceUs + this.offsetUs, nowUs + this.offsetUs);
    this.distance = distance;
    this.distanceSinceUs = nowUs;
  }

  noteHeapAccess(file: RelationFile, block: number, hit: boolean): void {
    let log = this.logs.get(file);
    if (!log) this.logs.set(file, (log = new VisitLog()));
    log.note(block, hit);
  }

  /** Notes a stretch of the run that was extrapolated, not simulated. The clock and the counters do not move. */
  skip(elapsedUs: number, heapAccesses: number): void {
    this.noteDistance(this.distance);
    const { nowUs } = this.clock;
    const fromUs = nowUs + this.offsetUs;
    for (const series of this.series) series.fillGap(nowUs - this.windowStartUs, fromUs, fromUs + elapsedUs);
    this.offsetUs += elapsedUs;
    this.windowStartUs = nowUs;
    const logs = [...this.logs.values()];
    const windowAccesses = logs.reduce((sum, log) => sum + log.accessesSinceGap, 0);
    for (const log of logs) log.skip((heapAccesses * log.accessesSinceGap) / Math.max(1, windowAccesses));
  }

  /** Gaps were drawn before their lengths were settled, so the whole is stretched to the run's final length. */
  timeline(elapsedUs = this.clock.nowUs + this.offsetUs): TimelinePoint[] {
    const drawnUs = this.clock.nowUs + this.offsetUs;
    this.noteDistance(this.distance);
    const intervalUs = Math.max(...this.series.map((series) => series.intervalUs));
    for (const series of this.series) series.reach(INTERVALS * intervalUs);
    // The last interval is left out unless it is whole: its means would be too low.
    return Array.from({ length: Math.floor(drawnUs / intervalUs) }, (_, index) => ({
      timeMs: (index * intervalUs * (elapsedUs / drawnUs)) / 1000,
      prefetchDistance: this.distances.mean(index),
      readsInFlight: this.reads.mean(index),
      deviceRequestsInFlight: this.requests.mean(index),
    }));
  }

  heapVisits(file: RelationFile): HeapVisits {
    return (this.logs.get(file) ?? new VisitLog()).visits;
  }

  /** Forgets everything, and starts the timeline at the present. */
  reset(): void {
    const { nowUs } = this.clock;
    [this.distances, this.reads, this.requests] = [new Series(), new Series(), new Series()];
    this.offsetUs = -nowUs;
    this.windowStartUs = this.distanceSinceUs = nowUs;
    this.logs.clear();
    this.distance = 0;
  }

  private get series(): Series[] {
    return [this.distances, this.reads, this.requests];
  }
}
