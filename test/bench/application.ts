// A whole application: the check of its queries and migrations, its workload, and the first lens on its snapshot.
import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { hasPostgres, startPostgres } from "../connection/server.mjs";
import { startEditor } from "./analyzer";
import { migrationsOf, queriesOf, setupOf } from "./generated";
import { CLI, importSnapshot } from "./cli";
import { elapsedMs, median, medianMs, show } from "./timing";

const REPORT_PEAK = 'process.on("exit", () => console.error("peak", process.resourceUsage().maxRSS))';
const folder = mkdtempSync(path.join(tmpdir(), "scanlens-bench-"));

/** With the start of the process. */
function scanlens(...words) {
  const startMs = performance.now();
  const options = { cwd: folder, encoding: "utf8", maxBuffer: 2 ** 30 };
  const { status, stderr } = spawnSync(
    process.execPath,
    ["--import", `data:text/javascript,${REPORT_PEAK}`, CLI, ...words],
    options,
  );
  if (status > 1) throw new Error(stderr);
  return { seconds: (performance.now() - startMs) / 1000, peakMb: /peak (\d+)\s*$/.exec(stderr)[1] / 1024 };
}

mkdirSync(path.join(folder, "migrations"));
for (const [at, sql] of migrationsOf(100).entries())
  writeFileSync(path.join(folder, "migrations", `${String(at).padStart(4, "0")}_step.sql`), sql);
writeFileSync(path.join(folder, "queries.sql"), queriesOf(100).join("\n"));
scanlens("init");
const check = scanlens("check");
show("check on 500 queries and 300 migrations", check.seconds, "s", 10);
show("  peak memory", check.peakMb, "MB", 500);
show("the workload report on those queries", scanlens("workload", "--max-index-size", "0").seconds, "s");
show("  with advice on indexes", scanlens("workload").seconds, "s");

if (hasPostgres()) {
  const server = await startPostgres();
  server.psql(setupOf(1000));
  const snapshot = importSnapshot(server, "postgres", folder);
  await server.stop();
  const lookUp = (id) => [`SELECT * FROM t7 WHERE parent_id = ${id};`];
  const [firsts, edits] = [[], []];
  for (let round = 0; round < 3; round++) {
    const editor = startEditor(snapshot);
    firsts.push(await elapsedMs(() => editor.lenses(lookUp(42))));
    edits.push(await medianMs((id) => editor.lenses(lookUp(id)), 9));
    editor.stop();
  }
  const megabytes = (statSync(snapshot).size / 2 ** 20).toFixed(0);
  show(
    `the first lens, from a new thread, with a snapshot of 1,000 tables (${megabytes} MB)`,
    median(firsts),
    "ms",
    1000,
  );
  show("  the lens after an edit", median(edits), "ms", 100);
}
rmSync(folder, { recursive: true });
