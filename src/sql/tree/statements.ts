/**
 * Converts libpg-query's tree for one statement to a Statement, with a reader for each kind of node. A kind that has no
 * reader is valid SQL with no bearing on a scan, and is ignored.
 */
import type { CopyStmt, CreateTableAsStmt, Node, RangeVar, VacuumStmt } from "libpg-query";
import { readAlterEnum, readAlterTable, readDrop, readRename, readSetSchema } from "./alter";
import { createTableAs, readCreateIndex, readCreateStatistics, readCreateTable } from "./create";
import { readAlterFunction, readCreateFunction } from "./functions";
import type { Tree } from "../grammar";
import {
  bodiesOf,
  bodyOf,
  dispatch,
  isOn,
  lastName,
  names,
  options,
  relationName,
  typeName,
  type Readers,
} from "./nodes";
import { readSelect, readWholeTable } from "./select";
import { asSet, readSet, readTransaction } from "./session";
import type { Select, Statement } from "../syntax";
import { readTerms, type Context } from "./terms";
import { readCopyFrom, readDelete, readInsert, readMerge, readUpdate } from "./writes";
import { readAlterPolicy, readCreatePolicy, readGrantRole, readRole } from "./security";
import { readCreateTrigger } from "./triggers";

const IGNORED: Statement = { kind: "ignored" };

export function readStatement(tree: Tree): Statement {
  return read(tree.root, contextOf(tree));
}

export function contextOf({ placeholders }: Tree): Context {
  return { placeholders, parameters: new Set(), withNames: [], depth: 0, readSelect };
}

function read(node: Node | undefined, context: Context): Statement {
  return dispatch(STATEMENTS, node, context) ?? IGNORED;
}

/** A statement that is only planned changes nothing, but a query is still worth a prediction. */
function readUnexecuted(node: Node | undefined, context: Context): Statement {
  const statement = read(node, context);
  const select = queryOf(statement);
  if (select) return { kind: "select", select };
  return statement.kind === "execute" ? statement : IGNORED;
}

/** The part of a statement that the planner plans, if it has one. */
export function queryOf(statement: Statement): Select | undefined {
  switch (statement.kind) {
    case "select":
    case "write":
      return statement.select;
    case "insert":
      return statement.query;
    case "createTableAs":
      return statement.withData ? statement.select : undefined;
    default:
      return undefined;
  }
}

function unmodelled(relation: RangeVar | undefined, what: string): Statement {
  return { kind: "unmodelled", relation: relationName(relation), what };
}

