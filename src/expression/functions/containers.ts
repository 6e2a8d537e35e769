/**
 * Computes array subscripts, slices and sizes, and the JSON constructors and -> operators, after arrayfuncs.c and
 * jsonfuncs.c. An array or a JSON value is held as its text. Arrays of more than one dimension are not computed.
 */
import { splitArray } from "../../types/array-literal";
import { castTo, commonType, isLiteral } from "../cast";
import type { DataType, Expression, Value } from "../expression";
import { formatJsonb, readJson, type Json } from "../../types/families/json";
import { call, rememberLast, strictCall } from "../nodes";
import { arrayOf, INT4, isNumber, TEXT, UNKNOWN } from "../../types/types";
import { arrayElements, formatArray, formatValue, toDouble } from "../../types/values";
import { define, type Builder, type Signature } from "./signature";

/** Binds ARRAY[…]. */
export function array(items: Expression[]): Expression {
  const element = commonType("ARRAY", items);
  if (element.element) return call("array", UNKNOWN, items);
  return call(
    "array",
    arrayOf(element),
    items.map((item) => castTo(item, element)),
    (...values) => formatArray(element, values),
  );
}

const subscript: Builder = ([container, position]) => {
  const element = container?.type.element;
  if (!element || !position) return undefined;
  const elements = rememberLast((literal) => arrayElements(element, literal));
  return strictCall(
    "subscript",
    element,
    [container, castTo(position, INT4)],
    (literal: string, index: number) => elements(literal)[index - 1] ?? null,
  );
};

/** Binds `array[from:to]`. A bound that was left out is NULL. */
const slice: Builder = ([container, ...bounds]) => {
  const element = container?.type.element;
  if (!element) return undefined;
  const args = [container, ...bounds.map((bound) => castTo(bound, INT4))];
  return call("slice", container.type, args, (literal, from, to) => {
    if (literal === null) return null;
    const items = arrayElements(element, String(literal));
    return formatArray(element, items.slice(Math.max(0, Number(from ?? 1) - 1), Math.max(0, Number(to ?? Infinity))));
  });
};

function arraySize(name: string, whenEmpty: Value): Builder {
  return (args) => {
    const size = rememberLast((literal) => splitArray(literal).length || whenEmpty);
    return (
      args[0]?.type.element &&
      strictCall(name, INT4, args, (literal: string, dimension = 1) => (dimension === 1 ? size(literal) : null))
    );
  };
}

/** Converts a value as to_json() does, which prints timestamps in ISO 8601 form. */
function toJson(type: DataType, value: Value): Json {
  if (value === null || typeof value === "boolean") return value;
  if (isNumber(type)) return toDouble(value);
  const { element } = type;
  if (element) return arrayElements(element, String(value)).map((item) => toJson(element, item));
  if (type.name === "json" || type.name === "jsonb") return readJson(String(value)) ?? null;
  const text = formatValue(type, value);
  return type.name.startsWith("timestamp")
    ? text.replace(" ", "T").replace(/(:\d\d(?:\.\d+)?[+-]\d\d)$/, "$1:00")
    : text;
}

function jsonBuilder(name: string, print: (items: Json[]) => string): [string, Builder] {
  const type = { name: name.includes("jsonb") ? "jsonb" : "json" };
  const build: Builder = (given) => {
    const args = given.map((arg) => (isLiteral(arg) ? castTo(arg, TEXT) : arg));
    const apply = (...values: Value[]): Value => print(values.map((value, i) => toJson(args[i]!.type, value)));
    return (name.startsWith("to_") ? strictCall : call)(name, type, args, apply);
  };
  return [name, build];
}

function keyValuePairs(items: Json[]): [string, Json][] {
  return items.flatMap((key, i): [string, Json][] =>
    i % 2 === 0 ? [[typeof key === "string" ? key : formatJsonb(key), items[i + 1] ?? null]] : [],
  );
}

function jsonMember(text: string, key: string | number): Json | undefined {
  const json = readJson(text);
  if (Array.isArray(json)) return typeof key === "number" ? json.at(key) : undefined;
  return typeof json === "object" && json !== null && Object.hasOwn(json, key) ? json[key] : undefined;
}

export const JSON_FUNCTIONS: Signature[] = ["jsonb", "json"].flatMap((type) => [
  ...define("->", `${type} text -> ${type} | ${type} int4 -> ${type}`, (text: string, key: string | number) => {
    const json = jsonMember(text, key);
    return json === undefined ? null : formatJsonb(json);
  }),
  ...define("->>", `${type} text -> text | ${type} int4 -> text`, (text: string, key: string | number) => {
    const json = jsonMember(text, key) ?? null;
    return json === null || typeof json === "string" ? json : formatJsonb(json);
  }),
  ...define("#>", `${type} _text -> ${type}`),
  ...define("#>>", `${type} _text -> text`),
]);

export const CONTAINER_BUILDERS: Record<string, Builder> = {
  subscript,
  slice,
  array_length: arraySize("array_length", null),
  array_upper: arraySize("array_upper", null),
  cardinality: arraySize("cardinality", 0),
  ...Object.fromEntries([
    jsonBuilder("jsonb_build_object", (items) => formatJsonb(Object.fromEntries(keyValuePairs(items)))),
    jsonBuilder(
      "json_build_object",
      (items) =>
        `{${keyValuePairs(items)
          .map((pair) => pair.map(formatJsonb).join(" : "))
          .join(", ")}}`,
    ),
    jsonBuilder("jsonb_build_array", formatJsonb),
    jsonBuilder("json_build_array", formatJsonb),
    jsonBuilder("to_jsonb", ([item = null]) => formatJsonb(item)),
    jsonBuilder("to_json", ([item = null]) => JSON.stringify(item)),
  ]),
};
