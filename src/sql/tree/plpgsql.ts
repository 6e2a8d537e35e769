/** Converts a body in PL/pgSQL, of a function or of a DO block, to Steps. */
import { parsePlPgSQLSync } from "libpg-query";
import type { Into, Statement, Step } from "../syntax";
import type { Term } from "../query-syntax";

/** libpg-query has no types for this tree. These are the parts that are read, from plpgsql.h. */
interface RawStep {
  body?: RawNode[];
  cond?: RawExpression;
  then_body?: RawNode[];
  elsif_list?: { PLpgSQL_if_elsif: { cond: RawExpression; stmts?: RawNode[] } }[];
  else_body?: RawNode[];
  t_expr?: RawExpression;
  t_varno?: number;
  case_when_list?: { PLpgSQL_case_when: { expr: RawExpression; stmts?: RawNode[] } }[];
  else_stmts?: RawNode[];
  exceptions?: { PLpgSQL_exception_block: { exc_list: { PLpgSQL_exception: { action?: RawNode[] } }[] } };
  sqlstmt?: RawExpression;
  expr?: RawExpression;
  query?: RawExpression;
  dynquery?: RawExpression;
  lower?: RawExpression;
  upper?: RawExpression;
  step?: RawExpression;
  reverse?: boolean;
  target?: RawDatum;
  var?: RawDatum;
  varno?: number;
  retvarno?: number;
  elog_level?: number;
}

type RawNode = Partial<Record<string, RawStep>>;

interface RawExpression {
  PLpgSQL_expr: { query: string; parseMode?: number };
}

interface RawDatum {
  PLpgSQL_var?: { refname: string; datatype: { PLpgSQL_type: { typname: string } }; default_val?: RawExpression };
  PLpgSQL_rec?: { refname: string };
  PLpgSQL_recfield?: { fieldname: string; recparentno?: number };
  PLpgSQL_row?: { fields: { name: string }[] };
}

interface RawFunction {
  action?: RawNode;
  datums?: RawDatum[];
}

