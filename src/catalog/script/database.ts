/** Runs a script's statements on descriptions of tables. No row is looked at until a query asks for its table. */
import type { Scope } from "../../expression/bind";
import type { RelationName, Statement } from "../../sql/syntax";
import { Unsupported } from "../../sql/unsupported";
import type { Catalog, Table } from "../catalog";
import { parseHint, withHint, type Hint } from "../hints";
import { altered, alteredRelation } from "./alter";
import { createdTable, createdTableAs, emptyTable, withInsert } from "./create";
import type { TableDefinition } from "./definition";
import { describe } from "./describe";
import { attempt, type StatementContext } from "./frame";
import { withIndex, type DdlContext } from "./indexes";
import { clustered, truncated, vacuumed, written } from "./maintenance";
import { DEFAULT_SEARCH_PATH, Namespace } from "./namespace";

type Of<Kind extends Statement["kind"]> = Extract<Statement, { kind: Kind }>;

/** Where a statement stands, and the values of its placeholders. */
export type Place = Pick<StatementContext, "source"> & Pick<Scope, "parameter">;

export class Database {
  private namespace = new Namespace();
  private readonly described = new WeakMap<TableDefinition, Table>();
  /** Every hint so far, since its table may be created later, or again. */
  private readonly hints: Hint[] = [];
  /** The hints that have not yet taken effect, and why. */
  readonly unusedHints = new Map<Hint, { message: string; severity: "error" | "warning" }>();

  constructor(private readonly nowUs: number) {}

  /** The catalog as of now. Later statements do not change it. */
  catalog(): Catalog {
    const { namespace } = this;
    const context = this.contextAt({ source: "" });
    const table = (name: RelationName): Table => {
      const definition = namespace.require(name);
      if (definition.unmodelled) throw new Unsupported(definition.unmodelled);
      if (!this.described.has(definition))
        this.described.set(definition, describe(definition, { ...context, source: definition.source }));
      return this.described.get(definition)!;
    };
    return { table, view: () => undefined, enumType: context.enumType };
  }

  setSearchPath(list: string | undefined): void {
    const schemas = list?.split(",").map((schema) => schema.trim().replace(/^"|"$/g, ""));
    const searchPath = schemas?.filter((schema) => !["", "$user", "pg_catalog"].includes(schema));
    this.namespace = this.namespace.with({ searchPath: searchPath ?? DEFAULT_SEARCH_PATH });
  }

  /** Throws Unsupported for a hint that is malformed. */
  addHint({ version, text }: Of<"hint">, source: string): Hint {
    const hint = parseHint(version, text, source);
    const table = attempt(() => this.namespace.require(subjectOf(hint)));
    this.hints.push(hint);
    if (table instanceof Unsupported) this.unusedHints.set(hint, { message: table.message, severity: "warning" });
    else this.replace(table, this.applyHint(table, hint));
    return hint;
  }

  /** Throws Unsupported where the server would fail too. The statement then has no effect. */
  run(statement: Statement, place: Place): void {
    const context = this.contextAt(place);
    switch (statement.kind) {
      case "createTable":
        return this.create(statement, () => createdTable(statement, this.namespace, context));
      case "createTableAs":
        return this.create(statement, () => createdTableAs(statement, this.namespace, context));
      case "createIndex":
        return this.createIndex(statement, context);
      case "insert":
        return this.update(statement.table, (table) => withInsert(table, statement, this.namespace, context));
      case "alter":
        return this.alter(statement, context);
      case "drop":
        return this.drop(statement);
      case "dropSchema":
        return this.keep(({ schema }) => !statement.schemas.includes(schema));
      case "truncate":
        return statement.tables.forEach((name) => this.update(name, truncated));
      case "createEnum": {
        const type = { name: statement.name, labels: statement.labels };
        this.namespace = this.namespace.with({ enums: new Map(this.namespace.enums).set(type.name, type) });
        return;
      }
      case "cluster":
        return this.updateEach(statement.table ? [statement.table] : [], (table) =>
          clustered(table, statement, context),
        );
      case "reindex":
        return this.reindex(statement.relation);
      case "vacuum":
        return this.updateEach(statement.tables, (table) => vacuumed(table, statement, context));
      case "write":
        return this.update(statement.table, (table) => written(table, statement, context));
      case "unmodelled":
        return this.markUnmodelled(statement, context);
      default:
    }
  }

