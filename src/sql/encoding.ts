/** Bytes to text, however an editor or a shell saved them. */

/** PowerShell's > writes UTF-16. What is not valid UTF-8 is taken for Windows' superset of Latin-1. */
export function decodeText(bytes: Uint8Array): string {
  try {
    return new TextDecoder(utf16Of(bytes) ?? "utf-8", { fatal: true }).decode(bytes);
  } catch {
    return new TextDecoder(utf16Of(bytes) ?? "windows-1252").decode(bytes);
  }
}

/** Without a byte order mark it still shows, since SQL begins with ASCII. */
function utf16Of([a, b, c, d]: Uint8Array): string | undefined {
  if ((a === 0xff && b === 0xfe) || (a && b === 0 && c && d === 0)) return "utf-16le";
  return (a === 0xfe && b === 0xff) || (a === 0 && b && c === 0 && d) ? "utf-16be" : undefined;
}
