/** Converts the parser's trees for CREATE FUNCTION and ALTER FUNCTION to Statements. */
import type { AlterFunctionStmt, CreateFunctionStmt, Node, ObjectWithArgs } from "libpg-query";
import type { CreateFunction, FunctionName, FunctionProperties, Statement, Step } from "../syntax";
import { readTerm, type Context } from "./terms";
import { bodiesOf, bodyOf, isOn, itemsOf, lastName, names, options, typeName } from "./nodes";

const OUTPUT_MODES = ["FUNC_PARAM_OUT", "FUNC_PARAM_INOUT", "FUNC_PARAM_TABLE"];
const OUTPUT_ONLY_MODES = ["FUNC_PARAM_OUT", "FUNC_PARAM_TABLE"];

/** The defaults of CreateFunction() in functioncmds.c. */
const DEFAULTS: FunctionProperties = {
  volatility: "volatile",
  strict: false,
  securityDefiner: false,
  leakproof: false,
  parallelSafe: false,
  hasSettings: false,
  cost: 100,
  rows: 1000,
};

/** A body in quotes is only text to the grammar. parse.ts adds it. */
export function readCreateFunction(
  node: CreateFunctionStmt,
  context: Context,
  read: (node: Node, context: Context) => Statement,
): CreateFunction {
  const language = options(node.options).get("language")?.toLowerCase() ?? "sql";
  const isCompiled = language === "c" || language === "internal";
  const all = bodiesOf("FunctionParameter", node.parameters);
  const returned = bodyOf("ReturnStmt", node.sql_body);
  const atomic = itemsOf(itemsOf(node.sql_body)[0]).map((statement) => read(statement, context));
  return {
    kind: "createFunction",
    name: lastName(node.funcname),
    language,
    ...DEFAULTS,
    ...(isCompiled && { cost: 1 }),
    ...readProperties(node.options),
    parameters: all
      .filter(({ mode = "" }) => !OUTPUT_ONLY_MODES.includes(mode))
      .map(({ name, argType, defexpr }) => ({
        name,
        type: typeName(argType),
        ...(defexpr && { default: readTerm(defexpr, context) }),
      })),
    returns: node.returnType && typeName(node.returnType),
    returnsSet: node.returnType?.setof ?? false,
    outputs: all
      .filter(({ mode = "" }) => OUTPUT_MODES.includes(mode))
      .map(({ name, argType }, at) => ({ name: name ?? `column${at + 1}`, type: typeName(argType) })),
    ...(node.sql_body && {
      body: returned ? [{ kind: "return", term: readTerm(returned.returnval, context) }] : sqlSteps(atomic),
    }),
    mentions: [...new Set([...wordsIn(isCompiled ? "" : sourceOf(node)), ...stringsIn(node.sql_body)])],
  };
}

/** The text after AS. */
export function sourceOf(node: CreateFunctionStmt): string {
  return names(itemsOf(bodiesOf("DefElem", node.options).find(({ defname }) => defname === "as")?.arg)).join(" ");
}

/** An SQL function returns the rows of its last statement. */
export function sqlSteps(statements: readonly Statement[]): Step[] {
  return statements.map((statement, at) => ({ kind: at < statements.length - 1 ? "sql" : "returnQuery", statement }));
}

export function readAlterFunction({ func = {}, actions }: AlterFunctionStmt): Statement {
  return { kind: "alterFunction", function: functionName(func), changes: readProperties(actions) };
}

export function functionName({ objname, objargs, args_unspecified }: ObjectWithArgs): FunctionName {
  const types = bodiesOf("TypeName", objargs).map((type) => typeName(type));
  return { name: lastName(objname), ...(!args_unspecified && { types }) };
}

function readProperties(nodes: Node[] | undefined): Partial<FunctionProperties> {
  const given = options(nodes);
  return {
    ...(given.has("volatility") && { volatility: given.get("volatility") as FunctionProperties["volatility"] }),
    ...(given.has("strict") && { strict: isOn(given, "strict") }),
    ...(given.has("security") && { securityDefiner: isOn(given, "security") }),
    ...(given.has("leakproof") && { leakproof: isOn(given, "leakproof") }),
    ...(given.has("parallel") && { parallelSafe: given.get("parallel") === "safe" }),
    ...(given.has("set") && { hasSettings: true }),
    ...(given.has("cost") && { cost: Number(given.get("cost")) }),
    ...(given.has("rows") && { rows: Number(given.get("rows")) }),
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
