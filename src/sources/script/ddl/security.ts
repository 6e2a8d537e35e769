/** Policies and roles, as far as they decide which conditions row-level security adds to a query. */
import type { TableDefinition } from "../../definition";
import type { Of, Term } from "../../../sql/syntax";
import { Unsupported } from "../../../common/unsupported";
import { Namespace } from "../../namespace";
import type { Role, RowSecurity } from "../../../schema/catalog";

export function withPolicy(
  table: TableDefinition,
  statement: Of<"createPolicy" | "alterPolicy" | "dropPolicy">,
  sql: string,
): TableDefinition {
  const { policies = [] } = table;
  const name = statement.kind === "createPolicy" ? statement.policy.name : statement.name;
  const others = policies.filter((policy) => policy.name !== name);
  switch (statement.kind) {
    case "createPolicy":
      return { ...table, policies: [...others, { ...statement.policy, sql }] };
    case "dropPolicy":
      return { ...table, policies: others };
    case "alterPolicy":
      if (others.length === policies.length)
        throw new Unsupported(`policy "${name}" for table "${table.name}" does not exist`);
      return {
        ...table,
        policies: policies.map((each) =>
          each.name === name ? { ...each, ...statement.changes, ...(statement.changes.using && { sql }) } : each,
        ),
      };
  }
}

export function withRoles(namespace: Namespace, { names, bypassesPolicies, joins }: Of<"role">): Namespace {
  const roles = names.reduce(
    (all, name) =>
      all.with(name, {
        bypassesPolicies: bypassesPolicies ?? all.get(name)?.bypassesPolicies ?? false,
        memberOf: [...(all.get(name)?.memberOf ?? []), ...joins],
      }),
    namespace.parts.roles,
  );
  return namespace.with({ roles });
}

/** A role that the files do not define has no attributes, unless it has the usual name of the first superuser. */
export function roleOf({ parts: { roles } }: Namespace, name: string): Role {
  const memberOf = new Set([name]);
  for (const member of memberOf) for (const group of roles.get(member)?.memberOf ?? []) memberOf.add(group);
  return { name, bypassesPolicies: roles.get(name)?.bypassesPolicies ?? name === "postgres", memberOf };
}

export function rowSecurityOf({ rowSecurity, policies = [], owner }: TableDefinition): RowSecurity | undefined {
  return rowSecurity?.enabled ? { policies, forced: rowSecurity.forced, owner } : undefined;
}

/** A server's policies and constraints name columns by number, so they follow one that is renamed. */
export function withColumnFollowed<Syntax>(
  syntax: Syntax,
  table: string,
  name: string,
  to: string,
  isInSubquery = false,
): Syntax {
  if (typeof syntax !== "object" || syntax === null) return syntax;
  const term = syntax as unknown as Term;
  if (term.kind === "name")
    return term.name === name && (term.relation ?? (isInSubquery ? "" : table)) === table
      ? { ...syntax, name: to }
      : syntax;
  const followed = (child: unknown): unknown =>
    withColumnFollowed(child, table, name, to, isInSubquery || term.kind === "subquery");
  const children = Object.entries(syntax).map(([key, child]) => [key, followed(child)] as const);
  return (Array.isArray(syntax) ? children.map(([, child]) => child) : Object.fromEntries(children)) as Syntax;
}
