/** What every long call takes. */

export interface Progress {
  /** "Sampling orders.customer_id" */
  text: string;
  /** From 0 to 1. It never falls. */
  share: number;
}

export interface Task {
  /** Once it is aborted, the call rejects with a LiveError of the kind "cancelled". */
  signal?: AbortSignal;
  onProgress?: (progress: Progress) => void;
}
