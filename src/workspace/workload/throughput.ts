/** What some clients achieve if each sends its next call at once: a closed network of queues, by mean value analysis. */
import { sum } from "../../planner/cost";

/** Something that calls queue for. */
export interface Resource {
  name: string;
  /** The time that one call takes of it, when it is fully used. */
  demandUs: number;
}

/** `aloneUs` is the time of a call that meets no other. Returns calls a second. */
export function throughput(clients: number, aloneUs: number, resources: readonly Resource[]): number {
  const delayUs = Math.max(0, aloneUs - sum(resources.map(({ demandUs }) => demandUs)));
  let queued = resources.map(() => 0);
  let perUs = 0;
  for (let present = 1; present <= clients; present++) {
    const staysUs = resources.map(({ demandUs }, at) => demandUs * (1 + queued[at]!));
    const rate = present / (delayUs + sum(staysUs));
    [perUs, queued] = [rate, staysUs.map((stayUs) => stayUs * rate)];
  }
  return 1e6 * perUs;
}
