/** Words and trigrams, as generate_trgm() and generate_wildcard_trgm() make them in pg_trgm's trgm_op.c. */

const WORD = /[\p{L}\p{N}]+/gu;

/** The default of pg_trgm.similarity_threshold. */
export const SIMILARITY_THRESHOLD = 0.3;

export function wordsOf(text: string): string[] {
  return text.toLowerCase().match(WORD) ?? [];
}

export function trigramsOf(text: string): string[] {
  return wordsOf(text).flatMap((word) => fragmentTrigrams({ text: word, startsWord: true, endsWord: true }));
}

export function similarity(a: string, b: string): number {
  const [own, others] = [new Set(trigramsOf(a)), new Set(trigramsOf(b))];
  const shared = [...own].filter((trigram) => others.has(trigram)).length;
  return shared / (own.size + others.size - shared) || 0;
}

/** Letters and digits that a pattern has in a row. Beside a wildcard, the word may go on. */
export interface Fragment {
  text: string;
  startsWord: boolean;
  endsWord: boolean;
}

export function fragmentsOf(pattern: string): Fragment[] {
  const plain = pattern.toLowerCase().replace(/\\(.)/gsu, (_, escaped: string) => escaped.replace(/[%_]/, " "));
  const isBoundary = (at: number): boolean => !/[%_]/.test(plain.charAt(at));
  return Array.from(plain.matchAll(WORD), ({ 0: text, index }) => ({
    text,
    startsWord: isBoundary(index - 1),
    endsWord: isBoundary(index + text.length),
  }));
}

/** A word has two spaces put before it, and one after. */
export function fragmentTrigrams({ text, startsWord, endsWord }: Fragment): string[] {
  const padded = Array.from(`${startsWord ? "  " : ""}${text}${endsWord ? " " : ""}`);
  return padded.slice(2).map((last, at) => padded[at]! + padded[at + 1]! + last);
}

export function hasFragment(word: string, { text, startsWord, endsWord }: Fragment): boolean {
  return ` ${word} `.includes(`${startsWord ? " " : ""}${text}${endsWord ? " " : ""}`);
}
