/** The worker thread's entry point. */
import { parentPort } from "node:worker_threads";
import { loadParser } from "../../analysis";
import { runJob } from "./jobs";
import type { Request, Response } from "./protocol";

const parserLoaded = loadParser();

function send(response: Response): void {
  parentPort?.postMessage(response);
}

async function respond(request: Request): Promise<Response> {
  const { id } = request;
  try {
    await parserLoaded;
    const output = await runJob(request, (soFar) => send({ id, output: soFar, isFinal: false }));
    return { id, output, isFinal: true };
  } catch (error) {
    return { id, error: error instanceof Error ? error : new Error(String(error)) };
  }
}

parentPort?.on("message", (request: Request) => {
  void respond(request).then(send);
});
