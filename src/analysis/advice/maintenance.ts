/** CLUSTER and VACUUM. */
import { ordinals } from "../../catalog/layout/permutation";
import { deparse } from "../../expression/deparse";
import { quoteIdentifier } from "../../expression/identifier";
import { sum } from "../../planner/cost";
import { isTableScan, plansIn, type TableScan } from "../../planner/plan-walk";
import { formatBytes } from "../../report/format";
import { indexNames } from "../../report/plan-tree";
import { BLOCK_BYTES } from "../../settings/profile";
import { sqlName, type Candidate, type Case } from "./remedy";

/** Each partition that the plan scans is rewritten by its own index. */
export function clusterCandidates({ plan }: Case, { table: { whole } }: TableScan): Candidate[] {
  const scans = plansIn(plan)
    .filter(isTableScan)
    .filter(({ table }) => sqlName(table.whole) === sqlName(whole));
  const usable = scans.map((scan) => ({
    table: scan.table,
    indexes: scan.table.indexes.filter(
      ({ name, predicate }) => indexNames(scan).includes(name) && predicate.length === 0,
    ),
  }));
  const most = Math.max(...usable.map(({ indexes }) => indexes.length));
  return ordinals(most).map((at) => {
    const orders = new Map(usable.flatMap(({ table, indexes }) => (indexes[at] ? [[table, indexes[at]]] : [])));
    const statements = [...orders].map(
      ([table, { name }]) => `CLUSTER ${sqlName(table)} USING ${quoteIdentifier(name)};`,
    );
    const sql = [...statements, `VACUUM ANALYZE ${sqlName(whole)};`].join("\n");
    const size = formatBytes(sum([...orders.keys()].map(({ heap }) => heap.blocks)) * BLOCK_BYTES);
    const price = (): string =>
      `It rewrites ${size} under a lock that blocks even reads. New rows do not keep the order, and other indexes lose theirs.`;
    const keys = [...orders.values()][0]!.keys.map(({ expression }) => deparse(expression));
    const title = `Store ${whole.name} in the order of (${keys.join(", ")})`;
    return { kind: "cluster", title, sql, scenario: { changes: [], setup: sql }, price };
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
