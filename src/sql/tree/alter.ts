/**
 * Converts the parser's trees for ALTER and DROP to Statements. Actions that have no bearing on a scan are left out.
 */
import type {
  AlterEnumStmt,
  AlterObjectSchemaStmt,
  AlterTableCmd,
  AlterTableStmt,
  Constraint,
  DropStmt,
  ObjectType,
  RangeVar,
  RenameStmt,
} from "libpg-query";
import {
  columnForeignKeys,
  columnKeys,
  columnType,
  readCheck,
  readColumn,
  readExclusion,
  readForeignKey,
  readIdentity,
  readKey,
} from "./create";
import { bodiesOf, bodyOf, itemsOf, lastName, names, options, relationName } from "./nodes";
import { readBound } from "./partition";
import type {
  Alteration,
  CheckConstraint,
  CreateIndex,
  ForeignKeyConstraint,
  KeyConstraint,
  Statement,
} from "../syntax";
import { readTerm, type Context } from "./terms";
import { functionName } from "./functions";

function isRelation(type: ObjectType | undefined): boolean {
  return ["OBJECT_TABLE", "OBJECT_INDEX", "OBJECT_VIEW", "OBJECT_MATVIEW", "OBJECT_FOREIGN_TABLE"].includes(type ?? "");
}

function alter(node: { relation?: RangeVar; missing_ok?: boolean }, alterations: Alteration[]): Statement {
  if (alterations.length === 0) return { kind: "ignored" };
  const { relation, missing_ok: ifExists = false } = node;
  return { kind: "alter", relation: relationName(relation), only: !relation?.inh, ifExists, alterations };
}

export function readAlterTable(node: AlterTableStmt, context: Context): Statement {
  const commands = isRelation(node.objtype) ? bodiesOf("AlterTableCmd", node.cmds) : [];
  return alter(
    node,
    commands.flatMap((command) => readAction(command, context)),
  );
}

const addKey = (key: KeyConstraint): Alteration => ({ kind: "addKey", key });
const addCheck = (check: CheckConstraint): Alteration => ({ kind: "addCheck", check });
const addExclusion = (index: CreateIndex): Alteration => ({ kind: "addExclusion", index });
const addForeignKey = (key: ForeignKeyConstraint): Alteration => ({ kind: "addForeignKey", key });

function readAction(command: AlterTableCmd, context: Context): Alteration[] {
  const { subtype, name = "", def, missing_ok = false, newowner } = command;
  const column = bodyOf("ColumnDef", def) ?? {};
  const constraint = bodyOf("Constraint", def) ?? {};
  const partition = bodyOf("PartitionCmd", def) ?? {};
  switch (subtype) {
    case "AT_AddColumn":
      return [
        { kind: "addColumn", column: readColumn(column, context), ifNotExists: missing_ok },
        ...columnKeys(column).map(addKey),
        ...columnForeignKeys(column).map(addForeignKey),
      ];
    case "AT_DropColumn":
      return [{ kind: "dropColumn", column: name, ifExists: missing_ok }];
    case "AT_AlterColumnType": {
      const using = column.raw_default && readTerm(column.raw_default, context);
      return [{ kind: "setType", column: name, type: columnType(column), ...(using && { using }) }];
    }
    case "AT_ColumnDefault":
      return [{ kind: "setDefault", column: name, ...(def && { default: readTerm(def, context) }) }];
    case "AT_SetNotNull":
    case "AT_DropNotNull":
      return [{ kind: "setNotNull", column: name, notNull: subtype === "AT_SetNotNull" }];
    case "AT_AddIdentity":
      return [{ kind: "addIdentity", column: name, ...readIdentity(constraint) }];
    case "AT_SetStorage":
      return [{ kind: "setStorage", column: name, storage: bodyOf("String", def)?.sval ?? "default" }];
    case "AT_AddConstraint":
      return [
        ...readConstraint(constraint),
        ...readCheck(constraint, context).map(addCheck),
        ...readExclusion(constraint, context).map(addExclusion),
      ];
    case "AT_DropConstraint":
      return [{ kind: "dropConstraint", name }];
    case "AT_SetRelOptions":
      return [{ kind: "setOptions", options: options(itemsOf(def)) }];
    case "AT_ResetRelOptions":
      return [{ kind: "resetOptions", names: [...options(itemsOf(def)).keys()] }];
    case "AT_ClusterOn":
      return [{ kind: "clusterOn", index: name }];
    case "AT_AttachPartition":
      // An index that is attached has no bound, and is known by its keys.
      if (!partition.bound) return [];
      return [{ kind: "attach", partition: relationName(partition.name), bound: readBound(partition.bound, context) }];
    case "AT_DetachPartition":
      return [{ kind: "detach", partition: relationName(partition.name) }];
    case "AT_AddInherit":
      return [{ kind: "inherit", parent: relationName(bodyOf("RangeVar", def)) }];
    case "AT_DropInherit":
      return [{ kind: "disinherit", parent: relationName(bodyOf("RangeVar", def)) }];
    case "AT_EnableRowSecurity":
    case "AT_DisableRowSecurity":
      return [{ kind: "setRowSecurity", enabled: subtype === "AT_EnableRowSecurity" }];
    case "AT_ForceRowSecurity":
    case "AT_NoForceRowSecurity":
      return [{ kind: "setRowSecurity", forced: subtype === "AT_ForceRowSecurity" }];
    case "AT_ValidateConstraint":
      return [{ kind: "validate", name }];
    case "AT_SetLogged":
    case "AT_SetUnLogged":
      return [{ kind: "setLogged", isLogged: subtype === "AT_SetLogged" }];
    case "AT_EnableTrig":
    case "AT_EnableTrigAll":
    case "AT_EnableTrigUser":
    case "AT_DisableTrig":
    case "AT_DisableTrigAll":
    case "AT_DisableTrigUser":
      return [{ kind: "enableTrigger", name: command.name, isEnabled: subtype.startsWith("AT_Enable") }];
    case "AT_ChangeOwner":
      return newowner?.rolename === undefined ? [] : [{ kind: "setOwner", role: newowner.rolename }];
    default:
      return [];
  }
}

