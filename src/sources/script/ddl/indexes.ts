/** CREATE INDEX and key constraints, with the names that PostgreSQL 18's indexcmds.c would choose. */
import { conjuncts } from "../../../expression/bind";
import type { Expression } from "../../../expression/expression";
import { asCondition } from "../../../expression/logic";
import { expressionKey } from "../../../expression/tree";
import type { CreateIndex, KeyConstraint, Term } from "../../../sql/syntax";
import { attempt, Unsupported } from "../../../common/unsupported";
import type { IndexAm } from "../../../access/am";
import { ACCESS_METHODS } from "../../../access/methods";
import { attributeOf, bindOver, type IndexDefinition, type TableDefinition } from "../../definition";
import type { StatementContext } from "../load/frame";
import { withUserFunctions, type UserFunction } from "../../../expression/user-function";

/** NAMEDATALEN, less the terminator. */
const MAX_NAME_LENGTH = 63;

export interface DdlContext extends StatementContext {
  /** Whether a table or an index in the schema has this name. */
  isTaken: (schema: string, name: string) => boolean;
  userFunctions: (name: string) => UserFunction[];
}

type IndexStatement = Omit<CreateIndex, "kind" | "table" | "ifNotExists" | "only">;

export function withIndex(table: TableDefinition, statement: IndexStatement, context: DdlContext): TableDefinition {
  const columns = [...statement.keys.map((key) => key.name), ...statement.include];
  const name = statement.name ?? chooseName(table, columns, "idx", context);
  return { ...table, indexes: [...table.indexes, defineIndex(table, { ...statement, name }, context)] };
}

export function withKey(table: TableDefinition, key: KeyConstraint, context: DdlContext): TableDefinition {
  const { primary, columns, include, options } = key;
  const name =
    key.name ?? chooseName(table, primary ? [] : [...columns, ...include], primary ? "pkey" : "key", context);
  const keys = columns.map((column) => {
    const term: Term = { kind: "name", name: attributeOf(table, column).name };
    return { name: column, term, descending: false, nullsFirst: false };
  });
  const index = defineIndex(table, { name, method: "btree", unique: true, keys, include, options }, context);
  const attributes = table.attributes.map((each) =>
    primary && columns.includes(each.name) ? { ...each, notNull: true } : each,
  );
  return { ...table, attributes, indexes: [...table.indexes, { ...index, primary, constraint: true }] };
}

/** An exclusion constraint is an index that goes by the constraint's name. */
export function withExclusion(table: TableDefinition, statement: IndexStatement, context: DdlContext): TableDefinition {
  const name =
    statement.name ??
    chooseName(
      table,
      statement.keys.map((key) => key.name),
      "excl",
      context,
    );
  return {
    ...table,
    indexes: [...table.indexes, { ...defineIndex(table, { ...statement, name }, context), constraint: true }],
  };
}

/** Copies an index to another table, for CREATE TABLE … LIKE and for a new partition. */
export function withIndexLike(table: TableDefinition, model: IndexDefinition, context: DdlContext): TableDefinition {
  const columns = model.unmodelled?.columns ?? [
    ...model.keys.map(({ expression }) => ("name" in expression ? expression.name : "expr")),
    ...model.include,
  ];
  const name = model.primary
    ? chooseName(table, [], "pkey", context)
    : chooseName(table, columns, model.constraint ? "key" : "idx", context);
  const index = {
    ...model,
    name,
    builtAtStep: table.history.length,
    analyzed: false,
    size: undefined,
    keyStatistics: undefined,
  };
  return { ...table, indexes: [...table.indexes, index] };
}

export function isSameIndex(a: IndexDefinition, b: IndexDefinition): boolean {
  const shapeOf = ({ method, unique, keys, include, predicate, unmodelled }: IndexDefinition): string =>
    JSON.stringify([
      method,
      unique,
      keys.map((key) => [expressionKey(key.expression), key.descending]),
      include,
      predicate.map(expressionKey),
      unmodelled?.columns,
    ]);
  return shapeOf(a) === shapeOf(b);
}

