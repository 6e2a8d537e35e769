/** Sorts a sequence that already rises in a few runs, by a quicksort that splits only the parts that are asked for. */
import type { Value } from "../../expression/expression";
import { compareValues } from "../../expression/values";
import { IDENTITY, ordinals, type Permutation } from "./permutation";
import { firstWhere } from "./search";

interface Run {
  from: number;
  to: number;
}

/** Consecutive ranks of the result. */
interface Part {
  runs: Run[];
  size: number;
  halves?: [Part, Part];
  sorted?: number[];
}

const SORTED_WHOLE = 32;

/** `starts` has the first position of each run. Equal values keep their order. */
export function merged(count: number, starts: readonly number[], valueAt: (at: number) => Value): Permutation {
  if (starts.length === 1) return IDENTITY;
  const whole = partOf(starts.map((from, run) => ({ from, to: starts[run + 1] ?? count })));
  const splits = ({ runs, size }: Part): boolean => runs.length > 1 && size > Math.max(SORTED_WHOLE, runs.length);
  const halvesOf = (part: Part): [Part, Part] => (part.halves ??= split(part, valueAt));
  const sortedOf = (part: Part): number[] => (part.sorted ??= sort(part, valueAt));
  return {
    rowAt(rank) {
      let part = whole;
      while (splits(part)) {
        const [low, high] = halvesOf(part);
        part = rank < low.size ? low : high;
        if (part === high) rank -= low.size;
      }
      return part.runs.length === 1 ? part.runs[0]!.from + rank : sortedOf(part)[rank]!;
    },
    rankOf(at) {
      let part = whole;
      let rank = 0;
      while (splits(part)) {
        const [low, high] = halvesOf(part);
        part = low.runs.some(({ from, to }) => from <= at && at < to) ? low : high;
        if (part === high) rank += low.size;
      }
      return rank + (part.runs.length === 1 ? at - part.runs[0]!.from : sortedOf(part).indexOf(at));
    },
  };
}

function partOf(runs: Run[]): Part {
  return {
    runs: runs.filter(({ from, to }) => from < to),
    size: runs.reduce((sum, run) => sum + run.to - run.from, 0),
  };
}

/** The pivot is the middle of the longest run, so neither half is empty. */
function split({ runs }: Part, valueAt: (at: number) => Value): [Part, Part] {
  const longest = runs.reduce((best, run) => (run.to - run.from > best.to - best.from ? run : best));
  const middle = Math.floor((longest.from + longest.to) / 2);
  const pivot = valueAt(middle);
  const cuts = runs.map((run) =>
    run === longest
      ? middle
      : firstWhere(run.from, run.to, (at) => (compareValues(valueAt(at), pivot) || at - middle) > 0),
  );
  return [
    partOf(runs.map(({ from }, run) => ({ from, to: cuts[run]! }))),
    partOf(runs.map(({ to }, run) => ({ from: cuts[run]!, to }))),
  ];
}

function sort({ runs }: Part, valueAt: (at: number) => Value): number[] {
  return runs
    .flatMap(({ from, to }) =>
      ordinals(to - from).map((offset) => ({ at: from + offset, value: valueAt(from + offset) })),
    )
    .sort((a, b) => compareValues(a.value, b.value))
    .map(({ at }) => at);
}
