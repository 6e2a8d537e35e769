/**
 * The paths of subqueries, CTEs, UNION ALL, VALUES and functions in FROM: set_subquery_pathlist and its neighbours in
 * PostgreSQL 18's allpaths.c.
 */
import { compare } from "../../expression/comparison";
import type { Expression } from "../../expression/expression";
import { folded, isConstant } from "../../expression/nodes";
import { isVolatile } from "../../expression/tree";
import { charge, clampRows, qualCost } from "../cost";
import { collect, equal, includes, substituted, unqualified } from "../../expression/lists";
import { cheapest } from "../path";
import { expressionsOf, pathKeys, usefulKeys } from "../pathkeys";
import type { FunctionColumns, ListScan, Plan, SortKey, SubqueryScan } from "../plan";
import { withHaving } from "../query/grouping";
import { columnsOfQuery, isSimple, setFunctionsOf, windowsOf, type Query, type RangeTblEntry } from "../query/query";
import { RANKING_FUNCTIONS, windowOf } from "../query/window";
import { selectivity } from "../selectivity/clauses";
import { appendPaths } from "./append";
import { resultPlan, type BasePaths, type PathRequest } from "./request";
import { expectedRows } from "../../data/layout/sets";
import { isLeakproof } from "../leakproof";
import { resolveServer, type Settings } from "../../settings/settings";

/** The paths of a subquery that could not be flattened, or the one path of a materialized CTE: set_cte_pathlist. */
export function subqueryPaths(
  { alias, query, cteName, calls }: Extract<RangeTblEntry, { kind: "subquery" }>,
  request: PathRequest,
): BasePaths {
  const { glob, settings, query: outer, ranges } = request.root;
  const columns = columnsOfQuery(alias, query);
  if (calls) {
    const { plan: input } = cheapest(glob.plan(query, false));
    const listRows = expectedRows(calls[0]!.call);
    const scan = subqueryScanNode(alias, functionSource(settings, calls, listRows), request.clauses, request);
    return {
      paths: [{ plan: { ...scan, type: "Function Scan", calls, input }, order: [] }],
      partial: [],
      allRows: listRows,
    };
  }
  if (cteName === undefined) {
    const passesLimit = ranges.length === 1 && !outer.grouped && outer.distinct.length + outer.orderBy.length === 0;
    return subqueryScanPaths(alias, query, columns, request, passesLimit && request.root.considerStartup);
  }
  const { plan: input } = cheapest(glob.plan(query, false));
  glob.initCosts.set(`CTE ${cteName}`, input.totalCost);
  // Each row is stored, and then fetched.
  const scan = subqueryScanNode(
    alias,
    { ...input, startupCost: 0, totalCost: settings.cpu_tuple_cost * input.rows },
    request.clauses,
    request,
  );
  return {
    paths: [{ plan: { ...scan, type: "CTE Scan", cteName, input }, order: [] }],
    partial: [],
    allRows: input.rows,
  };
}

/**
 * An Append over the arms of a UNION ALL. A simple arm is also planned in the order that the query wants, which allows
 * a Merge Append.
 */
export function unionPaths(
  { alias, arms }: Extract<RangeTblEntry, { kind: "append" }>,
  request: PathRequest,
): BasePaths {
  const { root, wanted } = request;
  const columns = columnsOfQuery(alias, arms[0]!);
  const canSort =
    wanted.preferred.length > 0 &&
    wanted.preferred.every(({ expression }) => root.relidsOf(expression) === root.relidsOf(columns[0]!));
  const members = arms.map((arm) => {
    const outputs = arm.outputs.map(({ expression }) => expression);
    const plain = subqueryScanPaths(alias, arm, columns, request, root.considerStartup);
    if (!canSort || !isSimple(arm)) return plain;
    const orderBy = wanted.preferred.map((key) => ({
      ...key,
      expression: substituted(key.expression, columns, outputs),
    }));
    const sorted = subqueryScanPaths(alias, { ...arm, orderBy }, columns, request, root.considerStartup).paths;
    return { ...plain, paths: [...plain.paths, ...sorted.map(({ plan }) => ({ plan, order: wanted.preferred }))] };
  });
  return appendPaths(request, {
    alias,
    members,
    columns: new Map(columns.map(({ name }, at) => [name, arms.map(({ outputs }) => outputs[at]!.expression)])),
  });
}

/**
 * Plans the subquery on its own. Conditions are pushed down into it where that cannot change its result, and outputs
 * that the outer query does not use are dropped, as by remove_unused_subquery_outputs.
 */
