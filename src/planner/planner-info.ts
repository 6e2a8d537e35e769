/**
 * One level of a query while it is planned: PlannerInfo in pathnodes.h. It holds the range table and the conditions,
 * and finds the statistics of any expression, as examine_variable does in selfuncs.c.
 */
import type { ColumnStatistics } from "../schema/catalog";
import { memoize } from "../common/lazy";
import type { ColumnReference, Expression } from "../expression/expression";
import { defaultWidthBytes, typeStorage } from "../types/storage";
import { expressionKey } from "../expression/tree";
import type { Settings } from "../settings/settings";
import { Unsupported } from "../common/unsupported";
import { prunedLeaves } from "./base/pruning";
import { Conditions, type Relids } from "./conditions";
import { sum } from "./cost";
import { collect, equal, hasAggregates, local } from "../expression/lists";
import type { Equivalences } from "./pathkeys";
import { columnsOfQuery, rangesOf, type JoinTree, type Query, type RangeTblEntry } from "./query/query";
import { uniqueKeysOfRange } from "./query/uniqueness";
import type { PlannerGlobal } from "./planner-global";
import { selectivity } from "./selectivity/clauses";
import { tableScope, type SelectivityScope, type VariableStatData } from "./selectivity/variable";

/** Relids has one bit for each relation, and must stay a small integer. */
const MAX_JOINED = 30;

export class PlannerInfo implements SelectivityScope, Equivalences {
  readonly settings: Settings;
  readonly ranges: RangeTblEntry[];
  readonly conditions: Conditions;
  readonly equivalences: Expression[][];
  /** Each relation's tuples (`all`) and its rows after its own conditions (`kept`), by alias, once it is planned. */
  readonly sizes = new Map<string, { all: number; kept: number }>();
  /** total_table_pages: the pages that compete for effective_cache_size. */
  pages = 0;
  /** The results of mergejoinscansel by merge clause, ascending and then descending. */
  readonly mergeScanFractions = new Map<Expression, ({ start: number; end: number }[] | undefined)[]>();
  private readonly relidsByAlias: Map<string, Relids>;
  private readonly relidsCache = new WeakMap<object, Relids>();

  constructor(
    readonly glob: PlannerGlobal,
    readonly query: Query,
    readonly considerStartup: boolean,
  ) {
    this.settings = glob.settings;
    this.ranges = rangesOf(query.from);
    if (this.ranges.length > MAX_JOINED)
      throw new Unsupported(`the query joins more than the limit of ${MAX_JOINED} tables`);
    this.relidsByAlias = new Map(this.ranges.map(({ alias }, at) => [alias, 1 << at]));
    this.conditions = new Conditions(query.from, this.relidsOf, this.settings);
    this.equivalences = this.conditions.equivalences;
  }

  /** pull_varnos: the relations of this level that an expression names, or that a join tree holds. */
  readonly relidsOf = (part: Expression | JoinTree): Relids => {
    if (!this.relidsCache.has(part)) {
      const isTree = !("type" in part) || part.kind === "join";
      const aliases = isTree
        ? rangesOf(part).map(({ alias }) => alias)
        : collect("column", [part]).map(({ relation }) => relation!);
      this.relidsCache.set(
        part,
        aliases.reduce((all, alias) => all | (this.relidsByAlias.get(alias) ?? 0), 0),
      );
    }
    return this.relidsCache.get(part)!;
  };

  /** The only member of a set. Undefined if it has none or several. */
  rangeOf(relids: Relids): RangeTblEntry | undefined {
    return relids & (relids - 1) ? undefined : this.ranges[Math.log2(relids)];
  }

  isFixed(expression: Expression): boolean {
    return this.conditions.isFixed(expression);
  }

  varies(expression: Expression): boolean {
    return this.relidsOf(expression) !== 0;
  }

