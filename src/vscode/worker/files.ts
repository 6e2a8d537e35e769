/** The worker's view of files. Only the extension's thread can ask the editor for one, so this thread waits for it. */
import { receiveMessageOnPort } from "node:worker_threads";
import { FileError, readSqlFile } from "../../files/read";
import { keep } from "../../common/lru";
import type { FileAccess, FileAnswer, FileChannel, FileRequest, FileRequests } from "./protocol";

const MAX_REMEMBERED_FILES = 20_000;

export type Ask = (requests: FileRequests) => FileAnswer[];

/** `uri` is known once the file has been found. */
export type Content = { uri?: string } & ({ text: string } | { reason: string });

export function askThrough({ port, answered }: FileChannel): Ask {
  return (requests) => {
    Atomics.store(answered, 0, 0);
    port.postMessage(requests);
    Atomics.wait(answered, 0, 0);
    return receiveMessageOnPort(port)!.message as FileAnswer[];
  };
}

export class Files {
  /** An unchanged file gives the very same string, which is then quick to recognise. */
  private readonly known = new Map<string, { stamp: string; content: Content }>();

  constructor(private readonly ask: Ask) {}

  read(files: readonly Omit<FileRequest, "stamp">[], { folders, trusted }: FileAccess): Content[] {
    if (files.length === 0) return [];
    const keys = files.map(({ name, uri }) => uri ?? name);
    const old = keys.map((key) => this.known.get(key));
    const requests = files.map((file, at) => ({ ...file, stamp: old[at]?.stamp }));
    return this.ask({ requests, access: { folders, trusted } }).map((answer, at) => {
      if (answer.kind === "unreadable") return { reason: answer.reason };
      const entry = answer.kind === "unchanged" ? old[at]! : { stamp: answer.stamp, content: contentOf(answer) };
      keep(this.known, keys[at]!, entry, MAX_REMEMBERED_FILES);
      return entry.content;
    });
  }
}

function contentOf(answer: Extract<FileAnswer, { kind: "text" | "large" }>): Content {
  const { uri } = answer;
  try {
    return { uri, text: answer.kind === "text" ? answer.text : readSqlFile(answer.path) };
  } catch (error) {
    if (error instanceof FileError) return { uri, reason: error.message };
    throw error;
  }
}
