/** What all the query levels of one statement share while it is planned: PlannerGlobal in pathnodes.h. */
import type { Catalog, Role } from "../schema/catalog";
import type { Scope } from "../expression/bind";
import type { Expression } from "../expression/expression";
import type { Settings } from "../settings/settings";
import type { WithQuery } from "../sql/syntax";
import { memoize } from "../common/lazy";
import { Unsupported } from "../common/unsupported";
import type { Path } from "./path";
import type { SubPlan } from "./plan";
import { outerAliasesOf } from "./plan-walk";
import type { Query } from "./query/query";

export interface Context {
  catalog: Catalog;
  settings: Settings;
  nowUs: number;
  timeZone?: string | undefined;
  parameter?: Scope["parameter"];
  /** The plan must serve any values of the placeholders. */
  isGeneric?: boolean;
  /** What the session has SET apart from `settings`: its role, and those of the application. */
  session?: ReadonlyMap<string, string>;
}

/**
 * Returns the paths of a query that no other path beats. `considerStartup` also keeps those that are cheaper to start.
 */
export type SubqueryPlanner = (glob: PlannerGlobal, query: Query, considerStartup: boolean) => Path[];

export class PlannerGlobal {
  readonly settings: Settings;
  readonly subPlans = new Map<string, SubPlan>();
  /** What each column of a subquery in FROM stands for, by its key. */
  readonly definitions = new Map<string, Expression>();
  /** InitPlans and CTEs, which are charged once, to the top of the plan. */
  readonly initCosts = new Map<string, number>();
  readonly assumptions = new Set<string>();
  /** What is not modelled, and so missing from the plan. */
  readonly omissions = new Set<string>();
  /** The WITH queries that something refers to. */
  readonly readCtes = new Set<WithQuery>();
  /** It writes, locks, or calls a function that is not PARALLEL SAFE. */
  isParallelUnsafe = false;
  /** The role that policies are applied for, once one is needed. */
  role: Role | undefined;
  /** Cached, because every nested loop over a plan asks. */
  readonly outerAliasesOf = memoize(outerAliasesOf);
  private readonly aliases = new Set<string>();
  private readonly subPlanCounts = new Map<string, number>();
  private readonly partitionAliases = new Map<string, string>();

  constructor(
    readonly context: Context,
    private readonly subqueryPlanner: SubqueryPlanner,
  ) {
    this.settings = context.settings;
  }

  /** Subqueries are planned through here, since planning a level also needs its subqueries. */
  plan(query: Query, considerStartup: boolean): Path[] {
    return this.subqueryPlanner(this, query, considerStartup);
  }

  /** As EXPLAIN does: orders, orders_1, orders_2. */
  newAlias(wanted: string): string {
    if (this.aliases.size >= MAX_RANGES)
      throw new Unsupported(`the statement has more than the limit of ${MAX_RANGES} tables, partitions and subqueries`);
    let alias = wanted;
    for (let number = 1; this.aliases.has(alias); number++) alias = `${wanted}_${number}`;
    this.aliases.add(alias);
    return alias;
  }

  /** "SubPlan 2". Those in a function's body are counted apart: "Query 1 of total()". */
  newSubPlanName(kind: string, functionName = ""): string {
    const number = (this.subPlanCounts.get(functionName) ?? 0) + 1;
    this.subPlanCounts.set(functionName, number);
    return `${kind} ${number}${functionName && ` of ${functionName}()`}`;
  }

  /** The same partition gets the same alias each time that its parent is planned. */
  partitionAlias(parent: string, partition: string): string {
    const key = JSON.stringify([parent, partition]);
    if (!this.partitionAliases.has(key)) this.partitionAliases.set(key, this.newAlias(parent));
    return this.partitionAliases.get(key)!;
  }
}

/** Planning time grows with the range table, so a larger statement is refused. */
const MAX_RANGES = 2000;
