/** A SELECT with its names resolved: PostgreSQL 18's transformSelectStmt, and the planner's first rewrites. */
import type { Table } from "../catalog/catalog";
import { castTo, conjuncts } from "../expression/bind";
import { type Expression, operands } from "../expression/expression";
import { asCondition } from "../expression/logic";
import { columnsOf, isVolatile } from "../expression/tree";
import { INT8 } from "../expression/types";
import type { Select, Term } from "../sql/syntax";
import { Unsupported } from "../sql/unsupported";
import { collect, equal, hasAggregates, includes, type NodeOf, unique } from "./expressions";
import { bindSource, bindTargets, bindTerm, type Context, type Output, type Source } from "./from";
import type { SortKey } from "./plan";

export type AggregateCall = NodeOf<"aggregate">;

export interface Query {
  table: Table;
  alias: string;
  /** The select list, then whatever else ORDER BY and GROUP BY need. */
  targets: Expression[];
  where: Expression[];
  /** Rows are grouped, be it into the one group of an aggregate with no GROUP BY. */
  grouped: boolean;
  groupBy: SortKey[];
  aggregates: AggregateCall[];
  having: Expression[];
  /** Empty without DISTINCT. */
  distinct: SortKey[];
  orderBy: SortKey[];
  offset: number;
  /** Infinity without LIMIT. */
  limit: number;
  hasCtes: boolean;
}

export function bindQuery(select: Select, context: Context): Query {
  const source = bindSource(select, context);
  const bind = (term: Term): Expression => bindTerm(term, source, context);
  const outputs = bindTargets(select, source, context);
  const selected = outputs.map(({ expression }) => expression);
  const orderBy = select.orderBy.map(({ term, descending, nullsFirst }) => ({
    expression: findOutput("ORDER BY", term, outputs) ?? bind(term),
    descending,
    nullsFirst,
  }));
  const groupBy = unique(
    select.groupBy.map(
      (term) => (isInput(term, source) ? undefined : findOutput("GROUP BY", term, outputs)) ?? bind(term),
    ),
  );
  const hidden = unique([...orderBy.map(({ expression }) => expression), ...groupBy]).filter(
    (key) => !includes(selected, key),
  );
  const targets = [...selected, ...hidden];
  const having = select.having ? conjuncts(asCondition("HAVING", bind(select.having))) : [];
  const aggregates = collect("aggregate", [...targets, ...having]);
  const grouped = groupBy.length > 0 || aggregates.length > 0;
  if (select.having && !grouped) throw new Unsupported("HAVING with neither GROUP BY nor an aggregate is not modelled");
  if (grouped) checkGrouping([...targets, ...having], groupBy, source);
  if (select.distinct && orderBy.some(({ expression }) => !includes(selected, expression))) {
    throw new Unsupported("for SELECT DISTINCT, ORDER BY expressions must appear in select list");
  }
  // A condition on the group keys alone is cheaper before grouping.
  const early = having.filter((condition) => !hasAggregates(condition) && !isVolatile(condition));
  return {
    table: source.table,
    alias: source.alias,
    targets,
    where: [...source.conditions, ...early],
    grouped,
    groupBy: inOrderOf(orderBy, withoutDependents(groupBy, source.table)),
    aggregates,
    having: groupBy.length > 0 ? having.filter((condition) => !early.includes(condition)) : having,
    distinct: select.distinct ? inOrderOf(orderBy, unique(selected)) : [],
    orderBy,
    offset: rowCount("OFFSET", select.offset && bind(select.offset)) ?? 0,
    limit: rowCount("LIMIT", select.limit && bind(select.limit)) ?? Infinity,
    hasCtes: select.with.length > 0,
  };
}

export function ascending(expression: Expression): SortKey {
  return { expression, descending: false, nullsFirst: false };
}

function isInput(term: Term, source: Source): boolean {
  return term.kind === "name" && source.outputs.some(({ name }) => name === term.name);
}

/** A bare name or a position may stand for an item of the select list. */
function findOutput(clause: string, term: Term, outputs: Output[]): Expression | undefined {
  if (term.kind === "name" && term.relation === undefined) {
    const [match, rival] = unique(outputs.filter(({ name }) => name === term.name).map(({ expression }) => expression));
    if (rival) throw new Unsupported(`${clause} "${term.name}" is ambiguous`);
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

/** Grouping needs no particular order, so it takes that of ORDER BY as far as it can. */
function inOrderOf(orderBy: SortKey[], expressions: Expression[]): SortKey[] {
  const stranger = orderBy.findIndex(({ expression }) => !includes(expressions, expression));
  const leading = orderBy.slice(0, stranger < 0 ? undefined : stranger).map(({ expression }) => expression);
  return unique([...leading, ...expressions]).map(
    (expression) => orderBy.find((key) => equal(key.expression, expression)) ?? ascending(expression),
  );
}

/** The shortest key of the table that is among the expressions. */
function keyAmong(expressions: Expression[], table: Table): Expression[] | undefined {
  return table.indexes
    .filter((index) => index.unique && index.predicate.length === 0)
    .map((index) => index.keys.map(({ expression }) => expression))
    .filter((key) => key.every((column) => isNotNullColumn(column, table) && includes(expressions, column)))
    .sort((a, b) => a.length - b.length)[0];
}

export function isNotNullColumn(expression: Expression, table: Table): boolean {
  return (
    expression.kind === "column" && table.attributes.some(({ name, notNull }) => notNull && name === expression.name)
  );
}

/** remove_useless_groupby_columns: a key decides every other column. */
function withoutDependents(groupBy: Expression[], table: Table): Expression[] {
  const key = keyAmong(groupBy, table);
  return key ? groupBy.filter((expression) => expression.kind !== "column" || includes(key, expression)) : groupBy;
}

function checkGrouping(expressions: readonly Expression[], groupBy: Expression[], source: Source): void {
  if (groupBy.some(hasAggregates)) throw new Unsupported("aggregate functions are not allowed in GROUP BY");
  if (keyAmong(groupBy, source.table)) return;
  for (const expression of expressions) {
    if (expression.kind === "aggregate" || includes(groupBy, expression)) continue;
    if (expression.kind === "column") {
      throw new Unsupported(
        `column "${source.name}.${expression.name}" must appear in the GROUP BY clause or be used in an aggregate function`,
      );
    }
    checkGrouping(operands(expression), groupBy, source);
  }
}

/** The columns whose values decide which rows are read, or in what order. */
export function decidingColumns(query: Query): Set<string> {
  const keys = [...query.groupBy, ...query.distinct, ...query.orderBy].map(({ expression }) => expression);
  const ordered = query.aggregates.filter(({ name, distinct }) => distinct || name === "min" || name === "max");
  return new Set([...query.where, ...query.having, ...keys, ...ordered].flatMap((each) => [...columnsOf(each)]));
}
