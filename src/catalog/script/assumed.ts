/** The rows of a table that the script does not fill. Its keys and defaults say something; the rest is assumed. */
import { columnsOf } from "../../expression/tree";
import { typeCategory } from "../../expression/types";
import { describeShape } from "../derive/guess";
import { hinted } from "../hints";
import type { Column } from "../layout/column";
import { inventedColumn, usualShape, type Shape } from "../layout/shape";
import type { AttributeDefinition, Load, TableDefinition } from "./definition";
import { differsByRow, type LoadContext, type StatementContext } from "./frame";
import { loadContext, packed, withDefaults } from "./load";

export const ASSUMED_ROWS = 1_000_000;
/** In a key such as (order_id, line), the rows that share the leading column. */
const ROWS_PER_PARENT = 10;

export function assumedLoad(table: TableDefinition, rows: number, statement: StatementContext): Load {
  const context = loadContext({ ...table, history: [] }, statement);
  const guessed = table.attributes.filter((attribute) => !fillsItself(attribute, context));
  const given = new Map(guessed.map((attribute) => [attribute.name, guess(table, attribute, rows, context)]));
  const columns = withDefaults(table, rows, given, context);
  for (const [name, column] of columns) if (!given.has(name)) columns.set(name, hinted(table, name, column));
  return packed(table, { step: table.history.length, rows, columns, starter: false }, { usesFreeSpaceMap: false });
}

/** A constant default, or now(), says little about a column that an application writes. */
function fillsItself(attribute: AttributeDefinition, context: LoadContext): boolean {
  return (
    differsByRow(attribute.default, context) || attribute.identity !== undefined || attribute.generated !== undefined
  );
}

function guess(
  table: TableDefinition,
  { name, type }: AttributeDefinition,
  rows: number,
  context: LoadContext,
): Column {
  const hint = table.hints.columns.get(name);
  const shape = { ...usualShape(type, rows, context.nowUs), ...keyShape(table, name, rows, context), ...hint?.shape };
  const column = inventedColumn(type, rows, shape, context.nextSeed());
  const text = `${table.name}.${name} is ${hint ? "taken" : "assumed"} to have ${describeShape(column, shape)}.`;
  return {
    ...column,
    assumptions: [{ text, source: hint?.source ?? `no load or hint describes it (${table.source})` }],
  };
}

/** What a column needs to make its unique keys unique. */
function keyShape(table: TableDefinition, name: string, rows: number, context: LoadContext): Shape {
  const keys = table.indexes
    .filter(({ unique, predicate }) => unique && predicate.length === 0)
    .map((index) => index.keys.flatMap(({ expression }) => [...columnsOf(expression)]));
  const attribute = (of: string): AttributeDefinition => table.attributes.find((each) => each.name === of)!;
  const isUnique = (of: string): boolean => keys.some((key) => key.length === 1 && key[0] === of);
  if (isUnique(name)) {
    const counts = ["integer", "timestamp", "date"].includes(typeCategory(attribute(name).type));
    return { distinct: rows, layout: { kind: counts ? "ascending" : "scattered" } };
  }
  const key = keys.find(
    (each) => each.includes(name) && !each.some((of) => isUnique(of) || fillsItself(attribute(of), context)),
  );
  if (!key || typeCategory(attribute(key.at(-1)!).type) === "timestamp") return {};
  const parents = table.hints.columns.get(key[0]!)?.shape.distinct ?? Math.ceil(rows / ROWS_PER_PARENT);
  if (name === key[0]) return { distinct: parents, layout: { kind: "ascending" } };
  return name === key.at(-1) ? { distinct: Math.ceil(rows / parents), layout: { kind: "cyclic" } } : {};
}
