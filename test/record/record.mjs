// npm run record -- FOLDER [DATA_SET...]: records the ground truth's cases for PostgreSQL 18 anew, on FOLDER's device.
import { execFileSync } from "node:child_process";
import console from "node:console";
import { copyFileSync, existsSync, mkdirSync, readFileSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { availableParallelism, totalmem } from "node:os";
import path from "node:path";
import { argv, env, execPath, exit } from "node:process";
import { hasPostgres, startPostgres } from "../connection/server.mjs";
import { deviceOf } from "./device.mjs";
import { measure } from "./measure.mjs";

const SOURCE = env.GROUND_TRUTH ?? path.join(import.meta.dirname, "../ground-truth");
const CLI = path.join(import.meta.dirname, "../../dist/cli.js");
/** The rest of the method's settings are those of every test server. */
const SETTINGS = { synchronize_seqscans: "off" };

const [folder, ...chosen] = argv.slice(2);
const known = readdirSync(SOURCE).filter((name) => existsSync(path.join(SOURCE, name, "cases.json")));
if (!folder || chosen.some((name) => !known.includes(name))) {
  console.error(`Usage: npm run record -- FOLDER [DATA_SET...]\nThe data sets are ${known.join(", ")}.`);
  exit(2);
}
if (existsSync(folder) && readdirSync(folder).length > 0) {
  console.error(`${folder} is not empty. A recording is never overwritten.`);
  exit(2);
}
if (!hasPostgres()) exit(2);

mkdirSync(folder, { recursive: true });
const device = deviceOf(folder);
recordMachine();
for (const name of chosen.length > 0 ? chosen : known) await recordDataSet(name);
console.log(`To score it: GROUND_TRUTH=${path.resolve(folder)} npx vitest run test/accuracy/ground-truth`);

function recordMachine() {
  const machine = {
    "scanlens.read_ahead_kb": String(device.readAheadKb ?? 128),
    "scanlens.cpus": String(availableParallelism()),
    "scanlens.page_cache": `${Math.floor((0.85 * totalmem()) / 2 ** 20)}MB`,
  };
  writeFileSync(path.join(folder, "machine.json"), `${JSON.stringify(machine, null, 2)}\n`);
  if (env.FIO_JSON) return copyFileSync(env.FIO_JSON, path.join(folder, "device.fio.json"));
  const input = execFileSync(execPath, [CLI, "calibrate", "--print-job"]);
  execFileSync("fio", ["--output-format=json", "--output=device.fio.json", "-"], { cwd: folder, input });
  rmSync(path.join(folder, "probe"), { force: true });
}

async function recordDataSet(name) {
  const [from, to] = [SOURCE, folder].map((root) => (file) => path.join(root, name, file));
  const server = await startPostgres({ parent: path.resolve(folder), settings: SETTINGS });
  try {
    mkdirSync(to(""));
    copyFileSync(from("setup.sql"), to("setup.sql"));
    server.psql(readFileSync(from("setup.sql"), "utf8"));
    execFileSync(server.program("pg_dump"), ["--no-data", "--statistics", "-f", to("dump.sql")], { env: server.env });
    server.psql("CREATE EXTENSION pg_buffercache");
    const lines = [];
    for (const each of JSON.parse(readFileSync(from("cases.json"), "utf8")).filter(({ server }) => server === "18")) {
      await server.restart(each.settings);
      const measured = await measure(server, device, each);
      console.log(`${name}/${each.name}: ${measured["Execution Time"]} ms`);
      lines.push(JSON.stringify({ ...each, measured }));
    }
    writeFileSync(to("cases.json"), `[\n${lines.join(",\n")}\n]\n`);
  } finally {
    await server.stop();
  }
}
