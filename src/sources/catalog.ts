/** The catalog that a query sees. A table is described once for each state of it and of the tables that it leans on. */
import { Unsupported } from "../common/unsupported";
import type { Catalog, Constraints, Table, View } from "../schema/catalog";
import { lazy, memoize } from "../common/lazy";
import { ASSUMED_ROWS } from "./hints/assumed";
import type { TableDefinition } from "./definition";
import { describe } from "./describe";
import { describeInherited, describePartitioned } from "./describe-partitioned";
import { functionsOf } from "./script/ddl/functions";
import { Namespace } from "./namespace";
import { contextAt, executed } from "./script/statements";
import { systemCatalogs } from "./system-catalogs";
import type { RelationName } from "../sql/syntax";
import { roleOf, rowSecurityOf } from "./script/ddl/security";
import { GROWTH, NO_GROWTH } from "../settings/growth";
import { growthOf } from "../settings/growth";
import type { Growth } from "../settings/growth";
import { parseScript } from "../sql/parse";

export class Catalogs {
  private readonly described = new WeakMap<TableDefinition, { basis: readonly unknown[]; table: Table }>();
  private readonly catalogs = new WeakMap<Namespace, { nowUs: number; catalog: Catalog }>();

  private readonly grownTables = new WeakMap<TableDefinition, Map<number, TableDefinition>>();

  /** `described` is the namespace before its `growth`. */
  at(namespace: Namespace, nowUs: number, described = namespace, growth = NO_GROWTH): Catalog {
    if (this.catalogs.get(namespace)?.nowUs !== nowUs) {
      const system = systemCatalogs(namespace, nowUs);
      const withHeirs = memoize((parent: TableDefinition) =>
        describeInherited(parent, namespace, contextAt(namespace, { source: parent.source, nowUs }), (member) =>
          this.tableOf(namespace, member, nowUs),
        ),
      );
      const lookUp = (name: RelationName): TableDefinition =>
        namespace.find(name) ?? system(name) ?? namespace.require(name);
      const catalog: Catalog = {
        table: (name, only) => {
          const definition = lookUp(name);
          const hasHeirs = !only && namespace.heirs(definition).length > 0;
          return hasHeirs ? withHeirs(definition) : this.tableOf(namespace, definition, nowUs);
        },
        view: (name) => viewOf(namespace.find(name) ?? system(name)),
        rowSecurity: (name) => rowSecurityOf(lookUp(name)),
        constraints: (name) => constraintsOf(namespace, lookUp(name)),
        tableOfIndex: (name) => namespace.findIndex(name)?.table,
        grown: memoize(
          (wanted: Growth) => this.at(this.grow(described, wanted, nowUs), nowUs, described, wanted),
          (wanted) => GROWTH.show(wanted),
        ),
        unknownIn: (wanted) =>
          [...wanted.keys()].filter(
            (key) =>
              key !== "" && !namespace.tables.some(({ schema, name }) => [name, `${schema}.${name}`].includes(key)),
          ),
        after: (sql) => {
          const place = { source: "the advice", nowUs, describeQuery: () => ({ fields: [] }) };
          const next = parseScript(sql).reduce(
            (earlier, { statement, text }) => executed(earlier, statement, { ...place, text }),
            described,
          );
          return this.at(next, nowUs).grown(growth);
        },
        role: (name) => roleOf(namespace, name),
        userFunctions: memoize((name) => functionsOf(namespace, name)),
        enumType: (name) => namespace.parts.types.get(name),
      };
      this.catalogs.set(namespace, { nowUs, catalog });
    }
    return this.catalogs.get(namespace)!.catalog;
  }

  /** Growth is a hint on the rows of each table, which the same definition gets only once. */
  private grow(namespace: Namespace, growth: Growth, nowUs: number): Namespace {
    if (growth.size === 0) return namespace;
    return namespace.tables.reduce((grown, table) => {
      const factor = growthOf(growth, namespace.ancestors(table).at(-1) ?? table);
      if (factor === 1 || table.view || table.unmodelled || table.partitionBy) return grown;
      const known = this.grownTables.get(table) ?? new Map<number, TableDefinition>();
      const rows = lazy(() => Math.round(factor * this.tableOf(namespace, table, nowUs).data.heap.rows));
      const hint = {
        get value(): number {
          return rows();
        },
        source: "scanlens.growth",
      };
      if (!known.has(factor)) known.set(factor, { ...table, hints: { ...table.hints, rows: hint } });
      this.grownTables.set(table, known);
      return grown.put(known.get(factor)!);
    }, namespace);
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
      target && !target.unmodelled ? { ...key, references: () => other(target) } : [],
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

/** A partition has those of the tables above it too. */
function constraintsOf(namespace: Namespace, table: TableDefinition): Constraints {
  const lineage = [table, ...namespace.ancestors(table)];
  const pointsHere = ({ oid }: { oid: number }): boolean => lineage.some((each) => each.oid === oid);
  return {
    referencedBy: namespace.tables.flatMap(({ schema, name, foreignKeys, unmodelled }) =>
      unmodelled ? [] : foreignKeys.filter(pointsHere).map((key) => ({ from: { schema, name }, key })),
    ),
    triggers: lineage.flatMap(({ triggers = [] }) => triggers).filter(({ isDisabled }) => !isDisabled),
    checks: lineage.flatMap(({ checks = [] }) => checks),
  };
}

function viewOf(definition: TableDefinition | undefined): View | undefined {
  if (!definition?.view) return undefined;
  const { view, options, owner } = definition;
  const isOn = (option: string): boolean => /^(true|on|yes|1)$/i.test(options.get(option) ?? "");
  return { ...view, owner, securityBarrier: isOn("security_barrier"), securityInvoker: isOn("security_invoker") };
}

/** A partition has its parent's hints and an equal share of its rows, and its key lies within its bounds. */
function asPartition(table: TableDefinition, namespace: Namespace): TableDefinition {
  const parent = namespace.get(table.parent);
  // Where tables inherit, the rows are mostly in the heirs.
  if (!parent) return table.heirs?.length ? { ...table, assumedRows: 0 } : table;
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
