/** The text form of arrays. Dimensions beyond the first are flattened. */
import { parse } from "postgres-array";

export function splitArray(literal: string): (string | null)[] {
  try {
    return parse(withoutPadding(literal)).flat(Infinity);
  } catch {
    return [];
  }
}

/** People put spaces around elements, which postgres-array, written for the server's output, would keep. */
function withoutPadding(literal: string): string {
  return literal.replace(/("(?:[^"\\]|\\.)*")|\s*([{},])\s*/gs, "$1$2");
}

export function joinArray(items: readonly (string | null)[]): string {
  return `{${items.map(quoteElement).join(",")}}`;
}

function quoteElement(item: string | null): string {
  if (item === null) return "NULL";
  return /^$|^null$|[\s{},"\\]/i.test(item) ? `"${item.replace(/["\\]/g, "\\$&")}"` : item;
}
