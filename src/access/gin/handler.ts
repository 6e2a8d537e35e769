/** The GIN access method: ginhandler in ginutil.c. Omitted: btree_gin's scalar keys, and jsonpath. */
import { buildWork } from "./insert";
import { beginInsert } from "./insert";
import type { IndexAm } from "../am";
import { build, elementKindOf, type GinIndex } from "./build";
import { hasOperator, searchIn } from "../../expression/search/elements";
import { equal } from "../../expression/lists";
import { exactMatch } from "../scan-key";
import { costEstimate } from "./cost";
import { getBitmap } from "./scan";

export const ginHandler: IndexAm<GinIndex> = {
  canOrder: false,
  canUnique: false,
  canMultiColumn: true,
  canInclude: false,
  canReturn: false,
  canParallel: false,
  canSearchArray: false,
  clusterable: false,
  summarizing: false,
  whyNotModelled: ({ keys }) =>
    keys.every(elementKindOf)
      ? undefined
      : "of GIN indexes, only those on arrays, jsonb, tsvector and trigrams are modelled",
  build,
  beginInsert,
  buildWork,
  matchClause(index, key, clause) {
    const search = searchIn(clause);
    const isServed = search && search.operator !== "has" && hasOperator(index.kinds[key]!, search.operator);
    return isServed && equal(search.operand, index.keys[key]!.expression)
      ? exactMatch({ key, clause, kind: "operator" })
      : undefined;
  },
  costEstimate,
  getBitmap,
  uncertainBlocks(index, blocks) {
    const { pendingPages, mostPendingPages } = index.layout();
    if (mostPendingPages === undefined) return undefined;
    const others = Math.max(0, blocks - pendingPages);
    return { fact: `how long the pending list of ${index.name} is`, low: others, high: others + mostPendingPages };
  },
};
