import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { execPath } from "node:process";
import { afterAll, beforeAll } from "vitest";
import { startPostgres } from "./server.mjs";

export const CLI = join(import.meta.dirname, "../../dist/cli.js");

/** A server for the tests of one suite. It is filled in before they run. */
export function useServer(options = {}, script = "") {
  const server = {};
  beforeAll(async () => {
    Object.assign(server, await startPostgres(typeof options === "function" ? options() : options));
    if (script) server.psql(script);
  });
  afterAll(() => server.stop?.());
  return server;
}

export function useFolder(parent = tmpdir()) {
  const folder = mkdtempSync(join(parent, "scanlens-"));
  afterAll(() => rmSync(folder, { recursive: true }));
  return folder;
}

/** A snapshot's text without what the server's clock decides: the moment, the CPU's speed, and so the checksum. */
export const withoutClock = (text) =>
  text.replace(
    /^(-- Imported at|-- scanlens snapshot end|ALTER SYSTEM SET scanlens\.(cpu_speed|page_fault)) .*\n/gm,
    "",
  );

export const scanlens = (words, options) => spawnSync(execPath, [CLI, ...words], { encoding: "utf8", ...options });
