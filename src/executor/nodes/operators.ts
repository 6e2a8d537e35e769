/** Every type of plan node, grouped as the folders are. The compiler checks that none is missing. */
import type { Plan } from "../../planner/plan";
import { bitmapHeapScan } from "./scan/bitmap-heap-scan";
import { append } from "./control/append";
import { limit } from "./control/limit";
import { lockRows } from "./control/lock-rows";
import { mergeAppend } from "./control/merge-append";
import { modifyTable } from "./control/modify-table";
import { result } from "./control/result";
import { gather } from "./control/gather";
import { indexScan } from "./scan/index-scan";
import { hash } from "./join/hash";
import { hashJoin } from "./join/hash-join";
import { mergeJoin } from "./join/merge-join";
import { nestedLoop } from "./join/nested-loop";
import { aggregate } from "./materialize/aggregate";
import { incrementalSort } from "./materialize/incremental-sort";
import { material } from "./materialize/material";
import { memoize } from "./materialize/memoize";
import { sort } from "./materialize/sort";
import { windowAgg } from "./materialize/window-agg";
import type { Operator } from "./operator";
import { cteScan } from "./scan/cte-scan";
import { seqScan } from "./scan/seq-scan";
import { subqueryScan } from "./scan/subquery-scan";
import { tidScan } from "./scan/tid-scan";
import { valuesScan } from "./scan/values-scan";
import { projectSet } from "./control/project-set";
import { utility } from "./control/utility";
import { setOp } from "./control/set-op";
import { recursiveUnion, workTableScan } from "./control/recursive-union";
import { blockScan } from "./scan/block-scan";
import { functionScan } from "./scan/function-scan";

const OPERATORS: { [Type in Plan["type"]]: Operator<Plan & { type: Type }> } = {
  Result: result,
  ModifyTable: modifyTable,
  Utility: utility,
  Maintenance: utility,
  Append: append,
  "Merge Append": mergeAppend,
  Gather: gather,
  "Gather Merge": gather,
  LockRows: lockRows,
  Limit: limit,
  ProjectSet: projectSet,
  SetOp: setOp,
  "Recursive Union": recursiveUnion,

  "Seq Scan": seqScan,
  "Index Scan": indexScan,
  "Index Only Scan": indexScan,
  "Bitmap Heap Scan": bitmapHeapScan,
  "Tid Scan": tidScan,
  "Tid Range Scan": blockScan,
  "Sample Scan": blockScan,
  "Subquery Scan": subqueryScan,
  "CTE Scan": cteScan,
  "Values Scan": valuesScan,
  "Function Scan": functionScan,
  "WorkTable Scan": workTableScan,

  "Nested Loop": nestedLoop,
  "Merge Join": mergeJoin,
  "Hash Join": hashJoin,
  Hash: hash,

  Materialize: material,
  Memoize: memoize,
  Sort: sort,
  "Incremental Sort": incrementalSort,
  Aggregate: aggregate,
  Group: aggregate,
  Unique: aggregate,
  WindowAgg: windowAgg,
};

export function operatorOf(plan: Plan): Operator<Plan> {
  return OPERATORS[plan.type] as Operator<Plan>;
}
