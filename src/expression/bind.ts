/** From terms to typed expressions: PostgreSQL 18's transformExpr and eval_const_expressions in one pass. */
import { sessionZone } from "../types/time-zone";
import type { Select, SortBy, Term } from "../sql/syntax";
import { Unsupported } from "../common/unsupported";
import { castRunTimeConstant, castTo, isLiteral, literal } from "./cast";
import { collated } from "./collation";
import { compare, compareRows, isComparator } from "./comparison";
import { DAY_US, timeOfDayUs } from "../types/datetime";
import type { Constant, DataType, Direction, Expression } from "./expression";
import { aggregateType, windowType } from "./functions/aggregates";
import { array } from "./functions/containers";
import { resolveCall } from "./functions/resolve";
import { asCondition, caseOf, caseOver, junction, negate, OPPOSITES } from "./logic";
import { call, ComputationError, constant, isConstant, isRunTimeConstant, runTimeConstant } from "./nodes";
import { applyOperator } from "./operators";
import { isVolatile } from "./tree";
import {
  BOOL,
  INT4,
  INT8,
  inTimeZone,
  isMoment,
  isUnknown,
  NUMERIC,
  resolveType,
  TIMESTAMPTZ,
  UNKNOWN,
} from "../types/types";

export { assignTo, castTo } from "./cast";
export { conjuncts } from "./logic";

export type SubqueryTest = "scalar" | "exists" | "any" | "array";

/** What the names, parameters and subqueries in a term mean at its place in the statement. */
export interface Scope {
  column(relation: string | undefined, name: string): Expression | undefined;
  /** `name` is "sk" for `:sk`, and "$1" for `$1`. */
  parameter?(name: string): Term | undefined;
  /** What stands for a parameter that has no value. Without this, one is refused. */
  unbound?(name: string): Expression;
  /** Without this, subqueries and most window functions are refused. `operand` is what ANY compares. */
  subquery?(select: Select, test: SubqueryTest, operand?: Term, operator?: string): Expression;
  /** `t.*` inside an expression. */
  row?(relation: string | undefined): Expression;
  /** The placeholders are those of a generic plan, whose values the planner does not see. */
  isGeneric?: boolean | undefined;
  /** A function whose result depends on the session. Undefined for any other. */
  sessionCall?(name: string, args: Expression[]): Expression | undefined;
  /** A function or an operator that is not computed here. Undefined unless the user has defined it. */
  otherCall?(name: string, args: Expression[], argumentNames?: readonly string[]): Expression | undefined;
  enumType(name: string): DataType | undefined;
  nowUs: number;
  /** The session's TimeZone, as it was SET. Absent for UTC. */
  timeZone?: string | undefined;
}

type CaseTerm = Extract<Term, { kind: "case" }>;
type FunctionTerm = Extract<Term, { kind: "function" }>;

const CLOCKS = new Map(
  Object.entries({
    now: "timestamptz",
    current_timestamp: "timestamptz",
    clock_timestamp: "timestamptz",
    statement_timestamp: "timestamptz",
    transaction_timestamp: "timestamptz",
    localtimestamp: "timestamp",
    current_date: "date",
    current_time: "timetz",
    localtime: "time",
  }),
);

/** What a snapshot has in the place of a string in a function's body. Its value is not known. */
export const HIDDEN_LITERAL = "<hidden by scanlens>";

const DAYS_FROM_TODAY = new Map(Object.entries({ yesterday: -1, today: 0, tomorrow: 1 }));

/** Whether the term may stand for the present: now(), current_date, 'today'. */
export function namesClock(term: Term): boolean {
  if (term.kind === "function") return CLOCKS.has(term.name);
  const word = term.kind === "string" ? term.text.toLowerCase() : "";
  return word === "now" || DAYS_FROM_TODAY.has(word);
}

/** A quoted string or NULL that meets no other type stays UNKNOWN, for `castTo` to read. */
export function bind(term: Term, scope: Scope): Expression {
  const expression = bindTerm(term, scope);
  const type = inTimeZone(expression.type, scope.timeZone);
  return type === expression.type ? expression : { ...expression, type };
}

