/**
 * Converts INSERT, UPDATE, DELETE, MERGE and COPY to Statements. Each has two uses: its scan is predicted as a query,
 * and in a script it changes what the table holds.
 */
import { bodiesOf, bodyOf, names, options, relationName } from "./nodes";
import { readModification } from "./select";
import type { Statement, Write } from "../syntax";
import { readTerm, type Context } from "./terms";
import type { CopyStmt, DeleteStmt, InsertStmt, MergeStmt, Node, RangeVar, UpdateStmt } from "libpg-query";

export function readInsert(node: InsertStmt, context: Context): Statement {
  const { relation, cols, selectStmt, withClause, onConflictClause } = node;
  const query = bodyOf("SelectStmt", selectStmt) ?? { valuesLists: [{ List: {} }] };
  const merged = withClause && {
    ctes: [...(withClause.ctes ?? []), ...(query.withClause?.ctes ?? [])],
    recursive: withClause.recursive ?? query.withClause?.recursive,
  };
  return {
    kind: "insert",
    table: relationName(relation),
    columns: bodiesOf("ResTarget", cols).map(({ name = "" }) => name),
    select: context.readSelect(merged ? { ...query, withClause: merged } : query, context),
    query: readModification({ InsertStmt: node }, context)!,
    ...(onConflictClause && { onConflict: onConflictClause.action === "ONCONFLICT_UPDATE" ? "update" : "nothing" }),
    parameters: [...context.parameters],
  };
}

function readWrite(command: string, relation: RangeVar | undefined, node: Node, context: Context): Write {
  const select = readModification(node, context);
  return { kind: "write", table: relationName(relation), command, select, parameters: [...context.parameters] };
}

export function readMerge(node: MergeStmt, context: Context): Write {
  return readWrite("MERGE", node.relation, { MergeStmt: node }, context);
}

export function readUpdate(node: UpdateStmt, context: Context): Write {
  const assignments = bodiesOf("ResTarget", node.targetList).map(({ name = "", val }) => ({
    column: name,
    term: readTerm(val, context),
  }));
  const write = readWrite("UPDATE", node.relation, { UpdateStmt: node }, context);
  return withEffect(write, node, node.fromClause ? undefined : assignments, context);
}

export function readDelete(node: DeleteStmt, context: Context): Write {
  const write = readWrite("DELETE", node.relation, { DeleteStmt: node }, context);
  return withEffect(write, node, node.usingClause ? undefined : [], context);
}

function withEffect(
  write: Write,
  { whereClause }: UpdateStmt | DeleteStmt,
  assignments: NonNullable<Write["effect"]>["assignments"] | undefined,
  context: Context,
): Write {
  const where = whereClause && readTerm(whereClause, context);
  return { ...write, ...(assignments && { effect: { assignments, where } }) };
}

export function readCopyFrom(node: CopyStmt): Statement {
  if (node.filename !== undefined)
    return { kind: "write", table: relationName(node.relation), command: "COPY", parameters: [] };
  const given = options(node.options);
  const csv = given.get("format") === "csv";
  return {
    kind: "copy",
    table: relationName(node.relation),
    columns: names(node.attlist),
    format: {
      csv,
      delimiter: given.get("delimiter") ?? (csv ? "," : "\t"),
      nullText: given.get("null") ?? (csv ? "" : "\\N"),
      header: !/^(false|off|0)$/.test(given.get("header") ?? "off"),
    },
  };
}
