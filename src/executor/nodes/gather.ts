/**
 * nodeGather.c and nodeGatherMerge.c in PostgreSQL 18. The plan below runs once, as if in one process. Its time is then
 * divided among the processes, as far as the cores, the device and the I/O workers allow.
 */
import type { Gather } from "../../planner/plan";
import { plansIn } from "../../planner/plan-walk";
import { elapsedUs, readsOf, type Counters } from "../../engine/counters";
import { Node, type Details, type Instrumentation } from "./node";

const TIMES = ["deviceWaitUs", "pageCacheUs", "handoffUs", "cpuUs"] as const;

export class GatherNode extends Node<Gather> {
  private readonly workers = Math.min(
    this.plan.workers,
    this.execution.settings.max_parallel_workers,
    this.execution.settings.max_worker_processes,
  );
  private readonly participants = Math.max(
    1,
    this.workers + Number(this.execution.settings.parallel_leader_participation),
  );
  private readonly tally = { serialUs: 0, parallelUs: 0, serialIoUs: 0, parallelIoUs: 0 };

  protected override begin(): void {
    super.begin();
    const { backend, host, contents } = this.execution;
    if (this.workers > 0) backend.spend(host.parallelLaunchUs);
    const text =
      "A parallel plan is simulated as one process, whose time is divided among the workers as far as the cores and the device allow.";
    contents.beliefs.assume({ text, source: "the simulator" });
  }

  protected produce(wanted: number): number {
    const { execution, participants, tally } = this;
    const { counters } = execution.backend;
    const before = { ...counters };
    execution.participants = participants;
    const rows = this.children[0]!.next(wanted);
    execution.participants = 1;

    const gained = { ...counters };
    for (const key of Object.keys(gained) as (keyof Counters)[]) gained[key] -= before[key];
    const [serialUs, parallelUs] = [elapsedUs(gained), this.sharedUs(gained)];
    for (const key of TIMES) counters[key] = before[key] + (gained[key] * parallelUs) / (serialUs || 1);
    // Every process waits while the device holds them all back, and EXPLAIN adds their waits up.
    const waitedUs = Math.max(0, parallelUs - this.busyUs(gained)) * participants;
    const ioUs = gained.ioTimeUs > 0 ? Math.max(gained.ioTimeUs, waitedUs) : 0;
    counters.ioTimeUs = before.ioTimeUs + ioUs;
    tally.serialUs += serialUs;
    tally.parallelUs += parallelUs;
    tally.serialIoUs += gained.ioTimeUs;
    tally.parallelIoUs += ioUs;
    execution.backend.spend(((rows * this.workers) / participants) * execution.host.gatherRowUs);
    return rows;
  }

  private sharedUs(gained: Counters): number {
    const { participants } = this;
    const { device, settings } = this.execution.conditions;
    const depth = (gained.deviceResponseUs - gained.deviceQueuedUs) / (gained.deviceBusyUs || 1);
    const slowdown = 1 + ((participants - 1) * depth) / (device.parallelism + Math.max(0, depth - 1));
    const waitUs = gained.deviceWaitUs + gained.handoffUs;
    const sharesWorkers = settings.io_method === "worker" && gained.workerQueueUs > waitUs;
    const sharedUs = Math.max(
      this.busyUs(gained) + (sharesWorkers ? waitUs : (waitUs * slowdown) / participants),
      gained.deviceBytes / device.maxMbPerSecond,
      (gained.deviceRequests / device.maxIops) * 1e6,
    );
    return Math.min(elapsedUs(gained), sharedUs);
  }

  /** The I/O workers' copying and checksums need cores too. */
  private busyUs(gained: Counters): number {
    const { host, settings } = this.execution;
    const ownUs = gained.cpuUs + gained.pageCacheUs;
    const workersUs =
      settings.io_method === "worker"
        ? Math.min(readsOf(gained), gained.streamIoBlocks) * (host.copyBlockUs + host.checksumBlockUs)
        : 0;
    return Math.max(ownUs / this.participants, (ownUs + workersUs) / settings["scanlens.cpus"]);
  }

  override instrumentation(): Instrumentation {
    const { serialUs, parallelUs, serialIoUs, parallelIoUs } = this.tally;
    const shared = (run: Instrumentation): Instrumentation => ({
      ...run,
      loops: run.loops * (plansIn(run.plan).some((plan) => plan.parallelAware) ? this.participants : 1),
      timeUs: (run.timeUs * parallelUs) / (serialUs || 1),
      ioTimeUs: (run.ioTimeUs * parallelIoUs) / (serialIoUs || 1),
      children: run.children.map(shared),
    });
    const run = super.instrumentation();
    return { ...run, children: run.children.map(shared) };
  }

  protected override sums(): object[] {
    return [this.tally];
  }

  protected override details(): Details {
    return { "Workers Launched": this.workers };
  }
}
