/** The worker thread's entry point. */
import { parentPort } from "node:worker_threads";
import { loadParser } from "../../analysis";
import { runJob } from "./jobs";
import type { Request, Response } from "./protocol";

const parserLoaded = loadParser();

async function respond(request: Request): Promise<Response> {
  try {
    await parserLoaded;
    return { id: request.id, output: await runJob(request) };
  } catch (error) {
    return { id: request.id, error: error instanceof Error ? error : new Error(String(error)) };
  }
}

parentPort?.on("message", (request: Request) => {
  void respond(request).then((response) => parentPort?.postMessage(response));
});
