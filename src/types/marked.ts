/**
 * Strings that JavaScript's `<` would put in the wrong order carry the name of their order: "\0en-US\0Zoë". No text in
 * PostgreSQL has a NUL. So a value says by itself how it compares, and is still a primitive that `===` and Map accept.
 */
import type { Value } from "./value";

const MARK = "\0";

export function marked(order: string, text: string): string {
  return MARK + order + MARK + text;
}

export function isMarked(value: Value): boolean {
  return typeof value === "string" && value.charCodeAt(0) === 0;
}

export function orderOf(value: Value): string | undefined {
  return typeof value === "string" && isMarked(value) ? value.slice(1, value.indexOf(MARK, 1)) : undefined;
}

/** Any value as text, without its mark. */
export function unmarked(value: Value): string {
  const text = String(value);
  return isMarked(text) ? text.slice(text.indexOf(MARK, 1) + 1) : text;
}
