/** TABLESAMPLE, as in PostgreSQL 18's system.c, bernoulli.c and tsm_system_rows.c, with cost_samplescan. */
import type { Expression, Value } from "../../expression/expression";
import type { Table } from "../../schema/catalog";
import type { SampleScan, TableSample } from "../plan";
import { Unsupported } from "../../common/unsupported";
import { isConstant, withRunTimeConstants } from "../../expression/nodes";
import { castTo } from "../../expression/cast";
import { BOOL, FLOAT8 } from "../../types/types";
import { uniform } from "../../common/random";
import { blockOfTid } from "../../types/families/tid";
import { CTID } from "./tid";
import type { ScanPath, ScanRel } from "./scan-rel";
import { forHeap } from "../../schema/tablespace";
import { cheapestFirst, clampRows, qualCost } from "../cost";

const SAMPLE_SEED = 15;

export function tableSample(method: string, argument: Expression, table: Table): TableSample {
  if (!["system", "bernoulli", "system_rows"].includes(method))
    throw new Unsupported(`the tablesample method ${method} is not modelled`);
  const given = withRunTimeConstants(castTo(argument, FLOAT8));
  if (!isConstant(given)) throw new Unsupported("TABLESAMPLE is modelled only with a constant");
  const size = Number(given.value);
  if (method !== "system_rows" && !(size >= 0 && size <= 100))
    throw new Unsupported("sample percentage must be between 0 and 100");
  const share = method === "system_rows" ? Math.min(1, size / Math.max(1, table.statistics.rows)) : size / 100;
  const readsEveryBlock = method === "bernoulli";
  const isSampled = (tid: Value): boolean =>
    uniform(SAMPLE_SEED, readsEveryBlock ? Number(tid) : blockOfTid(Number(tid))) < share;
  const condition: Expression = { kind: "call", name: method, type: BOOL, args: [CTID, given], apply: isSampled };
  return { method, size, readsEveryBlock, share, condition };
}

/** A sampled table has no other path. */
export function sampleScan({ table, alias, clauses, rows, settings }: ScanRel, sample: TableSample): ScanPath {
  const { statistics } = table;
  const { seq_page_cost, random_page_cost } = forHeap(settings, table);
  const { startup, perRow } = qualCost(clauses, settings);
  const cpuCost = (settings.cpu_tuple_cost + perRow) * clampRows(statistics.rows * sample.share);
  const ioCost = sample.readsEveryBlock
    ? seq_page_cost * statistics.pages
    : random_page_cost * clampRows(statistics.pages * sample.share);
  const plan: SampleScan = {
    type: "Sample Scan",
    table,
    alias,
    sample,
    filter: cheapestFirst(clauses),
    startupCost: startup,
    totalCost: startup + cpuCost + ioCost,
    rows: clampRows(rows * sample.share),
    widthBytes: 0,
    disabledNodes: 0,
  };
  return { plan, order: [], cpuCost };
}
