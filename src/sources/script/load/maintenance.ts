/** VACUUM, ANALYZE, REINDEX and TRUNCATE. */
import type { Of } from "../../../sql/syntax";
import { memoize } from "../../../common/lazy";
import { deadIn, withoutDead } from "./dead-rows";
import { changed, type IndexDefinition, type TableDefinition } from "../../definition";
import type { StatementContext } from "./frame";
import type { Part } from "./heap-layout";
import { rewritten } from "./load";
import { endOf, layoutOf, rowsIn } from "./zones";

export function vacuumed(
  before: TableDefinition,
  { vacuum, full, analyze }: Of<"vacuum">,
  context: StatementContext,
): TableDefinition {
  let table = before;
  if (full) table = rewritten(before, context);
  else if (vacuum && before.writes) table = pruned(before, context);
  const step = table.history.length;
  return {
    ...table,
    ...(vacuum && !full && { vacuumedAtStep: step, visibilitySteps: [...(table.visibilitySteps ?? [0]), step] }),
    ...(analyze && {
      analyzedAtStep: step,
      indexes: table.indexes.map((index) => ({ ...index, analyzed: true })),
      extendedStatistics: table.extendedStatistics?.map((each) => ({ ...each, analyzed: true })),
    }),
  };
}

/** BYPASS_THRESHOLD_PAGES: with dead rows on a smaller share of the pages, their index entries are left in place. */
const BYPASS_SHARE = 0.02;
/** REL_TRUNCATE_MINIMUM and REL_TRUNCATE_FRACTION: the empty pages at the end that are worth giving back. */
const TRUNCATE_BLOCKS = 1000;
const TRUNCATE_SHARE = 1 / 16;

/** lazy_vacuum and lazy_truncate_heap in vacuumlazy.c. */
function pruned(table: TableDefinition, context: StatementContext): TableDefinition {
  const step = table.history.length;
  return changed(table, (before) => {
    if (!before.layout) return before;
    const { zones } = layoutOf(before);
    const dead = memoize((load: number) => deadIn(before, load));
    const deadRows = (part: Part): number => dead(part.load).reduce((sum, rows) => sum + rows.countIn(part), 0);
    const deadBlocks = zones.reduce((sum, zone) => sum + Math.min(zone.blocks, rowsIn(zone, deadRows)), 0);
    const bypasses = table.indexes.length > 0 && deadBlocks < Math.floor(BYPASS_SHARE * endOf(zones));
    if (deadBlocks > 0 && bypasses) return before;
    const after = withoutDead(before, step, context);
    const layout = after.layout!;
    const inUse = layout.zones.slice(0, layout.zones.findLastIndex(({ parts }) => parts.length > 0) + 1);
    const truncates = endOf(zones) - endOf(inUse) >= Math.min(TRUNCATE_BLOCKS, TRUNCATE_SHARE * endOf(zones));
    return truncates ? { ...after, layout: { ...layout, zones: inUse } } : after;
  });
}

export function truncated(table: TableDefinition): TableDefinition {
  const indexes = table.indexes.map((index) => ({ ...index, builtAtStep: 0 }));
  const unmaintained = { vacuumedAtStep: 0, analyzedAtStep: 0, clustering: undefined, visibilitySteps: undefined };
  return { ...table, ...unmaintained, indexes, history: [], writes: 0, restored: undefined, assumptions: [] };
}

/** One index, or all. */
export function reindexed(table: TableDefinition, only?: IndexDefinition): TableDefinition {
  const rebuilt = { builtAtStep: table.history.length, size: undefined };
  return {
    ...table,
    indexes: table.indexes.map((index) => (only && index !== only ? index : { ...index, ...rebuilt })),
  };
}

/** gin_clean_pending_list() */
export function withoutPendingList(table: TableDefinition, only: IndexDefinition): TableDefinition {
  const cleanedAtStep = table.history.length;
  return { ...table, indexes: table.indexes.map((index) => (index === only ? { ...index, cleanedAtStep } : index)) };
}
