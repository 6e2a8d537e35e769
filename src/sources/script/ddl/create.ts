/** CREATE TABLE in its forms, and the INSERTs that fill it. */
import type { DataType } from "../../../expression/expression";
import { columnsOf } from "../../../expression/tree";
import { isUnknown, TEXT } from "../../../types/types";
import type {
  CreateTable,
  CreateTableAs,
  ForeignKeyConstraint,
  Insert,
  RelationName,
  StorageOptions,
} from "../../../sql/syntax";
import { MAX_LITERAL_INSERTS } from "../../../sql/limits";
import { attempt, Unsupported } from "../../../common/unsupported";
import { NO_HINTS } from "../../hints/hints";
import { defineAttribute } from "./alter";
import { liveRows } from "../load/written-heap";
import { attributeOf, changed, noted, rowsOf, type TableDefinition } from "../../definition";
import { fillfactorOf } from "../../../schema/reloptions";
import type { StatementContext } from "../load/frame";
import { withExclusion, withIndexLike, withKey, type DdlContext } from "./indexes";
import { inserted, loadContext, relationOfColumns, wholeColumns, type Insertion } from "../load/load";
import type { Namespace } from "../../namespace";
import { partitionKeyOf } from "./partitions";
import type { Relation } from "../load/relation";
import { replay, rowsIn } from "../load/rows";
import { relationOf } from "../load/select";

export function emptyTable(
  relation: RelationName,
  options: StorageOptions,
  namespace: Namespace,
  source: string,
): TableDefinition {
  fillfactorOf(options, 100);
  const unfilled = { history: [], vacuumedAtStep: 0, analyzedAtStep: 0, hints: NO_HINTS, assumptions: [] };
  return {
    oid: namespace.parts.nextOid,
    foreignKeys: [],
    partitions: [],
    schema: namespace.schemaFor(relation),
    name: relation.name,
    source,
    attributes: [],
    options,
    indexes: [],
    ...unfilled,
  };
}

export function createdTable(statement: CreateTable, namespace: Namespace, context: DdlContext): TableDefinition {
  const { like, partitionOf, partitionBy, inherits } = statement;
  const model = like && namespace.require(like.table);
  const copied = (model?.attributes ?? []).map((attribute) =>
    like?.defaults ? attribute : { name: attribute.name, type: attribute.type, notNull: attribute.notNull },
  );
  const inherited = [...inherits, ...(partitionOf ? [partitionOf.parent] : [])].flatMap(
    (parent) => namespace.require(parent).attributes,
  );
  const own = partitionOf ? [] : statement.columns.map((column) => defineAttribute(column, context));
  const byName = new Map(
    [...inherited, ...copied, ...own].map((each) => [each.name, { ...each, statistics: undefined, sample: undefined }]),
  );
  let table: TableDefinition = {
    ...emptyTable(statement.table, statement.options, namespace, context.source),
    attributes: [...byName.values()],
    checks: statement.checks,
    isUnlogged: statement.isUnlogged,
  };
  for (const key of statement.keys.toSorted((a, b) => Number(b.primary) - Number(a.primary)))
    table = withKey(table, key, context);
  for (const exclusion of statement.exclusions) table = withExclusion(table, exclusion, context);
  for (const index of like?.indexes ? model!.indexes : []) table = withIndexLike(table, index, context);
  for (const key of statement.foreignKeys) table = withForeignKey(table, key, namespace.put(table));
  return { ...table, partitionBy: partitionBy && partitionKeyOf(table, partitionBy, context) };
}

/** A key to a table that the files lack is left out: it would only have sharpened estimates. */
export function withForeignKey(
  table: TableDefinition,
  key: ForeignKeyConstraint,
  namespace: Namespace,
): TableDefinition {
  const { columns, onDelete, onUpdate, notValid, name = `${[table.name, ...columns].join("_")}_fkey` } = key;
  const target = namespace.find(key.references);
  const primary = target?.indexes
    .find((index) => index.primary)
    ?.keys.flatMap(({ expression }) => [...columnsOf(expression)]);
  const referencedColumns = key.referencedColumns.length > 0 ? key.referencedColumns : (primary ?? []);
  if (!target || referencedColumns.length !== columns.length) return table;
  return {
    ...table,
    foreignKeys: [
      ...table.foreignKeys,
      { name, columns, referencedColumns, oid: target.oid, onDelete, onUpdate, notValid },
    ],
  };
}

