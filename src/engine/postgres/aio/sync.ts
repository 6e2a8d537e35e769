/**
 * Reads that the backend does itself, as in pgaio_io_perform_synchronously() in aio_io.c. Under io_method = sync, all
 * are.
 */
import type { BlockRange, ReadProgress, Kernel, OpenFiles } from "../../linux/kernel";
import type { Process } from "../../process";
import type { Read } from "./method";

export class SyncIo {
  /** The backend's own descriptors. */
  readonly openFiles: OpenFiles = new Map();

  constructor(
    private readonly process: Process,
    private readonly kernel: Kernel,
  ) {}

  /** preadv */
  read(read: Read): void {
    const { process } = this;
    const { host, trace } = process;
    process.catchUp();
    const startUs = process.nowUs;
    this.kernel.spend(process, host.systemCallUs);
    this.sleepOn(this.kernel.read(this.openFiles, read, process.nowUs));
    this.kernel.spend(process, this.kernel.copyUs(read.blocks) + read.writeFaultsUs);
    process.spendCpu(read.verifyUs);
    read.doneAtUs = process.nowUs;
    trace.noteRead(startUs, process.nowUs);
  }

  /** posix_fadvise(POSIX_FADV_WILLNEED) */
  advise(range: BlockRange): void {
    const { process } = this;
    const { host } = process;
    // Neon looks in its file cache's shared memory, and makes no call for a block that is there.
    if (!this.kernel.onNeon) this.kernel.spend(process, host.systemCallUs);
    this.kernel.spend(process, this.kernel.advise(range, process.nowUs));
  }

  private sleepOn({ cpuUs, dataAtUs, resume }: ReadProgress): void {
    const { process } = this;
    this.kernel.spend(process, cpuUs);
    process.waitForDevice(dataAtUs);
    if (!resume) return;
    process.catchUp();
    this.sleepOn(resume(process.nowUs));
  }
}
