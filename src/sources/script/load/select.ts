/** Describes what the SELECT of a load yields, clause by clause, without generating a row. */
import { castTo } from "../../../expression/bind";
import { widerType } from "../../../expression/cast";
import type { Call, Expression } from "../../../expression/expression";
import { asCondition } from "../../../expression/logic";
import { columnsOf, expressionKey, rewrite, subexpressions } from "../../../expression/tree";
import { INT8, isUnknown, TEXT, typeCategory } from "../../../types/types";
import type { From, RelationName, Select, SortBy, Term } from "../../../sql/syntax";
import { attempt, Unsupported } from "../../../common/unsupported";
import { columnFromRanks, listedColumn, plainTraits, ranksOf, type Column } from "../../../data/layout/column";
import { IDENTITY } from "../../../data/layout/permutation";
import { appended } from "../../../data/layout/rearrange";
import { RowSet } from "../../../data/layout/row-set";
import { keyOn, sorting } from "../../../data/layout/sort";
import { lazy } from "../../../common/lazy";
import { failedField, Frame, type LoadContext } from "./frame";
import {
  aliased,
  crossJoin,
  mapColumns,
  ONE_ROW,
  thinned,
  type Field,
  type KeptRanks,
  type Relation,
} from "./relation";
import { returnsSet, seriesOf, type SeriesContext } from "../../../data/layout/series";

export interface SelectContext extends LoadContext, Pick<SeriesContext, "resize"> {
  relation: (name: RelationName) => Relation;
}

/** A target that cannot be bound spoils only its own column. */
interface Output {
  name: string;
  expression: Expression | Unsupported;
}

/** Throws Unsupported if not even the number of rows can be told. */
export function relationOf(select: Select, outer: SelectContext): Relation {
  if (select.modifies) throw new Unsupported("a WITH query that writes is not followed in a load");
  const clause = select.unmodelled[0] ?? (select.groupBy.length > 0 ? "GROUP BY" : select.distinct && "DISTINCT");
  if (select.withTies) throw new Unsupported("WITH TIES is not followed in a load");
  if (clause) throw new Unsupported(`${clause} is not followed in a load`);
  const context = select.with.reduce(withQuery, outer);
  if (select.combines) return limited(unionAll(select, context), select, context);
  if (select.values && select.values.length > 1) return valuesList(select.values, context);

  const from = select.from.reduce((left, item) => joined(left, item, context), ONE_ROW);
  const input = select.where ? filtered(from, select.where, context) : from;
  const frame = new Frame(input, context);
  const targets = targetsOf(select, frame);
  const outputs = [...targets];
  const sortColumns = select.orderBy.map(({ term }) => placeOfSortKey(term, outputs, targets.length, frame));
  if (partsOf(outputs).some(({ kind }) => kind === "aggregate"))
    throw new Unsupported("aggregates are not followed in a load");

  // A LIMIT is exact on the ascending input, so it goes first where that changes nothing.
  if (select.orderBy.length === 0 && !partsOf(outputs).some(returnsSet))
    return projected(limited(input, select, context), outputs, context);
  const result = sorted(projected(input, outputs, context), select.orderBy, sortColumns, context);
  return limited({ ...result, fields: result.fields.slice(0, targets.length) }, select, context);
}

function withQuery(context: SelectContext, { name, columnAliases, select }: Select["with"][number]): SelectContext {
  const query = lazy(() => aliased(relationOf(select, context), name, columnAliases));
  const relation: SelectContext["relation"] = (wanted) =>
    wanted.schema === undefined && wanted.name === name ? query() : context.relation(wanted);
  return { ...context, relation };
}

function unionAll({ combines, orderBy }: Select, context: SelectContext): Relation {
  const { operator, all, left, right } = combines!;
  if (operator !== "UNION" || !all) throw new Unsupported(`${operator} is not followed in a load`);
  if (orderBy.length > 0) throw new Unsupported("the ORDER BY of a UNION ALL is not followed in a load");
  const [a, b] = [relationOf(left, context), relationOf(right, context)];
  const typesOf = ({ fields }: Relation): string => fields.map(({ type }) => typeCategory(type)).join();
  if (typesOf(a) !== typesOf(b)) throw new Unsupported("the sides of its UNION ALL differ in their types");
  const fields = a.fields.map(({ name, type, column }, at) => ({
    name,
    type: widerType(type, b.fields[at]!.type) ?? type,
    column: lazy(() => appended([column(), b.fields[at]!.column()])),
  }));
  return { rows: a.rows + b.rows, fields, assumptions: [...a.assumptions, ...b.assumptions] };
}

