/** Converts the parser's trees for policies and roles to Statements. Privileges are left out: they change no plan. */
import type {
  AlterPolicyStmt,
  AlterRoleStmt,
  CreatePolicyStmt,
  CreateRoleStmt,
  GrantRoleStmt,
  Node,
} from "libpg-query";
import { readTerm, type Context } from "./terms";
import type { Policy, Statement } from "../syntax";
import { bodiesOf, isOn, itemsOf, options, relationName } from "./nodes";

export function readCreatePolicy(node: CreatePolicyStmt, context: Context): Statement {
  const { policy_name: name = "", permissive = false, cmd_name = "all", roles, qual } = node;
  const command = cmd_name as Policy["command"];
  return {
    kind: "createPolicy",
    table: relationName(node.table),
    policy: { name, permissive, command, roles: roleNames(roles), ...(qual && { using: readTerm(qual, context) }) },
  };
}

export function readAlterPolicy(
  { policy_name: name = "", table, roles, qual }: AlterPolicyStmt,
  context: Context,
): Statement {
  const changes = { ...(roles && { roles: roleNames(roles) }), ...(qual && { using: readTerm(qual, context) }) };
  return { kind: "alterPolicy", table: relationName(table), name, changes };
}

export function readRole(node: CreateRoleStmt | AlterRoleStmt): Statement {
  const name = typeof node.role === "object" ? node.role.rolename : node.role;
  const given = options(node.options);
  const stated = ["superuser", "bypassrls"].filter((attribute) => given.has(attribute));
  const inRole = bodiesOf("DefElem", node.options).find(({ defname }) => defname === "addroleto");
  return {
    kind: "role",
    names: name === undefined ? [] : [name],
    ...(stated.length > 0 && { bypassesPolicies: stated.some((attribute) => isOn(given, attribute)) }),
    joins: roleNames(itemsOf(inRole?.arg)),
  };
}

export function readGrantRole({ is_grant, granted_roles, grantee_roles }: GrantRoleStmt): Statement {
  const joins = bodiesOf("AccessPriv", granted_roles).map(({ priv_name = "" }) => priv_name);
  return is_grant ? { kind: "role", names: roleNames(grantee_roles), joins } : { kind: "ignored" };
}

/** CURRENT_USER is whoever ran the script, so it has no name. */
function roleNames(roles: Node[] | undefined): string[] {
  return bodiesOf("RoleSpec", roles).flatMap(({ roletype, rolename }) =>
    roletype === "ROLESPEC_PUBLIC" ? "public" : (rolename ?? []),
  );
}
