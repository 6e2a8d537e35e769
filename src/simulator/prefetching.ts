/** When a scan began to read ahead, or why it did not. */
export interface Prefetching {
  startUs?: number;
  whyNot?: string;
}
