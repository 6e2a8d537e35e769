/** JSON text in the form that jsonb prints. */
export type Json = string | number | boolean | null | Json[] | { [key: string]: Json };

export function readJson(text: string): Json | undefined {
  try {
    // Only a walk with a reviver recurses, so it refuses here what is too deep for the walks that follow.
    return JSON.parse(text, (_key, value: Json) => value) as Json;
  } catch {
    return undefined;
  }
}

/** Shorter keys come first. */
export function formatJsonb(json: Json): string {
  if (typeof json !== "object" || json === null) return JSON.stringify(json);
  if (Array.isArray(json)) return `[${json.map(formatJsonb).join(", ")}]`;
  const entries = Object.entries(json).sort(([a], [b]) => a.length - b.length || (a < b ? -1 : 1));
  return `{${entries.map(([key, value]) => `${JSON.stringify(key)}: ${formatJsonb(value)}`).join(", ")}}`;
}
