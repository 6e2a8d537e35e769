/** A B-tree index from its definition, as btbuild in nbtsort.c or a history of inserts would leave it. */
import { lazy } from "../../common/lazy";
import { keyOn } from "../../data/layout/sort";
import type { Index, IndexStatistics } from "../../schema/catalog";
import { fillfactorOf } from "../../schema/reloptions";
import { BOOLEAN } from "../../settings/values";
import { supportsDeduplication } from "../../types/types";
import type { IndexedTable, IndexInfo } from "../am";
import { Btree, BTREE_FILLFACTOR } from "./pages/btree";
import { LeafCache } from "./scan/leaf-cache";

export interface BtreeIndex extends Index {
  /** `levels` counts the leaf level too. */
  readonly statistics: IndexStatistics & { levels: number };
  readonly btree: Btree;
  readonly leafCache: LeafCache;
}

export function build(info: IndexInfo, table: IndexedTable): BtreeIndex {
  const { definition, options, grown, size, stretches, gaps } = info;
  const { keys, include, predicate } = definition;
  const fillfactor = fillfactorOf(options, BTREE_FILLFACTOR);
  const btree = lazy(() => {
    const contents = {
      members: table.rowsWhere(predicate),
      keys: keys.map((key) => keyOn(table.column(key.expression)!, key)),
      included: include.map((name) => table.columns.get(name)!),
    };
    return new Btree(contents, {
      fillfactor,
      deduplicate: deduplicates(info),
      grown,
      blocks: size?.pages,
      stretches,
      gaps,
    });
  });
  return {
    ...definition,
    leafCache: new LeafCache(),
    get btree() {
      return btree();
    },
    get statistics() {
      const rows = predicate.length === 0 ? table.estimatedRows : (size?.rows ?? btree().size);
      return { pages: size?.pages ?? btree().blocks, rows, levels: Math.max(1, btree().levelPages.length) };
    },
  };
}

/** _bt_load makes posting lists only in an index that is not unique, and for which _bt_allequalimage holds. */
function deduplicates({ definition: { keys, include, unique }, options }: IndexInfo): boolean {
  const isEnabled = BOOLEAN.parse(options.get("deduplicate_items") ?? "on") ?? true;
  return (
    isEnabled && !unique && include.length === 0 && keys.every((key) => supportsDeduplication(key.expression.type))
  );
}
