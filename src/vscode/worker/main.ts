/** The worker thread's entry point. */
import { parentPort, workerData } from "node:worker_threads";
import { loadParser } from "../../workspace";
import { askThrough, Files } from "./files";
import { runJob } from "./jobs";
import type { FileChannel, Request, Response } from "./protocol";

const parserLoaded = loadParser();
const files = new Files(askThrough(workerData as FileChannel));

function send(response: Response): void {
  parentPort?.postMessage(response);
}

async function respond(request: Request): Promise<Response> {
  const { id } = request;
  try {
    await parserLoaded;
    const output = await runJob(request, (soFar) => send({ id, output: soFar, isFinal: false }), files);
    return { id, output, isFinal: true };
  } catch (error) {
    return { id, error: error instanceof Error ? error : new Error(String(error)) };
  }
}

parentPort?.on("message", (request: Request) => {
  void respond(request).then(send);
});
