/** A storage device in a few figures, and the JSON file that holds them. */
import * as v from "valibot";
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
  /** The rate of large sequential writes. If absent, it is that of reads. */
  readonly writeMbPerSecond?: number | undefined;
  /** Writing one block and flushing it, as a commit does. If absent, it takes as long as two reads. */
  readonly flushLatencyUs?: number | undefined;
}

export const BLOCK_BYTES = 8192;

/** A typical figure for Linux's block layer with an NVMe driver. */
export const TYPICAL_SUBMIT_US = 4;

export const PROFILE_VERSION = 1;

export type JsonObject = Readonly<Record<string, unknown>>;

export function isJsonObject(value: unknown): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

const MAX_FIGURE = 1e9;

function figure(min: number): v.GenericSchema<number> {
  const schema = v.pipe(v.number(), v.minValue(min), v.maxValue(MAX_FIGURE));
  return v.message(schema, `must be a number from ${min} to ${MAX_FIGURE}`);
}

const line = v.message(v.pipe(v.string(), v.regex(/^\P{Cc}{1,300}$/u)), "must be one line of at most 300 characters");
const flag = v.boolean("must be true or false");

const FIELDS = {
  label: v.nullish(line),
  source: v.nullish(line),
  estimate: v.nullish(flag, false),
  pageCache: v.nullish(flag, true),
  readLatencyUs: figure(0),
  sequentialLatencyUs: v.optional(figure(0)),
  transferMbPerSecond: v.optional(figure(0.001)),
  parallelism: v.optional(figure(1)),
  maxIops: v.optional(figure(1)),
  maxMbPerSecond: figure(0.001),
  maxRequestKb: v.optional(figure(8)),
  maxMergedKb: v.optional(figure(8)),
  submitUs: v.optional(figure(0), TYPICAL_SUBMIT_US),
  writeMbPerSecond: v.optional(figure(0.001)),
  flushLatencyUs: v.optional(figure(0)),
} satisfies Record<keyof DeviceProfile, v.GenericSchema>;

/** The object's own message is for a missing field. Only numbers are required. */
const ProfileFields = v.strictObject(FIELDS, "must be a number, and is missing");

/** Messages name fields and never quote the file, which may be anything that a setting pointed at. */
export function readProfile({ scanlensDevice: version, ...fields }: JsonObject, path: string): DeviceProfile {
  if (typeof version === "number" && version > PROFILE_VERSION)
    throw new SettingError(`its format is newer than version ${PROFILE_VERSION}, which this Scanlens reads`);
  if (version !== PROFILE_VERSION) throw new SettingError(`"scanlensDevice" must be ${PROFILE_VERSION}`);
  const { success, output, issues } = v.safeParse(ProfileFields, fields);
  if (!success) {
    const names = Object.keys(FIELDS);
    const name = names.find((each) => each === v.getDotPath(issues[0]));
    throw new SettingError(name ? `"${name}" ${issues[0].message}` : `it has a field other than ${names.join(", ")}`);
  }
  return {
    ...output,
    label: output.label ?? fileName(path),
    source: output.source ?? `the profile ${fileName(path)}`,
    sequentialLatencyUs: output.sequentialLatencyUs ?? output.readLatencyUs,
    transferMbPerSecond: output.transferMbPerSecond ?? output.maxMbPerSecond,
    parallelism: output.parallelism ?? Infinity,
    maxIops: output.maxIops ?? Infinity,
    maxRequestKb: output.maxRequestKb ?? Infinity,
  };
}

export function fileName(path: string): string {
  return path.replace(/^.*[/\\]/, "");
}
