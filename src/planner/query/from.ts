/**
 * Resolves the FROM clause, as parse_clause.c does. Simple subqueries, CTEs and views are flattened on the way, as by
 * pull_up_subqueries in PostgreSQL 18's prepjointree.c.
 */
import { derive } from "../../data/derive/derive";
import type { Column } from "../../data/layout/column";
import { returnsSet, seriesOf } from "../../data/layout/series";
import { castTo } from "../../expression/cast";
import { compare } from "../../expression/comparison";
import type { Call, DataType, Expression } from "../../expression/expression";
import { resolveCall } from "../../expression/functions/resolve";
import { constant, isConstant } from "../../expression/nodes";
import { expressionKey } from "../../expression/tree";
import { INT8, isUnknown, TEXT, UNKNOWN } from "../../types/types";
import type { From, RelationName, Term } from "../../sql/syntax";
import { attempt, Unsupported } from "../../common/unsupported";
import { collect, hasColumns } from "../../expression/lists";
import type { PlannerGlobal } from "../planner-global";
import { named, mergeNamespaces, enterLevel, withSystemColumns, type ParseState, type Namespace } from "./names";
import {
  columnsOfQuery,
  isSimple,
  rangesOf,
  type JoinNode,
  type JoinTree,
  type TargetEntry,
  type Query,
  type RangeTblEntry,
} from "./query";
import { bindCondition, bindTerm } from "./terms";
import { findTable } from "../../schema/catalog";

export interface FromItem {
  tree: JoinTree;
  names: Namespace;
}

/** pg_proc.prorows: the default, and that of the built-in functions that take arrays and JSON apart. */
const FUNCTION_ROWS = 1000;
const UNPACKED_ROWS = 100;
const ARRAY_ROWS = 10;

/** `before` is what LATERAL may refer to. */
export function bindFrom(from: From, before: Namespace, pstate: ParseState): FromItem {
  switch (from.kind) {
    case "unmodelled":
      throw new Unsupported(`${from.what} is not modelled`);
    case "join":
      return bindJoin(from, before, pstate);
    case "function":
      return bindFunction(from, enterLevel(pstate, before));
    case "subquery": {
      const query = pstate.bindQuery(from.select, from.lateral ? enterLevel(pstate, before) : pstate);
      return aliased(subqueryRange(query, from.alias, pstate.glob), from);
    }
    case "table": {
      const { tree, names } = aliased(bindName(from.table, from.alias, pstate), from);
      if (tree.kind !== "table") return { tree, names };
      return {
        tree,
        names: withSystemColumns(names, (name, type) => ({ kind: "column", type, name, relation: tree.alias })),
      };
    }
  }
}

function aliased(
  { tree, names }: FromItem,
  { alias, columnAliases }: { alias: string; columnAliases: string[] },
): FromItem {
  return { tree, names: named(alias, names.outputs, columnAliases) };
}

/** A name in FROM is a WITH query, a view or a table, in that order. */
function bindName(name: RelationName, alias: string, pstate: ParseState): FromItem {
  const { glob, ctes, bindQuery, depth } = pstate;
  const cte = name.schema === undefined ? ctes.findLast(({ query }) => query.name === name.name) : undefined;
  if (cte) {
    const { select, columnAliases, materialized, recursive } = cte.query;
    glob.readCtes.add(cte.query);
    if (recursive) glob.omissions.add(`Recursion is not modelled: of "${name.name}", only the first term is counted.`);
    const query = bindQuery(recursive ? (select.combines?.left ?? select) : select, { ...cte.pstate, depth });
    return aliased(subqueryRange(query, alias, glob, materialized ? name.name : undefined), { alias, columnAliases });
  }
  const view = glob.context.catalog.view(name);
  if (view) {
    const query = bindQuery(view.select, { ...pstate, levels: [], ctes: [] });
    return aliased(subqueryRange(query, alias, glob), { alias, columnAliases: view.columnNames });
  }
  if (name.schema === "information_schema" || (name.schema ?? name.name).startsWith("pg_")) {
    if (!findTable(glob.context.catalog, name))
      throw new Unsupported(`the system catalog ${name.name} is not modelled`);
  }
  const tree: RangeTblEntry = { kind: "table", table: glob.context.catalog.table(name), alias: glob.newAlias(alias) };
  return { tree, names: namesOf(tree.alias, tree.table.attributes) };
}

