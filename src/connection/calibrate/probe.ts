/** Measures a device without fio, by timing writes and direct reads of a scratch file. */
import { randomBytes, randomUUID } from "node:crypto";
import { once } from "node:events";
import { constants } from "node:fs";
import { open, rm, statfs, type FileHandle } from "node:fs/promises";
import { join } from "node:path";
import process from "node:process";
import { setTimeout as sleep } from "node:timers/promises";
import { Worker } from "node:worker_threads";
import { formatBytes } from "../../report/format";
import { fitFio } from "../../settings/fio";
import { BLOCK_BYTES, type DeviceProfile, type JsonObject } from "../../settings/profile";
import { cancelled, fileError, LiveError } from "../error";
import type { Task } from "../task";

export interface ProbeOptions extends Task {
  fileBytes?: number;
  /** For each job. */
  jobMs?: number;
}

const MB = 2 ** 20;
export const PROBE_FILE_BYTES = 1024 * MB;
const SYNCED_BYTES = 64 * MB;
const JOB_MS = 2000;
const TMPFS = 0x01021994;
const WRITING_SHARE = 0.3;

const JOBS = [
  ...[1, 4, 16].map((depth) => ({ rw: "randread", bytes: BLOCK_BYTES, depth })),
  ...[1, 8].map((depth) => ({ rw: "read", bytes: 16 * BLOCK_BYTES, depth })),
];

/**
 * Node's own pool has four threads, so each request in flight gets a thread here. Direct I/O needs an aligned buffer,
 * which only WebAssembly's memory is sure to be. The readers share a cursor, so that "read" stays sequential.
 */
const READER = `
  const { readSync } = require("node:fs");
  const { parentPort, workerData: { fd, rw, bytes, slots, shared } } = require("node:worker_threads");
  const buffer = new Uint8Array(new WebAssembly.Memory({ initial: Math.ceil(bytes / 65536) }).buffer);
  const [PHASE, CURSOR] = [0, 1];
  parentPort.postMessage("ready");
  Atomics.wait(shared, PHASE, 0);
  const start = performance.now();
  let reads = 0;
  do {
    const slot = rw === "read" ? Atomics.add(shared, CURSOR, 1) % slots : Math.floor(Math.random() * slots);
    readSync(fd, buffer, 0, bytes, slot * bytes);
    reads++;
  } while (Atomics.load(shared, PHASE) === 1);
  parentPort.postMessage(reads / (performance.now() - start) * 1000);`;

/** The file has no name once it is open, so nothing is left behind, however this ends. */
export async function probeDevice(folder: string, options: ProbeOptions = {}): Promise<DeviceProfile> {
  const { fileBytes = PROBE_FILE_BYTES, signal, onProgress } = options;
  if (process.platform !== "linux") throw new LiveError("file", "direct reads need Linux here; use fio instead");
  const path = join(folder, `.scanlens-probe-${randomUUID()}`);
  const files: FileHandle[] = [];
  try {
    await checkFolder(folder, fileBytes);
    try {
      files.push(await open(path, "wx", 0o600));
      files.push(await open(path, constants.O_RDONLY | constants.O_DIRECT));
    } finally {
      await rm(path, { force: true });
    }
    const writeMbPerSecond = await fill(files[0]!, fileBytes, options);
    const flushLatencyUs = await timedFlush(files[0]!, options);
    const jobs = [];
    for (const [done, job] of JOBS.entries()) {
      const text = `Timing ${job.rw === "read" ? "sequential" : "random"} reads, ${job.depth} at a time`;
      onProgress?.({ text, share: WRITING_SHARE + ((1 - WRITING_SHARE) * done) / JOBS.length });
      jobs.push(await timed(files[1]!.fd, job, { ...options, fileBytes }));
    }
    const source = `timed by writes and direct reads of a ${formatBytes(fileBytes)} file`;
    return { ...fitFio({ jobs }, "measured device"), source, writeMbPerSecond, flushLatencyUs };
  } catch (error) {
    if (signal?.aborted) throw cancelled();
    if ((error as NodeJS.ErrnoException).code === "EINVAL")
      throw new LiveError("file", `the file system of ${folder} does not allow direct reads`);
    throw fileError(`use a scratch file in ${folder}`, error);
  } finally {
    await Promise.all(files.map((file) => file.close()));
  }
}

async function checkFolder(folder: string, fileBytes: number): Promise<void> {
  const { type, bavail, bsize } = await statfs(folder);
  if (type === TMPFS) throw new LiveError("file", `${folder} is in memory, not on a device`);
  // A database may live there, and must not find the disk full.
  if (bavail * bsize < 2 * fileBytes)
    throw new LiveError(
      "file",
      `${folder} has ${formatBytes(bavail * bsize)} free, less than twice the scratch file's ${formatBytes(fileBytes)}`,
    );
}

/** Random bytes, since some storage keeps zeros and repeats without writing them. Gives the MB a second that it reached. */
async function fill(file: FileHandle, fileBytes: number, { signal, onProgress }: Task): Promise<number> {
  let writingMs = 0;
  for (let written = 0; written < fileBytes; written += MB) {
    signal?.throwIfAborted();
    if (written % (16 * MB) === 0)
      onProgress?.({ text: "Writing a scratch file", share: (WRITING_SHARE * written) / fileBytes });
    const bytes = randomBytes(MB);
    const start = performance.now();
    await file.writeFile(bytes);
    // The kernel would otherwise write in the background, while the next bytes are drawn.
    if ((written + MB) % SYNCED_BYTES === 0 || written + MB >= fileBytes) await file.sync();
    writingMs += performance.now() - start;
  }
  return fileBytes / writingMs / 1000;
}

/** The mean time to overwrite a block and flush it, as a commit does in a WAL segment. */
async function timedFlush(file: FileHandle, { jobMs = JOB_MS, signal }: ProbeOptions): Promise<number> {
  const [block, start] = [randomBytes(BLOCK_BYTES), performance.now()];
  let flushes = 0;
  do {
    signal?.throwIfAborted();
    await file.write(block, 0, BLOCK_BYTES, (flushes++ * BLOCK_BYTES) % MB);
    await file.datasync();
  } while (performance.now() - start < jobMs);
  return (1000 * (performance.now() - start)) / flushes;
}

/** Gives the job as fio would report it. */
async function timed(
  fd: number,
  job: (typeof JOBS)[number],
  options: ProbeOptions & { fileBytes: number },
): Promise<JsonObject> {
  const { rw, bytes, depth } = job;
  const shared = new Int32Array(new SharedArrayBuffer(8));
  const workerData = { fd, rw, bytes, slots: Math.floor(options.fileBytes / bytes), shared };
  const readers = Array.from({ length: depth }, () => new Worker(READER, { eval: true, workerData }));
  const messages = (): Promise<unknown[][]> => Promise.all(readers.map((reader) => once(reader, "message")));
  const enterPhase = (phase: number): void => {
    Atomics.store(shared, 0, phase);
    Atomics.notify(shared, 0);
  };
  try {
    await messages();
    enterPhase(1);
    const ended = sleep(options.jobMs ?? JOB_MS, undefined, { signal: options.signal }).finally(() => enterPhase(2));
    const [rates] = await Promise.all([messages(), ended]);
    const iops = rates.reduce((sum, [rate]) => sum + Number(rate), 0);
    return {
      "job options": { rw, direct: "1" },
      read: { iops, bw_bytes: iops * bytes, lat_ns: { mean: (1e9 * depth) / iops } },
    };
  } finally {
    await Promise.all(readers.map((reader) => reader.terminate()));
  }
}
