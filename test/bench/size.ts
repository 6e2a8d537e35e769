// What the size of a table costs. Each answer starts from the script, with no table described.
import { readFileSync } from "node:fs";
import { prediction } from "../script";
import { medianMs, show } from "./timing";

const narrow = (rows) => `CREATE TABLE t (id bigint, k bigint);
  INSERT INTO t SELECT i, (random() * ${rows})::bigint FROM generate_series(1, ${rows}) i;
  CREATE INDEX ON t (id); CREATE INDEX ON t (k); VACUUM ANALYZE t;`;

async function ratio(label, small, large, query) {
  const [smallMs, largeMs] = [
    await medianMs(() => prediction(small + query), 9),
    await medianMs(() => prediction(large + query), 9),
  ];
  show(`${label} (${smallMs.toFixed(0)} ms and ${largeMs.toFixed(0)} ms)`, largeMs / smallMs, "", 2);
}

const PAGE = "SELECT * FROM t WHERE k >= 123456 ORDER BY k LIMIT 1000";
await medianMs(() => prediction(narrow(1e7) + PAGE), 9);
await ratio("LIMIT 1000: 10 billion rows / a million", narrow(1e6), narrow(1e10), PAGE);

const only = (kind) => ["seq", "bitmap", "index"].map((each) => `SET enable_${each}scan = ${each === kind};`).join("");
for (const kind of ["seq", "bitmap", "index"])
  show(
    `a full ${kind} scan of 10 billion rows`,
    await medianMs(() => prediction(`${narrow(1e10)}${only(kind)} SELECT * FROM t WHERE k >= 0`), 3),
    "ms",
    2000,
  );
show("  the process's peak memory", process.resourceUsage().maxRSS / 1024, "MB", 300);

const sparse = readFileSync("test/ground-truth/one-row-per-page/setup.sql", "utf8");
for (const query of [
  "SELECT * FROM t WHERE sk >= 123456 ORDER BY sk LIMIT 10000",
  "SELECT * FROM t ORDER BY sk",
  "SELECT * FROM t",
])
  await ratio(
    `one row a page, 10 million / 400,000: ${query.slice(-14)}`,
    sparse,
    sparse.replaceAll("400000", "10000000"),
    query,
  );
