/**
 * Chooses a value for each placeholder that the user has not set, so that an application's query can be predicted as it
 * stands. The value comes from the column that the placeholder is compared with. Where that column is skewed, its most
 * common value is kept too, for a second prediction that shows the heaviest case.
 */
import { unmarked } from "../../types/marked";
import type { Assumption } from "../../common/assumption";
import type { Catalog } from "../../schema/catalog";
import { isStandIn } from "../../data/hidden/values";
import { nonNullRows, probeGroups, type Column } from "../../data/layout/column";
import { ordinals, spread } from "../../data/layout/permutation";
import { seedOf, uniform } from "../../common/random";
import { bind } from "../../expression/bind";
import { deparse } from "../../expression/deparse";
import type { DataType, Value } from "../../expression/expression";
import { isNumber, resolveType, TIMESTAMPTZ, typeCategory } from "../../types/types";
import { formatArray, formatValue, toDouble } from "../../types/values";
import type { Heaviest, ParameterValue } from "../../report/prediction";
import type { Select, Term } from "../../sql/syntax";
import { attempt, Unsupported } from "../../common/unsupported";
import type { Query } from "../script/query";
import { Variables } from "./variables";
import { comparedColumn, type ComparedColumn } from "./compared-column";
import { usesIn, type Use } from "./uses";

/**
 * A range is made to match the share of rows that the planner assumes when it cannot see the bounds: DEFAULT_INEQ_SEL
 * for one bound, and DEFAULT_RANGE_INEQ_SEL for two. An array gets the default length of estimate_array_length().
 */
const OPEN_RANGE_SHARE = 1 / 3;
const CLOSED_RANGE_SHARE = 0.005;
const ARRAY_LENGTH = 10;
const TYPICAL_LIMIT = 100;
/** A column counts as skewed if its most common value is this many times as frequent as its rarest. */
const NOTABLE_SKEW = 2;
const NON_NULL_ROW_TRIES = 64;

export interface Parameters {
  variables: Variables;
  shown: ParameterValue[];
  assumptions: Assumption[];
  /** The same variables, but for the placeholders whose column has a value that is far more common than others. */
  heaviest: { variables: Variables; values: Heaviest["parameters"] };
}

/**
 * The query's variables with every placeholder filled in, the values to show the user, and an assumption for each one
 * that was chosen. Each `call` takes its values from another row.
 */
export function withTypicalValues({ variables, catalog, nowUs }: Query, select: Select, call = 0): Parameters {
  const result: Parameters = { variables, shown: [], assumptions: [], heaviest: { variables, values: [] } };
  const uses = [...usesIn(select)];
  const given = variables.draw(0, 1, nowUs, catalog);
  for (const [name, use] of uses) {
    const label = name.startsWith("$") ? name : `:${name}`;
    const compared = use.kind === "compared" ? comparedColumn(use.subject, select, catalog, nowUs) : undefined;
    const skew =
      call === 0 && compared && use.kind === "compared" && ["=", "IN"].includes(use.operator)
        ? extremesOf(compared.column)
        : undefined;
    const extremes = skew && { common: literalOf(skew.common)!, rare: literalOf(skew.rare)! };
    const stated = given.parameter(name);
    const term =
      stated ??
      (compared && use.kind === "compared"
        ? valueFromColumn(
            compared,
            use,
            uses.map(([, other]) => other),
            seedOf(name),
            call,
          )
        : valueFromUse(use, nowUs));
    const value = term && (literalOf(term) ?? deparsedTerm(term, catalog, nowUs));
    if (!given.random.has(name)) result.shown.push({ name: label, value: value ?? "", typical: !stated, extremes });
    if (stated) continue;
    if (term) result.variables = result.variables.with(name, term, "a typical value");
    const { heaviest } = result;
    if (term) heaviest.variables = heaviest.variables.with(name, skew?.common ?? term, "the most common value");
    if (extremes && extremes.common !== value) heaviest.values.push({ name: label, value: extremes.common });
    const text = term
      ? `${label} has no value, and is taken to be ${value}.`
      : `${label} has no value, and nothing in the query suggests one.`;
    result.assumptions.push({ text, source: "a placeholder; set it in the report, with --param or with \\set" });
  }
  return result;
}

/**
 * The text of a value that is an expression. One that cannot be bound alone, such as a subquery, is just called an
 * expression here; the planner reports it if it is wrong.
 */
