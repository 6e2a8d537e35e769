/** From the grammar's tree to a statement. */
import type { CreateTableAsStmt, Node, RangeVar, VacuumStmt, VariableSetStmt } from "libpg-query";
import { readAlterEnum, readAlterTable, readDrop, readRename, readSetSchema } from "./alter";
import { createTableAs, readCreateIndex, readCreateTable } from "./create";
import type { Tree } from "./grammar";
import {
  bodiesOf,
  bodyOf,
  constantText,
  dispatch,
  isOn,
  lastName,
  names,
  options,
  relationName,
  typeName,
  type Readers,
} from "./nodes";
import { readSelect } from "./select";
import type { Statement } from "./syntax";
import { readTerms, type Context } from "./terms";
import { readCopyFrom, readDelete, readInsert, readUpdate, unfollowedWrite } from "./writes";

const IGNORED: Statement = { kind: "ignored" };

export function readStatement({ root, placeholders }: Tree): Statement {
  return read(root, { placeholders, withNames: [], depth: 0, readSelect });
}

function read(node: Node | undefined, context: Context): Statement {
  return dispatch(STATEMENTS, node, context) ?? IGNORED;
}

/** A statement that is only planned changes nothing, but a query is still worth a prediction. */
function readUnexecuted(node: Node | undefined, context: Context): Statement {
  const statement = read(node, context);
  if (statement.kind === "write") return statement.select ? { kind: "select", select: statement.select } : IGNORED;
  return statement.kind === "select" || statement.kind === "execute" ? statement : IGNORED;
}

function unmodelled(relation: RangeVar | undefined, what: string): Statement {
  return { kind: "unmodelled", relation: relationName(relation), what };
}

const STATEMENTS: Readers<Statement, Context> = {
  SelectStmt: (node, context) => {
    const select = readSelect(node, context);
    return node.intoClause ? createTableAs(node.intoClause, select) : { kind: "select", select };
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
  MergeStmt: unfollowedWrite("MERGE"),
  RefreshMatViewStmt: unfollowedWrite("REFRESH MATERIALIZED VIEW"),
  CopyStmt: (node, context) => (node.is_from ? readCopyFrom(node) : read(node.query, context)),
  CreateStmt: readCreateTable,
  CreateTableAsStmt: readCreateTableAs,
  IndexStmt: readCreateIndex,
  ViewStmt: ({ view, aliases, query }, context) => ({
    kind: "createView",
    view: relationName(view),
    columnNames: names(aliases),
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

function readSet({ kind, name: written = "all", args = [] }: VariableSetStmt): Statement {
  const name = written.toLowerCase();
  if (kind === "VAR_SET_MULTI" || kind === "VAR_SET_CURRENT") return IGNORED;
  if (kind !== "VAR_SET_VALUE") return { kind: "set", name };
  const values = bodiesOf("A_Const", args).map(constantText);
  return values.length === args.length ? { kind: "set", name, value: values.join(",") } : IGNORED;
}
