/** Scans a table once where it is joined to itself on a unique key: remove_useless_self_joins in PostgreSQL 18's analyzejoins.c. */
import { fromList, rangesOf, type JoinTree, type Query, type RangeTblEntry } from "./query";
import { PlannerGlobal } from "../planner-global";
import type { ColumnReference, Expression } from "../../expression/expression";
import { includes, isEquality, qualified, unique } from "../../expression/lists";
import { CTID } from "../scan/tid";
import { expressionKey, rewrite } from "../../expression/tree";

type TableRange = Extract<RangeTblEntry, { kind: "table" }>;

export function withoutSelfJoins(query: Query, glob: PlannerGlobal): Query {
  if (!glob.settings.enable_self_join_elimination) return query;
  const { tables, conditions } = innerJoined(query.from);
  for (const [at, removed] of tables.entries())
    for (const kept of tables.slice(at + 1))
      if (isSameRow(removed, kept, conditions) && !isOuterSideAlone(query.from, removed))
        return withoutSelfJoins(merged(query, removed, kept, glob), glob);
  return query;
}

/** The tables that no outer join can set to NULL, and the conditions that all their rows pass. */
function innerJoined(tree: JoinTree): { tables: TableRange[]; conditions: Expression[] } {
  if (tree.kind === "table") return { tables: [tree], conditions: [] };
  if (tree.kind !== "from" && (tree.kind !== "join" || tree.type === "Full")) return { tables: [], conditions: [] };
  if (tree.kind === "join" && tree.type !== "Inner") return innerJoined(tree.left);
  const parts = (tree.kind === "from" ? tree.items : [tree.left, tree.right]).map(innerJoined);
  return {
    tables: parts.flatMap(({ tables }) => tables),
    conditions: [...(tree.kind === "from" ? tree.where : tree.on), ...parts.flatMap(({ conditions }) => conditions)],
  };
}

function isSameRow(a: TableRange, b: TableRange, conditions: readonly Expression[]): boolean {
  if (a.table !== b.table || a.locks !== b.locks || (a.sample ?? b.sample ?? a.securityQuals ?? b.securityQuals))
    return false;
  const isJoinedOn = (key: Expression): boolean =>
    conditions.some(
      (each) => isEquality(each) && [a, b].every(({ alias }) => includes(each.args, qualified(key, alias))),
    );
  return a.table.uniqueKeys.some((key) => key.every(isJoinedOn));
}

/** The join's own `id = id` later becomes IS NOT NULL. Subplans are already planned, so `definitions` redirects theirs. */
function merged(query: Query, removed: TableRange, kept: TableRange, glob: PlannerGlobal): Query {
  for (const { name, type } of [...removed.table.attributes, CTID as ColumnReference]) {
    const column = (relation: string): Expression => ({ kind: "column", name, type, relation });
    glob.definitions.set(expressionKey(column(removed.alias)), column(kept.alias));
  }
  const moved = (part: unknown): unknown => {
    if (typeof part !== "object" || part === null || part instanceof Map) return part;
    if (Array.isArray(part)) return part.map(moved);
    if (part === removed) return fromList([]);
    if ("kind" in part && part.kind === "table") return part;
    if ("kind" in part && "type" in part && part.kind !== "join")
      return rewrite(part as Expression, (node) =>
        node.kind === "column" && node.relation === removed.alias ? { ...node, relation: kept.alias } : undefined,
      );
    return Object.fromEntries(Object.entries(part).map(([key, value]) => [key, moved(value)]));
  };
  const result = moved(query) as Query;
  const { conditions } = innerJoined(result.from);
  return { ...result, from: fromList([withoutEmpty(result.from)], unique(conditions)) };
}

/** The tree without the inner joins' conditions, which move to the top, and without the place that the table has left. */
function withoutEmpty(tree: JoinTree): JoinTree {
  if (tree.kind === "join" && tree.type !== "Inner")
    return tree.type === "Full" ? tree : { ...tree, left: withoutEmpty(tree.left) };
  if (tree.kind !== "from" && tree.kind !== "join") return tree;
  const items = tree.kind === "from" ? tree.items : [tree.left, tree.right];
  return fromList(items.map((item) => withoutEmpty(item)).filter((item) => rangesOf(item).length > 0));
}

/** Whether the table is the whole left side of an outer join, which cannot be left empty. */
function isOuterSideAlone(tree: JoinTree, table: TableRange): boolean {
  if (tree.kind === "from") return tree.items.some((item) => isOuterSideAlone(item, table));
  if (tree.kind !== "join") return false;
  const [first, another] = rangesOf(tree.left);
  return (
    (tree.type !== "Inner" && first === table && !another) ||
    [tree.left, tree.right].some((side) => isOuterSideAlone(side, table))
  );
}
