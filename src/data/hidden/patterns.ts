/** A pattern cannot be tried on hidden text. It is taken to match as many rows as patterns of its length tend to. */

export const PATTERN_KINDS = ["prefix", "suffix", "infix"] as const;
export type PatternKind = (typeof PATTERN_KINDS)[number];

/** Part of the snapshot format, which lists a share for each kind and each of these. */
export const PATTERN_LENGTHS = [1, 2, 3, 4, 6, 8, 12, 20];

/** 0 where the snapshot does not tell. */
export function patternShare(shares: readonly number[] | undefined, kind: PatternKind, length: number): number {
  const shareAt = (at: number): number => shares?.[PATTERN_KINDS.indexOf(kind) * PATTERN_LENGTHS.length + at] || 0;
  const next = PATTERN_LENGTHS.findIndex((each) => each >= length);
  if (next <= 0) return next === 0 ? shareAt(0) : 0;
  const along = (length - PATTERN_LENGTHS[next - 1]!) / (PATTERN_LENGTHS[next]! - PATTERN_LENGTHS[next - 1]!);
  return Math.min(1, shareAt(next - 1) * (1 - along) + shareAt(next) * along);
}
