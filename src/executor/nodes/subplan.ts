/** A subquery in an expression: its value, and the runs that it costs. Imitates ExecSubPlan() in nodeSubplan.c. */
import { Repetition } from "../../sampling/repetition";
import type { Execution } from "../execution";
import { lazy } from "../../common/lazy";
import { operands, type Expression } from "../../expression/expression";
import type { SubPlan } from "../../planner/plan";
import { outerAliasesOf, scopeOf } from "../../planner/plan-walk";
import type { PlanRows } from "../rows/plan-rows";
import { hashOfRow, type Reader } from "../expressions/evaluator";
import { matcher } from "../rows/matcher";
import { take } from "../rows/rows";
import { NO_ROW, withWeight, type Tuple } from "../rows/tuple";
import type { Node } from "./node";
import { formatArray } from "../../types/values";
import { uniform } from "../../common/random";

/** An ANY needs only one match, so it tries no more than this many of the rows that have the key. */
const MAX_ANY_CANDIDATES = 128;

/** Bounds the memory that the value of an ARRAY(…) takes. */
const MAX_ARRAY_ELEMENTS = 1_000_000;

/** Reads the value of `call`, which stands for the subplan. Undefined if it cannot be computed. */
export function subPlanValue(
  subPlan: SubPlan,
  call: Expression,
  scope: string,
  planRows: PlanRows,
): Reader | undefined {
  const { evaluator } = planRows;
  const { plan, output } = subPlan;
  const [rows, independent] = [planRows.rowsOf(plan), outerAliasesOf(plan).size === 0];
  const ofFirstRow = (read: Reader, ifNone: false | null): Reader => {
    const valueFor: Reader = (outer) => {
      const [first] = take(rows.run(withWeight(outer, 1), 0), 1);
      return first ? read(first) : ifNone;
    };
    return independent ? lazy(() => valueFor(NO_ROW)) : valueFor;
  };
  switch (subPlan.test) {
    case "exists":
      return ofFirstRow(() => true, false);
    case "scalar": {
      const field = output && call.kind === "call" && call.field !== undefined ? fieldsOf(output)[call.field] : output;
      const read = field && evaluator.value(field, scopeOf(plan));
      return read && ofFirstRow(read, null);
    }
    case "any": {
      const operand = operands(call)[1];
      if (!output || !operand || subPlan.operator !== undefined) return undefined;
      const searched = { rows, scope: scopeOf(plan), keys: fieldsOf(output), independent };
      const matches = matcher(evaluator, searched, { scope, keys: fieldsOf(operand) });
      return (tuple) => matches(tuple, MAX_ANY_CANDIDATES).length > 0;
    }
    case "array": {
      const read = output && evaluator.value(output, scopeOf(plan));
      const arrayFor: Reader = (outer) =>
        formatArray(output!.type, take(rows.run(withWeight(outer, 1), 0), MAX_ARRAY_ELEMENTS).map(read!));
      return read && (independent ? lazy(() => arrayFor(NO_ROW)) : arrayFor);
    }
  }
}

function fieldsOf(expression: Expression): readonly Expression[] {
  return expression.kind === "call" && expression.name === "row" ? expression.args : [expression];
}

export class SubPlanState {
  private readonly repeats: boolean;
  private readonly repetition: Repetition | undefined;
  private hasRun = false;

  constructor(
    readonly subPlan: SubPlan,
    readonly node: Node,
    execution: Execution,
  ) {
    this.repetition = subPlan.trigger === undefined ? undefined : new Repetition(execution, () => node.tallies());
    this.repeats = subPlan.runs === "each" || outerAliasesOf(subPlan.plan).size > 0;
  }

  /** `value` reads the subplan's result, which tells whether an ANY that is not hashed stops early. */
  runner(value?: Reader): (tuple: Tuple) => void {
    const { test, runs, plan } = this.subPlan;
    const wantedFor = (tuple: Tuple): number => {
      if (test === "exists" || (test === "scalar" && this.subPlan.function !== undefined)) return 1;
      const stopsAtMatch = test === "any" && runs === "each" && value?.(tuple) === true;
      // The match may be anywhere among the rows.
      return stopsAtMatch ? Math.ceil(plan.rows * uniform(16, hashOfRow(tuple))) : Infinity;
    };
    const run = (tuple: Tuple): void => {
      this.node.rescan(tuple);
      this.node.next(wantedFor(tuple));
    };
    return (tuple) => {
      if (this.hasRun && !this.repeats) return;
      this.hasRun = true;
      if (this.repetition) this.repetition.run(() => run(tuple));
      else run(tuple);
    };
  }
}
