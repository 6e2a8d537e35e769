/** Takes values and conditions apart, as the operator classes of GIN do: ginarrayproc.c, jsonb_gin.c, tsginidx.c and trgm_gin.c. */
import type { Expression, Value } from "../expression";
import { hasOwnColumns } from "../lists";
import { isVolatile } from "../tree";
import { ofElements, type ElementKind, type ElementQuery } from "./element-query";
import { typeCategory } from "../../types/types";
import { unmarked } from "../../types/marked";
import { countWork } from "../../common/work";
import { splitArray } from "../../types/array-literal";
import { lexemesOf, readQuery } from "./text-search";
import { readJson, type Json } from "../../types/families/json";
import { fragmentsOf, fragmentTrigrams, trigramsOf, wordsOf, type Fragment } from "./trigrams";
import { isConstant } from "../nodes";
import { formatValue } from "../../types/values";
import { asLike } from "../as-like";

/** A condition with the searched value on the left. `x = ANY (tags)` has the operator "has". */
export interface Search {
  operand: Expression;
  operator: string;
  sought: Expression;
}

const COMMUTATORS: Partial<Record<string, string>> = {
  "@>": "<@",
  "<@": "@>",
  "&&": "&&",
  "@@": "@@",
  "%": "%",
  "<->": "<->",
  "<=>": "<=>",
  "<#>": "<#>",
  "<+>": "<+>",
  "<<": ">>",
  ">>": "<<",
  "<<=": ">>=",
  ">>=": "<<=",
  "= ANY": "has",
};

/** Undefined unless one operand is of the table's own columns, and the other the same for all its rows. */
export function searchIn(clause: Expression): Search | undefined {
  const [left, right, more] = clause.kind === "call" && !clause.definition ? clause.args : [];
  if (clause.kind !== "call" || !left || !right || more || hasOwnColumns(left) === hasOwnColumns(right))
    return undefined;
  const [operand, operator, sought] = hasOwnColumns(left)
    ? [left, clause.name, right]
    : [right, COMMUTATORS[clause.name], left];
  return operator === undefined || isVolatile(sought) ? undefined : { operand, operator, sought };
}

/** The kind of element that decides which rows match. */
export function decidingKind({ operand: { type }, operator }: Search): ElementKind | undefined {
  if (type.element) return "array";
  if (type.name === "jsonb") return operator === "@>" ? "path" : "jsonb";
  if (type.name === "tsvector") return "lexeme";
  return typeCategory(type) === "text" ? "trigram" : undefined;
}

const OPERATORS: Record<ElementKind, RegExp> = {
  array: /^(@>|<@|&&|has)$/,
  lexeme: /^@@$/,
  jsonb: /^(@>|\?[|&]?)$/,
  path: /^@>$/,
  trigram: /^(~~?\*?|%)$/,
  word: /^$/,
};

export function hasOperator(kind: ElementKind, operator: string): boolean {
  return OPERATORS[kind].test(operator);
}

/** Without duplicates. */
export function elementsOf(kind: ElementKind, value: Value): string[] {
  if (value === null) return [];
  const text = unmarked(value);
  countWork(text.length);
  return [...new Set(EXTRACTORS[kind](text))];
}

const EXTRACTORS: Record<ElementKind, (text: string) => string[]> = {
  array: (text) => splitArray(text).filter((element) => element !== null),
  lexeme: lexemesOf,
  jsonb: (text) => keysAndValues(readJson(text) ?? null, true),
  path: (text) => paths(readJson(text) ?? null, ""),
  trigram: trigramsOf,
  word: wordsOf,
};

/** A string in an array counts as a key, since `?` finds it too. */
function keysAndValues(json: Json, isInArray: boolean): string[] {
  if (Array.isArray(json)) return json.flatMap((item) => keysAndValues(item, true));
  if (typeof json !== "object" || json === null)
    return [isInArray && typeof json === "string" ? keyElement(json) : JSON.stringify(json)];
  return Object.entries(json).flatMap(([key, value]) => [keyElement(key), ...keysAndValues(value, false)]);
}

const keyElement = (key: string): string => `?${key}`;

function paths(json: Json, prefix: string): string[] {
  if (Array.isArray(json)) return json.flatMap((item) => paths(item, prefix));
  if (typeof json !== "object" || json === null) return [prefix + JSON.stringify(json)];
  return Object.entries(json).flatMap(([key, value]) => paths(value, prefix + pathElement(key, "")));
}

export function pathElement(key: string, json: string): string {
  return `${JSON.stringify(key)}:${json}`;
}

/** Undefined if these elements do not serve the operator, or what is sought is not known. */
export function elementQuery(kind: ElementKind, search: Search): ElementQuery | undefined {
  const { operator, sought } = search;
  if (!hasOperator(kind, operator) || !isConstant(sought)) return undefined;
  if (sought.value === null) return ofElements("or", []);
  const text = unmarked(sought.value);
  switch (operator) {
    case "has":
      return ofElements("and", [formatValue(sought.type, sought.value)]);
    case "@>":
      return ofElements("and", elementsOf(kind, text));
    case "&&":
    case "<@":
    case "%":
      return ofElements("or", elementsOf(kind, text));
    case "?":
      return ofElements("and", [keyElement(text)]);
    case "?|":
    case "?&":
      return ofElements(operator === "?|" ? "or" : "and", elementsOf("array", text).map(keyElement));
    case "@@":
      return readQuery(text);
    default:
      return ofElements("and", patternFragments(search)!.flatMap(fragmentTrigrams));
  }
}

/** Of a LIKE pattern, or of a regular expression that is plain text. Any other expression gives none. */
export function patternFragments({ operator, sought }: Search): Fragment[] | undefined {
  if (!/^~~?\*?$/.test(operator) || !isConstant(sought)) return undefined;
  const pattern = asLike(operator, unmarked(sought.value));
  return pattern === undefined ? [] : fragmentsOf(pattern);
}
