/** What stays the same when a query is reformatted, or is run with other values. */
import { placeholdersIn } from "./placeholders";
import { tokens } from "./tokens";

/** Its tokens with one space between them, in lower case, with no comments, and with `?` for each placeholder. */
export function normalized(sql: string): string {
  const plain = placeholdersIn(sql).reduceRight(
    (text, { start, end, sql: respelled }) => text.slice(0, start) + respelled + text.slice(end),
    sql,
  );
  const words = [...tokens(plain)].flatMap(({ kind, start, end }) => {
    const text = plain.slice(start, end);
    return kind === "comment" ? [] : { kind, text: kind === "word" ? text.toLowerCase() : text };
  });
  return words
    .map(({ text }, at) => (words[at - 1]?.text === "$" ? "" : text.replace(/^\$$/, "?")))
    .filter(Boolean)
    .join(" ");
}

/** The same with `?` for each constant too, and one for a whole list of them. */
export function fingerprint(sql: string): string {
  const text = normalized(sql);
  return [...tokens(text)]
    .map(({ start, end }) => text.slice(start, end).replace(/^(e?'[^]*|\$\w*\$[^]*|\d+|true|false)$/i, "?"))
    .join(" ")
    .replace(/\? \. \?/g, "?")
    .replace(/\?( , \?)+/g, "?");
}
