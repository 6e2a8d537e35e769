/** The range of one table scan: how many rows it may visit, and how many blocks it may read for them. */
import { lazy } from "../../common/lazy";
import type { Instrumentation } from "../../executor/nodes/node";
import { conditionsOf } from "../../executor/expressions/parameters";
import { operands, type Expression } from "../../expression/expression";
import { includes } from "../../expression/lists";
import { sum } from "../../planner/cost";
import type { Index, Table } from "../../schema/catalog";
import type { Settings } from "../../settings/settings";
import { exclusive, nodesOf, visitedRows, type ScanRun } from "../plan-tree";
import {
  combined,
  DEVIATIONS,
  EXACT,
  exactly,
  hull,
  inverse,
  least,
  LEAST_COUNT,
  poisson,
  productOf,
  relativeTo,
  scaled,
  times,
  within,
  type Interval,
  type IsOpen,
  type Uncertainty,
  type Unknown,
} from "./interval";
import { IMPORT, knownColumns, leastKnown, MEASURE, namesOf, unknownOf, type KnownColumn } from "./knowledge";
import { isUniqueLookup, matchUncertainties, shareOf, whyGuessed } from "./matches";
import {
  CELL_LOCALITY_ERROR,
  excessShare,
  heapBlocks,
  indexBlocks,
  LOCALITY_ERROR,
  placementOf,
  type Count,
  type Placement,
} from "./pages";
import { isSearched } from "../../executor/expressions/hidden-values";
import { searchIn } from "../../expression/search/elements";
import { foundBy } from "../../data/search/searchable";
import { accessMethodOf } from "../../access/methods";
import { subexpressions } from "../../expression/tree";
import { subPlanName } from "../../planner/plan-walk";
import { extentKind } from "../../types/extent";
import { BOOL } from "../../types/types";

/** What a LIMIT asks of a node under it, as a factor on the rows that the node returned. */
export interface Demand {
  factor: Interval;
  /** The simulation stopped before the node's last row. */
  stopped: boolean;
}

/** The reads of one heap or index. */
export interface RelationReads extends Count {
  relation: object;
  /** The most blocks that it may have. */
  blocks: number;
}

/** A table whose size is assumed to be a million rows may have ten thousand, or a hundred million. */
const ASSUMED_SIZE_ERROR = 100;

/** Matches that are more frequent than this are seen in the sampled blocks around a scan's start too. */
const RARE_SHARE = 0.05;

export class ScanRange {
  readonly filterColumns: KnownColumn[];
  private readonly table: Table;
  private readonly keys: Expression[];
  private readonly filter: Expression[];
  /** The processes of a parallel scan share one loop. */
  private readonly loops: number;
  private readonly visited: number;
  private readonly sizeUncertainty: Uncertainty[];
  private readonly keyUncertainty: () => Uncertainty[];
  private readonly filterUncertainty: () => Uncertainty[];

  /** `stopped` tells that a LIMIT ended the simulated scan. */
  constructor(
    private readonly run: ScanRun,
    private readonly stopped: boolean,
    private readonly settings: Settings,
  ) {
    const { plan } = run;
    const table = (this.table = plan.table);
    const keys = (this.keys =
      "scanKeys" in plan || "bitmap" in plan ? conditionsOf("bitmap" in plan ? plan.bitmap : plan) : []);
    const filter = (this.filter = plan.filter.filter((condition) => !includes(keys, condition)));
    const loops = (this.loops = plan.parallelAware ? Math.min(1, run.loops) : run.loops);
    this.visited = visitedRows(run);
    this.filterColumns = knownColumns(table, filter);
    this.sizeUncertainty = table.sizeAssumed
      ? [{ unknown: sizeUnknown(table), factor: within(ASSUMED_SIZE_ERROR) }]
      : [];
    const search = (conditions: Expression[], given: Expression[], found: number): Uncertainty[] => {
      const rows = this.ifWhole(found, [...given, ...conditions]);
      return matchUncertainties({ table, conditions, given, loops: Math.max(1, loops), rows });
    };
    this.keyUncertainty = lazy(() => search(keys, [], this.visited));
    this.filterUncertainty = lazy(() => search(filter, keys, run.rows));
  }

  /** The factor on the rows that one whole loop returns. */
  rowsFactor(isOpen: IsOpen): Interval {
    return combined(this.entriesFactor(isOpen), productOf(this.filterUncertainty(), isOpen));
  }