function defineIndex(
  table: TableDefinition,
  statement: IndexStatement & { name: string },
  context: DdlContext,
): IndexDefinition {
  const { name, method, unique, include, options, where } = statement;
  const accessMethod = ACCESS_METHODS.get(method);
  if (accessMethod) checkCapabilities(accessMethod, statement);
  accessMethod?.checkOptions?.(options);
  const plainKeys = statement.keys.flatMap(({ term }) => (term.kind === "name" ? term.name : []));
  for (const column of [...plainKeys, ...include]) attributeOf(table, column);
  const virtual = table.attributes.filter(({ generated }) => generated?.stored === false).map((each) => each.name);
  if (virtual.some((column) => include.includes(column) || usesColumn([statement.keys, where], column)))
    throw new Unsupported("indexes on virtual generated columns are not supported");
  const scope = withUserFunctions({ ...context, column: () => undefined }, context.userFunctions);
  const bound = (term: Term): Expression => bindOver(table, term, scope);
  const contents = attempt(() => {
    if (!accessMethod) throw new Unsupported(`${method} indexes are not modelled`);
    const keys = statement.keys.map(({ term, descending, nullsFirst, operatorClass }) => ({
      expression: bound(term),
      descending,
      nullsFirst,
      operatorClass,
    }));
    const predicate = where ? conjuncts(asCondition("WHERE", bound(where))) : [];
    const reason = accessMethod.whyNotModelled?.({ keys, predicate });
    if (reason !== undefined) throw new Unsupported(reason);
    return { keys, predicate };
  });
  // A misspelt column is the statement's fault, and not something that the model lacks.
  if (contents instanceof Unsupported && /^column .* does not exist/.test(contents.message)) throw contents;
  const index = {
    name,
    method,
    unique,
    include,
    options,
    primary: false,
    builtAtStep: table.history.length,
    analyzed: false,
  };
  if (!(contents instanceof Unsupported)) return { ...index, ...contents };
  const columns = table.attributes.map((each) => each.name).filter((each) => usesColumn(statement.keys, each));
  return { ...index, keys: [], predicate: [], unmodelled: { reason: contents.message, columns } };
}

/** The checks of DefineIndex, with its messages. */
function checkCapabilities(accessMethod: IndexAm, { method, unique, include, keys }: IndexStatement): void {
  const lacking =
    (unique && !accessMethod.canUnique && "unique indexes") ||
    (include.length > 0 && !accessMethod.canInclude && "included columns") ||
    (keys.length > 1 && !accessMethod.canMultiColumn && "multicolumn indexes") ||
    (keys.some((key) => key.descending) && !accessMethod.canOrder && "ASC/DESC options");
  if (lacking) throw new Unsupported(`access method "${method}" does not support ${lacking}`);
}

function usesColumn(syntax: unknown, column: string): boolean {
  return JSON.stringify(syntax).includes(`"name":${JSON.stringify(column)}`);
}

/** ChooseRelationName: table_column_column_label, cut to fit, with a number after the label if that is taken. */
function chooseName(table: TableDefinition, columns: readonly string[], label: string, context: DdlContext): string {
  const suffixed = (name: string, number: number): string => (number === 0 ? name : `${name}${number}`);
  const numbered = columns.map((name, at) =>
    suffixed(name, columns.slice(0, at).filter((each) => each === name).length),
  );
  for (let pass = 0; ; pass++) {
    const name = objectName(table.name, numbered.join("_"), suffixed(label, pass));
    if (!context.isTaken(table.schema, name) && !table.indexes.some((index) => index.name === name)) return name;
  }
}

/** makeObjectName shortens the longer part first. */
function objectName(table: string, columns: string, label: string): string {
  const joined = (): string => [table, columns, label].filter((part) => part !== "").join("_");
  while (joined().length > MAX_NAME_LENGTH) {
    if (table.length > columns.length) table = table.slice(0, -1);
    else columns = columns.slice(0, -1);
  }
  return joined();
}
