/** Whether a file on disk lies in a folder, which is all that Restricted Mode lets a document read. */
import { existsSync, realpathSync } from "node:fs";
import path from "node:path";

/** By name first, so that nothing outside is touched, and then with links followed. */
export function isInside(folder: string, file: string): boolean {
  return isBelow(folder, file) && (!existsSync(file) || isBelow(realpathSync(folder), realpathSync(file)));
}

function isBelow(folder: string, file: string): boolean {
  const relative = path.relative(folder, file);
  return !path.isAbsolute(relative) && relative.split(path.sep)[0] !== "..";
}
