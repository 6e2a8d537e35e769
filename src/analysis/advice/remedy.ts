/** A change that may make a query faster. It is only a candidate until the simulator has tried it. */
import { quoteIdentifier } from "../../expression/identifier";
import type { Plan } from "../../planner/plan";
import type { ScanRun } from "../../report/plan-tree";
import type { Instrumentation } from "../../simulator/executor/node";
import type { RelationName, Select } from "../../sql/syntax";
import type { Scenario } from "../compare/scenario";
import type { Query } from "../script";

export type RemedyKind =
  | "index"
  | "reordered index"
  | "covering index"
  | "partial index"
  | "cluster"
  | "vacuum"
  | "keyset"
  | "work_mem"
  | "settings"
  | "plan";

export interface Candidate {
  kind: RemedyKind;
  title: string;
  scenario: Scenario;
  /** What to run. Without it, the scenario's changes as SET. */
  sql?: string;
  /** Given the query as it is under the scenario. */
  price: (after: Query) => string;
}

/** The query as written, with its plan and what that did. */
export interface Case {
  query: Query;
  select: Select;
  plan: Plan;
  root: Instrumentation;
  /** Those worth a remedy, costliest first. */
  scans: ScanRun[];
}

export function sqlName({ schema, name }: RelationName): string {
  return (schema === undefined || schema === "public" ? [name] : [schema, name]).map(quoteIdentifier).join(".");
}