function subqueryScanPaths(
  alias: string,
  query: Query,
  columns: Expression[],
  request: PathRequest,
  considerStartup: boolean,
): BasePaths {
  const { root, clauses, wanted } = request;
  const outputs = query.outputs.map(({ expression }) => expression);
  const inSubqueryTerms = (expression: Expression): Expression => substituted(expression, columns, outputs);
  const pushed = clauses.filter(
    (clause) =>
      canPush(
        query,
        collect("column", [clause])
          .filter((each) => includes(columns, each))
          .map(inSubqueryTerms),
      ) &&
      !isVolatile(clause) &&
      (!query.isBarrier || isLeakproof(unqualified(clause, alias))),
  );
  const kept = clauses.filter((clause) => !pushed.includes(clause));
  const used = collect("column", [...request.columns, ...kept]).map(inSubqueryTerms);
  const keys = expressionsOf([...query.groupBy, ...query.distinct, ...query.orderBy]);
  const targets = query.targets.filter(
    (target) =>
      query.modifies ??
      (includes([...used, ...keys], target) ||
        isVolatile(target) ||
        setFunctionsOf({ ...query, targets: [target] }).length > 0),
  );
  const narrowed = {
    ...query,
    targets,
    aggregates: collect("aggregate", [...targets, ...query.having]),
    runCondition: resolveServer(root.settings).runConditions ? runConditionIn(kept.map(inSubqueryTerms)) : undefined,
  };
  const having = withHaving(
    narrowed,
    pushed.map((clause) => refolded(inSubqueryTerms(clause))),
  );
  const paths = root.glob.plan(
    { ...having, aggregates: collect("aggregate", [...targets, ...having.having]) },
    considerStartup,
  );
  const allRows = paths[0]!.plan.rows;
  const inOuterTerms = (order: SortKey[]): SortKey[] => {
    const named = order.map((key) => ({
      ...key,
      expression: columns[outputs.findIndex((output) => equal(output, key.expression))],
    }));
    const end = named.findIndex(({ expression }) => !expression);
    return usefulKeys(pathKeys(root, (end < 0 ? named : named.slice(0, end)) as SortKey[]), wanted);
  };
  const scan = (plan: Plan): Plan => {
    if (kept.length > 0) return { ...subqueryScanNode(alias, plan, kept, request), filter: kept.map(inSubqueryTerms) };
    // A scan that only picks columns is charged, though the finished plan has no need of it.
    return columns.every((column) => includes(request.columns, column))
      ? plan
      : charge(plan, { startup: 0, perRow: root.settings.cpu_tuple_cost });
  };
  return {
    paths: paths.map(({ plan, order }) => ({ plan: scan(plan), order: inOuterTerms(order) })),
    partial: [],
    allRows,
  };
}

/** Substitution may have left a comparison with constants on both sides, or on its left. */
function refolded(clause: Expression): Expression {
  return clause.kind === "comparison" ? compare(clause.operator, ...clause.args) : folded(clause);
}

/** subquery_is_pushdown_safe and qual_is_pushdown_safe, for a condition on the outputs `named`. */
function canPush(query: Query, named: readonly Expression[]): boolean {
  if (query.limit < Infinity || query.offset > 0 || query.modifies || named.some(isVolatile)) return false;
  if (setFunctionsOf({ ...query, targets: [...named] }).length > 0) return false;
  const groupingKeyLists = [
    ...windowsOf(query).map((call) => windowOf(call).partitionBy),
    ...(query.distinctOn ? [expressionsOf(query.distinct)] : []),
  ];
  return groupingKeyLists.every((keys) => named.every((each) => includes(keys, each)));
}

/**
 * find_window_run_conditions: a row_number or a rank only rises, so once it has passed a constant bound the rest of its
 * partition can be skipped.
 */
function runConditionIn(clauses: readonly Expression[]): Query["runCondition"] {
  return clauses.flatMap((clause) => {
    if (clause.kind !== "comparison" || !["<", "<=", "="].includes(clause.operator)) return [];
    const [call, bound] = clause.args;
    const isRank = call.kind === "call" && call.over && RANKING_FUNCTIONS.has(call.name);
    return isRank && isConstant(bound)
      ? { clause, call, rows: Number(bound.value) - Number(clause.operator === "<") }
      : [];
  })[0];
}

/** A Subquery Scan that tests the clauses, with the costs of cost_subqueryscan. It also records the relation's size. */
export function subqueryScanNode(
  alias: string,
  input: Plan,
  clauses: Expression[],
  { root }: PathRequest,
): SubqueryScan {
  const { settings } = root;
  root.sizes.set(alias, { all: input.rows, kept: root.sizes.get(alias)?.kept ?? input.rows });
  const { startup, perRow } = qualCost(clauses, settings);
  return {
    type: "Subquery Scan",
    alias,
    input,
    filter: clauses,
    startupCost: input.startupCost + startup,
    totalCost: input.totalCost + startup + (settings.cpu_tuple_cost + perRow) * input.rows,
    rows: clampRows(input.rows * selectivity(root, clauses)),
    widthBytes: input.widthBytes,
    disabledNodes: input.disabledNodes,
  };
}

/** The one path of VALUES, a function in FROM or a work table: cost_valuesscan, cost_functionscan and cost_ctescan. */
export function listPaths({ alias, list }: Extract<RangeTblEntry, { kind: "list" }>, request: PathRequest): BasePaths {
  const { settings } = request.root;
  const { listRows, calls, iteration } = list;
  const rowCost = iteration ? settings.cpu_tuple_cost : settings.cpu_operator_cost;
  const source = calls
    ? functionSource(settings, calls, listRows)
    : { ...resultPlan(settings, false), totalCost: rowCost * listRows, rows: clampRows(listRows) };
  const { startupCost, totalCost, rows, filter } = subqueryScanNode(alias, source, request.clauses, request);
  const plan: ListScan = { ...list, alias, filter, startupCost, totalCost, rows, widthBytes: 0, disabledNodes: 0 };
  return { paths: [{ plan, order: [] }], partial: [], allRows: listRows };
}

/** Functions run to their end before the first row is returned. */
function functionSource(settings: Settings, calls: readonly FunctionColumns[], rows: number): Plan {
  const { startup, perRow } = qualCost(
    calls.map(({ call }) => call),
    settings,
  );
  return {
    ...resultPlan(settings, false),
    startupCost: startup + perRow,
    totalCost: startup + perRow,
    rows: clampRows(rows),
  };
}
