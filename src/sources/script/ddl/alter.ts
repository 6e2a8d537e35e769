/** What ALTER does to one table's columns, keys and options. */
import type { Expression } from "../../../expression/expression";
import { columnsOf, rewrite } from "../../../expression/tree";
import { resolveType } from "../../../types/types";
import type { Alteration, ColumnDefinition, Term, Trigger } from "../../../sql/syntax";
import { Unsupported } from "../../../common/unsupported";
import type { Column } from "../../../data/layout/column";
import {
  attributeOf,
  changed,
  columnReference,
  withAttribute,
  type AttributeDefinition,
  type IndexDefinition,
  type TableDefinition,
} from "../../definition";
import { fillfactorOf } from "../../../schema/reloptions";
import { differsByRow, Frame, type LoadContext, type StatementContext } from "../load/frame";
import { withExclusion, withKey, type DdlContext } from "./indexes";
import { computed, loadContext, relationOfColumns, rewritten, withDefaults } from "../load/load";
import { withColumnFollowed } from "./security";

export function defineAttribute(column: ColumnDefinition, { enumType }: StatementContext): AttributeDefinition {
  const serial = /^(small|big)?serial[248]?$/.test(column.type.name);
  const identity = serial ? { start: 1, increment: 1 } : column.identity;
  return {
    ...column,
    type: resolveType(column.type, enumType),
    identity,
    storage: column.storage?.toLowerCase(),
    notNull: column.notNull || identity !== undefined,
  };
}

export function altered(table: TableDefinition, alteration: Alteration, context: DdlContext): TableDefinition {
  const exists = (name: string): boolean => table.attributes.some((attribute) => attribute.name === name);
  switch (alteration.kind) {
    case "addColumn":
      if (!exists(alteration.column.name))
        return withColumn(table, defineAttribute(alteration.column, context), context);
      if (alteration.ifNotExists) return table;
      throw new Unsupported(`column "${alteration.column.name}" of relation "${table.name}" already exists`);
    case "dropColumn":
      return alteration.ifExists && !exists(alteration.column)
        ? table
        : withoutColumn(table, alteration.column, context);
    case "renameColumn":
      return withColumnRenamed(table, alteration.column, alteration.to, context);
    case "setType":
      return withType(table, alteration, context);
    case "setDefault":
      return withAttribute(table, alteration.column, { default: alteration.default });
    case "setNotNull":
      return withAttribute(table, alteration.column, { notNull: alteration.notNull });
    case "addIdentity":
      return withAttribute(table, alteration.column, { identity: alteration });
    case "setStorage":
      return withAttribute(table, alteration.column, { storage: alteration.storage.toLowerCase() });
    case "addKey":
      return withKey(table, alteration.key, context);
    case "addExclusion":
      return withExclusion(table, alteration.index, context);
    case "dropConstraint":
      return {
        ...table,
        indexes: table.indexes.filter(({ name }) => name !== alteration.name),
        foreignKeys: table.foreignKeys.filter(({ name }) => name !== alteration.name),
        checks: table.checks?.filter(({ name }) => name !== alteration.name),
      };
    case "addCheck":
      return { ...table, checks: [...(table.checks ?? []), alteration.check] };
    case "validate": {
      const validated = <Constraint extends { name?: string }>(each: Constraint): Constraint =>
        each.name === alteration.name ? { ...each, notValid: false } : each;
      return { ...table, foreignKeys: table.foreignKeys.map(validated), checks: table.checks?.map(validated) };
    }
    case "setLogged":
      return { ...table, isUnlogged: !alteration.isLogged };
    case "enableTrigger": {
      const isMeant = ({ name }: Trigger): boolean => name === (alteration.name ?? name);
      return {
        ...table,
        triggers: table.triggers?.map((each) =>
          isMeant(each) ? { ...each, isDisabled: !alteration.isEnabled } : each,
        ),
      };
    }
    case "setRowSecurity": {
      const { enabled = table.rowSecurity?.enabled ?? false, forced = table.rowSecurity?.forced ?? false } = alteration;
      return { ...table, rowSecurity: { enabled, forced } };
    }
    case "renameConstraint":
      return withIndexChanged(table, alteration.name, { name: alteration.to });
    case "adoptIndex":
      return withIndexChanged(table, alteration.index, {
        name: alteration.name ?? alteration.index,
        primary: alteration.primary,
      });
    case "clusterOn":
      return { ...table, clusteredOn: alteration.index };
    case "setSchema":
      return { ...table, schema: alteration.schema };
    default:
      return alteredRelation(table, alteration);
  }
}

/** What tables and indexes have in common. */
export function alteredRelation<T extends TableDefinition | IndexDefinition>(relation: T, alteration: Alteration): T {
  switch (alteration.kind) {
    case "rename":
      return { ...relation, name: alteration.to };
    case "setOwner":
      return { ...relation, owner: alteration.role };
    case "setOptions":
      fillfactorOf(alteration.options, 100);
      return { ...relation, options: new Map([...relation.options, ...alteration.options]) };
    case "resetOptions":
      return {
        ...relation,
        options: new Map([...relation.options].filter(([name]) => !alteration.names.includes(name))),
      };
    default:
      return relation;
  }
}

