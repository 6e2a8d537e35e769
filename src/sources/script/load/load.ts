/** What INSERT, CREATE TABLE AS and table rewrites do to a table's rows. */
import { fromDouble } from "../../../types/decimal";
import { numberLine } from "../../../types/number-line";
import { assignTo } from "../../../expression/bind";
import type { Expression } from "../../../expression/expression";
import { constant } from "../../../expression/nodes";
import type { Select, Term } from "../../../sql/syntax";
import { attempt, Unsupported } from "../../../common/unsupported";
import type { IndexKey } from "../../../schema/catalog";
import { deriveOrGuess } from "../../../data/derive/guess";
import { columnFromRanks, plainTraits, type Column } from "../../../data/layout/column";
import { IDENTITY } from "../../../data/layout/permutation";
import { mix, seedOf } from "../../../common/random";
import { appended, reordered } from "../../../data/layout/rearrange";
import { keyOn, sorting } from "../../../data/layout/sort";
import { pack, type PackingRules } from "../../../data/heap/packing";
import { heapTuple } from "../../../data/heap/tuple";
import { withFreeKeys } from "./conflicts";
import { selectedLoad } from "./dead-rows";
import { liveRows } from "./written-heap";
import {
  changed,
  rowsInserted,
  rowsOf,
  type AttributeDefinition,
  type Change,
  type Contents,
  type Load,
  type TableDefinition,
} from "../../definition";
import { fillfactorOf } from "../../../schema/reloptions";
import { Frame, type LoadContext, type StatementContext } from "./frame";
import type { Relation } from "./relation";
import { relationOf, type SelectContext } from "./select";

export interface Insertion {
  select: Select;
  /** The attributes that the SELECT's fields go to, in order. */
  targets: readonly AttributeDefinition[];
  usesFreeSpaceMap: boolean;
  /** ON CONFLICT: a row whose key is taken is left out. */
  skipsConflicts?: boolean;
  context: StatementContext & Pick<SelectContext, "relation">;
}

/** Fewer literal rows than this are an example, not the data. */
export const STARTER_ROWS = 1000;
/** Beyond these, more starter rows change no figure and only cost time. */
const STARTER_LOADS = 64;

export function loadContext(table: TableDefinition, context: StatementContext, rowsBefore = 0): LoadContext {
  const seed = mix(seedOf(table.name), table.history.length);
  let draws = 0;
  return { ...context, rowsBefore, nextSeed: () => mix(seed, draws++) };
}

export function inserted(table: TableDefinition, insertion: Insertion): Change {
  const step = table.history.length;
  return (before) => {
    const context = { ...insertion.context, ...loadContext(table, insertion.context, rowsInserted(before)) };
    const factor = before.resized?.step === step ? before.resized.factor : 1;
    const source = attempt(() => sourceOf(insertion.select, context, factor));
    if (source instanceof Unsupported) {
      const text = `A load of ${table.name} is left out (${source.message}).`;
      return { ...before, assumptions: [...before.assumptions, { text, source: context.source }] };
    }
    const { relation, generated } = source;
    const starter = !generated && relation.rows < STARTER_ROWS;
    if (relation.rows === 0 || (starter && before.loads.length >= STARTER_LOADS)) return before;
    const columns = columnsFrom(table, insertion, new Frame(relation, context), context);
    const offered = { step, rows: relation.rows, columns, starter };
    const added = insertion.skipsConflicts
      ? selectedLoad(
          offered,
          withFreeKeys(table, before, offered, (...key) => computedOver(...key, context)),
          context,
        )
      : offered;
    return {
      ...before,
      loads: added.rows > 0 ? [...before.loads, packed(table, added, insertion)] : before.loads,
      assumptions: [...before.assumptions, ...relation.assumptions],
      rowsGone: (before.rowsGone ?? 0) + offered.rows - added.rows,
    };
  };
}

/** A rows hint scales the longest series, as its author would have done. */
function sourceOf(
  select: Select,
  context: Omit<SelectContext, "resize">,
  factor: number,
): { relation: Relation; generated: boolean } {
  const lengths: number[] = [];
  const noted = (length: number): number => lengths[lengths.push(length) - 1]!;
  const relation = relationOf(select, { ...context, resize: noted });
  const longest = lengths.indexOf(Math.max(...lengths));
  let seen = 0;
  const resize = (length: number): number => (seen++ === longest ? Math.max(1, Math.round(length * factor)) : length);
  return { relation: factor === 1 ? relation : relationOf(select, { ...context, resize }), generated: longest >= 0 };
}

function columnsFrom(
  table: TableDefinition,
  { select, targets }: Insertion,
  frame: Frame,
  context: LoadContext,
): Map<string, Column> {
  const columns = new Map<string, Column>();
  targets.forEach((attribute, at) => {
    const takesDefault = at >= frame.relation.fields.length || select.values?.[0]?.[at]?.kind === "default";
    if (!takesDefault)
      columns.set(
        attribute.name,
        computed(table, attribute, () => frame.reference(at), frame, context),
      );
  });
  return withDefaults(table, frame.relation.rows, columns, context);
}

