/** What the long commands have in common at a terminal: progress, Ctrl-C and questions. */
import process from "node:process";
import { createInterface } from "node:readline/promises";
import { Writable } from "node:stream";
import { MeasureError } from "../../workspace";
import { LiveError, type Progress, type Task } from "../../connection";
import { UsageError } from "../command";
import { complain } from "../terminal";

const INTERRUPTED = 130;
const CLEAR_LINE = "\r\u001b[K";

export function canAsk(): boolean {
  return process.stdin.isTTY && process.stderr.isTTY;
}

/**
 * Runs a command that talks to a server or a device. Its expected failures become usage errors, and Ctrl-C becomes exit
 * status 130.
 */
export async function reporting(work: () => Promise<number>): Promise<number> {
  try {
    return await work();
  } catch (cause) {
    if (!(cause instanceof LiveError || cause instanceof MeasureError)) throw cause;
    if (!(cause instanceof LiveError && cause.kind === "cancelled")) throw new UsageError(cause.message, { cause });
    complain("scanlens: cancelled");
    return INTERRUPTED;
  }
}

/** Runs the work with a line of progress on stderr. Ctrl-C cancels it, and a second one ends the process. */
export async function asTask<T>(work: (task: Task) => Promise<T>): Promise<T> {
  const controller = new AbortController();
  const abort = (): void => controller.abort();
  const show = (line: string): unknown => process.stderr.isTTY && process.stderr.write(CLEAR_LINE + line);
  const onProgress = ({ text, share }: Progress): void =>
    void show(`${Math.round(100 * share)}% ${text.replace(/\p{Cc}/gu, " ")}`.slice(0, process.stderr.columns - 1));
  process.once("SIGINT", abort).once("SIGTERM", abort);
  try {
    return await work({ signal: controller.signal, onProgress });
  } finally {
    process.off("SIGINT", abort).off("SIGTERM", abort);
    show("");
  }
}

export async function ask(question: string, { secret = false } = {}): Promise<string> {
  const output = secret ? new Writable({ write: (_chunk, _encoding, done) => done() }) : process.stderr;
  const lines = createInterface({ input: process.stdin, output, terminal: true });
  if (secret) process.stderr.write(question);
  try {
    return await new Promise((resolve, reject) => {
      const giveUp = (): void => reject(new LiveError("cancelled", "cancelled"));
      lines.on("SIGINT", giveUp).on("close", giveUp).question(question).then(resolve, giveUp);
    });
  } finally {
    lines.close();
    if (secret) process.stderr.write("\n");
  }
}
