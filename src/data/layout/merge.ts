/** Sorts a sequence that already rises in a few runs, by a quicksort that splits only the parts that are asked for. */
import type { Value } from "../../expression/expression";
import { compareValues } from "../../types/values";
import { countKeptBytes, countWork } from "../../common/work";
import { IDENTITY, ordinals, type Permutation } from "./permutation";
import { firstWhere } from "../../common/search";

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
const PART_BYTES = 200;
const RUN_BYTES = 48;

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
        countWork(1);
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
        const next = firstWhere(0, low.runs.length, (run) => low.runs[run]!.to > at);
        part = at >= (low.runs[next]?.from ?? Infinity) ? low : high;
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

/** The pivot is the median of the runs' middles, weighted by their lengths, so each half has a quarter at least. */
function split({ runs, size }: Part, valueAt: (at: number) => Value): [Part, Part] {
  countKeptBytes(2 * (PART_BYTES + runs.length * RUN_BYTES));
  countWork(runs.length * Math.log2(runs.length));
  const middles = runs
    .map((run) => ({ run, at: Math.floor((run.from + run.to) / 2) }))
    .map(({ run, at }) => ({ run, at, value: valueAt(at) }))
    .sort((a, b) => compareValues(a.value, b.value));
  let passed = 0;
  const median = middles.findIndex(({ run }) => 2 * (passed += run.to - run.from) >= size);
  // The pivot is the first of the upper half, so it must not be the least value.
  const pivot = middles[median === 0 && middles[0]!.at === middles[0]!.run.from ? 1 : median]!;
  const cuts = runs.map((run) =>
    run === pivot.run
      ? pivot.at
      : firstWhere(run.from, run.to, (at) => (compareValues(valueAt(at), pivot.value) || at - pivot.at) > 0),
  );
  return [
    partOf(runs.map(({ from }, run) => ({ from, to: cuts[run]! }))),
    partOf(runs.map(({ to }, run) => ({ from: cuts[run]!, to }))),
  ];
}

function sort({ runs, size }: Part, valueAt: (at: number) => Value): number[] {
  countKeptBytes(8 * size);
  return runs
    .flatMap(({ from, to }) =>
      ordinals(to - from).map((offset) => ({ at: from + offset, value: valueAt(from + offset) })),
    )
    .sort((a, b) => compareValues(a.value, b.value))
    .map(({ at }) => at);
}
