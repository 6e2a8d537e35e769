/**
 * Turns the body of a function into expressions over its arguments. Each query becomes a subplan, an IF becomes a CASE,
 * and a FOR becomes a subplan that evaluates the loop's body for each of its rows. So the executor runs the queries as
 * often as exec_stmts() in pl_exec.c would. Omitted: exception handlers, and EXIT.
 */
import type { Expression } from "../../expression/expression";
import { parametersOf, type BodyVariables, type Invocation, type UserFunction } from "../../expression/user-function";
import type { FunctionBody, ParseState } from "./names";
import { attempt, Unsupported } from "../../common/unsupported";
import { fromList, plainQuery, type Query, type TargetEntry } from "./query";
import type { Into, Statement, Step } from "../../sql/syntax";
import { BOOL, resolveType, UNKNOWN } from "../../types/types";
import { bindTerm } from "./terms";
import { castTo } from "../../expression/cast";
import { constant, isConstant } from "../../expression/nodes";
import { asCondition, negate } from "../../expression/logic";
import { applyOperator } from "../../expression/operators";
import { subPlanCall } from "./subplan";
import { nullTest } from "../../expression/comparison";
import { subqueryRange } from "./range";
import { subexpressions } from "../../expression/tree";
import { subPlanName } from "../plan-walk";
import { assigned, asVariable, choice, runWhole, sequence, unknown } from "./statements";
import { queryOf } from "../../sql/parse";

/** What some steps do. They have a result only if they always end in RETURN. */
interface Outcome {
  steps: Expression[];
  variables: BodyVariables;
  result?: Expression;
}

/** `given` are the variables that a trigger starts with. */
export function bindBody(invocation: Invocation, caller: ParseState, given: BodyVariables = new Map()): FunctionBody {
  const { name, body, language, usesTables, securityDefiner, type } = invocation.called;
  const omitted = (why: string): FunctionBody => {
    if (usesTables || !/^(c|internal|sql|plpgsql)$/.test(language))
      caller.glob.omissions.add(`The queries inside the function ${name} are not counted: ${why}.`);
    return { steps: [] };
  };
  if (!body) return omitted(/sql$/.test(language) ? "its body cannot be parsed" : `it is written in ${language}`);
  if (caller.expanding.includes(name)) return omitted("it calls itself, and only the first call is followed");
  const owner = securityDefiner ? { name: undefined } : caller.owner;
  const binder = new BodyBinder(invocation.called, {
    ...caller,
    levels: [],
    ctes: [],
    expanding: [...caller.expanding, name],
    owner,
  });
  const parameters = assigned(given, [...parametersOf(invocation)]);
  const outcome = attempt(() => binder.run(body, parameters, []));
  if (outcome instanceof Unsupported) return omitted(outcome.message);
  return {
    steps: [...outcome.steps, outcome.result ?? unknown(type)],
    returned: binder.returned,
    hasOtherRows: binder.hasOtherRows,
    variables: outcome.variables,
  };
}

class BodyBinder {
  readonly returned: Query[] = [];
  hasOtherRows = false;
  private loopDepth = 0;

  constructor(
    private readonly called: UserFunction,
    private readonly pstate: ParseState,
  ) {}

  /** `guards` are the conditions under which the steps are reached. */
  run(steps: readonly Step[], given: BodyVariables, guards: Expression[]): Outcome {
    const done: Expression[] = [];
    let variables = given;
    for (const [at, step] of steps.entries()) {
      // What follows an IF that may return belongs to its branches.
      const isLast = step.kind === "if" && mayReturn(step);
      const rest = isLast ? steps.slice(at + 1) : [];
      const outcome =
        step.kind === "if" ? this.branch(step, rest, variables, guards) : this.step(step, variables, guards);
      done.push(...outcome.steps);
      if (outcome.result ?? isLast) return { ...outcome, steps: done };
      variables = outcome.variables;
    }
    return { steps: done, variables };
  }

  private step(step: Exclude<Step, { kind: "if" }>, variables: BodyVariables, guards: Expression[]): Outcome {
    const { name, type, returnsSet } = this.called;
    const pstate = this.stateWith(variables);
    const nothing = { steps: [], variables };
    switch (step.kind) {
      case "assign": {
        const declared = step.type && resolveType(step.type, (each) => pstate.glob.context.catalog.enumType(each));
        const value = bindTerm(step.term, pstate);
        const target = declared?.name === "%TYPE" ? undefined : (declared ?? variables.get(step.variable)?.type);
        return {
          steps: [value],
          variables: assigned(variables, [[step.variable, target ? castTo(value, target) : value]]),
        };
      }
      case "return": {
        const value = step.term && !returnsSet ? castTo(bindTerm(step.term, pstate), type) : unknown(type);
        return { ...nothing, result: value };
      }
      case "raise":
        return { ...nothing, result: constant(type, null) };
      case "block":
        return this.run(step.body, variables, guards);
      case "sql":
        return this.statement(step, pstate);
      case "returnQuery":
        return this.returnQuery(step.statement, pstate, guards);
      case "loop":
        return this.loop(step, pstate);
      case "exit":
        pstate.glob.assumptions.add(
          `The loop in the function ${name} is taken to run to its end, whatever its EXIT says.`,
        );
        return nothing;
      case "computed":
        pstate.glob.omissions.add(
          `The function ${name} has a cursor or puts SQL together as it runs, and that SQL is not counted.`,
        );
        return nothing;
    }
  }

