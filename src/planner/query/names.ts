/** Resolves column and table names at one place in a query, as ParseState and parse_relation.c do. */
import { SYSTEM_COLUMNS } from "../../schema/system-columns";
import type { DataType, Expression } from "../../expression/expression";
import { call } from "../../expression/nodes";
import { UNKNOWN } from "../../types/types";
import type { Select, WithQuery } from "../../sql/syntax";
import { Unsupported } from "../../common/unsupported";
import type { PlannerGlobal } from "../planner-global";
import type { JoinTree, Query, TargetEntry } from "./query";
import type { BodyVariables, Invocation } from "../../expression/user-function";

/** The names that one query level offers. */
export interface Namespace {
  /** The tables and aliases that can qualify a column. `hidden` holds the system columns, which `*` leaves out. */
  sources: { name: string; outputs: TargetEntry[]; hidden?: TargetEntry[] }[];
  /** What `*` and a bare name find. */
  outputs: TargetEntry[];
}

export interface FromItem {
  tree: JoinTree;
  names: Namespace;
}

export const EMPTY_NAMESPACE: Namespace = { sources: [], outputs: [] };

export interface ParseState {
  glob: PlannerGlobal;
  /** Innermost first. */
  levels: readonly Namespace[];
  /** The WITH queries in scope, each with the state in which it was written. Inside itself, one is its work table. */
  ctes: readonly { query: WithQuery; pstate: ParseState; workTable?: (alias: string) => FromItem }[];
  /** The tables that this level updates, deletes from or locks, which have policies for that. */
  writes?: { command: "update" | "delete"; table?: string } | undefined;
  /** How deeply subqueries and views are nested here. */
  depth: number;
  /** The function whose body this is, and its variables. */
  body?: { name: string; variables: BodyVariables };
  /** The trigger, or the foreign key, that this runs for. */
  trigger?: string;
  /** The functions and policies that are being expanded, which must not reach themselves. */
  expanding: readonly string[];
  /** In a view or a SECURITY DEFINER function, policies apply as they do to its owner. */
  owner?: { name: string | undefined };
  bindQuery: (select: Select, pstate: ParseState) => Query;
  bindBody: (invocation: Invocation, pstate: ParseState, given?: BodyVariables) => FunctionBody;
}

/** What a call of a function does. */
export interface FunctionBody {
  /** What it evaluates, in turn. The last is its result. */
  steps: Expression[];
  /** The queries whose rows it returns. They are not among the steps. */
  returned?: Query[];
  /** It also returns rows from inside a loop. */
  hasOtherRows?: boolean;
  /** As they are at its end. */
  variables?: BodyVariables;
}

/** Enters a query level with these names. */
export function enterLevel(pstate: ParseState, names: Namespace): ParseState {
  return { ...pstate, levels: [names, ...pstate.levels] };
}

/** Each WITH query sees those before it. */
export function withQueries(queries: readonly WithQuery[], around: ParseState): ParseState {
  return queries.reduce((pstate, query) => ({ ...pstate, ctes: [...pstate.ctes, { query, pstate }] }), around);
}

/** Joins the names of two FROM items. */
export function mergeNamespaces(left: Namespace, right: Namespace): Namespace {
  const twice = right.sources.find(
    ({ name }) => name !== "unnamed_subquery" && left.sources.some((other) => other.name === name),
  );
  if (twice) throw new Unsupported(`table name "${twice.name}" specified more than once`);
  return { sources: [...left.sources, ...right.sources], outputs: [...left.outputs, ...right.outputs] };
}

/** The names of one FROM item. */
export function named(name: string, outputs: readonly TargetEntry[], columnAliases: readonly string[] = []): Namespace {
  const renamed = outputs.map((output, at) => ({ ...output, name: columnAliases[at] ?? output.name }));
  return { sources: [{ name, outputs: renamed }], outputs: renamed };
}

export function withSystemColumns(
  { sources, outputs }: Namespace,
  columnOf: (name: string, type: DataType) => Expression,
): Namespace {
  const hidden = [...SYSTEM_COLUMNS].map(([name, type]) => ({ name, expression: columnOf(name, type) }));
  return { sources: sources.map((source) => ({ ...source, hidden })), outputs };
}

/** colNameToVar(): searches from the innermost level outwards. Failing a column, a table's name is its whole row. */
export function findColumn({ levels }: ParseState, relation: string | undefined, name: string): Expression | undefined {
  for (const { sources, outputs } of levels) {
    const visible = relation === undefined ? outputs : sources.find((source) => source.name === relation)?.outputs;
    const [found, duplicate] = visible?.filter((output) => output.name === name) ?? [];
    if (duplicate) throw new Unsupported(`column reference "${name}" is ambiguous`);
    if (found) return found.expression;
    const system = sources
      .flatMap((source) => ((relation ?? source.name) === source.name ? (source.hidden ?? []) : []))
      .find((output) => output.name === name);
    if (system) return system.expression;
  }
  const whole =
    relation === undefined && levels.flatMap(({ sources }) => sources).find((source) => source.name === name);
  return whole ? wholeRow(whole.outputs) : undefined;
}

/** Expands `*` or `relation.*`. */
export function expandStar({ levels }: ParseState, relation: string | undefined): TargetEntry[] {
  if (relation === undefined) return levels[0]?.outputs ?? [];
  const source = levels.flatMap(({ sources }) => sources).find(({ name }) => name === relation);
  if (!source) throw new Unsupported(`missing FROM-clause entry for table "${relation}"`);
  return source.outputs;
}

export function wholeRow(outputs: readonly TargetEntry[]): Expression {
  return call(
    "row",
    UNKNOWN,
    outputs.map(({ expression }) => expression),
  );
}
