/**
 * Collects what a query asks of one scanned table: its equalities, ranges, order and columns. indexes.ts designs
 * indexes from these. The table's own columns have no alias in them.
 */
import { operands, type Expression } from "../../expression/expression";
import { isVolatile, subexpressions } from "../../expression/tree";
import { collect, hasOwnColumns, includes, isEquality, unique, unqualified } from "../../expression/lists";
import type { Sort, SortKey } from "../../planner/plan";
import { ownExpressionsOf, plansIn, scopeOf, type TableScan } from "../../planner/plan-walk";
import { likePattern } from "../../expression/like-prefix";
import { distinctValues, tableScope } from "../../planner/selectivity/variable";
import { isComputed } from "../../executor/expressions/evaluator";
import { conditionsOf } from "../../executor/expressions/parameters";
import { usesIn } from "../parameters/uses";
import type { Baseline } from "./remedy";

export interface ScanRequirements {
  /** Fixed by an equality, the most selective first. */
  fixed: Expression[];
  /** The same, by an equality that a join tests above the scan. */
  joined: Expression[];
  /** Compared with <, <=, > or >=. */
  ranged: Expression[];
  /** Matched by a LIKE pattern that starts with fixed text. */
  prefixed: Expression[];
  order: SortKey[];
  /** Conditions with no parameter on a column of few values, which a partial index can hold. */
  flags: Expression[];
  /** Every column that the query uses, which a covering index must hold. */
  columns: string[];
}

const FEW_VALUES = 20;

export function requirementsOf({ plan, select }: Baseline, scan: TableScan): ScanRequirements {
  const nodes = plansIn(plan);
  // Above an Append, a partition's columns go by the Append's alias.
  const aliases = [
    scan.alias,
    ...nodes.flatMap((node) => ("columns" in node && plansIn(node).includes(scan) ? node.alias : [])),
  ];
  const own = (expression: Expression): Expression[] => {
    const spelled = aliases.reduce(unqualified, expression);
    return isOwn(spelled) ? [spelled] : [];
  };
  const conditions = unique([
    ...scan.filter,
    ...("recheck" in scan ? scan.recheck : []),
    ...("index" in scan ? conditionsOf(scan) : []),
  ]);
  const testedExpressions = (test: (condition: Expression) => boolean): Expression[] =>
    unique(
      conditions
        .filter((each) => test(each) && !operands(each).slice(1).some(hasOwnColumns))
        .flatMap((each) => operands(each).slice(0, 1).filter(isOwn)),
    );
  const valuesOf = (expression: Expression): number => distinctValues(tableScope(scan.table, []).examine(expression));
  const fixed = testedExpressions(
    (each) => isEquality(each) || ((each.kind === "in" || each.kind === "nullTest") && !each.negated),
  );
  const placeholderUses = JSON.stringify([...usesIn(select).values()]);
  const isFlag = (condition: Expression): boolean => {
    const [column, ...others] = collect("column", [condition]);
    if (
      !column ||
      others.length > 0 ||
      column.relation !== undefined ||
      placeholderUses.includes(`"name":${JSON.stringify(column.name)}`)
    )
      return false;
    return (
      condition.kind === "nullTest" ||
      (valuesOf(column) <= FEW_VALUES &&
        !subexpressions(condition).some((part) => part.kind === "call" || (part.kind === "constant" && part.unfolded)))
    );
  };
  const sort = nodes.findLast((node): node is Sort => "presortedKeys" in node && plansIn(node).includes(scan));
  const indexOrder =
    "index" in scan && select.orderBy.length > 0 ? scan.index.keys.slice(0, fixed.length + select.orderBy.length) : [];
  const order = (sort?.keys ?? indexOrder).flatMap((key) =>
    own(key.expression).map((expression) => ({ ...key, expression })),
  );
  const mentioned = nodes.flatMap((node) => {
    const expressions = ownExpressionsOf("columns" in node ? { ...node, columns: new Map() } : node);
    return collect("column", expressions).filter(({ relation = scopeOf(node) }) => aliases.includes(relation));
  });
  return {
    fixed: fixed.sort((a, b) => valuesOf(b) - valuesOf(a)),
    joined: unique(
      nodes
        .flatMap((node) => ("joinFilter" in node ? [...node.keys.map(({ clause }) => clause), ...node.joinFilter] : []))
        .filter(isEquality)
        .flatMap(({ args }) => args.flatMap(own)),
    ),
    ranged: testedExpressions((each) => each.kind === "comparison" && /^[<>]=?$/.test(each.operator)),
    prefixed: testedExpressions((each) => each.kind === "call" && !!likePattern(each)?.prefix),
    order: order.filter(({ expression }) => !includes(fixed, expression)),
    flags: conditions.filter(isFlag),
    columns: [...new Set(mentioned.map(({ name }) => name))],
  };
}

/** Whether the expression depends on the scanned row alone, so that an index could hold it. */
function isOwn(expression: Expression): boolean {
  const columns = collect("column", [expression]);
  return (
    columns.length > 0 &&
    columns.every(({ relation }) => relation === undefined) &&
    !subexpressions(expression).some(isComputed) &&
    !isVolatile(expression)
  );
}
