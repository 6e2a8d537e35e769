/** Device profiles as files, and the fio job that measures one. */
import process from "node:process";
import { SettingError } from "../../settings/error";
import { isJsonObject, PROFILE_VERSION, readProfile, type DeviceProfile } from "../../settings/profile";
import { checkReplaceable, replaceFile, type Objection } from "../replace";

/**
 * One thread with io_uring reaches a fast device's limits with few cores, but only Linux has it. Elsewhere the job names
 * no engine and gets its depth from threads, so that it runs there and on a Linux server alike.
 */
export function fioJob(platform: NodeJS.Platform): string {
  const isLinux = platform === "linux";
  const depth = isLinux ? "iodepth" : "numjobs";
  const engine = isLinux ? "; Without io_uring, use ioengine=libaio.\nioengine=io_uring" : "thread\ngroup_reporting";
  const ownStretches = isLinux ? "" : "\nsize=64M\noffset_increment=64M";
  return `; In a folder on the database's file system: fio --output-format=json --output=device.fio.json THIS_FILE
; It writes a 1 GB file named probe, which you can delete afterwards, and loads the device fully for about 30 seconds.
[global]
filename=probe
size=1G
direct=1
${engine}
runtime=3
rw=randread
bs=8k
stonewall

${[1, 4, 16, 64].map((count) => `[random-${count}]\n${depth}=${count}`).join("\n")}
[sequential-small]
rw=read
${depth}=16${ownStretches}
[sequential-1]
rw=read
bs=128k
${depth}=1
[sequential-16]
rw=read
bs=128k
${depth}=16${ownStretches}

[write]
rw=write
bs=1M

[flush]
rw=write
fdatasync=1`;
}

export const FIO_JOB = fioJob(process.platform);

/** Throws SettingError for one that could not be read back. A missing cap is written by leaving it out. */
export function profileText(profile: DeviceProfile): string {
  const rounded = (_: string, value: unknown): unknown => {
    if (typeof value !== "number") return value;
    return Number.isFinite(value) ? Number(value.toPrecision(4)) : undefined;
  };
  const text = JSON.stringify({ scanlensDevice: PROFILE_VERSION, ...profile }, rounded, 2);
  const fault = objection(text);
  if (fault !== undefined) throw new SettingError(`the profile is not valid: ${fault}`);
  return `${text}\n`;
}

const objection: Objection = (text) => {
  try {
    const json: unknown = JSON.parse(text);
    if (!isJsonObject(json) || !("scanlensDevice" in json)) return "it is not a device profile";
    readProfile(json, "profile");
    return undefined;
  } catch (error) {
    return error instanceof SettingError ? error.message : "it is not a device profile, or it is damaged";
  }
};

/** Call it before a long measurement. */
export async function checkProfilePath(path: string): Promise<void> {
  await checkReplaceable(path, objection);
}

/** Replaces only a whole profile of a version that this Scanlens reads. */
export function saveProfile(path: string, profile: DeviceProfile): Promise<void> {
  return replaceFile(path, profileText(profile), objection);
}