  /** The rows that it visits in all its loops, and those loops. */
  visits(loops: Interval, demand: Demand | undefined, isOpen: IsOpen): { rows: Count; loops: Count } {
    const { run, visited } = this;
    let rows = scaled(this.ifWhole(visited, this.keys), this.entriesFactor(isOpen));
    if (demand && run.loops > 0) {
      const passing = productOf(this.filterUncertainty(), isOpen);
      const stop = productOf(stopUncertainty(this.filterColumns, run.rows, visited, this.passingShare()), isOpen);
      const needed = times(exactly(visited), demand.factor, hull(inverse(passing), stop));
      rows = least(rows, { low: Math.max(needed.low, run.rows * demand.factor.low), high: needed.high });
    }
    const factor = run.loops > 0 ? times(loops, exactly(1 / run.loops)) : loops;
    return {
      rows: {
        ...(visited > 0 ? scaled(visited, combined(relativeTo(visited, rows), factor)) : times(rows, factor)),
        simulated: visited,
      },
      loops: { ...times(exactly(this.loops || 1), factor), simulated: this.loops },
    };
  }

  reads(rows: Count, loops: Count, isOpen: IsOpen): RelationReads[] {
    const { run, table } = this;
    const { plan } = run;
    const reads = exclusive(run, "reads");
    switch (plan.type) {
      case "Tid Scan":
        return [this.heapReads(reads, rows, loops, isOpen)];
      case "Seq Scan":
      case "Sample Scan":
      case "Tid Range Scan":
        return [this.seqReads(reads, rows, loops, isOpen)];
      case "Bitmap Heap Scan":
        return [
          this.heapReads(reads, rows, loops, isOpen),
          ...nodesOf(run.children[0]!).flatMap((each) => this.bitmapReads(each, loops, isOpen)),
        ];
      case "Index Scan":
      case "Index Only Scan": {
        // EXPLAIN does not tell a node's index blocks from its heap blocks.
        const fetches = Number(run.details["Heap Fetches"] ?? rows.simulated);
        const expected = this.missShare(plan.index) * indexBlocks(plan.index, rows.simulated, loops.simulated, 1);
        const isApproximate = plan.mostRows !== undefined;
        const ofIndex =
          fetches === 0 ? reads : Math.min(reads, isApproximate ? Math.max(0, reads - fetches) : expected);
        const [fetched, isExact] = this.heapFetches(rows, fetches, isOpen);
        const heap = this.heapReads(reads - ofIndex, fetched, loops, isOpen);
        const invisible = (table.data.heap.blocks - table.data.heap.allVisibleBlocks) * this.missShare(table);
        const most =
          isExact || invisible > this.settings.shared_buffers ? Infinity : Math.max(heap.simulated, invisible);
        return [
          this.indexReads(plan.index, ofIndex, rows, loops, isOpen),
          { ...heap, high: Math.min(heap.high, table.sizeAssumed ? Infinity : most) },
        ];
      }
    }
  }

  /** The rows of the scan's loops had nothing stopped them, where the simulation found so many. */
  private ifWhole(found: number, conditions: readonly Expression[]): number {
    if (!this.stopped && this.run.loops > 0) return found;
    const { table } = this;
    return Math.max(found, shareOf(table, conditions) * table.data.heap.rows * Math.max(1, this.loops));
  }

  /** 0 where the planner has only a default for it. */
  private passingShare(): number {
    if (
      this.filter.flatMap(subexpressions).some((part) => subPlanName(part) !== undefined && operands(part).length > 1)
    )
      return 0;
    return this.filter.length > 0 ? shareOf(this.table, this.filter) : 1;
  }

  private entriesFactor(isOpen: IsOpen): Interval {
    const size = isUniqueLookup(this.table, this.keys) ? EXACT : productOf(this.sizeUncertainty, isOpen);
    return times(size, productOf(this.keyUncertainty(), isOpen));
  }

  /** An index-only scan visits the heap for the rows on pages that are not all-visible. */
  private heapFetches(rows: Count, fetches: number, isOpen: IsOpen): [rows: Count, areAll: boolean] {
    const { run, table } = this;
    if (run.plan.type !== "Index Only Scan") return [rows, true];
    const { blocks, allVisibleBlocks, rows: tableRows } = table.data.heap;
    const { kind } = leastKnown(this.layoutColumns().map(({ layout }) => layout));
    const fact = `which pages of ${table.whole.name} are all-visible`;
    const share = rows.simulated > 0 ? fetches / rows.simulated : 1 - allVisibleBlocks / Math.max(1, blocks);
    const same = { ...times(rows, exactly(share)), simulated: fetches };
    if (kind !== "statistics" || allVisibleBlocks === blocks || !isOpen({ fact, remedy: IMPORT })) return [same, false];
    const low = Math.max(0, rows.low - (tableRows * allVisibleBlocks) / blocks);
    return [{ ...hull(same, { low, high: rows.high }), simulated: fetches }, false];
  }

