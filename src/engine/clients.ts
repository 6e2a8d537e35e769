/**
 * Runs several backends at once on one server. Each has its own time, and the one that can go on soonest takes the next
 * step. They and the I/O workers queue for the same cores.
 *
 * A step is not interrupted, so a backend that sleeps in the middle of one gets ahead of the others. They still see its
 * work at the right time, because buffers, cached pages and reads record when they become ready. Only the order in which
 * they queue for the device, a worker or a core can be wrong, by up to the length of that step.
 */
import type { Backend } from "./backend";
import type { Read } from "./postgres/aio/method";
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
  for (let running = clients; running.length > 0;) {
    const finished = stepEarliest(server, running);
    if (!finished) continue;
    finished.backend.end();
    running = running.filter((client) => client !== finished);
  }
}

/** Lets one client take a step. Returns that client if it has no work left. */
export function stepEarliest(server: Server, clients: readonly Client[]): Client | undefined {
  const { clock, cores } = server;
  cores.areShared = true;
  let client = earliest(clients);
  for (; clock.nextEventAtUs <= readyAtUs(client); client = earliest(clients)) clock.runNextEvent();

  const { process, counters } = client.backend;
  const startUs = readyAtUs(client);
  const usedUs = counters.cpuUs + counters.pageCacheUs;
  const hasMore = client.step();
  // The step holds a core for its CPU time, and not while it sleeps. Waiting for that core counts as CPU time.
  const cpuUs = counters.cpuUs + counters.pageCacheUs - usedUs;
  process.spendCpu(cores.take(startUs, cpuUs) - startUs);
  cores.areShared = false;
  return hasMore ? undefined : client;
}

/** Infinite while the end of its read is not yet known. */
function readyAtUs(client: Client): number {
  return Math.max(client.backend.process.nowUs, client.nextRead?.()?.doneAtUs ?? 0);
}

function earliest(clients: readonly Client[]): Client {
  return clients.reduce((first, client) => (readyAtUs(client) < readyAtUs(first) ? client : first));
}
