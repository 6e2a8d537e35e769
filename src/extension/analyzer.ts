/** Runs jobs in a worker thread, so that no simulation blocks the editor. */
import { Worker } from "node:worker_threads";
import type { CancellationToken } from "vscode";
import type { Context, JobName, Jobs, Output, Request, Response } from "./worker/protocol";

export class Analyzer {
  private worker?: Worker;
  private readonly waiting = new Map<number, (response: Response) => void>();
  private nextId = 0;

  constructor(private readonly workerPath: string) {}

  /** Undefined once the token is cancelled. Rejects only for a fault of ours. A long job tells what it has so far. */
  async run<Name extends JobName>(
    job: Name,
    input: Jobs[Name]["input"],
    context: Context,
    token: CancellationToken,
    onProgress?: (soFar: Jobs[Name]["output"]) => void,
  ): Promise<Jobs[Name]["output"] | undefined> {
    if (token.isCancellationRequested) return undefined;
    const cancelFlag = new Int32Array(new SharedArrayBuffer(Int32Array.BYTES_PER_ELEMENT));
    const listener = token.onCancellationRequested(() => Atomics.store(cancelFlag, 0, 1));
    const response = await this.send({ id: this.nextId++, job, input, context, cancelFlag }, (soFar) => {
      if (!token.isCancellationRequested) onProgress?.(soFar);
    });
    listener.dispose();
    if (Atomics.load(cancelFlag, 0) !== 0) return undefined;
    if ("error" in response) throw response.error;
    return response.output;
  }

  dispose(): void {
    void this.worker?.removeAllListeners("exit").terminate();
  }

  private send(request: Request, onProgress: (soFar: Output) => void): Promise<Response> {
    return new Promise((resolve) => {
      this.waiting.set(request.id, (response) => {
        if ("output" in response && !response.isFinal) return onProgress(response.output);
        this.waiting.delete(request.id);
        resolve(response);
      });
      (this.worker ??= this.start()).postMessage(request);
    });
  }

  private deliver(response: Response): void {
    this.waiting.get(response.id)?.(response);
  }

  /** A worker that dies fails its jobs, and the next job starts another. */
  private start(): Worker {
    let error = new Error("the worker thread stopped");
    return new Worker(this.workerPath)
      .on("message", (response: Response) => this.deliver(response))
      .on("error", (cause) => (error = cause))
      .on("exit", () => {
        this.worker = undefined;
        for (const id of this.waiting.keys()) this.deliver({ id, error });
      });
  }
}
