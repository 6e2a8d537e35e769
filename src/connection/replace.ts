/** Writes a file whole or not at all, and only over one that may be lost. */
import { randomUUID } from "node:crypto";
import { constants } from "node:fs";
import { access, open, readFile, realpath, rename, rm, stat } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { fileError, LiveError } from "./error";

/** Why a file with this text must be kept, if it must. */
export type Objection = (text: string) => string | undefined;

/** Call it before long work too, so that a wrong path is found early. Gives the file as it is. */
export async function checkReplaceable(
  path: string,
  objection: Objection,
): Promise<{ real: string; mode?: number; text: string }> {
  try {
    const real = await realpath(path).catch(() => undefined);
    await access(dirname(real ?? path), constants.W_OK);
    if (real === undefined) return { real: path, text: "" };
    const file = await stat(real);
    const text = file.isFile() ? await readFile(real, "utf8") : undefined;
    const reason = text === undefined ? "it is not a plain file" : text !== "" && objection(text);
    if (reason) throw new LiveError("file", `will not overwrite ${path}: ${reason}; remove it, or choose another name`);
    return { real, mode: file.mode, text: text! };
  } catch (error) {
    throw fileError(`write ${path}`, error);
  }
}

export async function replaceFile(path: string, text: string, objection: Objection): Promise<void> {
  const { real, mode } = await checkReplaceable(path, objection);
  const draft = join(dirname(real), `.${basename(real)}.${randomUUID()}`);
  try {
    const file = await open(draft, "wx", mode);
    try {
      await file.writeFile(text);
      await file.sync();
    } finally {
      await file.close();
    }
    await rename(draft, real);
  } catch (error) {
    await rm(draft, { force: true });
    throw fileError(`write ${path}`, error);
  }
}
