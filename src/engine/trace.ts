/**
 * Records what the report draws of one backend's run: the timeline of its I/O, and its heap visits. Its memory is
 * bounded. A gap is a part of the run that sampling skipped, and a window is what was simulated between two gaps.
 */
import { VisitLog, type HeapVisits } from "./heap-visits";
import type { RelationFile } from "./relation-file";

/** Means over the interval that starts at timeMs. */
export interface TimelinePoint {
  timeMs: number;
  prefetchDistance: number;
  readsInFlight: number;
  deviceRequestsInFlight: number;
}

/** The most points on a timeline. */
const INTERVALS = 400;

/** The integral of one quantity over each interval. The intervals double in length whenever time outgrows them. */
class Series {
  private readonly areas = new Float64Array(INTERVALS);
  intervalUs = 1;
  private areaSinceGap = 0;

  add(level: number, fromUs: number, toUs: number): void {
    this.extendTo(toUs);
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

  /** Merges intervals in pairs until they cover this time. */
  extendTo(atUs: number): void {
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
  private readonly distances = new Series();
  private readonly reads = new Series();
  private readonly requests = new Series();
  /** Added to a time on the server's clock, it gives that on the timeline, which starts at 0 and includes the gaps. */
  private offsetUs = 0;
  private windowStartUs = 0;
  private distance = 0;
  private distanceSinceUs = 0;
  private readonly logs = new Map<RelationFile, VisitLog>();

  constructor(private readonly backend: { readonly nowUs: number }) {
    this.offsetUs = -backend.nowUs;
    this.windowStartUs = this.distanceSinceUs = backend.nowUs;
  }

  noteDeviceRequest(fromUs: number, toUs: number): void {
    this.requests.add(1, fromUs + this.offsetUs, toUs + this.offsetUs);
  }

  noteRead(fromUs: number, toUs: number): void {
    this.reads.add(1, fromUs + this.offsetUs, toUs + this.offsetUs);
  }

  /** The distance holds until the next note. */
  noteDistance(distance: number): void {
    const { nowUs } = this.backend;
    this.distances.add(this.distance, this.distanceSinceUs + this.offsetUs, nowUs + this.offsetUs);
    this.distance = distance;
    this.distanceSinceUs = nowUs;
  }

  noteHeapAccess(file: RelationFile, block: number, hit: boolean): void {
    let log = this.logs.get(file);
    if (!log) this.logs.set(file, (log = new VisitLog()));
    log.note(block, hit);
  }

  /** Notes a gap. The clock and the counters do not move. */
  skip(elapsedUs: number, heapAccesses: number): void {
    this.noteDistance(this.distance);
    const { nowUs } = this.backend;
    const fromUs = nowUs + this.offsetUs;
    for (const series of this.series) series.fillGap(nowUs - this.windowStartUs, fromUs, fromUs + elapsedUs);
    this.offsetUs += elapsedUs;
    this.windowStartUs = nowUs;
    const logs = [...this.logs.values()];
    const windowAccesses = logs.reduce((sum, log) => sum + log.accessesSinceGap, 0);
    for (const log of logs) log.skip((heapAccesses * log.accessesSinceGap) / Math.max(1, windowAccesses));
  }

  /** The length of each gap was a first estimate, so the timeline is scaled to the run's predicted time. */
  timeline(elapsedUs = this.backend.nowUs + this.offsetUs): TimelinePoint[] {
    const drawnUs = this.backend.nowUs + this.offsetUs;
    this.noteDistance(this.distance);
    const intervalUs = Math.max(...this.series.map((series) => series.intervalUs));
    for (const series of this.series) series.extendTo(INTERVALS * intervalUs);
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

  private get series(): Series[] {
    return [this.distances, this.reads, this.requests];
  }
}
