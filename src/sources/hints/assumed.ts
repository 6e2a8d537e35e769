/**
 * Invents the rows of a table that is created but never filled, as in a schema with no data. Hints, keys, defaults and
 * partition bounds decide what they can. The rest gets the usual values of its type, and an assumption that says so.
 */
import type { Value } from "../../expression/expression";
import { columnsOf } from "../../expression/tree";
import { typeCategory } from "../../types/types";
import type { PartitionBound } from "../../schema/catalog";
import { describeShape } from "../../data/derive/guess";
import { hinted } from "./hints";
import { countDistinct, deferredColumn, columnFromRanks, nonNullRows, type Column } from "../../data/layout/column";
import { evenParts } from "../../data/layout/permutation";
import { inventedColumn, usualShape, type Shape } from "../../data/layout/shape";
import { lazy, memoizeLast } from "../../common/lazy";
import { uniqueKeysOf, type AttributeDefinition, type Contents, type Load, type TableDefinition } from "../definition";
import { differsByRow, type LoadContext, type StatementContext } from "../script/load/frame";
import { loadContext, packed, withDefaults } from "../script/load/load";

export const ASSUMED_ROWS = 1_000_000;
/** In a key such as (order_id, line), the rows that share the leading column. */
const ROWS_PER_PARENT = 10;

/** One load of so many rows. `referenced` gives the key that a foreign key column points to. */
export function assumedLoad(
  table: TableDefinition,
  rows: number,
  statement: StatementContext,
  referenced?: Contents["referenced"],
): Load {
  const context = loadContext({ ...table, history: [] }, statement);
  const isBounded = (name: string): boolean => table.within?.some(({ column }) => column === name) ?? false;
  const guessed = table.attributes.filter(
    (attribute) => isBounded(attribute.name) || !hasInformativeDefault(attribute, context),
  );
  const given = new Map(guessed.map((attribute) => [attribute.name, assumedColumn(table, attribute, rows, context)]));
  const columns = withDefaults(table, rows, given, context);
  for (const [name, column] of columns) if (!given.has(name)) columns.set(name, hinted(table, name, column));
  const load = packed(
    table,
    { step: table.history.length, rows, columns, starter: false },
    { usesFreeSpaceMap: false },
  );
  const linked = [...load.columns].map(([name, column]): [string, Column] => {
    const key = given.has(name) && !isBounded(name) ? referenced?.(name) : undefined;
    return [
      name,
      key ? deferredColumn(column.type, rows, () => withReferencedValues(table, name, column, key())) : column,
    ];
  });
  return { ...load, columns: new Map(linked) };
}

/** A foreign key keeps its guessed layout, and takes its values from the key that it references. */
function withReferencedValues(table: TableDefinition, name: string, column: Column, key: Column | undefined): Column {
  const [keys, values] = [key ? nonNullRows(key) : 0, nonNullRows(column)];
  if (!key || keys === 0) return column;
  const stated = table.hints.columns.get(name)?.shape.distinct;
  const distinct = Math.min(
    keys,
    stated ?? (column.random ? Math.ceil(values / ROWS_PER_PARENT) : countDistinct(column)),
  );
  const levels = evenParts(values, distinct);
  const keyAt = memoizeLast((level) => key.quantile(Math.floor((level * keys) / distinct)));
  const quantile = (rank: number): Value => (rank < values ? keyAt(levels.partAt(rank)) : null);
  const text = `${table.name}.${name} is assumed to reference ${distinct.toLocaleString("en-US")} rows, equally often.`;
  return columnFromRanks(
    { ...column, assumptions: [{ text, source: `its foreign key (${table.source})` }] },
    column.rows,
    quantile,
    column.order,
  );
}

/** A constant default, or now(), says little about a column that an application writes. */
function hasInformativeDefault(attribute: AttributeDefinition, context: LoadContext): boolean {
  return (
    differsByRow(attribute.default, context) || attribute.identity !== undefined || attribute.generated !== undefined
  );
}

function assumedColumn(
  table: TableDefinition,
  { name, type }: AttributeDefinition,
  rows: number,
  context: LoadContext,
): Column {
  const hint = table.hints.columns.get(name);
  const bound = table.within?.find(({ column }) => column === name)?.bound;
  const usual = { ...usualShape(type, rows, context.nowUs), ...keyShape(table, name, rows, context) };
  const shape = { ...usual, ...hint?.shape, ...(bound && boundShape(bound, usual)) };
  const invented = inventedColumn(type, rows, shape, context.nextSeed());
  const column = bound?.kind === "list" ? withListedValues(invented, bound.values) : invented;
  const text = lazy(
    () => `${table.name}.${name} is ${hint ? "taken" : "assumed"} to have ${describeShape(column, shape)}.`,
  );
  const assumption = {
    get text(): string {
      return text();
    },
    source: hint?.source ?? `no load or hint describes it (${table.source})`,
  };
  return { ...column, assumptions: [assumption] };
}

/**
 * The least and greatest values in a range partition. A range with MINVALUE or MAXVALUE gets the usual width of the
 * column's type.
 */
function boundShape(bound: PartitionBound, usual: Shape): Shape {
  if (bound.kind !== "range") return {};
  const [from, to] = [Number(bound.from[0]), Number(bound.to[0])];
  const width = (usual.max ?? usual.distinct ?? 1) - (usual.min ?? 0);
  const min = Number.isFinite(from) ? from : to - width;
  return typeof bound.from[0] === "string" || !Number.isFinite(min)
    ? {}
    : { min, max: Math.max(min, Number.isFinite(to) ? to - 1 : min + width) };
}

function withListedValues(column: Column, values: readonly Value[]): Column {
  const levels = evenParts(column.rows, Math.min(column.rows, values.length));
  return columnFromRanks(
    { ...column, fidelity: "derived" },
    column.rows,
    (rank) => values[levels.partAt(rank)]!,
    column.order,
  );
}

/**
 * The number of values and the layout that keep the table's unique keys unique. In a key of several columns, the first
 * ascends and the last repeats in a cycle.
 */
function keyShape(table: TableDefinition, name: string, rows: number, context: LoadContext): Shape {
  const keys = uniqueKeysOf(table).map((key) => key.flatMap((expression) => [...columnsOf(expression)]));
  const attribute = (of: string): AttributeDefinition => table.attributes.find((each) => each.name === of)!;
  const isUnique = (of: string): boolean => keys.some((key) => key.length === 1 && key[0] === of);
  if (isUnique(name)) {
    const counts = ["integer", "timestamp", "date"].includes(typeCategory(attribute(name).type));
    return { distinct: rows, layout: { kind: counts ? "ascending" : "scattered" } };
  }
  const key = keys.find(
    (each) => each.includes(name) && !each.some((of) => isUnique(of) || hasInformativeDefault(attribute(of), context)),
  );
  if (!key || typeCategory(attribute(key.at(-1)!).type) === "timestamp") return {};
  const parents = table.hints.columns.get(key[0]!)?.shape.distinct ?? Math.ceil(rows / ROWS_PER_PARENT);
  if (name === key[0]) return { distinct: parents, layout: { kind: "ascending" } };
  return name === key.at(-1) ? { distinct: Math.ceil(rows / parents), layout: { kind: "cyclic" } } : {};
}
