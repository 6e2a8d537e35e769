/**
 * The RelOptInfo of one range table entry: set_base_rel_pathlists in PostgreSQL 18's allpaths.c. Besides its plain
 * paths it gets parameterized ones, for the inner side of a nested loop.
 */
import type { Expression } from "../../expression/expression";
import { isConstant } from "../../expression/nodes";
import { isSubset, type Relids } from "../conditions";
import { semiKeys } from "../join/join-pair";
import type { JoinSearch, RelOptInfo } from "../join/rel";
import type { PlannerInfo } from "../planner-info";
import { withWidth, type Path } from "../path";
import { plansIn } from "../plan-walk";
import { isSimple, lateralColumnsOf, type RangeTblEntry } from "../query/query";
import { estimateGroups } from "../selectivity/groups";
import { dummyPaths, type BasePaths, type PathRequest } from "./request";
import { listPaths, subqueryPaths, unionPaths } from "./subquery";
import { tablePaths } from "./table";
import { setOperationPaths } from "./set-operation";

/**
 * Makes the relation's unparameterized paths and records its size. Paths that lose are kept too, so that the report can
 * show them.
 */
export function baseRel(search: JoinSearch, range: RangeTblEntry): RelOptInfo {
  const { root } = search;
  const relids = root.relidsOf(range);
  const lateral = lateralColumnsOf(range).reduce((all, column) => all | root.relidsOf(column), 0);
  const { paths, partial, allRows } = basePathsOf(search, range, [], 1);
  const { rows } = paths[0]!.plan;
  root.sizes.set(range.alias, { all: allRows, kept: rows });
  const widthBytes = root.widthBytes(search.columnsOf(relids));
  const completed = (path: Path): Path => ({ ...withWidth(path, widthBytes), params: lateral });
  return {
    relids,
    lateral,
    rows,
    widthBytes,
    paths: paths.map(completed),
    partial: search.mayBeParallel ? partial.map(completed) : [],
  };
}

/**
 * The scans that take values from one or two other relations, for the inner side of a nested loop. Call it once every
 * relation's size is known, since those sizes say how often each scan would run.
 */
export function parameterizedPaths(search: JoinSearch, range: RangeTblEntry, rel: RelOptInfo): Path[] {
  const { root } = search;
  if (rel.lateral || !(range.kind === "table" || (range.kind === "append" && range.arms.every(isSimple)))) return [];
  const partners = root.conditions.parameterSourcesOf(rel.relids);
  const pairs = partners.flatMap((a, at) => partners.slice(0, at).map((b) => a | b));
  return [...new Set([...partners, ...pairs.slice(0, MAX_PAIRS)])].flatMap((params) => {
    const clauses = root.conditions.movableTo(rel.relids, params);
    const outer = root.ranges.filter((each) => root.relidsOf(each) & params);
    const loops = Math.max(1, Math.min(...outer.map((each) => loopCount(root, each, rel.relids))));
    const { paths } = basePathsOf(
      search,
      range,
      clauses.map(({ expression }) => expression),
      loops,
    );
    const enforces = new Set(clauses.map(({ source }) => source));
    const usesAllParams = ({ plan }: Path): boolean => {
      const keys = plansIn(plan).flatMap((each) => {
        if ("scanKeys" in each) return each.scanKeys.map(({ clause }) => clause);
        return "pruning" in each ? (each.pruning?.values ?? []) : [];
      });
      return isSubset(
        params,
        keys.reduce((all, key) => all | root.relidsOf(key), 0),
      );
    };
    return paths
      .filter(usesAllParams)
      .map((path) => ({ ...withWidth(path, rel.widthBytes), order: [], params, enforces }));
  });
}

/** Scans whose index has keys from two other tables are tried for this many pairs of them. */
const MAX_PAIRS = 10;

/** get_loop_count: the inner side of a semi join can drive a loop only after its duplicates are removed. */
function loopCount(root: PlannerInfo, outer: RangeTblEntry, inner: Relids): number {
  const { kept } = root.sizes.get(outer.alias)!;
  const semi = root.conditions.specialJoins.find(
    ({ type, left, right }) => type === "Semi" && right & root.relidsOf(outer) && left & inner,
  );
  const keys = semi && semiKeys(root, semi);
  return keys ? Math.min(kept, estimateGroups(root, keys, kept)) : kept;
}

/**
 * `joinClauses` are tested with parameters. A condition that names no column of this level becomes a One-Time Filter.
 */
function basePathsOf(search: JoinSearch, range: RangeTblEntry, joinClauses: Expression[], loops: number): BasePaths {
  const { root, wanted } = search;
  const relids = root.relidsOf(range);
  const all = root.conditions.restrictionsOf(relids);
  if (all.some((clause) => isConstant(clause) && clause.value !== true)) return dummyPaths(root);
  const oneTimeFilter = all.filter((clause) => root.isFixed(clause) && !isConstant(clause));
  const clauses = [...all.filter((clause) => !root.isFixed(clause)), ...joinClauses];
  const request = { root, wanted, clauses, columns: search.columnsOf(relids), loops };
  const found = pathsOf(range, request);
  if (oneTimeFilter.length === 0) return found;
  return {
    ...found,
    partial: [],
    paths: found.paths.map((path) => ({ ...path, plan: { ...path.plan, oneTimeFilter } })),
  };
}

function pathsOf(range: RangeTblEntry, request: PathRequest): BasePaths {
  switch (range.kind) {
    case "table":
      return tablePaths(range, request);
    case "subquery":
      return subqueryPaths(range, request);
    case "append":
      return unionPaths(range, request);
    case "setOperation":
      return setOperationPaths(range, request);
    case "list":
      return listPaths(range, request);
  }
}
