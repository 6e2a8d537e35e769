/** Plans and runs a sample of each statement's calls, and notes the blocks that they ask for. */
import { Btree } from "../../access/btree/pages/btree";
import { memoize } from "../../common/lazy";
import { mix } from "../../common/random";
import { ordinals } from "../../data/layout/permutation";
import type { CacheState } from "../../engine/cache-state";
import { hitsOf, readsOf } from "../../engine/counters";
import { simulate, type Simulation } from "../../executor/simulate";
import { sum } from "../../planner/cost";
import type { Plan } from "../../planner/plan";
import { planQuery } from "../../planner/planner";
import { scansOf } from "../../report/plan-tree";
import { extentsOf, type Extent } from "../../sampling/footprint";
import type { Select } from "../../sql/syntax";
import { MAX_WORK, withBudget } from "../../common/work";
import { clockOf } from "../clock";
import { withTypicalValues } from "../parameters/typical";
import { planningContext } from "../plan-cache";
import type { Options } from "../predict";
import { simulationConditions } from "../runs";
import type { Query } from "../script/query";
import type { MixStatement } from "./mix";

/** A file or, since they are asked for far more often than its leaves, the inner pages of a B-tree. */
export interface Region {
  blocks: number;
}

export interface Footprint {
  region: Region;
  extents: Extent[];
  /** A sequential scan, which may keep to a ring. */
  isSequential: boolean;
}

export interface Call {
  query: Query;
  plan: Plan;
}

export interface Sampled extends MixStatement {
  planned: Call[];
  footprints: Footprint[];
  newBlocks: number;
}

/** Gives each block its place in a region. */
export class Regions {
  private readonly ofFile = new Map<object, { whole: Region; inner: Region; innerPages: Map<number, number> }>();

  placeOf(file: { owner: object; blocks: number }, block: number): [Region, number] {
    const { owner, blocks } = file;
    if (!this.ofFile.has(owner)) {
      const levels =
        owner instanceof Btree
          ? owner.levelPages.flatMap((pages, level) =>
              level > 0 ? ordinals(pages).map((page) => owner.blockOf(level, page)) : [],
            )
          : [];
      this.ofFile.set(owner, {
        whole: { blocks },
        inner: { blocks: levels.length },
        innerPages: new Map(levels.map((each, at) => [each, at])),
      });
    }
    const { whole, inner, innerPages } = this.ofFile.get(owner)!;
    return innerPages.has(block) ? [inner, innerPages.get(block)!] : [whole, block];
  }
}

/** The calls that are sampled: more for a statement that runs often, and fewer for one that takes long. */
const MOST_CALLS = 400;
const LEAST_CALLS = 8;
const ACCESSES_PER_STATEMENT = 200_000;
/** The sample's reads may exceed the blocks that were noted by this factor, before some are taken to have been left out. */
const UNNOTED_FACTOR = 1.05;

/** `share` is the transaction's among all calls. What one of its statements has read, the next ones find cached. */
export function sampleTransaction(
  statements: readonly MixStatement[],
  share: number,
  regions: Regions,
  options: Options,
): Sampled[] {
  const cold: CacheState = () => ({ inSharedBuffers: () => false, inPageCache: () => true });
  const accesses = sum(
    statements
      .map((each) => runCall(planCall(each, 0, 1, options), 0, cold, options).counters)
      .map((counters) => hitsOf(counters) + readsOf(counters)),
  );
  const wanted = Math.min(Math.max(LEAST_CALLS, 4 * MOST_CALLS * share), MOST_CALLS, ACCESSES_PER_STATEMENT / accesses);
  const count = Math.max(2, Math.round(wanted));
  const logs = statements.map(() => new BlockLog(count, regions));
  const planned = statements.map((): Call[] => []);
  for (let at = 0; at < count; at++) {
    const seen = memoize<Region, Set<number>>(() => new Set());
    for (const [which, statement] of statements.entries()) {
      const [call, log] = [planCall(statement, at, count, options), logs[which]!];
      planned[which]!.push(call);
      log.note(runCall(call, at, log.cacheState(at, seen), options), at);
    }
  }
  return statements.map((statement, which) => ({
    ...statement,
    planned: planned[which]!,
    footprints: logs[which]!.footprints(),
    newBlocks: logs[which]!.newBlocks,
  }));
}

