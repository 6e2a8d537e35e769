import { closest, distance } from "fastest-levenshtein";

/** The end of an error message that offers the nearest name, or nothing if none is near. */
export function suggestion(typed: string, names: readonly string[], prefix = ""): string {
  if (names.length === 0) return "";
  const nearest = closest(typed, names);
  return distance(typed, nearest) <= Math.min(nearest.length - 1, Math.max(2, nearest.length / 4))
    ? `; did you mean "${prefix}${nearest}"?`
    : "";
}
