/**
 * Runs several backends at once on one server. Each has its own time, and the one that can go on soonest takes the next
 * step, once a core is free.
 *
 * A step is not interrupted, so a backend that sleeps in the middle of one gets ahead of the others. They still see its
 * work at the right time, because buffers, cached pages and reads record when they become ready. Only the order in which
 * they queue for the device, a worker or a core can be wrong, by up to the length of that step.
 */
import type { Backend } from "./backend";
import type { Read } from "./postgres/aio/method";
import type { Core } from "./process";
import type { Server } from "./server";

export interface Client {
  readonly backend: Backend;
  /** Does a little work, at best one block's. Returns false once there is none left. */
  step(): boolean;
  /** The read that the next step will begin by waiting for, if that is known. Others go first until it ends. */
  nextRead?(): Read | undefined;
}

/** Ends each backend when its client is done. */
export function runClients(server: Server, clients: readonly Client[]): void {
  const { clock, settings } = server;
  const cores = clients.slice(0, settings["scanlens.cpus"]).map((): Core => ({ freeAtUs: 0 }));
  for (let running = clients; running.length > 0;) {
    const client = earliest(running, readyAtUs);
    const core = earliest(cores, ({ freeAtUs }) => freeAtUs);
    if (clock.nextEventAtUs <= readyAtUs(client)) clock.runNextEvent();
    else if (!stepOn(core, client)) {
      client.backend.end();
      running = running.filter((other) => other !== client);
    }
  }
}

/** Infinite while the end of its read is not yet known. */
function readyAtUs(client: Client): number {
  return Math.max(client.backend.process.nowUs, client.nextRead?.()?.doneAtUs ?? 0);
}

/** The step holds the core for its CPU time, and not while it sleeps. */
function stepOn(core: Core, client: Client): boolean {
  const { process, counters } = client.backend;
  const startUs = Math.max(readyAtUs(client), core.freeAtUs);
  if (core.freeAtUs > readyAtUs(client)) process.spendOnHandoff(process.until(startUs));
  const usedUs = counters.cpuUs + counters.pageCacheUs;
  const hasMore = client.step();
  core.freeAtUs = Math.min(process.nowUs, startUs + counters.cpuUs + counters.pageCacheUs - usedUs);
  return hasMore;
}

function earliest<T>(items: readonly T[], timeOf: (item: T) => number): T {
  return items.reduce((first, item) => (timeOf(item) < timeOf(first) ? item : first));
}
