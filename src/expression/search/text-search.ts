/**
 * Full text search with the configurations simple and english, after to_tsany.c and tsquery.c. Omitted: positions and
 * weights, so a phrase is taken for an AND; and the parser's tokens for URLs, e-mail addresses and hyphenated words.
 */
import { stem } from "porter2";
import { wordsOf } from "./trigrams";
import { groupBy } from "../../common/group-by";
import type { ElementQuery } from "./element-query";

const STOP_WORDS: ReadonlySet<string> = new Set(
  `
  a about above after again against all am an and any are as at be because been before being below between both
  but by can did do does doing don down during each few for from further had has have having he her here hers
  herself him himself his how i if in into is it its itself just me more most my myself no nor not now of off on
  once only or other our ours ourselves out over own s same she should so some such t than that the their theirs
  them themselves then there these they this those through to too under until up very was we were what when where
  which while who whom why will with you your yours yourself yourselves`
    .trim()
    .split(/\s+/),
);

/** From a text to its lexemes. */
export type Configuration = (text: string) => string[];

/** Undefined for any other configuration. */
export function configurationOf(name: string): Configuration | undefined {
  const own = name.replace(/^pg_catalog\./, "");
  if (own !== "english") return own === "simple" ? wordsOf : undefined;
  return (text) => wordsOf(text).flatMap((word) => (STOP_WORDS.has(word) ? [] : stemmed(word)));
}

/** Numbers, and words with digits in them, go to the simple dictionary. */
const stemmed = (word: string): string => (/\d/.test(word) ? word : stem(word));

const quoted = (lexeme: string): string => `'${lexeme.replaceAll("'", "''")}'`;
const unquoted = (token: string): string => token.replace(/^'(.*)'$/s, "$1").replaceAll("''", "'");

export function formatVector(lexemes: readonly string[]): string {
  const places = groupBy(lexemes.keys(), (at) => lexemes[at]!);
  return [...places.keys()]
    .sort()
    .map(
      (lexeme) =>
        `${quoted(lexeme)}:${places
          .get(lexeme)!
          .map((at) => at + 1)
          .join()}`,
    )
    .join(" ");
}

export function lexemesOf(vector: string): string[] {
  return Array.from(vector.matchAll(/('(?:[^']|'')*'|[^\s:]+)(?::\S*)?/g), ([, lexeme]) => unquoted(lexeme!));
}

const TOKEN = /<(?:-|\d+)>|[&|!()]|(?:'(?:[^']|'')*'|[^\s&|!():<]+)(?::[*a-d]*)?/gi;
/** Deeper nesting is read as if it were not there. */
const MAX_DEPTH = 100;

/** Reads the syntax of tsquery. Each operand passes through the configuration, if there is one. */
export function readQuery(text: string, configuration: Configuration = (word) => [word]): ElementQuery {
  const tokens = (text.match(TOKEN) ?? []).reverse();
  const take = (pattern: RegExp): boolean => pattern.test(tokens.at(-1) ?? "") && tokens.pop() !== undefined;
  const joined = (
    kind: "and" | "or",
    separator: RegExp,
    readPart: () => ElementQuery | undefined,
  ): ElementQuery | undefined => {
    const parts = [readPart()];
    while (take(separator)) parts.push(readPart());
    return junctionOf(kind, parts);
  };
  const either = (depth: number): ElementQuery | undefined =>
    joined("or", /^\|$/, () => joined("and", /^[&<]/, () => operand(depth)));
  const operand = (depth: number): ElementQuery | undefined => {
    if (depth < MAX_DEPTH && take(/^!$/)) {
      const part = operand(depth + 1);
      return part && { kind: "not", part };
    }
    if (depth < MAX_DEPTH && take(/^\($/)) {
      const inner = either(depth + 1);
      take(/^\)$/);
      return inner;
    }
    const [, word = "", flags = ""] = /^(.*?)(?::([*a-d]*))?$/is.exec(tokens.pop() ?? "") ?? [];
    return junctionOf(
      "and",
      configuration(unquoted(word)).map((key) => ({ kind: flags.includes("*") ? "prefix" : "element", key })),
    );
  };
  // A query of nothing but stop words matches no row.
  return either(0) ?? { kind: "or", parts: [] };
}

function junctionOf(kind: "and" | "or", all: readonly (ElementQuery | undefined)[]): ElementQuery | undefined {
  const parts = all.filter((part) => part !== undefined);
  return parts.length > 1 ? { kind, parts } : parts[0];
}

export function formatQuery(query: ElementQuery, parent: ElementQuery["kind"] = "or"): string {
  switch (query.kind) {
    case "element":
      return quoted(query.key);
    case "prefix":
      return `${quoted(query.key)}:*`;
    case "not":
      return `!${formatQuery(query.part, "not")}`;
    default: {
      const text = query.parts.map((part) => formatQuery(part, query.kind)).join(query.kind === "and" ? " & " : " | ");
      return parent === "or" || parent === query.kind ? text : `( ${text} )`;
    }
  }
}

/** What plainto_tsquery and phraseto_tsquery take, in the syntax of tsquery. */
export const plainSyntax = quoted;

/** What websearch_to_tsquery takes, in the syntax of tsquery. */
export function webSyntax(text: string): string {
  const terms = (text.match(/-?"[^"]*"|\S+/g) ?? []).map((term) => {
    if (term.toLowerCase() === "or") return "|";
    return term.startsWith("-") ? `!${quoted(term.slice(1))}` : quoted(term);
  });
  return terms.join(" & ").replaceAll(" & | & ", " | ");
}
