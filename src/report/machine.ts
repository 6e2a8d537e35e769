/** The simulated server in words: the lens's labels, and what is assumed of the machine. */
import type { Assumption } from "../common/assumption";
import { BLOCK_BYTES, type DeviceProfile } from "../settings/profile";
import {
  DEFAULT_SETTINGS,
  defaultsOf,
  hasSetting,
  isNeon,
  resolveServer,
  SETTING_NAMES,
  SETTINGS,
  showSetting,
  standsFor,
  usesDirectIo,
  type Settings,
} from "../settings/settings";
import { ioWorkers } from "../engine/postgres/limits";
import { formatBytes, formatCount, formatCounted, formatShare, formatTime } from "./format";
import type { Prediction } from "./prediction";

const CACHE_STATES = {
  cold: { label: "cold", text: "Nothing is cached at the start, in shared buffers or in the page cache." },
  indexes: {
    label: "indexes cached",
    text: "The indexes and the visibility map start in shared buffers. The heap is cold.",
  },
  os: { label: "in page cache", text: "Everything starts in the kernel's page cache, and nothing in shared buffers." },
  warm: { label: "warm", text: "The query has just run once from cold, with the same parameters." },
};

export function cacheState(settings: Settings): { label: string; text: string } {
  const cache = settings["scanlens.cache"];
  if (cache === "os" && isNeon(settings))
    return {
      label: "in file cache",
      text: "Everything starts in Neon's local file cache, and nothing in shared buffers.",
    };
  if (typeof cache === "string") return CACHE_STATES[cache];
  const share = formatShare(cache);
  return {
    label: `${share} cached`,
    text: `The indexes and a random ${share} of the heap start in shared buffers. The rest is cold.`,
  };
}

export function hasPageCache(settings: Settings, device: DeviceProfile): boolean {
  return device.pageCache && !usesDirectIo(settings);
}

export function machineAssumptions(settings: Settings, device: DeviceProfile): Assumption[] {
  const caps = [
    Number.isFinite(device.maxIops) ? [`${formatCount(device.maxIops)} IOPS`] : [],
    Number.isFinite(device.maxMbPerSecond) ? [`${formatCount(device.maxMbPerSecond)} MB/s`] : [],
  ].flat();
  const figures = `${formatTime(device.readLatencyUs / 1000)} for a random block${caps.length > 0 ? `, at most ${caps.join(" and ")}` : ""}`;
  const pageCache = formatBytes(settings["scanlens.page_cache"] * BLOCK_BYTES);
  const withoutPageCache = isNeon(settings) ? `${pageCache} of local file cache` : "reads that bypass the page cache";
  const caching = hasPageCache(settings, device)
    ? `${pageCache} of page cache and ${settings["scanlens.read_ahead_kb"]} kB of read-ahead`
    : withoutPageCache;
  return [
    ...serverAssumptions(settings),
    { text: cacheState(settings).text, source: "scanlens.cache" },
    {
      text: `The device is ${device.label}${device.estimate ? " (an estimate)" : ""}: ${figures}.`,
      source: device.source,
    },
    {
      text: `The server is idle Linux with ${formatCounted(settings["scanlens.cpus"], "core")}, ${caching}.`,
      source: "scanlens.cpus, scanlens.page_cache, scanlens.read_ahead_kb",
    },
    {
      text: `The CPU runs at ${Math.round(100 * settings["scanlens.cpu_speed"])}% of the reference host's speed. The time leaves out planning, JIT and sending rows to the client.`,
      source: "scanlens.cpu_speed",
    },
  ];
}

function serverAssumptions(settings: Settings): Assumption[] {
  const { label, unreleased, measured } = resolveServer(settings);
  const { min, max } = ioWorkers(settings);
  const texts = [
    unreleased && `The server has the ${label}. No version of PostgreSQL includes it.`,
    !measured &&
      `The rules for ${unreleased ? "this patch" : label} come from its source code, and have not been checked against a server.`,
    settings.io_method === "worker" &&
      min < max &&
      `The query finds ${formatCounted(min, "I/O worker")} running. A busy server may already have up to ${max}.`,
  ];
  return texts.filter((text) => text !== false).map((text) => ({ text, source: "scanlens.server" }));
}

/** The settings that the report lists: those that bear on I/O, and any that differs from this server's default. */
export function shownSettings(settings: Settings): Prediction["settings"] {
  const defaults = {
    ...defaultsOf(settings["scanlens.server"]),
    "scanlens.server": DEFAULT_SETTINGS["scanlens.server"],
  };
  const server = resolveServer(settings);
  const names = SETTING_NAMES.filter((name) => hasSetting(settings, name) && standsFor(server, name).includes(name));
  return names
    .map((name) => {
      const value = showSetting(settings, name);
      return { name, value, changed: value !== showSetting(defaults, name) };
    })
    .filter(({ name, changed }) => changed || SETTINGS[name].io);
}
