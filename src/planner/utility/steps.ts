/** The plan nodes that the work of DDL and maintenance is made of. */
import { HEAP_ROOM_BYTES, meanFieldBytes, tupleBytesOf } from "../../access/heap/free-space";
import { Heap } from "../../data/heap/heap";
import { align, HEAP_TUPLE_HEADER_BYTES, LINE_POINTER_BYTES } from "../../data/heap/tuple";
import { qualifiedName, quoteIdentifier } from "../../expression/identifier";
import type { ForeignKey, Index, Table } from "../../schema/catalog";
import { BLOCK_BYTES } from "../../settings/profile";
import { parseQuery } from "../../sql/parse";
import type { Select } from "../../sql/syntax";
import { sum } from "../cost";
import type { Estimate, Maintenance, MaintenanceWork, Plan, SeqScan } from "../plan";
import { planQuery } from "../planner";
import type { Context } from "../planner-global";

/** plan_create_index_workers() wants this much of maintenance_work_mem for each process. */
const BUILD_MEMORY_KB = 32 * 1024;

export class Steps {
  readonly assumptions = new Set<string>();
  readonly omissions = new Set<string>();
  private readonly aliases = new Map<string, number>();

  /** Its catalog is that after the statement. */
  constructor(private readonly context: Context) {}

  scan(table: Table): SeqScan {
    const { seq_page_cost, cpu_tuple_cost } = this.context.settings;
    const { pages, rows } = table.statistics;
    const totalCost = seq_page_cost * pages + cpu_tuple_cost * rows;
    return {
      type: "Seq Scan",
      table,
      alias: this.aliasOf(table),
      filter: [],
      ...estimateOf([]),
      totalCost,
      rows: Math.round(rows),
    };
  }

  /** CONCURRENTLY scans the table a second time, for the rows that were written meanwhile. */
  build(table: Table, index: Index, isConcurrent = false): Plan {
    const { maintenance_work_mem, max_parallel_maintenance_workers, min_parallel_table_scan_size } =
      this.context.settings;
    const workers = Math.min(
      1 + Math.floor(Math.log(table.statistics.pages / Math.max(1, min_parallel_table_scan_size)) / Math.log(3)),
      max_parallel_maintenance_workers,
      Math.floor(maintenance_work_mem / BUILD_MEMORY_KB) - 1,
    );
    const scans = [this.scan(table), ...(isConcurrent ? [this.scan(table)] : [])];
    return maintenance({ kind: "Build", table, index, workers: Math.max(0, workers) }, scans);
  }

  /** A new heap without the dead rows, and all its indexes. */
  rewrite(before: Table, after: Table, how: { isByRow: boolean; isSorted?: boolean }): Plan[] {
    const tupleBytes = tupleBytesOf(after, meanFieldBytes(after));
    const table = withNewHeap(after, before.statistics.rows, tupleBytes);
    return [
      maintenance({ kind: "Rewrite", table, old: before, tupleBytes, ...how }, [this.scan(before)]),
      ...this.builds(table),
    ];
  }

  /** The size of the new heap follows from the rows that the query really returns. */
  fill(table: Table, select: Select): Plan[] {
    const plan = this.query(select, this.context);
    const tupleBytes = HEAP_TUPLE_HEADER_BYTES + align(plan.widthBytes);
    const filled = withNewHeap(table, plan.rows, tupleBytes);
    return [maintenance({ kind: "Fill", table: filled, tupleBytes, isByRow: true }, [plan]), ...this.builds(filled)];
  }

  /** The query of RI_Initial_Check() in ri_triggers.c, which has maintenance_work_mem to work in. */
  validate(table: Table, { columns, references, referencedColumns }: ForeignKey): Plan {
    const [fk, pk] = [table, references()].map((each) => quoteIdentifier(this.aliasOf(each))) as [string, string];
    const own = columns.map((name) => `${fk}.${quoteIdentifier(name)}`);
    const keys = referencedColumns.map((name) => `${pk}.${quoteIdentifier(name)}`);
    const on = keys.map((key, at) => `${key} = ${own[at]!}`).join(" AND ");
    const where = [`${keys[0]!} IS NULL`, ...own.map((key) => `${key} IS NOT NULL`)].join(" AND ");
    const from = `${qualifiedName(table)} ${fk} LEFT JOIN ${qualifiedName(references())} ${pk} ON ${on}`;
    const { settings } = this.context;
    return this.query(parseQuery(`SELECT ${own.join(", ")} FROM ${from} WHERE ${where}`), {
      ...this.context,
      catalog: { ...this.context.catalog, rowSecurity: () => undefined },
      settings: { ...settings, work_mem: settings.maintenance_work_mem, max_parallel_workers_per_gather: 0 },
    });
  }

  private builds(table: Table): Plan[] {
    for (const { name, reason } of table.otherIndexes) this.omitIndex(name, reason);
    return table.indexes.toReversed().map((index) => this.build(table, index));
  }

  omitIndex(name: string, reason: string): void {
    this.omissions.add(`Building the index ${name} is not counted (${reason}).`);
  }

  private query(select: Select, context: Context): Plan {
    const { plan, assumptions, partial } = planQuery(select, context);
    for (const { text, source } of assumptions) if (source === "the planner") this.assumptions.add(text);
    if (partial !== undefined) this.omissions.add(partial);
    return plan;
  }

  private aliasOf({ name }: Table): string {
    const earlier = this.aliases.get(name) ?? 0;
    this.aliases.set(name, earlier + 1);
    return earlier > 0 ? `${name}_${earlier}` : name;
  }
}

export function maintenance(work: MaintenanceWork, steps: Plan[] = []): Maintenance {
  return { type: "Maintenance", work, steps, ...estimateOf(steps) };
}

export function estimateOf(steps: readonly Plan[]): Estimate {
  const totalCost = sum(steps.map((step) => step.totalCost));
  return {
    startupCost: 0,
    totalCost,
    rows: 0,
    widthBytes: 0,
    disabledNodes: sum(steps.map((step) => step.disabledNodes)),
  };
}

export function rowsPerPage({ fillfactor }: Table, tupleBytes: number): number {
  const roomBytes = HEAP_ROOM_BYTES - (BLOCK_BYTES * (100 - fillfactor)) / 100;
  return Math.max(1, Math.floor(roomBytes / (tupleBytes + LINE_POINTER_BYTES)));
}

function withNewHeap(table: Table, rows: number, tupleBytes: number): Table {
  const density = { itemsPerPage: rowsPerPage(table, tupleBytes) };
  const heap = new Heap([{ rows: Math.round(rows), density, allVisibleShare: 0 }]);
  return { ...table, data: { heap, column: () => undefined } };
}
