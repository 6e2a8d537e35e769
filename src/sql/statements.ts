/** From the grammar's tree to a statement. */
import type { CopyStmt, CreateTableAsStmt, InsertStmt, Node, RangeVar, VacuumStmt, VariableSetStmt } from "libpg-query";
import { readAlterTable, readDrop, readRename, readSetSchema } from "./alter";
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
  type Readers,
  relationName,
} from "./nodes";
import { readSelect } from "./select";
import type { Statement } from "./syntax";
import type { Context } from "./terms";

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
  return statement.kind === "select" ? statement : IGNORED;
}

function write(command: string): (node: { relation?: RangeVar }) => Statement {
  return ({ relation }) => ({ kind: "write", table: relationName(relation), command });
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
  PrepareStmt: ({ query }, context) => readUnexecuted(query, context),
  InsertStmt: readInsert,
  UpdateStmt: write("UPDATE"),
  DeleteStmt: write("DELETE"),
  MergeStmt: write("MERGE"),
  RefreshMatViewStmt: write("REFRESH MATERIALIZED VIEW"),
  CopyStmt: readCopy,
  CreateStmt: readCreateTable,
  CreateTableAsStmt: readCreateTableAs,
  IndexStmt: readCreateIndex,
  ViewStmt: ({ view }) => unmodelled(view, "a view"),
  CreateForeignTableStmt: ({ base }) => unmodelled(base?.relation, "a foreign table"),
  CreateEnumStmt: ({ typeName, vals }) => ({ kind: "createEnum", name: lastName(typeName), labels: names(vals) }),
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
};

function readInsert({ relation, cols, selectStmt, withClause }: InsertStmt, context: Context): Statement {
  const query = bodyOf("SelectStmt", selectStmt) ?? { valuesLists: [{ List: {} }] };
  const merged = withClause && {
    ctes: [...(withClause.ctes ?? []), ...(query.withClause?.ctes ?? [])],
    recursive: withClause.recursive ?? query.withClause?.recursive,
  };
  return {
    kind: "insert",
    table: relationName(relation),
    columns: bodiesOf("ResTarget", cols).map(({ name = "" }) => name),
    select: readSelect(merged ? { ...query, withClause: merged } : query, context),
  };
}

function readCopy(node: CopyStmt, context: Context): Statement {
  return node.is_from ? write("COPY")(node) : read(node.query, context);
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

function readSet({ kind, name: written = "all", args = [] }: VariableSetStmt): Statement {
  const name = written.toLowerCase();
  if (kind === "VAR_SET_MULTI" || kind === "VAR_SET_CURRENT") return IGNORED;
  if (kind !== "VAR_SET_VALUE") return { kind: "set", name };
  const values = bodiesOf("A_Const", args).map(constantText);
  return values.length === args.length ? { kind: "set", name, value: values.join(",") } : IGNORED;
}
