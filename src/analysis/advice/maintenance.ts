/** CLUSTER and VACUUM. */
import { quoteIdentifier } from "../../expression/identifier";
import type { TableScan } from "../../planner/plan-walk";
import { formatBytes } from "../../report/format";
import { indexNames } from "../../report/plan-tree";
import { BLOCK_BYTES } from "../../settings/profile";
import { sqlName, type Candidate } from "./remedy";

export function clusterCandidates(scan: TableScan): Candidate[] {
  const [{ table }, used] = [scan, indexNames(scan)];
  return table.indexes
    .filter(({ name, predicate }) => used.includes(name) && predicate.length === 0)
    .map(({ name }) => {
      const target = sqlName({ schema: table.schema, name: table.name });
      const sql = `CLUSTER ${target} USING ${quoteIdentifier(name)};\nVACUUM ANALYZE ${target};`;
      const size = formatBytes(table.heap.blocks * BLOCK_BYTES);
      const price = (): string =>
        `It rewrites ${size} under a lock that blocks even reads. New rows do not keep the order, and other indexes lose theirs.`;
      return {
        kind: "cluster",
        title: `Store ${table.name} in the order of ${name}`,
        sql,
        scenario: { changes: [], setup: sql },
        price,
      };
    });
}

export function vacuumCandidates({ table }: TableScan): Candidate[] {
  const { heap, dead, whole } = table;
  if (heap.allVisibleBlocks === heap.blocks && !dead) return [];
  const sql = `VACUUM ANALYZE ${sqlName(whole)};`;
  // A hint on the all-visible share outlasts any VACUUM.
  const setup = /[\r\n]/.test(sql) ? sql : `${sql}\n-- scanlens: ${sqlName(whole)} all_visible=100%\n`;
  const price = (): string =>
    "One pass over the changed pages and the indexes, which blocks no query. It lasts only if autovacuum then keeps up.";
  return [{ kind: "vacuum", title: `Vacuum ${whole.name}`, sql, scenario: { changes: [], setup }, price }];
}
