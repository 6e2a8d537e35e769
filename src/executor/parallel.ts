/**
 * The processes of a parallel plan, as in execParallel.c: the leader and its workers, each a Backend of the same server.
 *
 * A Parallel Seq Scan or Parallel Bitmap Heap Scan runs in all of them, a page at a time. Every other node returns its
 * rows in bulk and cannot be paused, so the leader runs it alone, and Gather divides its time (see gather.ts).
 */
import { Backend } from "../engine/backend";
import { stepEarliest, type Client } from "../engine/clients";
import { COUNTER_NAMES, type Counters } from "../engine/counters";
import type { BlockReader, NextBlock } from "../engine/postgres/read-stream";
import type { Server } from "../engine/server";
import type { Usage } from "../sampling/usage";

/** The leader's side of a running query. */
interface Leader {
  server: Server;
  backend: Backend;
  usage: Usage;
  undivided: Counters;
}

/** How a scan reads its pages, in one backend or in several. */
export interface PageReader {
  /** Reads a page, and spends the CPU time for its rows. Returns false if there is none left. */
  readPage(): boolean;
  end(): void;
}

export interface SharedScan {
  /** Begins the stream of one backend. */
  beginReading(backend: Backend, nextBlock: NextBlock): BlockReader;
  /** Gives a backend its next run of pages, and returns their blocks one by one. */
  takeChunk(): NextBlock;
  pageUs: number;
}

export class Participants {
  /** A leader that does not take part only sleeps, so its Backend then stands for the first worker. */
  private readonly workers: Backend[];
  /** The leader's time when the workers last ran. */
  private pausedAtUs: number;

  constructor(
    private readonly execution: Leader,
    count: number,
  ) {
    const { server, backend: leader, usage } = execution;
    this.workers = Array.from({ length: count - 1 }, () => new Backend(server, leader.process.settings, leader));
    for (const { counters } of this.workers) usage.addWorker(counters);
    this.pausedAtUs = leader.process.nowUs;
  }

  /** Runs work whose time is not to be divided: a shared scan, or what only one process does. */
  together(work: () => void): void {
    const { backend: leader, usage, undivided } = this.execution;
    // What the leader has run alone since the last time stands for the work of every process.
    for (const worker of this.workers) worker.spend(leader.process.nowUs - this.pausedAtUs);
    const before = usage.totals();
    work();
    const gained = usage.since(before);
    for (const name of COUNTER_NAMES) undivided[name] += gained[name];
    this.pausedAtUs = leader.process.nowUs;
  }

  /** Each process has a stream of its own, and whichever is ready first reads its next page. */
  beginScan(scan: SharedScan): PageReader {
    const { server, backend: leader } = this.execution;
    const clients = [leader, ...this.workers].map((backend) => scanClient(backend, scan));
    let running = clients;
    return {
      readPage: () => {
        while (running.length > 0) {
          const finished = stepEarliest(server, running);
          if (!finished) return true;
          running = running.filter((client) => client !== finished);
        }
        return false;
      },
      end: () => clients.forEach(({ stream }) => stream.end()),
    };
  }

  /** WaitForParallelWorkersToFinish() */
  waitForWorkers(): void {
    const { process } = this.execution.backend;
    this.together(() => {
      for (const worker of this.workers) process.spendOnHandoff(process.until(worker.process.nowUs));
    });
  }

  end(): void {
    this.waitForWorkers();
    for (const worker of this.workers) worker.end();
  }
}

function scanClient(backend: Backend, scan: SharedScan): Client & { stream: BlockReader } {
  let nextInChunk: NextBlock = () => undefined;
  const stream = scan.beginReading(backend, () => nextInChunk() ?? (nextInChunk = scan.takeChunk())());
  return {
    backend,
    stream,
    nextRead: () => stream.nextRead,
    step: () => {
      if (stream.next() === undefined) return false;
      backend.spend(scan.pageUs);
      return true;
    },
  };
}
