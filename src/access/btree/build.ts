/** A B-tree index from its definition, as btbuild in nbtsort.c or a history of inserts would leave it. */
import { lazy } from "../../common/lazy";
import { indexTupleBytes } from "../../data/heap/tuple";
import { spread } from "../../data/layout/permutation";
import { keyOn } from "../../data/layout/sort";
import type { Index, IndexStatistics } from "../../schema/catalog";
import { fillfactorOf } from "../../schema/reloptions";
import { BOOLEAN } from "../../settings/values";
import { supportsDeduplication } from "../../types/types";
import type { IndexedTable, IndexInfo, IndexWrites } from "../am";
import { Btree, BTREE_FILLFACTOR, levelsAmong } from "./pages/btree";
import { LeafCache } from "./scan/leaf-cache";

export interface BtreeIndex extends Index {
  /** `levels` counts the leaf level too. */
  readonly statistics: IndexStatistics & { levels: number };
  readonly btree: Btree;
  readonly leafCache: LeafCache;
  readonly writes?: IndexWrites;
}

const TRIED_KEYS = 32;

export function build(info: IndexInfo, table: IndexedTable): BtreeIndex {
  const { definition, options, grown, size, stretches, gaps, writes } = info;
  const { keys, include, predicate } = definition;
  const fillfactor = fillfactorOf(options, BTREE_FILLFACTOR);
  const btree = lazy(() => {
    const contents = {
      members: table.rowsWhere(predicate),
      keys: keys.map((key) => keyOn(table.column(key.expression)!, key)),
      included: include.map((name) => table.columns.get(name)!),
    };
    const arrivals = keys.flatMap((key) => {
      const column = writes?.arrivals(key.expression);
      return column ? keyOn(column, key) : [];
    });
    return new Btree(contents, {
      fillfactor,
      deduplicate: canDeduplicate(info) && !definition.unique,
      deduplicateVersions: canDeduplicate(info),
      arrivals: arrivals.length === keys.length ? arrivals : undefined,
      sample: writes?.sample,
      grown,
      blocks: size?.pages,
      stretches,
      gaps,
    });
  });
  // Planning asks this of every index, and building the tree would place every one of their columns.
  const certainLevels = lazy(() => {
    if (!size || size.rows === 0 || writes?.sample) return undefined;
    const columns = keys.map((key) => table.column(key.expression)!);
    const bytes = spread(columns[0]!.rows, TRIED_KEYS).map((rank) =>
      indexTupleBytes(columns.map(({ type, quantile }) => ({ type, value: quantile(rank) }))),
    );
    return levelsAmong(size.pages, Math.max(0, ...bytes));
  });
  const liveEntries = lazy(() => {
    const dead = writes?.dead;
    return dead ? table.rowsWhere(predicate).where((row) => !dead.has(row)).size : btree().size;
  });
  return {
    ...definition,
    writes,
    leafCache: new LeafCache(),
    get btree() {
      return btree();
    },
    get statistics() {
      const rows = predicate.length === 0 ? table.estimatedRows : (size?.rows ?? liveEntries());
      const pages = size && !writes?.sample ? size.pages : btree().blocks;
      return { pages, rows, levels: Math.max(1, certainLevels() ?? btree().levelPages.length) };
    },
  };
}

/** _bt_allequalimage. In a unique index _bt_load makes no posting lists, but an UPDATE's duplicates get them. */
function canDeduplicate({ definition: { keys, include }, options }: IndexInfo): boolean {
  const isEnabled = BOOLEAN.parse(options.get("deduplicate_items") ?? "on") ?? true;
  return isEnabled && include.length === 0 && keys.every((key) => supportsDeduplication(key.expression.type));
}
