/**
 * Binds a call of a function or an operator, like ParseFuncOrColumn() in parse_func.c and make_op() in parse_oper.c. It
 * tries a cast, then the functions whose types depend on their arguments, then the table of signatures.
 */
import { Unsupported } from "../../common/unsupported";
import { castTo, commonType, isLiteral } from "../cast";
import { nullIf } from "../comparison";
import type { Expression, Value } from "../expression";
import { call, ComputationError, computed, constant, isConstant, isNull, strictCall } from "../nodes";
import {
  BOOL,
  FLOAT8,
  INT4,
  INT8,
  INTERVAL,
  inTimeZone,
  isMoment,
  isNumber,
  isUnknown,
  NUMERIC,
  TIMESTAMPTZ,
  typeCategory,
  typeLabel,
  UNKNOWN,
} from "../../types/types";
import { compareValues } from "../../types/values";
import { CONTAINER_BUILDERS, JSON_FUNCTIONS } from "./containers";
import { MATH } from "./math";
import { bestSignature, define, noSuchOperator, type Builder, type Signature } from "./signature";
import { TEXT_BUILDERS, TEXT_FUNCTIONS } from "./text";
import { atTimeZone, extractFromInterval, inLocalTime, TIME_FUNCTIONS } from "./time";
import { followCalendar } from "./calendar";
import { timeZoneOf } from "../tree";
import { fitsInteger } from "../../types/families/integer";
import { TO_CHAR } from "./to-char";
import { SET_BUILDERS, SET_SIGNATURES } from "./sets";
import { SEARCH_BUILDERS, SEARCH_SIGNATURES } from "./search";

/**
 * Random, hash and sequence functions. Only their types are known here: data/derive/generators.ts gives them values.
 */
const GENERATORS = [
  define("random", "-> float8 | int4 int4 -> int4 | int8 int8 -> int8 | numeric numeric -> numeric"),
  define("random_normal", "float8? float8? -> float8"),
  define("gen_random_uuid uuidv4 uuid_generate_v4", "-> uuid"),
  define("uuidv7", "interval? -> uuid"),
  define("gen_random_bytes", "int4 -> bytea"),
  define("md5", "text -> text | bytea -> text"),
  define("sha224 sha256 sha384 sha512", "bytea -> bytea"),
  define("hashint4", "int4 -> int4"),
  define("hashint8", "int8 -> int4"),
  define("hashtext", "text -> int4"),
  define("nextval", "regclass -> int8 | text -> int8"),
].flat();

const SIGNATURES = byName([
  ...MATH,
  ...TEXT_FUNCTIONS,
  ...TIME_FUNCTIONS,
  ...TO_CHAR,
  ...JSON_FUNCTIONS,
  ...SET_SIGNATURES,
  ...SEARCH_SIGNATURES,
  ...GENERATORS,
]);

function byName(signatures: readonly Signature[]): ReadonlyMap<string, Signature[]> {
  const all = new Map<string, Signature[]>();
  for (const signature of signatures) all.set(signature.name, [...(all.get(signature.name) ?? []), signature]);
  return all;
}

/** `date(created_at)` and the like are casts. */
const CAST_FUNCTIONS = new Set(["date", "text", "int2", "int4", "int8", "float4", "float8", "timestamptz"]);

function withCommonType(name: string, args: Expression[]): Expression[] {
  const type = commonType(name.toUpperCase(), args);
  return args.map((arg) => castTo(arg, type));
}

/** As eval_const_expressions() does, drops NULL constants and everything after the first other constant. */
const coalesce: Builder = (given) => {
  const all = withCommonType("coalesce", given);
  const present = all.filter((arg) => !isNull(arg));
  const args = present.slice(0, present.findIndex(isConstant) + 1 || present.length);
  if (args.length < 2) return args[0] ?? all[0];
  return call(
    "coalesce",
    commonType("COALESCE", all),
    args,
    (...values) => values.find((value) => value !== null) ?? null,
  );
};

function greatestOrLeast(name: string, sign: number): Builder {
  const better = (a: Value, b: Value): Value => (a === null || (b !== null && sign * compareValues(b, a) > 0) ? b : a);
  return (args) =>
    call(
      name,
      commonType(name.toUpperCase(), args),
      withCommonType(name, args),
      args.length === 2 ? better : (...values) => values.reduce(better, null),
    );
}

