/** SELECT and VALUES. */
import type { Alias, JoinExpr, Node, RangeFunction, RangeVar, SelectStmt, WithClause } from "libpg-query";
import { columnName } from "./column-name";
import { bodiesOf, bodyOf, dispatch, itemsOf, names, type Readers, relationName } from "./nodes";
import type { From, RelationName, Select } from "./syntax";
import { type Context, readOrder, readTerm, readTerms } from "./terms";

export function readSelect(node: SelectStmt, outer: Context): Select {
  const { withClause, valuesLists, whereClause, havingClause, limitCount, limitOffset } = node;
  const context = { ...outer, withNames: [...outer.withNames, ...withNames(withClause)] };
  return {
    with: readWith(withClause, outer),
    targets: bodiesOf("ResTarget", node.targetList).map(({ name, val }) => ({
      term: readTerm(val, context),
      name: name ?? columnName(val) ?? "?column?",
    })),
    ...(valuesLists && { values: valuesLists.map((row) => readTerms(itemsOf(row), context)) }),
    from: (node.fromClause ?? []).map((item) => readFrom(item, context)),
    ...(whereClause && { where: readTerm(whereClause, context) }),
    groupBy: readTerms(node.groupClause, context),
    ...(havingClause && { having: readTerm(havingClause, context) }),
    distinct: node.distinctClause !== undefined,
    orderBy: readOrder(node.sortClause, context),
    ...(limitCount && !bodyOf("A_Const", limitCount)?.isnull && { limit: readTerm(limitCount, context) }),
    ...(limitOffset && { offset: readTerm(limitOffset, context) }),
    unmodelled: clausesLeftOut(node),
    tables: [...new Map(tablesIn(node, outer.withNames).map((table) => [JSON.stringify(table), table])).values()],
  };
}

function withNames(clause: WithClause | undefined): string[] {
  return bodiesOf("CommonTableExpr", clause?.ctes).map(({ ctename = "" }) => ctename);
}

/** A WITH query sees those before it, or all of them if the clause is recursive. */
function namesSeenBy(position: number, clause: WithClause | undefined, outer: readonly string[]): string[] {
  return [...outer, ...withNames(clause).slice(0, clause?.recursive ? undefined : position)];
}

function readWith(clause: WithClause | undefined, context: Context): Select["with"] {
  return bodiesOf("CommonTableExpr", clause?.ctes).flatMap(({ ctename = "", aliascolnames, ctequery }, i) => {
    const query = bodyOf("SelectStmt", ctequery);
    if (!query) return [];
    const select = readSelect(query, { ...context, withNames: namesSeenBy(i, clause, context.withNames) });
    return [{ name: ctename, columnAliases: names(aliascolnames), select }];
  });
}

const LOCKS = {
  LCS_NONE: "FOR UPDATE",
  LCS_FORKEYSHARE: "FOR KEY SHARE",
  LCS_FORSHARE: "FOR SHARE",
  LCS_FORNOKEYUPDATE: "FOR NO KEY UPDATE",
  LCS_FORUPDATE: "FOR UPDATE",
};

function clausesLeftOut(node: SelectStmt): string[] {
  const withQueries = bodiesOf("CommonTableExpr", node.withClause?.ctes);
  return [
    node.larg && node.op?.replace("SETOP_", ""),
    node.withClause?.recursive && "WITH RECURSIVE",
    withQueries.some(({ ctequery }) => !bodyOf("SelectStmt", ctequery)) && "a WITH query that writes",
    // Plain DISTINCT is a list of one empty node.
    Object.keys(node.distinctClause?.[0] ?? {}).length > 0 && "DISTINCT ON",
    bodiesOf("GroupingSet", node.groupClause).length > 0 && "GROUPING SETS",
    node.windowClause && "WINDOW",
    node.limitOption === "LIMIT_OPTION_WITH_TIES" && "WITH TIES",
    ...bodiesOf("LockingClause", node.lockingClause).map(({ strength = "LCS_NONE" }) => LOCKS[strength]),
  ].filter((clause) => typeof clause === "string");
}

/** Walks the raw tree, so that it also sees into what is not modelled. */
function tablesIn(tree: unknown, outer: readonly string[], found: RelationName[] = []): RelationName[] {
  if (typeof tree !== "object" || tree === null) return found;
  const { relname, schemaname, withClause } = tree as RangeVar & SelectStmt;
  if (relname !== undefined && (schemaname !== undefined || !outer.includes(relname))) found.push(relationName(tree));
  withClause?.ctes?.forEach((query, i) => tablesIn(query, namesSeenBy(i, withClause, outer), found));
  const visible = withClause ? [...outer, ...withNames(withClause)] : outer;
  for (const [key, child] of Object.entries(tree)) {
    if (key !== "withClause" && key !== "intoClause" && key !== "lockingClause") tablesIn(child, visible, found);
  }
  return found;
}

function readFrom(node: Node | undefined, context: Context): From {
  return dispatch(FROM_ITEMS, node, context) ?? { kind: "unmodelled", what: "this kind of FROM item" };
}

const FROM_ITEMS: Readers<From, Context> = {
  RangeVar: (table) => ({ kind: "table", table: relationName(table), ...aliases(table.alias, table.relname) }),
  RangeSubselect: ({ subquery, alias }, context) => ({
    kind: "subquery",
    select: readSelect(bodyOf("SelectStmt", subquery) ?? {}, context),
    ...aliases(alias, "unnamed_subquery"),
  }),
  RangeFunction: readFunction,
  JoinExpr: readJoin,
  RangeTableSample: () => ({ kind: "unmodelled", what: "TABLESAMPLE" }),
};

function aliases(alias: Alias | undefined, otherwise = ""): { alias: string; columnAliases: string[] } {
  return { alias: alias?.aliasname ?? otherwise, columnAliases: names(alias?.colnames) };
}

function readFunction({ functions = [], ordinality, alias }: RangeFunction, context: Context): From {
  if (ordinality) return { kind: "unmodelled", what: "WITH ORDINALITY" };
  if (functions.length > 1) return { kind: "unmodelled", what: "ROWS FROM" };
  const [call] = itemsOf(functions[0]);
  return { kind: "function", call: readTerm(call, context), ...aliases(alias, columnName(call)) };
}

function readJoin({ jointype, isNatural, usingClause, larg, rarg, quals }: JoinExpr, context: Context): From {
  if (isNatural || usingClause) return { kind: "unmodelled", what: isNatural ? "NATURAL JOIN" : "JOIN with USING" };
  const outer = (["left", "right", "full"] as const).find((type) => jointype === `JOIN_${type.toUpperCase()}`);
  return {
    kind: "join",
    type: outer ?? (quals ? "inner" : "cross"),
    left: readFrom(larg, context),
    right: readFrom(rarg, context),
    ...(quals && { on: readTerm(quals, context) }),
  };
}
