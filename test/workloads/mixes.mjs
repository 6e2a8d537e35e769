// Runs three mixes under pgbench, and prints what `scanlens workload` predicted for each. It takes about five minutes on
// an idle Linux machine, whose temporary folder must allow direct I/O. docs/workloads.md has the method.
import { execFileSync } from "node:child_process";
import console from "node:console";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { availableParallelism, tmpdir } from "node:os";
import { join } from "node:path";
import process from "node:process";
import { postgresBin, startPostgres } from "../connection/server.mjs";

const SECONDS = Number(process.env.MIX_SECONDS ?? 8);

const SETUP = `
CREATE EXTENSION pg_stat_statements;
CREATE TABLE accounts (id int PRIMARY KEY, branch int, balance int, filler text) WITH (fillfactor = 90);
INSERT INTO accounts SELECT i, i % 100, 0, repeat('a', 84) FROM generate_series(1, 1000000) i;
CREATE TABLE orders (id int PRIMARY KEY, account_id int, total int, note text);
INSERT INTO orders SELECT i, 1 + (random() * 99999)::int, i % 997, repeat('o', 60) FROM generate_series(1, 1000000) i;
CREATE INDEX ON orders (account_id);
CREATE TABLE history (account_id int, delta int);
VACUUM ANALYZE; CHECKPOINT;`;

const SCRIPTS = {
  lookup: "\\set id random(1, 1000000)\nSELECT balance FROM accounts WHERE id = :id;",
  popular: "\\set id random_exponential(1, 1000000, 10)\nSELECT filler FROM accounts WHERE id = :id;",
  owned: "\\set id random(1, 100000)\nSELECT sum(total) FROM orders WHERE account_id = :id;",
  recent: "\\set id random(800000, 999000)\nSELECT max(total) FROM orders WHERE id BETWEEN :id AND :id + 500;",
  transfer: `\\set id random(1, 1000000)
BEGIN;
UPDATE accounts SET balance = balance + 1 WHERE id = :id;
SELECT branch FROM accounts WHERE id = :id;
INSERT INTO history VALUES (:id, 1);
COMMIT;`,
};

const MIXES = {
  uniform: { lookup: 1 },
  skewed: { popular: 6, owned: 1, recent: 3 },
  writing: { transfer: 1, popular: 3, owned: 1 },
};

const folder = mkdtempSync(join(tmpdir(), "scanlens-"));
const settings = {
  shared_buffers: "32MB",
  debug_io_direct: "data",
  fsync: "on",
  shared_preload_libraries: "pg_stat_statements",
};
const server = await startPostgres({ settings });
const run = (program, ...words) =>
  execFileSync(program, words, { cwd: folder, env: server.env, encoding: "utf8", stdio: "pipe" });
const scanlens = (...words) => run(process.execPath, join(import.meta.dirname, "../../dist/cli.js"), ...words);
const startOf = (sql) => sql.split(/[$:]|\d/)[0];

try {
  server.psql(SETUP);
  for (const [name, text] of Object.entries(SCRIPTS)) writeFileSync(join(folder, name), text);
  scanlens("import", "snapshot.sql");
  scanlens("calibrate", "--folder", ".", "--size", "256", "--output", "device.json");
  console.log(readFileSync(join(folder, "device.json"), "utf8"));
  const sets = ["scanlens.device=device.json", `scanlens.cpus=${availableParallelism()}`].flatMap((pair) => [
    "--set",
    pair,
  ]);

  for (const [mix, weights] of Object.entries(MIXES)) {
    const scripts = Object.entries(weights).map(([name, weight]) => `${name}@${weight}`);
    const pgbench = (clients) =>
      run(join(postgresBin, "pgbench"), "-n", "-T", SECONDS, "-c", clients, ...scripts.flatMap((each) => ["-f", each]));
    pgbench(4);
    for (const clients of [1, 4, 16]) {
      server.psql("SELECT pg_stat_statements_reset()");
      pgbench(clients);
      const real = JSON.parse(
        server.psql("SELECT json_agg(s) FROM pg_stat_statements s WHERE query ~ 'accounts|orders|history'"),
      );
      const words = [
        ...scripts.flatMap((each) => ["--calls", each]),
        "--clients",
        clients,
        "--max-index-size",
        "0",
        ...sets,
      ];
      const report = JSON.parse(scanlens("workload", "snapshot.sql", ...words, "--format", "json"));
      const rate = real.reduce((sum, { calls }) => sum + calls, 0) / SECONDS;
      console.log(
        `${mix}, ${clients} clients: ${Math.round(report["Calls per Second"])} calls a second, real ${Math.round(rate)}`,
      );
      for (const query of clients === 4 ? report.Queries : []) {
        const { calls, shared_blks_read: reads } = real.find(
          (each) => startOf(each.query) === startOf(query["Query Text"]),
        );
        console.log(`  ${query.Name}: ${query["Shared Read Blocks"]} reads, real ${(reads / calls).toFixed(3)}`);
      }
    }
  }
} finally {
  await server.stop();
  rmSync(folder, { recursive: true });
}
