/** Plans DDL and maintenance, from the statement's actions and from the catalogs before and after it. */
import { groupBy } from "../../common/group-by";
import { equal } from "../../expression/lists";
import { findTable, type Catalog, type ForeignKey, type Index, type Table } from "../../schema/catalog";
import type { Select } from "../../sql/syntax";
import type { UtilityAction, UtilityCommand, UtilityWork } from "../../sql/utility-syntax";
import { tableAssumptions } from "../assumptions";
import { prunedLeaves } from "../base/pruning";
import type { Plan, PlannedQuery, Utility } from "../plan";
import type { Context } from "../planner-global";
import { incompatibleIndexes, needOf, type Altered } from "./needs";
import { estimateOf, maintenance, Steps } from "./steps";

const INDEX_CATALOGS = ["pg_class", "pg_attribute", "pg_index", "pg_depend"];

/** `select` fills a new table or a materialized view. Throws Unsupported. */
export function planUtility(command: UtilityCommand, select: Select, after: Catalog, context: Context): PlannedQuery {
  const { catalog } = context;
  const steps = new Steps({ ...context, catalog: after });
  const actions = command.actions.map((action) => {
    const name = catalog.tableOfIndex(action.relation) ?? action.relation;
    return { ...action, table: findTable(catalog, name) ?? after.table(name) };
  });
  const work = [...groupBy(actions, ({ table }) => table).entries()].flatMap(([table, own]) => {
    if (own.some((action) => action.work?.kind === "fill"))
      return filled(findTable(after, table)!, command, select, steps);
    const leaves = own.some((action) => action.work ?? action === actions[0]) ? prunedLeaves(table, []) : [];
    return [
      ...leaves.flatMap(({ table: before }) => {
        const altered = { before, after: findTable(after, before) ?? before };
        return stepsFor(altered, own, command, steps, context);
      }),
      ...validated(own, table, after).map((key) => steps.validate(after.table(table), key)),
    ];
  });
  const hasNewFile = work.some((step) => step.type === "Maintenance" && /Build|Rewrite|Fill/.test(step.work.kind));
  const plan: Utility = {
    type: "Utility",
    tag: command.tag + (command.isConcurrent ? " CONCURRENTLY" : ""),
    steps: work,
    locks: actions.flatMap((action) => locksOf(action, action.table, catalog)),
    catalogs: [
      ...new Set([
        ...actions.flatMap(({ catalogs = ["pg_class"] }) => catalogs),
        ...(hasNewFile ? INDEX_CATALOGS : []),
      ]),
    ],
    ...estimateOf(work),
  };
  const assumed = [...steps.assumptions].map((text) => ({ text, source: "the planner" }));
  return {
    plan,
    rejected: () => [],
    assumptions: [
      ...tableAssumptions(plan),
      ...actions.flatMap(({ table }) => table.assumptions(new Set())),
      ...assumed,
    ],
    partial: steps.omissions.size > 0 ? [...steps.omissions].join(" ") : undefined,
  };
}

/** REFRESH CONCURRENTLY fills a temporary table, and compares the view with that. */
function filled(table: Table, { isConcurrent }: UtilityCommand, select: Select, steps: Steps): Plan[] {
  if (!isConcurrent) return steps.fill(table, select);
  steps.assumptions.add(
    `No row of ${table.name} is taken to have changed. Each that has is a DELETE and an INSERT more.`,
  );
  return [...steps.fill({ ...table, isUnlogged: true, indexes: [], otherIndexes: [] }, select), steps.scan(table)];
}

/** All the actions on one table share a single scan or rewrite. */
function stepsFor(
  altered: Altered,
  actions: readonly UtilityAction[],
  { isConcurrent }: UtilityCommand,
  steps: Steps,
  context: Context,
): Plan[] {
  const { before, after } = altered;
  const works = actions.flatMap(({ work }) => work ?? []);
  const needs = works.map((work) => needOf(work, altered, context));
  const does = (kind: UtilityWork["kind"]): boolean => works.some((work) => work.kind === kind);
  const analyze = does("analyze") ? [maintenance({ kind: "Analyze", table: before })] : [];
  const cluster = works.find((work) => work.kind === "cluster");
  if (cluster ?? needs.includes("rewrite"))
    return [...steps.rewrite(before, after, { isByRow: !cluster, isSorted: cluster?.isOrdered ?? false }), ...analyze];
  const rebuilt = actions.flatMap(({ work, relation }) => {
    if (work?.kind === "setType") return incompatibleIndexes(work.column, altered);
    const isWhole = !context.catalog.tableOfIndex(relation);
    return work?.kind === "reindex" ? after.indexes.filter(({ name }) => isWhole || name === relation.name) : [];
  });
  const unmodelled = after.otherIndexes.filter(({ name }) => !before.otherIndexes.some((old) => old.name === name));
  for (const { name, reason } of unmodelled) steps.omitIndex(name, reason);
  return [
    ...(needs.includes("scan") || unmodelled.length > 0 ? [steps.scan(before)] : []),
    ...(does("copy") ? [maintenance({ kind: "Copy", table: before })] : []),
    ...(does("vacuum") ? [maintenance({ kind: "Vacuum", table: before })] : []),
    ...[...new Set([...newIndexes(altered), ...rebuilt])].map((index) => steps.build(before, index, isConcurrent)),
    ...analyze,
  ];
}

/** A constraint that takes over an index only gives it a new name. */
function newIndexes({ before, after }: Altered): Index[] {
  const lacking = (indexes: Index[], others: Index[]): Index[] =>
    indexes.filter(({ name }) => !others.some((other) => other.name === name));
  const hasKeysOf = (index: Index, { keys }: Index): boolean =>
    keys.length === index.keys.length &&
    keys.every(({ expression }, at) => equal(expression, index.keys[at]!.expression));
  const gone = lacking(before.indexes, after.indexes);
  return lacking(after.indexes, before.indexes).filter((index) => !gone.some((old) => hasKeysOf(index, old)));
}

/** The foreign keys whose rows the actions check. */
function validated(actions: readonly UtilityAction[], before: Table, after: Catalog): ForeignKey[] {
  return actions.flatMap(({ work }) => {
    if (work?.kind === "validate")
      return before.foreignKeys.filter(({ name, notValid }) => notValid && name === work.constraint);
    if (work?.kind !== "addForeignKey") return [];
    return after.table(before).foreignKeys.findLast(({ columns }) => columns.join() === work.columns.join()) ?? [];
  });
}

/** Work on a foreign key locks the table that it references too. REINDEX locks each index against all use. */
function locksOf({ lock, work, relation }: UtilityAction, table: Table, catalog: Catalog): Utility["locks"] {
  const own = { relation: table.name, mode: lock };
  if (work?.kind === "reindex" && lock === "ShareLock") {
    const indexes = catalog.tableOfIndex(relation) ? [relation] : table.indexes;
    return [own, ...indexes.map(({ name }) => ({ relation: name, mode: "AccessExclusiveLock" as const }))];
  }
  if (work?.kind !== "validate" && work?.kind !== "dropConstraint") return [own];
  const key = table.foreignKeys.find(({ name }) => name === work.constraint);
  const mode = work.kind === "validate" ? "RowShareLock" : "AccessExclusiveLock";
  return key ? [own, { relation: key.references().name, mode }] : [own];
}
