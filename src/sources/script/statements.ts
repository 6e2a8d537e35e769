/** Runs a script's statements on descriptions of tables. No row is looked at until a query asks for its table. */
import { withMeasurements } from "../snapshot/measurements";
import type { CreateIndex, RelationName, Statement } from "../../sql/syntax";
import { Unsupported } from "../../common/unsupported";
import { readObservation } from "../snapshot/observation";
import { alteredIn, withHeir } from "./ddl/alter-table";
import { clustered } from "./load/cluster";
import { withCopy } from "./load/copy";
import { createdTable, createdTableAs, emptyTable, withInsert, type DescribeQuery } from "./ddl/create";
import type { TableDefinition } from "../definition";
import type { StatementContext } from "./load/frame";
import { functionsOf, withFunctionDefined } from "./ddl/functions";
import { withHintAdded, withTable } from "../hints/hinting";
import { isSameIndex, withIndex, type DdlContext } from "./ddl/indexes";
import { reindexed, truncated, vacuumed, withoutPendingList } from "./load/maintenance";
import { DEFAULT_SEARCH_PATH, Namespace } from "../namespace";
import { attached, withIndexesInherited, withLastLoadRouted } from "./ddl/partitions";
import { withObservation, withStatistics } from "../dump/restored";
import { withTypeDefined } from "./ddl/types";
import { movesBetweenPartitions, refreshed, written } from "./load/writes";
import { withPolicy, withRoles } from "./ddl/security";
import { withExtendedStatistics, withoutExtendedStatistics } from "./ddl/statistics";

/** Where a statement stands, and the values of its placeholders. */
export type Place = Omit<StatementContext, "enumType">;

/** Throws Unsupported where the server would fail too. */
export function executed(
  namespace: Namespace,
  statement: Statement,
  place: Place & { text: string; describeQuery: DescribeQuery },
): Namespace {
  const context = contextAt(namespace, place);
  const inEach = (names: readonly RelationName[], change: TableChange): Namespace =>
    updated(
      namespace,
      names.length > 0 ? names.flatMap((name) => namespace.family(namespace.require(name))) : namespace.tables,
      change,
    );
  switch (statement.kind) {
    case "createTable": {
      const { table, ifNotExists, partitionOf, inherits } = statement;
      return created(namespace, table, ifNotExists, (rest) => {
        const defined = createdTable(statement, rest, contextAt(rest, place));
        const added = inherits.reduce((all, parent) => withHeir(all, parent, defined), withTable(rest, defined));
        return partitionOf
          ? attached(added, partitionOf.parent, added.get(defined.oid)!, partitionOf.bound, context)
          : added;
      });
    }
    case "createTableAs":
      return created(namespace, statement.table, statement.ifNotExists, (rest) =>
        withTable(rest, createdTableAs(statement, rest, context, place.describeQuery)),
      );
    case "createView": {
      const { view, options, select, columnNames } = statement;
      return created(namespace, view, false, (rest) =>
        rest.put({ ...emptyTable(view, options, rest, place.source), view: { select, columnNames } }),
      );
    }
    case "unmodelled": {
      const { relation, what } = statement;
      const table = namespace.find(relation) ?? emptyTable(relation, new Map(), namespace, place.source);
      return namespace.put({ ...table, unmodelled: `"${relation.name}" is not modelled: ${what} (${place.source})` });
    }
    case "createIndex":
      return indexed(namespace, statement, context);
    case "insert":
      // With a placeholder that has no value it is one of an application's statements, not a step of the script.
      if (statement.parameters.some((name) => !place.parameter?.(name))) return namespace;
      return loaded(namespace, statement.table, context, (table) => withInsert(table, statement, namespace, context));
    case "copy":
      return loaded(namespace, statement.table, context, (table) => withCopy(table, statement, context));
    case "write": {
      const write = movesBetweenPartitions(statement, namespace) ? { ...statement, effect: undefined } : statement;
      return inEach([statement.table], (table) => written(table, write, context));
    }
    case "refresh":
      return inEach([statement.view], (view) => (statement.withData ? refreshed(view, context) : truncated(view)));
    case "createFunction":
    case "alterFunction":
    case "dropFunction":
      return withFunctionDefined(namespace, statement);
    case "createPolicy":
    case "alterPolicy":
    case "dropPolicy": {
      // Hosted services have policies written for tables of their own, which no migration defines.
      const table = namespace.find(statement.table);
      return table ? namespace.put(withPolicy(table, statement, place.text)) : namespace;
    }
    case "createTrigger":
    case "dropTrigger": {
      const [table, added] = [namespace.find(statement.table), "trigger" in statement ? [statement.trigger] : []];
      const name = "trigger" in statement ? statement.trigger.name : statement.name;
      const others = table?.triggers?.filter((trigger) => trigger.name !== name) ?? [];
      return table ? namespace.put({ ...table, triggers: [...others, ...added] }) : namespace;
    }
    case "role":
      return withRoles(namespace, statement);
    case "createStatistics":
      return namespace.put(withExtendedStatistics(namespace.require(statement.table), statement, context));
    case "dropStatistics":
      return updated(namespace, namespace.tables, (table) => withoutExtendedStatistics(table, statement.names));
    case "statistics":
      return withStatistics(namespace, statement, context);
    case "measurements":
      return withMeasurements(namespace, statement, (before, part, source) =>
        executed(before, part, { ...place, source }),
      );
    case "alter":
      return alteredIn(namespace, statement, context);
    case "drop":
      return statement.relations.reduce(dropped, namespace);
    case "dropSchema":
      return namespace.tables.reduce((rest, { oid, schema }) => {
        const table = rest.get(oid);
        return table && statement.schemas.includes(schema) ? rest.without(table) : rest;
      }, namespace);
    case "renameSchema":
      return namespace.tables.reduce(
        (all, table) => (table.schema === statement.schema ? all.put({ ...table, schema: statement.to }) : all),
        namespace,
      );
    case "truncate":
      return inEach(statement.tables, truncated);
    case "cluster":
      return inEach(statement.table ? [statement.table] : [], (table) => {
        const inherited = table.parent === undefined ? undefined : namespace.findIndex({ name: statement.index ?? "" });
        return clustered(table, statement, context, inherited?.index);
      });
    case "reindex": {
      const found = namespace.findIndex(statement.relation);
      return updated(namespace, [found?.table ?? namespace.require(statement.relation)], (table) =>
        reindexed(table, found?.index),
      );
    }
    case "cleanPendingList": {
      const found = namespace.findIndex(statement.index);
      return updated(namespace, found ? [found.table] : [], (table) => withoutPendingList(table, found!.index));
    }
    case "vacuum":
      return inEach(statement.tables, (table) => vacuumed(table, statement, context));
    case "createEnum":
    case "createDomain":
    case "alterType":
      return withTypeDefined(namespace, statement);
    case "hint": {
      const observation = readObservation(statement.text);
      return observation
        ? withObservation(namespace, observation, context)
        : withHintAdded(namespace, statement, place.source);
    }
    default:
      return namespace;
  }
}