function readConstraint(constraint: Constraint): Alteration[] {
  const { contype, conname: name, indexname: index } = constraint;
  if (index !== undefined) return [{ kind: "adoptIndex", index, name, primary: contype === "CONSTR_PRIMARY" }];
  if (contype !== "CONSTR_NOTNULL")
    return [...readKey(constraint).map(addKey), ...readForeignKey(constraint).map(addForeignKey)];
  return names(constraint.keys).map((column) => ({ kind: "setNotNull", column, notNull: true }));
}

export function readRename(node: RenameStmt): Statement {
  const { renameType, subname = "", newname: to = "" } = node;
  if (renameType === "OBJECT_COLUMN") return alter(node, [{ kind: "renameColumn", column: subname, to }]);
  if (renameType === "OBJECT_TABCONSTRAINT") return alter(node, [{ kind: "renameConstraint", name: subname, to }]);
  if (renameType === "OBJECT_POLICY")
    return { kind: "alterPolicy", table: relationName(node.relation), name: subname, changes: { name: to } };
  if (renameType === "OBJECT_SCHEMA") return { kind: "renameSchema", schema: subname, to };
  if (renameType === "OBJECT_TYPE" || renameType === "OBJECT_DOMAIN")
    return { kind: "alterType", name: lastName(itemsOf(node.object)), alteration: { kind: "rename", to } };
  return alter(node, isRelation(renameType) ? [{ kind: "rename", to }] : []);
}

export function readAlterEnum(node: AlterEnumStmt): Statement {
  const { oldVal, newVal = "", newValNeighbor: neighbour, newValIsAfter: after = false } = node;
  return {
    kind: "alterType",
    name: lastName(node.typeName),
    alteration:
      oldVal === undefined
        ? { kind: "addLabel", label: newVal, neighbour, after }
        : { kind: "renameLabel", label: oldVal, to: newVal },
  };
}

export function readSetSchema(node: AlterObjectSchemaStmt): Statement {
  return alter(node, isRelation(node.objectType) ? [{ kind: "setSchema", schema: node.newschema ?? "" }] : []);
}

export function readDrop({ removeType, objects = [], missing_ok = false }: DropStmt): Statement {
  if (removeType === "OBJECT_SCHEMA") return { kind: "dropSchema", schemas: names(objects) };
  if (removeType === "OBJECT_FUNCTION" || removeType === "OBJECT_ROUTINE")
    return { kind: "dropFunction", functions: bodiesOf("ObjectWithArgs", objects).map(functionName) };
  if (removeType === "OBJECT_STATISTIC_EXT")
    return { kind: "dropStatistics", names: objects.map((object) => lastName(itemsOf(object))) };
  if (removeType === "OBJECT_POLICY" || removeType === "OBJECT_TRIGGER") {
    const [name = "", relname, schemaname] = names(itemsOf(objects[0])).reverse();
    return {
      kind: removeType === "OBJECT_POLICY" ? "dropPolicy" : "dropTrigger",
      table: relationName({ schemaname, relname }),
      name,
    };
  }
  if (!isRelation(removeType)) return { kind: "ignored" };
  const relations = objects.map((object) => {
    const [relname, schemaname] = names(itemsOf(object)).reverse();
    return relationName({ schemaname, relname });
  });
  return { kind: "drop", relations, ifExists: missing_ok };
}
