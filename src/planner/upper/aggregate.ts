/** Aggregate, Group and Unique nodes with their costs: cost_agg and cost_group in PostgreSQL 18's costsize.c. */
import type { Expression } from "../../expression/expression";
import { expressionKey } from "../../expression/tree";
import { defaultWidthBytes, typeStorage } from "../../types/types";
import { BLOCK_BYTES } from "../../settings/profile";
import type { Settings } from "../../settings/settings";
import { hashMemBytes, nextPowerOfTwo, qualCost, relationBytes, sum } from "../cost";
import type { Aggregate, Plan } from "../plan";
import type { AggregateCall } from "../query/query";
import { align } from "../../data/heap/tuple";

/** A hash table's entry and the header of its tuple; the slot for one state; the header of an allocation. */
const ENTRY_BYTES = 16 + 16;
const STATE_SLOT_BYTES = 16;
const CHUNK_HEADER_BYTES = 8;

const HASHAGG_PARTITION_FACTOR = 1.5;
const HASHAGG_MIN_PARTITIONS = 4;
const HASHAGG_MAX_PARTITIONS = 1024;

export interface Grouping {
  keys: Expression[];
  aggregates: AggregateCall[];
  groups: number;
  partialMode?: Aggregate["partialMode"];
}

/** The transition state of an aggregate, from pg_aggregate. Calls with the same `kind` and the same input share one. */
interface State {
  kind: string;
  bytes: number;
  hasFinal: boolean;
}

/**
 * Tells an aggregate's state from its name and the type of its input. `bytes` is what the state takes outside the hash
 * entry.
 */
function stateOf({ name, type, args }: AggregateCall): State {
  const input = args[0]?.type.name ?? "";
  const isStatistical = /^(stddev|var|corr|covar|regr_(?!count))/.test(name);
  if (name === "avg" || isStatistical || (name === "sum" && /^(int8|numeric|interval)$/.test(input))) {
    const kind = isStatistical || input.startsWith("float") ? "moments" : "sum and count";
    return { kind, bytes: input === "numeric" || (isStatistical && input === "int8") ? 128 : 48, hasFinal: true };
  }
  // A state that grows is given a memory context of its own.
  if (name.endsWith("_agg")) return { kind: name, bytes: BLOCK_BYTES, hasFinal: true };
  const { lengthBytes } = typeStorage(type);
  const byValue = lengthBytes > 0 && lengthBytes <= 8;
  return { kind: name, bytes: byValue ? 0 : align(defaultWidthBytes(type)) + STATE_SLOT_BYTES, hasFinal: false };
}

function inputsOf({ args, filter }: AggregateCall): Expression[] {
  return filter ? [...args, filter] : args;
}

/** One call for each state that is kept. */
function transitions(aggregates: AggregateCall[]): AggregateCall[] {
  return [...new Map(aggregates.map((call) => [expressionKey({ ...call, name: stateOf(call).kind }), call])).values()];
}

/** Group and Unique only compare each row with the one before. */
export function adjacentGroups(
  settings: Settings,
  type: "Group" | "Unique",
  input: Plan,
  { keys, groups, partialMode }: Grouping,
): Aggregate {
  return {
    type,
    strategy: "Sorted",
    partialMode,
    input,
    groupKeys: keys,
    aggregates: [],
    having: [],
    startupCost: input.startupCost,
    totalCost: input.totalCost + settings.cpu_operator_cost * input.rows * keys.length,
    rows: groups,
    widthBytes: input.widthBytes,
    disabledNodes: input.disabledNodes,
  };
}

/** An Aggregate node with the costs of cost_agg. HAVING and the select list are added later. */
export function aggregate(
  settings: Settings,
  strategy: Exclude<Aggregate["strategy"], "Mixed">,
  input: Plan,
  grouping: Grouping,
): Aggregate {
  const { keys, aggregates, groups, partialMode } = grouping;
  const { cpu_operator_cost, cpu_tuple_cost } = settings;
  const states = transitions(aggregates);
  const { startup, perRow } = qualCost(partialMode === "Finalize" ? [] : states.flatMap(inputsOf), settings);
  const inputAndTransitionCost =
    input.totalCost + startup + (perRow + cpu_operator_cost * (states.length + keys.length)) * input.rows;
  const finalCost =
    cpu_operator_cost *
    aggregates.filter(
      (call) => stateOf(call).hasFinal && (partialMode !== "Partial" || stateOf(call).kind !== "moments"),
    ).length *
    groups;
  const spill = strategy === "Hashed" ? spillCost(settings, input, states, groups) : { writing: 0, reading: 0 };
  return {
    type: "Aggregate",
    strategy,
    partialMode,
    input,
    groupKeys: keys,
    aggregates,
    having: [],
    startupCost: {
      Plain: inputAndTransitionCost + finalCost,
      Sorted: input.startupCost,
      Hashed: inputAndTransitionCost + spill.writing,
    }[strategy],
    totalCost: inputAndTransitionCost + finalCost + cpu_tuple_cost * groups + spill.writing + spill.reading,
    rows: groups,
    widthBytes: input.widthBytes,
    disabledNodes: input.disabledNodes + Number(strategy === "Hashed" && !settings.enable_hashagg),
  };
}

/** Groups that do not fit in memory send the input through temporary files, at twice the cost of a sort's pages. */
function spillCost(
  settings: Settings,
  input: Plan,
  states: AggregateCall[],
  groups: number,
): { writing: number; reading: number } {
  const stateBytes = sum(states.map((call) => stateOf(call).bytes));
  const allocatedBytes = stateBytes > 0 ? CHUNK_HEADER_BYTES + nextPowerOfTwo(stateBytes) : 0;
  const entryBytes = ENTRY_BYTES + align(input.widthBytes) + STATE_SLOT_BYTES * states.length + allocatedBytes;
  const depth = spillDepth(hashMemBytes(settings), entryBytes, groups);
  const pages = (2 * depth * relationBytes(input.rows, input.widthBytes)) / BLOCK_BYTES;
  return {
    writing: pages * settings.random_page_cost + 2 * depth * input.rows * settings.cpu_tuple_cost,
    reading: pages * settings.seq_page_cost,
  };
}

/** hash_agg_set_limits: how often a row is written out. Each partition's buffer takes memory from the table. */
function spillDepth(memoryBytes: number, entryBytes: number, groups: number): number {
  if (groups * entryBytes <= memoryBytes) return 0;
  const wanted = 1 + (HASHAGG_PARTITION_FACTOR * groups * entryBytes) / memoryBytes;
  const affordable = Math.min(wanted, memoryBytes / 4 / BLOCK_BYTES - 1, HASHAGG_MAX_PARTITIONS);
  const partitions = nextPowerOfTwo(Math.floor(Math.max(HASHAGG_MIN_PARTITIONS, affordable)));
  const tableBytes = Math.max(memoryBytes - (partitions + 1) * BLOCK_BYTES, 0.75 * memoryBytes);
  const batches = Math.ceil(groups / Math.max(1, Math.floor(tableBytes / entryBytes)));
  return Math.ceil(Math.log(batches) / Math.log(partitions));
}
