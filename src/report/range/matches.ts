/** How far the count of rows that pass a scan's conditions may be from the simulated one. */
import { placed } from "../../data/hidden/values";
import { countDistinct, nonNullRows, ranksOf } from "../../data/layout/column";
import { existingValue, namedValue } from "../../data/matching";
import { deparse } from "../../expression/deparse";
import { operands, type Expression, type Value } from "../../expression/expression";
import { likePattern } from "../../expression/like-prefix";
import { hasOwnColumns, includes, isEquality } from "../../expression/lists";
import { subexpressions } from "../../expression/tree";
import { sum } from "../../planner/cost";
import { SUBPLAN } from "../../planner/plan";
import { selectivity } from "../../planner/selectivity/clauses";
import { tableScope } from "../../planner/selectivity/variable";
import type { ForeignKey, Table } from "../../schema/catalog";
import { SAMPLE_ROWS } from "../../sources/analyze";
import {
  combined,
  DEVIATIONS,
  EXACT,
  exactly,
  hull,
  LEAST_COUNT,
  plus,
  poisson,
  relativeTo,
  times,
  within,
  type Interval,
  type Uncertainty,
} from "./interval";
import {
  hiddenUnknown,
  IMPORT,
  knownColumns,
  leastKnown,
  MEASURE,
  namesOf,
  unknownOf,
  type KnownColumn,
} from "./knowledge";
import { isSearched } from "../../executor/expressions/hidden-values";
import { foundBy } from "../../data/search/searchable";

/** Conditions of one scan, and what the simulation found for them. */
export interface Search {
  table: Table;
  conditions: readonly Expression[];
  /** Those that the rows have passed already. */
  given: readonly Expression[];
  loops: number;
  /** The rows that pass, in all the loops. */
  rows: number;
}

/** How far a snapshot's model of dependence is off, 19 times in 20. Fitted: see docs/ranges.md. */
export const DEPENDENCE_ERROR = 1.25;
/** A histogram does not tell how values lie within a bucket. Their density is taken to be within a third of even. */
const BUCKET_ERROR = 1 / 3;

const FEW_LOOKUPS = 4;

export function shareOf(table: Table, conditions: readonly Expression[]): number {
  return Math.max(selectivity(tableScope(table, []), conditions), LEAST_COUNT / Math.max(1, table.statistics.rows));
}

export function matchUncertainties(search: Search): Uncertainty[] {
  const { table, conditions, given } = search;
  if (conditions.length === 0 || (given.length === 0 && isUniqueLookup(table, conditions))) return [];
  const groups = byColumn(table, conditions);
  return [...groups.flatMap((group) => groupUncertainties(search, group)), ...jointUncertainties(search, groups)];
}

export function isUniqueLookup(table: Table, conditions: readonly Expression[]): boolean {
  const fixed = conditions.filter(isEquality).map(({ args }) => args[0]);
  return table.uniqueKeys.some((key) => key.every((part) => includes(fixed, part)));
}

/** A join on the columns of a foreign key looks up combinations that exist. */
function isForeignKeyLookup({ foreignKeys }: Table, conditions: readonly Expression[]): boolean {
  const joined = conditions.flatMap((condition) => {
    const [operand, other] = isEquality(condition) ? condition.args : [];
    return operand?.kind === "column" && other?.kind === "column" ? [operand.name] : [];
  });
  const isKey = ({ columns }: ForeignKey): boolean =>
    columns.length === conditions.length && columns.every((name) => joined.includes(name));
  return foreignKeys.some(isKey);
}

/** The simulator cannot try it on the rows, and keeps as many as the planner guesses. */
export function whyGuessed(table: Table, condition: Expression): Uncertainty["unknown"] | undefined {
  const fact = `how many rows pass ${deparse(condition)}`;
  if (isSearched(table, condition)) return undefined;
  for (const part of subexpressions(condition).filter(hasOwnColumns)) {
    const isCall = part.kind === "call" && part.name !== SUBPLAN && !table.data.column(part);
    const bound = part.kind === "comparison" && /^[<>]=?$/.test(part.operator) ? part.args[1] : undefined;
    for (const known of isCall || bound ? knownColumns(table, operands(part)) : []) {
      const { hidden, fidelity, quantile } = known.column;
      const isPlaced = !isCall && (bound?.kind !== "constant" || placed(hidden, "<", bound.value) !== undefined);
      if (hidden?.kind === "ranked" && !isPlaced) return hiddenUnknown(fact, known);
      if (isCall && fidelity === "sampled" && typeof quantile(0) === "string") return unknownOf(fact, known.values);
    }
    if (isCall && !part.apply && !(part.definition && part.args.length > part.definition.arity))
      return { fact, remedy: MEASURE };
  }
  return undefined;
}

