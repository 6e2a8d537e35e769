/** The cost of scanning a BRIN index: brincostestimate in PostgreSQL 18's selfuncs.c. */
import type { IndexCost, IndexPlannerInfo } from "../am";
import type { ScanKey } from "../scan-key";
import type { BrinIndex } from "./build";

/** Operators charged for each page of a range that matches. */
const PAGE_OPERATORS = 0.1;

export function costEstimate(planner: IndexPlannerInfo, index: BrinIndex, scanKeys: ScanKey[]): IndexCost {
  const { table, settings, loops } = planner;
  const { pages, rangeMapPages } = index.statistics;
  const ranges = Math.max(1, Math.ceil(table.statistics.pages / index.pagesPerRange));
  const correlation = Math.max(
    ...scanKeys.map(({ key }) => Math.abs(table.statistics.of(index.keys[key]!.expression)?.correlation ?? 0)),
  );
  // The matching rows fill this many ranges if they lie together, and more as the correlation falls.
  const fewest = Math.ceil(ranges * planner.selectivity(scanKeys));
  const matching = correlation < 1e-10 ? ranges : Math.min(ranges, fewest / correlation);
  // brinGetStats counts one page of the range map too few.
  const mapPages = rangeMapPages - 1;
  const startupCost = settings.seq_page_cost * mapPages * loops;
  const summaryCost = settings.random_page_cost * (pages - mapPages) * loops;
  const bitmapCost = PAGE_OPERATORS * settings.cpu_operator_cost * matching * index.pagesPerRange;
  return {
    startupCost,
    totalCost: startupCost + summaryCost + bitmapCost,
    selectivity: matching / ranges,
    correlation,
    pages,
  };
}
