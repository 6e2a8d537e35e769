// Inputs of ordinary size that are easy to be slow on. Each answer starts from the script, with no table described.
import { predict } from "../core";
import { prediction, read } from "../script";
import { COMPOSITE_KEY, JOIN_ON_SUBQUERY, partitioned, stackedViews, tenantJoin, tenantLookups } from "../stalls";
import { show } from "./timing";

const INPUTS = {
  "a join on a key of two columns": `${COMPOSITE_KEY}
    UPDATE repo SET prov_id = prov.id FROM prov WHERE repo.prov = prov.name AND repo.project = prov.project`,
  "a skip scan for each row of a subquery": JOIN_ON_SUBQUERY,
  "1,000 partitions, pruned to one": `${partitioned({ range: 1000 })} SELECT * FROM e WHERE at = '2010-01-05'`,
  "1,000 partitions, an index lookup in each": `${partitioned({ range: 1000 })} SELECT * FROM e WHERE id = 5`,
  "12 stacked views": `${stackedViews(12)} SELECT * FROM v WHERE id = 5`,
  "60 stacked views": `${stackedViews(60)} SELECT * FROM v WHERE id = 5`,
  "5 tables joined by key and tenant": tenantJoin(5),
  "8 tables joined by key and tenant": tenantJoin(8),
  "50,000 lookups among 10,000 tenants": tenantLookups(1e8, "SELECT note FROM wanted JOIN item USING (tenant, code)"),
};

/** Other processes disturb this less than they do the clock. */
const cpuMs = () => process.cpuUsage().user / 1000;

for (const [label, script] of Object.entries(INPUTS)) {
  const startMs = cpuMs();
  prediction(script);
  show(`${label}: CPU time`, cpuMs() - startMs, "ms", 3000);
}
show("  the process's peak memory", process.resourceUsage().maxRSS / 1024, "MB", 500);

const gapsMs = Object.values(INPUTS).map((script) => {
  const query = read(script).queries.at(-1);
  let [longestMs, lastMs] = [0, performance.now()];
  const cancelled = () => {
    longestMs = Math.max(longestMs, performance.now() - lastMs);
    lastMs = performance.now();
    return false;
  };
  predict(query, { cancelled });
  cancelled();
  return longestMs;
});
show("the longest that a cancel would wait in any of them", Math.max(...gapsMs), "ms", 1000);
