/** Finds an expression's layout by evaluating it at sample rows in an operand's order, and noting where it descends. */
import type { RowFunction } from "../../expression/evaluate";
import type { Value } from "../../expression/expression";
import { compareValues } from "../../types/values";
import { groupsOf, isConstant, mergedColumn, ranksOf, type Column, type Runs } from "../layout/column";
import { compose, cyclic, IDENTITY, ordinals, reversed, spread, type Permutation } from "../layout/permutation";
import type { Formula } from "./formula";

const MAX_RUNS = 128;
const EVEN_PROBES = 512;
const EDGE_PROBES = 64;

/** For an expression that keeps or reverses the order of an operand. */
export function monotonic(formula: Formula): Column | undefined {
  return fewestRuns(formula, candidateOrders(formula), 1);
}

/** For an expression whose values form a few ascending runs in the order of an operand. */
export function inFewRuns(formula: Formula): Column | undefined {
  return fewestRuns(formula, candidateOrders(formula), MAX_RUNS);
}

/** For values that repeat. Tries as the period the distance between the first two descents, and the modulus of a `%`. */
export function periodic(formula: Formula): Column | undefined {
  const { rows, expression, parts, varying } = formula;
  if (varying.every((part) => part.random)) return undefined;
  const modulus = expression.kind === "call" && expression.name === "%" ? parts[1]!.quantile(0) : undefined;
  const cycles = candidateOrders(formula).flatMap((basis) => {
    const along = formula.valuesInOrder(basis);
    const first = nextDescent(along, 0, rows);
    const second = nextDescent(along, first, rows);
    if (second >= rows) return [];
    const lengths = [second - first, modulus].filter((length): length is number => Number.isInteger(length));
    const repeats = (length: number): boolean =>
      spread(rows - length, 32).every((at) => along(at) === along(at + length));
    return [...new Set(lengths)]
      .filter((length) => length > 0 && length < rows && repeats(length))
      .map((length) => compose(basis, cyclic(rows, { length, phase: first % length })));
  });
  return fewestRuns(formula, cycles, MAX_RUNS);
}

function candidateOrders({ varying }: Formula): Permutation[] {
  return [...new Set([...varying.map((part) => part.basis), ...(varying.length > 1 ? [IDENTITY] : [])])];
}

/** Tries each order forwards and backwards, and takes the one with the fewest ascending runs, if it has at most `most`. */
function fewestRuns(formula: Formula, bases: readonly Permutation[], most: number): Column | undefined {
  const { rows } = formula;
  let best: Runs | undefined;
  for (const forward of bases) {
    const ahead = formula.valuesInOrder(forward);
    const directions: [Permutation, RowFunction][] = [
      [forward, ahead],
      [compose(forward, reversed(rows)), (position) => ahead(rows - 1 - position)],
    ];
    for (const [basis, along] of directions) {
      const limit = best ? best.starts.length - 1 : most;
      const extra = limit > 0 ? [...extremePositions(formula, basis), ...prefixPositions(formula, basis)] : [];
      const starts = limit > 0 && runStarts(along, probes(rows, extra), limit);
      if (starts && survivesMoreProbes(formula, { basis, starts, along })) best = { basis, starts, along };
    }
  }
  return best && mergedColumn(formula.traits, rows, formula.valueAt, best);
}

/** Rare values of an unrelated operand can pass for a few runs. More probes then find more descents, which real runs never do. */
function survivesMoreProbes({ rows, varying }: Formula, { basis, starts, along }: Runs): boolean {
  if (varying.length === 1) return true;
  const ends = ordinals(Math.min(rows, EDGE_PROBES)).flatMap((rank) => [rank, rows - 1 - rank]);
  const rare = varying.flatMap((part) => ends.map((rank) => basis.rankOf(part.order.rowAt(rank))));
  const more = [...starts, ...rare, ...spread(rows, EVEN_PROBES - 1)];
  return runStarts(along, probes(rows, more), starts.length) !== undefined;
}