function valuesList(rows: readonly Term[][], context: SelectContext): Relation {
  const frame = new Frame(ONE_ROW, context);
  const fieldAt = (name: string, at: number): Field => {
    const items = rows.map((row) => frame.bind(row[at] ?? { kind: "null" }));
    const type = items.find((item) => !isUnknown(item.type))?.type ?? TEXT;
    const values = items.map((item) => frame.derive(castTo(item, type)).valueAt(0));
    return { name, type, column: lazy(() => listedColumn(plainTraits(type), values)) };
  };
  const fields = rows[0]!.map((_, at) => {
    const field = attempt(() => fieldAt(`column${at + 1}`, at));
    return field instanceof Unsupported ? failedField(`column${at + 1}`, field) : field;
  });
  return { rows: rows.length, fields, assumptions: [] };
}

/** The planner puts the smaller side outermost, unless the right side depends on the left. */
function joined(left: Relation, item: From, context: SelectContext): Relation {
  const join = (right: Relation, lateral: boolean): Relation =>
    crossJoin(left, right, lateral || left.rows <= right.rows ? "left" : "right");
  switch (item.kind) {
    case "table":
      if (item.sample) throw new Unsupported("TABLESAMPLE is not followed in a load");
      return join(aliased(context.relation(item.table), item.alias, item.columnAliases), false);
    case "subquery":
      return join(aliased(relationOf(item.select, context), item.alias, item.columnAliases), false);
    case "function": {
      const frame = new Frame(left, context);
      const call = frame.bind(item.calls[0]!);
      if (item.calls.length > 1) throw new Unsupported("only one function at a time is followed in FROM");
      if (!returnsSet(call)) throw new Unsupported("only generate_series and unnest are followed in FROM");
      const rows = aliased(setOf([call], frame, context), item.alias, [item.columnAliases[0] ?? item.alias]);
      return join(rows, columnsOf(call).size > 0);
    }
    case "join":
      if (item.type !== "cross" && item.on?.kind !== "boolean")
        throw new Unsupported("only cross joins are followed in a load");
      return joined(joined(left, item.left, context), item.right, context);
    case "unmodelled":
      throw new Unsupported(`${item.what} is not followed in a load`);
  }
}

/** Set-returning functions in one list advance together. */
function setOf(calls: readonly Call[], frame: Frame, context: SelectContext): Relation {
  const columns = calls.map((call) => seriesOf(call, { ...context, derive: (argument) => frame.derive(argument) }));
  const { rows } = columns[0]!;
  if (columns.some((column) => column.rows !== rows)) throw new Unsupported("its series differ in length");
  const fields = columns.map((column, at) => ({ name: calls[at]!.name, type: column.type, column: () => column }));
  return { rows, fields, assumptions: columns.flatMap((column) => column.assumptions) };
}

function filtered(input: Relation, where: Term, context: SelectContext): Relation {
  if (input.rows === 0) return input;
  const frame = new Frame(input, context);
  const passes = frame.derive(asCondition("WHERE", frame.bind(where)));
  const kept = RowSet.ranked(input.rows, passes.order, [ranksOf(passes, true)], (row) => passes.valueAt(row) === true);
  const relation = thinned(input, kept.size, ranksAmong(kept), context.nextSeed(), context.source);
  const text = "The rows that a load's WHERE keeps are placed by a sample, so single values may be off.";
  return { ...relation, assumptions: [...relation.assumptions, { text, source: context.source }] };
}

function ranksAmong(kept: RowSet): KeptRanks {
  return (order) => {
    const occupancy = kept.occupancy(order);
    return (rank) => Math.min(kept.tableRows - 1, Math.floor(occupancy.positionOf(rank + 0.5)));
  };
}

