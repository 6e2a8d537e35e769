/** The rows of a recursive query, worked out one iteration after another from the values of the one before. */
import type { Expression, Value } from "../../expression/expression";
import { ITERATION_COLUMN, type ListScan, type RecursiveUnion } from "../../planner/plan";
import { PlanRows } from "./plan-rows";
import { Rows, SAMPLE_ROWS, type Lookup } from "./rows";
import { NO_ROW, repeatByWeight, subsample, weightOf, withSlot, withWeight, type Tuple } from "./tuple";
import { isTableScan, outerAliasesOf, ownExpressionsOf, plansIn, scopeOf, type AnyPlan } from "../../planner/plan-walk";
import { computedOutputs, storedColumn } from "../expressions/stored";
import { keyOfValues } from "../../types/values";
import { lazy, memoize } from "../../common/lazy";
import { collect } from "../../expression/lists";
import { sum } from "../../planner/cost";
import { GUESSED_ITERATIONS } from "../../planner/base/set-operation";
import { ListRows } from "./list";
import { Evaluator } from "../expressions/evaluator";
import { groupBy } from "../../common/group-by";

/** A work table: the values of some rows, which are a sample if `weight` is above 1. */
interface Iteration {
  values: Value[][];
  weight: number;
}

/** No recursion is followed further, so that one which never ends still gets an answer. */
const MAX_ITERATIONS = 10_000;
const MAX_ROWS = 1e10;

export function recursionRows(plan: RecursiveUnion, planRows: PlanRows): RecursionRows {
  return new RecursionRows(plan, planRows);
}

export class RecursionRows extends Rows {
  /** Set if the data does not tell when the recursion ends. */
  guessed: string | undefined;
  private readonly isIndependent: boolean;
  private readonly iterationSlot: number;
  private current?: { outer: Tuple; iterations: Iteration[]; seen: Set<string>; rows: number; hasEnded: boolean };

  constructor(
    private readonly plan: RecursiveUnion,
    private readonly planRows: PlanRows,
  ) {
    super();
    this.isIndependent = outerAliasesOf(plan).size === 0;
    this.iterationSlot = planRows.evaluator.slotOf(`iteration of ${plan.alias}`);
  }

  /** The rows of one iteration. Undefined after the last. */
  iteration(outer: Tuple, number: number): Iteration | undefined {
    const key = this.isIndependent ? NO_ROW : outer;
    if (this.current?.outer.slots !== key.slots)
      this.current = { outer: withWeight(key, 1), iterations: [], seen: new Set(), rows: 0, hasEnded: false };
    while (number >= this.current.iterations.length && !this.current.hasEnded) this.iterate();
    return this.current.iterations[number];
  }

  /** The parameters with which the recursive term reads the rows of an iteration. */
  reading(outer: Tuple, number: number): Tuple {
    return withSlot(outer, this.iterationSlot, number, 1);
  }

  /** The work table that a tuple under the recursive term sees. */
  workTable({ slots }: Tuple): Iteration {
    return this.current?.iterations[Number(slots[this.iterationSlot])] ?? { values: [], weight: 1 };
  }

  override *run(outer: Tuple, share: number): Generator<Tuple, void> {
    if (share > 0) yield* super.run(outer, share);
    else
      for (let number = 0; this.iteration(outer, number); number++) yield* repeatByWeight(this.tuplesOf(outer, number));
  }

  lookup(): undefined {
    return undefined;
  }

  compare(a: Tuple, b: Tuple): number {
    const slot = this.planRows.evaluator.slotOf(this.plan.alias);
    return Number(a.slots[slot]) - Number(b.slots[slot]);
  }

  protected draw(outer: Tuple): readonly Tuple[] {
    this.iteration(outer, Infinity);
    return this.current!.iterations.flatMap((_, number) => this.tuplesOf(outer, number));
  }

  private tuplesOf(outer: Tuple, number: number): Tuple[] {
    const { evaluator } = this.planRows;
    const { alias, outputs } = this.plan;
    const [own, slots] = [
      evaluator.slotOf(alias),
      outputs.map(({ name }) => evaluator.slotOf(storedColumn(alias, name))),
    ];
    const { values, weight } = this.iteration(outer, number)!;
    return values.map((row, at) =>
      row.reduce<Tuple>(
        (tuple, value, column) => withSlot(tuple, slots[column]!, value, weight),
        withSlot(outer, own, number * SAMPLE_ROWS + at, weight),
      ),
    );
  }

