/**
 * Decodes the escapes in a program's string literals, so that a query is read as the database would receive it.
 */

/** The message says why a selection's SQL is not known. */
export class Unreadable extends Error {}

/** Text, and where in the document it was written. */
export interface Run {
  kind: "text";
  text: string;
  start: number;
}

export interface Escapes {
  /** Global. Matches one escape. */
  pattern: RegExp;
  /** For those that are not a character's number. */
  meaning: (escape: string) => string;
}

const CONTROLS: Partial<Record<string, string>> = { a: "\x07", b: "\b", f: "\f", n: "\n", r: "\r", t: "\t", v: "\v" };
const BYTE = String.raw`[0-3][0-7]{2}|[0-7]{1,2}`;
const HEX = String.raw`x\p{AHex}{2}|u\p{AHex}{4}`;

function escapes(afterBackslash: string, overrides: Partial<Record<string, string>> = {}): Escapes {
  return {
    pattern: new RegExp(String.raw`\\(?:\r\n|${afterBackslash})`, "gu"),
    meaning(escape) {
      const body = escape.slice(1);
      if (/^[\r\n]/.test(body)) return "";
      if (/^[0-7]/.test(body)) return String.fromCharCode(parseInt(body, 8));
      if (body.length === 1 || !/^[xuUN]/.test(body)) return overrides[body] ?? CONTROLS[body] ?? body;
      const code = parseInt(body.replace(/^[xuU]+\{?/, ""), 16);
      if (code <= 0x10ffff) return String.fromCodePoint(code);
      throw new Unreadable(`Scanlens does not read the escape ${escape}`);
    },
  };
}

/** A backslash before any other character is dropped. */
export const JAVASCRIPT = escapes(String.raw`${BYTE}|${HEX}|u\{\p{AHex}+\}|[^]`, { a: "a" });
/** A backslash before any other character stays. */
export const PYTHON = escapes(String.raw`${BYTE}|${HEX}|U\p{AHex}{8}|N\{[^}]*\}|[\n\\'"abfnrtv]`);
export const JAVA = escapes(String.raw`${BYTE}|u+\p{AHex}{4}|[\n\\'"bfnrst]`, { s: " " });

export const CSHARP = escapes(String.raw`x\p{AHex}{1,4}|u\p{AHex}{4}|U\p{AHex}{8}|[\\'"0abfnrtv]`);
/** A backslash at the end of a line takes the next one's indentation with it. */
export const RUST = escapes(String.raw`\r?\n\s*|x\p{AHex}{2}|u\{\p{AHex}+\}|[\\'"0nrt]`);
export const RUBY = escapes(String.raw`${BYTE}|${HEX}|u\{\p{AHex}+\}|[^]`, { s: " ", e: "\x1b" });
export const RUBY_PLAIN: Escapes = { pattern: /\\[\\']/gu, meaning: (escape) => escape[1]! };

const GO_CHARACTERS = escapes(String.raw`${HEX}|U\p{AHex}{8}|[\\'"abfnrtv]|[0-7]{3}`);

/** Go's octal and \x escapes are bytes, and only those of ASCII are whole characters. */
export const GO: Escapes = {
  pattern: GO_CHARACTERS.pattern,
  meaning(escape) {
    if (/^\\(x[89a-f]|[23])/i.test(escape)) throw new Unreadable(`Scanlens does not read the escape ${escape}`);
    return GO_CHARACTERS.meaning(escape);
  },
};

/** An f-string writes a brace twice, and a verbatim string its quote. */
export function doubled(characters: string, others?: Escapes): Escapes {
  return {
    pattern: new RegExp(
      String.raw`${Array.from(characters, (each) => `[${each}]{2}`).join("|")}${others ? `|${others.pattern.source}` : ""}`,
      "gu",
    ),
    meaning: (escape) => (escape.startsWith("\\") ? others!.meaning(escape) : escape[0]!),
  };
}

/** A raw string has no rules. */
export function unescaped(written: string, start: number, rules: Escapes | undefined): Run[] {
  const runs: Run[] = [];
  const add = (text: string, at: number): number => runs.push({ kind: "text", text, start: start + at });
  let done = 0;
  for (const { 0: escape, index } of rules ? written.matchAll(rules.pattern) : []) {
    add(written.slice(done, index), done);
    add(rules!.meaning(escape), index);
    done = index + escape.length;
  }
  add(written.slice(done), done);
  return runs;
}
