/**
 * Collects the notes that tell the user where a real server might plan differently, and what was assumed of the data.
 */
import { accessMethodOf } from "../access/methods";
import { servesPrefixes } from "../access/scan-key";
import type { Assumption } from "../common/assumption";
import { withoutCollate } from "../expression/collation";
import { deparse } from "../expression/deparse";
import { collect, equal } from "../expression/lists";
import { expressionsOf } from "./pathkeys";
import type { Plan } from "./plan";
import { inputsOf, isTableScan, ownExpressionsOf, plansIn, scopeOf, type TableScan } from "./plan-walk";
import type { PlannerGlobal } from "./planner-global";
import type { ScanRel } from "./scan/scan-rel";
import { isGuessed } from "./selectivity/clauses";
import { likePattern } from "../expression/like-prefix";
import type { Index } from "../schema/catalog";
import type { Expression } from "../expression/expression";
import { searchIn } from "../expression/search/elements";

export function noteAssumptions(glob: PlannerGlobal, relation: ScanRel): void {
  const { table, clauses } = relation;
  const guessed = collect("call", clauses).filter(isGuessed);
  for (const clause of guessed)
    glob.assumptions.add(`The row estimate for ${deparse(clause)} is a default, not drawn from statistics.`);
  for (const text of collationAssumptions(relation)) glob.assumptions.add(text);
  for (const clause of clauses.filter(({ kind }) => kind === "call"))
    for (const { name } of table.indexes.filter((index) => mayServe(index, clause)))
      glob.omissions.add(
        `Whether the index ${name} can serve ${deparse(clause)} is not modelled. The server may do far better.`,
      );
  const named = collect("column", [...clauses, ...expressionsOf(relation.queryOrder())]).filter(
    (column) => column.relation === undefined,
  );
  for (const { name, reason, columns } of table.otherIndexes)
    if (named.some((column) => columns.includes(column.name)))
      glob.omissions.add(
        `Index ${name} is not considered (${reason}). The figures are those without it, and the server may do far better.`,
      );
}

/** An operator on the key of an index that has many, which its access method does not know here. */
function mayServe(index: Index, clause: Expression): boolean {
  const method = accessMethodOf(index);
  const search = method.canOrder || method.summarizing ? undefined : searchIn(clause);
  if (
    !search ||
    !/^(@[?@]|<?<%|%>>?|&[<>]\|?|-\|-|~=|\^@|<<\||\|>>|.* ANY)$/.test(search.operator) ||
    search.operator === "= ANY"
  )
    return false;
  return index.keys.some(
    ({ expression }, key) => equal(expression, search.operand) && !method.matchClause(index, key, clause),
  );
}

/** Notes each LIKE 'prefix%' that cannot use the index on its column, because of the column's collation. */
function collationAssumptions({ table, clauses }: ScanRel): string[] {
  return collect("call", clauses).flatMap((clause) => {
    const pattern = likePattern(clause);
    if (!pattern?.prefix || pattern.negated || pattern.rest.length === 0) return [];
    const keys = table.indexes
      .flatMap((index) => (accessMethodOf(index).canOrder ? index.keys : []))
      .filter((key) => equal(withoutCollate(key.expression), clause.args[0]!));
    if (keys.length === 0 || keys.some(servesPrefixes)) return [];
    return [`The collation is not C, so ${deparse(clause)} can use an index only with text_pattern_ops.`];
  });
}

/** What is assumed of each table, and of the columns that decide which of its rows are read, or in what order. */
export function tableAssumptions(plan: Plan): Assumption[] {
  const nodes = plansIn(plan);
  const decidingColumns = nodes.flatMap((node) => {
    const keys = isTableScan(node) && "index" in node ? expressionsOf(node.index.keys.slice(0, 1)) : [];
    // The nodes of a bitmap do not know their table.
    const ofBitmap = "bitmap" in node ? plansIn(node.bitmap).flatMap(ownExpressionsOf) : [];
    const own = ownExpressionsOf({
      ...node,
      computes: [],
      ...("columns" in node && { columns: new Map() }),
      ...("aggregates" in node && { aggregates: [] }),
    });
    const columns = collect("column", [...own, ...keys, ...ofBitmap]);
    return columns.map(({ name, relation = scopeOf(node) }) => ({ name, relation }));
  });
  // The assumptions about the first partition stand for those about the others.
  const laterPartitions = new Set(
    nodes.flatMap((node) =>
      (node.type === "Append" || node.type === "Merge Append") && !node.alias.startsWith("union")
        ? inputsOf(node).slice(1).flatMap(plansIn)
        : [],
    ),
  );
  return nodes
    .filter((node): node is TableScan => isTableScan(node) && !laterPartitions.has(node))
    .flatMap(({ table, alias }) =>
      table.assumptions(new Set(decidingColumns.filter(({ relation }) => relation === alias).map(({ name }) => name))),
    );
}
