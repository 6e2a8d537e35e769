/** Reads the files that settings and scripts name: schemas, included files and device profiles. */
import path from "node:path";
import { decodeText } from "../sql/encoding";
import { beyondLimit, MAX_FILE_BYTES } from "../sql/limits";
import { existsSync, readFileSync, realpathSync, statSync } from "node:fs";

export interface FileAccess {
  /** Where a relative path is looked up, in order. */
  folders: string[];
  /** In Restricted Mode a document may not make us read outside its folders. */
  trusted: boolean;
}

const MAX_REMEMBERED_FILES = 10_000;

/** An unchanged file gives the very same string, which is then quick to recognise. */
const texts = new Map<string, { stamp: string; text: string }>();

export function fileReader({ folders, trusted }: FileAccess): (name: string) => string {
  return (name) => {
    const candidates = path.isAbsolute(name) ? [name] : folders.map((folder) => path.resolve(folder, name));
    const isAllowed = (file: string): boolean => trusted || folders.some((folder) => isInside(folder, file));
    const file = candidates.filter(isAllowed).find(isFile);
    if (file === undefined) throw new Error(`cannot read "${name}"`);
    const { size, mtimeMs } = statSync(file);
    if (size > MAX_FILE_BYTES) throw new Error(`cannot read "${name}": ${beyondLimit("file", MAX_FILE_BYTES)}`);
    const stamp = `${size} ${mtimeMs}`;
    if (texts.size > MAX_REMEMBERED_FILES) texts.clear();
    if (texts.get(file)?.stamp !== stamp) texts.set(file, { stamp, text: decodeText(readFileSync(file)) });
    return texts.get(file)!.text;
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
function isFile(file: string): boolean {
  return statSync(file, { throwIfNoEntry: false })?.isFile() ?? false;
}
