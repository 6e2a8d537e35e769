/** A range's paths: on its own, and as the inner side of a nested loop over each range that it is joined to. */
import type { Expression } from "../../expression/expression";
import { isConstant } from "../../expression/nodes";
import { isSubset, type Relids } from "../conditions";
import { semiKeys } from "../join/pairing";
import type { Rel, Search } from "../join/rel";
import { Level } from "../level";
import { withWidth, type Path } from "../path";
import { plansIn } from "../plan-walk";
import { isSimple, lateralColumnsOf, type Range } from "../query/query";
import { estimateGroups } from "../selectivity/groups";
import { nothing, type Offer, type Request } from "./request";
import { listPaths, subqueryPaths, unionPaths } from "./subquery";
import { tablePaths } from "./table";

/** Every path is kept, for the report to show those that lose. */
export function baseRel(search: Search, range: Range): Rel {
  const { level } = search;
  const relids = level.relidsOf(range);
  const lateral = lateralColumnsOf(range).reduce((all, column) => all | level.relidsOf(column), 0);
  const { paths, partial, allRows } = offerOf(search, range, [], 1);
  const { rows } = paths[0]!.plan;
  level.sizes.set(range.alias, { all: allRows, kept: rows });
  const widthBytes = level.widthBytes(search.columnsOf(relids));
  const finished = (path: Path): Path => ({ ...withWidth(path, widthBytes), params: lateral });
  return {
    relids,
    lateral,
    rows,
    widthBytes,
    paths: paths.map(finished),
    partial: search.mayBeParallel ? partial.map(finished) : [],
  };
}

/** It needs every range's size, which says how often each scan would run. */
export function parameterizedPaths(search: Search, range: Range, rel: Rel): Path[] {
  const { level } = search;
  if (rel.lateral || !(range.kind === "table" || (range.kind === "append" && range.arms.every(isSimple)))) return [];
  const partners = level.conditions.partnersOf(rel.relids);
  const pairs = partners.flatMap((a, at) => partners.slice(0, at).map((b) => a | b));
  return [...new Set([...partners, ...pairs.slice(0, MAX_PAIRS)])].flatMap((params) => {
    const clauses = level.conditions.movableTo(rel.relids, params);
    const outer = level.ranges.filter((each) => level.relidsOf(each) & params);
    const loops = Math.max(1, Math.min(...outer.map((each) => loopsOver(level, each, rel.relids))));
    const { paths } = offerOf(
      search,
      range,
      clauses.map(({ expression }) => expression),
      loops,
    );
    const enforces = new Set(clauses.map(({ source }) => source));
    const usesAll = ({ plan }: Path): boolean => {
      const keys = plansIn(plan).flatMap((each) =>
        "scanKeys" in each
          ? each.scanKeys.map(({ clause }) => clause)
          : "pruning" in each
            ? (each.pruning?.values ?? [])
            : [],
      );
      return isSubset(
        params,
        keys.reduce((all, key) => all | level.relidsOf(key), 0),
      );
    };
    return paths.filter(usesAll).map((path) => ({ ...withWidth(path, rel.widthBytes), order: [], params, enforces }));
  });
}

/** Scans whose index has keys from two other tables are tried for this many pairs of them. */
const MAX_PAIRS = 10;

/** get_loop_count: the inner side of a semi join can drive a loop only after its duplicates are removed. */
function loopsOver(level: Level, outer: Range, inner: Relids): number {
  const { kept } = level.sizes.get(outer.alias)!;
  const semi = level.conditions.specialJoins.find(
    ({ type, left, right }) => type === "Semi" && right & level.relidsOf(outer) && left & inner,
  );
  const keys = semi && semiKeys(level, semi);
  return keys ? Math.min(kept, estimateGroups(level, keys, kept)) : kept;
}

function offerOf(search: Search, range: Range, moved: Expression[], loops: number): Offer {
  const { level, wanted } = search;
  const relids = level.relidsOf(range);
  const all = level.conditions.restrictionsOf(relids);
  if (all.some((clause) => isConstant(clause) && clause.value !== true)) return nothing(level);
  const oneTimeFilter = all.filter((clause) => level.isFixed(clause) && !isConstant(clause));
  const clauses = [...all.filter((clause) => !level.isFixed(clause)), ...moved];
  const request = { level, wanted, clauses, columns: search.columnsOf(relids), loops };
  const offer = pathsOf(range, request);
  if (oneTimeFilter.length === 0) return offer;
  return {
    ...offer,
    partial: [],
    paths: offer.paths.map((path) => ({ ...path, plan: { ...path.plan, oneTimeFilter } })),
  };
}

function pathsOf(range: Range, request: Request): Offer {
  switch (range.kind) {
    case "table":
      return tablePaths(range, request);
    case "subquery":
      return subqueryPaths(range, request);
    case "append":
      return unionPaths(range, request);
    case "list":
      return listPaths(range, request);
  }
}
