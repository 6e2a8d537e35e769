/**
 * Evaluates a plan's expressions on tuples, as ExecInitExpr() and ExecEvalExpr() do. `scope` is always the alias that a
 * column without one belongs to.
 */
import { withStandIns } from "../../data/hidden/constants";
import type { Column } from "../../data/layout/column";
import { DEFAULT_INEQ_SEL } from "../../data/matching";
import type { Table } from "../../schema/catalog";
import { mix, seedOf, uniform } from "../../common/random";
import { lazy } from "../../common/lazy";
import { compile } from "../../expression/evaluate";
import type { ColumnReference, Expression, Value } from "../../expression/expression";
import { expressionKey, rewrite, subexpressions } from "../../expression/tree";
import { compareValues, keyOfValue, keyOfValues } from "../../types/values";
import type { Append, ListScan, Plan, RecursiveUnion, SortKey } from "../../planner/plan";
import { aliasesOf, isTableScan, plansIn, scopeOf, subPlanName, type TableScan } from "../../planner/plan-walk";
import type { DataReader } from "./data-reader";
import type { Effort } from "../rows/rows";
import { valueIn, type Tuple } from "../rows/tuple";
import { setFunctionOf } from "../../expression/functions/sets";

export type Reader = (tuple: Tuple) => Value;
export type Test = (tuple: Tuple) => boolean;
export type Comparison = (a: Tuple, b: Tuple) => number;

/** An expression over the columns of one table, without their alias. */
export interface TableExpression {
  alias: string;
  table: Table;
  expression: Expression;
}

/** A node whose alias the columns above it name. */
export type Relation = TableScan | ListScan | Append | RecursiveUnion;

/** The inputs of an Append that has more than this many share one slot, since a tuple is copied slot by slot. */
const MAX_UNSHARED_INPUTS = 8;

export class Evaluator {
  readonly effort: Effort = { rows: 0 };
  private readonly relations = new Map<string, Relation>();
  private readonly slots = new Map<string, number>();
  /** The scans that share a slot, by alias. A row comes from only one input of its Append. */
  private readonly members = new Map<string, { append: Append; at: number }>();

  constructor(
    root: Plan,
    readonly dataReader: DataReader,
    /** For the parts that a node computes: aggregates, window functions, subplans and the rows of functions. */
    private readonly computed: (part: Expression, scope: string) => Reader | undefined,
  ) {
    for (const plan of plansIn(root)) if ("alias" in plan && !("input" in plan)) this.relations.set(plan.alias, plan);
    for (const append of this.relations.values())
      if ("inputs" in append && append.inputs.length > MAX_UNSHARED_INPUTS)
        for (const [at, input] of append.inputs.entries())
          if (this.isScan(scopeOf(input))) this.members.set(scopeOf(input), { append, at });
  }

  relationOf(alias: string): Relation | undefined {
    return this.relations.get(alias);
  }

  /** The slot of an alias, or of a computed value. */
  slotOf(owner: string | Expression): number {
    const name = typeof owner === "string" ? this.slotName(owner) : expressionKey(owner);
    if (!this.slots.has(name)) this.slots.set(name, this.slots.size);
    return this.slots.get(name)!;
  }

  /** Reads a value that a node below has computed and put in its slot. */
  slotValue(computed: Expression): Reader {
    const slot = this.slotOf(computed);
    return ({ slots }) => valueIn(slots[slot]);
  }

  /** The row of a scan that a tuple was made from, if any. */
  rowOf(alias: string): (tuple: Tuple) => number | undefined {
    const [slot, member] = [this.slotOf(alias), this.members.get(alias)];
    const inputSlot = member ? this.slotOf(member.append.alias) : slot;
    return ({ slots }) =>
      typeof slots[slot] === "number" && (!member || slots[inputSlot] === member.at) ? slots[slot] : undefined;
  }

  private isScan(alias: string): boolean {
    const relation = this.relations.get(alias);
    return relation !== undefined && isTableScan(relation);
  }

