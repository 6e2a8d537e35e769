import type { HostProfile } from "../settings/host";
import type { Settings } from "../settings/settings";
import type { Clock } from "./clock";
import type { Counters } from "./counters";
import type { Trace } from "./trace";

/** What every part of one simulation shares. */
export interface Machine {
  readonly settings: Settings;
  readonly host: HostProfile;
  readonly clock: Clock;
  readonly counters: Counters;
  readonly trace: Trace;
}