/** Fills in the columns that are missing. Defaults are computed after any ORDER BY, and generated columns last. */
export function withDefaults(
  table: TableDefinition,
  rows: number,
  given: ReadonlyMap<string, Column>,
  context: LoadContext,
): Map<string, Column> {
  const columns = new Map(given);
  const missing = table.attributes.filter(({ name }) => !given.has(name));
  for (const attribute of missing.toSorted((a, b) => Number(!!a.generated) - Number(!!b.generated))) {
    const frame = new Frame(relationOfColumns(rows, columns), context);
    const term: Term | undefined = attribute.generated?.term ?? attribute.default;
    const expression = (): Expression => (term ? frame.bind(term) : constant(attribute.type, null));
    const column = attribute.identity
      ? identityColumn(attribute, rows, context.rowsBefore)
      : computed(table, attribute, expression, frame, context);
    columns.set(attribute.name, column);
  }
  return columns;
}

export function computed(
  table: TableDefinition,
  { name, type }: AttributeDefinition,
  expression: () => Expression,
  frame: Frame,
  { nowUs, timeZone }: StatementContext,
): Column {
  return deriveOrGuess(
    `${table.name}.${name}`,
    type,
    () => assignTo(expression(), type, timeZone),
    frame.derivation(),
    nowUs,
  );
}

function identityColumn({ type, identity }: AttributeDefinition, rows: number, rowsBefore: number): Column {
  const { start, increment } = identity!;
  const { positionOf, valueAt } = numberLine(type, fromDouble(start));
  const first = positionOf(fromDouble(start)) + rowsBefore * increment;
  const ascending = columnFromRanks(plainTraits(type), rows, (row) => valueAt(first + row * increment), IDENTITY);
  if (increment > 0) return ascending;
  const mirror = (at: number): number => rows - 1 - at;
  return columnFromRanks(ascending, rows, (rank) => ascending.valueAt(mirror(rank)), { rowAt: mirror, rankOf: mirror });
}

export function relationOfColumns(rows: number, columns: ReadonlyMap<string, Column>): Relation {
  const fields = [...columns].map(([name, column]) => ({ name, type: column.type, column: () => column }));
  return { rows, fields, assumptions: [] };
}

/** Each column, over all the loads. */
export function wholeColumns(loads: readonly Load[]): Map<string, Column> {
  const names = [...(loads[0]?.columns.keys() ?? [])];
  return new Map(names.map((name) => [name, appended(loads.map(({ columns }) => columns.get(name)!))]));
}

export function merged(loads: readonly Load[]): Pick<Load, "rows" | "columns"> {
  return { rows: rowsOf(loads), columns: wholeColumns(loads) };
}

/** An expression over a load's columns. `subject` opens a sentence. */
export function computedOver(
  { rows, columns }: Pick<Load, "rows" | "columns">,
  subject: string,
  expression: Expression,
  context: LoadContext,
): Column {
  const derivation = new Frame(relationOfColumns(rows, columns), context).derivation();
  return deriveOrGuess(subject, expression.type, () => expression, derivation, context.nowUs);
}

export function tupleAt(
  table: TableDefinition,
  columns: ReadonlyMap<string, Column>,
  row: number,
): ReturnType<typeof heapTuple> {
  return heapTuple(
    table.attributes.map(({ name, type, generated, storage }) => ({
      type,
      storage,
      value: generated?.stored === false ? null : columns.get(name)!.valueAt(row),
    })),
    Number(table.options.get("toast_tuple_target")) || undefined,
  );
}

export function packed(
  table: TableDefinition,
  load: Omit<Load, "density">,
  { usesFreeSpaceMap }: Pick<PackingRules, "usesFreeSpaceMap">,
): Load {
  if (table.partitionBy) return { ...load, density: { itemsPerPage: 1 } };
  const rules = { fillfactor: fillfactorOf(table.options, 100), usesFreeSpaceMap };
  const { density, order } = pack(load.rows, (row) => tupleAt(table, load.columns, row).bytes, rules);
  return { ...load, density, columns: mapValues(load.columns, (column) => reordered(column, order)) };
}

export function mapValues(
  columns: ReadonlyMap<string, Column>,
  change: (column: Column, name: string) => Column,
): Map<string, Column> {
  return new Map([...columns].map(([name, column]) => [name, change(column, name)]));
}

/** CLUSTER, VACUUM FULL and some ALTERs write the table anew, with no visibility map, and rebuild its indexes. */
export function rewritten(
  table: TableDefinition,
  context: StatementContext,
  keys: readonly IndexKey[] = [],
): TableDefinition {
  const step = table.history.length;
  const change = (old: Contents): Contents => {
    const before = liveRows(old, context);
    const { rows, columns } = merged(before.loads);
    if (rows === 0) return before;
    const loading = loadContext(table, context);
    const sortKeys = keys.map((key) =>
      keyOn(computedOver({ rows, columns }, "The key of CLUSTER", key.expression, loading), key),
    );
    const order = keys.length > 0 ? sorting(sortKeys) : undefined;
    const starter = before.loads.every((load) => load.starter);
    const load = { step, rows, starter, columns: mapValues(columns, (column) => order?.apply(column) ?? column) };
    const inexact = { text: "CLUSTER is followed only as far as the index's first key.", source: context.source };
    const noted = [
      ...sortKeys.flatMap(({ column }) => column.assumptions),
      ...(order?.exact === false ? [inexact] : []),
    ];
    return {
      ...before,
      loads: [packed(table, load, { usesFreeSpaceMap: false })],
      assumptions: [...before.assumptions, ...noted],
    };
  };
  const indexes = table.indexes.map((index) => ({ ...index, builtAtStep: step + 1, size: undefined }));
  return changed({ ...table, indexes }, change);
}
