/** What each statement of a mix costs once the caches have settled, and what the server then achieves. */
import { mix, uniform } from "../../common/random";
import type { CacheState } from "../../engine/cache-state";
import { COUNTER_NAMES, elapsedUs, hitsOf, readsOf, zeroCounters, type Counters } from "../../engine/counters";
import { sum } from "../../planner/cost";
import { resolveHost } from "../../settings/host";
import { BLOCK_BYTES, type DeviceProfile } from "../../settings/profile";
import { usesDirectIo, type Settings } from "../../settings/settings";
import { checkpointBytes } from "../../engine/postgres/wal";
import type { Options } from "../predict";
import { MixDemand, type Chances } from "./demand";
import { runCall, type Regions, type Sampled } from "./sample";
import { throughput, type Resource } from "./throughput";
import { plansIn } from "../../planner/plan-walk";

/** For one call. */
export interface Costs {
  reads: number;
  hits: number;
  walBytes: number;
  timeMs: number;
}

export interface Capacity {
  callsPerSecond: number;
  iops: number;
  /** The calls a second at which the device is always busy. Undefined if the mix does not use it. */
  deviceSaturatesAt: number | undefined;
  /** What more clients would run into. */
  limitedBy: string;
}

/** The reads of a mean call, by the size of a cache. */
export type Curve = { bytes: number; reads: number }[];

const TIMED_CALLS = 200;
const CHECKPOINT_ROUNDS = 12;
const SMALLEST_CACHE_BLOCKS = 2048;

export class SteadyState {
  readonly costs: Costs[];
  private readonly demand: MixDemand;
  private readonly counters: Counters[];
  private readonly hasPageCache: boolean;

  constructor(
    private readonly statements: readonly Sampled[],
    regions: Regions,
    private readonly settings: Settings,
    private readonly device: DeviceProfile,
    options: Options,
  ) {
    this.demand = new MixDemand(statements);
    this.hasPageCache = device.pageCache && !usesDirectIo(settings);
    const inBuffers = this.demand.missesInSharedBuffers(settings);
    const inMemory = this.demand.missesInMemory(settings["scanlens.page_cache"]);
    this.counters = statements.map(({ planned }) => {
      const step = Math.ceil(planned.length / TIMED_CALLS);
      const runs = planned.flatMap((call, at) =>
        at % step === 0 ? runCall(call, at, settled(regions, inBuffers, inMemory, at), options).counters : [],
      );
      return weighted(
        runs,
        runs.map(() => 1),
      );
    });
    const walBytes = this.walBytes();
    this.costs = statements.map((statement, at) => {
      const [counters, reads] = [this.counters[at]!, inBuffers.over(statement)];
      const hits = Math.max(0, hitsOf(counters) + readsOf(counters) - reads);
      return { reads, hits, walBytes: walBytes[at]!, timeMs: elapsedUs(counters) / 1000 };
    });
  }

  /** Over the calls of the mix. */
  mean(figureOf: (costs: Costs, at: number) => number): number {
    return (
      sum(this.statements.map(({ calls }, at) => calls * figureOf(this.costs[at]!, at))) /
      sum(this.statements.map(({ calls }) => calls))
    );
  }

