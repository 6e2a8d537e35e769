/**
 * A query with its names resolved, like Query in parsenodes.h. A column refers to its range table entry by an alias
 * that is unique in the whole statement.
 */
import type { Table } from "../../schema/catalog";
import {
  isParam,
  writtenOperands,
  type Call,
  type ColumnReference,
  type Expression,
} from "../../expression/expression";
import { isVolatile, walker } from "../../expression/tree";
import { collect, unique, type NodeOf } from "../../expression/lists";
import type { Estimate, FunctionColumns, ListScan, Modifies, SetOp, SortKey, TableSample, WindowAgg } from "../plan";
import { setFunctionOf } from "../../expression/functions/sets";

export type AggregateCall = NodeOf<"aggregate">;

export interface TargetEntry {
  name: string;
  expression: Expression;
}

/** One item of a FROM clause that is not a join. */
export type RangeTblEntry = { alias: string } &
  /** `locks` says that its rows are locked or written, and so must be fetched from the heap. */
  (
    | { kind: "table"; table: Table; locks?: boolean; sample?: TableSample; securityQuals?: Expression[] }
    /** With `calls`, the query is that of a function, which the planner does not look into. */
    | { kind: "subquery"; query: Query; cteName?: string; calls?: FunctionColumns[] }
    /** UNION ALL */
    | { kind: "append"; arms: Query[] }
    | {
        kind: "setOperation";
        command: SetOp["command"] | "Recursive Union" | "Recursive Union All";
        arms: [Query, Query];
      }
    /** VALUES, a function in FROM, or the work table of a recursion. */
    | { kind: "list"; args: Expression[]; list: Omit<ListScan, keyof Estimate | "alias" | "filter"> }
  );

export interface JoinNode {
  kind: "join";
  type: "Inner" | "Left" | "Full" | "Semi" | "Anti";
  left: JoinTree;
  right: JoinTree;
  on: Expression[];
}

export interface FromList {
  kind: "from";
  items: JoinTree[];
  where: Expression[];
}

export type JoinTree = RangeTblEntry | JoinNode | FromList;

export interface Query {
  from: FromList;
  outputs: TargetEntry[];
  /** The select list, then whatever else ORDER BY and GROUP BY need. */
  targets: Expression[];
  /** It has GROUP BY or an aggregate. */
  grouped: boolean;
  groupBy: SortKey[];
  groupingSets?: Expression[][];
  aggregates: AggregateCall[];
  having: Expression[];
  /** The keys of DISTINCT, or of DISTINCT ON. */
  distinct: SortKey[];
  distinctOn: boolean;
  /** The DISTINCT is that of a UNION. */
  isUnion?: boolean;
  orderBy: SortKey[];
  offset: number;
  /** Infinity without LIMIT. */
  limit: number;
  /** The planner does not see the value of OFFSET, or of LIMIT. */
  unknownCounts?: { offset: boolean; limit: boolean };
  withTies?: boolean;
  /** It is a security_barrier view. */
  isBarrier?: boolean;
  hasCtes: boolean;
  locks: boolean;
  modifies?: Modifies;
  /** A bound that the query above puts on a row_number or rank of this one. */
  runCondition?: NonNullable<WindowAgg["runCondition"]> & { call: Expression };
}

/** A query with only a FROM, a WHERE and a select list. */
export function plainQuery(from: FromList, outputs: TargetEntry[]): Query {
  const none = { groupBy: [], aggregates: [], having: [], distinct: [], orderBy: [], offset: 0, limit: Infinity };
  const targets = outputs.map(({ expression }) => expression);
  return { from, outputs, targets, ...none, grouped: false, distinctOn: false, hasCtes: false, locks: false };
}

export function fromList(items: JoinTree[], where: Expression[] = []): FromList {
  return { kind: "from", items, where };
}

/** The range table entries in a join tree, from left to right. */
export function rangesOf(tree: JoinTree): RangeTblEntry[] {
  if (tree.kind === "from") return tree.items.flatMap(rangesOf);
  return tree.kind === "join" ? [...rangesOf(tree.left), ...rangesOf(tree.right)] : [tree];
}

/** Those whose rows no outer join replaces with NULLs, and no semi or anti join only tests. */
export function preservedRanges(tree: JoinTree): RangeTblEntry[] {
  if (tree.kind === "from") return tree.items.flatMap(preservedRanges);
  if (tree.kind !== "join") return [tree];
  return tree.type === "Full"
    ? []
    : [...preservedRanges(tree.left), ...(tree.type === "Inner" ? preservedRanges(tree.right) : [])];
}

export function conditionsIn(tree: JoinTree): Expression[] {
  if (tree.kind === "from") return [...tree.where, ...tree.items.flatMap(conditionsIn)];
  return tree.kind === "join" ? [...tree.on, ...conditionsIn(tree.left), ...conditionsIn(tree.right)] : [];
}

/** The columns that a query takes from the queries around it. */
export function outerColumnsOf({ from, targets, having }: Query): ColumnReference[] {
  const ranges = rangesOf(from);
  const named = [
    ...collect("column", [...targets, ...having, ...conditionsIn(from)]),
    ...ranges.flatMap(lateralColumnsOf),
  ];
  return unique(named.filter(({ relation }) => !ranges.some(({ alias }) => alias === relation)));
}

/** The columns that a subquery or a function in FROM takes from outside itself. */
export function lateralColumnsOf(range: RangeTblEntry): ColumnReference[] {
  switch (range.kind) {
    case "table":
      return [];
    case "subquery":
      return [
        ...outerColumnsOf(range.query),
        ...collect(
          "column",
          (range.calls ?? []).map(({ call }) => call),
        ),
      ];
    case "append":
    case "setOperation":
      return range.arms.flatMap(outerColumnsOf).filter(({ relation }) => relation !== range.alias);
    case "list":
      return collect("column", range.args);
  }
}

export function windowsOf({ targets }: Query): Call[] {
  return collect("call", targets).filter(({ over }) => over);
}

/** The calls in the select list that return sets. */
export function setFunctionsOf({ targets }: Query): Expression[] {
  const within = walker<Expression[]>((node, walk) => {
    if (setFunctionOf(node)) return [node];
    return isParam(node) ? [] : unique(writtenOperands(node).flatMap(walk));
  });
  return unique(targets.flatMap(within));
}

/** It only joins and filters, so it can be merged into the query around it: is_simple_subquery. */
export function isSimple(query: Query): boolean {
  const { from, grouped, distinct, orderBy, offset, limit, locks, modifies, targets } = query;
  const reshapes =
    grouped || distinct.length + orderBy.length + offset + windowsOf(query).length > 0 || limit < Infinity;
  if (reshapes || query.isBarrier || setFunctionsOf(query).length > 0) return false;
  return !locks && !modifies && from.items.length > 0 && !targets.some(isVolatile);
}

/** The columns of a range that is a query. Names may repeat in a select list, so later ones get a number. */
export function columnsOfQuery(alias: string, { outputs }: Query): ColumnReference[] {
  return outputs.map(({ name, expression: { type } }, at) => ({
    kind: "column",
    type,
    relation: alias,
    name: outputs.findIndex((other) => other.name === name) === at ? name : `${name}_${at}`,
  }));
}

export function ascending(expression: Expression): SortKey {
  return { expression, descending: false, nullsFirst: false };
}
