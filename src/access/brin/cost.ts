/** Bitmaps from BRIN indexes: PostgreSQL 18's brincostestimate. */
import { forIndex } from "../../schema/tablespace";
import { ascending } from "../../planner/query/query";
import { selectivity } from "../../planner/selectivity/clauses";
import { indexBitmap, type BitmapPath } from "../../planner/scan/bitmap";
import { matchClauses } from "../../planner/scan/index-clauses";
import type { Relation } from "../../planner/scan/relation";

/** Operators charged for each page of a range that matches. */
const PAGE_OPERATORS = 0.1;

export function brinBitmaps(relation: Relation): BitmapPath[] {
  const { table, settings, loops } = relation;
  return table.brinIndexes.flatMap((index) => {
    const comparisons = relation.clauses.filter(({ kind }) => kind === "comparison");
    const clauses = matchClauses({ keys: index.keys.map(ascending) }, comparisons);
    const scanKeys = clauses.flatMap((clause) => clause.scanKeys);
    if (scanKeys.length === 0) return [];
    const ranges = Math.max(1, Math.ceil(table.statistics.pages / index.pagesPerRange));
    const correlation = Math.max(
      ...scanKeys.map(({ key }) => Math.abs(table.statistics.of(index.keys[key]!)?.correlation ?? 0)),
    );
    const fewest = Math.ceil(
      ranges *
        selectivity(
          relation,
          scanKeys.map(({ clause }) => clause),
        ),
    );
    const matching = correlation < 1e-10 ? ranges : Math.min(ranges, fewest / correlation);
    // The planner counts one page of the range map too few.
    const mapPages = index.statistics.rangeMapPages - 1;
    const { seq_page_cost, random_page_cost } = forIndex(settings, table, index);
    const pageCost = seq_page_cost * mapPages + random_page_cost * (index.statistics.pages - mapPages);
    const totalCost = pageCost * loops + PAGE_OPERATORS * settings.cpu_operator_cost * matching * index.pagesPerRange;
    return indexBitmap(relation, { index, clauses, scanKeys, totalCost, selectivity: matching / ranges });
  });
}
