/** The built-in functions that return sets: their columns, and the rows that the planner expects (pg_proc.prorows). */
import type { Constant, Expression, Value } from "../expression";
import { formatJsonb, readJson, type Json } from "../../types/families/json";
import { splitArray } from "../../types/array-literal";
import { unmarked } from "../../types/marked";
import { define, type Builder, type Signature } from "./signature";
import { call } from "../nodes";
import { INT4 } from "../../types/types";

interface SetFunction {
  rows: number;
  /** The columns that have names of their own. Any other function has one, named after it or its alias. */
  columns?: string[];
  /** The rows for some arguments, none of which is NULL. */
  compute?: (args: readonly Constant[]) => Value[][];
}

const jsonOf = (argument: Constant | undefined): Json => readJson(String(argument?.value)) ?? null;
const asText = (json: Json): Value => (json === null || typeof json === "string" ? json : formatJsonb(json));
const membersOf = (json: Json): [string, Json][] =>
  typeof json === "object" && json !== null && !Array.isArray(json) ? Object.entries(json) : [];
const elementsOf = (json: Json): Json[] => (Array.isArray(json) ? json : []);

function ofJson(
  name: string,
  columns: string[] | undefined,
  compute?: (json: Json) => Value[][],
): [string, SetFunction][] {
  const described = {
    rows: 100,
    columns,
    compute: compute && (([argument]: readonly Constant[]) => compute(jsonOf(argument))),
  };
  return [`json_${name}`, `jsonb_${name}`].map((each) => [each, described]);
}

const SET_FUNCTIONS = new Map<string, SetFunction>([
  ["generate_series", { rows: 1000 }],
  ["unnest", { rows: 10 }],
  [
    "generate_subscripts",
    { rows: 1000, compute: ([array]) => splitArray(String(array!.value)).map((_, at) => [at + 1]) },
  ],
  [
    "string_to_table",
    {
      rows: 1000,
      compute: ([text, at]) =>
        unmarked(text!.value)
          .split(unmarked(at!.value))
          .map((part) => [part]),
    },
  ],
  ["regexp_matches", { rows: 10 }],
  ["regexp_split_to_table", { rows: 1000 }],
  ["jsonb_path_query", { rows: 1000 }],
  ...ofJson("array_elements", ["value"], (json) => elementsOf(json).map((each) => [formatJsonb(each)])),
  ...ofJson("array_elements_text", ["value"], (json) => elementsOf(json).map((each) => [asText(each)])),
  ...ofJson("each", ["key", "value"], (json) => membersOf(json).map(([key, value]) => [key, formatJsonb(value)])),
  ...ofJson("each_text", ["key", "value"], (json) => membersOf(json).map(([key, value]) => [key, asText(value)])),
  ...ofJson("object_keys", undefined, (json) => membersOf(json).map(([key]) => [key])),
  ...ofJson("to_recordset", undefined),
  ...ofJson("populate_recordset", undefined),
]);

/** Undefined unless the expression is a call that returns a set. */
export function setFunctionOf(expression: Expression): SetFunction | undefined {
  if (expression.kind !== "call") return undefined;
  const { definition, name } = expression;
  if (!definition) return SET_FUNCTIONS.get(name);
  return definition.setRows === undefined ? undefined : { rows: definition.setRows };
}

/** Their types. A function with a key and a value has that of its value. */
export const SET_SIGNATURES: Signature[] = [
  define("string_to_table", "text text text? -> text"),
  define("regexp_split_to_table", "text text text? -> text"),
  define("regexp_matches", "text text text? -> _text"),
  ...["json", "jsonb"].flatMap((type) => [
    define(`${type}_array_elements ${type}_each`, `${type} -> ${type}`),
    define(`${type}_array_elements_text ${type}_each_text ${type}_object_keys`, `${type} -> text`),
  ]),
].flat();

export const SET_BUILDERS: Record<string, Builder> = {
  unnest: (args) => args[0]?.type.element && call("unnest", args[0].type.element, args),
  generate_subscripts: (args) => call("generate_subscripts", INT4, args),
};
