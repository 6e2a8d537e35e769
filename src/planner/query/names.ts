/** What names mean at one place in a query. */
import { SYSTEM_COLUMNS } from "../../schema/system-columns";
import type { DataType, Expression } from "../../expression/expression";
import { call } from "../../expression/nodes";
import { UNKNOWN } from "../../types/types";
import type { Select, WithQuery } from "../../sql/syntax";
import { Unsupported } from "../../common/unsupported";
import { Root } from "../root";
import type { Output, Query } from "./query";

export interface Names {
  /** What can stand before a dot. `hidden` is a table's system columns, which `*` leaves out. */
  sources: { name: string; outputs: Output[]; hidden?: Output[] }[];
  /** What `*` and a bare name find. */
  outputs: Output[];
}

export const NO_NAMES: Names = { sources: [], outputs: [] };

export interface Environment {
  root: Root;
  /** Innermost first. */
  levels: readonly Names[];
  /** Each with the environment that it was written in. */
  ctes: readonly { query: WithQuery; environment: Environment }[];
  /** Of subqueries and views. */
  depth: number;
  bindQuery: (select: Select, environment: Environment) => Query;
}

export function within(environment: Environment, names: Names): Environment {
  return { ...environment, levels: [names, ...environment.levels] };
}

export function together(left: Names, right: Names): Names {
  const twice = right.sources.find(
    ({ name }) => name !== "unnamed_subquery" && left.sources.some((other) => other.name === name),
  );
  if (twice) throw new Unsupported(`table name "${twice.name}" specified more than once`);
  return { sources: [...left.sources, ...right.sources], outputs: [...left.outputs, ...right.outputs] };
}

export function named(name: string, outputs: readonly Output[], columnAliases: readonly string[] = []): Names {
  const renamed = outputs.map((output, at) => ({ ...output, name: columnAliases[at] ?? output.name }));
  return { sources: [{ name, outputs: renamed }], outputs: renamed };
}

export function withSystemColumns(
  { sources, outputs }: Names,
  columnOf: (name: string, type: DataType) => Expression,
): Names {
  const hidden = [...SYSTEM_COLUMNS].map(([name, type]) => ({ name, expression: columnOf(name, type) }));
  return { sources: sources.map((source) => ({ ...source, hidden })), outputs };
}

export function findColumn(
  { levels }: Environment,
  relation: string | undefined,
  name: string,
): Expression | undefined {
  for (const { sources, outputs } of levels) {
    const visible = relation === undefined ? outputs : sources.find((source) => source.name === relation)?.outputs;
    const [found, rival] = visible?.filter((output) => output.name === name) ?? [];
    if (rival) throw new Unsupported(`column reference "${name}" is ambiguous`);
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

export function starOf({ levels }: Environment, relation: string | undefined): Output[] {
  if (relation === undefined) return levels[0]?.outputs ?? [];
  const source = levels.flatMap(({ sources }) => sources).find(({ name }) => name === relation);
  if (!source) throw new Unsupported(`missing FROM-clause entry for table "${relation}"`);
  return source.outputs;
}

export function wholeRow(outputs: readonly Output[]): Expression {
  return call(
    "row",
    UNKNOWN,
    outputs.map(({ expression }) => expression),
  );
}