function bindTerm(term: Term, scope: Scope): Expression {
  switch (term.kind) {
    case "number":
      return literal(numberType(term.text), term.text);
    case "string":
      return term.text === HIDDEN_LITERAL ? call(":hidden", UNKNOWN, []) : constant(UNKNOWN, term.text);
    case "boolean":
      return constant(BOOL, term.value);
    case "null":
      return constant(UNKNOWN, null);
    case "name":
      return bindColumn(term.relation, term.name, scope);
    case "parameter":
      return bindParameter(term.name, scope);
    case "cast": {
      const type = inTimeZone(
        resolveType(term.type, (name) => scope.enumType(name)),
        scope.timeZone,
      );
      if (type.element && term.operand.kind === "array" && term.operand.args.length > 0) {
        return array(
          bindAll(term.operand.args, scope).map((item) => (item.type.element ? item : castTo(item, type.element!))),
        );
      }
      const operand = bind(term.operand, scope);
      // A placeholder takes the type of the cast that is written on it.
      if (term.operand.kind === "parameter" && isRunTimeConstant(operand)) return castRunTimeConstant(operand, type);
      return castTo(isMoment(type) ? relativeMoment(operand, scope) : operand, type);
    }
    case "collate":
      return collated(bind(term.operand, scope), term.collation);
    case "operator":
      return bindOperator(term.name, term.args, scope);
    case "function":
      return bindFunction(term, scope);
    case "case":
      return bindCase(term, scope);
    case "array":
      return array(bindAll(term.args, scope));
    case "row":
      return call("row", UNKNOWN, bindAll(term.args, scope));
    case "default":
      throw new Unsupported("DEFAULT is not allowed in this context");
    case "star":
      if (scope.row) return scope.row(term.relation);
      throw new Unsupported("* is not modelled inside an expression");
    case "subquery":
      return bindSubquery(scope, term.select, "scalar");
    case "unmodelled":
      throw new Unsupported(`${term.what} is not modelled`);
  }
}

function bindAll(terms: Term[], scope: Scope): Expression[] {
  return terms.map((term) => bind(term, scope));
}

function bindSubquery(scope: Scope, ...link: Parameters<NonNullable<Scope["subquery"]>>): Expression {
  if (!scope.subquery) throw new Unsupported("subqueries are not modelled");
  return scope.subquery(...link);
}

function numberType(text: string): DataType {
  if (!/^-?\d+$/.test(text)) return NUMERIC;
  const fits = (bits: number): boolean => BigInt.asIntN(bits, BigInt(text)) === BigInt(text);
  if (fits(32)) return INT4;
  return fits(64) ? INT8 : NUMERIC;
}

function bindCase({ operand, branches, otherwise = { kind: "null" } }: CaseTerm, scope: Scope): Expression {
  const tested = operand && bind(operand, scope);
  if (tested && isVolatile(tested)) {
    const choices = branches.map(({ when, then }) => ({ when: bind(when, scope), then: bind(then, scope) }));
    return caseOver(tested, choices, bind(otherwise, scope));
  }
  const conditions = branches.map(({ when }) => (tested ? compare("=", tested, bind(when, scope)) : bind(when, scope)));
  const taken = conditions.findIndex((condition) => isConstant(condition) && condition.value === true);
  const results = [...branches.map(({ then }) => then), otherwise].map((result, i) => {
    const condition = conditions[i];
    const skipped = i !== taken && ((taken >= 0 && i > taken) || (condition !== undefined && isConstant(condition)));
    return skipped ? bindSkipped(result, scope) : bind(result, scope);
  });
  return caseOf(
    conditions.map((when, i) => ({ when, then: results[i]! })),
    results.at(-1),
  );
}

/** A branch that is never taken only lends its type, so it may divide by zero. */
function bindSkipped(term: Term, scope: Scope): Expression {
  try {
    return bind(term, scope);
  } catch (error) {
    if (error instanceof ComputationError) return constant(UNKNOWN, null);
    throw error;
  }
}

function bindColumn(relation: string | undefined, name: string, scope: Scope): Expression {
  const column = scope.column(relation, name);
  if (column) return column;
  throw new Unsupported(`column ${relation === undefined ? `"${name}"` : `${relation}.${name}`} does not exist`);
}

/** A value is bound without its own name in scope, so that `\set n :n + 1` can't recurse for ever. */
function bindParameter(name: string, scope: Scope): Expression {
  const value = scope.parameter?.(name);
  if (!value && scope.unbound) return scope.unbound(name);
  if (!value) throw new Unsupported(`parameter ${placeholderLabel(name)} has no value`);
  const bound = bind(value, {
    column: (relation, column) => scope.column(relation, column),
    parameter: (other) => (other === name ? undefined : scope.parameter?.(other)),
    enumType: (type) => scope.enumType(type),
    nowUs: scope.nowUs,
    timeZone: scope.timeZone,
  });
  return scope.isGeneric && isConstant(bound) ? runTimeConstant(placeholderLabel(name), bound) : bound;
}

export function placeholderLabel(name: string): string {
  return name.startsWith("$") ? name : `:${name}`;
}

/** 'now', 'today' and their like. */
function relativeMoment(expression: Expression, scope: Scope): Expression {
  if (!isLiteral(expression) || !isConstant(expression)) return expression;
  const word = String(expression.value).toLowerCase();
  if (word === "now") return now(scope);
  const days = DAYS_FROM_TODAY.get(word);
  if (days === undefined) return expression;
  const zone = sessionZone(scope.timeZone);
  const localUs = zone.toLocal(scope.nowUs);
  return { ...now(scope), value: zone.toInstant(localUs - timeOfDayUs(localUs) + days * DAY_US) };
}

function now({ nowUs, timeZone }: Scope): Constant {
  return constant(inTimeZone(TIMESTAMPTZ, timeZone), nowUs);
}

