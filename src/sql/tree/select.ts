/**
 * Converts the parser's tree for SELECT and VALUES to a Select. UPDATE, DELETE, INSERT and MERGE become the Select that
 * finds their rows, so that the planner handles all alike.
 */
import type {
  Alias,
  DeleteStmt,
  InsertStmt,
  JoinExpr,
  MergeStmt,
  Node,
  RangeFunction,
  RangeVar,
  SelectStmt,
  UpdateStmt,
  WithClause,
} from "libpg-query";
import { columnName } from "./column-name";
import { bodiesOf, bodyOf, dispatch, itemsOf, lastName, names, relationName, typeName, type Readers } from "./nodes";
import type { From, Modification, RelationName, Select, Target, Term, WithQuery } from "../query-syntax";
import { readOrder, readTerm, readTerms, type Context } from "./terms";
import { readGroupBy } from "./group-by";

export function readSelect(node: SelectStmt, outer: Context): Select {
  const { withClause, valuesLists, whereClause, havingClause, limitCount, limitOffset, distinctClause } = node;
  const context = { ...within(withClause, outer), windows: bodiesOf("WindowDef", node.windowClause) };
  // Plain DISTINCT is a list of one empty node.
  const hasOn = Object.keys(distinctClause?.[0] ?? {}).length > 0;
  return {
    with: readWith(node, outer),
    targets: readTargets(node.targetList, context),
    ...(valuesLists && { values: valuesLists.map((row) => readTerms(itemsOf(row), context)) }),
    ...(node.larg && { combines: readSetOperation(node, context) }),
    from: (node.fromClause ?? []).map((item) => readFrom(item, context)),
    ...(whereClause && { where: readTerm(whereClause, context) }),
    ...readGroupBy(node, context),
    ...(havingClause && { having: readTerm(havingClause, context) }),
    distinct: distinctClause !== undefined,
    ...(hasOn && { distinctOn: readTerms(distinctClause, context) }),
    orderBy: readOrder(node.sortClause, context),
    ...(limitCount && !bodyOf("A_Const", limitCount)?.isnull && { limit: readTerm(limitCount, context) }),
    ...(node.limitOption === "LIMIT_OPTION_WITH_TIES" && { withTies: true }),
    ...(limitOffset && { offset: readTerm(limitOffset, context) }),
    ...(node.lockingClause && { locks: true }),
    tables: tablesOf(node, outer),
  };
}

/** UPDATE, DELETE, INSERT or MERGE as the query that finds its rows. Undefined for any other node. */
export function readModification(node: Node | undefined, context: Context): Select | undefined {
  return dispatch(MODIFICATIONS, node, context);
}

const MODIFICATIONS: Readers<Select, Context> = {
  UpdateStmt: (node, context) => readSearch("Update", node, node.fromClause, context),
  DeleteStmt: (node, context) => readSearch("Delete", node, node.usingClause, context),
  InsertStmt: (node, context) => {
    const { withClause, selectStmt: subquery } = node;
    const targetList: Node[] = [{ ResTarget: { val: { ColumnRef: { fields: [{ A_Star: {} }] } } } }];
    // As in transformInsertStmt, a single row of VALUES is no subquery.
    const { valuesLists = [], withClause: inner } = bodyOf("SelectStmt", subquery) ?? {};
    const isOneRow = !subquery || (valuesLists.length === 1 && !inner);
    const values = isOneRow ? readTerms(itemsOf(valuesLists[0]), within(withClause, context)) : undefined;
    const select = isOneRow
      ? { ...readSelect({ withClause }, context), with: readWith(node, context) }
      : readSelect({ withClause, targetList, fromClause: [{ RangeSubselect: { subquery } }] }, context);
    const tables = tablesOf({ ...node, relation: undefined }, context);
    const { action, targetList: assignments, infer } = node.onConflictClause ?? {};
    const conflictColumns = bodiesOf("IndexElem", infer?.indexElems).flatMap(({ name }) => name ?? []);
    const modifies: Modification = {
      ...modification("Insert", { ...node, targetList: assignments }, context),
      existing: action && (action === "ONCONFLICT_UPDATE" ? "Update" : "Nothing"),
      inserts: { columns: columnNames(node.cols), values, conflictColumns },
    };
    return { ...select, modifies, tables };
  },
  MergeStmt: readMerge,
};

const MERGE_ACTIONS: Partial<Record<string, Modification["existing"]>> = { CMD_UPDATE: "Update", CMD_DELETE: "Delete" };

