/**
 * Converts the parser's trees for CREATE TABLE and CREATE INDEX to Statements, as parse_utilcmd.c does: constraints
 * that are written on a column become the table's.
 */
import type { ColumnDef, Constraint, CreateStatsStmt, CreateStmt, IndexStmt, IntoClause } from "libpg-query";
import { columnName } from "./column-name";
import { bodiesOf, itemsOf, lastName, names, options, relationName, typeName } from "./nodes";
import { readBound, readPartitionKey } from "./partition";
import type {
  CheckConstraint,
  ColumnDefinition,
  CreateIndex,
  CreateStatistics,
  CreateTableAs,
  ForeignKeyConstraint,
  KeyConstraint,
  ReferentialAction,
  Select,
  Statement,
  TypeName,
} from "../syntax";
import { readTerm, sortBy, type Context } from "./terms";

/** From TableLikeOption in parsenodes.h. */
const LIKE_DEFAULTS = 1 << 3;
const LIKE_INDEXES = 1 << 6;

export function readCreateTable(node: CreateStmt, context: Context): Statement {
  const table = relationName(node.relation);
  const what = unusualTable(node);
  if (what !== undefined) return { kind: "unmodelled", relation: table, what };
  const elements = node.tableElts ?? [];
  const keys = elements.flatMap((element) => {
    if ("ColumnDef" in element) return columnKeys(element.ColumnDef);
    return "Constraint" in element ? readKey(element.Constraint) : [];
  });
  const foreignKeys = [
    ...bodiesOf("ColumnDef", elements).flatMap(columnForeignKeys),
    ...bodiesOf("Constraint", elements).flatMap((constraint) => readForeignKey(constraint)),
  ];
  const parents = bodiesOf("RangeVar", node.inhRelations).map((parent) => relationName(parent));
  const required = bodiesOf("Constraint", elements)
    .filter(forbidsNulls)
    .flatMap((constraint) => names(constraint.keys));
  const columns = bodiesOf("ColumnDef", elements).map((column) => readColumn(column, context));
  const [like] = bodiesOf("TableLikeClause", elements).map(({ relation, options: including = 0 }) => ({
    table: relationName(relation),
    defaults: (including & LIKE_DEFAULTS) !== 0,
    indexes: (including & LIKE_INDEXES) !== 0,
  }));
  return {
    kind: "createTable",
    table,
    ifNotExists: node.if_not_exists ?? false,
    columns: columns.map((column) => (required.includes(column.name) ? { ...column, notNull: true } : column)),
    keys,
    foreignKeys,
    options: options(node.options),
    ...(like && { like }),
    ...(node.relation?.relpersistence !== "p" && { isUnlogged: true }),
    inherits: node.partbound ? [] : parents,
    exclusions: bodiesOf("Constraint", elements).flatMap((constraint) => readExclusion(constraint, context)),
    checks: bodiesOf("Constraint", [
      ...elements,
      ...bodiesOf("ColumnDef", elements).flatMap((column) => column.constraints ?? []),
    ]).flatMap((constraint) => readCheck(constraint, context)),
    ...(node.partspec && { partitionBy: readPartitionKey(node.partspec, context) }),
    ...(node.partbound && { partitionOf: { parent: parents[0]!, bound: readBound(node.partbound, context) } }),
  };
}

function unusualTable({ ofTypename, accessMethod, tableElts }: CreateStmt): string | undefined {
  if (ofTypename) return "a typed table";
  if (bodiesOf("TableLikeClause", tableElts).length > 1) return "a table with several LIKE clauses";
  return (accessMethod ?? "heap") === "heap" ? undefined : "a table that is not a heap";
}

function forbidsNulls({ contype }: Constraint): boolean {
  return contype === "CONSTR_NOTNULL" || contype === "CONSTR_PRIMARY" || contype === "CONSTR_IDENTITY";
}

export function readColumn(column: ColumnDef, context: Context): ColumnDefinition {
  const constraints = bodiesOf("Constraint", column.constraints);
  const [initial, identity, generated] = ["CONSTR_DEFAULT", "CONSTR_IDENTITY", "CONSTR_GENERATED"].map((kind) =>
    constraints.find(({ contype }) => contype === kind),
  );
  const type = columnType(column);
  return {
    name: column.colname ?? "",
    type,
    notNull: constraints.some(forbidsNulls) || /^(small|big)?serial[248]?$/.test(type.name),
    ...(initial && { default: readTerm(initial.raw_expr, context) }),
    ...(identity && { identity: readIdentity(identity) }),
    ...(column.storage_name !== undefined && { storage: column.storage_name }),
    ...(generated && {
      generated: { term: readTerm(generated.raw_expr, context), stored: generated.generated_kind === "s" },
    }),
  };
}

export function columnType({ typeName: type, collClause }: ColumnDef): TypeName {
  return { ...typeName(type), ...(collClause && { collation: lastName(collClause.collname) }) };
}

