/** A storage device in a few figures, and the JSON file that holds them. */
import { SettingError } from "./error";

export interface DeviceProfile {
  readonly label: string;
  /** Where the figures come from. */
  readonly source: string;
  /** Some of the figures that matter are guesses. */
  readonly estimate: boolean;
  /** False where the server reads from a storage service, past the kernel's cache. */
  readonly pageCache: boolean;
  /** One random 8 kB read at queue depth 1, as the caller sees it. */
  readonly readLatencyUs: number;
  /** The same for a read that begins where the last one ended. */
  readonly sequentialLatencyUs: number;
  /** The rate at which one request moves its bytes beyond the first 8 kB. A MB is 10⁶ bytes, so this is bytes per µs. */
  readonly transferMbPerSecond: number;
  /** The number of other requests in service that doubles a request's latency. */
  readonly parallelism: number;
  readonly maxIops: number;
  readonly maxMbPerSecond: number;
  /** Larger reads are split. */
  readonly maxRequestKb: number;
  /** Requests that each begin where the last one ended count as one against `maxIops`, up to this size. */
  readonly maxMergedKb?: number;
  /** The CPU time that the kernel and the driver take to issue a request. It is part of the latency. */
  readonly submitUs: number;
}

export const BLOCK_BYTES = 8192;

/** A typical figure for Linux's block layer with an NVMe driver. */
export const TYPICAL_SUBMIT_US = 4;

export const PROFILE_VERSION = 1;

export type JsonObject = Readonly<Record<string, unknown>>;

export function isJsonObject(value: unknown): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** Messages name fields and never quote the file, which may be anything that a setting pointed at. */
export function readProfile(json: JsonObject, path: string): DeviceProfile {
  checkVersion(json.scanlensDevice);
  const readLatencyUs = figure(json, "readLatencyUs", 0);
  const maxMbPerSecond = figure(json, "maxMbPerSecond", 0.001);
  const profile: DeviceProfile = {
    label: text(json, "label", fileName(path)),
    source: text(json, "source", `the profile ${fileName(path)}`),
    estimate: flag(json, "estimate", false),
    pageCache: flag(json, "pageCache", true),
    readLatencyUs,
    sequentialLatencyUs: figure(json, "sequentialLatencyUs", 0, readLatencyUs),
    transferMbPerSecond: figure(json, "transferMbPerSecond", 0.001, maxMbPerSecond),
    parallelism: figure(json, "parallelism", 1, Infinity),
    maxIops: figure(json, "maxIops", 1, Infinity),
    maxMbPerSecond,
    maxRequestKb: figure(json, "maxRequestKb", 8, Infinity),
    maxMergedKb: json.maxMergedKb === undefined ? undefined : figure(json, "maxMergedKb", 8),
    submitUs: figure(json, "submitUs", 0, TYPICAL_SUBMIT_US),
  };
  if (Object.keys(json).some((key) => key !== "scanlensDevice" && !Object.hasOwn(profile, key))) {
    throw new SettingError(`it has a field other than ${Object.keys(profile).join(", ")}`);
  }
  return profile;
}

export function fileName(path: string): string {
  return path.replace(/^.*[/\\]/, "");
}

function checkVersion(version: unknown): void {
  if (version === PROFILE_VERSION) return;
  throw new SettingError(
    typeof version === "number" && version > PROFILE_VERSION
      ? `its format is newer than version ${PROFILE_VERSION}, which this Scanlens reads`
      : `"scanlensDevice" must be ${PROFILE_VERSION}`,
  );
}

const LARGEST_FIGURE = 1e9;

function figure(json: JsonObject, name: string, min: number, fallback?: number): number {
  const value = json[name];
  if (value === undefined && fallback !== undefined) return fallback;
  if (typeof value === "number" && value >= min && value <= LARGEST_FIGURE) return value;
  throw new SettingError(`"${name}" must be a number from ${min} to ${LARGEST_FIGURE}`);
}

function text(json: JsonObject, name: string, fallback: string): string {
  const value = json[name] ?? fallback;
  if (typeof value === "string" && /^\P{Cc}{1,300}$/u.test(value)) return value;
  throw new SettingError(`"${name}" must be one line of at most 300 characters`);
}

function flag(json: JsonObject, name: string, fallback: boolean): boolean {
  const value = json[name] ?? fallback;
  if (typeof value === "boolean") return value;
  throw new SettingError(`"${name}" must be true or false`);
}
