/** Arrays, as in arrayfuncs.c. A value is its output form and sorts as text. Further dimensions are flattened. */
import { joinArray, splitArray } from "../array-literal";
import { aligned, VARLENA_HEADER_BYTES, type DataType, type TypeDefinition, type Value } from "../value";

export function arrayDefinition(element: TypeDefinition): TypeDefinition {
  return {
    category: "other",
    lengthBytes: -1,
    alignBytes: Math.max(4, element.alignBytes),
    unequalImages: true,
    read: (text, type) => readArray(text.trim(), element, type.element!),
    readError: (text) => `malformed array literal: "${text}"`,
    print: String,
    payloadBytes: (value, type) => arrayBytes(splitArray(String(value)), element, type.element!),
  };
}

export function printArray(values: readonly Value[], element: TypeDefinition, type: DataType): string {
  return joinArray(values.map((value) => (value === null ? null : element.print(value, type))));
}

function readArray(text: string, element: TypeDefinition, type: DataType): string | undefined {
  if (!text.startsWith("{") || !text.endsWith("}")) return undefined;
  const values = splitArray(text).map((item) => (item === null ? null : element.read(item, type)));
  return values.every((value) => value !== undefined) ? printArray(values, element, type) : undefined;
}

function arrayBytes(items: readonly (string | null)[], element: TypeDefinition, type: DataType): number {
  const headerBytes = items.length === 0 ? 16 : 24;
  const bitmapBytes = items.includes(null) ? aligned(Math.ceil(items.length / 8), 8) : 0;
  let bytes = headerBytes + bitmapBytes;
  for (const item of items) {
    if (item === null) continue;
    const { lengthBytes, alignBytes } = element;
    bytes += aligned(
      lengthBytes > 0 ? lengthBytes : VARLENA_HEADER_BYTES + element.payloadBytes!(item, type),
      alignBytes,
    );
  }
  return bytes - VARLENA_HEADER_BYTES;
}
