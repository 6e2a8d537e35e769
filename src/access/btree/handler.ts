/** The B-tree access method: bthandler in nbtree.c. */
import { buildWork } from "./insert";
import { beginInsert } from "./insert";
import { fillfactorOf } from "../../schema/reloptions";
import type { IndexAm } from "../am";
import { build, type BtreeIndex } from "./build";
import { matchClause } from "./clauses";
import { costEstimate } from "./cost";
import { BTREE_FILLFACTOR } from "./pages/btree";
import { getBitmap, open } from "./scan/scan";

export const btreeHandler: IndexAm<BtreeIndex> = {
  canOrder: true,
  canUnique: true,
  canMultiColumn: true,
  canInclude: true,
  canReturn: true,
  canParallel: true,
  canSearchArray: true,
  clusterable: true,
  summarizing: false,
  checkOptions: (options) => void fillfactorOf(options, BTREE_FILLFACTOR),
  build,
  fileOf: ({ btree }, context) => context.file(btree, "index", btree.blocks),
  beginInsert,
  buildWork,
  matchClause,
  costEstimate,
  open,
  getBitmap,
};
