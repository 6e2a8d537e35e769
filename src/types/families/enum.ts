/** Enums, as in enum.c and pg_enum.c. A value is its label's enumsortorder, so a new label changes no stored value. */
import { Unsupported } from "../../common/unsupported";
import type { DataType, TypeDefinition } from "../value";

export function enumType(name: string, labels: readonly string[]): DataType {
  return { name, labels: new Map(labels.map((label, at) => [label, at])) };
}

/** Like AddEnumLabel(): a label between two others gets the mean of their sort orders. */
export function withLabel(type: DataType, label: string, neighbour: string | undefined, after: boolean): DataType {
  if (type.labels?.has(label)) return type;
  const entries = [...(type.labels ?? [])];
  const found = entries.findIndex(([each]) => each === neighbour);
  if (neighbour !== undefined && found < 0) throw new Unsupported(`"${neighbour}" is not an existing enum label`);
  const at = found < 0 ? entries.length : found + Number(after);
  const [before, next] = [entries[at - 1]?.[1], entries[at]?.[1]];
  const order = next === undefined ? (before ?? -1) + 1 : ((before ?? next - 2) + next) / 2;
  return { ...type, labels: new Map(entries.toSpliced(at, 0, [label, order])) };
}

export function withLabelRenamed(type: DataType, label: string, to: string): DataType {
  const entries = [...(type.labels ?? [])];
  return { ...type, labels: new Map(entries.map(([each, order]) => [each === label ? to : each, order])) };
}

export const ENUM: TypeDefinition = {
  category: "enum",
  lengthBytes: 4,
  alignBytes: 4,
  read: (text, { labels }) => labels?.get(text),
  readError: (text, _type, label) => `invalid input value for enum ${label}: "${text}"`,
  print: (value, { labels }) => [...(labels ?? [])].find(([, order]) => order === value)?.[0] ?? String(value),
};
