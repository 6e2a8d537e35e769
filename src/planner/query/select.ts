/** Turns a SELECT's syntax tree into a Query: transformSelectStmt in analyze.c, with the planner's first rewrites. */
import type { Table } from "../../schema/catalog";
import { castTo } from "../../expression/cast";
import type { DataType, Expression } from "../../expression/expression";
import { call } from "../../expression/nodes";
import { INT8 } from "../../types/types";
import type { Select, Term } from "../../sql/syntax";
import { Unsupported } from "../../common/unsupported";
import { collect, includes, unique } from "../../expression/lists";
import { expressionsOf } from "../pathkeys";
import type { PlannerGlobal } from "../planner-global";
import { bindFrom, bindValues, type FromItem } from "./from";
import { checkGrouping, inOrderOf, withHaving, withoutDependents, withUserAggregates } from "./grouping";
import {
  named,
  EMPTY_NAMESPACE,
  mergeNamespaces,
  enterLevel,
  withSystemColumns,
  type ParseState,
  type Namespace,
} from "./names";
import { columnsOfQuery, plainQuery, rangesOf, type JoinTree, type TargetEntry, type Query } from "./query";
import { withWhere } from "./sublinks";
import { addUnreadCte, bindCondition, bindTargets, bindTerm } from "./terms";

const MAX_DEPTH = 64;

export function bindStatement(select: Select, glob: PlannerGlobal): Query {
  return bindQuery(select, { glob, levels: [], ctes: [], depth: 0, bindQuery });
}

function bindQuery(select: Select, outer: ParseState): Query {
  const [clause] = select.unmodelled;
  if (clause !== undefined) throw new Unsupported(`${clause} is not modelled`);
  if (outer.depth >= MAX_DEPTH)
    throw new Unsupported(`subqueries and views are nested deeper than the limit of ${MAX_DEPTH}`);
  const { glob } = outer;
  glob.writes ||= [select, ...select.with.map((cte) => cte.select)].some(({ modifies, locks }) => modifies ?? locks);
  const around = select.with.reduce<ParseState>(
    (pstate, query) => ({ ...pstate, ctes: [...pstate.ctes, { query, pstate }] }),
    { ...outer, depth: outer.depth + 1 },
  );
  const { items, names, inserted = [] } = bindSources(select, around);
  const pstate = enterLevel(around, names);
  const from = withWhere(items, select.where, pstate);
  const { modifies } = select;
  const outputs =
    select.values || select.combines ? names.outputs : bindTargets(modifies?.returning ?? select.targets, pstate);
  const query = withClauses({ ...plainQuery(from, outputs), hasCtes: select.with.length > 0 }, select, pstate);
  if (select.combines && !(select.combines.all && select.combines.operator === "UNION"))
    query.distinct = inOrderOf(query.orderBy, unique(query.targets));
  const tables = rangesOf(from).filter((range) => range.kind === "table");
  for (const range of select.locks ? tables : writtenAmong(tables, modifies)) range.locks = true;
  const assigned = modifies?.set.flatMap(({ term }) => (term.kind === "default" ? [] : bindTerm(term, pstate))) ?? [];
  // A WITH query that writes runs whether or not it is read. One that it reads comes before it.
  for (const cte of around.ctes.slice(outer.ctes.length).reverse())
    if (cte.query.select.modifies && !glob.readCtes.has(cte.query))
      addUnreadCte(glob, cte.query.name, bindQuery(cte.query.select, cte.pstate));
  if (!modifies) return { ...query, locks: select.locks ?? false };
  return {
    ...query,
    targets: [...query.targets, ...assigned, ...inserted],
    modifies: { operation: modifies.operation, table: modifies.table.name },
  };
}

/** A write through a view goes to the first table under it. */
function writtenAmong<T extends { table: Table }>(ranges: T[], modifies: Select["modifies"]): T[] {
  if (!modifies || modifies.operation === "Insert") return [];
  const named = ranges.filter(({ table }) => table.name === modifies.table.name);
  return (named.length > 0 ? named : ranges).slice(0, 1);
}

/**
 * Binds what the rows come from: the FROM list, VALUES or a set operation. `inserted` are the values that an INSERT
 * takes from them.
 */
function bindSources(
  select: Select,
  pstate: ParseState,
): { items: JoinTree[]; names: Namespace; inserted?: Expression[] } {
  if (select.values ?? select.combines) {
    const { tree, names } = select.values ? bindValues(select.values, pstate) : bindSetOperation(select, pstate);
    return { items: [tree], names };
  }
  const items: JoinTree[] = [];
  let names = EMPTY_NAMESPACE;
  for (const item of select.from) {
    const bound = bindFrom(item, names, pstate);
    items.push(bound.tree);
    names = mergeNamespaces(names, bound.names);
  }
  // What an INSERT returns is of the table that it writes, which is not scanned.
  if (select.modifies?.operation !== "Insert") return { items, names };
  const { name, attributes } = pstate.glob.context.catalog.table(select.modifies.table);
  const unknown = (column: string, type: DataType): Expression => call(column, type, []);
  const outputs = attributes.map((each) => ({ name: each.name, expression: unknown(each.name, each.type) }));
  return {
    items,
    names: withSystemColumns(named(name, outputs), unknown),
    inserted: names.outputs.map(({ expression }) => expression),
  };
}