const STATEMENTS: Readers<Statement, Context> = {
  SelectStmt: (node, context) => {
    const select = readSelect(node, context);
    return node.intoClause
      ? createTableAs(node.intoClause, select)
      : (asSet(select) ?? asCleaning(select) ?? { kind: "select", select });
  },
  ExplainStmt: (node, context) => (isOn(options(node.options), "analyze") ? read : readUnexecuted)(node.query, context),
  PrepareStmt: ({ name = "", argtypes, query }, context) => ({
    kind: "prepare",
    name,
    types: bodiesOf("TypeName", argtypes).map((type) => typeName(type)),
    statement: readUnexecuted(query, context),
  }),
  ExecuteStmt: ({ name = "", params }, context) => ({ kind: "execute", name, args: readTerms(params, context) }),
  DeclareCursorStmt: ({ query }, context) => readUnexecuted(query, context),
  InsertStmt: readInsert,
  UpdateStmt: readUpdate,
  DeleteStmt: readDelete,
  MergeStmt: readMerge,
  RefreshMatViewStmt: ({ relation, skipData }) => ({
    kind: "refresh",
    view: relationName(relation),
    withData: !skipData,
  }),
  CopyStmt: readCopy,
  CallStmt: ({ funccall }) => ({ kind: "opaque", what: `the procedure ${lastName(funccall?.funcname)}` }),
  CreateFunctionStmt: (node, context) => readCreateFunction(node, context, read),
  AlterFunctionStmt: readAlterFunction,
  CreateTrigStmt: readCreateTrigger,
  CreatePolicyStmt: readCreatePolicy,
  AlterPolicyStmt: readAlterPolicy,
  CreateRoleStmt: readRole,
  AlterRoleStmt: readRole,
  GrantRoleStmt: readGrantRole,
  CreateStatsStmt: readCreateStatistics,
  TransactionStmt: readTransaction,
  DiscardStmt: ({ target }) => (target === "DISCARD_ALL" ? { kind: "set", name: "all" } : IGNORED),
  CreateStmt: readCreateTable,
  CreateTableAsStmt: readCreateTableAs,
  IndexStmt: readCreateIndex,
  ViewStmt: ({ view, aliases, query, options: given }, context) => ({
    kind: "createView",
    view: relationName(view),
    columnNames: names(aliases),
    options: options(given),
    select: readSelect(bodyOf("SelectStmt", query) ?? {}, context),
  }),
  CreateForeignTableStmt: ({ base }) => unmodelled(base?.relation, "a foreign table"),
  CreateEnumStmt: (node) => ({ kind: "createEnum", name: lastName(node.typeName), labels: names(node.vals) }),
  CreateDomainStmt: (node) => ({
    kind: "createDomain",
    name: lastName(node.domainname),
    type: typeName(node.typeName),
  }),
  AlterEnumStmt: readAlterEnum,
  AlterTableStmt: readAlterTable,
  RenameStmt: readRename,
  AlterObjectSchemaStmt: readSetSchema,
  DropStmt: readDrop,
  TruncateStmt: ({ relations, restart_seqs = false }) => ({
    kind: "truncate",
    tables: bodiesOf("RangeVar", relations).map((table) => relationName(table)),
    restartIdentity: restart_seqs,
  }),
  ClusterStmt: ({ relation, indexname }) => ({
    kind: "cluster",
    ...(relation && { table: relationName(relation) }),
    ...(indexname !== undefined && { index: indexname }),
  }),
  ReindexStmt: ({ relation }) => (relation ? { kind: "reindex", relation: relationName(relation) } : IGNORED),
  VacuumStmt: readVacuum,
  VariableSetStmt: readSet,
  AlterSystemStmt: ({ setstmt = {} }) => {
    const statement = readSet(setstmt);
    return statement.kind === "set" ? { ...statement, scope: "system" } : statement;
  },
};

/** `SELECT gin_clean_pending_list('index')` is maintenance. Undefined for any other query. */
function asCleaning({ targets: [target], from }: Select): Statement | undefined {
  const [given] =
    target?.term.kind === "function" && target.term.name === "gin_clean_pending_list" ? target.term.args : [];
  const literal = given?.kind === "cast" ? given.operand : given;
  if (literal?.kind !== "string" || from.length > 0) return undefined;
  const parts = literal.text.match(/"(?:[^"]|"")*"|[^.]+/g) ?? [];
  const [name = "", schema] = parts
    .reverse()
    .map((part) => (part.startsWith('"') ? part.slice(1, -1).replaceAll('""', '"') : part.toLowerCase()));
  return { kind: "cleanPendingList", index: { name, schema } };
}

function readCopy(node: CopyStmt, context: Context): Statement {
  if (node.is_from) return readCopyFrom(node);
  return node.query
    ? read(node.query, context)
    : { kind: "select", select: readWholeTable(node.relation, node.attlist, context) };
}

function readCreateTableAs({ into = {}, query, if_not_exists }: CreateTableAsStmt, context: Context): Statement {
  const select = bodyOf("SelectStmt", query);
  if (!select) return unmodelled(into.rel, "a table made by EXECUTE");
  return createTableAs(into, readSelect(select, context), if_not_exists);
}

function readVacuum(node: VacuumStmt): Statement {
  const given = options(node.options);
  const vacuum = node.is_vacuumcmd ?? false;
  const tables = bodiesOf("VacuumRelation", node.rels).map(({ relation }) => relationName(relation));
  return { kind: "vacuum", tables, vacuum, full: isOn(given, "full"), analyze: !vacuum || isOn(given, "analyze") };
}
