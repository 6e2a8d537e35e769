/** Tables by name, as a statement at one place in the script finds them. It is cheap to keep, and never changes. */
import type { DataType } from "../../expression/expression";
import { suggestion } from "../../settings/suggestion";
import type { RelationName } from "../../sql/syntax";
import { Unsupported } from "../../sql/unsupported";
import type { IndexDefinition, TableDefinition } from "./definition";

export const DEFAULT_SEARCH_PATH = ["public"];

export class Namespace {
  constructor(
    readonly tables: readonly TableDefinition[] = [],
    readonly enums: ReadonlyMap<string, DataType> = new Map(),
    readonly searchPath: readonly string[] = DEFAULT_SEARCH_PATH,
  ) {}

  with({ tables, enums, searchPath }: Partial<Pick<Namespace, "tables" | "enums" | "searchPath">>): Namespace {
    return new Namespace(tables ?? this.tables, enums ?? this.enums, searchPath ?? this.searchPath);
  }

  /** Where CREATE puts a relation. */
  schemaFor({ schema }: RelationName): string {
    return schema ?? this.searchPath[0] ?? DEFAULT_SEARCH_PATH[0]!;
  }

  find(name: RelationName): TableDefinition | undefined {
    return this.visible(
      name,
      this.tables.filter((table) => table.name === name.name),
    );
  }

  require(name: RelationName): TableDefinition {
    const table = this.find(name);
    if (table) return table;
    const nearest = suggestion(
      name.name,
      this.tables.map((each) => each.name).filter((each) => each !== name.name),
    );
    throw new Unsupported(
      `relation "${qualified(name)}" does not exist${nearest || ": no CREATE TABLE above defines it"}`,
    );
  }

  findIndex(name: RelationName): { table: TableDefinition; index: IndexDefinition } | undefined {
    const isWanted = (index: IndexDefinition): boolean => index.name === name.name;
    const table = this.visible(
      name,
      this.tables.filter(({ indexes }) => indexes.some(isWanted)),
    );
    return table && { table, index: table.indexes.find(isWanted)! };
  }

  isTaken(schema: string, name: string): boolean {
    return (this.find({ schema, name }) ?? this.findIndex({ schema, name })) !== undefined;
  }

  /** A role's own search_path is not in the script, so a name that only one schema has is found anywhere. */
  private visible({ schema }: RelationName, candidates: readonly TableDefinition[]): TableDefinition | undefined {
    const path = schema === undefined ? this.searchPath : [schema];
    const onPath = path.flatMap((each) => candidates.filter((table) => table.schema === each));
    return onPath[0] ?? (schema === undefined && candidates.length === 1 ? candidates[0] : undefined);
  }
}

function qualified({ schema, name }: RelationName): string {
  return schema === undefined ? name : `${schema}.${name}`;
}
