/**
 * Gather and Gather Merge, for ExecGather() in nodeGather.c and ExecGatherMerge() in nodeGatherMerge.c.
 *
 * Each parallel worker is a Backend, and sequential and bitmap heap scans run in all of them (see parallel.ts). The leader
 * alone runs the rest of the plan below: CPU work on rows, and index scans. A formula estimates how much sooner the
 * processes would finish that together, as far as the cores, the device and the I/O workers allow.
 */
import type { Assumption } from "../../../common/assumption";
import type { Gather } from "../../../planner/plan";
import { plansIn } from "../../../planner/plan-walk";
import { COUNTER_NAMES, elapsedUs, readsOf, TIME_COUNTERS, type Counters } from "../../../engine/counters";
import { Participants } from "../../parallel";
import { Node, type Details, type Instrumentation } from "../node";
import { inputRows, type Operator } from "../operator";

export const gather: Operator<Gather> = {
  rows: inputRows,
  init: (plan, { execution, inputs }) => new GatherNode(execution, plan, inputs(plan.input)),
};

/** A device counts as one that seeks if a random request takes this many times as long as a sequential one. */
const SEEKING_RATIO = 10;
const UNSORTED_REQUESTS: Assumption = {
  text: "The disk seeks between the parallel workers' requests in the order of their arrival. A real one sorts them, so this time is an upper bound.",
  source: "the simulator",
};

class GatherNode extends Node<Gather> {
  private readonly workers = Math.min(
    this.plan.workers,
    this.execution.settings.max_parallel_workers,
    this.execution.settings.max_worker_processes,
  );
  private readonly participants = Math.max(
    1,
    this.workers + Number(this.execution.settings.parallel_leader_participation),
  );
  private parallel: Participants | undefined;
  /** The times of what the leader ran alone, as it took them and as estimated for all the participants. */
  private readonly tally = { serialUs: 0, parallelUs: 0, serialIoUs: 0, parallelIoUs: 0 };

  protected override begin(): void {
    super.begin();
    const { backend, host, planRows } = this.execution;
    if (this.workers > 0) backend.spend(host.parallelLaunchUs);
    if (this.participants > 1) this.parallel ??= new Participants(this.execution, this.participants);
    const text =
      "Parallel workers are simulated for sequential and bitmap heap scans. The time of other nodes is divided among them, as far as the cores and the device allow.";
    planRows.dataReader.assume({ text, source: "the simulator" });
    const { readLatencyUs, sequentialLatencyUs } = this.execution.conditions.device;
    if (this.parallel && readLatencyUs > SEEKING_RATIO * sequentialLatencyUs)
      planRows.dataReader.assume(UNSORTED_REQUESTS);
  }

  protected produce(wanted: number): number {
    const { execution, participants, tally } = this;
    const { usage, undivided } = execution;
    const before = usage.totals();
    const undividedBefore = { ...undivided };
    execution.participants = participants;
    execution.parallel = this.parallel;
    const rows = this.children[0]!.next(wanted);
    if (rows < wanted) this.parallel?.waitForWorkers();
    execution.participants = 1;
    execution.parallel = undefined;

    const serial = usage.since(before);
    for (const name of COUNTER_NAMES)
      serial[name] = Math.max(0, serial[name] - undivided[name] + undividedBefore[name]);
    const [serialUs, parallelUs] = [elapsedUs(serial), this.parallelUs(serial)];
    for (const key of TIME_COUNTERS) usage.addEstimate({ [key]: serial[key] * (parallelUs / (serialUs || 1) - 1) });
    // Every process waits while the device holds them all back, and EXPLAIN adds their waits up.
    const waitedUs = Math.max(0, parallelUs - this.parallelCpuUs(serial)) * participants;
    const ioUs = serial.ioTimeUs > 0 ? Math.max(serial.ioTimeUs, waitedUs) : 0;
    usage.addEstimate({ ioTimeUs: ioUs - serial.ioTimeUs });
    tally.serialUs += serialUs;
    tally.parallelUs += parallelUs;
    tally.serialIoUs += serial.ioTimeUs;
    tally.parallelIoUs += ioUs;
    execution.backend.spend(((rows * this.workers) / participants) * execution.host.gatherRowUs);
    return rows;
  }

  /** CPU time and waits are divided, but no number of processes gets past the device's caps. */
  private parallelUs(serial: Counters): number {
    const { participants } = this;
    const { device, settings } = this.execution.conditions;
    const depth = (serial.deviceResponseUs - serial.deviceQueuedUs) / (serial.deviceBusyUs || 1);
    // The device's latency grows with the requests in service, and each participant adds `depth` of them.
    const slowdown = 1 + ((participants - 1) * depth) / (device.parallelism + Math.max(0, depth - 1));
    const waitUs = serial.deviceWaitUs + serial.handoffUs;
    const isLimitedByIoWorkers = settings.io_method === "worker" && serial.workerQueueUs > waitUs;
    const boundUs = Math.max(
      this.parallelCpuUs(serial) + (isLimitedByIoWorkers ? waitUs : (waitUs * slowdown) / participants),
      serial.deviceBytes / device.maxMbPerSecond,
      (serial.deviceRequests / device.maxIops) * 1e6,
    );
    return Math.min(elapsedUs(serial), boundUs);
  }

  /** The time that the CPU work takes on the cores that there are. The I/O workers' copying and checksums need them too. */
  private parallelCpuUs(serial: Counters): number {
    const { host, settings } = this.execution;
    const ownUs = serial.cpuUs + serial.pageCacheUs;
    const workersUs =
      settings.io_method === "worker"
        ? Math.min(readsOf(serial), serial.streamIoBlocks) * (host.copyBlockUs + host.checksumBlockUs)
        : 0;
    return Math.max(ownUs / this.participants, (ownUs + workersUs) / settings["scanlens.cpus"]);
  }

  /** Scales the times of the nodes below, and gives each that runs in every participant a loop for each. */
  override instrumentation(): Instrumentation {
    const { serialUs, parallelUs, serialIoUs, parallelIoUs } = this.tally;
    const scaled = (run: Instrumentation): Instrumentation => ({
      ...run,
      loops: run.loops * (plansIn(run.plan).some((plan) => plan.parallelAware) ? this.participants : 1),
      timeUs: run.undividedUs + ((run.timeUs - run.undividedUs) * parallelUs) / (serialUs || 1),
      ioTimeUs: run.undividedIoUs + ((run.ioTimeUs - run.undividedIoUs) * parallelIoUs) / (serialIoUs || 1),
      children: run.children.map(scaled),
    });
    const run = super.instrumentation();
    return { ...run, children: run.children.map(scaled) };
  }

  override end(): void {
    super.end();
    this.parallel?.end();
  }

  protected override sums(): object[] {
    return [this.tally];
  }

  protected override details(): Details {
    return { "Workers Launched": this.workers };
  }
}
