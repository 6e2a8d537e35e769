/** Device profiles as files, and the fio job that measures one. */
import { SettingError } from "../settings/error";
import { isJsonObject, PROFILE_VERSION, readProfile, type DeviceProfile } from "../settings/profile";
import { checkReplaceable, replaceFile, type Objection } from "./replace";

export const FIO_JOB = `; In a folder on the database's file system: fio --output-format=json --output=device.fio.json THIS_FILE
; It writes a 1 GB file named probe, which you can delete afterwards, and loads the device fully for about 20 seconds.
; It names no ioengine, and gets its depth from numjobs, so that it runs on Linux, macOS and Windows.
[global]
filename=probe
size=1G
direct=1
runtime=3
rw=randread
bs=8k
thread
group_reporting
stonewall

[random-1]
[random-4]
numjobs=4
[random-16]
numjobs=16
[random-64]
numjobs=64
[sequential-1]
rw=read
bs=128k
[sequential-16]
rw=read
bs=128k
numjobs=16
size=64M
offset_increment=64M`;

/** Throws SettingError for one that could not be read back. A missing cap is written by leaving it out. */
export function profileText(profile: DeviceProfile): string {
  const rounded = (_: string, value: unknown): unknown =>
    typeof value !== "number" ? value : Number.isFinite(value) ? Number(value.toPrecision(4)) : undefined;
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
