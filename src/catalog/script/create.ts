/** CREATE TABLE in its forms, and the INSERTs that fill it. */
import { isUnknown, TEXT } from "../../expression/types";
import type { CreateTable, CreateTableAs, Insert, RelationName, StorageOptions } from "../../sql/syntax";
import { Unsupported } from "../../sql/unsupported";
import { NO_HINTS } from "../hints";
import { defineAttribute } from "./alter";
import { attributeOf, changed, fillfactorOf, rowsOf, type TableDefinition } from "./definition";
import { attempt, type StatementContext } from "./frame";
import { chooseName, withKey, type DdlContext } from "./indexes";
import { inserted, loadContext, relationOfColumns, wholeColumns, type Insertion } from "./load";
import type { Namespace } from "./namespace";
import type { Relation } from "./relation";
import { replay, rowsIn } from "./rows";
import { relationOf } from "./select";

export function emptyTable(
  relation: RelationName,
  options: StorageOptions,
  namespace: Namespace,
  source: string,
): TableDefinition {
  fillfactorOf(options, 100);
  const unfilled = { history: [], vacuumedAtStep: 0, analyzedAtStep: 0, hints: NO_HINTS, assumptions: [] };
  return {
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
  const { like } = statement;
  const model = like && namespace.require(like.table);
  const copied = (model?.attributes ?? []).map((attribute) =>
    like?.defaults ? attribute : { name: attribute.name, type: attribute.type, notNull: attribute.notNull },
  );
  const attributes = [...copied, ...statement.columns.map((column) => defineAttribute(column, context))];
  let table = { ...emptyTable(statement.table, statement.options, namespace, context.source), attributes };
  for (const key of statement.keys.toSorted((a, b) => Number(b.primary) - Number(a.primary)))
    table = withKey(table, key, context);
  for (const index of like?.indexes ? model!.indexes : []) {
    const columns = index.keys.map(({ expression }) => ("name" in expression ? expression.name : "expr"));
    const name = chooseName(
      table,
      index.primary ? [] : columns,
      index.primary ? "pkey" : index.unique ? "key" : "idx",
      context,
    );
    table = { ...table, indexes: [...table.indexes, { ...index, name, builtAtStep: 0, analyzed: false }] };
  }
  return table;
}

export function createdTableAs(statement: CreateTableAs, namespace: Namespace, context: DdlContext): TableDefinition {
  const { select, columnNames } = statement;
  const empty = emptyTable(statement.table, statement.options, namespace, context.source);
  const reading = readingTables(namespace, context);
  const relation = attempt(() =>
    relationOf(select, { ...reading, ...loadContext(empty, context), resize: (length) => length }),
  );
  if (relation instanceof Unsupported)
    return {
      ...empty,
      unmodelled: `the query that creates "${empty.name}" could not be followed: ${relation.message}`,
    };
  const attributes = relation.fields.map(({ name, type }, at) => ({
    name: columnNames[at] ?? name,
    type: isUnknown(type) ? TEXT : type,
    notNull: false,
  }));
  const table = { ...empty, attributes };
  const insertion = { select, targets: attributes, usesFreeSpaceMap: false, context: reading };
  return statement.withData ? changed(table, inserted(table, insertion)) : table;
}

export function withInsert(
  table: TableDefinition,
  statement: Insert,
  namespace: Namespace,
  context: StatementContext,
): TableDefinition {
  const { select, columns } = statement;
  const targets = columns.length > 0 ? columns.map((name) => attributeOf(table, name)) : table.attributes;
  return changed(
    table,
    inserted(table, { select, targets, usesFreeSpaceMap: true, context: readingTables(namespace, context) }),
  );
}

/** A load that reads a lookup table gets its few literal rows, not an assumed million. */
function readingTables(namespace: Namespace, context: StatementContext): Insertion["context"] {
  const relation = (name: RelationName): Relation => {
    const table = namespace.require(name);
    if (table.unmodelled) throw new Unsupported(table.unmodelled);
    const scripted = replay(table).at(-1)!.loads;
    const loads = scripted.length > 0 && !table.hints.rows ? scripted : rowsIn(table, context).loads;
    const columns = wholeColumns(loads);
    return relationOfColumns(rowsOf(loads), new Map(table.attributes.map(({ name }) => [name, columns.get(name)!])));
  };
  return { ...context, relation };
}