  private seqReads(simulated: number, rows: Count, loops: Count, isOpen: IsOpen): RelationReads {
    const { table, settings } = this;
    const { heap } = table.data;
    const size = productOf(this.sizeUncertainty, isOpen);
    const blocksFor = (count: number, scale: number): number => {
      const blocks = (count * heap.blocks) / Math.max(1, heap.rows);
      return scale * heap.blocks > settings.shared_buffers ? blocks : Math.min(blocks, scale * heap.blocks);
    };
    const readsFor = (count: number, scale: number): number =>
      simulated + this.missShare(table, scale) * (blocksFor(count, scale) - blocksFor(rows.simulated, 1));
    const low = loops.low > 0 && !this.mayUseIndex(isOpen) ? readsFor(rows.low, size.low) : 0;
    return { relation: table, blocks: size.high * heap.blocks, simulated, low, high: readsFor(rows.high, size.high) };
  }

  /** A server may choose an index that is not modelled, or one for a condition whose estimate was a guess here. */
  private mayUseIndex(isOpen: IsOpen): boolean {
    const { table } = this;
    return this.filter.some((condition) => {
      const columns = knownColumns(table, [condition]);
      const names = columns.map(({ name }) => name.slice(table.whole.name.length + 1));
      const other = table.otherIndexes.find((index) => index.columns.some((name) => names.includes(name)));
      if (other)
        return isOpen({ fact: `whether the server uses ${other.name}, which is not modelled`, remedy: MEASURE });
      const leadingKeys = table.indexes.map(({ keys }) => keys[0]!.expression);
      const isIndexed = columns.some(({ reference, column }) => column.hidden && includes(leadingKeys, reference));
      const guessed = isIndexed && whyGuessed(table, condition);
      return guessed && isOpen(guessed);
    });
  }

  /** The columns that decide where the visited rows lie. */
  private layoutColumns(): KnownColumn[] {
    const { plan } = this.run;
    const leading = "index" in plan ? [plan.index.keys[0]!.expression] : [];
    return knownColumns(this.table, [...leading, ...this.keys]);
  }

  /** The order of a column's values says nothing of where its elements or its neighbours lie. */
  private searchedPlacement(): Placement | undefined {
    const {
      table,
      run: { plan },
    } = this;
    const [distance] = "orderBy" in plan ? (plan.orderBy ?? []) : [];
    const searches = [...this.keys, ...(distance ? [distance] : [])].flatMap((key) =>
      (key.kind === "call" && !/^[~=]/.test(key.name)) || isSearched(table, key) ? key : [],
    );
    if (searches.length === 0 || leastKnown(this.layoutColumns().map(({ layout }) => layout)).kind === "computed")
      return undefined;
    const isPlaced = (search: Expression): boolean | undefined =>
      search === distance
        ? table.data.searchable?.cells(searchIn(search)!.operand)?.[0]?.place !== undefined
        : foundBy(table.data, search)?.isPlaced;
    const isSpatial = searches.some((search) => extentKind(searchIn(search)?.operand.type ?? BOOL) === "shape");
    return searches.every(isPlaced)
      ? { kind: "sampled", error: isSpatial ? CELL_LOCALITY_ERROR : LOCALITY_ERROR }
      : { kind: "open" };
  }

  private heapReads(simulated: number, rows: Count, loops: Count, isOpen: IsOpen): RelationReads {
    const { table, run, settings } = this;
    const columns = this.layoutColumns();
    const seeksNull = this.keys.some((key) => key.kind === "nullTest" && !key.negated);
    const placement = this.searchedPlacement() ?? placementOf(columns, seeksNull, loops.simulated > 1);
    const unknown = unknownOf(
      `whether rows with like values of ${namesOf(columns)} lie together or scattered`,
      leastKnown(columns.map(({ layout }) => layout)),
      `${columns[0]?.name} layout=ascending`,
    );
    const size = productOf(this.sizeUncertainty, isOpen);
    const cacheBlocks = run.plan.type === "Bitmap Heap Scan" && loops.high <= 1 ? Infinity : settings.shared_buffers;
    const missShare = this.missShare(table, size.high);
    const blocks = simulated / (missShare || 1);
    const { low, high } = heapBlocks(
      { table, size, rows, loops, blocks, cacheBlocks },
      placement.kind !== "known" && isOpen(unknown) ? placement : { kind: "known" },
      columns.every(({ column }) => column.random),
    );
    const bounds = missShare > 0 ? times({ low, high }, exactly(missShare)) : exactly(simulated);
    return { relation: table, blocks: size.high * table.data.heap.blocks, simulated, ...bounds };
  }

  /** A bitmap is built whole, whatever the LIMIT. */
  private bitmapReads(run: Instrumentation, loops: Count, isOpen: IsOpen): RelationReads[] {
    const { plan, rows, reads } = run;
    if (plan.type !== "Bitmap Index Scan") return [];
    const search = { table: this.table, conditions: conditionsOf(plan), given: [], loops: loops.simulated || 1, rows };
    const factor = productOf([...this.sizeUncertainty, ...matchUncertainties(search)], isOpen);
    const entries = times(scaled(rows, factor), loops, exactly(1 / search.loops));
    return [this.indexReads(plan.index, reads, { ...entries, simulated: rows }, loops, isOpen)];
  }