  private slotName(alias: string): string {
    const member = this.members.get(alias);
    return member ? `member of ${member.append.alias}` : `alias ${alias}`;
  }

  /** Undefined if some part cannot be computed. */
  value(expression: Expression, scope: string): Reader | undefined {
    if (expression.kind === "column") return this.column(expression, scope);
    let current: Tuple;
    const translated = withStandIns(expression, (operand) => this.columnsOf(operand, scope));
    const compute = compile(translated, (part) => {
      const read = part.kind === "column" ? this.column(part, scope) : this.known(part, scope);
      return read && (() => read(current));
    });
    return (
      compute &&
      ((tuple) => {
        current = tuple;
        return compute(0);
      })
    );
  }

  /** Reads a key to sort, group or join by. If it cannot be computed, it gets guessed values. */
  key(expression: Expression, scope: string): Reader {
    const local = this.local(expression, scope);
    if (local) return this.ofRow(local.alias, this.dataReader.column(local.table, local.expression).valueAt);
    const columns = subexpressions(expression).filter((part) => part.kind === "column");
    const append = columns.length > 0 && this.relations.get(columns[0]!.relation ?? scope);
    if (append && "inputs" in append && aliasesOf(expression, scope).size === 1)
      return this.ofInput(append, (at, input) => this.key(inInput(expression, append, at), scopeOf(input)))!;
    return this.value(expression, scope) ?? hashOfRow;
  }

  /** One value for all the keys. */
  keys(expressions: readonly Expression[], scope: string): Reader {
    const readers = expressions.map((expression) => this.key(expression, scope));
    return readers.length === 1
      ? (tuple) => keyOfValue(readers[0]!(tuple))
      : (tuple) => keyOfValues(readers.map((read) => read(tuple)));
  }

  order(keys: readonly SortKey[], scope: string): Comparison {
    const readers = lazy(() => keys.map(({ expression }) => this.key(expression, scope)));
    return (a, b) => {
      for (const [at, { descending, nullsFirst }] of keys.entries()) {
        const [x, y] = [readers()[at]!(a), readers()[at]!(b)];
        const sign = compareValues(x, y);
        if (sign !== 0) return (x === null || y === null ? nullsFirst : descending) ? -sign : sign;
      }
      return 0;
    };
  }

  /** A condition that cannot be evaluated keeps `share` of the rows. */
  test(conditions: readonly Expression[], scope: string, share = DEFAULT_INEQ_SEL): Test {
    const tests = conditions.map((condition): Test => {
      const local = this.local(condition, scope);
      const onRow = local && this.ofRow(local.alias, this.dataReader.versions(local.table, [local.expression]).has);
      const evaluate = this.value(condition, scope);
      // The missing side of an outer join is a row of NULLs, which the table knows nothing of.
      if (onRow) return (tuple) => (onRow(tuple) ?? evaluate?.(tuple)) === true;
      if (evaluate) return (tuple) => evaluate(tuple) === true;
      const [seed, kept] = [seedOf(expressionKey(condition)), this.dataReader.guess(condition, Math.min(1, share))];
      return (tuple) => uniform(seed, hashOfRow(tuple)) < kept;
    });
    return tests.length === 1 ? tests[0]! : (tuple) => tests.every((test) => test(tuple));
  }

  /** Undefined unless the expression uses only the columns of one table. */
  local(expression: Expression, scope: string): TableExpression | undefined {
    const [alias = "", ...others] = aliasesOf(expression, scope);
    const scan = others.length === 0 ? this.relations.get(alias) : undefined;
    if (!scan || !isTableScan(scan) || subexpressions(expression).some(isComputed)) return undefined;
    const own = rewrite(expression, (part) => (part.kind === "column" ? { ...part, relation: undefined } : undefined));
    return { alias, table: scan.table, expression: own };
  }

