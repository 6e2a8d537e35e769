/** Follows psql's `\i` and `\ir`, with limits on their depth and number so that a loop of files ends. */
import { MAX_INCLUDE_DEPTH, MAX_INCLUDES } from "../../sql/limits";
import type { Of } from "../../sql/syntax";
import { Unsupported } from "../../common/unsupported";

interface File {
  name: string;
  text: string;
}

export class Includes {
  private readonly open: string[] = [];
  private count = 0;

  /** Throws Unsupported for a file that cannot be read, a loop, or too many. */
  within(
    { path, relative }: Of<"include">,
    from: string,
    readFile: (path: string) => string,
    read: (file: File) => void,
  ): void {
    if (this.open.length >= MAX_INCLUDE_DEPTH)
      throw new Unsupported(`\\i is nested deeper than the limit of ${MAX_INCLUDE_DEPTH}`);
    if (++this.count > MAX_INCLUDES) throw new Unsupported(`\\i is used more often than the limit of ${MAX_INCLUDES}`);
    const beside = /^([a-z]:)?[/\\]/i.test(path) ? path : from.replace(/[^/\\]*$/, "") + path;
    // psql's working folder is not known, so `\i` also looks beside the file.
    const file = firstReadable(path, (relative ? [beside] : [path, beside]).map(normalizePath), readFile);
    if ([...this.open, normalizePath(from)].includes(file.name)) throw new Unsupported(`"${path}" includes itself`);
    this.open.push(normalizePath(from));
    read(file);
    this.open.pop();
  }
}

/** Throws Unsupported, with each distinct reason. */
function firstReadable(path: string, names: readonly string[], readFile: (path: string) => string): File {
  const reasons = new Set<string>();
  for (const name of new Set(names)) {
    try {
      return { name, text: readFile(name) };
    } catch (error) {
      // A front end may name the file in its own error, and give the bare reason as the cause.
      const { message, cause } = error as Error;
      reasons.add(cause instanceof Error ? cause.message : message);
    }
  }
  throw new Unsupported(`cannot read the included file "${path}": ${[...reasons].join("; ")}`);
}

function normalizePath(path: string): string {
  const shorter = path.replace(/(^|\/)\.\//, "$1").replace(/(^|\/)(?!\.\.\/)[^/]+\/\.\.\//, "$1");
  return shorter === path ? path : normalizePath(shorter);
}