const generateSeries: Builder = (args) => {
  const [start, stop, step] = args;
  if (!start || !stop || args.length > 3) throw new Unsupported("generate_series takes a start, a stop and a step");
  if (step?.type.name === INTERVAL.name || isMoment(start.type) || isMoment(stop.type)) {
    if (!step) throw new Unsupported("generate_series over dates or timestamps needs an interval as its step");
    const bounds = commonType("generate_series", [start, stop]);
    const type = bounds.name === "timestamp" ? bounds : inTimeZone(TIMESTAMPTZ, timeZoneOf(args));
    return call("generate_series", type, [castTo(start, type), castTo(stop, type), castTo(step, INTERVAL)]);
  }
  const all = [start, stop, step ?? constant(INT4, 1)];
  const common = commonType("generate_series", [...all, constant(INT4, 1)]);
  const type = [INT4, INT8].find(({ name }) => name === common.name) ?? NUMERIC;
  return call(
    "generate_series",
    type,
    all.map((arg) => castTo(arg, type)),
  );
};

const BUILDERS = new Map<string, Builder>(
  Object.entries({
    ...TEXT_BUILDERS,
    ...CONTAINER_BUILDERS,
    ...SET_BUILDERS,
    ...SEARCH_BUILDERS,
    coalesce,
    greatest: greatestOrLeast("greatest", 1),
    least: greatestOrLeast("least", -1),
    nullif: ([a, b]) => a && b && nullIf(a, b),
    mod: (args) => resolveCall("%", args),
    timezone: atTimeZone,
    extract: extractFromInterval("extract", NUMERIC),
    date_part: extractFromInterval("date_part", FLOAT8),
    generate_series: generateSeries,
  } satisfies Record<string, Builder>),
);

/** An unknown function may be an extension's or the user's, so it is no error. It becomes a call that cannot be computed. */
export function resolveCall(name: string, args: Expression[], timeZone = timeZoneOf(args)): Expression {
  if (CAST_FUNCTIONS.has(name) && args.length === 1) {
    const cast = castTo(args[0]!, inTimeZone({ name }, timeZone));
    return cast.kind === "call" && cast !== args[0] ? { ...cast, spelledAsCall: true } : cast;
  }
  return BUILDERS.get(name)?.(args) ?? resolveOverload(name, args, timeZone) ?? uncomputedCall(name, args);
}

function resolveOverload(name: string, given: Expression[], timeZone: string | undefined): Expression | undefined {
  const signatures = SIGNATURES.get(name) ?? [];
  const signature = bestSignature(signatures, given);
  if (!signature) return undefined;
  if (isAmbiguous(signatures, given)) return call(name, UNKNOWN, given);
  const args = signature.parameters.map((parameter, i) => castTo(given[i]!, inTimeZone(parameter, timeZone)));
  const returns = inTimeZone(signature.returns, timeZone);
  const result = followCalendar(name, args, strictCall(name, returns, args, inLocalTime(signature, timeZone)));
  return name.startsWith("->") ? result : checkedCall(name, args, result);
}

/**
 * Whether the kind of result depends on an argument of unknown type. `now() - f(x)` is a timestamp or an interval,
 * depending on what f returns, and a wrong choice would reject a valid query.
 */
function isAmbiguous(signatures: readonly Signature[], args: readonly Expression[]): boolean {
  if (!args.some((arg) => isUnknown(arg.type) && !isLiteral(arg))) return false;
  const fitting = signatures.filter((signature) => bestSignature([signature], args));
  return new Set(fitting.map(({ returns }) => (isNumber(returns) ? "number" : typeCategory(returns)))).size > 1;
}

/** Raises the errors that PostgreSQL raises when it folds constants, such as overflow and division by zero. */
function checkedCall(name: string, args: Expression[], result: Expression): Expression {
  const { type } = result;
  if (isConstant(result) && typeCategory(type) === "integer" && !fitsInteger(type, result.value ?? 0)) {
    throw new ComputationError(`${typeLabel(type)} out of range`);
  }
  const divisor = ["/", "%", "div"].includes(name) ? args[1] : undefined;
  const byZero = divisor && isConstant(divisor) && divisor.value === 0;
  return computed(result, args, () => (byZero ? "division by zero" : `${name} cannot be computed for these arguments`));
}

/** A call with no implementation. Arithmetic on text is certainly an error, and is reported as one. */
function uncomputedCall(name: string, args: Expression[]): Expression {
  const categories = args.map(({ type }) => typeCategory(type));
  if (["+", "-", "*", "/"].includes(name) && categories.includes("text") && !categories.includes("other"))
    throw noSuchOperator(name, args);
  return call(name, name === "overlaps" ? BOOL : UNKNOWN, args);
}
