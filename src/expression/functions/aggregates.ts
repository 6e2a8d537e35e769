/** The result types of the built-in aggregates and window functions, as pg_proc.dat declares them. */
import type { DataType } from "../expression";
import { arrayOf, BOOL, FLOAT8, INT4, INT8, NUMERIC, TEXT, typeCategory, withoutModifiers } from "../../types/types";

function sumType(input: DataType): DataType {
  if (typeCategory(input) !== "integer") return input;
  return input.name === "int8" ? NUMERIC : INT8;
}

function meanType(input: DataType): DataType {
  if (typeCategory(input) === "integer") return NUMERIC;
  return input.name === "float4" ? FLOAT8 : input;
}

/** Each entry gives names, separated by spaces, and their result type for a type of argument. */
const RESULT_TYPES: [names: string, result: (input: DataType) => DataType][] = [
  ["count regr_count", () => INT8],
  ["grouping", () => INT4],
  ["sum", sumType],
  ["avg stddev stddev_pop stddev_samp variance var_pop var_samp", meanType],
  ["min max", (input) => (input.name === "varchar" ? TEXT : input)],
  ["any_value bit_and bit_or bit_xor mode percentile_disc range_agg", (input) => input],
  ["bool_and bool_or every", () => BOOL],
  ["corr covar_pop covar_samp regr_slope regr_intercept regr_r2 percentile_cont", () => FLOAT8],
  ["array_agg", arrayOf],
  ["string_agg", () => TEXT],
  ["json_agg json_object_agg json_agg_strict", () => ({ name: "json" })],
  ["jsonb_agg jsonb_object_agg", () => ({ name: "jsonb" })],
];

const AGGREGATES = new Map(
  RESULT_TYPES.flatMap(([names, result]) => names.split(" ").map((name) => [name, result] as const)),
);

/** Undefined if the function is not an aggregate. */
export function aggregateType(name: string, input: DataType): DataType | undefined {
  return AGGREGATES.get(name)?.(withoutModifiers(input));
}

/** For a window function that is not an aggregate. lag, first_value and their like return what they are given. */
export function windowType(name: string, input: DataType): DataType {
  if (["row_number", "rank", "dense_rank"].includes(name)) return INT8;
  if (["percent_rank", "cume_dist"].includes(name)) return FLOAT8;
  return name === "ntile" ? INT4 : input;
}
