/** How many bytes the values of a type take, and how many the planner assumes. */
import { definitionOf } from "./definitions";
import type { DataType, TypeDefinition, Value } from "./value";

const GUESSED_WIDTH_BYTES = 32;

export function typeStorage(type: DataType): Pick<TypeDefinition, "lengthBytes" | "alignBytes"> {
  const { lengthBytes, alignBytes } = definitionOf(type);
  return { lengthBytes, alignBytes };
}

/** A varlena's bytes without its header, before compression; the length of any other type. */
export function payloadBytes(type: DataType, value: Value): number {
  if (value === null) return 0;
  const definition = definitionOf(type);
  return definition.lengthBytes > 0 ? definition.lengthBytes : definition.payloadBytes!(value, type);
}

/** get_typavgwidth: the planner's guess at a column without statistics. */
export function defaultWidthBytes(type: DataType): number {
  const { lengthBytes } = definitionOf(type);
  if (lengthBytes > 0) return lengthBytes;
  const maximum = maximumBytes(type);
  if (maximum === undefined) return GUESSED_WIDTH_BYTES;
  if (type.name === "bpchar" || maximum <= GUESSED_WIDTH_BYTES) return maximum;
  return GUESSED_WIDTH_BYTES + Math.floor((Math.min(maximum, 1000) - GUESSED_WIDTH_BYTES) / 2);
}

export function maximumBytes(type: DataType): number | undefined {
  const limit = type.modifiers?.[0];
  return limit === undefined ? undefined : definitionOf(type).maximumBytes?.(limit);
}
