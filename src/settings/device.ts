/** Finds the device that scanlens.device names: a preset, a file with a profile, or a file with fio's results. */
import { SettingError } from "./error";
import { fitFio } from "./fio";
import { DEVICE_PRESETS } from "./presets";
import { isJsonObject, readProfile, type DeviceProfile } from "./profile";
import type { Settings } from "./settings";
import { alternatives } from "./values";

export { DEVICE_PRESETS, type DeviceProfile };

type ReadFile = (path: string) => string;

const PRESETS: ReadonlyMap<string, DeviceProfile> = new Map(Object.entries(DEVICE_PRESETS));

export function resolveDevice(settings: Settings, readFile: ReadFile): DeviceProfile {
  const name = settings["scanlens.device"];
  const device = PRESETS.get(name) ?? parseDevice(readDeviceFile(name, readFile), name);
  const readLatencyUs = settings["scanlens.read_latency"];
  return readLatencyUs === "auto" ? device : withLatency(device, readLatencyUs);
}

function withLatency(device: DeviceProfile, readLatencyUs: number): DeviceProfile {
  const seeks = device.sequentialLatencyUs < device.readLatencyUs;
  return {
    ...device,
    source: `${device.source}; latency from scanlens.read_latency`,
    readLatencyUs,
    sequentialLatencyUs: seeks ? Math.min(device.sequentialLatencyUs, readLatencyUs) : readLatencyUs,
  };
}

function readDeviceFile(path: string, readFile: ReadFile): string {
  try {
    return readFile(path);
  } catch (cause) {
    const { message: reason } = cause as Error;
    const presets = alternatives([...PRESETS.keys()]);
    throw new SettingError(`scanlens.device "${path}" is neither a readable file nor one of ${presets} (${reason})`, {
      cause,
    });
  }
}

export function parseDevice(text: string, path: string): DeviceProfile {
  const json = parseJson(text);
  try {
    if (!isJsonObject(json)) throw new SettingError("it does not hold a JSON object");
    if ("scanlensDevice" in json) return readProfile(json, path);
    if ("fio version" in json) return fitFio(json, path);
    throw new SettingError(`it has neither "scanlensDevice", as a profile does, nor "fio version"`);
  } catch (cause) {
    if (!(cause instanceof SettingError)) throw cause;
    throw new SettingError(`cannot use "${path}" as a device: ${cause.message}`, { cause });
  }
}

/** fio prints its notes before the JSON. The parser's own message is dropped, because it quotes the file. */
function parseJson(text: string): unknown {
  try {
    return JSON.parse(text.slice(Math.max(0, text.indexOf("{"))));
  } catch {
    return undefined;
  }
}