function columnNames(targets: Node[] | undefined): string[] {
  return bodiesOf("ResTarget", targets).map(({ name = "" }) => name);
}

/** The source is joined to the target, and keeps the unmatched rows that some WHEN asks for: transformMergeStmt. */
function readMerge(node: MergeStmt, context: Context): Select {
  const { withClause, relation = {}, sourceRelation: rarg, joinCondition: quals } = node;
  const clauses = bodiesOf("MergeWhenClause", node.mergeWhenClauses);
  const acts = (kind: string): boolean =>
    clauses.some(({ matchKind, commandType }) => matchKind === kind && commandType !== "CMD_NOTHING");
  const types = ["JOIN_INNER", "JOIN_RIGHT", "JOIN_LEFT", "JOIN_FULL"] as const;
  const jointype =
    types[Number(acts("MERGE_WHEN_NOT_MATCHED_BY_TARGET")) + 2 * Number(acts("MERGE_WHEN_NOT_MATCHED_BY_SOURCE"))];
  const fromClause = [{ JoinExpr: { jointype, larg: { RangeVar: relation }, rarg, quals } }];
  const insert = clauses.find(({ commandType }) => commandType === "CMD_INSERT");
  const targetList = clauses.flatMap((clause) =>
    clause.commandType === "CMD_UPDATE" ? (clause.targetList ?? []) : [],
  );
  return {
    ...readSelect({ withClause, fromClause }, context),
    with: readWith(node, context),
    modifies: {
      ...modification("Merge", { ...node, targetList }, context),
      existing:
        MERGE_ACTIONS[clauses.find(({ commandType = "" }) => commandType in MERGE_ACTIONS)?.commandType ?? ""] ??
        "Nothing",
      inserts: insert && {
        columns: columnNames(insert.targetList),
        values: readTerms(insert.values, within(withClause, context)),
      },
    },
    tables: tablesOf(node, context),
  };
}

/** `SELECT columns FROM table`, or `*` without any. */
export function readWholeTable(relation: RangeVar | undefined, columns: Node[] | undefined, context: Context): Select {
  const targetList = (columns ?? [{ A_Star: {} }]).map((field) => ({
    ResTarget: { val: { ColumnRef: { fields: [field] } } },
  }));
  return readSelect({ targetList, fromClause: [{ RangeVar: { ...relation, inh: false } }] }, context);
}

function readSearch(
  operation: "Update" | "Delete",
  node: UpdateStmt | DeleteStmt,
  others: Node[] | undefined,
  context: Context,
): Select {
  const { withClause, whereClause, relation = {} } = node;
  return {
    ...readSelect({ withClause, whereClause, fromClause: [{ RangeVar: relation }, ...(others ?? [])] }, context),
    with: readWith(node, context),
    modifies: modification(operation, node, context),
    tables: tablesOf(node, context),
  };
}

function modification(
  operation: Modification["operation"],
  { relation, withClause, targetList, returningClause }: UpdateStmt & InsertStmt,
  outer: Context,
): Modification {
  const context = within(withClause, outer);
  return {
    operation,
    table: relationName(relation),
    alias: relation?.alias?.aliasname,
    set: bodiesOf("ResTarget", targetList).map(({ name = "", val }) => ({
      column: name,
      term: assigned(val, context),
    })),
    returning: readTargets(returningClause?.exprs, context),
    ...((operation === "Update" || operation === "Delete") && { existing: operation }),
  };
}

/** In `SET (a, b) = (SELECT …)` the subquery runs once, so it stands for the first column alone. */
function assigned(node: Node | undefined, context: Context): Term {
  const { source, colno = 1 } = bodyOf("MultiAssignRef", node) ?? {};
  const term = readTerm(source ?? node, context);
  if (!source) return term;
  if (term.kind === "row") return term.args[colno - 1] ?? { kind: "default" };
  return colno === 1 ? { kind: "function", name: "fields", args: [term] } : { kind: "default" };
}

function readTargets(nodes: Node[] | undefined, context: Context): Target[] {
  return bodiesOf("ResTarget", nodes).map(({ name, val }) => ({
    term: readTerm(val, context),
    name: name ?? columnName(val) ?? "?column?",
  }));
}

function readSetOperation({ op, all = false, larg = {}, rarg = {} }: SelectStmt, context: Context): Select["combines"] {
  const operator = (["UNION", "EXCEPT"] as const).find((name) => op === `SETOP_${name}`) ?? "INTERSECT";
  return { operator, all, left: readSelect(larg, context), right: readSelect(rarg, context) };
}

