/** All that a script has defined up to one place. It never changes, and is cheap to keep for each query. */
import { lazy } from "../common/lazy";
import type { DataType } from "../expression/expression";
import { suggestion } from "../common/suggestion";
import type { CreateFunction, RelationName } from "../sql/syntax";
import { UnknownRelation } from "../common/unsupported";
import type { Hint } from "./hints/hints";
import { PersistentMap } from "../common/persistent-map";
import type { IndexDefinition, TableDefinition } from "./definition";

export const DEFAULT_SEARCH_PATH = ["public"];

/** Why a hint has not taken effect. */
export interface HintProblem {
  message: string;
  severity: "error" | "warning";
}

interface Parts {
  byOid: PersistentMap<() => TableDefinition>;
  /** The tables that have a name, or an index of that name. */
  oidsByName: PersistentMap<readonly number[]>;
  nextOid: number;
  /** Enums and domains. */
  types: PersistentMap<DataType>;
  /** The overloads of each name. */
  functions: PersistentMap<readonly CreateFunction[]>;
  roles: PersistentMap<{ bypassesPolicies: boolean; memberOf: readonly string[] }>;
  searchPath: readonly string[];
  /** Every hint so far, since its table may be created later, or again. */
  hints: ReadonlyMap<Hint, HintProblem | undefined>;
}

export class Namespace {
  constructor(
    readonly parts: Readonly<Parts> = {
      byOid: new PersistentMap(),
      oidsByName: new PersistentMap(),
      nextOid: 1,
      types: new PersistentMap(),
      functions: new PersistentMap(),
      roles: new PersistentMap(),
      searchPath: DEFAULT_SEARCH_PATH,
      hints: new Map(),
    },
  ) {}

  with(changes: Partial<Parts>): Namespace {
    return new Namespace({ ...this.parts, ...changes });
  }

  /** Adds a table, or replaces the one with its OID. */
  put(table: TableDefinition): Namespace {
    return this.replaced(table.oid, table);
  }

  /** Replaces a table by one with the same names, which is worked out when it is first asked for. */
  deferred(oid: number, table: () => TableDefinition): Namespace {
    return this.with({ byOid: this.parts.byOid.with(String(oid), lazy(table)) });
  }

  /** Its partitions go with it. */
  without(table: TableDefinition): Namespace {
    const rest = this.family(table).reduce<Namespace>((left, { oid }) => left.replaced(oid, undefined), this);
    const parent = this.get(table.parent);
    return parent
      ? rest.put({ ...parent, partitions: parent.partitions.filter(({ oid }) => oid !== table.oid) })
      : rest;
  }

  get tables(): TableDefinition[] {
    return this.parts.byOid.entries().map(([, table]) => table());
  }

  get(oid: number | undefined): TableDefinition | undefined {
    return oid === undefined ? undefined : this.parts.byOid.get(String(oid))?.();
  }

  /** The table, then its partitions and theirs. */
  family(table: TableDefinition): TableDefinition[] {
    return [table, ...table.partitions.flatMap(({ oid }) => this.family(this.get(oid)!))];
  }

  /** The tables that inherit from it, directly or not. */
  heirs(table: TableDefinition): TableDefinition[] {
    const direct = (table.heirs ?? []).flatMap((oid) => this.get(oid) ?? []);
    return [...new Set(direct.flatMap((heir) => [heir, ...this.heirs(heir)]))];
  }

  /** The tables that it is a partition of, nearest first. */
  ancestors(table: TableDefinition): TableDefinition[] {
    const parent = this.get(table.parent);
    return parent ? [parent, ...this.ancestors(parent)] : [];
  }

  /** Where CREATE puts a relation. */
  schemaFor({ schema }: RelationName): string {
    return schema ?? this.parts.searchPath[0] ?? DEFAULT_SEARCH_PATH[0]!;
  }

  find(name: RelationName): TableDefinition | undefined {
    return this.visible(name, (table) => table.name === name.name);
  }

  require(name: RelationName): TableDefinition {
    const table = this.find(name);
    if (table) return table;
    const others = this.tables.map((each) => each.name).filter((each) => each !== name.name);
    const qualified = name.schema === undefined ? name.name : `${name.schema}.${name.name}`;
    throw new UnknownRelation(qualified, suggestion(name.name, others) || ": no CREATE TABLE above defines it");
  }

  findIndex(name: RelationName): { table: TableDefinition; index: IndexDefinition } | undefined {
    const isWanted = (index: IndexDefinition): boolean => index.name === name.name;
    const table = this.visible(name, ({ indexes }) => indexes.some(isWanted));
    return table && { table, index: table.indexes.find(isWanted)! };
  }

  isTaken(schema: string, name: string): boolean {
    return this.visible({ schema, name }, () => true) !== undefined;
  }

  /** A role's own search_path is not in the script, so a name that only one schema has is found anywhere. */
  private visible(
    { schema, name }: RelationName,
    fits: (table: TableDefinition) => boolean,
  ): TableDefinition | undefined {
    const candidates = (this.parts.oidsByName.get(name) ?? []).map((oid) => this.get(oid)!).filter(fits);
    if (schema !== undefined) return candidates.find((table) => table.schema === schema);
    const [onPath] = this.parts.searchPath.flatMap((each) => candidates.filter((table) => table.schema === each));
    return onPath ?? (candidates.length === 1 ? candidates[0] : undefined);
  }

  private replaced(oid: number, table: TableDefinition | undefined): Namespace {
    const before = namesOf(this.get(oid));
    const after = namesOf(table);
    let { oidsByName } = this.parts;
    for (const name of [...before, ...after]) {
      if (before.includes(name) && after.includes(name)) continue;
      const oids = (oidsByName.get(name) ?? []).filter((each) => each !== oid).concat(after.includes(name) ? oid : []);
      oidsByName = oidsByName.with(name, oids.length > 0 ? oids : undefined);
    }
    const nextOid = Math.max(this.parts.nextOid, oid + 1);
    return this.with({ byOid: this.parts.byOid.with(String(oid), table && (() => table)), oidsByName, nextOid });
  }
}

function namesOf(table: TableDefinition | undefined): string[] {
  return table ? [table.name, ...table.indexes.map(({ name }) => name)] : [];
}
