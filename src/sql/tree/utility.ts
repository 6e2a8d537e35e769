/** The locks and the work of DDL and maintenance, after standard_ProcessUtility() in PostgreSQL 18's utility.c. */
import type { CreateStmt, DropStmt, Node, RangeVar, VacuumStmt } from "libpg-query";
import { alterTableActions } from "./alter-locks";
import { bodiesOf, dispatch, isOn, itemsOf, names, options, relationName, type Readers } from "./nodes";
import type { Context } from "./terms";
import { LOCK_MODES, type LockMode, type UtilityCommand, type UtilityWork } from "../utility-syntax";

/** Undefined for a statement that locks no table, and for a query. */
export function readUtility(node: Node | undefined, context: Context): UtilityCommand | undefined {
  const command = dispatch(COMMANDS, node, context);
  return command?.actions.length ? command : undefined;
}

function on(
  tag: string,
  relations: (RangeVar | undefined)[],
  lock: LockMode,
  catalogs: string[] = [],
  work?: UtilityWork,
): UtilityCommand {
  const named = relations.filter((relation) => relation !== undefined);
  return { tag, actions: named.map((relation) => ({ relation: relationName(relation), lock, work, catalogs })) };
}

const RELATION_TYPES = /^OBJECT_(TABLE|MATVIEW|COLUMN|TABCONSTRAINT|TRIGGER|POLICY)$/;

const COMMANDS: Readers<UtilityCommand | undefined, Context> = {
  IndexStmt: ({ relation, concurrent }) => ({
    ...on("CREATE INDEX", [relation], concurrent ? "ShareUpdateExclusiveLock" : "ShareLock"),
    isConcurrent: concurrent,
  }),
  ReindexStmt({ relation, params }) {
    const isConcurrent = isOn(options(params), "concurrently");
    const lock = isConcurrent ? "ShareUpdateExclusiveLock" : "ShareLock";
    return { ...on("REINDEX", [relation], lock, [], { kind: "reindex" }), isConcurrent };
  },
  AlterTableStmt: (node, context) =>
    RELATION_TYPES.test(node.objtype ?? "")
      ? { tag: "ALTER TABLE", actions: alterTableActions(node, context) }
      : undefined,
  RenameStmt: ({ relation, renameType = "" }) =>
    RELATION_TYPES.test(renameType) ? on("ALTER TABLE", [relation], "AccessExclusiveLock") : undefined,
  AlterObjectSchemaStmt: ({ relation }) => on("ALTER TABLE", [relation], "AccessExclusiveLock"),
  CreateStmt: readCreateTable,
  CreateTableAsStmt: ({ into }) =>
    into?.skipData ? undefined : on("CREATE TABLE AS", [into?.rel], "AccessExclusiveLock", NEW_TABLE, { kind: "fill" }),
  RefreshMatViewStmt: ({ relation, concurrent, skipData }) => ({
    ...on(
      "REFRESH MATERIALIZED VIEW",
      [relation],
      concurrent ? "ExclusiveLock" : "AccessExclusiveLock",
      [],
      skipData ? undefined : { kind: "fill" },
    ),
    isConcurrent: concurrent,
  }),
  VacuumStmt: readVacuum,
  ClusterStmt: ({ relation }) =>
    on("CLUSTER", [relation], "AccessExclusiveLock", NEW_TABLE, { kind: "cluster", isOrdered: true }),
  TruncateStmt: ({ relations }) => on("TRUNCATE", bodiesOf("RangeVar", relations), "AccessExclusiveLock"),
  LockStmt: ({ relations, mode = LOCK_MODES.length }) =>
    on("LOCK TABLE", bodiesOf("RangeVar", relations), LOCK_MODES[mode - 1]!),
  DropStmt: readDrop,
  CreateTrigStmt: ({ relation }) =>
    on("CREATE TRIGGER", [relation], "ShareRowExclusiveLock", ["pg_trigger", "pg_depend"]),
  CreatePolicyStmt: ({ table }) => on("CREATE POLICY", [table], "AccessExclusiveLock", ["pg_policy", "pg_depend"]),
  AlterPolicyStmt: ({ table }) => on("ALTER POLICY", [table], "AccessExclusiveLock", ["pg_depend"]),
  CreateStatsStmt: ({ relations }) =>
    on("CREATE STATISTICS", bodiesOf("RangeVar", relations), "ShareUpdateExclusiveLock", ["pg_depend"]),
};

const NEW_TABLE = ["pg_class", "pg_attribute", "pg_type", "pg_depend"];

/** A new table locks those that it references, and its parent. */
function readCreateTable({ tableElts, inhRelations, partbound }: CreateStmt): UtilityCommand {
  const ofColumns = bodiesOf("ColumnDef", tableElts).flatMap(({ constraints = [] }) => constraints);
  const referenced = bodiesOf("Constraint", [...(tableElts ?? []), ...ofColumns]).map(({ pktable }) => pktable);
  const parents = on(
    "",
    bodiesOf("RangeVar", inhRelations),
    partbound ? "AccessExclusiveLock" : "ShareUpdateExclusiveLock",
    NEW_TABLE,
  );
  const { tag, actions } = on("CREATE TABLE", referenced, "ShareRowExclusiveLock", [
    ...NEW_TABLE,
    "pg_constraint",
    "pg_trigger",
  ]);
  return { tag, actions: [...actions, ...parents.actions] };
}

function readVacuum({ rels, is_vacuumcmd, options: list }: VacuumStmt): UtilityCommand {
  const [given, tables] = [options(list), bodiesOf("VacuumRelation", rels).map(({ relation }) => relation)];
  const analyze = on("ANALYZE", tables, "ShareUpdateExclusiveLock", [], { kind: "analyze" });
  if (!is_vacuumcmd) return analyze;
  const { tag, actions } = isOn(given, "full")
    ? on("VACUUM FULL", tables, "AccessExclusiveLock", NEW_TABLE, { kind: "cluster", isOrdered: false })
    : on("VACUUM", tables, "ShareUpdateExclusiveLock", [], { kind: "vacuum" });
  return { tag, actions: [...actions, ...(isOn(given, "analyze") ? analyze.actions : [])] };
}

function readDrop({ removeType = "OBJECT_TYPE", objects = [], concurrent }: DropStmt): UtilityCommand | undefined {
  if (!RELATION_TYPES.test(removeType) && removeType !== "OBJECT_INDEX") return undefined;
  // The last part of a trigger's name, or a policy's, is its own.
  const skipped = Number(/TRIGGER|POLICY/.test(removeType));
  const relations = objects.map((object) => {
    const [relname, schemaname] = names(itemsOf(object)).reverse().slice(skipped);
    return { relname, schemaname };
  });
  const tag = `DROP ${removeType.replace("OBJECT_", "").replace("MATVIEW", "MATERIALIZED VIEW")}`;
  return on(tag, relations, concurrent ? "ShareUpdateExclusiveLock" : "AccessExclusiveLock");
}