function within(clause: WithClause | undefined, outer: Context): Context {
  return { ...outer, withNames: [...outer.withNames, ...withNames(clause)] };
}

function withNames(clause: WithClause | undefined): string[] {
  return bodiesOf("CommonTableExpr", clause?.ctes).map(({ ctename = "" }) => ctename);
}

/** A WITH query sees those before it, or all of them if the clause is recursive. */
function namesSeenBy(position: number, clause: WithClause | undefined, outer: readonly string[]): string[] {
  return [...outer, ...withNames(clause).slice(0, clause?.recursive ? undefined : position)];
}

/** Also decides whether each WITH query is materialized, as SS_process_ctes() does in subselect.c. */
function readWith({ withClause: clause, ...body }: Pick<SelectStmt, "withClause">, outer: Context): WithQuery[] {
  const queries = bodiesOf("CommonTableExpr", clause?.ctes);
  if (queries.length === 0) return [];
  const readers = [...queries, body].map((part) => tablesIn(part, []));
  return queries.map(({ ctename: name = "", aliascolnames, ctequery, ctematerialized }, i) => {
    const context = { ...outer, withNames: namesSeenBy(i, clause, outer.withNames) };
    const reads = (tables: RelationName[]): number =>
      tables.filter((each) => !each.schema && each.name === name).length;
    const query = bodyOf("SelectStmt", ctequery);
    const recursive = clause?.recursive === true && reads(readers[i]!) > 0;
    const shared = ctematerialized !== "CTEMaterializeNever" && reads(readers.slice(i + 1).flat()) > 1;
    return {
      name,
      columnAliases: names(aliascolnames),
      select: query ? readSelect(query, context) : readModification(ctequery, context)!,
      materialized: !query || recursive || shared || ctematerialized === "CTEMaterializeAlways",
      recursive,
    };
  });
}

function tablesOf(tree: unknown, context: Context): RelationName[] {
  return [...new Map(tablesIn(tree, context.withNames).map((table) => [JSON.stringify(table), table])).values()];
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
  RangeVar: readTable,
  RangeSubselect: ({ subquery, alias, lateral }, context) => ({
    kind: "subquery",
    select: readSelect(bodyOf("SelectStmt", subquery) ?? {}, context),
    ...aliases(alias, "unnamed_subquery"),
    ...(lateral && { lateral }),
  }),
  RangeFunction: readFunction,
  JoinExpr: readJoin,
  RangeTableSample: ({ relation, method, args = [] }, context) => ({
    ...readTable(bodyOf("RangeVar", relation) ?? {}),
    sample: { method: lastName(method), size: readTerm(args[0], context) },
  }),
};

function readTable(table: RangeVar): Extract<From, { kind: "table" }> {
  const only = !table.inh && { only: true };
  return { kind: "table", table: relationName(table), ...aliases(table.alias, table.relname), ...only };
}

function aliases(alias: Alias | undefined, otherwise = ""): { alias: string; columnAliases: string[] } {
  return { alias: alias?.aliasname ?? otherwise, columnAliases: names(alias?.colnames) };
}

function readFunction({ functions = [], ordinality, alias, coldeflist }: RangeFunction, context: Context): From {
  const nodes = functions.map((each) => itemsOf(each)[0]);
  // unnest(a, b) is short for ROWS FROM (unnest(a), unnest(b)).
  const calls = nodes
    .map((node) => readTerm(node, context))
    .flatMap((call) =>
      call.kind === "function" && call.name === "unnest" ? call.args.map((arg) => ({ ...call, args: [arg] })) : call,
    );
  const defined = bodiesOf("ColumnDef", coldeflist);
  return {
    kind: "function",
    calls,
    ...aliases(alias, columnName(nodes[0])),
    ...(coldeflist && {
      columnAliases: defined.map(({ colname = "" }) => colname),
      columnTypes: defined.map((column) => typeName(column.typeName)),
    }),
    ...(ordinality && { ordinality }),
  };
}

function readJoin({ jointype, isNatural, usingClause, larg, rarg, quals, alias }: JoinExpr, context: Context): From {
  const outer = (["left", "right", "full"] as const).find((type) => jointype === `JOIN_${type.toUpperCase()}`);
  const using = isNatural ? "natural" : usingClause && names(usingClause);
  return {
    kind: "join",
    type: outer ?? ((quals ?? using) ? "inner" : "cross"),
    left: readFrom(larg, context),
    right: readFrom(rarg, context),
    ...(quals && { on: readTerm(quals, context) }),
    ...(using && { using }),
    ...(alias && { alias: alias.aliasname }),
  };
}
