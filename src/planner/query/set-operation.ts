/** UNION, INTERSECT, EXCEPT and recursive queries: transformSetOperationStmt in analyze.c. */
import type { Select, WithQuery } from "../../sql/syntax";
import { withQueries, type FromItem, type ParseState } from "./names";
import { appendRange, definedBy, namesOfQuery, wholeItem } from "./range";
import type { Query } from "./query";
import { Unsupported } from "../../common/unsupported";
import type { ColumnReference } from "../../expression/expression";
import { INT8 } from "../../types/types";
import { ITERATION_COLUMN } from "../plan";
import { clampRows } from "../cost";
import { cheapest } from "../path";

/** The default of recursive_worktable_factor: the planner's size for a work table, against the first term's. */
const WORK_TABLE_FACTOR = 10;

/** A UNION's rows still have their duplicates. */
export function bindSetOperation(select: Select, pstate: ParseState): FromItem {
  const { glob } = pstate;
  const { operator, all, left, right } = select.combines!;
  const terms = operator === "UNION" ? [left, right].flatMap((arm) => unionArms(arm, all)) : [left, right];
  const arms = terms.map((arm) => pstate.bindQuery(arm, pstate));
  checkWidths(operator, arms);
  if (operator === "UNION") return appendRange(arms, glob);
  const alias = glob.newAlias("setop");
  const command = `${operator === "EXCEPT" ? "Except" : "Intersect"}${all ? " All" : ""}` as const;
  return {
    tree: { kind: "setOperation", alias, command, arms: arms as [Query, Query] },
    names: definedBy(arms[0]!, alias, alias, glob),
  };
}

/** plan_union_children: a UNION inside another is merged into it, unless it removes duplicates that the other keeps. */
function unionArms(arm: Select, all: boolean): Select[] {
  const { combines, orderBy, limit, offset } = arm;
  const merges =
    combines?.operator === "UNION" &&
    (combines.all || !all) &&
    !limit &&
    !offset &&
    orderBy.length + arm.with.length === 0;
  return merges ? [combines.left, combines.right].flatMap((each) => unionArms(each, all)) : [arm];
}

function checkWidths(operator: string, arms: readonly Query[]): void {
  if (arms.some(({ outputs }) => outputs.length !== arms[0]!.outputs.length))
    throw new Unsupported(`each ${operator} query must have the same number of columns`);
}

/** A WITH query that reads itself. `around` is the state in which it was written. */
export function bindRecursion(cte: WithQuery, around: ParseState): Query {
  const { glob, bindQuery } = around;
  const { operator, all, left, right } = cte.select.combines ?? {};
  if (operator !== "UNION" || !left || !right)
    throw new Unsupported(
      `recursive query "${cte.name}" does not have the form non-recursive-term UNION [ALL] recursive-term`,
    );
  const pstate = withQueries(cte.select.with, around);
  const first = bindQuery(left, pstate);
  const alias = glob.newAlias("recursion");
  const iteration: ColumnReference = { kind: "column", type: INT8, name: ITERATION_COLUMN, relation: alias };
  const listRows = clampRows(WORK_TABLE_FACTOR * cheapest(glob.plan(first, false)).plan.rows);
  const workTable = (name: string): FromItem => {
    const own = glob.newAlias(name);
    const list = { type: "WorkTable Scan", listRows, values: new Map(), iteration, cteName: cte.name } as const;
    return { tree: { kind: "list", alias: own, args: [iteration], list }, names: namesOfQuery(name, own, first) };
  };
  const second = bindQuery(right, { ...pstate, ctes: [...pstate.ctes, { query: cte, pstate, workTable }] });
  checkWidths(operator, [first, second]);
  const command = all ? "Recursive Union All" : "Recursive Union";
  return wholeItem({
    tree: { kind: "setOperation", alias, command, arms: [first, second] },
    names: namesOfQuery(alias, alias, first),
  });
}
