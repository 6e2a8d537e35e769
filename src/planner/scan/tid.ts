/** Fetching rows by their ctid, as in PostgreSQL 18's tidpath.c and cost_tidscan. Omitted: Tid Range Scan. */
import { matchComparison, type ScanKey } from "../../access/scan-key";
import type { Expression } from "../../expression/expression";
import { BOOL } from "../../types/types";
import { TID } from "../../types/families/tid";
import { cheapestFirst, qualCost } from "../cost";
import { collect, equal } from "../../expression/lists";
import type { TidScan } from "../plan";
import type { ScanRel, ScanPath } from "./scan-rel";

const CTID: Expression = { kind: "column", name: "ctid", type: TID };

export function tidPaths({ table, alias, clauses, rows, settings }: ScanRel): ScanPath[] {
  const source = clauses.find(matchTids);
  if (!source) return [];
  const scanKey = matchTids(source)!;
  const tids = scanKey.kind === "equal" ? scanKey.values.length : 1;
  const filter = clauses.filter((clause) => clause !== source);
  const { startup, perRow } = qualCost(filter, settings);
  const startupCost = startup + qualCost([source], settings).perRow;
  const cpuCost = tids * (settings.cpu_tuple_cost + perRow);
  const plan: TidScan = {
    type: "Tid Scan",
    table,
    alias,
    scanKeys: [scanKey],
    filter: cheapestFirst(filter),
    startupCost,
    totalCost: startupCost + cpuCost + tids * settings.random_page_cost,
    rows,
    widthBytes: 0,
    disabledNodes: 0,
  };
  return [{ plan, order: [], cpuCost }];
}

/** A range of ctids, or an array from a subquery, would give a scan that is not modelled. */
export function hasOtherTidClause(clauses: Expression[]): boolean {
  return !clauses.some(matchTids) && collect("column", clauses).some((column) => equal(column, CTID));
}

/** TidQualFromRestrictInfoList: `ctid = value`, `ctid IN (…)`, or an OR of equalities with constants. */
function matchTids(clause: Expression): ScanKey | undefined {
  if (clause.kind === "in")
    return !clause.negated && equal(clause.args[0], CTID)
      ? { key: 0, clause, kind: "equal", values: clause.values }
      : undefined;
  if (clause.kind === "or") {
    const arms = clause.args.map(matchTids);
    if (!arms.every((arm) => arm?.kind === "equal")) return undefined;
    const values = arms.flatMap((arm) => arm.values);
    return matchTids({ kind: "in", type: BOOL, negated: false, args: [CTID], values });
  }
  const isEquality = clause.kind === "comparison" && clause.operator === "=";
  return isEquality ? matchComparison({ expression: CTID }, 0, clause) : undefined;
}
