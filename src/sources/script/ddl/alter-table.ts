/** ALTER TABLE and ALTER INDEX, where they reach beyond one table: partitions, heirs and foreign keys. */
import type { Of, RelationName } from "../../../sql/syntax";
import { altered, alteredRelation } from "./alter";
import { withForeignKey } from "./create";
import type { DdlContext } from "./indexes";
import { Namespace } from "../../namespace";
import { attached, detached, withIndexesInherited } from "./partitions";
import { withViewsFollowing } from "./views";
import type { TableDefinition } from "../../definition";
import { Unsupported } from "../../../common/unsupported";

/** What a table passes on to its partitions and heirs. */
const PASSED_ON = /Column$|^set(Type|Default|NotNull|Storage)$/;

export function alteredIn(namespace: Namespace, statement: Of<"alter">, context: DdlContext): Namespace {
  const { relation, alterations, ifExists, only } = statement;
  const found = namespace.findIndex(relation);
  if (found) {
    const indexes = found.table.indexes.map((index) =>
      index === found.index ? alterations.reduce(alteredRelation, index) : index,
    );
    return namespace.put({ ...found.table, indexes });
  }
  if (ifExists && !namespace.find(relation)) return namespace;
  const { oid } = namespace.require(relation);
  return alterations.reduce((all, alteration) => {
    const table = all.get(oid)!;
    switch (alteration.kind) {
      case "attach":
        return attached(all, relation, all.require(alteration.partition), alteration.bound, context);
      case "detach":
        return detached(all, table, all.require(alteration.partition));
      case "inherit":
        return withHeir(all, alteration.parent, table);
      case "disinherit": {
        const parent = all.require(alteration.parent);
        return all.put({ ...parent, heirs: parent.heirs?.filter((heir) => heir !== oid) });
      }
      case "addForeignKey":
        return all.put(withForeignKey(table, alteration.key, all));
      case "rename":
      case "setSchema":
        return withViewsFollowing(all, all.put(altered(table, alteration, context)), oid);
      default: {
        if (table.attributes.length === 0 && (table.unmodelled ?? table.view))
          return all.put(alteredRelation(table, alteration));
        const tables = PASSED_ON.test(alteration.kind) && !only ? [...all.family(table), ...all.heirs(table)] : [table];
        const result = tables.reduce((rest, each) => rest.put(altered(each, alteration, context)), all);
        return alteration.kind === "addKey" && !only ? withIndexesInherited(result, result.get(oid)!, context) : result;
      }
    }
  }, namespace);
}

export function withHeir(namespace: Namespace, name: RelationName, heir: TableDefinition): Namespace {
  const parent = namespace.require(name);
  if ([heir, ...namespace.heirs(heir)].includes(parent)) throw new Unsupported("circular inheritance not allowed");
  return namespace.put({ ...parent, heirs: [...(parent.heirs ?? []), heir.oid] });
}
