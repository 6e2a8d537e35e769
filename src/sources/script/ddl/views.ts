/** A server's view names its tables by OID, so it follows a table that is renamed or moved to another schema. */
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
    const select = table.view && (followed(table.view.select, []) as Select);
    return select && select !== table.view!.select ? all.put({ ...table, view: { ...table.view!, select } }) : all;
  }, after);
}
