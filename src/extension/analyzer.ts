/** Runs jobs in a worker thread, so that no simulation blocks the editor. */
import { Worker } from "node:worker_threads";
import type { CancellationToken } from "vscode";
import type { Context, JobName, Jobs, Request, Response } from "./worker/protocol";

export class Analyzer {
  private worker?: Worker;
  private readonly waiting = new Map<number, (response: Response) => void>();
  private nextId = 0;

  constructor(private readonly workerPath: string) {}

  /** Undefined once the token is cancelled. Rejects only for a fault of ours. */
  async run<Name extends JobName>(
    job: Name,
    input: Jobs[Name]["input"],
    context: Context,
    token: CancellationToken,
  ): Promise<Jobs[Name]["output"] | undefined> {
    const cancelFlag = new Int32Array(new SharedArrayBuffer(Int32Array.BYTES_PER_ELEMENT));
    const listener = token.onCancellationRequested(() => Atomics.store(cancelFlag, 0, 1));
    const response = await this.send({ id: this.nextId++, job, input, context, cancelFlag });
    listener.dispose();
    if (token.isCancellationRequested) return undefined;
    if ("error" in response) throw response.error;
    return response.output;
  }

  dispose(): void {
    void this.worker?.removeAllListeners("exit").terminate();
  }

  private send(request: Request): Promise<Response> {
    return new Promise((resolve) => {
      this.waiting.set(request.id, resolve);
      (this.worker ??= this.start()).postMessage(request);
    });
  }

  private settle(response: Response): void {
    this.waiting.get(response.id)?.(response);
    this.waiting.delete(response.id);
  }

  /** A worker that dies fails its jobs, and the next job starts another. */
  private start(): Worker {
    let error = new Error("the worker thread stopped");
    return new Worker(this.workerPath)
      .on("message", (response: Response) => this.settle(response))
      .on("error", (cause) => (error = cause))
      .on("exit", () => {
        this.worker = undefined;
        for (const id of this.waiting.keys()) this.settle({ id, error });
      });
  }
}
