/**
 * The server's clock, with a queue of what the I/O workers and the kernel are due to do. Events run lazily: when a
 * backend is about to look at shared state, or while it sleeps.
 */
import FlatQueue from "flatqueue";
import { assert } from "./assert";

type Event = (atUs: number) => void;

export class Clock {
  /** The latest time that the server is known to have reached. */
  nowUs = 0;
  private readonly events = new FlatQueue<Event>();

  /** Infinite if there is none. */
  get nextEventAtUs(): number {
    return this.events.peekValue() ?? Infinity;
  }

  advanceTo(atUs: number): void {
    if (atUs > this.nowUs) this.nowUs = atUs;
  }

  schedule(atUs: number, event: Event): void {
    assert(atUs < Infinity, "an event needs a finite time");
    this.events.push(event, atUs);
  }

  runNextEvent(): void {
    const atUs = this.nextEventAtUs;
    const event = this.events.pop();
    assert(event !== undefined, "a backend waits for something that will never happen");
    this.advanceTo(atUs);
    event(atUs);
  }
}