function withIndexChanged(table: TableDefinition, name: string, changes: Partial<IndexDefinition>): TableDefinition {
  return { ...table, indexes: table.indexes.map((index) => (index.name === name ? { ...index, ...changes } : index)) };
}

type ColumnsChange = (
  columns: ReadonlyMap<string, Column>,
  rows: number,
  context: LoadContext,
) => ReadonlyMap<string, Column>;

/** Changes what the rows say, but not the room that they take. */
function withColumnsChanged(table: TableDefinition, context: StatementContext, change: ColumnsChange): TableDefinition {
  return changed(table, (before) => {
    let rowsBefore = 0;
    const loads = before.loads.map((load) => {
      const columns = change(load.columns, load.rows, loadContext(table, context, rowsBefore));
      rowsBefore += load.rows;
      return { ...load, columns };
    });
    return { ...before, loads };
  });
}

/** A constant default is kept in the catalog. One that differs from row to row needs a rewrite. */
function withColumn(
  table: TableDefinition,
  attribute: AttributeDefinition,
  context: StatementContext,
): TableDefinition {
  const widened = { ...table, attributes: [...table.attributes, attribute] };
  const filled = withColumnsChanged(widened, context, (columns, rows, load) =>
    withDefaults(widened, rows, columns, load),
  );
  const varies = attribute.identity ?? attribute.generated?.stored ?? differsByRow(attribute.default, context);
  return varies ? rewritten(filled, context) : filled;
}

function withoutColumn(table: TableDefinition, name: string, context: StatementContext): TableDefinition {
  const dropped = attributeOf(table, name);
  const uses = ({ keys, predicate, include, unmodelled }: IndexDefinition): boolean =>
    [...include, ...(unmodelled?.columns ?? [])].includes(name) ||
    [...keys.map((key) => key.expression), ...predicate].some((each) => columnsOf(each).has(name));
  const narrowed = {
    ...table,
    attributes: table.attributes.filter((attribute) => attribute !== dropped),
    indexes: table.indexes.filter((index) => !uses(index)),
    foreignKeys: table.foreignKeys.filter(({ columns }) => !columns.includes(name)),
    extendedStatistics: table.extendedStatistics?.filter(({ keys }) => !keys.some((key) => columnsOf(key).has(name))),
  };
  return withColumnsChanged(narrowed, context, (columns) => new Map([...columns].filter(([each]) => each !== name)));
}

function withColumnRenamed(
  table: TableDefinition,
  name: string,
  to: string,
  context: StatementContext,
): TableDefinition {
  const renamed = (each: string): string => (each === name ? to : each);
  const conditions = withColumnFollowed({ policies: table.policies, checks: table.checks }, table.name, name, to);
  const result = withReferences(withAttribute({ ...table, ...conditions }, name, { name: to }), name, to);
  return withColumnsChanged(
    result,
    context,
    (columns) => new Map([...columns].map(([each, column]) => [renamed(each), column])),
  );
}

function withType(
  table: TableDefinition,
  alteration: Extract<Alteration, { kind: "setType" }>,
  context: StatementContext,
): TableDefinition {
  const { column: name } = alteration;
  const type = resolveType(alteration.type, context.enumType);
  const retyped = withReferences(withAttribute(table, name, { type, statistics: undefined }), name, name);
  const using: Term = alteration.using ?? { kind: "name", name };
  const converted = withColumnsChanged(retyped, context, (columns, rows, load) => {
    const frame = new Frame(relationOfColumns(rows, columns), load);
    return new Map(columns).set(
      name,
      computed(table, attributeOf(retyped, name), () => frame.bind(using), frame, load),
    );
  });
  const keepsBytes =
    !alteration.using && [type, attributeOf(table, name).type].every((each) => /^(text|varchar)$/.test(each.name));
  return keepsBytes ? converted : rewritten(converted, context);
}

/** Points the indexes' references to a column at its new name and type. */
function withReferences(table: TableDefinition, name: string, to: string): TableDefinition {
  const reference = columnReference(attributeOf(table, to));
  const updated = (expression: Expression): Expression =>
    rewrite(expression, (part) => (part.kind === "column" && part.name === name ? reference : undefined));
  const renamed = (names: readonly string[]): string[] => names.map((each) => (each === name ? to : each));
  const indexes = table.indexes.map((index) => ({
    ...index,
    keys: index.keys.map((key) => ({ ...key, expression: updated(key.expression) })),
    predicate: index.predicate.map(updated),
    include: renamed(index.include),
    unmodelled: index.unmodelled && { ...index.unmodelled, columns: renamed(index.unmodelled.columns) },
  }));
  const { partitionBy, foreignKeys, hints } = table;
  return {
    ...table,
    indexes,
    extendedStatistics: table.extendedStatistics?.map((each) => ({ ...each, keys: each.keys.map(updated) })),
    foreignKeys: foreignKeys.map((key) => ({ ...key, columns: renamed(key.columns) })),
    partitionBy: partitionBy && { ...partitionBy, keys: partitionBy.keys.map(updated) },
    hints: { ...hints, columns: new Map([...hints.columns].map(([each, hint]) => [each === name ? to : each, hint])) },
  };
}
