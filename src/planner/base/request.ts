/** The input and the result of making the paths of one range table entry, whatever its kind. */
import type { Expression } from "../../expression/expression";
import type { Settings } from "../../settings/settings";
import type { PlannerInfo } from "../planner-info";
import type { Path } from "../path";
import type { WantedOrders } from "../pathkeys";
import type { Result } from "../plan";

export interface PathRequest {
  root: PlannerInfo;
  wanted: WantedOrders;
  /** Its own conditions, and any on parameters from the outer side of a nested loop. */
  clauses: Expression[];
  /** The columns that the nodes above need. */
  columns: Expression[];
  /** How often the scan is expected to run. */
  loops: number;
}

export interface BasePaths {
  paths: Path[];
  /** Those that the processes under a Gather can share. */
  partial: Path[];
  /** The rows before the conditions. */
  allRows: number;
}

/** A Result node that returns one row, or none if it is `empty`. */
export function resultPlan(settings: Settings, empty: boolean): Result {
  const totalCost = empty ? 0 : settings.cpu_tuple_cost;
  return {
    type: "Result",
    initPlans: [],
    empty,
    startupCost: 0,
    totalCost,
    rows: Number(!empty),
    widthBytes: 0,
    disabledNodes: 0,
  };
}

/** set_dummy_rel_pathlist: for a relation that is known to have no rows. */
export function dummyPaths({ settings }: PlannerInfo): BasePaths {
  return { paths: [{ plan: resultPlan(settings, true), order: [] }], partial: [], allRows: 0 };
}
