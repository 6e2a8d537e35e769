import { closest, distance } from "fastest-levenshtein";

/** The end of an error message that offers the nearest name, or nothing if none is near. */
export function suggestion(typed: string, names: readonly string[]): string {
  const nearest = closest(typed, names);
  return distance(typed, nearest) <= Math.max(2, nearest.length / 4) ? `; did you mean "${nearest}"?` : "";
}
