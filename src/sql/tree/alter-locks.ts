/** The lock and the work of each action of ALTER TABLE: AlterTableGetLockLevel() and ATPrepCmd() in PostgreSQL 18's tablecmds.c. */
import type { AlterTableCmd, AlterTableStmt, ColumnDef, Constraint } from "libpg-query";
import { bodiesOf, bodyOf, itemsOf, names, options, relationName } from "./nodes";
import { columnType, readColumn } from "./create";
import { readTerm, type Context } from "./terms";
import type { RelationName } from "../query-syntax";
import type { LockMode, UtilityAction, UtilityWork } from "../utility-syntax";

/** Any other action takes an AccessExclusiveLock. */
const WEAKER_LOCKS: [RegExp, LockMode][] = [
  [/^AT_(En|Dis)able(Always|Replica)?Trig/, "ShareRowExclusiveLock"],
  [
    /^AT_(SetStatistics|ClusterOn|DropCluster|(Set|Reset)(Rel)?Options|ValidateConstraint|AttachPartition|DetachPartitionFinalize)$/,
    "ShareUpdateExclusiveLock",
  ],
];

/** The storage parameters of a table that a query's result may depend on. */
const EXCLUSIVE_OPTIONS = ["user_catalog_table"];

const CONSTRAINT_CATALOGS = ["pg_constraint", "pg_depend"];

export function alterTableActions({ relation, cmds }: AlterTableStmt, context: Context): UtilityAction[] {
  return bodiesOf("AlterTableCmd", cmds).flatMap((command) => actionsOf(relationName(relation), command, context));
}

function actionsOf(relation: RelationName, command: AlterTableCmd, context: Context): UtilityAction[] {
  const { subtype = "AT_GenericOptions", name = "", def } = command;
  const lock = WEAKER_LOCKS.find(([actions]) => actions.test(subtype))?.[1] ?? "AccessExclusiveLock";
  const own = (work?: UtilityWork, catalogs?: string[]): UtilityAction => ({ relation, lock, work, catalogs });
  const [column = {}, partition = {}] = [bodyOf("ColumnDef", def), bodyOf("PartitionCmd", def)];
  switch (subtype) {
    case "AT_AddColumn":
      return columnActions(relation, column, context);
    case "AT_AddConstraint":
      return constraintActions(relation, bodyOf("Constraint", def) ?? {});
    case "AT_AlterColumnType": {
      const using = column.raw_default && readTerm(column.raw_default, context);
      return [own({ kind: "setType", column: name, type: columnType(column), using }, ["pg_attribute", "pg_depend"])];
    }
    case "AT_SetNotNull":
      return [own({ kind: "setNotNull", column: name }, CONSTRAINT_CATALOGS)];
    case "AT_ValidateConstraint":
      return [own({ kind: "validate", constraint: name })];
    case "AT_DropConstraint":
      return [own({ kind: "dropConstraint", constraint: name })];
    case "AT_SetLogged":
    case "AT_SetUnLogged":
      return [own({ kind: "setLogged", isLogged: subtype === "AT_SetLogged" })];
    case "AT_SetExpression":
      return [own({ kind: "rewrite" }, ["pg_attrdef", "pg_depend"])];
    case "AT_SetTableSpace":
      return [own({ kind: "copy" })];
    case "AT_ColumnDefault":
      return [own(undefined, ["pg_attrdef", "pg_depend"])];
    case "AT_SetRelOptions":
    case "AT_ResetRelOptions":
      return [
        {
          relation,
          lock: EXCLUSIVE_OPTIONS.some((option) => options(itemsOf(def)).has(option)) ? "AccessExclusiveLock" : lock,
        },
      ];
    case "AT_AttachPartition":
      return [
        own(),
        {
          relation: relationName(partition.name),
          lock: "AccessExclusiveLock",
          work: { kind: "attach", parent: relation },
        },
      ];
    case "AT_DetachPartition":
      return [
        { relation, lock: partition.concurrent ? "ShareUpdateExclusiveLock" : lock },
        { relation: relationName(partition.name), lock },
      ];
    case "AT_AddInherit":
      return [own(), { relation: relationName(bodyOf("RangeVar", def)), lock: "ShareUpdateExclusiveLock" }];
    default:
      return [own()];
  }
}

function columnActions(relation: RelationName, definition: ColumnDef, context: Context): UtilityAction[] {
  const { name: column, type, notNull, identity, generated, default: initial } = readColumn(definition, context);
  const differsByRow =
    identity !== undefined || generated?.stored === true || /^(small|big)?serial[248]?$/.test(type.name);
  const work: UtilityWork = differsByRow
    ? { kind: "rewrite" }
    : { kind: "addColumn", column, default: initial, notNull };
  const catalogs = [
    "pg_class",
    "pg_attribute",
    ...(initial ? ["pg_attrdef", "pg_depend"] : []),
    ...(notNull ? CONSTRAINT_CATALOGS : []),
  ];
  // A new column of nothing but NULLs cannot break a foreign key.
  const constraints = bodiesOf("Constraint", definition.constraints)
    .filter(({ contype }) => contype === "CONSTR_CHECK" || contype === "CONSTR_FOREIGN")
    .map((each): Constraint => ({
      ...each,
      skip_validation: each.contype === "CONSTR_FOREIGN" && !initial && !differsByRow,
    }));
  return [
    { relation, lock: "AccessExclusiveLock", work, catalogs },
    ...constraints.flatMap((each) => constraintActions(relation, each, [column])),
  ];
}

function constraintActions(
  relation: RelationName,
  constraint: Constraint,
  columns = names(constraint.fk_attrs),
): UtilityAction[] {
  const { contype, skip_validation, pktable, keys } = constraint;
  const own = (lock: LockMode, work?: UtilityWork): UtilityAction => ({
    relation,
    lock,
    work: skip_validation ? undefined : work,
    catalogs: CONSTRAINT_CATALOGS,
  });
  switch (contype) {
    case "CONSTR_FOREIGN":
      return [
        own("ShareRowExclusiveLock", { kind: "addForeignKey", columns }),
        { relation: relationName(pktable), lock: "ShareRowExclusiveLock", catalogs: ["pg_trigger"] },
      ];
    case "CONSTR_CHECK":
      return [own("AccessExclusiveLock", { kind: "scan" })];
    case "CONSTR_NOTNULL":
    case "CONSTR_PRIMARY":
      return [
        own("AccessExclusiveLock"),
        ...names(keys).map((column) => own("AccessExclusiveLock", { kind: "setNotNull", column })),
      ];
    default:
      return [own("AccessExclusiveLock")];
  }
}
