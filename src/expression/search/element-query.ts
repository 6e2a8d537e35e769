/** What a search asks of a value's elements, as the extractQuery and consistent functions of a GIN operator class say. */

/**
 * The ways to take a value apart. "jsonb" has keys and values apart, as jsonb_ops does, and "path" has each value with
 * the keys that lead to it, as jsonb_path_ops does. No index has "word": it tells which rows have a LIKE pattern.
 */
export const ELEMENT_KINDS = ["array", "lexeme", "jsonb", "path", "trigram", "word"] as const;
export type ElementKind = (typeof ELEMENT_KINDS)[number];

export type ElementQuery =
  | { kind: "element" | "prefix"; key: string }
  | { kind: "and" | "or"; parts: ElementQuery[] }
  | { kind: "not"; part: ElementQuery };

export function ofElements(kind: "and" | "or", keys: readonly string[]): ElementQuery {
  return { kind, parts: [...new Set(keys)].map((key) => ({ kind: "element", key })) };
}

/** The entries that an index looks up for it. */
export function entriesOf(query: ElementQuery): Extract<ElementQuery, { key: string }>[] {
  if ("key" in query) return [query];
  if (query.kind === "not") return entriesOf(query.part);
  return query.parts.flatMap(entriesOf);
}

export function holds(query: ElementQuery, elements: readonly string[]): boolean {
  switch (query.kind) {
    case "element":
      return elements.includes(query.key);
    case "prefix":
      return elements.some((element) => element.startsWith(query.key));
    case "and":
      return query.parts.every((part) => holds(part, elements));
    case "or":
      return query.parts.some((part) => holds(part, elements));
    case "not":
      return !holds(query.part, elements);
  }
}

/** A row with none of its entries may match, so the whole index must be read: GIN_SEARCH_MODE_ALL. */
export function needsFullScan(query: ElementQuery): boolean {
  return holds(query, []);
}
