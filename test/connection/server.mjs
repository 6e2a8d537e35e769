// A real PostgreSQL in a temporary folder, on loopback. POSTGRES_BIN names the folder of its programs.
import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { chownSync, existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import path from "node:path";
import process from "node:process";
import { setTimeout as sleep } from "node:timers/promises";

/** PostgreSQL refuses to run as root. */
const NOBODY = process.getuid?.() === 0 ? { uid: 65534, gid: 65534 } : {};
const DEFAULTS = {
  fsync: "off",
  autovacuum: "off",
  jit: "off",
  track_io_timing: "on",
  timezone: "UTC",
  password_encryption: "scram-sha-256",
};

function findPrograms() {
  const folders = process.env.POSTGRES_BIN
    ? [process.env.POSTGRES_BIN]
    : [spawnSync("pg_config", ["--bindir"]).stdout?.toString().trim(), ...process.env.PATH.split(path.delimiter)];
  return folders.find((folder) => folder && existsSync(path.join(folder, "initdb")));
}

export const postgresBin = findPrograms();

/** 18, and the versions that POSTGRES_OTHER_BINS lists. */
export const allPostgresBins = [
  postgresBin,
  ...(process.env.POSTGRES_OTHER_BINS?.split(path.delimiter).filter(Boolean) ?? []),
];

/** Says if PostgreSQL 18 is missing. With REQUIRE_POSTGRES set, that is an error. */
export function hasPostgres() {
  const version = postgresBin && execFileSync(path.join(postgresBin, "postgres"), ["--version"]).toString();
  if (/\) 18\b/.test(version)) return true;
  const reason = "cannot find PostgreSQL 18 (see docs/development.md)";
  if (process.env.REQUIRE_POSTGRES) throw new Error(`The server tests must run, but ${reason}`);
  process.stderr.write(`Skipping the server tests: ${reason}\n`);
  return false;
}

export async function freePort() {
  const listener = createServer().listen(0, "127.0.0.1");
  await once(listener, "listening");
  const { port } = listener.address();
  await once(listener.close(), "close");
  return port;
}

/**
 * The superuser `postgres` is trusted, and any other role needs its password. `env` names this server and nothing of
 * the user's own: give it to every program that connects. `files` are put in the data folder. Unless it
 * `accepts` connections, it is up once it turns them away.
 */
export async function startPostgres({
  bin = postgresBin,
  settings = {},
  files = {},
  parent = tmpdir(),
  accepts = true,
} = {}) {
  const home = mkdtempSync(path.join(parent, "scanlens-pg-"));
  const data = path.join(home, "data");
  const port = await freePort();
  const others = Object.entries(process.env).filter(([name]) => !name.startsWith("PG"));
  const address = { PGHOST: "127.0.0.1", PGPORT: String(port), PGUSER: "postgres", PGDATABASE: "postgres" };
  const env = { ...Object.fromEntries(others), ...address, HOME: home, PGSYSCONFDIR: home };
  const asOwner = { ...NOBODY, env, cwd: home };
  const own = (file) => NOBODY.uid && chownSync(file, NOBODY.uid, NOBODY.gid);
  const program = (name) => path.join(bin, name);

  own(home);
  const initdb = ["-D", data, "-U", "postgres", "--locale=C.UTF-8", "--encoding=UTF8", "--no-sync"];
  execFileSync(program("initdb"), initdb, { ...asOwner, stdio: "pipe" });
  const hba = "host all postgres 127.0.0.1/32 trust\nhost all all 127.0.0.1/32 scram-sha-256\n";
  for (const [name, text] of Object.entries({ "pg_hba.conf": hba, ...files })) {
    writeFileSync(path.join(data, name), text, { mode: 0o600 });
    own(path.join(data, name));
  }

  let child;
  async function start(changed) {
    const place = { listen_addresses: "127.0.0.1", port, unix_socket_directories: "" };
    const flags = Object.entries({ ...DEFAULTS, ...settings, ...changed, ...place }).map(([k, v]) => `--${k}=${v}`);
    const log = ["--logging_collector=on", `--log_directory=${home}`, "--log_filename=log"];
    child = spawn(program("postgres"), ["-D", data, ...log, ...flags], { ...asOwner, stdio: "pipe" });
    let output = "";
    child.stderr.on("data", (chunk) => (output += chunk));
    while (spawnSync(program("pg_isready"), { env }).status !== (accepts ? 0 : 1)) {
      await sleep(50);
      if (child.exitCode !== null) throw new Error(`PostgreSQL stopped:\n${output}`);
    }
  }
  async function shutDown(signal) {
    if (child.exitCode === null && child.kill(signal)) await once(child, "exit");
  }
  const abandon = () => child.kill("SIGQUIT");
  process.once("exit", abandon);
  await start();

  return {
    home,
    data,
    port,
    env,
    program,
    url: (database = "postgres", user = "postgres") => `postgresql://${user}@127.0.0.1:${port}/${database}`,
    log: () => readFileSync(path.join(home, "log"), "utf8"),
    /** Runs a script, and gives its rows as text: one to a line, with | between columns. */
    psql(input, database = "postgres") {
      const options = { env: { ...env, PGDATABASE: database }, input, encoding: "utf8", maxBuffer: 2 ** 30 };
      return execFileSync(program("psql"), ["-XqAt", "-v", "ON_ERROR_STOP=1"], { ...options, stdio: "pipe" }).trim();
    },
    /** Empties shared buffers. The settings hold until the next restart. */
    async restart(changed = {}) {
      await shutDown("SIGINT");
      await start(changed);
    },
    async stop() {
      process.off("exit", abandon);
      await shutDown("SIGQUIT");
      rmSync(home, { recursive: true });
    },
  };
}
