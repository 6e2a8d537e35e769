/**
 * One PostgreSQL server on one Linux machine: all that its backends share.
 *
 *   Backend   read stream ─► buffer manager ─► I/O handles
 *                                  │                │
 *   Server                    buffer pool      I/O workers ─► page cache, read-ahead ─► device
 */
import { resolveHost, type HostProfile } from "../settings/host";
import type { DeviceProfile } from "../settings/profile";
import type { Settings } from "../settings/settings";
import { Clock } from "./clock";
import { Cores } from "./cores";
import { Kernel } from "./linux/kernel";
import { startIoWorkers } from "./postgres/aio/worker";
import type { WorkerPool } from "./postgres/aio/worker-pool";
import { BufferPool } from "./postgres/buffer-pool";
import type { Machine } from "./process";

export class Server implements Machine {
  readonly host: HostProfile;
  readonly clock = new Clock();
  readonly bufferPool: BufferPool;
  /** It has the page cache and the device. */
  readonly kernel: Kernel;
  /** They get work only under io_method = worker. */
  readonly ioWorkers: WorkerPool;
  readonly cores: Cores;

  constructor(
    readonly settings: Settings,
    device: DeviceProfile,
  ) {
    this.host = resolveHost(settings);
    this.cores = new Cores(settings["scanlens.cpus"]);
    this.bufferPool = new BufferPool(settings.shared_buffers);
    this.kernel = new Kernel(this, device);
    this.ioWorkers = startIoWorkers(this, this.kernel);
  }

  /** Lets read-ahead and the I/O workers finish, so that the next backend starts on an idle machine. */
  runUntilIdle(): void {
    const { clock } = this;
    while (clock.nextEventAtUs < Infinity) clock.runNextEvent();
    clock.advanceTo(this.kernel.device.idleAtUs);
  }
}
