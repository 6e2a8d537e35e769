/** The BRIN access method: brinhandler in brin.c. Omitted: operator classes other than minmax, IN and IS NULL. */
import type { IndexAm } from "../am";
import { exactMatch, matchComparison } from "../scan-key";
import { build, type BrinIndex } from "./build";
import { costEstimate } from "./cost";
import { getBitmap } from "./scan";

export const brinHandler: IndexAm<BrinIndex> = {
  canOrder: false,
  canUnique: false,
  canMultiColumn: true,
  canInclude: false,
  canReturn: false,
  canParallel: false,
  canSearchArray: false,
  clusterable: false,
  summarizing: true,
  whyNotModelled({ keys, predicate }) {
    const isMinmax = keys.every(({ operatorClass }) => operatorClass?.endsWith("minmax_ops") ?? true);
    return predicate.length > 0 || !isMinmax ? "of BRIN indexes, only plain minmax is modelled" : undefined;
  },
  build,
  // brininsert reads the range map and the summary. It is taken never to widen that.
  beginInsert: (_, { pages }) => ({
    insert() {
      for (const block of [1, pages.file.blocks - 1]) pages.read(block);
    },
  }),
  buildWork: () => ({ cpuUs: 0, isBuffered: true }),
  matchClause(index, key, clause) {
    const scanKey = matchComparison(index.keys[key]!, key, clause);
    return scanKey && exactMatch(scanKey);
  },
  costEstimate,
  getBitmap,
};
