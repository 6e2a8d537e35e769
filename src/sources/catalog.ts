/** The catalog that a query sees. A table is described once for each state of it and of the tables that it leans on. */
import { Unsupported } from "../common/unsupported";
import type { Catalog, Table } from "../schema/catalog";
import { lazy } from "../common/lazy";
import { ASSUMED_ROWS } from "./hints/assumed";
import type { TableDefinition } from "./definition";
import { describe } from "./describe";
import { describePartitioned } from "./describe-partitioned";
import { functionOf } from "./script/ddl/functions";
import { Namespace } from "./namespace";
import { contextAt } from "./script/statements";

export class Catalogs {
  private readonly described = new WeakMap<TableDefinition, { basis: readonly unknown[]; table: Table }>();
  private readonly catalogs = new WeakMap<Namespace, { nowUs: number; catalog: Catalog }>();

  at(namespace: Namespace, nowUs: number): Catalog {
    if (this.catalogs.get(namespace)?.nowUs !== nowUs) {
      const catalog: Catalog = {
        table: (name) => this.tableOf(namespace, namespace.require(name), nowUs),
        view: (name) => namespace.find(name)?.view,
        userFunction: (name) => functionOf(namespace, name),
        enumType: (name) => namespace.parts.types.get(name),
      };
      this.catalogs.set(namespace, { nowUs, catalog });
    }
    return this.catalogs.get(namespace)!.catalog;
  }

  private tableOf(namespace: Namespace, definition: TableDefinition, nowUs: number): Table {
    if (definition.unmodelled) throw new Unsupported(definition.unmodelled);
    if (definition.view) throw new Unsupported(`"${definition.name}" is a view`);
    const lineage = [definition, ...namespace.ancestors(definition)];
    const references = lineage.flatMap(({ foreignKeys }) =>
      foreignKeys.flatMap((key) => ({ key, target: namespace.get(key.oid) })),
    );
    const basis = [nowUs, ...lineage, ...namespace.family(definition), ...references.map(({ target }) => target)];
    const known = this.described.get(definition);
    if (known?.basis.length === basis.length && known.basis.every((each, at) => each === basis[at])) return known.table;

    const other = (table: TableDefinition): Table => this.tableOf(namespace, table, nowUs);
    const foreignKeys = references.flatMap(({ key, target }) =>
      target && !target.unmodelled
        ? { columns: key.columns, referencedColumns: key.referencedColumns, references: () => other(target) }
        : [],
    );
    const context = contextAt(namespace, { source: definition.source, nowUs });
    const table = definition.partitionBy
      ? describePartitioned(
          definition,
          definition.partitions.map(({ oid }) => lazy(() => other(namespace.get(oid)!))),
          foreignKeys,
        )
      : describe(asPartition(definition, namespace), foreignKeys, context);
    this.described.set(definition, { basis, table });
    return table;
  }
}

/** A partition has its parent's hints and an equal share of its rows, and its key lies within its bounds. */
function asPartition(table: TableDefinition, namespace: Namespace): TableDefinition {
  const parent = namespace.get(table.parent);
  if (!parent) return table;
  const {
    schema,
    name,
    whole = { schema, name },
    hints,
    assumedRows = ASSUMED_ROWS,
    within = [],
    partitions,
    partitionBy,
  } = asPartition(parent, namespace);
  const shareOf = (rows: number): number => Math.ceil(rows / partitions.length);
  const [key] = partitionBy!.keys;
  const { bound } = partitions.find(({ oid }) => oid === table.oid)!;
  return {
    ...table,
    whole,
    assumedRows: shareOf(assumedRows),
    within: key?.kind === "column" ? [{ column: key.name, bound }, ...within] : within,
    hints: {
      rows: table.hints.rows ?? (hints.rows && { ...hints.rows, value: shareOf(hints.rows.value) }),
      allVisible: table.hints.allVisible ?? hints.allVisible,
      columns: new Map([...hints.columns, ...table.hints.columns]),
    },
  };
}