/** A sequence starts from its minimum, or from its maximum if it descends. */
export function readIdentity(constraint: Constraint): { start: number; increment: number } {
  const given = options(constraint.options);
  const number = (name: string): number | undefined => [Number(given.get(name))].find(Number.isFinite);
  const increment = number("increment") ?? 1;
  return {
    start: number("start") ?? number(increment > 0 ? "minvalue" : "maxvalue") ?? Math.sign(increment),
    increment,
  };
}

export function columnKeys({ colname = "", constraints }: ColumnDef): KeyConstraint[] {
  return bodiesOf("Constraint", constraints).flatMap((constraint) => readKey(constraint, [colname]));
}

/** None unless the constraint builds a B-tree: USING INDEX adopts one, and WITHOUT OVERLAPS builds a GiST. */
export function readKey(constraint: Constraint, columns = names(constraint.keys)): KeyConstraint[] {
  const { contype, conname, including, without_overlaps } = constraint;
  const primary = contype === "CONSTR_PRIMARY";
  if ((!primary && contype !== "CONSTR_UNIQUE") || columns.length === 0 || without_overlaps) return [];
  const key = { primary, columns, include: names(including), options: options(constraint.options) };
  return [conname === undefined ? key : { name: conname, ...key }];
}

export function columnForeignKeys({ colname = "", constraints }: ColumnDef): ForeignKeyConstraint[] {
  return bodiesOf("Constraint", constraints).flatMap((constraint) => readForeignKey(constraint, [colname]));
}

/** FKCONSTR_ACTION_* in parsenodes.h. */
const ACTIONS: Partial<Record<string, ReferentialAction>> = { c: "cascade", n: "setNull", d: "setDefault" };

export function readForeignKey(constraint: Constraint, columns = names(constraint.fk_attrs)): ForeignKeyConstraint[] {
  const { contype, conname: name, pktable, pk_attrs } = constraint;
  if (contype !== "CONSTR_FOREIGN") return [];
  const [onDelete, onUpdate] = [constraint.fk_del_action, constraint.fk_upd_action].map((code = "") => ACTIONS[code]);
  return [
    {
      name,
      columns,
      references: relationName(pktable),
      referencedColumns: names(pk_attrs),
      onDelete,
      onUpdate,
      notValid: constraint.skip_validation,
    },
  ];
}

export function readCheck(
  { contype, conname: name, raw_expr, skip_validation }: Constraint,
  context: Context,
): CheckConstraint[] {
  return contype === "CONSTR_CHECK"
    ? [{ name, condition: readTerm(raw_expr, context), notValid: skip_validation }]
    : [];
}

export function readExclusion(constraint: Constraint, context: Context): CreateIndex[] {
  const { conname: idxname, access_method: accessMethod, exclusions, where_clause: whereClause } = constraint;
  const indexParams = exclusions?.flatMap((pair) => itemsOf(pair).slice(0, 1));
  return indexParams
    ? [readCreateIndex({ idxname, accessMethod, indexParams, whereClause, options: constraint.options }, context)]
    : [];
}

export function readCreateStatistics(node: CreateStatsStmt, context: Context): CreateStatistics {
  return {
    kind: "createStatistics",
    ...(node.defnames && { name: lastName(node.defnames) }),
    table: relationName(bodiesOf("RangeVar", node.relations)[0]),
    kinds: node.stat_types ? names(node.stat_types) : ["ndistinct", "dependencies", "mcv"],
    keys: bodiesOf("StatsElem", node.exprs).map(({ name, expr }) =>
      name === undefined ? readTerm(expr, context) : { kind: "name", name },
    ),
  };
}

export function createTableAs(into: IntoClause, select: Select, ifNotExists = false): CreateTableAs {
  return {
    kind: "createTableAs",
    table: relationName(into.rel),
    ifNotExists,
    columnNames: names(into.colNames),
    options: options(into.options),
    select,
    withData: !into.skipData,
  };
}

export function readCreateIndex(node: IndexStmt, context: Context): CreateIndex {
  const keys = bodiesOf("IndexElem", node.indexParams).map((key) => {
    const { name, expr, opclass } = key;
    const operand = name === undefined ? readTerm(expr, context) : ({ kind: "name", name } as const);
    return {
      ...sortBy(
        key.collation ? { kind: "collate", collation: lastName(key.collation), operand } : operand,
        key.ordering,
        key.nulls_ordering,
      ),
      name: name ?? columnName(expr) ?? "expr",
      ...(opclass && { operatorClass: lastName(opclass) }),
    };
  });
  return {
    kind: "createIndex",
    ...(node.idxname !== undefined && { name: node.idxname }),
    table: relationName(node.relation),
    only: !node.relation?.inh,
    ifNotExists: node.if_not_exists ?? false,
    method: node.accessMethod ?? "btree",
    unique: node.unique ?? false,
    keys,
    include: bodiesOf("IndexElem", node.indexIncludingParams).map(({ name = "" }) => name),
    ...(node.whereClause && { where: readTerm(node.whereClause, context) }),
    options: options(node.options),
  };
}
