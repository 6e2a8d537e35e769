/** A foreign key's checks and cascades, as the queries that PostgreSQL 18's ri_triggers.c runs for each row. */
import { distinctFrom, nullTest } from "../../expression/comparison";
import type { Expression } from "../../expression/expression";
import { qualifiedName, quoteIdentifier } from "../../expression/identifier";
import { junction, negate } from "../../expression/logic";
import { constant, isConstant } from "../../expression/nodes";
import type { Constraints, ForeignKey, Table } from "../../schema/catalog";
import { parseQuery } from "../../sql/parse";
import { BOOL } from "../../types/types";
import { prunedLeaves } from "../base/pruning";
import type { Assignments } from "../plan";
import type { ParseState } from "./names";
import { assigned, asVariable, choice, runWhole, sequence } from "./statements";
import { subPlanCall } from "./subplan";

/** A write to one row. `values` are those that it is given. */
export interface RowEvent {
  table: Table;
  event: "Insert" | "Update" | "Delete";
  old?: Assignments;
  values: Assignments;
}

/** One query of a foreign key. It runs if the key is not NULL and, in an UPDATE, has changed. */
interface Check {
  constraint: string;
  function: string;
  sql: string;
  parameters: Expression[];
  stopsAtRow?: boolean;
}

/** A cascade that comes back to its own table is followed until so many of its steps are repeats. */
const MAX_REPEATS = 5;

export function foreignKeyTriggers(row: RowEvent, pstate: ParseState): Expression[] {
  const { table, event, old, values } = row;
  const { catalog } = pstate.glob.context;
  const triggered = (columns: string[], check: () => Check): Expression[] => {
    if (event === "Update" && !columns.some((name) => values.has(name))) return [];
    const changes = columns.flatMap((name) =>
      old && values.has(name) ? distinctFrom(old.get(name)!, asVariable(name, values.get(name)!)) : [],
    );
    return run(check(), columns.length, event === "Update" ? [junction("or", changes)] : [], pstate);
  };
  const outgoing = event === "Delete" ? [] : table.foreignKeys;
  const incoming = event === "Insert" ? [] : catalog.constraints(table).referencedBy;
  return [
    ...incoming.flatMap((each) => triggered(each.key.referencedColumns, () => ofChildren(each, row, pstate))),
    ...outgoing.flatMap((key) => triggered(key.columns, () => ofParent(key, row))),
  ];
}

function ofParent(
  { name, columns, references, referencedColumns }: ForeignKey,
  { event, old, values }: RowEvent,
): Check {
  return {
    constraint: name,
    function: `RI_FKey_check_${SUFFIXES[event]}`,
    sql: `SELECT 1 FROM ${qualifiedName(references())} ${whereKeyIs(referencedColumns)} FOR KEY SHARE`,
    parameters: columns.map((column) => values.get(column) ?? old!.get(column)!),
  };
}

const SUFFIXES = { Insert: "ins", Update: "upd", Delete: "del" };

function ofChildren({ from, key }: Constraints["referencedBy"][0], row: RowEvent, { glob }: ParseState): Check {
  const { event, old, values } = row;
  const { columns, referencedColumns } = key;
  const action = event === "Delete" ? key.onDelete : key.onUpdate;
  const [child, where] = [qualifiedName(from), whereKeyIs(columns)];
  const check = {
    constraint: key.name,
    function: `RI_FKey_${action?.toLowerCase() ?? "noaction"}_${SUFFIXES[event]}`,
    parameters: referencedColumns.map((name) => old!.get(name)!),
  };
  // The statement is taken to succeed, so the search finds nothing. Through an index that costs about as much as one row.
  if (!action) {
    const stopsAtRow = hasIndexOn(glob.context.catalog.table(from), columns);
    return { ...check, sql: `SELECT ctid FROM ${child} ${where}`, stopsAtRow };
  }
  if (action === "cascade" && event === "Delete") return { ...check, sql: `DELETE FROM ${child} ${where}` };
  const valueAt = (at: number): string =>
    ({ cascade: `$${columns.length + at + 1}`, setNull: "NULL", setDefault: "DEFAULT" })[action];
  const set = columns.map((name, at) => `${quoteIdentifier(name)} = ${valueAt(at)}`).join(", ");
  const parameters = [...check.parameters, ...referencedColumns.map((name) => values.get(name) ?? old!.get(name)!)];
  return { ...check, sql: `UPDATE ${child} SET ${set} ${where}`, parameters };
}

function hasIndexOn(table: Table, columns: readonly string[]): boolean {
  return prunedLeaves(table, []).every(({ table: { indexes } }) =>
    indexes.some(({ keys: [first] }) => first?.expression.kind === "column" && columns.includes(first.expression.name)),
  );
}

function whereKeyIs(columns: readonly string[]): string {
  return `WHERE ${columns.map((name, at) => `${quoteIdentifier(name)} = $${at + 1}`).join(" AND ")}`;
}

/** The query runs as the table's owner, whom no policy binds. Its first `keys` parameters are the key. */
function run(check: Check, keys: number, conditions: Expression[], caller: ParseState): Expression[] {
  const variables = assigned(
    new Map(),
    check.parameters.map((value, at) => [`$${at + 1}`, value]),
  );
  const notNull = [...variables.values()].slice(0, keys).map((value) => negate(nullTest(value)));
  const isNeeded = junction("and", [...notNull, ...conditions]);
  if (isConstant(isNeeded) && isNeeded.value !== true) return [];
  const expanding = [...caller.expanding, `${check.function} ${check.constraint}`];
  if (expanding.length - new Set(expanding).size > MAX_REPEATS) {
    caller.glob.assumptions.add(
      `The cascade through ${check.constraint} is taken to end within ${MAX_REPEATS + 1} levels.`,
    );
    return [];
  }
  const body = { name: check.function, variables };
  const pstate = {
    ...caller,
    levels: [],
    ctes: [],
    expanding,
    body,
    trigger: check.constraint,
    owner: { name: undefined },
  };
  const query = pstate.bindQuery(parseQuery(check.sql), pstate);
  const done = constant(BOOL, true);
  const call = check.stopsAtRow ? subPlanCall(pstate, query, "scalar") : runWhole(query, pstate);
  return [choice(isNeeded, sequence([call], done), done)];
}
