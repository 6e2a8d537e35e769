/** What a value and a type are, and what each family of types has to define. */

/**
 * Every value has one form, so that `===` and Map keys work on it, and `compareValues` orders it, without its type.
 * The file of each family says which form. Only citext has equal values that differ: see `keyOfValue`.
 */
export type Value = number | bigint | string | boolean | null;

export interface DataType {
  /** pg_type.typname: int4, float8, numeric, text, bpchar, timestamptz, uuid; "unknown" where there is no telling. */
  name: string;
  modifiers?: readonly number[];
  /** An enum's labels in their order, each with its pg_enum.enumsortorder. */
  labels?: ReadonlyMap<string, number>;
  element?: DataType;
  /** Absent for the database's default. */
  collation?: string | undefined;
  /** The session's zone, in which a date or timestamp is read, printed and cast. Absent for UTC. */
  timeZone?: string | undefined;
}

export type Comparator = "=" | "<>" | "<" | "<=" | ">" | ">=";

export type TypeCategory =
  | "integer"
  | "fractional"
  | "date"
  | "timestamp"
  | "time"
  | "interval"
  | "boolean"
  | "enum"
  | "text"
  | "uuid"
  | "other";

/** A row of pg_type, with the functions that it names. None of them sees NULL. */
export interface TypeDefinition {
  category: TypeCategory;
  /** typlen: -1 for a varlena. */
  lengthBytes: number;
  alignBytes: number;
  /** As format_type spells it, where that is not the name. `%` stands for the modifiers. */
  label?: string;
  /** Equal values may differ in their bytes, as 1.0 and 1.00 do, so a B-tree cannot deduplicate them. */
  unequalImages?: boolean;
  /** typinput. Undefined if the text is not a value of the type. */
  read(text: string, type: DataType): Value | undefined;
  /** PostgreSQL's error for a text that `read` refused, where it is not "invalid input syntax". */
  readError?(text: string, type: DataType, label: string): string | undefined;
  /** typoutput. */
  print(value: NonNullable<Value>, type: DataType): string;
  /** A varlena's size without its header, before compression. */
  payloadBytes?(value: NonNullable<Value>, type: DataType): number;
  /** type_maximum_size, from the first modifier. */
  maximumBytes?(limit: number): number;
}

/** By pg_type.typname. */
export type TypeFamily = Record<string, TypeDefinition>;

export const VARLENA = { lengthBytes: -1, alignBytes: 4 };
export const VARLENA_HEADER_BYTES = 4;

export function aligned(bytes: number, alignBytes: number): number {
  return Math.ceil(bytes / alignBytes) * alignBytes;
}
