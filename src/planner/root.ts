/** What all the levels of one statement share while it is planned. */
import type { Catalog } from "../schema/catalog";
import type { Scope } from "../expression/bind";
import type { Expression } from "../expression/expression";
import type { Settings } from "../settings/settings";
import type { WithQuery } from "../sql/syntax";
import { Unsupported } from "../common/unsupported";
import type { Path } from "./path";
import type { SubPlan } from "./plan";
import type { Query } from "./query/query";

export interface Context {
  catalog: Catalog;
  settings: Settings;
  nowUs: number;
  timeZone?: string | undefined;
  parameter?: Scope["parameter"];
}

/** Every way to run a query that may yet win. With `considerStartup`, also those that give their first row sooner. */
export type PlanLevel = (root: Root, query: Query, considerStartup: boolean) => Path[];

export class Root {
  readonly settings: Settings;
  readonly subPlans = new Map<string, SubPlan>();
  /** What each column of a subquery in FROM stands for, by its key. */
  readonly definitions = new Map<string, Expression>();
  /** InitPlans and CTEs, which are charged once, to the top of the plan. */
  readonly initCosts = new Map<string, number>();
  readonly assumptions = new Set<string>();
  /** What is not modelled, and so missing from the plan. */
  readonly omissions = new Set<string>();
  readonly readCtes = new Set<WithQuery>();
  /** A statement that writes or locks is never parallel. */
  writes = false;
  private readonly aliases = new Set<string>();
  private readonly partitionAliases = new Map<string, string>();

  constructor(
    readonly context: Context,
    private readonly planLevel: PlanLevel,
  ) {
    this.settings = context.settings;
  }

  /** Subqueries are planned through here, since planning a level also needs its subqueries. */
  plan(query: Query, considerStartup: boolean): Path[] {
    return this.planLevel(this, query, considerStartup);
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

  partitionAlias(parent: string, partition: string): string {
    const key = JSON.stringify([parent, partition]);
    if (!this.partitionAliases.has(key)) this.partitionAliases.set(key, this.newAlias(parent));
    return this.partitionAliases.get(key)!;
  }
}

const MAX_RANGES = 2000;
