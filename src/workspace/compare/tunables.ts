/** The I/O settings that the search for the best may change, and what changing each costs the administrator. */
import {
  hasSetting,
  isSetting,
  SETTINGS,
  showSetting,
  type Assignments,
  type SettingName,
  type Settings,
} from "../../settings/settings";

/** From the least trouble to the most. */
export const NEEDS = ["SET", "reload", "kernel", "restart"] as const;

/** What it takes to change a setting on a real server. */
export type Need = (typeof NEEDS)[number];

export const READ_AHEAD = "scanlens.read_ahead_kb";

/** The values to try, the highest last. debug_io_direct is left out, since it is not meant for production. */
const CANDIDATES = {
  enable_indexscan_prefetch: ["off", "on"],
  effective_io_concurrency: ["0", "16", "32", "64", "128", "256"],
  io_combine_limit: ["32kB", "128kB", "256kB", "1MB"],
  io_workers: ["3", "8", "16", "32"],
  [READ_AHEAD]: ["128", "512", "4096"],
  io_method: ["sync", "worker", "io_uring"],
  io_max_concurrency: ["128", "256"],
  shared_buffers: ["1GB", "4GB"],
} satisfies Partial<Record<SettingName, string[]>>;

export interface Tunable {
  name: SettingName;
  now: string;
  /** The other values, each as the changes that it takes. */
  alternatives: Assignments[];
}

export function tunablesOf(settings: Settings): Tunable[] {
  const entries = Object.entries(CANDIDATES) as [SettingName, string[]][];
  return entries
    .filter(([name]) => hasSetting(settings, name))
    .map(([name, values]) => {
      const now = showSetting(settings, name);
      const alternatives = values.filter((value) => value !== now).map((value) => changesTo(settings, name, value));
      return { name, now, alternatives };
    });
}

/** A larger io_combine_limit does nothing until its cap is raised too. */
function changesTo(settings: Settings, name: SettingName, value: string): Assignments {
  const cap = "io_max_combine_limit";
  const isCapped = name === "io_combine_limit" && SETTINGS[name].values.parse(value)! > settings[cap];
  return (isCapped && hasSetting(settings, cap) ? [name, cap] : [name]).map((each) => [each, value]);
}

/** Undefined for what no administrator can set: the machine, the query, or a choice made at initdb. */
export function needOf(name: string): Need | undefined {
  if (name === READ_AHEAD) return "kernel";
  const effect = isSetting(name) ? SETTINGS[name].effect : "model";
  return effect === "session" ? "SET" : NEEDS.find((need) => need === effect);
}

export function greatestNeed(changes: Assignments): Need {
  return NEEDS.findLast((need) => changes.some(([name]) => needOf(name) === need)) ?? "SET";
}
