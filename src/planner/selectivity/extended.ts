/** Conditions on columns that have extended statistics: statext_clauselist_selectivity in PostgreSQL 18's extended_stats.c. */
import type { Expression } from "../../expression/expression";
import type { ExtendedStatistics } from "../../schema/catalog";
import { equal, hasColumns, includes, isEquality, unique } from "../../expression/lists";
import { clampProbability } from "./variable";
import { isConstant } from "../../expression/nodes";
import { groupBy } from "../../common/group-by";
import { expressionKey } from "../../expression/tree";

type Independent = (clauses: readonly Expression[]) => number;

/** The lists of common combinations are applied first, and the dependencies to the clauses that are left. */
export function extendedSelectivity(
  all: readonly ExtendedStatistics[],
  clauses: readonly Expression[],
  independent: Independent,
): number {
  const [best] = all
    .filter(({ mostCommon }) => mostCommon)
    .map((statistics) => {
      const covered = clauses.filter((clause) => testedKeys(clause)?.every((key) => includes(statistics.keys, key)));
      return { statistics, covered, keys: unique(covered.flatMap((clause) => testedKeys(clause)!)).length };
    })
    .filter(({ keys }) => keys > 1)
    .sort((a, b) => b.keys - a.keys || a.statistics.keys.length - b.statistics.keys.length);
  if (!best) return withDependencies(all, clauses, independent);
  // mcv_combine_selectivities: the rows outside the list are taken to be independent.
  const common = best.statistics.mostCommon!(best.covered);
  const others = Math.min(clampProbability(independent(best.covered) - common.independent), 1 - common.all);
  const rest = clauses.filter((clause) => !best.covered.includes(clause));
  return clampProbability(common.passing + others) * extendedSelectivity(all, rest, independent);
}

/** statext_is_compatible_clause: what the clause compares with constants. Undefined if it does anything else. */
function testedKeys(clause: Expression): Expression[] | undefined {
  switch (clause.kind) {
    case "column":
      return [clause];
    case "comparison":
      return isConstant(clause.args[1]) && !clause.args[1].unfolded ? [clause.args[0]] : undefined;
    case "in":
    case "nullTest":
      return clause.args;
    case "and":
    case "or":
    case "not": {
      const parts = clause.args.map(testedKeys);
      return parts.every((keys) => keys !== undefined) ? parts.flat() : undefined;
    }
    default:
      return undefined;
  }
}

/** dependencies_clauselist_selectivity: where `a` determines `b` to the degree f, P(a, b) = f min(P(a), P(b)) + (1 - f) P(a) P(b). */
function withDependencies(
  all: readonly ExtendedStatistics[],
  clauses: readonly Expression[],
  independent: Independent,
): number {
  const byKey = groupBy(clauses, (clause) => {
    const key = equatedKey(clause);
    return key && all.some(({ keys, dependency }) => dependency && includes(keys, key))
      ? expressionKey(key)
      : undefined;
  });
  const rest = independent(byKey.get(undefined) ?? []);
  byKey.delete(undefined);
  const shares = new Map([...byKey].map(([key, some]) => [key, independent(some)]));
  const dependencies = strongestFirst(
    all,
    [...byKey.values()].map(([first]) => equatedKey(first!)!),
  );
  for (const { from, to, degree } of dependencies.reverse()) {
    const given = from.reduce((share, key) => share * shares.get(expressionKey(key))!, 1);
    const own = shares.get(expressionKey(to))!;
    shares.set(expressionKey(to), degree * Math.min(1, own / given) + (1 - degree) * own);
  }
  return [...shares.values()].reduce((product, share) => product * share, rest);
}

/** find_strongest_dependency, again and again: the widest wins, and then the strongest. A key is implied only once. */
function strongestFirst(
  all: readonly ExtendedStatistics[],
  equated: Expression[],
): { from: Expression[]; to: Expression; degree: number }[] {
  const [best] = all
    .flatMap(({ keys, dependency }) => {
      const known = keys.filter((key) => includes(equated, key));
      if (!dependency || known.length < 2) return [];
      return known.map((to) => {
        const from = known.filter((key) => key !== to);
        return { from, to, degree: dependency(from, to) };
      });
    })
    .filter(({ degree }) => degree > 0)
    .sort((a, b) => b.from.length - a.from.length || b.degree - a.degree);
  return best
    ? [
        best,
        ...strongestFirst(
          all,
          equated.filter((key) => !equal(key, best.to)),
        ),
      ]
    : [];
}

/** dependency_is_compatible_clause. The value need not be known. */
function equatedKey(clause: Expression): Expression | undefined {
  if (isEquality(clause)) return hasColumns(clause.args[1]) ? undefined : clause.args[0];
  if (clause.kind === "in") return clause.negated ? undefined : clause.args[0];
  const tested = clause.kind === "not" ? clause.args[0]! : clause;
  return tested.kind === "column" ? tested : undefined;
}
