/** Turns a SELECT's syntax tree into a Query: transformSelectStmt in analyze.c, with the planner's first rewrites. */
import type { Table } from "../../schema/catalog";
import { castTo } from "../../expression/cast";
import type { DataType, Expression } from "../../expression/expression";
import { call, isConstant, withRunTimeConstants } from "../../expression/nodes";
import { INT8 } from "../../types/types";
import type { Select, Term } from "../../sql/syntax";
import { Unsupported } from "../../common/unsupported";
import { collect, includes, unique } from "../../expression/lists";
import { expressionsOf } from "../pathkeys";
import type { PlannerGlobal } from "../planner-global";
import { bindFrom, bindValues } from "./from";
import { checkGrouping, inOrderOf, withHaving, withoutDependents, withUserAggregates } from "./grouping";
import {
  EMPTY_NAMESPACE,
  enterLevel,
  mergeNamespaces,
  named,
  withQueries,
  withSystemColumns,
  type Namespace,
  type ParseState,
} from "./names";
import { plainQuery, rangesOf, type JoinTree, type Query, type TargetEntry } from "./query";
import { withWhere } from "./sublinks";
import { bindCondition, bindTargets, bindTerm } from "./terms";
import { bindBody } from "./function-body";
import { bindSetOperation } from "./set-operation";
import { bindModification } from "./modify";
import { addUnreadCte } from "./subplan";

const MAX_DEPTH = 64;

export function bindStatement(select: Select, glob: PlannerGlobal): Query {
  return bindQuery(select, { glob, levels: [], ctes: [], depth: 0, expanding: [], bindQuery, bindBody });
}

function bindQuery(select: Select, outer: ParseState): Query {
  const [clause] = select.unmodelled;
  if (clause !== undefined) throw new Unsupported(`${clause} is not modelled`);
  if (outer.depth >= MAX_DEPTH)
    throw new Unsupported(`subqueries and views are nested deeper than the limit of ${MAX_DEPTH}`);
  const { glob } = outer;
  glob.isParallelUnsafe ||= [select, ...select.with.map((cte) => cte.select)].some(
    ({ modifies, locks }) => modifies ?? locks,
  );
  const around = withQueries(select.with, { ...outer, depth: outer.depth + 1, writes: writesOf(select) });
  const { items, names, selected = [] } = bindSources(select, around);
  const pstate = enterLevel(around, names);
  const from = withWhere(items, select.where, pstate);
  const { modifies } = select;
  const outputs =
    select.values || select.combines ? names.outputs : bindTargets(modifies?.returning ?? select.targets, pstate);
  const query = withClauses({ ...plainQuery(from, outputs), hasCtes: select.with.length > 0 }, select, pstate);
  if (select.combines?.operator === "UNION" && !select.combines.all) {
    query.distinct = inOrderOf(query.orderBy, unique(query.targets));
    query.isUnion = true;
  }
  const tables = rangesOf(from).filter((range) => range.kind === "table");
  for (const range of select.locks ? tables : writtenAmong(tables, modifies)) range.locks = true;
  const [target] = writtenAmong(tables, modifies);
  const bound = modifies && bindModification(modifies, target, selected, pstate);
  // A WITH query that writes runs whether or not it is read. One that it reads comes before it.
  for (const cte of around.ctes.slice(outer.ctes.length).reverse())
    if (cte.query.select.modifies && !glob.readCtes.has(cte.query))
      addUnreadCte(glob, cte.query.name, bindQuery(cte.query.select, cte.pstate));
  if (!bound) return { ...query, locks: select.locks ?? false };
  return { ...query, targets: [...query.targets, ...bound.targets], modifies: bound.modifies };
}

/** FOR UPDATE is bound by the policies for UPDATE too. */
function writesOf({ modifies, locks }: Select): ParseState["writes"] {
  if (!modifies || modifies.operation === "Insert") return locks ? { command: "update" } : undefined;
  return { command: modifies.operation === "Delete" ? "delete" : "update", table: modifies.table.name };
}

/** A write through a view goes to the first table under it. */
function writtenAmong<T extends { table: Table }>(ranges: T[], modifies: Select["modifies"]): T[] {
  if (!modifies || modifies.operation === "Insert") return [];
  const named = ranges.filter(({ table }) => table.name === modifies.table.name);
  return (named.length > 0 ? named : ranges).slice(0, 1);
}

/**
 * Binds what the rows come from: the FROM list, VALUES or a set operation. `selected` are the values that an INSERT
 * takes from them.
 */
function bindSources(
  select: Select,
  pstate: ParseState,
): { items: JoinTree[]; names: Namespace; selected?: Expression[] } {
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
    names: withSystemColumns(named(select.modifies.alias ?? name, outputs), unknown),
    selected: names.outputs.map(({ expression }) => expression),
  };
}

/** Binds and checks GROUP BY, HAVING, DISTINCT, ORDER BY, OFFSET and LIMIT. */
function withClauses(query: Query, select: Select, pstate: ParseState): Query {
  const { from } = query;
  const bind = (term: Term): Expression => bindTerm(term, pstate);
  const isInput = (term: Term): boolean =>
    term.kind === "name" && pstate.levels[0]!.outputs.some(({ name }) => name === term.name);
  const written = select.groupBy.map(
    (term) => (isInput(term) ? undefined : findOutput("GROUP BY", term, query.outputs)) ?? bind(term),
  );
  const groupBy = unique(written);
  const groupingSets = select.groupingSets?.map((set) => unique(set.map((at) => written[at]!)));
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
  const grouped = groupBy.length + aggregates.length > 0 || (select.having ?? groupingSets) !== undefined;
  if (grouped) checkGrouping([...targets, ...having], groupBy, rangesOf(from));
  if (select.distinct && !distinctOn && orderBy.some(({ expression }) => !includes(selected, expression)))
    throw new Unsupported("for SELECT DISTINCT, ORDER BY expressions must appear in select list");
  const [skipped, count] = [select.offset, select.limit].map((term) => term && castTo(bind(term), INT8));
  const offset = rowCount("OFFSET", skipped) ?? 0;
  const limit = rowCount("LIMIT", count) ?? Infinity;
  const unknownCounts = { offset: !!skipped && !isConstant(skipped), limit: !!count && !isConstant(count) };
  const distinct = select.distinct ? inOrderOf(orderBy, unique(distinctOn ?? selected)) : [];
  const keys = inOrderOf(orderBy, groupingSets ? groupBy : withoutDependents(groupBy, rangesOf(from)));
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
      unknownCounts,
      withTies: select.withTies,
      groupingSets,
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
  const count = withRunTimeConstants(expression);
  if (count.kind !== "constant") throw new Unsupported(`${clause} is modelled only with a constant`);
  if (Number(count.value) < 0) throw new Unsupported(`${clause} must not be negative`);
  return count.value === null ? undefined : Number(count.value);
}
