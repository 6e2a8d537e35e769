/**
 * The one clock. The backend moves it, and says what the time went on. What other processes do meanwhile waits in an
 * event queue, so `catchUp` must come before any look at state that they share.
 */
import FlatQueue from "flatqueue";
import type { Counters } from "./counters";

type Event = (atUs: number) => void;

export class Clock {
  nowUs = 0;
  private readonly events = new FlatQueue<Event>();

  constructor(private readonly counters: Counters) {}

  spendCpu(timeUs: number): void {
    this.nowUs += timeUs;
    this.counters.cpuUs += timeUs;
  }

  spendOnPageCache(timeUs: number): void {
    this.nowUs += timeUs;
    this.counters.pageCacheUs += timeUs;
  }

  spendOnHandoff(timeUs: number): void {
    this.nowUs += timeUs;
    this.counters.handoffUs += timeUs;
  }

  waitForDevice(atUs: number): void {
    const timeUs = this.until(atUs);
    this.nowUs += timeUs;
    this.counters.deviceWaitUs += timeUs;
  }

  /** Zero for a time that has passed. */
  until(atUs: number): number {
    return Math.max(0, atUs - this.nowUs);
  }

  schedule(atUs: number, event: Event): void {
    this.events.push(event, atUs);
  }

  catchUp(): void {
    while (this.events.length > 0 && (this.events.peekValue() ?? Infinity) <= this.nowUs) this.runNextEvent();
  }

  runAllEvents(): void {
    while (this.events.length > 0) {
      this.spendOnHandoff(this.until(this.events.peekValue() ?? 0));
      this.runNextEvent();
    }
  }

  /** Lets other processes run on while the backend sleeps. The caller then accounts for the time. */
  runNextEvent(): void {
    const atUs = this.events.peekValue();
    const event = this.events.pop();
    if (atUs === undefined || !event) throw new Error("the backend waits for something that will never happen");
    event(atUs);
  }
}
