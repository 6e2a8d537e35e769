/** What a table's writes have put in one of its indexes, told by a sample of every version that it ever had. */
import type { IndexWrites, SampledEntry } from "../../../access/am";
import { lazy } from "../../../common/lazy";
import type { Heap } from "../../../data/heap/heap";
import { spread, startsOf } from "../../../data/layout/permutation";
import { compile } from "../../../expression/evaluate";
import type { Expression } from "../../../expression/expression";
import { columnsOf } from "../../../expression/tree";
import { rowsOf, type Contents, type OldVersions, type IndexDefinition, type Load } from "../../definition";
import { isDead, liveTest } from "./dead-rows";
import type { WrittenHeap } from "./written-heap";

/** Of the rows, and as many of the old versions. */
const SAMPLE_ROWS = 2048;
/** Fewer old versions than this fill no leaf. */
const LEAF_ENTRIES = 64;

export function usesAny(
  { keys, predicate, include, unmodelled }: IndexDefinition,
  names: ReadonlySet<string>,
): boolean {
  const computed = [...keys.map((key) => key.expression), ...predicate].flatMap((each) => [...columnsOf(each)]);
  return [...computed, ...include, ...(unmodelled?.columns ?? [])].some((name) => names.has(name));
}

export function indexWrites(index: IndexDefinition, contents: Contents, written: WrittenHeap, heap: Heap): IndexWrites {
  const { loads, oldVersions = [] } = contents;
  const old = oldVersions.filter((each) => !each.isHot && (each.step >= index.builtAtStep || isDead(each)));
  const oldRows = old.reduce((sum, { rows }) => sum + rows.size, 0);
  const largest = [...oldVersions.map(({ source }) => source), ...loads].reduce((a, b) => (b.rows > a.rows ? b : a));
  const starts = startsOf(loads.map(({ rows }) => rows));
  const liveEntries = (load: Load, at: number): SampledEntry[] => {
    const rows = spread(load.rows, Math.ceil((SAMPLE_ROWS * load.rows) / rowsOf(loads)));
    const life = { entries: load.rows / rows.length, addedAtStep: load.step, removedAtStep: Infinity };
    return entriesOf(index, load, rows.filter(liveTest(contents, at) ?? (() => true)), (row) => ({
      ...life,
      state: "live",
      heapRow: written.order.rankOf(starts[at]! + row),
    }));
  };
  const oldEntries = (versions: OldVersions): SampledEntry[] => {
    const { source, step, changed, removedAtStep = Infinity } = versions;
    const rows = versions.rows.set.draw(Math.ceil((SAMPLE_ROWS * versions.rows.set.candidates) / oldRows));
    const isIndexed = step >= index.builtAtStep;
    return entriesOf(index, source, rows, (row) => ({
      entries: versions.rows.size / rows.length,
      state: isDead(versions) ? "dead" : "gone",
      heapRow: heap.firstRowOf(versions.blockOf(row)),
      addedAtStep: source.step,
      removedAtStep: isIndexed ? removedAtStep : source.step,
      duplicatedAtStep: isIndexed && changed && !usesAny(index, changed) ? step : undefined,
    }));
  };
  return {
    dead: written.dead,
    omitted: written.deadBefore(index.builtAtStep),
    arrivals: (key) => (key.kind === "column" ? largest.columns.get(key.name) : undefined),
    sample:
      oldRows < LEAF_ENTRIES ? undefined : lazy(() => [...loads.flatMap(liveEntries), ...old.flatMap(oldEntries)]),
  };
}

/** The rows that the index's predicate admits, with their keys. */
function entriesOf(
  index: IndexDefinition,
  { columns }: Load,
  rows: readonly number[],
  describe: (row: number) => Omit<SampledEntry, "key">,
): SampledEntry[] {
  const compiled = (expression: Expression): ReturnType<typeof compile> =>
    compile(expression, (part) => (part.kind === "column" ? columns.get(part.name)?.valueAt : undefined));
  const [keys, tests] = [index.keys.map(({ expression }) => compiled(expression)), index.predicate.map(compiled)];
  if (keys.includes(undefined)) return [];
  return rows
    .filter((row) => tests.every((test) => test?.(row) === true))
    .map((row) => ({ ...describe(row), key: keys.map((key) => key!(row)) }));
}