/** Call number `at` of `count`, with values of its own. */
export function planCall({ variants }: MixStatement, at: number, count: number, { cancelled }: Options): Call {
  const query = variants[Math.floor((at * variants.length) / count)]!;
  const { select } = query.statement as { select: Select };
  return withBudget({ cancelled, maxWork: MAX_WORK }, () => {
    const { variables } = withTypicalValues(query, select, at);
    const { nowUs } = clockOf({ ...query, variables }, select);
    const { parameter } = variables.draw(at, count, nowUs, query.catalog);
    return { query, plan: planQuery(select, { ...planningContext(query), nowUs, parameter }).plan };
  });
}

export function runCall(
  { query, plan }: Call,
  at: number,
  cacheState: CacheState | undefined,
  { cancelled }: Options,
): Simulation {
  // A transaction is flushed once.
  const writers = query.transaction?.filter(({ statement }) => "select" in statement && statement.select.modifies) ?? [
    query,
  ];
  const settings =
    writers.at(-1) === query ? query.settings : { ...query.settings, synchronous_commit: "off" as const };
  return withBudget({ cancelled, maxWork: MAX_WORK }, () =>
    simulate(plan, { ...simulationConditions(query), settings, cacheState, seed: mix(at, 1) }),
  );
}

class BlockLog {
  newBlocks = 0;
  private readonly blocks = new Map<Region, number[][]>();
  /** Whole scans of each heap, in a call. */
  private readonly scans = new Map<Region, number>();
  /** The reads of the other kinds, noted or not. */
  private reads = 0;

  constructor(
    private readonly count: number,
    private readonly regions: Regions,
  ) {}

  /** A cache asks only about the blocks that it has never held. */
  cacheState(call: number, seen: (region: Region) => Set<number>): CacheState {
    return (_, file) => ({
      inPageCache: () => true,
      inSharedBuffers: (given) => {
        const [region, block] = this.regions.placeOf(file!, given);
        if (seen(region).has(block)) return true;
        seen(region).add(block);
        if (!this.blocks.has(region))
          this.blocks.set(
            region,
            ordinals(this.count).map(() => []),
          );
        this.blocks.get(region)![call]!.push(block);
        return false;
      },
    });
  }

  note({ root, counters }: Simulation, call: number): void {
    this.newBlocks += counters.extended / this.count;
    this.reads += readsOf(counters);
    for (const { plan, reads } of scansOf(root)) {
      const { heap } = plan.table.data;
      if (plan.type !== "Seq Scan" || heap.blocks === 0 || reads * UNNOTED_FACTOR < heap.blocks) continue;
      const [region] = this.regions.placeOf({ owner: heap, blocks: heap.blocks }, 0);
      this.scans.set(region, (this.scans.get(region) ?? 0) + reads / heap.blocks / this.count);
      this.blocks.get(region)?.[call]!.splice(0);
      this.reads -= reads;
    }
  }

  /** A long scan is simulated only in windows. Its reads are then spread over all that lies between them. */
  footprints(): Footprint[] {
    const noted = sum([...this.blocks.values()].flatMap((calls) => calls.map(({ length }) => length)));
    const scale = this.reads / Math.max(1, noted);
    const spread = (calls: number[][]): Extent[] => {
      const all = calls.flat().sort((a, b) => a - b);
      const [from, to] = [all[0] ?? 0, (all.at(-1) ?? 0) + 1];
      return [{ from, to, rate: (scale * all.length) / this.count / (to - from) }];
    };
    return [
      ...[...this.blocks].map(([region, calls]) => ({
        region,
        extents: scale > UNNOTED_FACTOR ? spread(calls) : extentsOf(calls, region.blocks),
        isSequential: false,
      })),
      ...[...this.scans].map(([region, rate]) => ({
        region,
        extents: [{ from: 0, to: region.blocks, rate }],
        isSequential: true,
      })),
    ];
  }
}
