/**
 * Converts the PL/pgSQL body of a DO block to Steps. Migrations put DDL in such blocks, so what is kept is the SQL and
 * the IFs, loops and exception handlers around it. Variables are not followed.
 */
import { parsePlPgSQLSync } from "libpg-query";
import type { Statement, Step, Term } from "../syntax";

/** libpg-query has no types for this tree. These are the parts that are read, from plpgsql.h. */
interface RawStep {
  body?: RawNode[];
  cond?: RawExpression;
  then_body?: RawNode[];
  elsif_list?: { PLpgSQL_if_elsif: { cond: RawExpression; stmts?: RawNode[] } }[];
  else_body?: RawNode[];
  case_when_list?: { PLpgSQL_case_when: { stmts?: RawNode[] } }[];
  else_stmts?: RawNode[];
  exceptions?: { PLpgSQL_exception_block: { exc_list: { PLpgSQL_exception: { action?: RawNode[] } }[] } };
  sqlstmt?: RawExpression;
  expr?: RawExpression;
  query?: RawExpression;
  elog_level?: number;
}

type RawNode = Partial<Record<string, RawStep>>;

interface RawExpression {
  PLpgSQL_expr: { query: string; parseMode?: number };
}

interface RawFunction {
  plpgsql_funcs: { PLpgSQL_function: { action?: RawNode } }[];
}

/** ERROR, from elog.h. */
const ERROR_LEVEL = 21;
/** RAW_PARSE_DEFAULT, from parser.h. The other modes are for expressions and assignments. */
const WHOLE_STATEMENT = 0;
const DDL = /^\s*(create|alter|drop|grant|revoke|comment|set|reset|analyze|truncate|reindex)\b/i;

type Parse = (sql: string) => Statement;

/** `text` is the whole DO statement, and `parse` reads the SQL inside it. */
export function readDoBlock(text: string, parse: Parse): Statement {
  let tree: RawFunction;
  try {
    tree = parsePlPgSQLSync(text) as unknown as RawFunction;
  } catch (error) {
    return { kind: "opaque", what: `a DO block that cannot be parsed (${(error as Error).message})` };
  }
  const { action } = tree.plpgsql_funcs[0]?.PLpgSQL_function ?? {};
  if (!action) return { kind: "opaque", what: "a DO block in another language than PL/pgSQL" };
  const queries = expressionsIn(tree).map(({ query, parseMode = WHOLE_STATEMENT }) =>
    parse(parseMode === WHOLE_STATEMENT ? query : `SELECT ${query.replace(/^[^(]*?:=/, "")}`),
  );
  return { kind: "do", body: readSteps([action], parse), queries };
}

function expressionsIn(tree: unknown): RawExpression["PLpgSQL_expr"][] {
  if (typeof tree !== "object" || tree === null) return [];
  return "PLpgSQL_expr" in tree ? [(tree as RawExpression).PLpgSQL_expr] : Object.values(tree).flatMap(expressionsIn);
}

function readSteps(nodes: RawNode[] = [], parse: Parse): Step[] {
  return nodes.flatMap((node) => Object.entries(node).flatMap(([tag, step]) => readStep(tag, step!, parse)));
}

function readStep(tag: string, step: RawStep, parse: Parse): Step[] {
  const steps = (nodes: RawNode[] | undefined): Step[] => readSteps(nodes, parse);
  const term = (expression: RawExpression | undefined): Term => termOf(expression, parse);
  switch (tag) {
    case "PLpgSQL_stmt_block": {
      const [handler] = step.exceptions?.PLpgSQL_exception_block.exc_list ?? [];
      return [{ kind: "block", body: steps(step.body), handler: handler && steps(handler.PLpgSQL_exception.action) }];
    }
    case "PLpgSQL_stmt_if": {
      const others = (step.elsif_list ?? []).map((each) => each.PLpgSQL_if_elsif);
      return [{ cond: step.cond, stmts: step.then_body }, ...others].reduceRight<Step[]>(
        (otherwise, { cond, stmts }) => [{ kind: "if", condition: term(cond), then: steps(stmts), otherwise }],
        steps(step.else_body),
      );
    }
    case "PLpgSQL_stmt_case":
      return (step.case_when_list ?? []).reduceRight<Step[]>(
        (otherwise, { PLpgSQL_case_when: { stmts } }) => [
          { kind: "if", condition: term(undefined), then: steps(stmts), otherwise },
        ],
        steps(step.else_stmts),
      );
    case "PLpgSQL_stmt_execsql":
      return [{ kind: "sql", statement: parse(step.sqlstmt!.PLpgSQL_expr.query) }];
    case "PLpgSQL_stmt_perform":
    case "PLpgSQL_stmt_call":
      return [{ kind: "sql", statement: parse(step.expr!.PLpgSQL_expr.query) }];
    case "PLpgSQL_stmt_dynexecute":
      return [readExecute(term(step.query), parse)];
    case "PLpgSQL_stmt_raise":
      return (step.elog_level ?? ERROR_LEVEL) >= ERROR_LEVEL ? [{ kind: "raise" }] : [];
    case "PLpgSQL_stmt_return":
      return [{ kind: "return" }];
    default:
      return step.body ? [{ kind: "loop", body: steps(step.body) }] : [];
  }
}

function termOf(expression: RawExpression | undefined, parse: Parse): Term {
  const statement = expression && parse(`SELECT ${expression.PLpgSQL_expr.query}`);
  const select = statement?.kind === "select" && statement.select.from.length === 0 ? statement.select : undefined;
  return select?.targets[0]?.term ?? { kind: "unmodelled", what: "this condition" };
}

function readExecute(command: Term, parse: Parse): Step {
  if (command.kind === "string") return { kind: "sql", statement: parse(command.text) };
  return { kind: "computed", isDdl: DDL.test(leadingText(command)) };
}

/** What `format('CREATE …', x)` or `'CREATE ' || x` begins with. */
function leadingText(term: Term): string {
  if (term.kind === "string") return term.text;
  return (term.kind === "function" || term.kind === "operator") && term.args[0] ? leadingText(term.args[0]) : "";
}
