/** Long work is a generator that yields what it has so far after each prediction. The last yield is the whole. */

/** What comparisons, sweeps and searches have in common. */
export interface Progress {
  query: string;
  /** The baseline's: "PostgreSQL 18 · NVMe · cold" */
  conditions: string;
  done: number;
  /** Absent where the length of the work is not known. */
  total?: number;
}

export function finished<T>(work: Iterable<T>): T {
  let last: T | undefined;
  for (last of work);
  return last!;
}
