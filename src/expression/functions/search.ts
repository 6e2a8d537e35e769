/** The operators that GIN and GiST serve, and the functions that make their operands. Distances between vectors are not computed. */
import type { DataType, Expression, Value } from "../expression";
import { arrayOf, BOOL, FLOAT8, inTimeZone, TEXT, typeCategory, withoutModifiers } from "../../types/types";
import { castTo, isLiteral } from "../cast";
import { distanceBetween, extentKind, extentOf, RANGE_TYPES } from "../../types/extent";
import { define, type Builder, type Signature } from "./signature";
import { call, constant, isConstant, rememberLast, strictCall } from "../nodes";
import { hasRegionOperator, liesIn, regionOf } from "../search/regions";
import { holds } from "../search/element-query";
import {
  configurationOf,
  formatQuery,
  formatVector,
  lexemesOf,
  plainSyntax,
  readQuery,
  webSyntax,
  type Configuration,
} from "../search/text-search";
import { decidingKind, elementQuery, elementsOf, hasOperator } from "../search/elements";
import { readJson } from "../../types/families/json";
import { timeZoneOf } from "../tree";
import { formatValue } from "../../types/values";
import { similarity, SIMILARITY_THRESHOLD } from "../search/trigrams";

const TSVECTOR: DataType = { name: "tsvector" };
const TSQUERY: DataType = { name: "tsquery" };
const REGCONFIG: DataType = { name: "regconfig" };
/** What initdb sets default_text_search_config to in an English locale, and in C. */
const DEFAULT_CONFIGURATION = "english";

/** The type that a quoted operand takes, given the other operand's. */
function literalType(operator: string, other: DataType): DataType {
  if (operator === "?") return TEXT;
  if (operator === "?|" || operator === "?&") return arrayOf(TEXT);
  if (operator !== "@@") return withoutModifiers(other.element ? arrayOf(withoutModifiers(other.element)) : other);
  return other.name === TSVECTOR.name ? TSQUERY : TSVECTOR;
}

function typed(operator: string, [left, right, more]: Expression[]): [Expression, Expression] | undefined {
  if (!left || !right || more) return undefined;
  const cast = (side: Expression, other: Expression): Expression => {
    if (isLiteral(side)) return castTo(side, literalType(operator, other.type));
    const subtype = extentKind(side.type) ? undefined : RANGE_TYPES.get(other.type.name);
    return subtype === undefined ? side : castTo(side, { name: subtype });
  };
  return [cast(left, right), cast(right, left)];
}

function predicate(operator: string): Builder {
  return (given) => {
    const args = typed(operator, given);
    // On integers, << and >> shift.
    if (!args || (/^(<<|>>)$/.test(operator) && !extentKind(args[0].type))) return undefined;
    return strictCall(operator, BOOL, args, testFor(operator, args[0].type, args[1].type));
  };
}

type Test = (left: string, right: string) => boolean;

function testFor(operator: string, left: DataType, right: DataType): Test | undefined {
  if (operator === "<@" && !extentKind(left)) {
    const contains = testFor("@>", right, left);
    return contains && ((a, b) => contains(b, a));
  }
  if (hasRegionOperator(left, operator))
    return (a, b) => {
      const [own, other] = [extentOf(left, a), extentOf(right, b)];
      return own !== undefined && other !== undefined && liesIn(own, regionOf(left, operator, other)!);
    };
  if (left.name === TSQUERY.name && right.name === TSVECTOR.name) return (a, b) => holds(readQuery(a), lexemesOf(b));
  const search = { operand: constant(left, null), operator, sought: constant(right, null) };
  const kind = decidingKind(search);
  if (!kind || kind === "trigram" || !hasOperator(kind, operator) || (kind === "lexeme" && right.name !== TSQUERY.name))
    return undefined;
  const queryFor = rememberLast((text) => elementQuery(kind, { ...search, sought: constant(right, text) })!);
  return (a, b) => holds(queryFor(b), kind === "jsonb" ? topKeys(a) : elementsOf(kind, a));
}

