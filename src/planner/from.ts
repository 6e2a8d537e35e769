/** The FROM clause. Simple subqueries and CTEs are flattened, as by PostgreSQL 18's pull_up_subqueries. */
import type { Catalog, Table } from "../catalog/catalog";
import { bind, castTo, type Scope } from "../expression/bind";
import { isLiteral } from "../expression/cast";
import type { Expression } from "../expression/expression";
import { asCondition } from "../expression/logic";
import { call } from "../expression/nodes";
import { isVolatile } from "../expression/tree";
import { TEXT, UNKNOWN } from "../expression/types";
import type { Settings } from "../settings/settings";
import type { From, Select, Term } from "../sql/syntax";
import { Unsupported } from "../sql/unsupported";
import { collect, hasAggregates } from "./expressions";

export interface Context {
  catalog: Catalog;
  settings: Settings;
  nowUs: number;
  parameter?: Scope["parameter"];
}

export interface Output {
  name: string;
  expression: Expression;
}

/** A table as one level of the query sees it. */
export interface Source {
  table: Table;
  /** The innermost alias, which EXPLAIN shows. */
  alias: string;
  /** The name that this level knows it by. */
  name: string;
  outputs: Output[];
  /** The WHERE of this level and of those below. */
  conditions: Expression[];
}

const SYSTEM_COLUMNS = new Set(["ctid", "xmin", "xmax", "cmin", "cmax", "tableoid"]);

const SET_RETURNING =
  /^(generate_(series|subscripts)|unnest|regexp_matches|\w+_to_table|jsonb?_(array_elements|each|object_keys)(_text)?|jsonb_path_query)$/;

/** FROM and WHERE. `outer` are the CTEs of the levels above. */
export function bindSource(select: Select, context: Context, outer: Select["with"] = []): Source {
  const [clause] = select.unmodelled;
  if (clause !== undefined) throw new Unsupported(`${clause} is not modelled`);
  const [from, ...others] = select.from;
  if (!from) throw new Unsupported("a query with no table in FROM is not modelled");
  if (others.length > 0) throw new Unsupported("joins are not modelled");
  const source = bindFrom(from, context, [...outer, ...select.with]);
  if (!select.where) return source;
  const where = asCondition("WHERE", bindTerm(select.where, source, context));
  if (hasAggregates(where)) throw new Unsupported("aggregate functions are not allowed in WHERE");
  return { ...source, conditions: [...source.conditions, where] };
}

function bindFrom(from: From, context: Context, ctes: Select["with"]): Source {
  switch (from.kind) {
    case "join":
      throw new Unsupported("joins are not modelled");
    case "function":
      throw new Unsupported("functions in FROM are not modelled");
    case "unmodelled":
      throw new Unsupported(`${from.what} is not modelled`);
    case "subquery":
      return renamed(pullUp(from.select, context, ctes), from.alias, from.columnAliases);
    case "table": {
      const position = from.table.schema ? -1 : ctes.findLastIndex(({ name }) => name === from.table.name);
      const cte = ctes[position];
      const source = cte
        ? renamed(pullUp(cte.select, context, ctes.slice(0, position)), cte.name, cte.columnAliases)
        : tableSource(context.catalog.table(from.table), from.alias);
      return renamed(source, from.alias, from.columnAliases);
    }
  }
}

function tableSource(table: Table, alias: string): Source {
  const outputs = table.attributes.map(({ name, type }): Output => ({
    name,
    expression: { kind: "column", name, type },
  }));
  return { table, alias, name: alias, outputs, conditions: [] };
}

function renamed(source: Source, name: string, columnAliases: string[]): Source {
  const outputs = source.outputs.map((output, i) => ({ ...output, name: columnAliases[i] ?? output.name }));
  return { ...source, name, outputs };
}

function pullUp(select: Select, context: Context, ctes: Select["with"]): Source {
  const source = bindSource(select, context, ctes);
  const outputs = bindTargets(select, source, context);
  const obstacle = Object.entries({
    "GROUP BY": select.groupBy.length > 0,
    HAVING: select.having,
    DISTINCT: select.distinct,
    LIMIT: select.limit,
    OFFSET: select.offset,
    "ORDER BY": select.orderBy.length > 0,
    "an aggregate": outputs.some(({ expression }) => hasAggregates(expression)),
    "a volatile function": outputs.some(({ expression }) => isVolatile(expression)),
  }).find(([, present]) => present);
  if (obstacle) throw new Unsupported(`a subquery with ${obstacle[0]} is not modelled`);
  return { ...source, outputs };
}

export function bindTargets(select: Select, source: Source, context: Context): Output[] {
  return select.targets.flatMap(({ term, name }) => {
    if (term.kind === "star") {
      if ((term.relation ?? source.name) === source.name) return source.outputs;
      throw new Unsupported(`missing FROM-clause entry for table "${term.relation!}"`);
    }
    const expression = bindTerm(term, source, context);
    return [{ name, expression: isLiteral(expression) ? castTo(expression, TEXT) : expression }];
  });
}

export function bindTerm(term: Term, source: Source, context: Context): Expression {
  const expression = bind(term, {
    column: (relation, name) => ((relation ?? source.name) === source.name ? findColumn(source, name) : undefined),
    parameter: (name) => context.parameter?.(name),
    unbound: (name) => call(name.startsWith("$") ? name : `:${name}`, UNKNOWN, []),
    enumType: (name) => context.catalog.enumType(name),
    nowUs: context.nowUs,
  });
  for (const { name } of collect("call", [expression])) {
    if (name === "row_number") throw new Unsupported("window functions are not modelled");
    if (SET_RETURNING.test(name)) throw new Unsupported(`the set-returning function ${name} is not modelled`);
  }
  return expression;
}

function findColumn(source: Source, name: string): Expression | undefined {
  const output = source.outputs.find((each) => each.name === name);
  if (output) return output.expression;
  if (SYSTEM_COLUMNS.has(name)) throw new Unsupported(`the system column ${name} is not modelled`);
  if (name === source.name) throw new Unsupported("a reference to a whole row is not modelled");
  return undefined;
}
