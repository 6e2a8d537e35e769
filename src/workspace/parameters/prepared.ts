/** What PREPARE says of a statement's placeholders. */
import type { Term, TypeName } from "../../sql/syntax";

/** A prepared statement is planned for its values this many times before a generic plan is considered. */
export const CUSTOM_PLANS = 5;

/** Puts a cast on each placeholder that has a declared type. */
export function withParameterTypes<Syntax>(syntax: Syntax, types: readonly TypeName[]): Syntax {
  if (typeof syntax !== "object" || syntax === null || types.length === 0) return syntax;
  const term = syntax as unknown as Term;
  const type = term.kind === "parameter" ? types[Number(term.name.slice(1)) - 1] : undefined;
  if (type) return { kind: "cast", type, operand: term } as Syntax;
  const children = Object.entries(syntax).map(
    ([key, child]) => [key, withParameterTypes(child as unknown, types)] as const,
  );
  return (Array.isArray(syntax) ? children.map(([, child]) => child) : Object.fromEntries(children)) as Syntax;
}
