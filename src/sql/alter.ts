/** ALTER and DROP. */
import type { AlterObjectSchemaStmt, AlterTableCmd, AlterTableStmt, Constraint, DropStmt } from "libpg-query";
import type { ObjectType, RangeVar, RenameStmt } from "libpg-query";
import { columnKeys, readColumn, readIdentity, readKey } from "./create";
import { bodiesOf, bodyOf, itemsOf, names, options, relationName, typeName } from "./nodes";
import type { Alteration, KeyConstraint, Statement } from "./syntax";
import { type Context, readTerm } from "./terms";

function isRelation(type: ObjectType | undefined): boolean {
  return /^OBJECT_(TABLE|INDEX|VIEW|MATVIEW|FOREIGN_TABLE)$/.test(type ?? "");
}

function alter(node: { relation?: RangeVar; missing_ok?: boolean }, alterations: Alteration[]): Statement {
  if (alterations.length === 0) return { kind: "ignored" };
  return { kind: "alter", relation: relationName(node.relation), ifExists: node.missing_ok ?? false, alterations };
}

export function readAlterTable(node: AlterTableStmt, context: Context): Statement {
  const commands = isRelation(node.objtype) ? bodiesOf("AlterTableCmd", node.cmds) : [];
  if (commands.some(({ subtype }) => subtype === "AT_AddInherit")) {
    return { kind: "unmodelled", relation: relationName(node.relation), what: "an inherited table" };
  }
  return alter(
    node,
    commands.flatMap((command) => readAction(command, context)),
  );
}

const addKey = (key: KeyConstraint): Alteration => ({ kind: "addKey", key });

function readAction({ subtype, name = "", def, missing_ok = false }: AlterTableCmd, context: Context): Alteration[] {
  const column = bodyOf("ColumnDef", def) ?? {};
  const constraint = bodyOf("Constraint", def) ?? {};
  switch (subtype) {
    case "AT_AddColumn":
      return [
        { kind: "addColumn", column: readColumn(column, context), ifNotExists: missing_ok },
        ...columnKeys(column).map(addKey),
      ];
    case "AT_DropColumn":
      return [{ kind: "dropColumn", column: name, ifExists: missing_ok }];
    case "AT_AlterColumnType": {
      const using = column.raw_default && readTerm(column.raw_default, context);
      return [{ kind: "setType", column: name, type: typeName(column.typeName), ...(using && { using }) }];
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
      return readConstraint(constraint);
    case "AT_DropConstraint":
      return [{ kind: "dropConstraint", name }];
    case "AT_SetRelOptions":
      return [{ kind: "setOptions", options: options(itemsOf(def)) }];
    case "AT_ResetRelOptions":
      return [{ kind: "resetOptions", names: [...options(itemsOf(def)).keys()] }];
    case "AT_ClusterOn":
      return [{ kind: "clusterOn", index: name }];
    default:
      return [];
  }
}

function readConstraint(constraint: Constraint): Alteration[] {
  if (constraint.contype !== "CONSTR_NOTNULL") return readKey(constraint).map(addKey);
  return names(constraint.keys).map((column) => ({ kind: "setNotNull", column, notNull: true }));
}

export function readRename(node: RenameStmt): Statement {
  const { renameType, subname = "", newname: to = "" } = node;
  if (renameType === "OBJECT_COLUMN") return alter(node, [{ kind: "renameColumn", column: subname, to }]);
  return alter(node, isRelation(renameType) ? [{ kind: "rename", to }] : []);
}

export function readSetSchema(node: AlterObjectSchemaStmt): Statement {
  return alter(node, isRelation(node.objectType) ? [{ kind: "setSchema", schema: node.newschema ?? "" }] : []);
}

export function readDrop({ removeType, objects = [], missing_ok = false }: DropStmt): Statement {
  if (removeType === "OBJECT_SCHEMA") return { kind: "dropSchema", schemas: names(objects) };
  if (!isRelation(removeType)) return { kind: "ignored" };
  const relations = objects.map((object) => {
    const [relname, schemaname] = names(itemsOf(object)).reverse();
    return relationName({ schemaname, relname });
  });
  return { kind: "drop", relations, ifExists: missing_ok };
}
