/**
 * A backend as the layers below it see it, like PGPROC: how far it has got in time, and whose counters to add to.
 * Its time moves only through the methods here, each of which counts what the time went on.
 */
import type { HostProfile } from "../settings/host";
import type { Settings } from "../settings/settings";
import { assert } from "./assert";
import type { Clock } from "./clock";
import type { Cores } from "./cores";
import { zeroCounters } from "./counters";
import { Trace } from "./trace";

/** What all the processes of one server have in common. */
export interface Machine {
  readonly settings: Settings;
  readonly host: HostProfile;
  readonly clock: Clock;
  readonly cores: Cores;
}

export interface Core {
  freeAtUs: number;
}

export class Process {
  readonly counters = zeroCounters();
  readonly trace: Trace;
  readonly host: HostProfile;
  /** The core that it runs on, which I/O workers borrow while it sleeps. */
  readonly core: Core = { freeAtUs: 0 };
  /** On the server's clock. A field that began as undefined would make V8 allocate a number at each update. */
  nowUs = 0;
  private readonly startedAtUs: number;

  /** A parallel worker starts at its leader's time, and draws on its leader's trace. */
  constructor(
    readonly machine: Machine,
    readonly settings: Settings,
    leader?: Process,
  ) {
    this.host = machine.host;
    this.startedAtUs = this.nowUs = leader?.nowUs ?? machine.clock.nowUs;
    this.trace = leader?.trace ?? new Trace(this);
  }

  get elapsedUs(): number {
    return this.nowUs - this.startedAtUs;
  }

  spendCpu(timeUs: number): void {
    this.counters.cpuUs += this.advance(timeUs);
  }

  spendOnPageCache(timeUs: number): void {
    this.counters.pageCacheUs += this.advance(timeUs);
  }

  spendOnHandoff(timeUs: number): void {
    this.counters.handoffUs += this.advance(timeUs);
  }

  waitForDevice(atUs: number): void {
    this.counters.deviceWaitUs += this.advance(this.until(atUs));
  }

  /** Zero for a time that has passed. */
  until(atUs: number): number {
    return Math.max(0, atUs - this.nowUs);
  }

  /** Runs the events that are due. It must come before any look at state that I/O workers change. */
  catchUp(): void {
    const { clock } = this.machine;
    while (clock.nextEventAtUs <= this.nowUs) clock.runNextEvent();
  }

  private advance(timeUs: number): number {
    assert(timeUs >= 0, "a backend's time must move forwards");
    this.nowUs += timeUs;
    return timeUs;
  }
}
