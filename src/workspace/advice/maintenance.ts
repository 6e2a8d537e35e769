/**
 * Remedies that are upkeep: CLUSTER, which puts the rows in an index's order; VACUUM, which removes dead rows and sets
 * the visibility map; emptying a pending list; and statistics on columns that depend on each other.
 */
import { accessMethodOf } from "../../access/methods";
import type { Table } from "../../schema/catalog";
import { ordinals } from "../../data/layout/permutation";
import { deparse } from "../../expression/deparse";
import { quoteIdentifier } from "../../expression/identifier";
import { sum } from "../../planner/cost";
import { isTableScan, plansIn, type TableScan } from "../../planner/plan-walk";
import { formatBytes } from "../../report/format";
import { indexNames } from "../../report/plan-tree";
import { BLOCK_BYTES } from "../../settings/profile";
import { attempt, Unsupported } from "../../common/unsupported";
import { outsideTransaction, setUp } from "./insertion";
import { effectOnOthers } from "./other-queries";
import { isSameRelation, sqlName, type Baseline, type Candidate, type Price } from "./remedy";
import { literalOf } from "../parameters/typical";
import { requirementsOf } from "./needs";

/** Each partition that the plan scans is rewritten by its own index. */
export function clusterCandidates(baseline: Baseline, { table: { whole } }: TableScan): Candidate[] {
  const { runner, plan, query } = baseline;
  const scans = plansIn(plan)
    .filter(isTableScan)
    .filter(({ table }) => isSameRelation(table.whole, whole));
  const usable = scans.map((scan) => ({
    table: scan.table,
    indexes: scan.table.indexes.filter(
      (index) =>
        accessMethodOf(index).clusterable && indexNames(scan).includes(index.name) && index.predicate.length === 0,
    ),
  }));
  const most = Math.max(...usable.map(({ indexes }) => indexes.length));
  return ordinals(most).map((at) => {
    const orders = new Map(usable.flatMap(({ table, indexes }) => (indexes[at] ? [[table, indexes[at]]] : [])));
    const statements = [...orders].map(
      ([table, { name }]) => `CLUSTER ${sqlName(table, query.catalog)} USING ${quoteIdentifier(name)};`,
    );
    const analyze = `ANALYZE ${sqlName(whole, query.catalog)};`;
    const change = outsideTransaction(runner, [...statements, `VACUUM ${analyze}`], [...statements, analyze])!;
    const price = (): Price => {
      const size = formatBytes(sum([...orders.keys()].map(({ data }) => data.heap.blocks)) * BLOCK_BYTES);
      const { text, caution } = effectOnOthers(baseline, whole, change.scenario);
      return {
        price:
          `It rewrites ${size} and the indexes under an ACCESS EXCLUSIVE lock, which blocks even reads, and needs room ` +
          `for the copy. New rows do not keep the order. ${text}`,
        caution: ["locks out reads and writes", caution].filter(Boolean).join(", "),
      };
    };
    const keys = [...orders.values()][0]!.keys.map(({ expression }) => deparse(expression));
    return { ...change, kind: "cluster", title: `Store ${whole.name} in the order of (${keys.join(", ")})`, price };
  });
}

export function vacuumCandidates({ runner, query }: Baseline, { table }: TableScan): Candidate[] {
  if (isVacuumed(table)) return [];
  const name = sqlName(table.whole, query.catalog);
  const vacuum = `VACUUM ANALYZE ${name};`;
  const plain = outsideTransaction(runner, [vacuum]);
  const after = plain && attempt(() => runner.edited(plain.edit).query.catalog.table(table));
  if (!after || after instanceof Unsupported) return [];
  // A hint that stands above a load outlasts the first VACUUM after it, so another hint has to override it.
  const needsHint = !isVacuumed(after) && !/[\r\n]/.test(name);
  const change = needsHint ? outsideTransaction(runner, [vacuum, `-- scanlens: ${name} all_visible=100%`])! : plain;
  const price = (): Price => ({
    price:
      "One pass over the changed pages and the indexes, which blocks no query. It lasts only if autovacuum then keeps up.",
  });
  return [{ ...change, kind: "vacuum", title: `Vacuum ${table.whole.name}`, price }];
}

function isVacuumed({ data: { heap, dead } }: Table): boolean {
  return heap.allVisibleBlocks === heap.blocks && !dead;
}

export function pendingListCandidates({ runner, query }: Baseline, scan: TableScan): Candidate[] {
  const { schema, indexes } = scan.table;
  return indexes
    .filter(({ name, method }) => method === "gin" && indexNames(scan).includes(name))
    .map(({ name }) => {
      const index = sqlName({ schema, name }, query.catalog);
      const statements = [
        `ALTER INDEX ${index} SET (fastupdate = off);`,
        `SELECT gin_clean_pending_list(${literalOf({ kind: "string", text: index })!});`,
      ];
      const price =
        "ALTER INDEX takes a brief ACCESS EXCLUSIVE lock. Each write then updates the index at once, which is slower. Without it the list grows back.";
      return {
        ...setUp(runner, statements),
        kind: "pending list",
        title: `Empty the pending list of ${name}`,
        price: () => ({ price }),
      };
    });
}

/** CREATE STATISTICS takes no more. */
const STATS_MAX_DIMENSIONS = 8;

export function statisticsCandidates(baseline: Baseline, scan: TableScan): Candidate[] {
  const { whole, statistics } = scan.table;
  const names = requirementsOf(baseline, scan).fixed.flatMap((key) => (key.kind === "column" ? key.name : []));
  if (names.length < 2 || names.length > STATS_MAX_DIMENSIONS || statistics.extended?.length) return [];
  const [table, columns] = [sqlName(whole, baseline.query.catalog), names.map(quoteIdentifier).join(", ")];
  const statements = [
    `CREATE STATISTICS ${quoteIdentifier([whole.name, ...names, "stat"].join("_"))} ON ${columns} FROM ${table};`,
    `ANALYZE ${table};`,
  ];
  const price = "A longer ANALYZE, and nothing for writes. Other queries on these columns may get new plans too.";
  const title = `Tell the planner how ${names.join(", ")} depend on each other`;
  return [{ ...setUp(baseline.runner, statements), kind: "statistics", title, price: () => ({ price }) }];
}
