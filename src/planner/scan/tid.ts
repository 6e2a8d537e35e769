/** Fetching rows by their ctid, as in PostgreSQL 18's tidpath.c, cost_tidscan and cost_tidrangescan. */
import { arrayLength, matchArray, matchComparison, type ScanKey } from "../../access/scan-key";
import type { Expression } from "../../expression/expression";
import { BOOL } from "../../types/types";
import { TID } from "../../types/families/tid";
import { cheapestFirst, qualCost } from "../cost";
import { equal, includes } from "../../expression/lists";
import type { TidRangeScan, TidScan } from "../plan";
import type { ScanPath, ScanRel } from "./scan-rel";
import { selectivity } from "../selectivity/clauses";
import { forHeap } from "../../schema/tablespace";

export const CTID: Expression = { kind: "column", name: "ctid", type: TID };

export function tidPaths(relation: ScanRel): ScanPath[] {
  return [...tidScans(relation), ...tidRangeScans(relation)];
}

function tidScans({ table, alias, clauses, rows, settings }: ScanRel): ScanPath[] {
  const source = clauses.find(matchTids);
  if (!source) return [];
  const scanKey = matchTids(source)!;
  const tids = arrayLength(scanKey);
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

/** The first page is read at random, and the others in sequence. */
function tidRangeScans(relation: ScanRel): ScanPath[] {
  const { table, alias, clauses, rows, settings } = relation;
  const scanKeys = clauses
    .flatMap((clause) => matchComparison({ expression: CTID }, 0, clause) ?? [])
    .filter((key) => key.kind === "bound");
  if (scanKeys.length === 0) return [];
  const bounds = scanKeys.map(({ clause }) => clause);
  const filter = clauses.filter((clause) => !includes(bounds, clause));
  const share = selectivity(relation, bounds);
  const { seq_page_cost, random_page_cost } = forHeap(settings, table);
  const { startup, perRow } = qualCost(filter, settings);
  const startupCost = startup + qualCost(bounds, settings).perRow;
  const cpuCost = share * table.statistics.rows * (settings.cpu_tuple_cost + perRow);
  const pages = Math.max(1, Math.ceil(share * table.statistics.pages));
  const plan: TidRangeScan = {
    type: "Tid Range Scan",
    table,
    alias,
    scanKeys,
    filter: cheapestFirst(filter),
    startupCost,
    totalCost: startupCost + cpuCost + random_page_cost + (pages - 1) * seq_page_cost,
    rows,
    widthBytes: 0,
    disabledNodes: 0,
  };
  return [{ plan, order: [], cpuCost }];
}

/** TidQualFromRestrictInfoList: `ctid = value`, `ctid IN (…)`, `ctid = ANY (…)`, or an OR of equalities with constants. */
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
  return (isEquality ? matchComparison : matchArray)({ expression: CTID }, 0, clause);
}
