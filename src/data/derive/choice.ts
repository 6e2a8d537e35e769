/** The layout of a CASE whose conditions are drawn at random, each by a draw of its own. */
import { isConstant, mergedColumn, ranksOf, type Column } from "../layout/column";
import { compose, piecewise, scattered, randomSplit, startsOf, type Permutation } from "../layout/permutation";
import type { Formula } from "./formula";

export function randomChoice({ expression, parts, rows, traits, derivation }: Formula): Column | undefined {
  if (expression.kind !== "case") return undefined;
  const isCondition = (_: Column, at: number): boolean => at % 2 === 0 && at < parts.length - 1;
  const conditions = parts.filter(isCondition);
  const results = parts.filter((part, at) => !isCondition(part, at));
  if (!conditions.every((condition) => condition.random || isConstant(condition))) return undefined;

  // One result can keep its layout. The others must have none to lose.
  const varying = results.filter((result) => !isConstant(result));
  const kept = (varying.find((result) => !result.random) ?? varying[0])?.order;
  if (varying.some((result) => !result.random && result.order !== kept)) return undefined;

  const seed = derivation.nextSeed();
  const shares = branchShares(conditions, rows);
  const dealt: Permutation & { starts: number[] } = kept
    ? randomSplit(rows, shares, seed)
    : { ...scattered(rows, seed), starts: startsOf(shares).map((share) => Math.round(share * rows)) };
  const { starts } = dealt;
  const along = piecewise(starts.slice(0, -1), (branch, at) => {
    const { order, quantile } = results[branch]!;
    const start = starts[branch]!;
    return quantile(order === kept ? dealt.rowAt(start + at) : Math.floor((at * rows) / (starts[branch + 1]! - start)));
  });
  const basis = kept ? compose(kept, dealt) : dealt;
  const runs = { basis, along, starts: [...new Set(starts)].filter((start) => start < rows) };
  return mergedColumn(traits, rows, (row) => along(basis.rankOf(row)), runs);
}

function branchShares(conditions: readonly Column[], rows: number): number[] {
  let left = 1;
  const shares = conditions.map((condition) => {
    const { from, to } = ranksOf(condition, true);
    const share = (left * (to - from)) / rows;
    left -= share;
    return share;
  });
  return [...shares, left];
}
