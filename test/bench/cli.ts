import { execFileSync } from "node:child_process";
import path from "node:path";

export const CLI = path.resolve("dist/cli.js");

/** Gives the file's path. */
export function importSnapshot(server, database, folder) {
  const file = path.join(folder, `${database}.snapshot.sql`);
  execFileSync(process.execPath, [CLI, "import", file, "--dbname", server.url(database)], {
    env: server.env,
    stdio: "pipe",
  });
  return file;
}