export function namesOf(alias: string, columns: readonly { name: string; type: DataType }[]): Namespace {
  return named(
    alias,
    columns.map(({ name, type }) => ({ name, expression: { kind: "column", type, name, relation: alias } })),
  );
}

/**
 * Merges a simple subquery into the query around it. Any other, and a materialized CTE, becomes a range table entry
 * that is planned apart.
 */
export function subqueryRange(query: Query, name: string, glob: PlannerGlobal, cteName?: string): FromItem {
  if (cteName === undefined && isSimple(query)) return { tree: query.from, names: named(name, query.outputs) };
  const alias = glob.newAlias(name);
  const outputs = columnsOfQuery(alias, query).map((expression, at) => ({ name: query.outputs[at]!.name, expression }));
  for (const [at, { expression }] of outputs.entries())
    glob.definitions.set(expressionKey(expression), query.outputs[at]!.expression);
  return { tree: { kind: "subquery", alias, query, cteName }, names: named(name, outputs) };
}

/**
 * transformFromClauseItem for a JOIN. USING and NATURAL become equalities, and a right join becomes a left join with
 * its sides swapped.
 */
function bindJoin(join: Extract<From, { kind: "join" }>, before: Namespace, pstate: ParseState): FromItem {
  const left = bindFrom(join.left, before, pstate);
  const right = bindFrom(join.right, mergeNamespaces(before, left.names), pstate);
  const both = mergeNamespaces(left.names, right.names);
  const { using = [] } = join;
  const has = (side: FromItem, name: string): TargetEntry | undefined =>
    side.names.outputs.find((output) => output.name === name);
  const shared = (
    using === "natural" ? left.names.outputs.map(({ name }) => name).filter((name) => has(right, name)) : using
  ).map((name) => {
    const [a, b] = [has(left, name), has(right, name)];
    if (!a || !b)
      throw new Unsupported(
        `column "${name}" specified in USING clause does not exist in ${a ? "right" : "left"} table`,
      );
    return [a, b] as const;
  });
  const on = join.on
    ? bindCondition("JOIN/ON", join.on, enterLevel(pstate, both))
    : shared.map(([a, b]) => compare("=", a.expression, b.expression));
  const merged = shared.map(([a, b]) => {
    if (join.type === "full") return { ...a, expression: resolveCall("coalesce", [a.expression, b.expression]) };
    return join.type === "right" ? b : a;
  });
  const outputs = [...merged, ...both.outputs.filter((output) => !shared.flat().includes(output))];
  const [kept, other] = join.type === "right" ? [right.tree, left.tree] : [left.tree, right.tree];
  const type = ({ cross: "Inner", inner: "Inner", left: "Left", right: "Left", full: "Full" } as const)[join.type];
  return {
    tree: joinNode(type, kept, other, on),
    names: join.alias === undefined ? { ...both, outputs } : named(join.alias, outputs),
  };
}

/** The conditions in a flattened subquery that refer to the left side become conditions of the join. */
export function joinNode(type: JoinNode["type"], left: JoinTree, right: JoinTree, on: Expression[]): JoinNode {
  if (right.kind !== "from") return { kind: "join", type, left, right, on };
  const outside = new Set(rangesOf(left).map(({ alias }) => alias));
  const lifted = right.where.filter((condition) =>
    collect("column", [condition]).some(({ relation }) => outside.has(relation!)),
  );
  const rest = right.where.filter((condition) => !lifted.includes(condition));
  return { kind: "join", type, left, right: { ...right, where: rest }, on: [...on, ...lifted] };
}

