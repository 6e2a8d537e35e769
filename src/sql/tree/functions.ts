/**
 * Converts CREATE FUNCTION to a Statement. A body is never run. Only its result type is kept, and the names in it,
 * which show whether a call reads tables.
 */
import type { CreateFunctionStmt } from "libpg-query";
import { bodiesOf, itemsOf, lastName, names, options, typeName } from "./nodes";
import type { Statement } from "../syntax";

const OUTPUT_MODES = ["FUNC_PARAM_OUT", "FUNC_PARAM_INOUT", "FUNC_PARAM_TABLE"];

export function readCreateFunction(node: CreateFunctionStmt): Statement {
  const source = bodiesOf("DefElem", node.options).find(({ defname }) => defname === "as");
  const isCompiled = /^(c|internal)$/i.test(options(node.options).get("language") ?? "");
  const body = isCompiled ? "" : names(itemsOf(source?.arg)).join(" ");
  const outputs = bodiesOf("FunctionParameter", node.parameters).filter(({ mode = "" }) => OUTPUT_MODES.includes(mode));
  return {
    kind: "createFunction",
    name: lastName(node.funcname),
    returns: node.returnType && typeName(node.returnType),
    outputs: outputs.map(({ name, argType }, at) => ({ name: name ?? `column${at + 1}`, type: typeName(argType) })),
    mentions: [...new Set([...wordsIn(body), ...stringsIn(node.sql_body)])],
  };
}

/** Inside strings too, since a body may EXECUTE them. */
function wordsIn(body: string): string[] {
  const code = body.replace(/--.*/g, "");
  const quoted = Array.from(code.matchAll(/"([^"]+)"/g), ([, name]) => name!);
  return [...quoted, ...(code.toLowerCase().match(/[\p{L}_][\p{L}\p{N}_$]*/gu) ?? [])];
}

/** Of a body in standard SQL, which the grammar has already parsed. */
function stringsIn(tree: unknown): string[] {
  if (typeof tree === "string") return [tree];
  return typeof tree === "object" && tree !== null ? Object.values(tree).flatMap(stringsIn) : [];
}
