/**
 * Asks a table's description which rows pass a condition and what values a key has. Where the description cannot tell,
 * it guesses, and records the assumption for the report.
 */
import type { Assumption } from "../../common/assumption";
import type { Table } from "../../schema/catalog";
import { deriveOrGuess } from "../../data/derive/guess";
import type { Column } from "../../data/layout/column";
import { seedOf } from "../../common/random";
import type { RowSet } from "../../data/layout/row-set";
import { memoize } from "../../common/lazy";
import { matching } from "../../data/matching";
import { deparse } from "../../expression/deparse";
import type { Expression } from "../../expression/expression";
import { likePattern } from "../../expression/like-prefix";
import { equal } from "../../expression/lists";
import { expressionKey, rewrite, subexpressions } from "../../expression/tree";
import { selectivity } from "../../planner/selectivity/clauses";
import { tableScope } from "../../planner/selectivity/variable";
import { areRecognized, hiddenAssumptions, isSearched, withoutHiddenOperands } from "./hidden-values";
import type { RowSetCache } from "../rows/row-set-cache";
import { isConstant } from "../../expression/nodes";
import { applyOperator } from "../../expression/operators";

/** Bounds the memory of a loop whose parameters never repeat. */
const REMEMBERED_CONDITIONS = 256;

export class DataReader {
  readonly assumptions = new Map<string, Assumption>();
  private readonly derived = memoize((table: Table) => memoize((key: Expression) => derive(table, key), expressionKey));

  /** A loop's parameters often repeat. Only pure sets are kept, since the others may list their rows. */
  private readonly known = memoize<Table, Map<string, RowSet>>(() => new Map());

  constructor(private readonly cache: RowSetCache) {}

  assume(assumption: Assumption): void {
    this.assumptions.set(assumption.text, assumption);
  }

  /**
   * The row versions that pass, dead ones included. A condition that cannot be evaluated keeps the planner's estimate.
   */
  versions(table: Table, written: readonly Expression[]): RowSet {
    const [known, key] = [this.known(table), written.map(expressionKey).join()];
    if (known.size > REMEMBERED_CONDITIONS) known.clear();
    const rows = known.get(key) ?? this.findVersions(table, written);
    if (rows.isPure) known.set(key, rows);
    return rows;
  }

  private findVersions(table: Table, written: readonly Expression[]): RowSet {
    const conditions = written.map((condition) =>
      withoutHiddenOperands(table, asEstimated(table, withLists(condition))),
    );
    for (const assumption of conditions.flatMap((each) => hiddenAssumptions(table, each))) this.assume(assumption);
    for (const part of conditions.flatMap(subexpressions)) this.noteLookup(table, part);
    const rows = matching(table.data, conditions, (condition) =>
      this.guess(condition, selectivity(tableScope(table, []), [condition])),
    );
    return this.cache.reuse(table, conditions, rows);
  }

  /** The live rows that pass. */
  matching(table: Table, conditions: readonly Expression[]): RowSet {
    const [versions, { dead }] = [this.versions(table, conditions), table.data];
    return dead ? versions.where((row) => !dead.has(row)) : versions;
  }

  /** The values of a key to group, sort or join by. */
  column(table: Table, key: Expression): Column {
    const known = table.data.column(key);
    if (known) return known;
    const column = this.derived(table)(key);
    for (const assumption of column.assumptions) this.assume(assumption);
    return column;
  }

  /** Notes that a condition is taken to keep this share of the rows, and returns it. */
  guess(condition: Expression, share: number): number {
    const percent = (100 * share).toLocaleString("en-US", { maximumSignificantDigits: 2 });
    const text = `${deparse(condition)} cannot be evaluated, and is taken to keep ${percent}% of the rows at random.`;
    this.assume({ text, source: "the planner's estimate" });
    return share;
  }

  noteStandIns(key: Expression, column: Column | undefined): void {
    if ((column?.fidelity ?? "derived") === "derived") return;
    const text = `The exact values of ${deparse(key)} are not known, so each one looked up is taken to be a typical one that exists.`;
    this.assume({ text, source: "the query" });
  }

  private noteLookup(table: Table, part: Expression): void {
    if (part.kind !== "in" && (part.kind !== "comparison" || part.operator !== "=")) return;
    const column = table.data.column(part.args[0]);
    if (!areRecognized(column, part)) this.noteStandIns(part.args[0], column);
  }
}

/**
 * The text that is invented between a histogram's bounds has no words in it, so the bounds say more of a pattern. But
 * an index on the column must find the same rows.
 */
function asEstimated(table: Table, condition: Expression): Expression {
  const pattern = condition.kind === "call" ? likePattern(condition) : undefined;
  if (!pattern || condition.kind !== "call" || isSearched(table, condition)) return condition;
  const [operand] = condition.args as [Expression];
  const column = table.data.column(operand);
  if (!column?.evidence || !column.random || column.hidden) return condition;
  const isIndexed = table.indexes.some(({ keys }) => keys.some((key) => equal(key.expression, operand)));
  const isInBounds = table.statistics.of(operand)?.histogram.some(pattern.matches) ?? false;
  return isInBounds && !isIndexed ? { ...condition, apply: undefined } : condition;
}

/** An array that has become known is a list of values. */
function withLists(condition: Expression): Expression {
  return rewrite(condition, (part) =>
    part.kind === "call" && /^(= ANY|<> ALL)$/.test(part.name) && isConstant(part.args[1]!)
      ? applyOperator(part.name, part.args)
      : undefined,
  );
}

function derive(table: Table, key: Expression): Column {
  let seed = seedOf(expressionKey(key));
  const known = (part: Expression): Column | undefined => table.data.column(part);
  const derivation = { rows: table.data.heap.rows, rowsBefore: 0, source: "the query", known, nextSeed: () => seed++ };
  return deriveOrGuess(deparse(key), key.type, () => key, derivation, 0);
}