  readonly examine = memoize((expression: Expression) => this.variableOf(expression), expressionKey);
  /** One clause's selectivity, cached as in RestrictInfo. */
  readonly selectivityOf = memoize((clause: Expression) => selectivity(this, [clause]), expressionKey);

  private variableOf(expression: Expression): VariableStatData {
    const range = hasAggregates(expression) ? undefined : this.rangeOf(this.relidsOf(expression));
    if (!range) return { expression, rows: 0, statistics: undefined, unique: false };
    const { alias } = range;
    if (range.kind === "table") {
      const clauses = this.conditions.restrictionsOf(this.relidsOf(range)).map((each) => local(each, alias));
      return { ...tableScope(range.table, clauses).examine(local(expression, alias)), alias };
    }
    const unique = uniqueKeysOfRange(range).some(
      ([key, ...more]) => key && more.length === 0 && equal(key, expression),
    );
    const { sizes } = this;
    return {
      expression,
      alias,
      statistics: statisticsThrough(range, expression),
      unique,
      // It may be examined before its size is known.
      get rows() {
        return sizes.get(alias)?.all ?? 0;
      },
    };
  }

  /** The rows of the variable's relation that pass its own conditions. */
  keptRows({ alias = "", rows }: VariableStatData): number {
    return this.sizes.get(alias)?.kept ?? rows;
  }

  /** set_pathtarget_cost_width: the estimated width of a row. */
  widthBytes(targets: readonly Expression[]): number {
    return sum(
      targets.map(
        (target) =>
          (target.kind === "column" && this.sizes.get(target.relation!)?.kept !== 0 ? this.columnBytes(target) : 0) ||
          defaultWidthBytes(target.type),
      ),
    );
  }

  private columnBytes(column: ColumnReference): number {
    const range = this.rangeOf(this.relidsOf(column));
    if (range?.kind === "table" && (range.table.partitioning ?? range.table.members))
      return this.partitionedBytes(column);
    return (range && statisticsThrough(range, column, true)?.averageWidthBytes) ?? 0;
  }

  /** set_append_rel_size: the mean over the partitions that are left after pruning, weighted by their rows. */
  private readonly partitionedBytes = memoize((column: ColumnReference): number => {
    const relids = this.relidsOf(column);
    const { table, alias } = this.rangeOf(relids) as Extract<RangeTblEntry, { kind: "table" }>;
    const { lengthBytes } = typeStorage(column.type);
    if (lengthBytes > 0) return lengthBytes;
    const clauses = this.conditions.restrictionsOf(relids).map((each) => local(each, alias));
    const leaves = prunedLeaves(table, clauses).map((leaf) => leaf.table.statistics);
    const bytes = leaves.map(
      (leaf) => leaf.rows * (leaf.of(local(column, alias))?.averageWidthBytes || defaultWidthBytes(column.type)),
    );
    return Math.round(sum(bytes) / Math.max(1, sum(leaves.map(({ rows }) => rows))));
  }, expressionKey);
}

/** examine_simple_variable: a subquery's column keeps its statistics, unless grouping or a UNION has changed them. */
function statisticsThrough(range: RangeTblEntry, column: Expression, forWidth = false): ColumnStatistics | undefined {
  if (column.kind !== "column" || range.kind === "list") return undefined;
  if (range.kind === "table") return range.table.statistics.of({ ...column, relation: undefined });
  const query = range.kind === "subquery" ? range.query : range.arms[0];
  if (
    !forWidth &&
    (range.kind !== "subquery" || range.calls || query.isBarrier || query.groupBy.length + query.distinct.length > 0)
  )
    return undefined;
  const inner =
    query.outputs[columnsOfQuery(range.alias, query).findIndex(({ name }) => name === column.name)]?.expression;
  const source =
    inner?.kind === "column" ? rangesOf(query.from).find(({ alias }) => alias === inner.relation) : undefined;
  return source && statisticsThrough(source, inner!, forWidth);
}