function limited(input: Relation, { limit, offset }: Select, context: SelectContext): Relation {
  const countOf = (term: Term | undefined, otherwise: number): number => {
    const count = term && castTo(new Frame(ONE_ROW, context).bind(term), INT8);
    if (count && count.kind !== "constant") throw new Unsupported("its LIMIT or OFFSET is not a constant");
    return Math.max(0, Number(count?.value ?? otherwise));
  };
  const from = Math.min(input.rows, countOf(offset, 0));
  const to = Math.min(input.rows, from + countOf(limit, Infinity));
  const kept = RowSet.ranked(input.rows, IDENTITY, [{ from, to }], (row) => row >= from && row < to);
  const ranks: KeptRanks = (order) => (order === IDENTITY ? (rank) => from + rank : ranksAmong(kept)(order));
  return thinned(input, to - from, ranks, context.nextSeed(), context.source);
}

function targetsOf({ targets, values }: Select, frame: Frame): Output[] {
  const listed = values?.[0]?.map((term, at) => ({ term, name: `column${at + 1}` })) ?? targets;
  return listed.flatMap(({ term, name }): Output[] => {
    if (term.kind !== "star") return [{ name, expression: attempt(() => frame.bind(term)) }];
    return frame.relation.fields.flatMap((field, at) =>
      (term.relation ?? field.qualifier) === field.qualifier
        ? [{ name: field.name, expression: frame.reference(at) }]
        : [],
    );
  });
}

/** A sort key is a target's number, name or expression. Any other is added as an output that nobody sees. */
function placeOfSortKey(term: Term, outputs: Output[], targets: number, frame: Frame): number {
  if (term.kind === "number" && Number(term.text) >= 1 && Number(term.text) <= targets) return Number(term.text) - 1;
  const named = outputs.findIndex(({ name }) => term.kind === "name" && !term.relation && term.name === name);
  if (named >= 0) return named;
  const key = attempt(() => frame.bind(term));
  const same = outputs.findIndex(
    ({ expression }) =>
      !(key instanceof Unsupported || expression instanceof Unsupported) &&
      expressionKey(expression) === expressionKey(key),
  );
  return same >= 0 ? same : outputs.push({ name: "", expression: key }) - 1;
}

function partsOf(outputs: readonly Output[]): Expression[] {
  return outputs.flatMap(({ expression }) => (expression instanceof Unsupported ? [] : subexpressions(expression)));
}

/** row_number counts the input, and set-returning functions then multiply it. Both become fields of the input. */
function projected(input: Relation, outputs: readonly Output[], context: SelectContext): Relation {
  const rowNumber = columnFromRanks(plainTraits(INT8), input.rows, (row) => row + 1, IDENTITY);
  const numbered = { ...input, fields: [...input.fields, { name: "row_number", type: INT8, column: () => rowNumber }] };
  const calls = partsOf(outputs).filter(returnsSet);
  const expanded =
    calls.length === 0 ? numbered : crossJoin(numbered, setOf(calls, new Frame(input, context), context), "left");
  const frame = new Frame(expanded, context);
  const asField = (part: Expression): Expression | undefined => {
    if (part.kind === "call" && part.name === "row_number") return frame.reference(input.fields.length);
    return returnsSet(part) ? frame.reference(numbered.fields.length + calls.indexOf(part)) : undefined;
  };
  const fields = outputs.map(({ name, expression }) =>
    expression instanceof Unsupported ? failedField(name, expression) : frame.field(name, rewrite(expression, asField)),
  );
  return { ...expanded, fields };
}

function sorted(
  input: Relation,
  orderBy: readonly SortBy[],
  places: readonly number[],
  { source }: SelectContext,
): Relation {
  if (orderBy.length === 0 || input.rows === 0) return input;
  const order = attempt(() => sorting(orderBy.map((by, at) => keyOn(input.fields[places[at]!]!.column(), by))));
  const noting = (relation: Relation, text: string): Relation => ({
    ...relation,
    assumptions: [...relation.assumptions, { text, source }],
  });
  if (order instanceof Unsupported) return noting(input, `A load's ORDER BY is ignored (${order.message}).`);
  const result = mapColumns(input, (column: Column) => order.apply(column));
  return order.exact ? result : noting(result, "A load's ORDER BY is followed only as far as its first key.");
}
