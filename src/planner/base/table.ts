/** The paths of a table, or of the partitions and heirs that may hold its rows: set_rel_pathlist in PostgreSQL 18's allpaths.c. */
import type { Table } from "../../schema/catalog";
import type { Expression } from "../../expression/expression";
import { constant, isConstant, withRunTimeConstants } from "../../expression/nodes";
import { noteAssumptions } from "../assumptions";
import { clampRows, sum } from "../cost";
import { equal, hasOwnColumns, includes, isEquality, local, qualified } from "../../expression/lists";
import type { PlannerInfo } from "../planner-info";
import { partialScan } from "../parallel";
import { expressionsOf, pathKeys, usefulKeys } from "../pathkeys";
import type { SortKey } from "../plan";
import { ascending, type RangeTblEntry } from "../query/query";
import { scanPaths } from "../scan/paths";
import type { ScanPath, ScanRel } from "../scan/scan-rel";
import { selectivity } from "../selectivity/clauses";
import { tableScope } from "../selectivity/variable";
import { knownTruth } from "../simplify";
import { appendPaths } from "./append";
import { areInOrder, prunedLeaves } from "./pruning";
import { dummyPaths, type BasePaths, type PathRequest } from "./request";
import type { Path } from "../path";
import { BOOL } from "../../types/types";
import { isLeakproof } from "../leakproof";
import { sampleScan } from "../scan/sample";
import type { TableScan } from "../plan-walk";
import { resolveServer } from "../../settings/settings";

type TableRange = Extract<RangeTblEntry, { kind: "table" }>;

/**
 * A plain table's scans, or an Append over the partitions. If parameters give the whole partition key, the Append is
 * also pruned at run time.
 */
export function tablePaths(range: TableRange, request: PathRequest): BasePaths {
  const { root } = request;
  const { table, alias } = range;
  const clauses = request.clauses.map((clause) => local(clause, alias));
  const leaves = root.settings.enable_partition_pruning ? prunedLeaves(table, clauses) : prunedLeaves(table, []);
  const [only] = leaves;
  if (!only) return dummyPaths(root);
  if (leaves.length === 1) return leafPaths(range, only.table, alias, clauses, request);

  const aliases = leaves.map((leaf) => root.glob.partitionAlias(alias, leaf.table.name));
  const atStart = new Set(
    prunedLeaves(table, table.partitioning ? clauses.map(withRunTimeConstants) : []).map((leaf) => leaf.table),
  );
  const members = leaves.map((leaf, at) => {
    const paths = leafPaths(range, leaf.table, aliases[at]!, clauses, request);
    return atStart.has(leaf.table) || !root.settings.enable_partition_pruning ? paths : neverRun(paths);
  });
  const columns = new Map(
    table.attributes.map(({ name, type }) => [
      name,
      aliases.map((relation): Expression => ({ kind: "column", name, type, relation })),
    ]),
  );
  const keys = table.partitioning?.keys ?? [];
  const values = keys.flatMap(
    (key) =>
      clauses.filter(isEquality).find(({ args }) => equal(args[0], key) && !hasOwnColumns(args[1]))?.args[1] ?? [],
  );
  const prunesAtRunTime =
    root.settings.enable_partition_pruning && values.length === keys.length && !values.every(isConstant);
  return appendPaths(request, {
    alias,
    members,
    columns,
    pruning: prunesAtRunTime ? { table, values, partitions: leaves.map(({ partition }) => partition) } : undefined,
    inherentOrder:
      table.partitioning && areInOrder(table, leaves)
        ? pathKeys(
            root,
            keys.map((key) => ascending(qualified(key, alias))),
          )
        : undefined,
  });
}

/** A generic plan has every partition, and pays for each. The executor drops those that its parameters rule out. */
function neverRun({ paths, partial, allRows }: BasePaths): BasePaths {
  const skipped = (path: Path): Path => ({ ...path, plan: { ...path.plan, oneTimeFilter: [constant(BOOL, false)] } });
  return { paths: paths.map(skipped), partial: partial.map(skipped), allRows };
}

/** A range table entry's part of total_table_pages. */
export function pagesOf(root: PlannerInfo, range: RangeTblEntry): number {
  if (range.kind !== "table") return 0;
  const clauses = root.conditions.restrictionsOf(root.relidsOf(range)).map((clause) => local(clause, range.alias));
  return sum(prunedLeaves(range.table, clauses).map(({ table }) => table.statistics.pages));
}

/** The paths of a plain table or of one partition. */
function leafPaths(
  range: TableRange,
  table: Table,
  alias: string,
  given: Expression[],
  request: PathRequest,
): BasePaths {
  const { root, wanted, columns, loops } = request;
  const { settings } = root;
  const truthOf = (clause: Expression): boolean | undefined =>
    resolveServer(root.settings).foldsNullTests || isConstant(clause) ? knownTruth(clause, table) : undefined;
  const clauses = given.filter((clause) => truthOf(clause) !== true);
  if (clauses.some((clause) => truthOf(clause) === false)) return dummyPaths(root);
  const policies = (range.securityQuals ?? []).map((each) => local(each, range.alias));
  const leakyClauses =
    policies.length > 0 ? clauses.filter((each) => !includes(policies, each) && !isLeakproof(each)) : [];
  const scope = { ...tableScope(table, clauses), isRestricted: policies.length > 0 };
  const inQuery = (key: SortKey): SortKey => ({ ...key, expression: qualified(key.expression, range.alias) });
  const relation: ScanRel = {
    ...scope,
    table,
    alias,
    settings,
    clauses,
    joinClauses: clauses.filter((clause) => root.varies(clause)),
    leakyClauses,
    rows: clampRows(table.statistics.rows * selectivity(scope, clauses)),
    targets: range.locks ? undefined : columns.map((column) => local(column, range.alias)),
    loops,
    queryPages: root.pages,
    usefulOrder: (keys) => usefulKeys(pathKeys(root, keys.map(inQuery)), wanted),
    queryOrder: () => wanted.preferred.map((key) => ({ ...key, expression: local(key.expression, range.alias) })),
    isOrderedBy: (expression) =>
      includes(expressionsOf([wanted.preferred, ...wanted.sets].flat()), qualified(expression, range.alias)),
  };
  noteAssumptions(root.glob, relation);
  const paths = (range.sample ? [sampleScan(relation, range.sample)] : scanPaths(relation)).map((path) =>
    leakyClauses.length > 0 ? withLeakyLast(path, leakyClauses) : path,
  );
  const isMember = range.table !== table;
  return {
    paths,
    partial: paths.flatMap((path) => partialScan(settings, path, isMember)),
    allRows: table.statistics.rows,
  };
}

/** order_qual_clauses sorts by security level before cost. */
function withLeakyLast(path: ScanPath, leaky: readonly Expression[]): ScanPath {
  const plan = path.plan as TableScan;
  const filter = plan.filter.toSorted((a, b) => Number(leaky.includes(a)) - Number(leaky.includes(b)));
  return { ...path, plan: { ...plan, filter } };
}
