/** Conditions on columns whose values a snapshot hides, and what has to be assumed of them. */
import type { Assumption } from "../../common/assumption";
import type { Table } from "../../schema/catalog";
import { commonValuesIn, placed } from "../../data/hidden/values";
import type { Column } from "../../data/layout/column";
import { deparse } from "../../expression/deparse";
import { operands, type Call, type Comparator, type Expression } from "../../expression/expression";
import { constant } from "../../expression/nodes";
import { rewrite, subexpressions, walker, withOperands } from "../../expression/tree";
import { BOOL, TEXT, typeCategory } from "../../types/types";
import type { NodeOf } from "../../expression/lists";
import { afterPrefix, isByteComparison, likePattern } from "../../expression/like-prefix";
import { foundBy } from "../../data/search/searchable";

/**
 * A hidden column has stand-ins for values, on which a pattern or a function cannot be tried. So a pattern is replaced
 * by the range of its prefix, and a function is tried on the common values that its condition names.
 */
export function withoutHiddenOperands(table: Table, condition: Expression): Expression {
  const ranged = rewrite(condition, (part) => {
    if (isSearched(table, part)) return part;
    const [operand, other] = part.kind === "call" ? part.args : [];
    if (part.kind !== "call" || other?.kind !== "constant") return undefined;
    const pattern = likePattern(part);
    if ((!pattern && !isByteComparison(part)) || table.data.column(operand!)?.hidden?.kind !== "ranked")
      return undefined;
    const compared = (operator: Comparator, text: string): Expression => comparedTo(operand!, operator, text);
    if (!pattern) return compared(part.name.slice(1, -1) as Comparator, String(other.value));
    const { prefix, rest, negated } = pattern;
    if (rest.length === 0) return compared(negated ? "<>" : "=", prefix);
    if (prefix === "" || negated) return undefined;
    return { kind: "and", type: BOOL, args: [compared(">=", prefix), compared("<", afterPrefix(prefix))] };
  });
  return withNamedValues(table, ranged);
}

/** `lower(status) = 'open'` becomes `lower(CASE WHEN status = 'open' THEN 'open' ELSE status END) = 'open'`. */
function withNamedValues(table: Table, condition: Expression): Expression {
  if (condition.kind === "and" || condition.kind === "or")
    return withOperands(
      condition,
      condition.args.map((arm) => withNamedValues(table, arm)),
    );
  const texts = (): string[] =>
    subexpressions(condition)
      .flatMap((part) => {
        if (part.kind === "in") return part.values;
        return part.kind === "constant" ? [part.value] : [];
      })
      .filter((value) => typeof value === "string");
  const revealed = (operand: Expression, call: Call): Expression => {
    const column = operand.kind === "column" && typeCategory(operand.type) === "text" && table.data.column(operand);
    if (!column || column.hidden?.kind !== "ranked") return operand;
    // Values that are not common may match a wildcard too.
    if (column.fidelity !== "derived" && likePattern(call)?.rest.some((token) => token === "%")) return operand;
    const named = new Set(texts().flatMap((text) => commonValuesIn(column.hidden!, text)));
    const arms = [...named].flatMap((text) => [comparedTo(operand, "=", text), constant(operand.type, text)]);
    return arms.length > 0 ? { kind: "case", type: operand.type, args: [...arms, operand] } : operand;
  };
  return walker<Expression>((part, walk) => {
    if ((part.kind === "call" && table.data.column(part)) || isSearched(table, part)) return part;
    const args = operands(part).map(walk);
    return withOperands(part, part.kind === "call" ? args.map((operand) => revealed(operand, part)) : args);
  })(condition);
}

/** Whether its rows are told by a list of elements or cells. A prefix is a range, by which a B-tree must find the same rows. */
export function isSearched(table: Table, condition: Expression): boolean {
  return !(condition.kind === "call" && likePattern(condition)?.prefix) && foundBy(table.data, condition) !== undefined;
}

function comparedTo(operand: Expression, operator: Comparator, text: string): Expression {
  return { kind: "comparison", type: BOOL, operator, args: [operand, constant(TEXT, text)] };
}

export function hiddenAssumptions(table: Table, condition: Expression): Assumption[] {
  return subexpressions(condition).flatMap((part) => {
    const [operand] = "args" in part ? part.args : [];
    const hidden =
      operand?.kind === "column" || operand?.kind === "call" ? table.data.column(operand)?.hidden : undefined;
    if (hidden?.kind !== "ranked" || isSearched(table, part)) return [];
    const name = deparse(operand!);
    const source = `the snapshot; import with --values=${table.whole.name}.${operand!.kind === "column" ? name : "*"}`;
    if (part.kind === "call")
      return { text: `The values of ${name} are hidden, so no pattern or function can be tried on them.`, source };
    const isRange = part.kind === "rowComparison" || (part.kind === "comparison" && /^[<>]=?$/.test(part.operator));
    const bound = isRange ? part.args[part.args.length / 2] : undefined;
    if (bound?.kind !== "constant" || placed(hidden, "<", bound.value) !== undefined) return [];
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
