/** The triggers that a write fires, as calls of their functions' bodies: trigger.c in PostgreSQL 18. */
import type { Expression } from "../../expression/expression";
import { asCondition } from "../../expression/logic";
import { constant } from "../../expression/nodes";
import type { BodyVariables } from "../../expression/user-function";
import type { Trigger } from "../../sql/syntax";
import { BOOL, TEXT, UNKNOWN } from "../../types/types";
import type { Assignments } from "../plan";
import { foreignKeyTriggers, type RowEvent } from "./foreign-keys";
import type { ParseState } from "./names";
import { assigned, choice, sequence, unknown } from "./statements";
import { bindTerm } from "./terms";

export type { RowEvent };

/** Trigger functions in C that come with PostgreSQL, and run no query. */
const WITHOUT_QUERIES = /^(tsvector_update_trigger(_column)?|suppress_redundant_updates_trigger|moddatetime)$/;

/** `values` are those that the BEFORE triggers leave in NEW. */
export function rowTriggers(given: RowEvent, pstate: ParseState): { calls: Expression[]; values: Assignments } {
  let event = given;
  const calls = triggersFor(given, true, pstate).map((trigger) => {
    const { call, changes } = fire(trigger, event, pstate);
    if (trigger.isBefore) event = { ...event, values: new Map([...event.values, ...changes]) };
    return call;
  });
  return { calls: [...calls, ...foreignKeyTriggers(event, pstate)], values: event.values };
}

export function statementTriggers(event: RowEvent, pstate: ParseState): Expression[] {
  return triggersFor(event, false, pstate).map((trigger) => fire(trigger, event, pstate).call);
}

/** BEFORE triggers come first, and each kind fires in the order of its names. */
function triggersFor({ table, event, values }: RowEvent, forEachRow: boolean, { glob }: ParseState): Trigger[] {
  const isForColumns = ({ columns }: Trigger): boolean =>
    event !== "Update" || columns.length === 0 || columns.some((name) => values.has(name));
  return glob.context.catalog
    .constraints(table)
    .triggers.filter((each) => each.forEachRow === forEachRow && each.events.includes(event) && isForColumns(each))
    .sort((a, b) => Number(b.isBefore) - Number(a.isBefore) || a.name.localeCompare(b.name));
}

function fire(trigger: Trigger, event: RowEvent, caller: ParseState): { call: Expression; changes: Assignments } {
  const { glob } = caller;
  const done = constant(BOOL, true);
  const [called] = glob.context.catalog.userFunctions(trigger.function);
  if (!called && !WITHOUT_QUERIES.test(trigger.function))
    glob.omissions.add(`The trigger ${trigger.name} is not counted: its function ${trigger.function} is not known.`);
  if (!called) return { call: done, changes: new Map() };
  const variables = variablesOf(trigger, event);
  const pstate = { ...caller, levels: [], ctes: [], trigger: trigger.name };
  const { steps, variables: after = variables } = pstate.bindBody({ called, args: [] }, pstate, variables);
  const changes = event.table.attributes.flatMap(({ name }) => {
    const value = after.get(`new.${name}`)!;
    return value === variables.get(`new.${name}`) ? [] : [[name, value] as const];
  });
  const when = trigger.when && bindTerm(trigger.when, { ...pstate, body: { name: trigger.name, variables } });
  const call = sequence(steps, done);
  return { call: when ? choice(asCondition("WHEN", when), call, done) : call, changes: new Map(changes) };
}

/** As plpgsql_exec_trigger() sets them. A row that the event lacks is all NULLs. */
function variablesOf({ name, isBefore, forEachRow }: Trigger, { table, event, old, values }: RowEvent): BodyVariables {
  const texts = {
    tg_name: name,
    tg_when: isBefore ? "BEFORE" : "AFTER",
    tg_level: forEachRow ? "ROW" : "STATEMENT",
    tg_op: event.toUpperCase(),
    tg_table_name: table.name,
    tg_table_schema: table.schema,
  };
  const fields = table.attributes.flatMap(({ name: column, type }): [string, Expression][] => {
    const [before, after] = forEachRow ? [old?.get(column), values.get(column) ?? old?.get(column)] : [];
    return [
      [`old.${column}`, before ?? constant(type, null)],
      [`new.${column}`, (event === "Delete" ? undefined : after) ?? constant(type, null)],
    ];
  });
  return assigned(new Map(), [
    ...Object.entries(texts).map(([key, text]): [string, Expression] => [key, constant(TEXT, text)]),
    ...["old", "new", "tg_argv", "tg_relid"].map((key): [string, Expression] => [key, unknown(UNKNOWN)]),
    ...fields,
  ]);
}