function deparsedTerm(term: Term, catalog: Catalog, nowUs: number): string {
  const bound = attempt(() =>
    bind(term, { column: () => undefined, enumType: (name) => catalog.enumType(name), nowUs }),
  );
  return bound instanceof Unsupported ? "an expression" : deparse(bound);
}

/** The SQL text of a constant. Undefined for any other term. */
export function literalOf(term: Term): string | undefined {
  if (term.kind === "number") return term.text;
  if (term.kind === "null" || term.kind === "boolean") return term.kind === "null" ? "NULL" : String(term.value);
  return term.kind === "string" ? `'${term.text.replaceAll("'", "''")}'` : undefined;
}

/** A value of the data, as a constant in a syntax tree. */
export function termOf(type: DataType, value: Value): Term {
  // An array's stand-in is no literal of its type.
  if (type.element && isStandIn(value)) return { kind: "string", text: "{NULL}" };
  return {
    kind: isNumber(type) && Number.isFinite(toDouble(value)) ? "number" : "string",
    text: formatValue(type, value),
  };
}

/**
 * A value for a placeholder that is compared with this column. A bound cuts off the usual share of the rows, and LIKE
 * gets the first half of a real value as its prefix. All equalities on one table take their values from the same row,
 * so that some row passes them all.
 */
function valueFromColumn(
  { table, column }: ComparedColumn,
  use: Extract<Use, { kind: "compared" }>,
  all: readonly Use[],
  seed: number,
  call: number,
): Term {
  const { type, rows, quantile, valueAt } = column;
  const values = nonNullRows(column);
  const atShare = (share: number): Value => quantile(Math.floor(share * values));
  const { operator } = use;
  if (/^[<>]=?$/.test(operator)) {
    const isLower = operator.startsWith(">");
    const isClosed = all.some(
      (other) =>
        other.kind === "compared" &&
        other.operator.startsWith(isLower ? "<" : ">") &&
        JSON.stringify(other.subject) === JSON.stringify(use.subject),
    );
    const offset = isClosed ? -CLOSED_RANGE_SHARE / 2 : 0.5 - OPEN_RANGE_SHARE;
    return termOf(type, atShare(isLower ? 0.5 + offset : 0.5 - offset));
  }
  const shift = call && Math.floor(uniform(seed, call) * values);
  if (/ (ANY|ALL)$/.test(operator))
    return {
      kind: "string",
      text: formatArray(type, [
        ...new Set(spread(values, ARRAY_LENGTH).map((rank) => quantile((rank + shift) % values))),
      ]),
    };
  const rowAt = (draw: number): number =>
    Math.floor(uniform(seedOf(table.name) + (operator === "IN" ? seed : 0), call * NON_NULL_ROW_TRIES + draw) * rows);
  const value =
    ordinals(NON_NULL_ROW_TRIES)
      .map((draw) => valueAt(rowAt(draw)))
      .find((each) => each !== null) ?? atShare(0.5);
  if (!operator.includes("~~")) return termOf(type, value);
  const prefix = unmarked(value).slice(0, Math.ceil(unmarked(value).length / 2));
  return { kind: "string", text: `${prefix.replace(/[\\%_]/g, "\\$&")}%` };
}

/** A value for a placeholder that is compared with no column, such as a LIMIT, a factor or the operand of a cast. */
function valueFromUse(use: Use, nowUs: number): Term | undefined {
  const number = (value: number): Term => ({ kind: "number", text: String(value) });
  const category = use.kind === "cast" ? typeCategory(resolveType(use.type, () => undefined)) : undefined;
  if (use.kind === "limit" || use.kind === "offset") return number(use.kind === "limit" ? TYPICAL_LIMIT : 0);
  if (use.kind === "span" || category === "interval") return { kind: "string", text: "1 day" };
  if (use.kind === "factor" || category === "integer" || category === "fractional") return number(1);
  if (category === "date" || category === "timestamp") return termOf(TIMESTAMPTZ, nowUs);
  return category === "boolean" ? { kind: "boolean", value: true } : undefined;
}

/** The most common value and a rare one, if the column is skewed. */
function extremesOf(column: Column): { common: Term; rare: Term } | undefined {
  const groups = probeGroups(column).sort((a, b) => b.size - a.size);
  const [common, rare] = [groups[0]!, groups.at(-1)!];
  const termFor = ({ from }: typeof common): Term => termOf(column.type, column.quantile(from));
  return common.size >= NOTABLE_SKEW * rare.size ? { common: termFor(common), rare: termFor(rare) } : undefined;
}
