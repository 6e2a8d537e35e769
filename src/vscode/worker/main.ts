/**
 * The worker thread's entry point. It answers each request from analyzer.ts with one Workspace, whose caches last as
 * long as the thread.
 */
import { parentPort, workerData } from "node:worker_threads";
import { Workspace } from "../../workspace";
import { askThrough, Files } from "./files";
import { runJob } from "./jobs";
import type { FileChannel, Request, Response } from "./protocol";

const opened = Workspace.open();
// eslint-disable-next-line no-restricted-syntax -- The thread's entry point owns what lives as long as the thread.
const files = new Files(askThrough(workerData as FileChannel));

function send(response: Response): void {
  parentPort?.postMessage(response);
}

async function respond(request: Request): Promise<Response> {
  const { id } = request;
  try {
    const output = await runJob(request, await opened, (soFar) => send({ id, output: soFar, isFinal: false }), files);
    return { id, output, isFinal: true };
  } catch (error) {
    return { id, error: error instanceof Error ? error : new Error(String(error)) };
  }
}

parentPort?.on("message", (request: Request) => {
  void respond(request).then(send);
});