function bindOperator(name: string, terms: Term[], scope: Scope): Expression {
  const [operand, set, more] = terms;
  if (set?.kind === "subquery" && !more && /^IN$| (ANY|ALL)$/.test(name)) {
    const [operator = "=", quantifier] = name === "IN" ? [] : name.split(" ");
    if (quantifier !== "ALL") return bindSubquery(scope, set.select, "any", operand, operator);
    const opposite = isComparator(operator) ? OPPOSITES[operator] : `!${operator}`;
    return negate(bindSubquery(scope, set.select, "any", operand, opposite));
  }
  // Drivers expand the one parameter of `IN ($1)` into a list.
  if (name === "IN" && set?.kind === "parameter" && !more) {
    const value = scope.parameter?.(set.name);
    if (value?.kind === "array") return bindOperator(name, [operand!, ...value.args], scope);
    if (!value) return bindOperator("= ANY", terms, scope);
  }
  const rows = terms.flatMap((term) => (term.kind === "row" ? [term.args] : []));
  if (rows.length === terms.length && (name === "IN" || isComparator(name))) {
    const [left = [], ...others] = rows.map((fields) => bindAll(fields, scope));
    return junction(
      "or",
      others.map((right) => compareRows(name === "IN" ? "=" : name, left, right)),
    );
  }
  // A COLLATE on either side holds for the comparison.
  const explicit = isComparator(name) || name === "BETWEEN" ? terms.find((term) => term.kind === "collate") : undefined;
  const args = bindAll(terms, scope).map((arg) => (explicit ? collated(arg, explicit.collation) : arg));
  const nearMoment = args.some(({ type }) => isMoment(type));
  const result = applyOperator(name, nearMoment ? args.map((arg) => relativeMoment(arg, scope)) : args);
  const isUncomputed = result.kind === "call" && !result.apply && result.name === name;
  return (isUncomputed ? scope.otherCall?.(name, args) : undefined) ?? result;
}

/**
 * now() and its like are folded to a constant, but keep their call so that EXPLAIN shows it and the planner charges for
 * it.
 */
function readClock(name: string, type: DataType, scope: Scope): Expression {
  const reading = castTo(now(scope), type);
  return isConstant(reading) ? { ...reading, unfolded: call(name, type, []) } : reading;
}

/** ParseFuncOrColumn(): tells EXISTS and ARRAY, clock functions, window functions and aggregates from plain calls. */
function bindFunction(term: FunctionTerm, scope: Scope): Expression {
  const { name, window, order = [] } = term;
  const [first] = term.args;
  if (first?.kind === "subquery" && (name === "exists" || name === "array"))
    return bindSubquery(scope, first.select, name);
  if (window && !scope.subquery) {
    if (name !== "row_number" || window.partitionBy.length + window.orderBy.length > 0) {
      throw new Unsupported("window functions other than row_number() OVER () are not modelled");
    }
    return call(name, INT8, []);
  }
  const args = bindAll(
    term.args.filter((arg) => name !== "count" || arg.kind !== "star"),
    scope,
  );
  const ofSession = scope.sessionCall?.(name, args);
  if (ofSession) return ofSession;
  const clock = CLOCKS.get(name);
  if (clock !== undefined) return readClock(name, { name: clock }, scope);
  const keys = (window?.orderBy ?? order).map((key) => bind(key.term, scope));
  const input = (/^(mode|percentile_)/.test(name) ? keys : args)[0]?.type ?? UNKNOWN;
  const type = aggregateType(name, input);
  if (window) {
    const { partitionBy, orderBy, frameEnd } = window;
    return {
      kind: "call",
      type: type ?? windowType(name, input),
      name,
      args: [...args, ...bindAll(partitionBy, scope), ...keys],
      over: { partitions: partitionBy.length, order: orderBy.map(directionOf), frameEnd },
    };
  }
  const { distinct = false } = term;
  if (!type && !distinct && !term.filter && keys.length === 0) return bindCall(term, args, scope);
  const filter = term.filter && asCondition("FILTER", bind(term.filter, scope));
  return {
    kind: "aggregate",
    type: type ?? UNKNOWN,
    name,
    distinct,
    args: [...args, ...keys],
    ...(filter && { filter }),
    ...(keys.length > 0 && { order: order.map(directionOf) }),
  };
}

/** pg_catalog comes first on the search path, so a built-in function wins over the user's. */
function bindCall({ name, argumentNames }: FunctionTerm, args: Expression[], scope: Scope): Expression {
  // Signatures have no names for their parameters, so a call with names cannot be matched to one.
  const builtIn = argumentNames ? call(name, UNKNOWN, args) : resolveCall(name, args, scope.timeZone);
  const isUnresolved = builtIn.kind === "call" && builtIn.name === name && isUnknown(builtIn.type);
  return (isUnresolved ? scope.otherCall?.(name, args, argumentNames) : undefined) ?? builtIn;
}

function directionOf({ descending, nullsFirst }: SortBy): Direction {
  return { descending, nullsFirst };
}
