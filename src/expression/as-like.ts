/** Patterns in other syntaxes, as LIKE would write them. */

/** The LIKE pattern that means the same, for a regular expression that is only text and anchors. */
export function asLike(operator: string, text: string): string | undefined {
  const escaped = (literal: string): string => literal.replace(/[%_\\]/g, "\\$&");
  if (/^!?~~\*?$/.test(operator)) return text;
  if (operator === "starts_with" || operator === "^@") return `${escaped(text)}%`;
  const parts = /^!?~\*?$/.test(operator) && /^(\^?)([^$()*+.?[\\^{|]*)(\$?)$/.exec(text);
  return parts ? (parts[1] ? "" : "%") + escaped(parts[2]!) + (parts[3] ? "" : "%") : undefined;
}