/** Places that even probes would miss: where an operand is least, greatest, or equal to a constant beside it. */
function extremePositions({ expression, parts, varying, rows }: Formula, basis: Permutation): number[] {
  const listed = expression.kind === "in" ? expression.values.slice(0, MAX_RUNS) : [];
  const kindOf = (value: Value): string => (typeof value === "bigint" ? "number" : typeof value);
  const isComparable = (value: Value): boolean => varying.every((part) => kindOf(part.quantile(0)) === kindOf(value));
  const constants = [...listed, ...parts.filter(isConstant).map((part) => part.quantile(0))].filter(isComparable);
  return varying.flatMap((part) => {
    const equal = constants.flatMap((value) => {
      const { from, to } = ranksOf(part, value);
      return [Math.min(from, rows - 1), ...spread(to - from, EDGE_PROBES).map((offset) => from + offset)];
    });
    return [0, rows - 1, ...equal].map((rank) => basis.rankOf(part.order.rowAt(rank)));
  });
}

/** In `letter || i`, the short runs of the numbers come anew with each letter. */
function prefixPositions({ expression, parts, varying, rows }: Formula, basis: Permutation): number[] {
  const [prefix] = parts as [Column];
  if (expression.kind !== "call" || expression.name !== "||" || varying.length < 2 || prefix.basis !== basis) return [];
  const groups = groupsOf(prefix, MAX_RUNS);
  if (groups.at(-1)!.to < rows) return [];
  const ranks = groups.flatMap(({ from, to }) => [to - 1, ...edgeOffsets(to - from).map((offset) => from + offset)]);
  return ranks.map((rank) => basis.rankOf(prefix.order.rowAt(rank)));
}

/** Every offset at first, and then ever fewer. */
function edgeOffsets(rows: number): number[] {
  const offsets = ordinals(Math.min(rows, EDGE_PROBES));
  for (let at = EDGE_PROBES; at < rows; at = Math.ceil(at * 1.25)) offsets.push(at);
  return offsets;
}

/** The positions to evaluate. They are dense at both ends, where numbers cast to text have short runs, and paired, to detect noise. */
function probes(rows: number, extra: readonly number[]): number[] {
  const edge = edgeOffsets(rows);
  const even = spread(rows, EVEN_PROBES).flatMap((at) => [at, at + 1]);
  const all = [...edge, ...edge.map((at) => rows - 1 - at), ...even, ...extra.flatMap((at) => [at - 1, at])];
  const sorted = new Float64Array(all).sort();
  return [...sorted].filter((at, place) => at >= 0 && at < rows && at !== sorted[place - 1]);
}

/**
 * The positions at which an ascending run starts, as far as the probes show. Undefined if there are more than `most`.
 */
function runStarts(along: RowFunction, probes: readonly number[], most: number): number[] | undefined {
  const starts = [0];
  let from = 0;
  let value = along(0);
  for (const to of probes) {
    const next = along(to);
    while (compareValues(value, next) > 0) {
      if (starts.length === most) return undefined;
      starts.push((from = descentBetween(along, from, to)));
      value = along(from);
    }
    [from, value] = [to, next];
  }
  return starts;
}

/** Given that the value at `to` is below that at `from`, a position whose value is below its predecessor's. */
function descentBetween(along: RowFunction, from: number, to: number): number {
  while (to - from > 1) {
    const middle = Math.floor((from + to) / 2);
    if (compareValues(along(from), along(middle)) > 0) to = middle;
    else from = middle;
  }
  return to;
}

/** The first descent after `origin`. The steps grow slowly, so that no whole period is skipped. */
function nextDescent(along: RowFunction, origin: number, rows: number): number {
  for (let from = origin; from < rows - 1;) {
    const to = Math.min(rows - 1, from + 1 + Math.floor((from - origin) / 8));
    if (compareValues(along(from), along(to)) > 0) return descentBetween(along, from, to);
    from = to;
  }
  return rows;
}
