/** Conditions on columns whose values a snapshot hides, and what has to be assumed of them. */
import type { Assumption } from "../../catalog/assumption";
import type { Table } from "../../catalog/catalog";
import { isStandIn, isUnplaced } from "../../catalog/hidden/values";
import type { Column } from "../../catalog/layout/column";
import { deparse } from "../../expression/deparse";
import type { Comparator, Expression } from "../../expression/expression";
import { constant } from "../../expression/nodes";
import { rewrite, subexpressions } from "../../expression/tree";
import { BOOL, TEXT } from "../../expression/types";
import type { NodeOf } from "../../planner/expressions";
import { afterPrefix, isByteComparison, likePattern } from "../../planner/selectivity/pattern";

/** A pattern cannot be tried on stand-ins, so the range of its prefix takes its place. */
export function withPrefixesAsRanges(table: Table, condition: Expression): Expression {
  return rewrite(condition, (part) => {
    const [operand, other] = part.kind === "call" ? part.args : [];
    if (part.kind !== "call" || other?.kind !== "constant") return undefined;
    const pattern = likePattern(part);
    if ((!pattern && !isByteComparison(part)) || table.column(operand!)?.hidden?.kind !== "ranked") return undefined;
    const compared = (operator: Comparator, text: string): Expression => ({
      kind: "comparison",
      type: BOOL,
      operator,
      args: [operand!, constant(TEXT, text)],
    });
    if (!pattern) return compared(part.name.slice(1, -1) as Comparator, String(other.value));
    const { prefix, rest, negated } = pattern;
    if (rest.length === 0) return compared(negated ? "<>" : "=", prefix);
    if (prefix === "" || negated) return undefined;
    return { kind: "and", type: BOOL, args: [compared(">=", prefix), compared("<", afterPrefix(prefix))] };
  });
}

export function hiddenAssumptions(table: Table, condition: Expression): Assumption[] {
  return subexpressions(condition).flatMap((part) => {
    const [operand] = "args" in part ? part.args : [];
    const hidden = operand?.kind === "column" || operand?.kind === "call" ? table.column(operand)?.hidden : undefined;
    if (hidden?.kind !== "ranked") return [];
    const name = deparse(operand!);
    const source = `the snapshot; import with --values=${table.whole.name}.${operand!.kind === "column" ? name : "*"}`;
    if (part.kind === "call")
      return { text: `The values of ${name} are hidden, so no pattern or function can be tried on them.`, source };
    const isRange = part.kind === "rowComparison" || (part.kind === "comparison" && /^[<>]=?$/.test(part.operator));
    const bound = isRange ? part.args[part.args.length / 2] : undefined;
    if (bound?.kind !== "constant" || !(isUnplaced(hidden, bound.value) || isStandIn(bound.value))) return [];
    const alphabet = operand!.type.name === "uuid" ? "all uuids" : "the letters or the digits";
    const text = `The values of ${name} are hidden. For a range or a prefix, they are taken to be spread evenly over ${alphabet}.`;
    return { text, source };
  });
}

/** Whether all that an equality or a list looks for is among the column's common values, by its fingerprint. */
export function areRecognized(column: Column | undefined, lookup: NodeOf<"in" | "comparison">): boolean {
  const other = lookup.kind === "comparison" ? lookup.args[1] : undefined;
  const values = lookup.kind === "in" ? lookup.values : [other?.kind === "constant" ? other.value : null];
  const hidden = column?.hidden;
  return hidden !== undefined && values.every((value) => hidden.common.has(hidden.standInOf(value) ?? null));
}
