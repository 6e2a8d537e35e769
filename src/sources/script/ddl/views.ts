/** A server's views and policies name their tables by OID, so they follow a table that is renamed or moved to another schema. */
import type { From, Select } from "../../../sql/syntax";
import type { Namespace } from "../../namespace";

/** `after` is `before`, with the relation of this OID under its new name. */
export function withViewsFollowing(before: Namespace, after: Namespace, oid: number): Namespace {
  const { schema, name } = after.get(oid)!;
  const followed = (node: unknown, ctes: readonly string[]): unknown => {
    if (typeof node !== "object" || node === null) return node;
    const from = node as From;
    if (from.kind === "table") {
      const isCte = from.table.schema === undefined && ctes.includes(from.table.name);
      return !isCte && before.find(from.table)?.oid === oid ? { ...from, table: { schema, name } } : from;
    }
    // An array has a method of that name.
    const defined = Array.isArray(node) ? [] : ((node as Partial<Select>).with ?? []);
    const inScope = [...ctes, ...defined.map((query) => query.name)];
    const children = Object.entries(node).map(([key, child]) => [key, followed(child, inScope)] as const);
    if (children.every(([key, child]) => child === (node as Record<string, unknown>)[key])) return node;
    return Array.isArray(node) ? children.map(([, child]) => child) : Object.fromEntries(children);
  };
  return after.tables.reduce((all, table) => {
    const written = { view: table.view, policies: table.policies };
    const changes = followed(written, []) as typeof written;
    return changes === written ? all : all.put({ ...table, ...changes });
  }, after);
}