  private contextAt(place: Place): DdlContext {
    const { namespace, nowUs } = this;
    return {
      ...place,
      nowUs,
      enumType: (name) => namespace.enums.get(name),
      isTaken: (schema, name) => namespace.isTaken(schema, name),
    };
  }

  /** A second definition replaces the first, as the author of a scratch file means it to. */
  private create(statement: Of<"createTable" | "createTableAs">, define: () => TableDefinition): void {
    const old = this.namespace.find({ ...statement.table, schema: this.namespace.schemaFor(statement.table) });
    if (old && statement.ifNotExists) return;
    this.keep((table) => table !== old);
    this.add(define());
  }

  private add(table: TableDefinition): void {
    const isAbout = (hint: Hint): boolean => {
      const { name, schema = table.schema } = subjectOf(hint);
      return name === table.name && schema === table.schema;
    };
    const hinted = this.hints.filter(isAbout).reduce((result, hint) => this.applyHint(result, hint), table);
    this.namespace = this.namespace.with({ tables: [...this.namespace.tables, hinted] });
  }

  private applyHint(table: TableDefinition, hint: Hint): TableDefinition {
    const hints = attempt(() => withHint(table.hints, hint, table.attributes));
    if (hints instanceof Unsupported) {
      this.unusedHints.set(hint, { message: hints.message, severity: "error" });
      return table;
    }
    this.unusedHints.delete(hint);
    return { ...table, hints };
  }

  private createIndex(statement: Of<"createIndex">, context: DdlContext): void {
    this.update(statement.table, (table) => {
      if (statement.name === undefined || !context.isTaken(table.schema, statement.name))
        return withIndex(table, statement, context);
      if (statement.ifNotExists) return table;
      throw new Unsupported(`relation "${statement.name}" already exists`);
    });
  }

  private alter({ relation, alterations, ifExists }: Of<"alter">, context: DdlContext): void {
    const found = this.namespace.findIndex(relation);
    if (found) {
      const indexes = found.table.indexes.map((index) =>
        index === found.index ? alterations.reduce(alteredRelation, index) : index,
      );
      this.replace(found.table, { ...found.table, indexes });
    } else if (!ifExists || this.namespace.find(relation)) {
      this.update(relation, (table) => alterations.reduce((result, each) => altered(result, each, context), table));
    }
  }

  /** A script that begins by dropping what it is about to create is not in error. */
  private drop({ relations }: Of<"drop">): void {
    for (const name of relations) {
      const [table, found] = [this.namespace.find(name), this.namespace.findIndex(name)];
      if (table) this.keep((each) => each !== table);
      else if (found)
        this.replace(found.table, {
          ...found.table,
          indexes: found.table.indexes.filter((each) => each !== found.index),
        });
    }
  }

  private reindex(relation: RelationName): void {
    const found = this.namespace.findIndex(relation);
    const table = found?.table ?? this.namespace.require(relation);
    const indexes = table.indexes.map((index) =>
      found && index !== found.index ? index : { ...index, builtAtStep: table.history.length },
    );
    this.replace(table, { ...table, indexes });
  }

  private markUnmodelled({ relation, what }: Of<"unmodelled">, { source }: DdlContext): void {
    const unmodelled = `"${relation.name}" is not modelled: ${what} (${source})`;
    const table = this.namespace.find(relation);
    if (table) this.replace(table, { ...table, unmodelled });
    else this.add({ ...emptyTable(relation, new Map(), this.namespace, source), unmodelled });
  }

  private update(name: RelationName, change: (table: TableDefinition) => TableDefinition): void {
    const table = this.namespace.require(name);
    if (!table.unmodelled) this.replace(table, change(table));
  }

  /** No names means every table. */
  private updateEach(names: readonly RelationName[], change: (table: TableDefinition) => TableDefinition): void {
    if (names.length === 0) this.namespace = this.namespace.with({ tables: this.namespace.tables.map(change) });
    for (const name of names) this.update(name, change);
  }

  private replace(old: TableDefinition, table: TableDefinition): void {
    this.namespace = this.namespace.with({
      tables: this.namespace.tables.map((each) => (each === old ? table : each)),
    });
  }

  private keep(stays: (table: TableDefinition) => boolean): void {
    this.namespace = this.namespace.with({ tables: this.namespace.tables.filter(stays) });
  }
}

function subjectOf({ path, isForColumn }: Hint): RelationName {
  const [name, schema] = (isForColumn ? path.slice(0, -1) : path).toReversed();
  return { name: name!, ...(schema !== undefined && { schema }) };
}
