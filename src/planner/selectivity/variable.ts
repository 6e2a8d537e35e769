/** What is known of a column or expression, and the estimates that need no histogram. PostgreSQL 18's selfuncs.c. */
import type { ColumnStatistics, Index, IndexKey, Table } from "../../schema/catalog";
import { withoutCollate } from "../../expression/collation";
import type { Expression, Value } from "../../expression/expression";
import { compareValues } from "../../types/values";
import { clampRows, sum } from "../cost";
import { equal, hasOwnColumns } from "../expressions";
import { impliesAll } from "../implication";

const DEFAULT_NUM_DISTINCT = 200;

/** The rows whose share is being estimated. */
export interface Subject {
  examine: (expression: Expression) => Variable;
  /** Whether it differs among those rows. Anything else is as good as a constant, if an unknown one. */
  varies: (expression: Expression) => boolean;
}

export interface Variable {
  /** As its table's scan spells it. */
  expression: Expression;
  alias?: string;
  table?: Table;
  /** Of its range, before any condition. */
  rows: number;
  statistics: ColumnStatistics | undefined;
  unique: boolean;
}

/** The clauses decide which of the table's partial indexes apply. */
export function tableSubject(table: Table, clauses: Expression[]): Subject {
  const examine = (written: Expression): Variable => {
    const expression = withoutCollate(written);
    const isKey = (key: IndexKey): boolean => equal(key.expression, expression);
    // The statistics of a partial index are not those of the table.
    const analyzed = (index: Index): boolean => index.predicate.length === 0 && index.keys.some(isKey);
    const isColumn = expression.kind === "column" && expression.relation === undefined;
    return {
      expression,
      table,
      rows: table.statistics.rows,
      statistics: isColumn || table.indexes.some(analyzed) ? table.statistics.of(expression) : undefined,
      unique: table.indexes.some(
        (index) => index.unique && index.keys.every(isKey) && impliesAll(clauses, index.predicate),
      ),
    };
  };
  return { examine, varies: hasOwnColumns };
}

/** A snapshot has hidden its values, and kept only their order. */
export function isRanked({ statistics }: Variable): boolean {
  return statistics?.hidden?.kind === "ranked";
}

export function clampShare(share: number): number {
  return Math.min(1, Math.max(0, share));
}

export function nullShare({ statistics }: Variable): number {
  return statistics?.nullFraction ?? 0;
}

/** The share of all rows that hold a most common value which passes the test. */
export function commonShare({ statistics }: Variable, test: (value: Value) => boolean): number {
  return sum(statistics?.mostCommon.map(({ value, frequency }) => (test(value) ? frequency : 0)) ?? []);
}

/** The share of all rows that the histogram stands for. */
export function uncommonShare(variable: Variable): number {
  return 1 - nullShare(variable) - commonShare(variable, () => true);
}

/** Undefined where the planner has to guess. */
export function knownDistinct(variable: Variable): number | undefined {
  const { statistics, rows, unique, expression } = variable;
  const distinct = unique
    ? nullShare(variable) - 1
    : (statistics?.distinct ?? (expression.type.name === "bool" ? 2 : 0));
  if (distinct > 0) return clampRows(distinct);
  if (rows <= 0) return undefined;
  if (distinct < 0) return clampRows(-distinct * rows);
  return rows < DEFAULT_NUM_DISTINCT ? clampRows(rows) : undefined;
}

export function distinctValues(variable: Variable): number {
  return knownDistinct(variable) ?? DEFAULT_NUM_DISTINCT;
}

export function uncommonValues(variable: Variable): number {
  return distinctValues(variable) - (variable.statistics?.mostCommon.length ?? 0);
}

/** var_eq_const, or var_eq_non_const for a value that is not known yet. */
export function equalShare(variable: Variable, value: Value | undefined): number {
  const { statistics, rows, unique } = variable;
  if (value === null) return 0;
  if (unique && rows >= 1) return 1 / rows;
  if (!statistics) return 1 / distinctValues(variable);
  const { mostCommon } = statistics;
  if (value === undefined) {
    return Math.min((1 - nullShare(variable)) / distinctValues(variable), mostCommon[0]?.frequency ?? 1);
  }
  const sought = statistics.hidden?.standInOf(value) ?? value;
  const common = mostCommon.find((each) => compareValues(each.value, sought) === 0);
  if (common) return common.frequency;
  const share = clampShare(uncommonShare(variable)) / Math.max(1, uncommonValues(variable));
  return Math.min(share, mostCommon.at(-1)?.frequency ?? 1);
}