  /** The table columns that a column stands for: one, or under an Append one for each input. */
  origins(column: ColumnReference, scope: string): TableExpression[] {
    const relation = this.relations.get(column.relation ?? scope);
    if (!relation || !("inputs" in relation)) return [this.local(column, scope) ?? []].flat();
    return relation.inputs.flatMap((input, at) => {
      const inner = inInput(column, relation, at);
      return inner.kind === "column" ? this.origins(inner, scopeOf(input)) : [];
    });
  }

  /** The values of the table columns that an expression stands for, if it is a bare column. */
  columnsOf(expression: Expression, scope: string): Column[] {
    const origins = expression.kind === "column" ? this.origins(expression, scope) : [];
    return origins.flatMap(({ table, expression: own }) => table.data.column(own) ?? []);
  }

  /** Whether it is known to give real values and no stand-ins: those of VALUES, or of a column that is not hidden. */
  isPlain(expression: Expression, scope: string): boolean {
    const relation = expression.kind === "column" ? this.relations.get(expression.relation ?? scope) : undefined;
    if (relation?.type === "Values Scan" || relation?.type === "Function Scan") return true;
    const columns = this.columnsOf(expression, scope);
    return columns.length > 0 && columns.every(({ hidden, quantile }) => !hidden && typeof quantile(0) === "string");
  }

  /** Reads a part that need not be evaluated: one that a node computes, or that an index stores. */
  private known(part: Expression, scope: string): Reader | undefined {
    if (isComputed(part)) return this.computed(part, scope);
    const local = part.kind === "call" ? this.local(part, scope) : undefined;
    const indexed = local?.table.data.column(local.expression);
    return indexed && this.ofRow(local!.alias, indexed.valueAt);
  }

  private column(column: ColumnReference, scope: string): Reader | undefined {
    const relation = this.relations.get(column.relation ?? scope);
    if (relation && "inputs" in relation)
      return this.ofInput(relation, (at, input) => this.value(inInput(column, relation, at), scopeOf(input)));
    if (relation && !isTableScan(relation) && relation.type !== "Values Scan")
      return this.computed({ ...column, relation: relation.alias }, scope);
    const valueAt =
      relation && isTableScan(relation)
        ? relation.table.data.column({ ...column, relation: undefined })?.valueAt
        : relation?.values.get(column.name);
    return valueAt && this.ofRow(relation!.alias, valueAt);
  }

  private ofRow(alias: string, valueAt: (row: number) => Value): Reader {
    const slot = this.slotOf(alias);
    return ({ slots }) => (typeof slots[slot] === "number" ? valueAt(slots[slot]) : null);
  }

  private ofInput(append: Append, readerOf: (at: number, input: Plan) => Reader | undefined): Reader | undefined {
    const [slot, readers] = [this.slotOf(append.alias), append.inputs.map((input, at) => readerOf(at, input))];
    if (readers.includes(undefined)) return undefined;
    return (tuple) => readers[tuple.slots[slot] as number]?.(tuple) ?? null;
  }
}

/** Translates an expression over an Append's columns into those of one of its inputs. */
export function inInput(expression: Expression, { alias, columns }: Append, at: number): Expression {
  const isOwn = (part: Expression): part is ColumnReference =>
    part.kind === "column" && (part.relation ?? alias) === alias;
  return rewrite(expression, (part) =>
    isOwn(part)
      ? (columns.get(part.name)?.[at] ?? { kind: "call", name: part.name, type: part.type, args: [] })
      : undefined,
  );
}

/** Whether a plan node gives it its value: an aggregate, a subplan, a window function or one that returns a set. */
export function isComputed(part: Expression): boolean {
  if (part.kind !== "call") return part.kind === "aggregate";
  return (subPlanName(part) ?? part.over ?? setFunctionOf(part)) !== undefined;
}

export function hashOfRow({ slots }: Tuple): number {
  return slots.reduce((hash: number, value) => mix(hash, typeof value === "number" ? Math.floor(value) : 0), 1);
}
