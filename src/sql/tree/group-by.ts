/** Reads GROUP BY, and writes out its ROLLUPs and CUBEs, as expand_grouping_sets() does in parse_agg.c. */
import type { Node, SelectStmt } from "libpg-query";
import { readTerm, readTerms, type Context } from "./terms";
import type { Select } from "../syntax";
import { bodiesOf, bodyOf } from "./nodes";
import type { Term } from "../query-syntax";

/** transformGroupClause() refuses more. */
const MAX_GROUPING_SETS = 4096;

class TooManySets extends Error {}

export function readGroupBy(
  { groupClause = [], groupDistinct }: SelectStmt,
  context: Context,
): Pick<Select, "groupBy" | "groupingSets" | "unmodelled"> {
  if (bodiesOf("GroupingSet", groupClause).length === 0)
    return { groupBy: readTerms(groupClause, context), unmodelled: [] };
  const groupBy: Term[] = [];
  const placesOf = (node: Node): number[] =>
    (bodyOf("RowExpr", node)?.args ?? [node]).map((key) => groupBy.push(readTerm(key, context)) - 1);
  const setsOf = (node: Node): number[][] => {
    const { kind, content = [] } = bodyOf("GroupingSet", node) ?? {};
    switch (kind) {
      case undefined:
        return [placesOf(node)];
      case "GROUPING_SET_ROLLUP": {
        const parts = content.map(placesOf);
        return [...parts.keys(), parts.length].map((dropped) => parts.slice(0, parts.length - dropped).flat());
      }
      case "GROUPING_SET_CUBE":
        return product(content.map((part) => [placesOf(part), []]));
      default:
        return content.length > 0 ? content.flatMap(setsOf) : [[]];
    }
  };
  try {
    const sets = product(groupClause.map(setsOf));
    const keyOf = (set: number[]): string => [...new Set(set.map((at) => JSON.stringify(groupBy[at])))].sort().join();
    const groupingSets = groupDistinct ? [...new Map(sets.map((set) => [keyOf(set), set])).values()] : sets;
    return { groupBy, groupingSets, unmodelled: [] };
  } catch (error) {
    if (!(error instanceof TooManySets)) throw error;
    return { groupBy, unmodelled: [`a query with more than ${MAX_GROUPING_SETS} grouping sets`] };
  }
}

/** Every way to take one set from each list, with the sets joined. */
function product(lists: readonly number[][][]): number[][] {
  return lists.reduce<number[][]>(
    (sets, list) => {
      if (sets.length * list.length > MAX_GROUPING_SETS) throw new TooManySets();
      return sets.flatMap((set) => list.map((more) => [...set, ...more]));
    },
    [[]],
  );
}
