/** Times the server's CPU with short queries that read no table. docs/io-model.md has the method. */
import type { Session } from "../session";

export interface CpuSpeed {
  /** 1 for the host that the costs were fitted on. */
  speed: number;
  /** For a page of shared buffers. */
  pageFaultUs: number;
}

const SERIES = "(SELECT pg_catalog.generate_series(1, 20000) AS i) series";

/** Each is short enough to fit between two interruptions on a busy server. `referenceMs` is its least time at speed 1. */
const PROBES = [
  { sql: `SELECT pg_catalog.count(*) FROM ${SERIES} WHERE i % 7 <> 3`, referenceMs: 1.8 },
  { sql: `SELECT pg_catalog.count(*) FROM ${SERIES} GROUP BY i % 1000`, referenceMs: 3.8 },
  { sql: `SELECT i FROM ${SERIES} WHERE i <= 10000 ORDER BY i * 7919 % 10007`, referenceMs: 3.3 },
];
/** So that every server runs the same plans, in memory. */
const PROBE_SETTINGS = { work_mem: "4MB", enable_hashagg: "on", enable_sort: "on", jit: "off" };

const MOST_ROUNDS = 40;
const LEAST_ROUNDS = 3;
/** A distant or slow server gets fewer rounds. */
const BUDGET_MS = 1000;

const PAGE_BYTES = 4096;
/** 33 MB. For anything less than 32, glibc may hand out memory that the process has used before. */
const NEW_PAGES = 8448;
const ROUNDS_PER_ALLOCATION = 8;
/** The length comes from a function in FROM, so that the executor builds the text, and not the planner. */
const ALLOCATION = `SELECT pg_catalog.octet_length(pg_catalog.repeat(pg_catalog.repeat('x', ${PAGE_BYTES}), pages))
  FROM pg_catalog.generate_series(${NEW_PAGES}, ${NEW_PAGES}) pages`;
/** A page of shared memory need not be zeroed or unmapped. Measured: 2.7 µs, where a private one took 4.2. */
const SHARED_FAULT_SHARE = 0.65;

/** Other work only ever adds to a time, so the least of each probe's runs counts. */
export async function measureCpu(session: Session): Promise<CpuSpeed> {
  await session.set(PROBE_SETTINGS);
  const leastMs = PROBES.map(() => Infinity);
  let pageUs = Infinity;
  const deadlineMs = performance.now() + BUDGET_MS;
  for (let round = 0; round < MOST_ROUNDS && (round < LEAST_ROUNDS || performance.now() < deadlineMs); round++) {
    if (round % ROUNDS_PER_ALLOCATION === 0)
      pageUs = Math.min(pageUs, (1000 * (await timeMs(session, ALLOCATION))) / NEW_PAGES);
    for (const [at, { sql }] of PROBES.entries()) leastMs[at] = Math.min(leastMs[at]!, await timeMs(session, sql));
  }
  const product = PROBES.reduce((all, { referenceMs }, at) => (all * referenceMs) / leastMs[at]!, 1);
  const pageFaultUs = (await usesHugePages(session)) ? 0 : SHARED_FAULT_SHARE * pageUs;
  return { speed: product ** (1 / PROBES.length), pageFaultUs };
}

async function timeMs(session: Session, sql: string): Promise<number> {
  const [row] = await session.rows<{ "QUERY PLAN": [{ "Execution Time": number }] }>(
    `EXPLAIN (ANALYZE, TIMING OFF, FORMAT JSON) ${sql}`,
  );
  return row!["QUERY PLAN"][0]["Execution Time"];
}

/** Before 17, a server does not say what became of huge_pages = try. */
async function usesHugePages(session: Session): Promise<boolean> {
  const rows = await session.rows(
    "SELECT FROM pg_catalog.pg_settings WHERE name IN ('huge_pages', 'huge_pages_status') AND setting = 'on'",
  );
  return rows.length > 0;
}
