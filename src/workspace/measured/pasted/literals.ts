/** Takes a plan out of the rows that a driver returns, as JSON, Python, Ruby or Node prints them. */

const STRING = /"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|`(?:[^`\\\n]|\\.)*`/g;
/** Where a string opens a row, and holds a text plan's first line or a whole JSON plan. */
const FIRST_ROW =
  /(?<=[[(:>]\s{0,40})(["'`])(?!QUERY PLAN)(?:(?:(?!\1)[^\n]|\\\1){0,300}? \((?:cost=\d|actual )|\[(?:\\n| )*\{(?:\\n| )*\\?"Plan)/;
const ESCAPES: Partial<Record<string, string>> = { n: "\n", r: "", t: "\t" };
const WORDS: Partial<Record<string, string>> = { True: "true", False: "false", None: "null", nil: "null", "=>": ":" };

/** Any other text is given back as it is. */
export function withoutLiterals(text: string): string {
  if (/'Node Type'\s*:|"Node Type"\s*=>/.test(text)) return asJson(text);
  const start = text.search(FIRST_ROW);
  if (start < 0) return text;
  const strings = Array.from(text.slice(start).matchAll(STRING), ([literal]) => valueOf(literal));
  return strings.filter((value) => value !== "QUERY PLAN").join("\n");
}

function asJson(text: string): string {
  const token = new RegExp(String.raw`(${STRING.source})|\b(\w+)(?=:)|=>|\b(?:True|False|None|nil)\b`, "g");
  return text.replace(token, (word, literal?: string, key?: string) =>
    (literal ?? key) ? JSON.stringify(key ?? valueOf(literal!)) : WORDS[word]!,
  );
}

function valueOf(literal: string): string {
  return literal
    .slice(1, -1)
    .replace(/\\(?:u([\da-f]{4})|(.))/gi, (_, code: string | undefined, character: string) =>
      code ? String.fromCharCode(parseInt(code, 16)) : (ESCAPES[character] ?? character),
    );
}
