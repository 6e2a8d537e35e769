/** When a snapshot was taken, by the server's clock. Format 1 does not say. */

const MOMENT_LINE = /^[ \t]*-- Imported at (\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ)[ \t]*$/m;

export function momentComment(atMs: number): string {
  return `-- Imported at ${new Date(atMs).toISOString().replace(/\.\d+/, "")}`;
}

/** In µs since 1970. */
export function momentOf(text: string): number | undefined {
  const atMs = Date.parse(MOMENT_LINE.exec(text)?.[1] ?? "");
  return Number.isNaN(atMs) ? undefined : atMs * 1000;
}