/** Conditions on the same columns, such as the two ends of a range, are judged together. */
function byColumn(table: Table, conditions: readonly Expression[]): Expression[][] {
  const groups = new Map<string, Expression[]>();
  for (const condition of conditions) {
    const key = namesOf(knownColumns(table, [condition]));
    groups.set(key, [...(groups.get(key) ?? []), condition]);
  }
  return [...groups.values()];
}

function groupUncertainties(search: Search, group: readonly Expression[]): Uncertainty[] {
  const { table } = search;
  const searched = group.filter((condition) => isSearched(table, condition));
  if (searched.length > 0) {
    const others = group.filter((condition) => !searched.includes(condition));
    return [
      ...searched.map((condition) => searchUncertainty(table, condition)),
      ...(others.length > 0 ? groupUncertainties(search, others) : []),
    ];
  }
  const columns = knownColumns(table, group);
  const knowledge = leastKnown(columns.map(({ values }) => values));
  const guessed = group.map((condition) => whyGuessed(table, condition)).find((unknown) => unknown);
  if (!guessed && knowledge.kind === "computed") return [];
  const share = shareOf(table, group);
  const anything = { low: 0, high: 1 / share };
  if (guessed) {
    // The planner tries a pattern on the histogram's bounds, which are a small sample of the values.
    const [only] = columns;
    const isTried = group.every((condition) => condition.kind === "call" && likePattern(condition));
    const tried = isTried && only && !only.column.hidden ? table.statistics.of(only.reference)?.histogram.length : 0;
    return [{ unknown: guessed, factor: tried ? poisson(share * tried) : anything }];
  }
  const fact = `how many rows pass ${group.map((condition) => deparse(condition)).join(" and ")}`;
  const [known] = columns as [KnownColumn];
  const unknown = unknownOf(fact, knowledge, `${known.name} distinct=1000`);
  if (knowledge.kind === "assumed") return [{ unknown, factor: anything }];

  const [first] = group as [Expression];
  const isPlain = operands(first)[0]?.kind === "column" && columns.length === 1;
  const sought = isPlain ? soughtValues(first) : undefined;
  if (sought) {
    const isHidden = known.column.hidden?.kind === "ranked" && sought.some((value) => !isListed(known, value));
    return [{ unknown: isHidden ? hiddenUnknown(fact, known) : unknown, factor: valuesFactor(known, sought) }];
  }
  if (isPlain && isEquality(first)) {
    const skew = unknownOf(`how common the values are that are looked up in ${known.name}`, knowledge);
    const factor = skewFactor(known, search.loops);
    if (knowledge.kind !== "sample" || search.conditions.length > 1 || search.given.length > 0)
      return [{ unknown: skew, factor }];
    // The simulation may have looked up a rarer value than the real one, or one that the table lacks.
    const typicalRows = (search.loops * nonNullRows(known.column)) / Math.max(1, countDistinct(known.column));
    const ofTypical =
      search.loops > FEW_LOOKUPS ? factor : relativeTo(search.rows, times(exactly(typicalRows), factor));
    return [{ unknown: skew, factor: hull(factor, ofTypical) }];
  }
  const buckets = table.statistics.of(known.reference)?.histogram.length ?? 0;
  // A range within one bucket is known as well as the bucket, but for how the values lie in it.
  const counted = first.kind === "nullTest" || buckets < 2 ? share : Math.max(share, 1 / buckets);
  const factor = combined(samplingNoise(known, counted), within(1 + BUCKET_ERROR * (1 - share / counted)));
  return [{ unknown: unknownOf(fact, knowledge), factor }];
}

function searchUncertainty(table: Table, condition: Expression): Uncertainty {
  const { rows, least, most, isPlaced } = foundBy(table.data, condition)!;
  const unknown = { fact: `how many rows pass ${deparse(condition)}`, remedy: isPlaced ? MEASURE : IMPORT };
  return { unknown, factor: hull(EXACT, relativeTo(rows.size, { low: least, high: most })) };
}

function soughtValues(condition: Expression): Value[] | undefined {
  if (condition.kind === "in") return condition.negated ? undefined : condition.values;
  return isEquality(condition) && condition.args[1].kind === "constant" ? [condition.args[1].value] : undefined;
}

function isListed({ column, values }: KnownColumn, value: Value): boolean {
  const { hidden } = column;
  if (hidden) return hidden.standInOf(value) !== undefined;
  return values.kind === "statistics" && values.common.has(value);
}

/** Of a long list, so many values stand for the rest. */
const JUDGED_VALUES = 32;

