/**
 * What ANALYZE gathers for CREATE STATISTICS, from a sample of the described rows: mvdistinct.c, dependencies.c and mcv.c
 * in PostgreSQL 18. Each figure is worked out when the planner first asks for it.
 */
import type { StatisticsDefinition } from "./definition";
import type { TableData } from "../data/table-data";
import type { ExtendedStatistics } from "../schema/catalog";
import { lazy, memoize } from "../common/lazy";
import { drawRows, estimateDistinct } from "../data/layout/sample";
import { SAMPLE_ROWS, STATISTICS_TARGET } from "./analyze";
import type { Expression } from "../expression/expression";
import { expressionKey } from "../expression/tree";
import { groupBy } from "../common/group-by";
import { keyOfValues } from "../types/values";
import { tally } from "../data/layout/sample";
import { DEFAULT_INEQ_SEL, matching } from "../data/matching";

export function analyzeExtended({ keys, kinds }: StatisticsDefinition, data: () => TableData): ExtendedStatistics {
  const sample = lazy(() => drawRows(data().heap.rows, SAMPLE_ROWS).filter((row) => !data().dead?.has(row)));
  const valuesOf = memoize((key: Expression) => sample().map(data().column(key)!.valueAt), expressionKey);
  /** The places in the sample that have each combination of values. */
  const groupsOf = memoize(
    (some: readonly Expression[]) => {
      const columns = some.map(valuesOf);
      return [...groupBy(sample().keys(), (at) => keyOfValues(columns.map((values) => values[at]!))).values()];
    },
    (some) => some.map(expressionKey).join(),
  );
  const common = lazy(() => {
    const counts = keys.map((key) => tally(valuesOf(key)));
    const { length } = sample();
    return groupsOf(keys)
      .filter((group) => group.length >= leastCommonCount(length, data().heap.rows))
      .sort((a, b) => b.length - a.length)
      .slice(0, STATISTICS_TARGET)
      .map((group) => ({
        row: sample()[group[0]!]!,
        frequency: group.length / length,
        independent: keys.reduce((share, key, at) => (share * counts[at]!.get(valuesOf(key)[group[0]!]!)!) / length, 1),
      }));
  });
  const distinct: ExtendedStatistics["distinct"] = (some) =>
    Math.round(
      estimateDistinct(
        groupsOf(some).map(({ length }) => length),
        data().heap.rows,
      ),
    );
  const dependency: ExtendedStatistics["dependency"] = (from, to) => {
    const values = valuesOf(to);
    const determined = groupsOf(from).filter((group) => group.every((at) => values[at] === values[group[0]!]));
    return determined.flat().length / Math.max(1, sample().length);
  };
  const mostCommon: ExtendedStatistics["mostCommon"] = (clauses) => {
    const { has } = matching(data(), clauses, () => DEFAULT_INEQ_SEL);
    const passing = common().filter(({ row }) => has(row));
    return {
      passing: passing.reduce((sum, { frequency }) => sum + frequency, 0),
      independent: passing.reduce((sum, { independent }) => sum + independent, 0),
      all: common().reduce((sum, { frequency }) => sum + frequency, 0),
    };
  };
  const has = (kind: string): boolean => keys.length > 1 && kinds.includes(kind);
  return {
    keys,
    ...(has("ndistinct") && { distinct }),
    ...(has("dependencies") && { dependency }),
    ...(has("mcv") && { mostCommon }),
  };
}

/** get_mincount_for_mcv_list: the count at which a frequency's standard error falls to 20%. */
function leastCommonCount(sampled: number, rows: number): number {
  return (sampled * (rows - sampled)) / (rows - sampled + 0.04 * sampled * (rows - 1)) || 0;
}
