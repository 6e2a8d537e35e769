/** A change that may make a query faster. It is only a candidate until the simulator has tried it. */
import { findTable, type Catalog } from "../../schema/catalog";
import { quoteIdentifier } from "../../expression/identifier";
import type { Plan } from "../../planner/plan";
import type { ScanRun } from "../../report/plan-tree";
import type { Instrumentation } from "../../executor/nodes/node";
import type { RelationName, Select } from "../../sql/syntax";
import type { ScenarioRunner } from "../compare/runner";
import type { Edit } from "../compare/edit";
import type { Scenario } from "../compare/scenario";
import type { Options } from "../predict";
import type { Query } from "../script/query";

export type RemedyKind =
  | "index"
  | "reordered index"
  | "covering index"
  | "partial index"
  | "GIN index"
  | "trigram index"
  | "GiST index"
  | "statistics"
  | "pending list"
  | "cluster"
  | "vacuum"
  | "keyset"
  | "NOT EXISTS"
  | "UNION"
  | "LATERAL"
  | "cast"
  | "sub-select"
  | "policy"
  | "plan_cache_mode"
  | "CONCURRENTLY"
  | "NOT VALID"
  | "batches"
  | "fillfactor"
  | "work_mem"
  | "settings"
  | "plan";

/** One change in three forms: to read or run, to make in the query's file, and to open in the side panel. */
export interface Change {
  sql: string;
  edit: Edit;
  scenario: Scenario;
}

/** The drawbacks of a remedy, in words. */
export interface Price {
  price: string;
  /** What must be known even where only the title has room: "locks the table". */
  caution?: string;
}

export interface Candidate extends Change {
  kind: RemedyKind;
  title: string;
  /** The figure that it is judged by, if that is not the time. */
  lowers?: "blockedMs" | "walBytes";
  /** Given the query after the edit. Asked only of a remedy that is offered. */
  price: (after: Query) => Price;
}

/** A statement's new text. `price` says when its rows may differ. */
export interface Rewrite extends Pick<Candidate, "kind" | "title"> {
  text: string;
  price: string;
}

/** The query as written, with its plan and what that did. */
export interface Baseline {
  runner: ScenarioRunner;
  options: Options;
  /** Its placeholders have values. */
  query: Query;
  select: Select;
  plan: Plan;
  root: Instrumentation;
  /** Those worth a remedy, costliest first. */
  scans: ScanRun[];
}

/** A smaller change is within the model's error. */
export const MIN_SPEED_UP = 1.2;

export function isSameRelation(a: RelationName, b: RelationName): boolean {
  return a.name === b.name && a.schema === b.schema;
}

/** A table in public goes by its bare name, if the search path finds it by that. */
export function sqlName(relation: RelationName, catalog: Catalog): string {
  const { schema, name } = relation;
  const found = schema === "public" && findTable(catalog, { name });
  const isBare = schema === undefined || (found && isSameRelation(found, relation));
  return (isBare ? [name] : [schema, name]).map(quoteIdentifier).join(".");
}