function valuesFactor(known: KnownColumn, sought: readonly Value[]): Interval {
  const { column, values, table, reference } = known;
  const frequencies = table.statistics.of(reference)?.mostCommon.map(({ frequency }) => frequency) ?? [];
  let [simulated, bounds] = [0, exactly(0)];
  for (const value of sought.slice(0, JUDGED_VALUES)) {
    const { from, to } = ranksOf(column, existingValue(column, namedValue(column, value)));
    const rows = to - from;
    const sampled = times(exactly(rows), samplingNoise(known, rows / column.rows));
    const boundsOf = (): Interval => {
      if (values.kind === "sample" && (column.hidden?.kind !== "ranked" || isListed(known, value))) {
        const [low, high] = values.rowsPerValue(Math.min(from, column.rows - 1));
        return low === high ? sampled : { low, high };
      }
      if (isListed(known, value)) return sampled;
      // ANALYZE lists the values that stand out. Any other is rarer than those, and with none all are much alike.
      if (frequencies.length === 0) return times(exactly(rows), rows > 1 ? poisson(rows) : EXACT);
      return { low: Math.min(1, rows), high: column.rows * Math.min(...frequencies) };
    };
    [simulated, bounds] = [simulated + rows, plus(bounds, boundsOf())];
  }
  return hull(EXACT, relativeTo(simulated, bounds));
}

/** The values that a join looks up may be the most common ones, or the rarest. The more they are, the less it matters. */
function skewFactor({ table, reference, values }: KnownColumn, loops: number): Interval {
  const statistics = table.statistics.of(reference);
  if (!statistics || statistics.mostCommon.length === 0) return EXACT;
  const { distinct, nullFraction, mostCommon } = statistics;
  const count = Math.max(mostCommon.length, distinct < 0 ? -distinct * table.statistics.rows : distinct);
  const mean = (1 - nullFraction) / count;
  // Of many equally common values, some stand out in ANALYZE's sample by luck.
  const luck = table.statistics.rows > SAMPLE_ROWS ? DEVIATIONS / Math.sqrt(SAMPLE_ROWS) : 0;
  const frequencies = mostCommon
    .map(({ frequency }) => Math.max(Math.min(mean, frequency), frequency - luck * Math.sqrt(frequency)) / mean)
    .sort((a, b) => b - a);
  const others = count - frequencies.length;
  const uncommon = others > 0 ? Math.max(0, count - sum(frequencies)) / others : frequencies.at(-1)!;
  const lookups = Math.min(count, Math.max(1, Math.round(loops)));
  if (values.kind === "sample") {
    const variance = (sum(frequencies.map((each) => each ** 2)) + others * uncommon ** 2) / count - 1;
    return within(1 + DEVIATIONS * Math.sqrt((Math.max(0, variance) * (1 - lookups / count)) / lookups));
  }
  const heaviest = sum(frequencies.slice(0, lookups)) + Math.max(0, lookups - frequencies.length) * uncommon;
  return hull(EXACT, { low: uncommon, high: heaviest / lookups });
}

/** The error of a share that was counted in a sample. */
function samplingNoise({ values, column }: KnownColumn, share: number): Interval {
  const sampled = values.kind === "sample" ? values.share : Math.min(1, SAMPLE_ROWS / column.rows);
  return sampled >= 1 ? EXACT : poisson((share * column.rows * sampled) / (1 - sampled));
}

/** Whether the rows that pass one condition pass the others, and what chance does to their count. */
function jointUncertainties({ table, conditions, given, rows, loops }: Search, groups: Expression[][]): Uncertainty[] {
  const columns = knownColumns(table, [...given, ...conditions]);
  const knowledge = leastKnown(columns.map(({ values }) => values));
  if (knowledge.kind === "computed") {
    const random = knownColumns(table, conditions).filter(({ column }) => column.random);
    const unknown = unknownOf(`which values were drawn for ${namesOf(random)}`, knowledge);
    return random.length > 0 ? [{ unknown, factor: poisson(rows) }] : [];
  }
  if (given.length === 0 && isForeignKeyLookup(table, conditions)) return [];
  const parts = given.length > 0 ? [given, ...groups] : groups;
  if (parts.length < 2 || columns.length < 2) return [];
  const unknown = unknownOf(`how ${namesOf(columns)} depend on each other`, knowledge);
  if (knowledge.kind === "sample")
    return [{ unknown, factor: hull(within(DEPENDENCE_ERROR), poisson(rows * knowledge.share)) }];
  // Fréchet's bounds: the conditions may overlap as little as their shares allow, or as much.
  const shares = parts.map((part) => shareOf(table, part));
  const bounds = { low: Math.max(0, sum(shares) - shares.length + 1), high: Math.min(...shares) };
  return [{ unknown, factor: hull(EXACT, relativeTo(rows, times(bounds, exactly(table.statistics.rows * loops)))) }];
}