/** `?` looks only at the top of a document. */
function topKeys(text: string): string[] {
  const json = readJson(text);
  return elementsOf(
    "jsonb",
    JSON.stringify(typeof json === "object" && !Array.isArray(json) ? Object.keys(json ?? {}) : json),
  );
}

function distance(operator: string): Builder {
  return (given) => {
    const args = typed(operator, given);
    if (!args || args[0].type.name === TSQUERY.name) return undefined;
    const [left, right] = [args[0].type, args[1].type];
    const between = (a: Value, b: Value): Value => {
      const [own, other] = [extentOf(left, a), extentOf(right, b)];
      return own && other ? distanceBetween(own, other) : null;
    };
    return strictCall(operator, FLOAT8, args, extentKind(left) && extentKind(right) ? between : undefined);
  };
}

/** A function of a configuration, which may be left out, and a text. */
function textSearch(
  name: string,
  type: DataType,
  compute: (text: string, configuration: Configuration) => string,
): [string, Builder] {
  const build: Builder = (given) => {
    const [text, named] = given.toReversed();
    if (!text || given.length > 2) return undefined;
    const args = [...(named ? [castTo(named, REGCONFIG)] : []), isLiteral(text) ? castTo(text, TEXT) : text];
    const chosen = named ? isConstant(named) && String(named.value) : DEFAULT_CONFIGURATION;
    const configuration = chosen && typeCategory(args.at(-1)!.type) === "text" ? configurationOf(chosen) : undefined;
    return strictCall(
      name,
      type,
      args,
      configuration && ((...values: string[]) => compute(values.at(-1)!, configuration)),
    );
  };
  return [name, build];
}

function queryOf(syntax: (text: string) => string): (text: string, configuration: Configuration) => string {
  return (text, configuration) => formatQuery(readQuery(syntax(text), configuration));
}

function range([name, subtype]: [string, string]): [string, Builder] {
  const build: Builder = ([lower, upper, bounds]) => {
    if (!lower || !upper) return undefined;
    const ends = [lower, upper].map((end) => castTo(end, inTimeZone({ name: subtype }, timeZoneOf([lower, upper]))));
    const printed = (end: Value): string =>
      end === null ? "" : formatValue(ends[0]!.type, end).replace(/.* .*/, '"$&"');
    return call(
      name,
      { name },
      [...ends, ...(bounds ? [castTo(bounds, TEXT)] : [])],
      (from, to, brackets = "[)") =>
        `${String(brackets).charAt(0)}${printed(from)},${printed(to)}${String(brackets).charAt(1)}`,
    );
  };
  return [name, build];
}

export const SEARCH_BUILDERS: Record<string, Builder> = Object.fromEntries([
  ..."@> <@ && ? ?| ?& @@ @? << <<= >> >>= -|-".split(" ").map((name) => [name, predicate(name)] as const),
  ..."<-> <=> <#> <+>".split(" ").map((name) => [name, distance(name)] as const),
  ...[...RANGE_TYPES].map(range),
  textSearch("to_tsvector", TSVECTOR, (text, configuration) => formatVector(configuration(text))),
  textSearch(
    "to_tsquery",
    TSQUERY,
    queryOf((text) => text),
  ),
  textSearch("plainto_tsquery", TSQUERY, queryOf(plainSyntax)),
  textSearch("phraseto_tsquery", TSQUERY, queryOf(plainSyntax)),
  textSearch("websearch_to_tsquery", TSQUERY, queryOf(webSyntax)),
]);

export const SEARCH_SIGNATURES: Signature[] = [
  define("point", "float8 float8 -> point", (x: number, y: number) => `(${x},${y})`),
  define("box", "point point -> box", (a: string, b: string) => `${a},${b}`),
  define("circle", "point float8 -> circle", (centre: string, radius: number) => `<${centre},${radius}>`),
  define("setweight", "tsvector char -> tsvector", (vector: string) => vector),
  define("||", "tsvector tsvector -> tsvector", (a: string, b: string) => `${a} ${b}`),
  define("similarity", "text text -> float4", similarity),
  define("%", "text text -> bool", (a: string, b: string) => similarity(a, b) >= SIMILARITY_THRESHOLD),
].flat();