  capacity(clients: number): Capacity {
    const { settings, device } = this;
    const { maxIops, maxMbPerSecond, writeMbPerSecond = maxMbPerSecond, readLatencyUs, parallelism } = device;
    const counters = weighted(
      this.counters,
      this.statements.map(({ calls }) => calls),
    );
    // A page that was read and changed is written when it is evicted. A backend waits for that only without a page cache.
    const writes = this.mean(
      ({ reads }, at) => Math.min(reads, this.counters[at]!.dirtied) + this.counters[at]!.extended,
    );
    const requests = counters.deviceRequests + writes;
    const writtenBytes = writes * BLOCK_BYTES + this.mean(({ walBytes }) => walBytes);
    const deviceUs = Math.max(
      (1e6 * requests) / maxIops,
      (requests * readLatencyUs) / parallelism,
      counters.deviceBytes / maxMbPerSecond + writtenBytes / writeMbPerSecond,
    );
    const host = resolveHost(settings);
    const roundTrips = this.mean((_, at) => roundTripsOf(this.statements[at]!));
    const nodes = this.mean((_, at) => plansIn(this.statements[at]!.planned[0]!.plan).length);
    const aroundUs = roundTrips * host.statementUs + nodes * host.planNodeUs + requests * host.deviceRequestUs;
    const ofWorkersUs =
      settings.io_method === "worker" ? counters.streamIos * (host.contextSwitchUs + host.signalUs) : 0;
    const cpuUs = aroundUs + ofWorkersUs + counters.cpuUs + counters.pageCacheUs + counters.handoffUs;
    const resources: Resource[] = [
      { name: "the CPU", demandUs: cpuUs / settings["scanlens.cpus"] },
      { name: "the device", demandUs: deviceUs },
    ];
    const waitsUs = 2 * roundTrips * host.wakeUpUs + (this.hasPageCache ? 0 : writes * readLatencyUs);
    const aloneUs = aroundUs + elapsedUs(counters) + waitsUs;
    const callsPerSecond = throughput(clients, aloneUs, resources);
    return {
      callsPerSecond,
      iops: callsPerSecond * requests,
      deviceSaturatesAt: deviceUs > 0 ? 1e6 / deviceUs : undefined,
      limitedBy: resources.reduce((most, each) => (each.demandUs > most.demandUs ? each : most)).name,
    };
  }

  /** Each size is twice the one before, up to one that holds all that the mix asks for. */
  curves(): { sharedBuffers: Curve; memory: Curve } {
    const sizes = [SMALLEST_CACHE_BLOCKS];
    while (sizes.at(-1)! < this.demand.blocks) sizes.push(2 * sizes.at(-1)!);
    const curveOf = (missesAt: (blocks: number) => Chances): Curve =>
      sizes.map((blocks) => {
        const misses = missesAt(blocks);
        return { bytes: blocks * BLOCK_BYTES, reads: this.mean((_, at) => misses.over(this.statements[at]!)) };
      });
    return {
      sharedBuffers: curveOf((blocks) =>
        this.demand.missesInSharedBuffers({ ...this.settings, shared_buffers: blocks }),
      ),
      memory: curveOf((blocks) => this.demand.missesInMemory(blocks)),
    };
  }

  /** A page gets one image between two checkpoints, and a checkpoint comes when the WAL has reached its size. */
  private walBytes(): number[] {
    const weights = this.statements.map(({ calls }) => calls);
    let bytes = this.counters.map(({ walBytes }) => walBytes);
    for (let round = 0; round < CHECKPOINT_ROUNDS && sum(bytes) > 0; round++) {
      const callsBetween =
        (checkpointBytes(this.settings) * sum(weights)) / sum(bytes.map((each, at) => each * weights[at]!));
      const first = this.demand.firstRequests(callsBetween);
      bytes = this.counters.map(({ walBytes, walImageBytes, walImages }, at) =>
        walImages > 0
          ? walBytes - walImageBytes * Math.max(0, 1 - first.over(this.statements[at]!) / walImages)
          : walBytes,
      );
    }
    return bytes;
  }
}

/** The statements of a transaction share its BEGIN and its COMMIT. */
function roundTripsOf({ variants: [query] }: Sampled): number {
  return 1 + (query!.transaction ? 2 / query!.transaction.length : 0);
}

/** The caches as one call might find them. What shared buffers hold is among what memory holds. */
function settled(regions: Regions, inBuffers: Chances, inMemory: Chances, call: number): CacheState {
  return (_, file) => {
    const isIn = (misses: Chances) => (block: number) =>
      uniform(mix(call, file!.blocks), block) >= misses.of(...regions.placeOf(file!, block));
    return { inSharedBuffers: isIn(inBuffers), inPageCache: isIn(inMemory) };
  };
}

function weighted(all: readonly Counters[], weights: readonly number[]): Counters {
  const [mean, total] = [zeroCounters(), sum(weights)];
  for (const name of COUNTER_NAMES) mean[name] = sum(all.map((each, at) => each[name] * weights[at]!)) / total;
  return mean;
}
