/** Overloaded functions and operators, and the choice among them, after PostgreSQL 18's func_select_candidate. */
import { Unsupported } from "../../common/unsupported";
import { isLiteral, promotionSteps } from "../cast";
import type { DataType, Expression } from "../expression";
import type { Implementation } from "../nodes";
import { arrayOf, isUnknown, typeLabel, withoutModifiers } from "../../types/types";

export interface Signature {
  name: string;
  parameters: DataType[];
  returns: DataType;
  /** Never sees NULL and never throws: where PostgreSQL raises an error, it gives NULL. */
  implementation?: Implementation;
}

/** Binds a function whose types follow from its arguments. Undefined if it has no such form. */
export type Builder = (args: Expression[]) => Expression | undefined;

/**
 * Declares overloads, as in `define("lpad", "text int4 text? -> text", …)`. Spaces separate names, `|` separates forms,
 * a question mark makes a parameter optional, and `_text` is an array of text.
 */
export function define(names: string, forms: string, implementation?: Implementation): Signature[] {
  return names.split(" ").flatMap((name) =>
    forms.split("|").flatMap((form) => {
      const words = form.match(/\w+\??/g) ?? [];
      const types = words.map(typeNamed);
      const returns = types.pop()!;
      const required = words.filter((word) => !word.endsWith("?")).length - 1;
      return Array.from({ length: types.length - required + 1 }, (_, optional) => ({
        name,
        parameters: types.slice(0, required + optional),
        returns,
        implementation,
      }));
    }),
  );
}

function typeNamed(word: string): DataType {
  return word.startsWith("_") ? arrayOf(typeNamed(word.slice(1))) : { name: word.replace("?", "") };
}

export function noSuchOperator(name: string, args: readonly Expression[]): Unsupported {
  const types = args.map(({ type }) => typeLabel(withoutModifiers(type)));
  return new Unsupported(`operator does not exist: ${types.toSpliced(-1, 0, name).join(" ")}`);
}

/** The preferred type of each category: pg_type.typispreferred. */
const PREFERRED = new Set(["float8", "text", "timestamptz"]);

export function bestSignature(candidates: readonly Signature[], args: readonly Expression[]): Signature | undefined {
  let best: Signature | undefined;
  let leastCost = Infinity;
  for (const candidate of candidates) {
    if (candidate.parameters.length !== args.length) continue;
    const cost = candidate.parameters.reduce((sum, parameter, i) => sum + matchCost(args[i]!, parameter, args), 0);
    if (cost < leastCost) [best, leastCost] = [candidate, cost];
  }
  return best;
}

/**
 * How badly an argument fits a parameter; only the order of these costs matters. An exact match is best, then a cast to
 * a preferred type, then any other cast. An argument of unknown type prefers the type of another argument.
 */
function matchCost(arg: Expression, parameter: DataType, args: readonly Expression[]): number {
  if (isUnknown(arg.type)) {
    if (args.some(({ type }) => type.name === parameter.name)) return 1;
    if (isLiteral(arg) && parameter.name === "text") return 2;
    return PREFERRED.has(parameter.name) ? 3 : 4;
  }
  const steps = promotionSteps(arg.type, parameter) ?? Infinity;
  if (steps === 0 || steps === Infinity) return steps;
  return PREFERRED.has(parameter.name) ? 100 : 110 + steps;
}