  private branch(
    step: Extract<Step, { kind: "if" }>,
    rest: Step[],
    variables: BodyVariables,
    guards: Expression[],
  ): Outcome {
    const condition = asCondition("IF", bindTerm(step.condition, this.stateWith(variables)));
    if (isConstant(condition))
      return this.run([...(condition.value === true ? step.then : step.otherwise), ...rest], variables, guards);
    const holds = asVariable("if", applyOperator("IS TRUE", [condition]));
    const taken = this.run([...step.then, ...rest], variables, [...guards, holds]);
    const other = this.run([...step.otherwise, ...rest], variables, [...guards, negate(holds)]);
    const { type } = this.called;
    const whole = choice(
      condition,
      ...([taken, other].map(({ steps, result }) => sequence(steps, result ?? unknown(type))) as [
        Expression,
        Expression,
      ]),
    );
    if (mayReturn(step)) return { steps: [], variables, result: whole };
    const merged = [...new Map([...other.variables, ...taken.variables])].flatMap(
      ([name, value]): [string, Expression][] => {
        const [a = value, b = value] = [taken.variables.get(name), other.variables.get(name)];
        return a === b ? [] : [[name, choice(holds, a, b)]];
      },
    );
    return { steps: [whole], variables: assigned(variables, merged) };
  }

  /** SELECT INTO fetches only one row. */
  private statement({ statement, into }: Extract<Step, { kind: "sql" }>, pstate: ParseState): Outcome {
    const { variables } = pstate.body!;
    const query = this.queryOf(statement, pstate);
    if (!query) return { steps: [], variables };
    if (!into || query.outputs.length === 0) {
      const all = runWhole(query, pstate);
      return { steps: [all], variables: assigned(variables, [["found", unknown(BOOL)]]) };
    }
    const first = subPlanCall(pstate, query, "scalar");
    const fields = query.outputs.map(({ name, expression: { type } }, field) => ({
      name,
      expression: query.outputs.length === 1 ? first : { ...first, type, field },
    }));
    const found = negate(nullTest(fields[0]!.expression));
    return { steps: [first], variables: assigned(variables, [...storedIn(into, fields), ["found", found]]) };
  }

  private returnQuery(statement: Statement, pstate: ParseState, guards: Expression[]): Outcome {
    const { variables } = pstate.body!;
    const query = this.queryOf(statement, pstate);
    if (!query) return { steps: [], variables };
    if (!this.called.returnsSet) {
      const result = query.outputs.length > 0 ? subPlanCall(pstate, query, "scalar") : runWhole(query, pstate);
      return { steps: [], variables, result };
    }
    if (this.loopDepth > 0 || query.outputs.length === 0) {
      this.hasOtherRows = true;
      return { steps: [runWhole(query, pstate)], variables };
    }
    this.returned.push({ ...query, from: { ...query.from, where: [...query.from.where, ...guards] } });
    return { steps: [], variables };
  }

  /** What a loop assigns is not known afterwards, nor at the start of any turn but the first. */
  private loop({ body, over }: Extract<Step, { kind: "loop" }>, pstate: ParseState): Outcome {
    const { glob } = pstate;
    const before = pstate.body!.variables;
    const variables = assigned(
      before,
      assignedIn(body).map((name) => [name, unknown(before.get(name)?.type ?? UNKNOWN)]),
    );
    const query = over && this.queryOf(over.statement, pstate);
    const source = query && subqueryRange(query, "loop", glob);
    const fields = source ? storedIn(over.into, source.names.outputs) : [];
    this.loopDepth += 1;
    const { steps, result } = this.run(body, assigned(variables, fields), []);
    this.loopDepth -= 1;
    const turn = sequence(steps, result ?? constant(BOOL, true));
    if (source) {
      const turns = plainQuery(fromList([source.tree]), [{ name: "turn", expression: turn }]);
      return { steps: [subPlanCall(pstate, turns, "array")], variables };
    }
    if (subexpressions(turn).some((part) => subPlanName(part) !== undefined))
      glob.omissions.add(`A loop in the function ${this.called.name} is counted only once.`);
    return { steps: [turn], variables };
  }

  private queryOf(statement: Statement, pstate: ParseState): Query | undefined {
    if (statement.kind === "syntaxError") throw new Unsupported(statement.message);
    if (statement.kind === "opaque") throw new Unsupported(`${statement.what} is not modelled`);
    const select = queryOf(statement);
    return select && pstate.bindQuery(select, pstate);
  }

  private stateWith(variables: BodyVariables): ParseState {
    return { ...this.pstate, body: { name: this.called.name, variables } };
  }
}

function mayReturn(step: Step): boolean {
  if (step.kind === "if") return [...step.then, ...step.otherwise].some(mayReturn);
  return step.kind === "block" ? step.body.some(mayReturn) : step.kind === "return" || step.kind === "raise";
}

function assignedIn(steps: readonly Step[]): string[] {
  return steps.flatMap((step) => {
    if (step.kind === "if") return assignedIn([...step.then, ...step.otherwise]);
    if (step.kind === "sql") return step.into && "variables" in step.into ? step.into.variables : [];
    if (step.kind === "assign") return [step.variable];
    return "body" in step ? assignedIn(step.body) : [];
  });
}

function storedIn(into: Into, fields: readonly TargetEntry[]): [string, Expression][] {
  if ("variables" in into) return into.variables.map((name, at) => [name, fields[at]?.expression ?? unknown(UNKNOWN)]);
  return [
    [into.record, unknown(UNKNOWN)],
    ...fields.map(({ name, expression }): [string, Expression] => [`${into.record}.${name}`, expression]),
  ];
}