  private indexReads(index: Index, simulated: number, entries: Count, loops: Count, isOpen: IsOpen): RelationReads {
    const size = productOf(this.sizeUncertainty, isOpen);
    const missShare = this.missShare(index, size.high);
    const expected = indexBlocks(index, entries.simulated, loops.simulated, 1);
    const low = indexBlocks(index, entries.low, loops.low, size.low);
    const high = indexBlocks(index, entries.high, loops.high, size.high);
    const method = accessMethodOf(index);
    if (!method.canOrder && !method.summarizing) {
      const open = method.uncertainBlocks?.(index, simulated);
      const own = open && isOpen({ fact: open.fact, remedy: MEASURE }) ? open : exactly(simulated);
      const bounds = {
        low: own.low - Math.max(0, expected - low),
        high: own.high + missShare * Math.max(0, high - expected),
      };
      const blocks = size.high * (open?.sizeError ?? 1) * index.statistics.pages;
      return { relation: index, blocks, simulated, ...bounds };
    }
    const excess = loops.high > 0 ? this.excessShare(index, isOpen) : 0;
    const { pages } = index.statistics;
    return {
      relation: index,
      blocks: size.high * pages,
      simulated,
      low: simulated * (1 - excess) * (low < expected ? low / expected : 1),
      high: simulated + missShare * (Math.max(0, high - expected) + excess * pages),
    };
  }

  /** Dead entries may all lie in the scan's way, or none. An import that reads the whole table has found them. */
  private excessShare(index: Index, isOpen: IsOpen): number {
    const { table } = this;
    const knowledge = leastKnown(knownColumns(table, [index.keys[0]!.expression]).map(({ layout }) => layout));
    const isUnmeasured = knowledge.kind === "statistics" || (knowledge.kind === "sample" && knowledge.share < 1);
    const share = isUnmeasured && !isUniqueLookup(table, this.keys) ? excessShare(table, index) : 0;
    const fact = `where the dead entries of ${index.name} lie, which is far larger than its live entries need`;
    return share > 0 && isOpen(unknownOf(fact, knowledge)) ? share : 0;
  }

  /** The share of a relation's blocks that are not in shared buffers at the start. */
  private missShare(relation: Table | Index, scale = 1): number {
    const cache = this.settings["scanlens.cache"];
    if (cache === "cold" || cache === "os") return 1;
    if (cache === "warm") return Number(scale * relation.statistics.pages > this.settings.shared_buffers);
    if ("keys" in relation) return 0;
    return cache === "indexes" ? 1 : 1 - cache;
  }
}

/** How far the rows examined before a LIMIT is filled may be off, given how many pass conditions on these columns. */
export function stopUncertainty(
  columns: readonly KnownColumn[],
  found: number,
  examined: number,
  share: number,
): Uncertainty[] {
  const knowledge = leastKnown(columns.map(({ layout }) => layout));
  if (knowledge.kind === "computed" && !columns.some(({ column }) => column.random)) return [];
  const unknown = unknownOf(`how soon the scan meets enough rows that pass the test of ${namesOf(columns)}`, knowledge);
  if (knowledge.kind === "statistics" || knowledge.kind === "assumed")
    return [{ unknown, factor: { low: 0, high: Infinity } }];
  // The wait for each match is geometric. Any wait beyond what the share explains is due to where the matches lie.
  const rate = Math.min(1, Math.max(share, found / Math.max(1, examined)));
  const deviation = Math.sqrt(Math.max(LEAST_COUNT, found) * (1 - rate)) / rate;
  const ofChance = within(1 + (DEVIATIONS * deviation) / Math.max(1, examined));
  if (knowledge.kind === "computed" || knowledge.share === 1) return [{ unknown, factor: ofChance }];
  // A thin sample saw only some of the matches that fill the LIMIT. If it saw hardly any, they may not be there at all.
  const { low, high } = inverse(poisson(Math.max(LEAST_COUNT * knowledge.share, found * knowledge.share)));
  const isRare = found / Math.max(1, examined) < RARE_SHARE;
  return [{ unknown, factor: isRare ? hull(ofChance, { low: Math.max(low, 1 / high), high }) : ofChance }];
}

function sizeUnknown({ whole: { name } }: Table): Unknown {
  const remedy = `Import a snapshot, or state it in a comment such as -- scanlens: ${name} rows=10M`;
  return { fact: `how many rows ${name} has`, remedy };
}

export function totalOf(reads: readonly RelationReads[], end: keyof Count): number {
  return sum(reads.map((each) => each[end]));
}
