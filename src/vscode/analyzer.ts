/** Runs jobs in a worker thread, so that no simulation blocks the editor. */
import { MessageChannel, Worker } from "node:worker_threads";
import type { CancellationToken } from "vscode";
import type {
  Context,
  FileAccess,
  FileAnswer,
  FileChannel,
  FileRequest,
  FileRequests,
  JobName,
  Jobs,
  Output,
  Request,
  Response,
} from "./worker/protocol";

/** A working thread looks at its cancel flag many times a second. One that has not for this long is hung. */
const SILENCE_MS = 30_000;
/** From 2,048 on, V8 lets a heap grow to four times what is live, and not twice. */
const MEMORY_MB = 2000;
/** Far below the limit on open files. */
const FILES_AT_ONCE = 64;

export class Analyzer {
  private worker?: Worker;
  private watchdog?: NodeJS.Timeout;
  private readonly waiting = new Map<number, (response: Response | undefined) => void>();
  private readonly heartbeat = sharedCounter();
  private nextId = 0;

  /** `onLost` hears why a worker had to be replaced. */
  constructor(
    private readonly workerPath: string,
    private readonly readFile: (request: FileRequest, access: FileAccess) => Promise<FileAnswer>,
    private readonly onLost: (reason: string) => void,
    private readonly silenceMs = SILENCE_MS,
  ) {}

  /**
   * Undefined once the token is cancelled or the worker lost. Rejects only for a fault of ours. A long job tells what it
   * has so far.
   */
  async run<Name extends JobName>(
    job: Name,
    input: Jobs[Name]["input"],
    context: Context,
    token?: CancellationToken,
    onProgress?: (soFar: Jobs[Name]["output"]) => void,
  ): Promise<Jobs[Name]["output"] | undefined> {
    if (token?.isCancellationRequested) return undefined;
    const cancelFlag = sharedCounter();
    const listener = token?.onCancellationRequested(() => Atomics.store(cancelFlag, 0, 1));
    const request = { id: this.nextId++, job, input, context, cancelFlag, heartbeat: this.heartbeat };
    const response = await this.send(request, (soFar) => {
      if (!token?.isCancellationRequested) onProgress?.(soFar);
    });
    listener?.dispose();
    if (!response || Atomics.load(cancelFlag, 0) !== 0) return undefined;
    if ("error" in response) throw response.error;
    return response.output;
  }

  dispose(): void {
    clearInterval(this.watchdog);
    void this.worker?.removeAllListeners("exit").terminate();
  }

  private send(request: Request, onProgress: (soFar: Output) => void): Promise<Response | undefined> {
    return new Promise((resolve) => {
      this.waiting.set(request.id, (response) => {
        if (response && "output" in response && !response.isFinal) return onProgress(response.output);
        this.waiting.delete(request.id);
        resolve(response);
      });
      (this.worker ??= this.start()).postMessage(request);
    });
  }

  /** The channel closes when its worker ends. */
  private serveFiles(): FileChannel {
    const { port1, port2 } = new MessageChannel();
    const answered = sharedCounter();
    const answer = async ({ requests, access }: FileRequests): Promise<void> => {
      const answers: FileAnswer[] = [];
      for (let from = 0; from < requests.length; from += FILES_AT_ONCE) {
        const batch = requests.slice(from, from + FILES_AT_ONCE);
        answers.push(...(await Promise.all(batch.map((request) => this.readFile(request, access)))));
        Atomics.add(this.heartbeat, 0, 1);
      }
      port1.postMessage(answers);
      Atomics.store(answered, 0, 1);
      Atomics.notify(answered, 0);
    };
    port1.on("message", (requests: FileRequests) => void answer(requests));
    return { port: port2, answered };
  }

  /** A worker that dies or hangs ends its jobs, and the next job starts another. */
  private start(): Worker {
    let reason = "it stopped";
    let lastBeat: number | undefined;
    const channel = this.serveFiles();
    const worker = new Worker(this.workerPath, {
      workerData: channel,
      transferList: [channel.port],
      resourceLimits: { maxOldGenerationSizeMb: MEMORY_MB },
    });
    this.watchdog = setInterval(() => {
      const beat = this.waiting.size > 0 ? Atomics.load(this.heartbeat, 0) : undefined;
      if (beat !== undefined && beat === lastBeat) {
        reason = "it stopped answering";
        void worker.terminate();
      }
      lastBeat = beat;
    }, this.silenceMs);
    return worker
      .on("message", (response: Response) => {
        Atomics.add(this.heartbeat, 0, 1);
        this.waiting.get(response.id)?.(response);
      })
      .on("error", (error) => (reason = error.message))
      .on("exit", () => {
        clearInterval(this.watchdog);
        this.worker = undefined;
        for (const end of this.waiting.values()) end(undefined);
        this.onLost(reason);
      });
  }
}

function sharedCounter(): Int32Array {
  return new Int32Array(new SharedArrayBuffer(Int32Array.BYTES_PER_ELEMENT));
}
