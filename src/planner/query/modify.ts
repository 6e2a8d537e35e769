/** What an INSERT, UPDATE, DELETE or MERGE does to each row: rewriteTargetListIU() in PostgreSQL 18's rewriteHandler.c. */
import { attempt, Unsupported } from "../../common/unsupported";
import { assignTo } from "../../expression/cast";
import { nullTest } from "../../expression/comparison";
import type { Expression } from "../../expression/expression";
import { negate } from "../../expression/logic";
import { constant } from "../../expression/nodes";
import { columnsOf } from "../../expression/tree";
import type { Attribute, Table } from "../../schema/catalog";
import { SYSTEM_COLUMNS } from "../../schema/system-columns";
import type { Modification, Term } from "../../sql/syntax";
import { BOOL } from "../../types/types";
import type { Assignments, Modifies } from "../plan";
import { EMPTY_NAMESPACE, enterLevel, named, type ParseState } from "./names";
import { namesOf } from "./range";
import { choice, sequence, unknown } from "./statements";
import { bindTerm } from "./terms";
import { rowTriggers, statementTriggers, type RowEvent } from "./triggers";

/** `selected` are the columns of an INSERT's query. `targets` are what the plan below must compute. */
export function bindModification(
  modification: Modification,
  target: { table: Table; alias: string } | undefined,
  selected: readonly Expression[],
  pstate: ParseState,
): { modifies: Modifies; targets: Expression[] } {
  const { operation, existing: action, inserts, set } = modification;
  const table = target?.table ?? pstate.glob.context.catalog.table(modification.table);
  const given = inserts && insertedValues(table, inserts, selected, target ? pstate : outside(pstate));
  const fresh = given && withDefaults(table, given, pstate);
  const inSet = fresh && !target ? withExcluded(fresh, pstate) : pstate;
  const assigned = new Map(set.map(({ column, term }) => [column, valueFor(attributeOf(table, column), term, inSet)]));
  const changed = withGenerated(table, assigned, pstate);

  const old =
    target && new Map(namesOf(target.alias, table.attributes).outputs.map((each) => [each.name, each.expression]));
  const events: RowEvent[] = [
    ...(fresh ? [{ table, event: "Insert", values: fresh } as const] : []),
    ...(old && action && action !== "Nothing" ? [{ table, event: action, old, values: changed }] : []),
  ];
  const fired = events.map((event) => ({ ...event, ...rowTriggers(event, pstate) }));
  const valuesAfter = (event: RowEvent["event"]): Assignments | undefined =>
    fired.find((each) => each.event === event)?.values;
  const modifies: Modifies = {
    operation,
    table,
    alias: target?.alias,
    existing: action && { action, values: valuesAfter("Update") ?? changed },
    inserted: inserts && {
      values: valuesAfter("Insert")!,
      isCopied: inserts.values === "copied",
      conflictColumns: inserts.conflictColumns ?? [],
    },
    rowTriggers: fired.flatMap(({ event, calls }) =>
      operation === "Merge" && fresh
        ? calls.map((call) => onlyIfMatched(event !== "Insert", target!.alias, call))
        : calls,
    ),
    statementTriggers: events.flatMap((event) => statementTriggers(event, pstate)),
  };
  return { modifies, targets: [...assigned.values(), ...(given?.values() ?? [])] };
}

/** The values of an INSERT cannot see its table. */
function outside(pstate: ParseState): ParseState {
  return enterLevel({ ...pstate, levels: pstate.levels.slice(1) }, EMPTY_NAMESPACE);
}

function withExcluded(row: Assignments, pstate: ParseState): ParseState {
  const [own = EMPTY_NAMESPACE, ...outer] = pstate.levels;
  const { sources } = named(
    "excluded",
    [...row].map(([name, expression]) => ({ name, expression })),
  );
  return { ...pstate, levels: [{ ...own, sources: [...own.sources, ...sources] }, ...outer] };
}

function insertedValues(
  table: Table,
  { columns, values }: NonNullable<Modification["inserts"]>,
  selected: readonly Expression[],
  pstate: ParseState,
): Assignments {
  const attributes = columns.length > 0 ? columns.map((name) => attributeOf(table, name)) : table.attributes;
  if (values === "copied") return new Map(attributes.map(({ name, type }) => [name, unknown(type)]));
  const { length } = values ?? selected;
  if (length > attributes.length) throw new Unsupported("INSERT has more expressions than target columns");
  return new Map(
    attributes
      .slice(0, length)
      .map((each, at) => [
        each.name,
        values ? valueFor(each, values[at]!, pstate) : stored(each, selected[at]!, pstate),
      ]),
  );
}

function withDefaults(table: Table, given: Assignments, pstate: ParseState): Assignments {
  return new Map(table.attributes.map((each) => [each.name, given.get(each.name) ?? defaultOf(each, pstate)]));
}

/** A stored generated column gets a new value when one of those that it is made of does. */
function withGenerated({ attributes }: Table, assigned: Assignments, pstate: ParseState): Assignments {
  const over = { ...pstate, levels: [namesOf("new", attributes)] };
  const dependents = attributes.filter(
    ({ generated }) =>
      generated?.stored && [...columnsOf(bindTerm(generated.term, over))].some((name) => assigned.has(name)),
  );
  return new Map([...assigned, ...dependents.map(({ name, type }) => [name, unknown(type)] as const)]);
}

function valueFor(attribute: Attribute, term: Term, pstate: ParseState): Expression {
  return term.kind === "default" ? defaultOf(attribute, pstate) : stored(attribute, bindTerm(term, pstate), pstate);
}

function stored({ type }: Attribute, value: Expression, { glob }: ParseState): Expression {
  return assignTo(value, type, glob.context.timeZone);
}

/** A snapshot has no defaults. A column that is NOT NULL must have one, whatever it is. */
function defaultOf(attribute: Attribute, pstate: ParseState): Expression {
  const { type, default: term, identity, generated, notNull } = attribute;
  const bound = term && attempt(() => valueFor(attribute, term, { ...pstate, levels: [EMPTY_NAMESPACE] }));
  if (bound && !(bound instanceof Unsupported)) return bound;
  return (term ?? identity ?? generated?.stored) || notNull ? unknown(type) : constant(type, null);
}

function attributeOf({ name: table, attributes }: Table, name: string): Attribute {
  const attribute = attributes.find((each) => each.name === name);
  if (!attribute) throw new Unsupported(`column "${name}" of relation "${table}" does not exist`);
  return attribute;
}

/** MERGE tells a row that has a match by its ctid. */
function onlyIfMatched(isMatched: boolean, relation: string, call: Expression): Expression {
  const isNew = nullTest({ kind: "column", name: "ctid", type: SYSTEM_COLUMNS.get("ctid")!, relation });
  const done = constant(BOOL, true);
  return choice(isMatched ? negate(isNew) : isNew, sequence([call], done), done);
}
