/** Enums and domains. A domain is taken for its base type. */
import { resolveType } from "../../../types/types";
import type { Of, TypeAlteration } from "../../../sql/syntax";
import { Namespace } from "../../namespace";

export function withTypeDefined(
  namespace: Namespace,
  statement: Of<"createEnum" | "createDomain" | "alterType">,
): Namespace {
  const { name } = statement;
  const { types } = namespace.parts;
  if (statement.kind === "createEnum")
    return namespace.with({ types: types.with(name, { name, labels: statement.labels }) });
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
  const type = { ...old, labels: relabelled(old.labels ?? [], alteration) };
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

/** A value is its label's place, in rows and in index predicates. So a new label goes last, whatever BEFORE says. */
function relabelled(labels: readonly string[], alteration: Exclude<TypeAlteration, { kind: "rename" }>): string[] {
  if (alteration.kind === "addLabel") return [...new Set([...labels, alteration.label])];
  return labels.map((label) => (label === alteration.label ? alteration.to : label));
}
