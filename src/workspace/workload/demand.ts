/** How often the whole mix asks for each block, and so which blocks a cache of some size holds. */
import { groupBy } from "../../common/group-by";
import { memoize } from "../../common/lazy";
import { firstWhere } from "../../common/search";
import { startsOf } from "../../data/layout/permutation";
import { ringBuffers, usesRing } from "../../engine/postgres/limits";
import { settle } from "../../engine/postgres/settled-pool";
import { sum } from "../../planner/cost";
import type { Settings } from "../../settings/settings";
import type { Region, Sampled } from "./sample";

/** A stretch of a region whose blocks are all asked for alike. The rates are for one call of the mix. */
interface Piece {
  from: number;
  blocks: number;
  rate: number;
  sequentialRate: number;
}

/** A chance for each block. */
export interface Chances {
  of(region: Region, block: number): number;
  /** Its sum over the blocks that one call of the statement asks for. */
  over(statement: Sampled): number;
}

export class MixDemand {
  private readonly pieces = new Map<Region, Piece[]>();
  private readonly newBlocks: number;

  constructor(statements: readonly Sampled[]) {
    const total = sum(statements.map(({ calls }) => calls));
    this.newBlocks = sum(statements.map(({ calls, newBlocks }) => calls * newBlocks)) / total;
    const footprints = statements.flatMap(({ calls, footprints: own }) =>
      own.map((each) => ({ ...each, share: calls / total })),
    );
    for (const [region, own] of groupBy(footprints, (each) => each.region)) {
      const edges = own.flatMap(({ extents, share, isSequential }) =>
        extents.flatMap(({ from, to, rate }) => [
          { at: from, change: share * rate, isSequential },
          { at: to, change: -share * rate, isSequential },
        ]),
      );
      const byPlace = [...groupBy(edges, ({ at }) => at)].sort(([a], [b]) => a - b);
      const rates = { rate: 0, sequentialRate: 0 };
      const pieces = byPlace.map(([from, changes], at) => {
        for (const { change, isSequential } of changes) rates[isSequential ? "sequentialRate" : "rate"] += change;
        return {
          from,
          blocks: (byPlace[at + 1]?.[0] ?? from) - from,
          rate: Math.max(0, rates.rate),
          sequentialRate: Math.max(0, rates.sequentialRate),
        };
      });
      this.pieces.set(region, pieces);
    }
  }

  get blocks(): number {
    return sum(
      [...this.pieces.values()]
        .flat()
        .map(({ blocks, rate, sequentialRate }) => (rate + sequentialRate > Number.EPSILON ? blocks : 0)),
    );
  }

  /** Of not being in shared buffers. A scan with a ring leaves only that ring's blocks behind. */
  missesInSharedBuffers(settings: Settings): Chances {
    const kept = ({ blocks }: Region): number =>
      usesRing(settings, blocks) ? Math.min(1, ringBuffers(settings) / blocks) : 1;
    return this.misses(settings.shared_buffers, kept);
  }

  /** The page cache's two lists favour blocks that are used again, much as the clock sweep does. */
  missesInMemory(blocks: number): Chances {
    return this.misses(blocks, () => 1);
  }

  /** Of being asked for the first time, in a stretch of so many calls. */
  firstRequests(calls: number): Chances {
    return this.chances(({ rate }) => (rate * calls > 0 ? -Math.expm1(-rate * calls) / (rate * calls) : 0));
  }

  private misses(buffers: number, kept: (region: Region) => number): Chances {
    const rateOf = ({ rate, sequentialRate }: Piece, region: Region): number => rate + sequentialRate * kept(region);
    const demands = [...this.pieces].flatMap(([region, pieces]) =>
      pieces.map((piece) => ({ blocks: piece.blocks, rate: rateOf(piece, region) })),
    );
    const resident = settle(demands, this.newBlocks, buffers);
    return this.chances((piece, region) => 1 - resident(rateOf(piece, region)));
  }

  private chances(chanceOf: (piece: Piece, region: Region) => number): Chances {
    const tableOf = memoize((region: Region) => {
      const pieces = this.pieces.get(region) ?? [];
      const chances = pieces.map((piece) => chanceOf(piece, region));
      const pieceAt = (block: number): number => firstWhere(0, pieces.length, (at) => pieces[at]!.from > block) - 1;
      return { chances, pieceAt, before: startsOf(pieces.map(({ blocks }, at) => blocks * chances[at]!)) };
    });
    return {
      of: (region, block) => tableOf(region).chances[tableOf(region).pieceAt(block)] ?? 1,
      over: ({ footprints }) =>
        sum(
          footprints.flatMap(({ region, extents }) => {
            const { before, pieceAt } = tableOf(region);
            return extents.map(({ from, to, rate }) => rate * (before[pieceAt(to)]! - before[pieceAt(from)]!));
          }),
        ),
    };
  }
}
