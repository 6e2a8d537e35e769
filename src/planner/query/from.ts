/**
 * Resolves the FROM clause, as parse_clause.c does. Simple subqueries, CTEs and views are flattened on the way, as by
 * pull_up_subqueries in PostgreSQL 18's prepjointree.c.
 */
import { castTo } from "../../expression/cast";
import { compare } from "../../expression/comparison";
import type { Expression } from "../../expression/expression";
import { resolveCall } from "../../expression/functions/resolve";
import { constant, isConstant } from "../../expression/nodes";
import { isUnknown, TEXT, UNKNOWN } from "../../types/types";
import type { From, Term } from "../../sql/syntax";
import { Unsupported } from "../../common/unsupported";
import { collect } from "../../expression/lists";
import {
  enterLevel,
  mergeNamespaces,
  named,
  withSystemColumns,
  type FromItem,
  type Namespace,
  type ParseState,
} from "./names";
import { fromList, rangesOf, type JoinNode, type JoinTree, type RangeTblEntry, type TargetEntry } from "./query";
import { bindCondition, bindTerm } from "./terms";
import { findTable } from "../../schema/catalog";
import { bindFunctions } from "./from-function";
import { namesOf, subqueryRange } from "./range";
import { bindRecursion } from "./set-operation";
import { policyConditions } from "./row-security";
import { tableSample } from "../scan/sample";

/** `before` is what LATERAL may refer to. */
export function bindFrom(from: From, before: Namespace, pstate: ParseState): FromItem {
  switch (from.kind) {
    case "unmodelled":
      throw new Unsupported(`${from.what} is not modelled`);
    case "join":
      return bindJoin(from, before, pstate);
    case "function":
      return aliased(bindFunctions(from, enterLevel(pstate, before)), from);
    case "subquery": {
      const query = pstate.bindQuery(from.select, from.lateral ? enterLevel(pstate, before) : pstate);
      return aliased(subqueryRange(query, from.alias, pstate.glob), from);
    }
    case "table":
      return bindName(from, pstate);
  }
}

function aliased(
  { tree, names }: FromItem,
  { alias, columnAliases }: { alias: string; columnAliases: string[] },
): FromItem {
  const { sources, outputs } = named(alias, names.outputs, columnAliases);
  return { tree, names: { sources: [{ ...sources[0]!, hidden: names.sources[0]?.hidden }], outputs } };
}

/** A name in FROM is a WITH query, a view or a table, in that order. */
function bindName(from: Extract<From, { kind: "table" }>, pstate: ParseState): FromItem {
  const { table: name, alias } = from;
  const { glob, ctes, bindQuery, depth } = pstate;
  const cte = name.schema === undefined ? ctes.findLast(({ query }) => query.name === name.name) : undefined;
  if (cte) {
    const { select, columnAliases, materialized, recursive } = cte.query;
    glob.readCtes.add(cte.query);
    const around = { ...cte.pstate, depth };
    const item =
      cte.workTable?.(alias) ??
      subqueryRange(
        recursive ? bindRecursion(cte.query, around) : bindQuery(select, around),
        alias,
        glob,
        materialized ? name.name : undefined,
      );
    return aliased(aliased(item, { alias, columnAliases }), from);
  }
  const view = glob.context.catalog.view(name);
  if (!view) return bindTable(from, pstate);
  const owner = view.securityInvoker ? undefined : { name: view.owner };
  const query = bindQuery(view.select, { ...pstate, levels: [], ctes: [], owner: owner ?? pstate.owner });
  const item = subqueryRange({ ...query, isBarrier: view.securityBarrier }, alias, glob);
  return aliased(aliased(item, { alias, columnAliases: view.columnNames }), from);
}

function bindTable(from: Extract<From, { kind: "table" }>, pstate: ParseState): FromItem {
  const { table: name, only, sample } = from;
  const { glob } = pstate;
  const isSystem = name.schema === "information_schema" || (name.schema ?? name.name).startsWith("pg_");
  if (isSystem && !findTable(glob.context.catalog, name))
    throw new Unsupported(`the system catalog ${name.name} is not modelled`);
  const [table, alias] = [glob.context.catalog.table(name, only), glob.newAlias(from.alias)];
  const own = namesOf(alias, table.attributes);
  const securityQuals = policyConditions(name, named(name.name, own.outputs), pstate);
  const range: RangeTblEntry = {
    kind: "table",
    table,
    alias,
    ...(sample && { sample: tableSample(sample.method, bindTerm(sample.size, pstate), table) }),
    ...(securityQuals.length > 0 && { securityQuals }),
  };
  const { names } = aliased({ tree: range, names: own }, from);
  return {
    tree: securityQuals.length > 0 ? fromList([range], securityQuals) : range,
    names: withSystemColumns(names, (column, type) => ({ kind: "column", type, name: column, relation: alias })),
  };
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
    tree: { kind: "list", alias, args: cells.flat(), list: { type: "Values Scan", listRows: rows.length, values } },
    names: namesOf(alias, columns),
  };
}
