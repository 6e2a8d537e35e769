/**
 * INSERT, UPDATE, DELETE and MERGE, like ExecModifyTable() in nodeModifyTable.c. What it writes is counted, and does not
 * change the rows that the rest of the statement sees. Omitted: moving a row to another partition, and the conditions of
 * MERGE's actions.
 */
import { isConstant } from "../../../expression/nodes";
import { collect } from "../../../expression/lists";
import type { Assignments, ModifyTable } from "../../../planner/plan";
import { scopeOf } from "../../../planner/plan-walk";
import { filterRows } from "../../rows/flat-map";
import type { Tuple } from "../../rows/tuple";
import type { Fields } from "../../write/row-version";
import { partitionRouter, targetReader, type Target } from "../../write/targets";
import type { Details } from "../node";
import { inputRows, type Operator } from "../operator";
import { PerRowNode } from "../per-row-node";

export const modifyTable: Operator<ModifyTable> = {
  rows: inputRows,
  init: (plan, { execution, inputs }) => new ModifyTableNode(execution, plan, inputs(plan.input)),
  inputExpressions: ({ modifies }) => modifies.rowTriggers,
};

/** About as many rows as are written before the rest is extrapolated. */
const SAMPLED_FROM_ROWS = 20_000;

class ModifyTableNode extends PerRowNode<ModifyTable> {
  protected readonly rows = filterRows(this.execution.planRows.rowsOf(this.plan.input), () => true);
  private readonly tally = { inserted: 0, updated: 0, hot: 0, deleted: 0 };
  private readonly targetOf = targetReader(this.execution.planRows.evaluator, this.plan.modifies.alias ?? "");
  private readonly route = partitionRouter();
  private readonly newFields = this.fieldsReader(this.plan.modifies.inserted?.values);
  private readonly changedFields = this.fieldsReader(this.plan.modifies.existing?.values);
  /** The rows that were simulated. */
  private written = 0;
  private ready = 0;
  private unreturned = 0;

  /** It always reads its whole input, and returns rows only for RETURNING. */
  protected override produce(wanted: number): number {
    if (this.returned === 0 && this.plan.input.rows > SAMPLED_FROM_ROWS) this.pullAll();
    if (this.returned === 0) this.unreturned = super.produce(Infinity);
    const rows = this.plan.rows > 0 ? Math.min(wanted, this.unreturned) : 0;
    this.unreturned -= rows;
    return rows;
  }

  protected visit(tuple: Tuple): void {
    const { backend, host } = this.execution;
    const found = this.targetOf(tuple) ?? this.insert(tuple);
    if (found) this.change(found, tuple);
    backend.spend(this.plan.modifies.rowTriggers.length * host.triggerUs);
    this.ready = 1;
  }

  /** Returns the row that it conflicts with, if it does. */
  private insert(tuple: Tuple): Target | undefined {
    const { inserted, existing, operation } = this.plan.modifies;
    if (!inserted) return undefined;
    const fields = this.newFields(tuple);
    const table = this.route(this.plan.modifies.table, fields);
    const writer = this.execution.writerOf(table);
    const row = existing && operation === "Insert" ? writer.conflictOf(fields, inserted.conflictColumns) : undefined;
    if (row === undefined) {
      writer.insert(fields, inserted.isCopied);
      this.count("inserted");
      return undefined;
    }
    writer.heap.fetch(row);
    if (existing!.action === "Update") writer.heap.lock(row);
    return { table, row };
  }

  private change({ table, row }: Target, tuple: Tuple): void {
    const [writer, action] = [this.execution.writerOf(table), this.plan.modifies.existing?.action];
    if (action === "Update") this.tally.hot += Number(writer.update(row, this.changedFields(tuple)));
    else if (action === "Delete") writer.heap.delete(row);
    else return;
    this.count(action === "Update" ? "updated" : "deleted");
  }

  private count(what: keyof typeof this.tally): void {
    this.tally[what] += 1;
    this.written += 1;
  }

  /** What is computed from a stand-in says nothing of the real value. A NULL where none may be was a DEFAULT. */
  private fieldsReader(values: Assignments = new Map()): (tuple: Tuple) => Fields {
    const [{ evaluator }, scope] = [this.execution.planRows, scopeOf(this.plan)];
    const readers = [...values].map(([name, value]) => {
      const isHidden = collect("column", [value]).some((column) =>
        evaluator.columnsOf(column, scope).some(({ hidden }) => hidden),
      );
      const read =
        isHidden && value.kind !== "column" && !isConstant(value) ? undefined : evaluator.value(value, scope);
      return {
        name,
        read,
        notNull: this.plan.modifies.table.attributes.some((each) => each.name === name && each.notNull),
      };
    });
    return (tuple) =>
      new Map(readers.map(({ name, read, notNull }) => [name, notNull ? (read?.(tuple) ?? undefined) : read?.(tuple)]));
  }

  protected resume(): number {
    const { ready } = this;
    this.ready = 0;
    return ready;
  }

  override end(): void {
    const { inserted, updated, deleted } = this.tally;
    super.end();
    this.execution.finishWrites(this.plan.modifies.table, (inserted + updated + deleted) / Math.max(1, this.written));
  }

  protected override sums(): object[] {
    return [this.tally];
  }

  protected override details(): Details {
    const { inserted, updated, hot, deleted } = this.tally;
    return {
      ...(inserted > 0 && { "Tuples Inserted": inserted }),
      ...(updated > 0 && { "Tuples Updated": updated, "HOT Updates": hot }),
      ...(deleted > 0 && { "Tuples Deleted": deleted }),
    };
  }
}
