/**
 * The statistics of a column or expression, and the estimates that need no histogram, from PostgreSQL 18's selfuncs.c.
 */
import type { ColumnStatistics, ExtendedStatistics, Index, IndexKey, Table } from "../../schema/catalog";
import { withoutCollate } from "../../expression/collation";
import type { Expression, Value } from "../../expression/expression";
import { compareValues } from "../../types/values";
import { clampRows, sum } from "../cost";
import { equal, hasOwnColumns, includes } from "../../expression/lists";
import { impliesAll } from "../implication";

const DEFAULT_NUM_DISTINCT = 200;

/** The rows whose selectivity is being estimated: those of one table, or of a whole query level. */
export interface SelectivityScope {
  /** examine_variable */
  examine: (expression: Expression) => VariableStatData;
  /** Whether the expression differs among those rows. Anything else is treated as a constant of unknown value. */
  varies: (expression: Expression) => boolean;
  extended?: readonly ExtendedStatistics[] | undefined;
  /** Policies hide some rows, so only a leakproof operator may be tried on the values in the statistics. */
  isRestricted?: boolean;
}

export interface VariableStatData {
  /** With its own table's columns unqualified. */
  expression: Expression;
  alias?: string;
  table?: Table;
  /** The tuples of its relation, before any condition. */
  rows: number;
  statistics: ColumnStatistics | undefined;
  unique: boolean;
}

/** The clauses decide which of the table's partial indexes apply. */
export function tableScope(table: Table, clauses: Expression[]): SelectivityScope {
  const { extended } = table.statistics;
  const examine = (written: Expression): VariableStatData => {
    const expression = withoutCollate(written);
    const isKey = (key: IndexKey): boolean => equal(key.expression, expression);
    // The statistics of a partial index are not those of the table.
    const analyzed = (index: Index): boolean => index.predicate.length === 0 && index.keys.some(isKey);
    const isColumn = expression.kind === "column" && expression.relation === undefined;
    return {
      expression,
      table,
      rows: table.statistics.rows,
      statistics:
        isColumn || table.indexes.some(analyzed) || extended?.some(({ keys }) => includes(keys, expression))
          ? table.statistics.of(expression)
          : undefined,
      unique: table.indexes.some(
        (index) => index.unique && index.keys.every(isKey) && impliesAll(clauses, index.predicate),
      ),
    };
  };
  return { examine, varies: hasOwnColumns, extended };
}

/** Whether a snapshot has hidden its values, and kept only their order. */
export function isRanked({ statistics }: VariableStatData): boolean {
  return statistics?.hidden?.kind === "ranked";
}

export function clampProbability(share: number): number {
  return Math.min(1, Math.max(0, share));
}

export function nullFractionOf({ statistics }: VariableStatData): number {
  return statistics?.nullFraction ?? 0;
}

/** The share of all rows that hold a most common value which passes the test. */
export function mcvSelectivity({ statistics }: VariableStatData, test: (value: Value) => boolean): number {
  return sum(statistics?.mostCommon.map(({ value, frequency }) => (test(value) ? frequency : 0)) ?? []);
}

/** The share of all rows that the histogram stands for. */
export function histogramFraction(variable: VariableStatData): number {
  return 1 - nullFractionOf(variable) - mcvSelectivity(variable, () => true);
}

/** get_variable_numdistinct, or undefined where that would return its default. */
export function knownDistinct(variable: VariableStatData): number | undefined {
  const { statistics, rows, unique, expression } = variable;
  const distinct = unique
    ? nullFractionOf(variable) - 1
    : (statistics?.distinct ?? (expression.type.name === "bool" ? 2 : 0));
  if (distinct > 0) return clampRows(distinct);
  if (rows <= 0) return undefined;
  if (distinct < 0) return clampRows(-distinct * rows);
  return rows < DEFAULT_NUM_DISTINCT ? clampRows(rows) : undefined;
}

export function distinctValues(variable: VariableStatData): number {
  return knownDistinct(variable) ?? DEFAULT_NUM_DISTINCT;
}

/** The distinct values that are not among the most common. */
export function uncommonValues(variable: VariableStatData): number {
  return distinctValues(variable) - (variable.statistics?.mostCommon.length ?? 0);
}

/** var_eq_const, or var_eq_non_const for a value that is not known yet. */
export function equalSelectivity(variable: VariableStatData, value: Value | undefined): number {
  const { statistics, rows, unique } = variable;
  if (value === null) return 0;
  if (unique && rows >= 1) return 1 / rows;
  if (!statistics) return 1 / distinctValues(variable);
  const { mostCommon } = statistics;
  if (value === undefined) {
    return Math.min((1 - nullFractionOf(variable)) / distinctValues(variable), mostCommon[0]?.frequency ?? 1);
  }
  const sought = statistics.hidden?.standInOf(value) ?? value;
  const common = mostCommon.find((each) => compareValues(each.value, sought) === 0);
  if (common) return common.frequency;
  const share = clampProbability(histogramFraction(variable)) / Math.max(1, uncommonValues(variable));
  return Math.min(share, mostCommon.at(-1)?.frequency ?? 1);
}