/**
 * A function in FROM. Only a generate_series or unnest of constants has known rows; any other gets the planner's
 * default number.
 */
function bindFunction(
  { call: term, alias: name, columnAliases, ordinality }: Extract<From, { kind: "function" }>,
  pstate: ParseState,
): FromItem {
  const { glob } = pstate;
  const called = bindTerm(term, pstate);
  const functionName = term.kind === "function" ? term.name : name;
  const known =
    called.kind === "call" && returnsSet(called) && !hasColumns(called) ? constantSeries(called) : undefined;
  const guessed = defaultRowsOf(functionName);
  if (!known)
    glob.omissions.add(
      `The function ${functionName} in FROM is not modelled: it is taken to read nothing, and to return ${guessed} rows.`,
    );
  const alias = glob.newAlias(name);
  const returned = glob.context.catalog.userFunction(functionName)?.columns ?? [];
  const own =
    returned.length > 0
      ? returned
      : builtInColumns(functionName, name, known?.type ?? called.type, columnAliases.length > 0);
  const all = ordinality ? [...own, { name: "ordinality", type: INT8 }] : own;
  const columns = Array.from({ length: Math.max(all.length, columnAliases.length) }, (_, at) => ({
    name: columnAliases[at] ?? all[at]!.name,
    type: columnAliases.length > all.length && at > 0 ? UNKNOWN : (all[at]?.type ?? UNKNOWN),
  }));
  const values = new Map(known && [[columns[0]!.name, known.valueAt]]);
  return {
    tree: { kind: "list", type: "Function Scan", alias, listRows: known?.rows ?? guessed, values, args: [called] },
    names: named(name, namesOf(alias, columns).outputs),
  };
}

function defaultRowsOf(functionName: string): number {
  if (functionName === "unnest") return ARRAY_ROWS;
  return /^(jsonb?|regexp)_/.test(functionName) ? UNPACKED_ROWS : FUNCTION_ROWS;
}

/** A function with one column names it after its alias. Those that take JSON apart have names of their own. */
function builtInColumns(
  functionName: string,
  alias: string,
  type: DataType,
  isRenamed: boolean,
): { name: string; type: DataType }[] {
  const value = { name: "value", type: UNKNOWN };
  if (/_each(_text)?$/.test(functionName)) return [{ name: "key", type }, value];
  return functionName.includes("_elements") && !isRenamed ? [{ name: alias, type }, value] : [{ name: alias, type }];
}

/** The values of a generate_series or unnest with constant arguments. */
function constantSeries(series: Call): Column | undefined {
  const derivation = { rows: 1, rowsBefore: 0, source: "the query", known: () => undefined, nextSeed: () => 0 };
  const context = {
    ...derivation,
    resize: (length: number) => length,
    derive: (argument: Expression) => derive(argument, derivation),
  };
  const column = attempt(() => seriesOf(series, context));
  return column instanceof Unsupported ? undefined : column;
}

export function bindValues(rows: readonly Term[][], pstate: ParseState): FromItem {
  const cells = rows.map((row) =>
    row.map((term) => (term.kind === "default" ? constant(UNKNOWN, null) : bindTerm(term, pstate))),
  );
  if (cells.some((row) => row.length !== cells[0]!.length))
    throw new Unsupported("VALUES lists must all be the same length");
  const columns = cells[0]!.map((_, at) => {
    const type = cells.find((row) => !isUnknown(row[at]!.type))?.[at]!.type ?? TEXT;
    return { name: `column${at + 1}`, type, items: cells.map((row) => castTo(row[at]!, type)) };
  });
  const values = new Map(
    columns.flatMap(({ name, items }) => (items.every(isConstant) ? [[name, (row: number) => items[row]!.value]] : [])),
  );
  const alias = pstate.glob.newAlias("*VALUES*");
  return {
    tree: { kind: "list", type: "Values Scan", alias, listRows: rows.length, values, args: cells.flat() },
    names: namesOf(alias, columns),
  };
}
