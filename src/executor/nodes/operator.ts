/**
 * What the executor knows of one type of plan node. Each node's file exports one of these, and operators.ts lists them.
 *
 * Tables are described, not stored, so an operator has two parts. `rows` says which rows the node returns, and costs
 * no simulated time. The Node from `init` passes on only counts of rows, and charges for the CPU time and the I/O.
 */
import type { Expression } from "../../expression/expression";
import type { Plan } from "../../planner/plan";
import type { TableScan } from "../../planner/plan-walk";
import type { Execution } from "../execution";
import type { PlanRows } from "../rows/plan-rows";
import type { Rows } from "../rows/rows";
import type { Tuplestore } from "./materialize/tuplestore";
import type { Node } from "./node";

export interface Operator<P extends Plan> {
  rows: (plan: P, planRows: PlanRows) => Rows;
  /** ExecInitNode for this type. */
  init: (plan: P, context: InitContext) => Node;
  /** The expressions that the node evaluates on each row of its input, not of its output. */
  inputExpressions?: (plan: P) => readonly Expression[];
}

export interface InitContext {
  execution: Execution;
  /** Initializes the node's inputs. */
  inputs: (...plans: Plan[]) => Node[];
  /** The stored rows of each CTE of the query, by name. */
  cteStores: Map<string, Tuplestore>;
}

/** The `rows` of a node that returns its input's rows unchanged. */
export function inputRows({ input }: { input: Plan }, { rowsOf }: PlanRows): Rows {
  return rowsOf(input);
}

/** The `rows` of any scan of a table. */
export function tableScanRows(plan: TableScan, planRows: PlanRows): Rows {
  const withSubPlans = plan.filter.filter((condition) => planRows.needsSubPlan(plan, condition));
  return planRows.filtered(planRows.tableRowsOf(plan), plan, withSubPlans);
}
