/** The two programs that the editor tests need. CODE_SERVER and CHROMIUM name them where the PATH does not. */
import { existsSync } from "node:fs";
import path from "node:path";

function find(...names) {
  const folders = (process.env.PATH ?? "").split(path.delimiter);
  return names.flatMap((name) => folders.map((folder) => path.resolve(folder, name))).find(existsSync);
}

export const codeServer = find(process.env.CODE_SERVER ?? "code-server");
export const chromium = process.env.CHROMIUM ? find(process.env.CHROMIUM) : find("chromium", "chromium-browser");

/** Says what is missing. With REQUIRE_EDITOR set, that is an error. */
export function hasEditor() {
  const missing = [!codeServer && "code-server", !chromium && "chromium"].filter(Boolean).join(" and ");
  if (!missing) return true;
  const reason = `cannot find ${missing} (see docs/development.md)`;
  if (process.env.REQUIRE_EDITOR) throw new Error(`The editor tests must run, but ${reason}`);
  process.stderr.write(`Skipping the editor tests: ${reason}\n`);
  return false;
}
