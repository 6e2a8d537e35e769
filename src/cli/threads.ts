/**
 * Runs a list of tasks on every core. Each thread reads the script for itself, and claims tasks through shared memory.
 * The main thread goes forwards and the others backwards, so that neighbours, which often share tables, stay together.
 */
import { availableParallelism, freemem } from "node:os";
import { performance } from "node:perf_hooks";
import { setImmediate } from "node:timers/promises";
import { parentPort, Worker } from "node:worker_threads";
import type { Assignments } from "../settings/settings";
import { inOrder, Workspace, type Environment, type Source } from "../workspace";
import { readText } from "./files";
import { TASKS, type Results, type Task, type TaskOptions } from "./tasks";

/** A thread takes about this long to start and describe its tables, so it needs at least as much work. */
const START_MS = 1500;
/** About the most that a thread's caches grow to. */
const THREAD_BYTES = 512 * 2 ** 20;

/** What another thread is given. Its queries are named by their ordinals. */
export interface Share {
  name: keyof Results;
  tasks: Task<number>[];
  options: TaskOptions;
  sources: readonly Source[];
  environment: Omit<Environment, "readFile" | "parameters">;
  parameters: Assignments;
  claims: Int32Array;
  last: number;
}

/** Yields the results in the order of the tasks, whose queries must be of one script. */
export async function* inParallel<Name extends keyof Results>(
  workspace: Workspace,
  name: Name,
  tasks: readonly Task[],
  options: TaskOptions,
): AsyncGenerator<[result: Results[Name], at: number]> {
  const claims = new Int32Array(new SharedArrayBuffer(tasks.length * Int32Array.BYTES_PER_ELEMENT));
  const results = new Map<number, Results[Name]>();
  const run = (at: number): Results[Name] => TASKS[name](workspace, tasks[at]!, options);
  const threads = new Set<Worker>();
  const startMs = performance.now();
  let [next, hasStarted] = [0, false];
  let wake = (): void => undefined;

  function startThreads(): void {
    const spentMs = performance.now() - startMs;
    const left = tasks.length - next;
    const worthwhile = spentMs < START_MS / 3 ? 0 : (spentMs * left) / next / (2 * START_MS);
    const count = Math.floor(Math.min(worthwhile, left - 1, availableParallelism() - 1, freemem() / THREAD_BYTES));
    for (let nth = 1; nth <= count; nth++) {
      const last = next + Math.ceil((left * nth) / count) - 1;
      const thread = new Worker(__filename, { workerData: { ...shareOf(tasks), name, options, claims, last } });
      thread.on("message", ([at, result]: [number, Results[Name]]) => {
        results.set(at, result);
        wake();
      });
      // The main thread repeats a task that has failed, and so reports the fault itself.
      thread.on("error", () => undefined);
      thread.on("exit", () => {
        threads.delete(thread);
        wake();
      });
      threads.add(thread);
      hasStarted = true;
    }
  }

  try {
    for (let at = 0; at < tasks.length; at++) {
      while (!results.has(at)) {
        if (next < tasks.length) {
          if (claim(claims, next)) results.set(next, run(next));
          next += 1;
          if (hasStarted) await setImmediate();
          else startThreads();
        } else if (threads.size > 0) await new Promise<void>((resolve) => (wake = resolve));
        else results.set(at, run(at));
      }
      yield [results.get(at)!, at];
      results.delete(at);
    }
  } finally {
    for (const thread of threads) void thread.terminate();
  }
}

function shareOf(tasks: readonly Task[]): Pick<Share, "tasks" | "sources" | "environment" | "parameters"> {
  const { sources, environment } = tasks[0]!.query.input;
  const { settings, overrides, schema, budget, nowMs, parameters } = environment;
  return {
    tasks: tasks.map((task) => ({ ...task, query: task.query.ordinal })),
    sources,
    environment: { settings, overrides, schema, budget, nowMs },
    parameters: parameters?.("") ?? [],
  };
}

function claim(claims: Int32Array, at: number): boolean {
  return Atomics.exchange(claims, at, 1) === 0;
}

/** All that another thread does. */
export async function runShare({
  name,
  tasks,
  options,
  sources,
  environment,
  parameters,
  claims,
  last,
}: Share): Promise<void> {
  const workspace = await Workspace.open();
  const script = workspace.read(sources, { ...environment, parameters: () => parameters, readFile: readText });
  const queries = new Map(inOrder(script.queries, script.changes).map((query) => [query.ordinal, query]));
  for (let back = 0; back < tasks.length; back++) {
    const at = (last - back + tasks.length) % tasks.length;
    const task = { ...tasks[at]!, query: queries.get(tasks[at]!.query)! };
    if (claim(claims, at)) parentPort!.postMessage([at, TASKS[name](workspace, task, options)]);
  }
}
