/** Reads that the backend does itself, with a blocking system call: all of them under io_method = sync. */
import type { BlockRange, Issued, Kernel, OpenFiles } from "../../linux/kernel";
import type { Machine } from "../../machine";
import { verifyUs, type Read } from "./method";

export class SyncIo {
  /** The backend's own descriptors. */
  readonly openFiles: OpenFiles = new Map();

  constructor(
    private readonly machine: Machine,
    private readonly kernel: Kernel,
  ) {}

  /** preadv */
  read(read: Read): void {
    const { clock, host, trace } = this.machine;
    clock.catchUp();
    const startUs = clock.nowUs;
    this.kernel.spend(host.systemCallUs);
    this.sleepOn(this.kernel.read(this.openFiles, read, clock.nowUs));
    this.kernel.spend(this.kernel.copyUs(read.blocks));
    clock.spendCpu(verifyUs(this.machine, read));
    read.doneAtUs = clock.nowUs;
    trace.noteRead(startUs, clock.nowUs);
  }

  /** posix_fadvise(POSIX_FADV_WILLNEED) */
  advise(range: BlockRange): void {
    const { clock, host } = this.machine;
    // Neon looks in its file cache's shared memory, and makes no call for a block that is there.
    if (!this.kernel.onNeon) this.kernel.spend(host.systemCallUs);
    this.kernel.spend(this.kernel.advise(range, clock.nowUs));
  }

  private sleepOn({ cpuUs, dataAtUs, resume }: Issued): void {
    const { clock } = this.machine;
    this.kernel.spend(cpuUs);
    clock.waitForDevice(dataAtUs);
    if (!resume) return;
    clock.catchUp();
    this.sleepOn(resume(clock.nowUs));
  }
}
