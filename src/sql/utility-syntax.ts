/** What a statement of DDL or maintenance does to existing tables, as far as its text tells. */
import type { RelationName, Term, TypeName } from "./query-syntax";

/** As pg_locks spells them, weakest first. */
export const LOCK_MODES = [
  "AccessShareLock",
  "RowShareLock",
  "RowExclusiveLock",
  "ShareUpdateExclusiveLock",
  "ShareLock",
  "ShareRowExclusiveLock",
  "ExclusiveLock",
  "AccessExclusiveLock",
] as const;

export type LockMode = (typeof LOCK_MODES)[number];

/** The indexes that a statement adds are not among these. They show in the catalog afterwards. */
export type UtilityWork =
  | { kind: "scan" | "rewrite" | "copy" | "reindex" | "vacuum" | "analyze" | "fill" }
  | { kind: "cluster"; isOrdered: boolean }
  | { kind: "addColumn"; column: string; default?: Term | undefined; notNull: boolean }
  | { kind: "setType"; column: string; type: TypeName; using?: Term | undefined }
  | { kind: "setNotNull"; column: string }
  | { kind: "setLogged"; isLogged: boolean }
  | { kind: "addForeignKey"; columns: string[] }
  | { kind: "validate" | "dropConstraint"; constraint: string }
  | { kind: "attach"; parent: RelationName };

export interface UtilityAction {
  /** A table, or an index of the table that is meant. */
  relation: RelationName;
  lock: LockMode;
  work?: UtilityWork | undefined;
  /** The system catalogs that get a new row. */
  catalogs?: readonly string[];
}

export interface UtilityCommand {
  /** "CREATE INDEX" */
  tag: string;
  isConcurrent?: boolean | undefined;
  actions: UtilityAction[];
}
