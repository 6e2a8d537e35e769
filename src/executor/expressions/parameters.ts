/**
 * Binds a scan's conditions to one outer row, putting constants where its parameters were, like
 * ExecIndexEvalRuntimeKeys() in nodeIndexscan.c.
 */
import { DEFAULT_INEQ_SEL, namedValue, withSoughtValues } from "../../data/matching";
import type { Table } from "../../schema/catalog";
import { nonNullRows } from "../../data/layout/column";
import { uniform } from "../../common/random";
import { RowSet } from "../../data/layout/row-set";
import { lazy } from "../../common/lazy";
import { deparse } from "../../expression/deparse";
import { operands, type Expression, type Value } from "../../expression/expression";
import { constant, isConstant } from "../../expression/nodes";
import { isVolatile, rewrite, subexpressions } from "../../expression/tree";
import { arrayOf, BOOL } from "../../types/types";
import type { Bitmap, ScanKey } from "../../planner/plan";
import type { TableScan } from "../../planner/plan-walk";
import { hashOfRow, isComputed, type Evaluator, type Reader } from "./evaluator";
import { NO_ROW, type Tuple } from "../rows/tuple";
import { arrayElements, formatArray } from "../../types/values";
import { ordinals } from "../../data/layout/permutation";
import { GUESSED_ARRAY_LENGTH } from "../../access/scan-key";
import type { IndexQuery } from "../../access/scan";
import type { TableData } from "../../data/table-data";
import { nearestFirst } from "../../data/search/searchable";

export interface BoundScan extends IndexQuery {
  /** The live rows that pass the filter. */
  passing: () => RowSet;
  /** What the scan returns. */
  rows: () => RowSet;
}

export class Parameters {
  constructor(
    private readonly evaluator: Evaluator,
    private readonly table: Table,
    private readonly alias: string,
  ) {}

  scan(plan: TableScan, filter: readonly Expression[]): (outer: Tuple) => BoundScan {
    const { table } = this;
    const { dataReader } = this.evaluator;
    const indexed = indexConditionsOf(plan);
    const [conditionsAt, filterAt] = [this.conditions([...new Set(indexed)]), this.conditions(filter)];
    const keysAt = this.scanKeys("scanKeys" in plan ? plan.scanKeys : []);
    const passingAt = this.whenChanged(filter, (outer) => lazy(() => dataReader.matching(table, filterAt(outer))));
    const { orderBy, mostRows = Infinity } = "index" in plan ? plan : {};
    const distancesAt = orderBy && this.conditions(orderBy);
    return this.whenChanged([...indexed, ...filter, ...(orderBy ?? [])], (outer) => {
      const distances = distancesAt?.(outer);
      const reached = (rows: RowSet): RowSet =>
        mostRows < table.data.heap.rows ? nearest(table.data, distances![0]!, mostRows).intersect(rows) : rows;
      return {
        scanKeys: keysAt(outer),
        orderBy: distances,
        entries: lazy(() => reached(dataReader.versions(table, conditionsAt(outer)))),
        passing: passingAt(outer),
        rows: lazy(() => reached(dataReader.matching(table, [...conditionsAt(outer), ...filterAt(outer)]))),
      };
    });
  }

  scanKeys(scanKeys: readonly ScanKey[]): (outer: Tuple) => ScanKey[] {
    const binders = scanKeys.map((scanKey): ((outer: Tuple) => ScanKey) => {
      if (scanKey.kind === "operator") {
        const clauseAt = this.conditions([scanKey.clause]);
        return (outer) => ({ ...scanKey, clause: clauseAt(outer)[0]! });
      }
      if (scanKey.kind !== "runtime") return lazy(() => this.withNamedValues(scanKey));
      const { key, operator, clause } = scanKey;
      const keyed = this.keyedBy(clause);
      const read = this.evaluator.value(scanKey.value, this.alias) ?? this.typical(scanKey.value, keyed, operator);
      if (keyed && operator === "=") this.evaluator.dataReader.noteStandIns(keyed, this.table.data.column(keyed));
      const bind = (outer: Tuple): ScanKey => {
        const value = read(outer);
        if (value === null || operator === "=") return { key, clause, kind: "equal", values: [value] };
        if (operator !== "= ANY") return { key, clause, kind: "bound", operator, value };
        return {
          key,
          clause,
          kind: "equal",
          values: arrayElements(scanKey.value.type.element ?? keyed!.type, String(value)),
        };
      };
      return isConstant(scanKey.value) ? lazy(() => this.withNamedValues(bind(NO_ROW))) : bind;
    });
    return (outer) => binders.map((bind) => bind(outer));
  }

  private withNamedValues(scanKey: ScanKey): ScanKey {
    const keyed = this.keyedBy(scanKey.clause);
    const column = keyed && this.table.data.column(keyed);
    if (scanKey.kind !== "equal" || !column) return scanKey;
    return { ...scanKey, values: scanKey.values.map((value) => namedValue(column, value)) };
  }

  /** The index key that a clause tests. */
  private keyedBy(clause: Expression): Expression | undefined {
    return operands(clause.kind === "or" ? clause.args[0]! : clause).find((side) => this.isOwn(side));
  }

