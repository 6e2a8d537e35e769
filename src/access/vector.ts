/** What pgvector's two access methods share. Both can only return rows in order of a distance, and stop before the last. */
import type { Index } from "../schema/catalog";
import type { Expression } from "../expression/expression";
import { searchIn } from "../expression/search/elements";
import { equal } from "../expression/lists";
import type { IndexCost, IndexedTable, IndexInfo, IndexPlannerInfo } from "./am";
import { typicalKeys } from "./size";
import { VARLENA_HEADER_BYTES } from "../types/value";
import { payloadBytes } from "../types/types";
import type { ScanContext } from "./scan";

/** Each operator class has one distance. The default is vector_l2_ops. */
const DISTANCES: Partial<Record<string, string>> = {
  l2: "<->",
  ip: "<#>",
  cosine: "<=>",
  l1: "<+>",
  hamming: "<~>",
  jaccard: "<%>",
};

export const VECTOR_METHOD = {
  canOrder: false,
  canUnique: false,
  canMultiColumn: false,
  canInclude: false,
  canReturn: false,
  canParallel: false,
  canSearchArray: false,
  clusterable: false,
  summarizing: false,
  matchClause: () => undefined,
  canOrderBy({ keys: [key] }: Index, distance: Expression): boolean {
    const search = searchIn(distance);
    const operator = DISTANCES[key!.operatorClass?.split("_").at(-2) ?? "l2"];
    return search !== undefined && search.operator === operator && equal(search.operand, key!.expression);
  },
};

export function vectorBytes(info: IndexInfo, table: IndexedTable): number {
  const [key] = typicalKeys(info, table);
  return VARLENA_HEADER_BYTES + (key ? payloadBytes(key.type, key.value ?? "") : 0);
}

/** A whole number from a storage parameter. */
export function optionOf({ options }: IndexInfo, name: string, otherwise: number): number {
  return Math.max(1, Math.round(Number(options.get(name))) || otherwise);
}

/**
 * The end of both cost estimates: `share` of the work comes before the first row. Without a distance the index is of no use.
 * A Seq Scan is not charged for values that are out of line, so an index that is larger than the heap gets a rebate.
 */
export function withStartup(
  planner: IndexPlannerInfo,
  cost: IndexCost,
  share: number,
  randomShare: number,
  orderBy: readonly Expression[],
): IndexCost {
  if (orderBy.length === 0) return { ...cost, startupCost: Infinity, totalCost: Infinity };
  const { random_page_cost, seq_page_cost } = planner.settings;
  const [pages, heapPages] = [cost.pages * share, planner.table.statistics.pages];
  const rebate = randomShare * pages * (random_page_cost - seq_page_cost) + (pages - heapPages) * seq_page_cost;
  return { ...cost, startupCost: cost.totalCost * share - (pages > heapPages && share < 0.5 ? rebate : 0) };
}

/** The time to compute so many distances. Each number takes about as long as a byte of a LIKE. */
export function distancesUs({ host }: Pick<ScanContext, "host">, count: number, bytes: number): number {
  return count * (host.functionUs + (host.likeByteUs * bytes) / 4);
}
