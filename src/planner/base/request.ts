/** What is asked of a range when its paths are made. */
import type { Expression } from "../../expression/expression";
import type { Settings } from "../../settings/settings";
import { Level } from "../level";
import type { Path } from "../path";
import type { WantedOrders } from "../pathkeys";
import type { Result } from "../plan";

export interface Request {
  level: Level;
  wanted: WantedOrders;
  /** Its own conditions, and any on parameters from the outer side of a nested loop. */
  clauses: Expression[];
  /** The columns that the nodes above need. */
  columns: Expression[];
  loops: number;
}

export interface Offer {
  paths: Path[];
  /** Those that the processes under a Gather can share. */
  partial: Path[];
  /** The rows before the conditions. */
  allRows: number;
}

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

export function nothing({ settings }: Level): Offer {
  return { paths: [{ plan: resultPlan(settings, true), order: [] }], partial: [], allRows: 0 };
}