  conditions(written: readonly Expression[]): (outer: Tuple) => Expression[] {
    const conditions = written.map((condition) => withSoughtValues(this.table.data, condition, namedValue));
    const readers = new Map<Expression, (outer: Tuple) => Expression>();
    const visit = (part: Expression, parent?: Expression): void => {
      if (this.isOwn(part) || isConstant(part)) return;
      const [keyed, other] = parent ? operands(parent) : [];
      const operator = other === part ? soughtBy(parent!) : undefined;
      // A value that is not known, such as that of a setting, is the same for every row.
      if (!this.isParameterized(part) && (operator === undefined || isVolatile(part))) return;
      const read =
        this.evaluator.value(part, this.alias) ??
        (operator === undefined ? undefined : this.typical(part, keyed, operator));
      const type = operator === "= ANY" && !part.type.element ? arrayOf(keyed!.type) : part.type;
      const unknown: Expression = { kind: "call", name: "parameter", type: part.type, args: [] };
      readers.set(part, (outer) => (read ? constant(type, read(outer)) : unknown));
    };
    for (const condition of conditions) {
      visit(condition);
      for (const part of subexpressions(condition).filter((each) => this.isOwn(each)))
        for (const operand of operands(part)) visit(operand, part);
    }
    return (outer) => conditions.map((condition) => rewrite(condition, (part) => readers.get(part)?.(outer)));
  }

  /** Remembers the last result, and keeps it for good if the conditions have no parameters. */
  whenChanged<T>(conditions: readonly Expression[], compute: (outer: Tuple) => T): (outer: Tuple) => T {
    const varies = conditions.some((condition) => this.isParameterized(condition));
    let last: { outer: Tuple; result: T } | undefined;
    return (outer) => {
      const key = varies ? outer : NO_ROW;
      if (last?.outer !== key) last = { outer: key, result: compute(key) };
      return last.result;
    };
  }

  private isOwn(expression: Expression): boolean {
    return subexpressions(expression).some(
      (part) => part.kind === "column" && (part.relation ?? this.alias) === this.alias,
    );
  }

  private isParameterized(expression: Expression): boolean {
    return subexpressions(expression).some((part) => isComputed(part) || (part.kind === "column" && !this.isOwn(part)));
  }

  /**
   * Reads a parameter that cannot be computed: a random value of the column for an equality, and for an inequality the
   * value that keeps DEFAULT_INEQ_SEL of the rows.
   */
  private typical(unknown: Expression, keyed: Expression | undefined, operator: string): Reader {
    const { dataReader } = this.evaluator;
    dataReader.assume({
      text: `${deparse(unknown)} cannot be computed, and is taken to be a typical value.`,
      source: "the query",
    });
    const column = keyed && dataReader.column(this.table, keyed);
    const values = column ? nonNullRows(column) : 0;
    const fixed = { "<": DEFAULT_INEQ_SEL, ">": 1 - DEFAULT_INEQ_SEL }[operator.charAt(0)];
    const drawn = (outer: Tuple, seed: number): Value =>
      values === 0 ? null : column!.quantile(Math.floor(values * (fixed ?? uniform(seed, hashOfRow(outer)))));
    if (operator !== "= ANY") return (outer) => drawn(outer, 10);
    return (outer) =>
      formatArray(
        keyed!.type,
        ordinals(GUESSED_ARRAY_LENGTH).map((at) => drawn(outer, 10 + at)),
      );
  }
}

function nearest(data: TableData, distance: Expression, count: number): RowSet {
  const order = nearestFirst(data, distance);
  return RowSet.ranked(data.heap.rows, order, [{ from: 0, to: count }], (row) => order.rankOf(row) < count);
}

/** The operator, if the condition compares its first operand with its second. */
function soughtBy(condition: Expression): string | undefined {
  if (condition.kind === "comparison") return condition.operator;
  return condition.kind === "call" && condition.name === "= ANY" ? condition.name : undefined;
}

/** What holds of the rows that a scan fetches, before its filter. */
export function indexConditionsOf(plan: TableScan): Expression[] {
  switch (plan.type) {
    case "Seq Scan":
      return [];
    case "Bitmap Heap Scan":
      return [...conditionsOf(plan.bitmap), ...plan.recheck];
    case "Index Scan":
    case "Index Only Scan":
    case "Tid Scan":
    case "Tid Range Scan":
      return conditionsOf(plan);
    case "Sample Scan":
      return [plan.sample.condition];
  }
}

/** What an index, or a combination of indexes, guarantees of the rows that it points at. */
export function conditionsOf(plan: Bitmap | Extract<TableScan, { scanKeys: unknown }>): Expression[] {
  if ("scanKeys" in plan)
    return [...("index" in plan ? plan.index.predicate : []), ...plan.scanKeys.map(({ clause }) => clause)];
  const arms = plan.inputs.map(conditionsOf);
  if (plan.type === "BitmapAnd") return arms.flat();
  return [{ kind: "or", type: BOOL, args: arms.map((args) => ({ kind: "and", type: BOOL, args })) }];
}