/** The columns of a query as the planner binds them, and its estimate of the rows if there are to be any. */
export type DescribeQuery = (
  statement: CreateTableAs,
  namespace: Namespace,
  context: StatementContext,
) => { fields: { name: string; type: DataType }[]; rows?: number };

export function createdTableAs(
  statement: CreateTableAs,
  namespace: Namespace,
  context: DdlContext,
  describeQuery: DescribeQuery,
): TableDefinition {
  const { select, columnNames } = statement;
  const empty = { ...emptyTable(statement.table, statement.options, namespace, context.source), filledBy: select };
  const withFields = (fields: readonly { name: string; type: DataType }[]): TableDefinition => ({
    ...empty,
    attributes: fields.map(({ name, type }, at) => ({ name: columnNames[at] ?? name, type, notNull: false })),
  });
  const reading = readingTables(namespace, context);
  const relation = attempt(() =>
    relationOf(select, { ...reading, ...loadContext(empty, context), resize: (length) => length }),
  );
  if (!(relation instanceof Unsupported)) {
    const table = withFields(relation.fields.map(({ name, type }) => ({ name, type: isUnknown(type) ? TEXT : type })));
    const insertion = { select, targets: table.attributes, usesFreeSpaceMap: false, context: reading };
    return statement.withData ? changed(table, inserted(table, insertion)) : table;
  }
  const shape = attempt(() => describeQuery(statement, namespace, context));
  if (shape instanceof Unsupported)
    return { ...empty, unmodelled: `the query that creates "${empty.name}" could not be followed: ${shape.message}` };
  const table = { ...withFields(shape.fields), assumedRows: shape.rows };
  const text = `The size of ${table.name} is the planner's estimate for its query (${relation.message}).`;
  return statement.withData ? noted(table, text, context) : table;
}

export function withInsert(
  table: TableDefinition,
  statement: Insert,
  namespace: Namespace,
  context: StatementContext,
): TableDefinition {
  const { select, columns, onConflict } = statement;
  if (select.values && table.history.length >= MAX_LITERAL_INSERTS)
    return noted(table, `Only the first ${MAX_LITERAL_INSERTS} INSERTs into ${table.name} are followed.`, context);
  const targets = columns.length > 0 ? columns.map((name) => attributeOf(table, name)) : table.attributes;
  const insertion = { select, targets, usesFreeSpaceMap: true, skipsConflicts: onConflict !== undefined };
  const result = changed(table, inserted(table, { ...insertion, context: readingTables(namespace, context) }));
  const text = `ON CONFLICT DO UPDATE on ${table.name} is followed as DO NOTHING: the rows that it meets stay as they were.`;
  return onConflict === "update" ? noted(result, text, context) : result;
}

/** A load that reads a lookup table gets its few literal rows, not an assumed million. */
function readingTables(namespace: Namespace, context: StatementContext): Insertion["context"] {
  const relation = (name: RelationName): Relation => {
    const table = namespace.require(name);
    if (table.unmodelled) throw new Unsupported(table.unmodelled);
    if (table.view ?? table.partitionBy) throw new Unsupported(`"${table.name}" is not a plain table`);
    const scripted = replay(table).at(-1)!;
    const { loads } = liveRows(
      scripted.loads.length > 0 && !table.hints.rows ? scripted : rowsIn(table, context),
      context,
    );
    const columns = wholeColumns(loads);
    return relationOfColumns(rowsOf(loads), new Map(table.attributes.map(({ name }) => [name, columns.get(name)!])));
  };
  return { ...context, relation };
}
