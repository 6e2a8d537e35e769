/**
 * Finds what a query does with each of its placeholders, such as comparing it with a column or using it as a LIMIT.
 * That decides which value typical.ts gives to a placeholder that has none.
 */
import type { Select, Term, TypeName } from "../../sql/syntax";

export type Use =
  /** `subject` names a column, and stands on the left of `operator`. */
  | { kind: "compared"; subject: Term; operator: string }
  /** A "span" is added to or subtracted from a timestamp. A "factor" is any other operand of arithmetic. */
  | { kind: "limit" | "offset" | "factor" | "span" }
  | { kind: "cast"; type: TypeName }
  | { kind: "other" };

const MIRRORED: Partial<Record<string, string>> = { "<": ">", "<=": ">=", ">": "<", ">=": "<=" };
const COMPARISON_OPERATORS = /^(=|<>|[<>]=?|IN|= ANY|<> ALL|!?~~\*?|IS (NOT )?DISTINCT FROM)$/;
/** A placeholder inside one of these, as in `email = lower($1)`, can take its value from the column all the same. */
const TRANSPARENT_FUNCTIONS = /^(lower|upper|coalesce|nullif|trim|btrim)$/;

/** Every object in a syntax tree, parents first. */
export function partsOf(tree: unknown, found: object[] = []): object[] {
  if (typeof tree !== "object" || tree === null) return found;
  if (!Array.isArray(tree)) found.push(tree);
  for (const child of Object.values(tree)) partsOf(child, found);
  return found;
}

/**
 * One use for each placeholder, in the order of their names. Of several uses, a comparison with a column is preferred.
 */
export function usesIn(select: Select): Map<string, Use> {
  const uses = new Map<string, Use>();
  const note = (term: Term | undefined, use: Use): void => {
    const name = term && placeholderIn(term);
    const old = name === undefined ? undefined : uses.get(name);
    const isBetter = !old || old.kind === "other" || (use.kind === "compared" && old.kind !== "compared");
    if (name !== undefined && isBetter) uses.set(name, use);
  };
  const compare = (left: Term, operator: string, right: Term): void => {
    if (left.kind === "row" && right.kind === "row")
      return left.args.forEach((field, at) => right.args[at] && compare(field, operator, right.args[at]));
    if (namesColumn(left)) note(right, { kind: "compared", subject: left, operator });
    if (!namesColumn(right)) return;
    const [subject, plain] = / (ANY|ALL)$/.test(operator) ? [firstElementOf(right), "="] : [right, operator];
    note(left, { kind: "compared", subject, operator: MIRRORED[plain] ?? plain });
  };
  for (const part of partsOf(select) as (Term | Select)[]) {
    if ("targets" in part) {
      for (const term of placeholdersIn(part.limit)) note(term, { kind: "limit" });
      for (const term of placeholdersIn(part.offset)) note(term, { kind: "offset" });
    } else if (part.kind === "operator" && COMPARISON_OPERATORS.test(part.name)) {
      for (const other of part.args.slice(1)) compare(part.args[0]!, part.name, other);
    } else if (part.kind === "operator" && part.name.startsWith("BETWEEN")) {
      for (const [at, bound] of part.args.slice(1).entries()) compare(part.args[0]!, at === 0 ? ">=" : "<=", bound);
    } else if (part.kind === "operator" && /^[-+*]$/.test(part.name)) {
      const isMoment =
        part.name !== "*" && part.args.some((arg) => arg.kind === "function" && /now|timestamp/.test(arg.name));
      for (const arg of part.args) if (arg.kind === "parameter") note(arg, { kind: isMoment ? "span" : "factor" });
    } else if (part.kind === "cast") note(part.operand, { kind: "cast", type: part.type });
    else if (part.kind === "parameter") note(part, { kind: "other" });
  }
  return new Map([...uses].sort(([a], [b]) => a.localeCompare(b, "en", { numeric: true })));
}

/** In `$1 = ANY (tags)` the placeholder is one element. */
function firstElementOf(array: Term): Term {
  return { kind: "function", name: "subscript", args: [array, { kind: "number", text: "1" }] };
}

function placeholdersIn(term: Term | undefined): Term[] {
  return (partsOf(term) as Term[]).filter(({ kind }) => kind === "parameter");
}

function placeholderIn(term: Term): string | undefined {
  if (term.kind === "cast" || term.kind === "collate") return placeholderIn(term.operand);
  if (term.kind === "function" && TRANSPARENT_FUNCTIONS.test(term.name) && term.args[0])
    return placeholderIn(term.args[0]);
  return term.kind === "parameter" ? term.name : undefined;
}

function namesColumn(term: Term): boolean {
  return (partsOf(term) as Term[]).some(({ kind }) => kind === "name");
}