/** Every set operation reads both its sides whole, so each is planned as a UNION. */
function bindSetOperation(select: Select, pstate: ParseState): FromItem {
  const { operator, all } = select.combines!;
  if (operator !== "UNION")
    pstate.glob.omissions.add(
      `${operator} is not modelled: both sides are read, but the rows returned are those of a UNION.`,
    );
  const armsOf = (arm: Select): Select[] => {
    const { combines, orderBy, limit, offset } = arm;
    const merges =
      combines?.operator === operator &&
      (combines.all || !all) &&
      !limit &&
      !offset &&
      orderBy.length + arm.with.length === 0;
    return arm === select || merges ? [...armsOf(combines!.left), ...armsOf(combines!.right)] : [arm];
  };
  const arms = armsOf(select).map((arm) => bindQuery(arm, pstate));
  const [first] = arms as [Query];
  if (arms.some(({ outputs }) => outputs.length !== first.outputs.length))
    throw new Unsupported(`each ${operator} query must have the same number of columns`);
  const alias = pstate.glob.newAlias("union");
  const outputs = columnsOfQuery(alias, first).map((expression, at) => ({ name: first.outputs[at]!.name, expression }));
  return { tree: { kind: "append", alias, arms }, names: named(alias, outputs) };
}

/** Binds and checks GROUP BY, HAVING, DISTINCT, ORDER BY, OFFSET and LIMIT. */
function withClauses(query: Query, select: Select, pstate: ParseState): Query {
  const { from } = query;
  const bind = (term: Term): Expression => bindTerm(term, pstate);
  const isInput = (term: Term): boolean =>
    term.kind === "name" && pstate.levels[0]!.outputs.some(({ name }) => name === term.name);
  const groupBy = unique(
    select.groupBy.map(
      (term) => (isInput(term) ? undefined : findOutput("GROUP BY", term, query.outputs)) ?? bind(term),
    ),
  );
  const outputs = query.outputs.map(({ name, expression }) => ({
    name,
    expression: groupBy.length > 0 ? withUserAggregates(expression, groupBy, rangesOf(from)) : expression,
  }));
  const selected = outputs.map(({ expression }) => expression);
  const orderBy = select.orderBy.map(({ term, descending, nullsFirst }) => ({
    expression: findOutput("ORDER BY", term, outputs) ?? bind(term),
    descending,
    nullsFirst,
  }));
  const distinctOn = select.distinctOn?.map((term) => findOutput("DISTINCT ON", term, outputs) ?? bind(term));
  const hidden = unique([...expressionsOf(orderBy), ...groupBy, ...(distinctOn ?? [])]).filter(
    (key) => !includes(selected, key),
  );
  const targets = [...selected, ...hidden];
  const having = select.having ? bindCondition("HAVING", select.having, pstate) : [];
  const aggregates = collect("aggregate", [...targets, ...having]);
  const grouped = groupBy.length > 0 || aggregates.length > 0;
  if (select.having && !grouped) throw new Unsupported("HAVING with neither GROUP BY nor an aggregate is not modelled");
  if (grouped) checkGrouping([...targets, ...having], groupBy, rangesOf(from));
  if (select.distinct && !distinctOn && orderBy.some(({ expression }) => !includes(selected, expression)))
    throw new Unsupported("for SELECT DISTINCT, ORDER BY expressions must appear in select list");
  const offset = rowCount("OFFSET", select.offset && bind(select.offset)) ?? 0;
  const limit = rowCount("LIMIT", select.limit && bind(select.limit)) ?? Infinity;
  const distinct = select.distinct ? inOrderOf(orderBy, unique(distinctOn ?? selected)) : [];
  const keys = inOrderOf(orderBy, withoutDependents(groupBy, rangesOf(from)));
  return withHaving(
    {
      ...query,
      outputs,
      targets,
      grouped,
      groupBy: keys,
      aggregates,
      distinct,
      distinctOn: !!distinctOn,
      orderBy,
      offset,
      limit,
    },
    having,
  );
}

/** A bare name or a position may stand for an item of the select list. */
function findOutput(clause: string, term: Term, outputs: TargetEntry[]): Expression | undefined {
  if (term.kind === "name" && term.relation === undefined) {
    const [match, duplicate] = unique(
      outputs.filter(({ name }) => name === term.name).map(({ expression }) => expression),
    );
    if (duplicate) throw new Unsupported(`${clause} "${term.name}" is ambiguous`);
    return match;
  }
  if (term.kind !== "number") return undefined;
  const output = outputs[Number(term.text) - 1];
  if (!output) throw new Unsupported(`${clause} position ${term.text} is not in select list`);
  return output.expression;
}

function rowCount(clause: string, expression: Expression | undefined): number | undefined {
  if (!expression) return undefined;
  const count = castTo(expression, INT8);
  if (count.kind !== "constant") throw new Unsupported(`${clause} is modelled only with a constant`);
  if (Number(count.value) < 0) throw new Unsupported(`${clause} must not be negative`);
  return count.value === null ? undefined : Number(count.value);
}
