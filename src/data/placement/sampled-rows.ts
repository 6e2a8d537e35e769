/** What a placement is fitted to: the rows of some sampled blocks, with their values as ranks. */
import type { Feature } from "./fit-rule";
import type { Buckets } from "./placement";

/** The sampled rows, in heap order. Places, ranks and weights are those of the table as it will be placed. */
export interface SampledRows {
  /** By row: its place in the heap, and which of the sampled pages it is on. */
  places: Uint32Array;
  pages: Uint32Array;
  /** By sampled page: the pages that it stands for, and its stretch of consecutive sampled blocks. */
  weights: Float64Array;
  zones: Uint32Array;
  isWhole: boolean;
}

export interface SampledColumn {
  buckets: Buckets;
  /** By row: its value's place among the sample's values, and the first rank of that value in the table. */
  codes: Uint32Array;
  ranks: Uint32Array;
}

/** A column that another may depend on. Those that are counted with it come before the others. */
export interface FeatureColumn extends SampledColumn, Pick<Feature, "comesFirst"> {
  isCounted: boolean;
}
