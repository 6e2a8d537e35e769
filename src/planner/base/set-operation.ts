/**
 * The paths of INTERSECT, EXCEPT and recursive queries: generate_nonunion_paths and generate_recursion_path in
 * PostgreSQL 18's prepunion.c, with create_setop_path and cost_recursive_union.
 */
import { ascending, columnsOfQuery, type Query, type RangeTblEntry } from "../query/query";
import type { BasePaths, PathRequest } from "./request";
import { subqueryScanNode } from "./subquery";
import type { Plan, RecursiveUnion, SetColumn, SetOp } from "../plan";
import { PlannerGlobal } from "../planner-global";
import { cheapest } from "../path";
import { sortNode } from "../upper/sort";
import { hashMemBytes, relationBytes } from "../cost";

/** cost_recursive_union takes a recursion to have this many iterations. */
export const GUESSED_ITERATIONS = 10;

type SetOperation = Extract<RangeTblEntry, { kind: "setOperation" }>;

export function setOperationPaths(range: SetOperation, request: PathRequest): BasePaths {
  const { alias, command } = range;
  const plans =
    command === "Recursive Union" || command === "Recursive Union All"
      ? [recursiveUnion(range, request.root.glob)]
      : setOps(range, command, request.root.glob);
  request.root.sizes.set(alias, { all: plans[0]!.rows, kept: plans[0]!.rows });
  const paths = plans.map((plan) => ({
    plan: request.clauses.length > 0 ? subqueryScanNode(alias, plan, request.clauses, request) : plan,
    order: [],
  }));
  return { paths, partial: [], allRows: plans[0]!.rows };
}

function outputsOf({ alias, arms: [first, second] }: SetOperation): SetColumn[] {
  return columnsOfQuery(alias, first).map(({ name }, at) => ({
    name,
    outer: first.outputs[at]!.expression,
    inner: second.outputs[at]!.expression,
  }));
}

function recursiveUnion(range: SetOperation, glob: PlannerGlobal): RecursiveUnion {
  const [outer, inner] = range.arms.map((arm) => cheapest(glob.plan(arm, false)).plan) as [Plan, Plan];
  const rows = outer.rows + GUESSED_ITERATIONS * inner.rows;
  return {
    type: "Recursive Union",
    alias: range.alias,
    all: range.command.endsWith("All"),
    outer,
    inner,
    outputs: outputsOf(range),
    startupCost: outer.startupCost,
    totalCost: outer.totalCost + GUESSED_ITERATIONS * inner.totalCost + glob.settings.cpu_tuple_cost * rows,
    rows,
    widthBytes: Math.max(outer.widthBytes, inner.widthBytes),
    disabledNodes: outer.disabledNodes + inner.disabledNodes,
  };
}

/** One that hashes the outer side's rows, and one that merges both sides in order. */
function setOps(range: SetOperation, command: SetOp["command"], glob: PlannerGlobal): SetOp[] {
  const { settings } = glob;
  const outputs = outputsOf(range);
  const sides = range.arms.map((arm) => {
    const keys = arm.outputs.map(({ expression }) => expression);
    const { plan } = cheapest(glob.plan(arm, false));
    const isFree = arm.limit === Infinity && arm.offset === 0 && !arm.distinctOn;
    const planOf = (changes: Partial<Query>): Plan => cheapest(glob.plan({ ...arm, ...changes }, false)).plan;
    return {
      Hashed: plan,
      Sorted: isFree ? planOf({ orderBy: keys.map(ascending) }) : sortNode(settings, plan, keys.map(ascending)),
      groups: isFree && !arm.grouped ? planOf({ orderBy: [], distinct: keys.map(ascending) }).rows : plan.rows,
    };
  });
  const [left, right] = sides as [(typeof sides)[0], (typeof sides)[0]];
  const rows = {
    Except: left.groups,
    "Except All": left.Hashed.rows,
    Intersect: Math.min(left.groups, right.groups),
    "Intersect All": Math.min(left.Hashed.rows, right.Hashed.rows),
  }[command];
  const overflows = relationBytes(left.groups, left.Hashed.widthBytes) > hashMemBytes(settings);
  return (["Hashed", "Sorted"] as const).map((strategy) => {
    const [outer, inner] = [left[strategy], right[strategy]];
    const reading =
      outer.totalCost + inner.totalCost + settings.cpu_operator_cost * (outer.rows + inner.rows) * outputs.length;
    const isDisabled = strategy === "Hashed" && (overflows || !settings.enable_hashagg);
    return {
      type: "SetOp",
      command,
      strategy,
      outer,
      inner,
      outputs,
      startupCost: strategy === "Hashed" ? reading : outer.startupCost + inner.startupCost,
      totalCost: reading + settings.cpu_operator_cost * rows,
      rows,
      widthBytes: outer.widthBytes,
      disabledNodes: outer.disabledNodes + inner.disabledNodes + Number(isDisabled),
    };
  });
}
