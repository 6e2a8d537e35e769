/** Values that belong to no table, and so travel in a tuple's slots: the rows of functions, and of recursive queries. */
import type { ColumnReference, Constant, Expression } from "../../expression/expression";
import { Evaluator, type Reader } from "./evaluator";
import { setFunctionOf } from "../../expression/functions/sets";
import type { RecursiveUnion, SetColumn } from "../../planner/plan";
import { expectedRows, functionRows, isComputedSet, type FunctionRows } from "../../data/layout/sets";
import { NO_ROW, type Tuple } from "../rows/tuple";
import { deparse } from "../../expression/deparse";
import { constant, isConstant } from "../../expression/nodes";
import { CachedField, lazy } from "../../common/lazy";
import { scopeOf } from "../../planner/plan-walk";
import { UNKNOWN } from "../../types/types";

/** Whether the node that makes this column or set can compute its values. */
export function isStored(part: Expression, scope: string, evaluator: Evaluator): boolean {
  if (part.kind !== "column") return argumentReaders(part, scope, evaluator) !== undefined;
  const relation = evaluator.relationOf(part.relation ?? scope);
  switch (relation?.type) {
    case "Function Scan": {
      const { call } = relation.calls!.find(({ names }) => names.includes(part.name)) ?? {};
      if (!call) return true;
      return (
        (setFunctionOf(call) ? argumentReaders(call, scope, evaluator) : evaluator.value(call, scope)) !== undefined
      );
    }
    case "WorkTable Scan":
      return computedOutputs(evaluator.relationOf(relation.iteration!.relation!) as RecursiveUnion, evaluator).has(
        part.name,
      );
    case "Recursive Union":
      return computedOutputs(relation, evaluator).has(part.name);
    default:
      return false;
  }
}

/** Undefined unless the call is of a set-returning function that is computed, with arguments that are. */
function argumentReaders(call: Expression, scope: string, evaluator: Evaluator): Reader[] | undefined {
  const readers = isComputedSet(call) ? call.args.map((arg) => evaluator.value(arg, scope)) : undefined;
  return readers?.every((read) => read !== undefined) ? readers : undefined;
}

/** Reads the rows of a call. A function that returns no set has one. `guessed` is set where they are not known. */
export function rowsReader(
  call: Expression,
  scope: string,
  evaluator: Evaluator,
): { read: (tuple: Tuple) => FunctionRows; guessed?: string } {
  const assumed = { rows: expectedRows(call), valueAt: () => null };
  if (!setFunctionOf(call)) {
    const value = evaluator.value(call, scope);
    return { read: (tuple) => ({ rows: 1, valueAt: () => value?.(tuple) ?? null }) };
  }
  const readers = argumentReaders(call, scope, evaluator);
  if (!readers || call.kind !== "call") {
    const text = `The rows of ${deparse(call)} cannot be computed, and are taken to be ${assumed.rows}.`;
    evaluator.dataReader.assume({ text, source: "the planner's estimate" });
    return { read: () => assumed, guessed: `how many rows ${deparse(call)} returns` };
  }
  const argsAt = (tuple: Tuple): Constant[] =>
    call.args.map((arg, at) => (isConstant(arg) ? arg : constant(arg.type, readers[at]!(tuple))));
  const read = (tuple: Tuple): FunctionRows => functionRows(call, argsAt(tuple)) ?? assumed;
  return { read: call.args.every(isConstant) ? lazy(() => read(NO_ROW)) : read };
}

const outputsComputed = new CachedField<RecursiveUnion, Set<string>>();

/** A column may depend on its own earlier values, so all are supposed to be computed until one is shown not to be. */
export function computedOutputs(plan: RecursiveUnion, evaluator: Evaluator): ReadonlySet<string> {
  const known = outputsComputed.get(plan);
  if (known) return known;
  const names = new Set(plan.outputs.map(({ name }) => name));
  outputsComputed.set(plan, names);
  const fails = ({ name, outer, inner }: SetColumn): boolean =>
    names.has(name) && !(evaluator.value(outer, scopeOf(plan.outer)) && evaluator.value(inner, scopeOf(plan.inner)));
  for (let failed; (failed = plan.outputs.find(fails));) names.delete(failed.name);
  return names;
}

export function storedColumn(alias: string, name: string): ColumnReference {
  return { kind: "column", type: UNKNOWN, relation: alias, name };
}