  private iterate(): void {
    const { plan, planRows } = this;
    const current = this.current!;
    const { iterations, seen, outer } = current;
    const side = iterations.length === 0 ? "outer" : "inner";
    const known = computedOutputs(plan, planRows.evaluator);
    const readers = plan.outputs.map((column) =>
      known.has(column.name) ? planRows.evaluator.value(column[side], scopeOf(plan[side])) : undefined,
    );
    const tuples = planRows
      .rowsOf(plan[side])
      .sample(side === "outer" ? outer : this.reading(outer, iterations.length - 1));
    const isNew = (row: Value[]): boolean =>
      plan.all || known.size === 0 || seen.size < seen.add(keyOfValues(row)).size;
    const values = tuples.map((tuple) => readers.map((read) => read?.(tuple) ?? null)).filter(isNew);
    if (values.length > 0) iterations.push({ values, weight: weightOf(tuples) / tuples.length });
    current.rows += (values.length * weightOf(tuples)) / Math.max(1, tuples.length);
    current.hasEnded = values.length === 0 || this.isCutShort(iterations.length, current.rows);
  }

  /** Values that were only sampled or assumed may lead in circles, so there the planner's guess is the limit. */
  private isCutShort(iterations: number, rows: number): boolean {
    const { dataReader } = this.planRows;
    const { iterations: most, rows: mostRows } = this.limits();
    if (iterations <= most && rows < mostRows) return false;
    this.guessed = "how deep the recursion goes";
    dataReader.assume({
      text: `The recursion has not ended after ${iterations} iterations, and is taken to end there.`,
      source: "the simulator",
    });
    return true;
  }

  private readonly limits = lazy(() => {
    const { evaluator } = this.planRows;
    const below = plansIn(this.plan.inner);
    const isExact = (node: AnyPlan): boolean =>
      collect("column", ownExpressionsOf({ ...node, computes: [] })).every(
        (column) =>
          evaluator.columnsOf(column, scopeOf(node)).every(({ fidelity }) => fidelity === "derived") &&
          (column.name === ITERATION_COLUMN || evaluator.value(column, scopeOf(node))),
      );
    if (below.every(isExact)) return { iterations: MAX_ITERATIONS, rows: MAX_ROWS };
    this.guessed = "how deep the recursion goes";
    const tableRows = sum(below.filter(isTableScan).map(({ table }) => table.data.heap.rows));
    return { iterations: GUESSED_ITERATIONS, rows: tableRows || MAX_ROWS };
  });
}

/** The rows of a WorkTable Scan. */
export class WorkTableRows extends ListRows {
  constructor(
    private readonly plan: ListScan,
    private readonly recursion: () => RecursionRows,
    private readonly names: readonly string[],
    evaluator: Evaluator,
  ) {
    const slots = names.map((name) => evaluator.slotOf(storedColumn(plan.alias, name)));
    super(evaluator.slotOf(plan.alias), (outer) => {
      const { values, weight } = recursion().workTable(outer);
      return {
        count: values.length,
        weight,
        fill: (filled, row) => slots.forEach((slot, column) => (filled[slot] = values[row]![column])),
      };
    });
  }

  override lookup(key: Expression): Lookup | undefined {
    const column = key.kind === "column" && key.relation === this.plan.alias ? this.names.indexOf(key.name) : -1;
    if (column < 0) return undefined;
    const rowsByValue = memoize(({ values }: Iteration) => groupBy(values.keys(), (row) => values[row]![column]));
    const find: Lookup["find"] = (value, outer, limit) => {
      const [table, list] = [this.recursion().workTable(outer), this.listFor(outer)];
      const rows = rowsByValue(table).get(value) ?? [];
      return subsample(
        rows.map((row) => this.tupleAt(outer, list, row, outer.weight * table.weight)),
        limit,
      );
    };
    return { find, distinct: () => this.plan.listRows, spans: () => true, existing: (value) => value };
  }
}