/** ERROR, from elog.h. */
const ERROR_LEVEL = 21;
/** RAW_PARSE_DEFAULT, from parser.h. The other modes are for expressions and assignments. */
const WHOLE_STATEMENT = 0;
const DDL = /^\s*(create|alter|drop|grant|revoke|comment|set|reset|analyze|truncate|reindex)\b/i;
const ASSIGNED = /^[^(=]*?:?=/;

type Parse = (sql: string) => Statement;

/** `text` is the whole DO statement, and `parse` reads the SQL inside it. */
export function readDoBlock(text: string, parse: Parse): Statement {
  const raw = rawFunction(text);
  if (raw instanceof Error) return { kind: "opaque", what: `a DO block that cannot be parsed (${raw.message})` };
  if (!raw.action) return { kind: "opaque", what: "a DO block in another language than PL/pgSQL" };
  const queries = expressionsIn(raw).map(({ query, parseMode = WHOLE_STATEMENT }) =>
    parse(parseMode === WHOLE_STATEMENT ? query : `SELECT ${query.replace(/^[^(]*?:=/, "")}`),
  );
  return { kind: "do", body: new StepReader(raw, parse).steps([raw.action]), queries };
}

/** `text` is the whole CREATE FUNCTION. The first steps declare the variables. Undefined if it cannot be parsed. */
export function readFunctionBody(text: string, parse: Parse): Step[] | undefined {
  const raw = rawFunction(text);
  if (raw instanceof Error || !raw.action) return undefined;
  const reader = new StepReader(raw, parse);
  return [...reader.declarations(), ...reader.steps([raw.action])];
}

function rawFunction(text: string): RawFunction | Error {
  try {
    const tree = parsePlPgSQLSync(text) as unknown as { plpgsql_funcs: { PLpgSQL_function: RawFunction }[] };
    return tree.plpgsql_funcs[0]?.PLpgSQL_function ?? {};
  } catch (error) {
    return error as Error;
  }
}

function expressionsIn(tree: unknown): RawExpression["PLpgSQL_expr"][] {
  if (typeof tree !== "object" || tree === null) return [];
  return "PLpgSQL_expr" in tree ? [(tree as RawExpression).PLpgSQL_expr] : Object.values(tree).flatMap(expressionsIn);
}

class StepReader {
  private readonly datums: RawDatum[];

  constructor(
    { datums = [] }: RawFunction,
    private readonly parse: Parse,
  ) {
    this.datums = datums;
  }

  /** The parameters come first among the datums, and then FOUND. */
  declarations(): Step[] {
    const variables = this.datums.flatMap((datum) => datum.PLpgSQL_var ?? []);
    const declared = variables.slice(variables.findIndex(({ refname }) => refname === "found") + 1);
    return declared.map(({ refname, datatype, default_val }) => {
      const cast = this.termOf(`NULL::${datatype.PLpgSQL_type.typname}`);
      const term: Term = default_val ? this.term(default_val) : { kind: "null" };
      return { kind: "assign", variable: refname, term, ...(cast.kind === "cast" && { type: cast.type }) };
    });
  }

  steps(nodes: RawNode[] = []): Step[] {
    return nodes.flatMap((node) => Object.entries(node).flatMap(([tag, step]) => this.step(tag, step!)));
  }

  private step(tag: string, step: RawStep): Step[] {
    switch (tag.replace("PLpgSQL_stmt_", "")) {
      case "block": {
        const [handler] = step.exceptions?.PLpgSQL_exception_block.exc_list ?? [];
        const body = this.steps(step.body);
        return [{ kind: "block", body, handler: handler && this.steps(handler.PLpgSQL_exception.action) }];
      }
      case "assign": {
        const term = this.termOf(textOf(step.expr).replace(ASSIGNED, ""));
        return [{ kind: "assign", variable: this.nameOf(step.varno), term }];
      }
      case "if": {
        const others = (step.elsif_list ?? []).map((each) => each.PLpgSQL_if_elsif);
        return this.branches([{ cond: step.cond, stmts: step.then_body }, ...others], step.else_body);
      }
      case "case": {
        const arms = (step.case_when_list ?? []).map(({ PLpgSQL_case_when: { expr, stmts } }) => ({
          cond: expr,
          stmts,
        }));
        const tested: Step[] = step.t_expr
          ? [{ kind: "assign", variable: this.nameOf(step.t_varno), term: this.term(step.t_expr) }]
          : [];
        return [...tested, ...this.branches(arms, step.else_stmts)];
      }
      case "execsql":
      case "perform":
      case "call": {
        const statement = this.parse(textOf(step.sqlstmt ?? step.expr));
        return [{ kind: "sql", statement, ...(step.target && { into: intoOf(step.target) }) }];
      }
      case "dynexecute": {
        const command = this.term(step.query);
        if (command.kind !== "string") return [{ kind: "computed", isDdl: DDL.test(leadingText(command)) }];
        return [
          { kind: "sql", statement: this.parse(command.text), ...(step.target && { into: intoOf(step.target) }) },
        ];
      }
      case "raise":
        return (step.elog_level ?? ERROR_LEVEL) >= ERROR_LEVEL ? [{ kind: "raise" }] : [];
      case "return":
        if (step.expr) return [{ kind: "return", term: this.term(step.expr) }];
        if (step.retvarno === undefined) return [{ kind: "return" }];
        return [{ kind: "return", term: { kind: "name", name: this.nameOf(step.retvarno) } }];
      case "return_next":
        return [{ kind: "returnQuery", statement: this.parse(`SELECT ${textOf(step.expr)}`) }];
      case "return_query":
        return [step.query ? { kind: "returnQuery", statement: this.parse(textOf(step.query)) } : COMPUTED];
      case "exit":
        return [{ kind: "exit" }];
      case "fors":
        return [this.loop(step, textOf(step.query), intoOf(step.var!))];
      case "fori": {
        const bounds = [
          textOf(step.lower),
          textOf(step.upper),
          `${step.reverse ? "-" : ""}(${textOf(step.step) || 1})`,
        ];
        return [this.loop(step, `SELECT * FROM generate_series(${bounds.join()})`, intoOf(step.var!))];
      }
      case "foreach_a":
        return [
          this.loop(step, `SELECT * FROM unnest(${textOf(step.expr)})`, { variables: [this.nameOf(step.varno)] }),
        ];
      case "dynfors":
      case "forc":
      case "open":
        return [COMPUTED, { kind: "loop", body: this.steps(step.body) }];
      default:
        return step.body ? [{ kind: "loop", body: this.steps(step.body) }] : [];
    }
  }

  private branches(arms: { cond?: RawExpression; stmts?: RawNode[] }[], last: RawNode[] | undefined): Step[] {
    return arms.reduceRight<Step[]>(
      (otherwise, { cond, stmts }) => [{ kind: "if", condition: this.term(cond), then: this.steps(stmts), otherwise }],
      this.steps(last),
    );
  }

  private loop({ body }: RawStep, query: string, into: Into): Step {
    return { kind: "loop", body: this.steps(body), over: { statement: this.parse(query), into } };
  }

  /** A record's field is "record.field". */
  private nameOf(number = 0): string {
    const { PLpgSQL_var: scalar, PLpgSQL_rec: record, PLpgSQL_recfield: field } = this.datums[number] ?? {};
    return field ? `${this.nameOf(field.recparentno)}.${field.fieldname}` : ((scalar ?? record)?.refname ?? "");
  }

  private term(expression: RawExpression | undefined): Term {
    return this.termOf(textOf(expression));
  }

  /** An expression is a SELECT without the word, so it may have a FROM. */
  private termOf(text: string): Term {
    const statement = this.parse(`SELECT ${text}`);
    const select = statement.kind === "select" ? statement.select : undefined;
    if (select && select.from.length > 0) return { kind: "subquery", select };
    return select?.targets[0]?.term ?? { kind: "unmodelled", what: "this expression" };
  }
}

const COMPUTED: Step = { kind: "computed", isDdl: false };

function textOf(expression: RawExpression | undefined): string {
  return expression?.PLpgSQL_expr.query ?? "";
}

function intoOf({ PLpgSQL_var: scalar, PLpgSQL_rec: record, PLpgSQL_row: row }: RawDatum): Into {
  if (record) return { record: record.refname };
  return { variables: row?.fields.map(({ name }) => name) ?? [scalar?.refname ?? ""] };
}

/** What `format('CREATE …', x)` or `'CREATE ' || x` begins with. */
function leadingText(term: Term): string {
  if (term.kind === "string") return term.text;
  return (term.kind === "function" || term.kind === "operator") && term.args[0] ? leadingText(term.args[0]) : "";
}
