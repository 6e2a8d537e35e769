/** Fetching rows by their ctid, as in PostgreSQL 18's tidpath.c and cost_tidscan. Omitted: Tid Range Scan. */
import type { Expression } from "../../expression/expression";
import { TID } from "../../types/tid";
import { cheapestFirst, qualCost } from "../cost";
import { collect, equal } from "../expressions";
import type { TidScan } from "../plan";
import { matchClauses, type IndexClause } from "./index-clauses";
import type { Relation, ScanPath } from "./relation";

const CTID: Expression = { kind: "column", name: "ctid", type: TID };

export function tidPaths({ table, alias, clauses, rows, settings }: Relation): ScanPath[] {
  const [match] = tidClauses(clauses);
  if (!match) return [];
  const { source, scanKeys } = match;
  const tids = scanKeys[0]!.kind === "equal" ? scanKeys[0]!.values.length : 1;
  const filter = clauses.filter((clause) => clause !== source);
  const { startup, perRow } = qualCost(filter, settings);
  const startupCost = startup + qualCost([source], settings).perRow;
  const cpuCost = tids * (settings.cpu_tuple_cost + perRow);
  const plan: TidScan = {
    type: "Tid Scan",
    table,
    alias,
    scanKeys,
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
  return tidClauses(clauses).length === 0 && collect("column", clauses).some((column) => equal(column, CTID));
}

function tidClauses(clauses: Expression[]): IndexClause[] {
  return matchClauses({ keys: [{ expression: CTID, descending: false, nullsFirst: false }] }, clauses).filter(
    ({ scanKeys: [key] }) => key!.kind === "equal" || (key!.kind === "runtime" && key!.operator === "="),
  );
}