type TableChange = (table: TableDefinition) => TableDefinition;

export function contextAt(namespace: Namespace, place: Place): DdlContext {
  return {
    ...place,
    enumType: (name) => namespace.parts.types.get(name),
    isTaken: (schema, name) => namespace.isTaken(schema, name),
    userFunctions: (name) => functionsOf(namespace, name),
  };
}

function updated(namespace: Namespace, tables: readonly TableDefinition[], change: TableChange): Namespace {
  return tables.reduce((all, table) => {
    const result = table.unmodelled || table.view ? table : change(table);
    return result === table ? all : all.put(result);
  }, namespace);
}

/** A second definition replaces the first, as the author of a scratch file means it to. */
function created(
  namespace: Namespace,
  name: RelationName,
  ifNotExists: boolean,
  add: (rest: Namespace) => Namespace,
): Namespace {
  const old = namespace.find({ ...name, schema: namespace.schemaFor(name) });
  return old && ifNotExists ? namespace : add(old ? namespace.without(old) : namespace);
}

function loaded(namespace: Namespace, name: RelationName, context: DdlContext, load: TableChange): Namespace {
  const table = namespace.require(name);
  const result = updated(namespace, [table], load);
  const after = result.get(table.oid)!;
  return after.partitionBy && after.history !== table.history ? withLastLoadRouted(result, after, context) : result;
}

function indexed(namespace: Namespace, statement: CreateIndex, context: DdlContext): Namespace {
  const { name, ifNotExists, only } = statement;
  const table = namespace.require(statement.table);
  if (name !== undefined && context.isTaken(table.schema, name)) {
    if (ifNotExists) return namespace;
    throw new Unsupported(`relation "${name}" already exists`);
  }
  const result = updated(namespace, [table], (old) => withIndex(old, statement, context));
  return only ? result : withIndexesInherited(result, result.get(table.oid)!, context);
}

/** A script that begins by dropping what it is about to create is not in error. */
function dropped(namespace: Namespace, name: RelationName): Namespace {
  const [table, found] = [namespace.find(name), namespace.findIndex(name)];
  if (table) return namespace.without(table);
  return updated(namespace, found ? namespace.family(found.table) : [], (each) => ({
    ...each,
    indexes: each.indexes.filter((index) =>
      each === found!.table ? index !== found!.index : !isSameIndex(index, found!.index),
    ),
  }));
}

export function withSearchPath(namespace: Namespace, list: string | undefined): Namespace {
  const schemas = list?.split(",").map((schema) => schema.trim().replace(/^"|"$/g, ""));
  const searchPath = schemas?.filter((schema) => !["", "$user", "pg_catalog"].includes(schema));
  return namespace.with({ searchPath: searchPath ?? DEFAULT_SEARCH_PATH });
}
