/** Reads the files that settings name, such as a device profile. */
import { existsSync, readFileSync, realpathSync, statSync } from "node:fs";
import path from "node:path";

export interface FileAccess {
  /** Where a relative path is looked up, in order. */
  folders: string[];
  /** In Restricted Mode a document may not make us read outside its folders. */
  trusted: boolean;
}

const MAX_FILE_BYTES = 16 * 2 ** 20;

export function fileReader({ folders, trusted }: FileAccess): (name: string) => string {
  return (name) => {
    const candidates = path.isAbsolute(name) ? [name] : folders.map((folder) => path.resolve(folder, name));
    const isAllowed = (file: string): boolean => trusted || folders.some((folder) => isInside(folder, file));
    const file = candidates.filter(isAllowed).find(isSmallFile);
    if (file === undefined) throw new Error(`cannot read "${name}"`);
    return readFileSync(file, "utf8");
  };
}

/** By name first, so that nothing outside is touched, and then with links followed. */
function isInside(folder: string, file: string): boolean {
  return isBelow(folder, file) && existsSync(file) && isBelow(realpathSync(folder), realpathSync(file));
}

function isBelow(folder: string, file: string): boolean {
  const relative = path.relative(folder, file);
  return !path.isAbsolute(relative) && relative.split(path.sep)[0] !== "..";
}

/** "Device" invites a path such as /dev/nvme0n1, which must not be read to its end. */
function isSmallFile(file: string): boolean {
  const status = statSync(file, { throwIfNoEntry: false });
  return status !== undefined && status.isFile() && status.size <= MAX_FILE_BYTES;
}
