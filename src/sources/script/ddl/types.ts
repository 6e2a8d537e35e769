/** Enums and domains. A domain is taken for its base type. */
import { enumType, withLabel, withLabelRenamed } from "../../../types/families/enum";
import { resolveType } from "../../../types/types";
import type { Of } from "../../../sql/syntax";
import { Namespace } from "../../namespace";

export function withTypeDefined(
  namespace: Namespace,
  statement: Of<"createEnum" | "createDomain" | "alterType">,
): Namespace {
  const { name } = statement;
  const { types } = namespace.parts;
  if (statement.kind === "createEnum")
    return namespace.with({ types: types.with(name, enumType(name, statement.labels)) });
  if (statement.kind === "createDomain")
    return namespace.with({
      types: types.with(
        name,
        resolveType(statement.type, (base) => types.get(base)),
      ),
    });

  const [old, { alteration }] = [types.get(name), statement];
  if (!old) return namespace;
  if (alteration.kind === "rename")
    return namespace.with({ types: types.with(name, undefined).with(alteration.to, old) });
  const type =
    alteration.kind === "addLabel"
      ? withLabel(old, alteration.label, alteration.neighbour, alteration.after)
      : withLabelRenamed(old, alteration.label, alteration.to);
  return namespace.tables
    .filter(({ attributes }) => attributes.some((attribute) => attribute.type === old))
    .reduce(
      (all, table) =>
        all.put({
          ...table,
          attributes: table.attributes.map((each) => (each.type === old ? { ...each, type } : each)),
        }),
      namespace.with({ types: types.with(name, type) }),
    );
}
