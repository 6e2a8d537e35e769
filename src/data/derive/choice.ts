/**
 * Describes the column that a CASE gives when its values follow no single order of the rows, as in `CASE WHEN random()
 * < 0.1 THEN 'open' ELSE 'done' END`. Each function returns undefined for a CASE that is not of its kind.
 */
import { isConstant, mergedColumn, ranksOf, type Column } from "../layout/column";
import { compose, piecewise, scattered, randomSplit, startsOf, type Permutation } from "../layout/permutation";
import { RowSet } from "../layout/row-set";
import { Selection } from "../layout/selection";
import type { Formula } from "./formula";
import { patched, selected } from "./selected";

/** `byBranches` lists the rows of each branch, which takes memory, so it gives up beyond this many. */
const MAX_LISTED_BRANCHES = 8;

/**
 * For a CASE whose conditions are all independent random draws. The rows are divided at random among the branches, in
 * the shares that the conditions give.
 */
export function randomChoice({ expression, parts, rows, traits, derivation }: Formula): Column | undefined {
  if (expression.kind !== "case") return undefined;
  const isCondition = (_: Column, at: number): boolean => at % 2 === 0 && at < parts.length - 1;
  const conditions = parts.filter(isCondition);
  const results = parts.filter((part, at) => !isCondition(part, at));
  if (!conditions.every((condition) => condition.random || isConstant(condition))) return undefined;

  // Only one order in the heap can be kept, so every result that is not random must have that same order.
  const varying = results.filter((result) => !isConstant(result));
  const kept = (varying.find((result) => !result.random) ?? varying[0])?.order;
  if (varying.some((result) => !result.random && result.order !== kept)) return undefined;

  const seed = derivation.nextSeed();
  const shares = branchShares(conditions, rows);
  const rowsByBranch: Permutation & { starts: number[] } = kept
    ? randomSplit(rows, shares, seed)
    : { ...scattered(rows, seed), starts: startsOf(shares).map((share) => Math.round(share * rows)) };
  const { starts } = rowsByBranch;
  const along = piecewise(starts.slice(0, -1), (branch, at) => {
    const { order, quantile } = results[branch]!;
    const start = starts[branch]!;
    return quantile(
      order === kept ? rowsByBranch.rowAt(start + at) : Math.floor((at * rows) / (starts[branch + 1]! - start)),
    );
  });
  const basis = kept ? compose(kept, rowsByBranch) : rowsByBranch;
  const runs = { basis, along, starts: [...new Set(starts)].filter((start) => start < rows) };
  return mergedColumn(traits, rows, (row) => along(basis.rankOf(row)), runs);
}

/**
 * For a CASE with any conditions. It starts with the ELSE, and from the last branch to the first writes each result
 * over the rows that meet its condition.
 */
export function byBranches({ expression, parts, rows, traits, derivation }: Formula): Column | undefined {
  if (expression.kind !== "case" || parts.length > 2 * MAX_LISTED_BRANCHES + 1) return undefined;
  const [seed, { source }] = [derivation.nextSeed(), derivation];
  let column = parts.at(-1)!;
  for (let at = parts.length - 3; at >= 0; at -= 2) {
    const { order, valueAt } = parts[at]!;
    const met = Selection.of(RowSet.ranked(rows, order, [ranksOf(parts[at]!, true)], (row) => valueAt(row) === true));
    if (!met.isListable) return undefined;
    if (met.size > 0) column = patched(column, met, selected(parts[at + 1]!, met, seed, source), seed, source);
  }
  return { ...column, ...traits };
}

/** The share of the rows that takes each branch, with the ELSE last. */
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
