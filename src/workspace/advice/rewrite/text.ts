/** Finds the parts of a statement's text, so that a rewrite leaves the rest as it was typed. */
import { tokens } from "../../../sql/text/tokens";

export interface Range {
  start: number;
  end: number;
}

export type Replacement = Range & { text: string };

/** A token that is not a comment. A bracket is at the depth of what surrounds it, and so are CASE and END. */
export interface Word extends Range {
  /** In lower case. */
  word: string;
  depth: number;
}

export function wordsIn(text: string): Word[] {
  let depth = 0;
  return [...tokens(text)].flatMap(({ kind, start, end }) => {
    const word = text.slice(start, end).toLowerCase();
    depth -= Number(/^([)\]]|end)$/.test(word));
    const found = { start, end, word, depth };
    depth += Number(/^([([]|case)$/.test(word));
    return kind === "comment" ? [] : found;
  });
}

export function rangeOf(words: readonly Word[]): Range {
  return { start: words[0]!.start, end: words.at(-1)!.end };
}

export function textOf(text: string, words: readonly Word[]): string {
  return text.slice(words[0]?.start ?? 0, words.at(-1)?.end ?? 0);
}

/** With one space between each two, for matching a pattern. */
export function spelled(words: readonly Word[]): string {
  return words.map(({ word }) => word).join(" ");
}

/** The words from an opening bracket to its match. */
export function bracketAt(words: readonly Word[], at: number): Word[] {
  const closing = words.findIndex(({ depth }, other) => other > at && depth <= words[at]!.depth);
  return words.slice(at, closing + 1);
}

function unbracketed(words: readonly Word[]): readonly Word[] {
  const isWrapped =
    words[0]?.word === "(" && words[1]?.word !== "select" && bracketAt(words, 0).length === words.length;
  return isWrapped ? unbracketed(words.slice(1, -1)) : words;
}

/** The operands of the outermost AND or OR. A condition that has none is its own. */
export function operandsOf(condition: readonly Word[], operator: "and" | "or"): Word[][] {
  const words = unbracketed(condition);
  const isOuter = (word: string) => (each: Word) => each.word === word && each.depth === words[0]!.depth;
  if (operator === "and" && words.some(isOuter("or"))) return [[...condition]];
  const operands: Word[][] = [[]];
  for (const word of words) {
    const open = operands.at(-1)!;
    const endsBetween = open.some(isOuter("between")) && !open.some(isOuter("and"));
    if (isOuter(operator)(word) && (operator === "or" || !endsBetween)) operands.push([]);
    else open.push(word);
  }
  return operands;
}

/** No operand of a comparison reaches past one of these. */
const BOUNDARY =
  /^(,|;|and|or|not|is|on|as|select|from|where|group|having|order|limit|offset|fetch|for|when|then|else|join|left|inner|union|returning)$/;

/** The operand that begins at a word and runs forwards, or ends there and runs backwards. */
export function operandAt(words: readonly Word[], at: number, step: 1 | -1): Word[] {
  const isInside = (each: Word | undefined): boolean =>
    each !== undefined &&
    (each.depth > words[at]!.depth || (each.depth === words[at]!.depth && !BOUNDARY.test(each.word)));
  let end = at;
  while (isInside(words[end + step])) end += step;
  return words.slice(Math.min(at, end), Math.max(at, end) + 1);
}

/** A name that means nothing in the statement yet. */
export function unusedName(words: readonly Word[], name: string): string {
  return words.some(({ word }) => word === name || word === `"${name}"`) ? unusedName(words, `${name}_`) : name;
}

const CLAUSE = /^(select|into|from|where|group|having|window|order|limit|offset|fetch|for|returning)$/;

/** A clause runs from its keyword to its last token. */
export interface Clause extends Range {
  /** What follows the keyword. */
  body: Word[];
  /** Where the token before it ends. */
  previousEnd: number;
}

/** Those of the outermost SELECT. */
export function clausesOf(text: string): Map<string, Clause> {
  const clauses = new Map<string, Clause>();
  const words = wordsIn(text);
  let open: Clause | undefined;
  for (const [at, each] of words.entries()) {
    const { word, start, end, depth } = each;
    const previous = words[at - 1];
    // A keyword is a name in `t.limit`, `AS offset` and sqlc's `@offset`.
    const isName = /^[.@]$/.test(text[start - 1] ?? "") || (previous?.word === "as" && word !== "select");
    if (depth === 0 && CLAUSE.test(word) && !isName && previous?.word !== "distinct") {
      open = { start, end, body: [], previousEnd: previous?.end ?? 0 };
      clauses.set(word, open);
    } else if (open) {
      open.end = end;
      open.body.push(each);
    }
  }
  return clauses;
}

/** Insertions at one place keep their order, and come before a removal there. */
export function applyReplacements(text: string, replacements: readonly Replacement[]): string {
  return replacements
    .toSorted((a, b) => a.start - b.start || a.end - b.end)
    .reduceRight((result, each) => result.slice(0, each.start) + each.text + result.slice(each.end), text);
}

/** A part of the text, with one replacement that lies inside it. */
export function withReplaced(text: string, { start, end }: Range, replacement: Replacement): string {
  return text.slice(start, replacement.start) + replacement.text + text.slice(replacement.end, end);
}
